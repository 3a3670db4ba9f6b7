#include "base/sheet.h"

#include "base/file.h"

#include <ctype.h>
#include <iconv.h>
#include <stdint.h>

static bool convert(struct arena *arena, const char *encoding, struct bytes *text)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 3 * text->size;
    char *start = arena_alloc(arena, room + 1);
    char *out = start;
    char *in = (char *)text->at;
    bool ok = iconv(converter, &in, &text->size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *text = (struct bytes){start, (size_t)(out - start)};
    return ok;
}

static bool decode(struct arena *arena, const char *path, struct bytes *text, struct error *error)
{
    bool wide = text_starts(text->at, "\xff\xfe") || text_starts(text->at, "\xfe\xff");
    if (!convert(arena, wide ? "UTF-16" : "UTF-8", text) || strlen(text->at) != text->size)
        return error_input(error, "%s:%zu: this is not UTF-8 or UTF-16 text; save the file as \"CSV UTF-8\"", path,
                           text_split(arena, text->at, "\n").count);
    *text = text_bytes(text->at + (text_starts(text->at, "\xef\xbb\xbf") ? 3 : 0));
    return true;
}

static const char *trim_cell(struct arena *arena, const char *cell)
{
    return text_trim(arena, strings_join(arena, text_split(arena, cell, "\xc2\xa0"), " "));
}

static const char *column_name(struct arena *arena, const char *cell)
{
    char *name = text_copy(arena, trim_cell(arena, cell));
    for (char *at = name; *at; at++)
        *at = (char)(*at == ' ' || *at == '-' ? '_' : tolower((unsigned char)*at));
    return name;
}

struct header {
    size_t line;
    char delimiter;
};

// The header is the line, among the first few, in which some delimiter sets apart the most known columns.
static struct header find_header(struct arena *arena, strings lines, strings known)
{
    enum { TITLE_LINES = 100 };
    struct header best = {0, ','};
    size_t most = 0;
    for (size_t i = 0; i < lines.count && i < TITLE_LINES && most < 2; i++) {
        for (const char *delimiter = ",;\t"; *delimiter && *lines.at[i] != '#'; delimiter++) {
            struct table table;
            struct error ignored;
            size_t score = 0;
            table_parse(arena, "", text_bytes(lines.at[i]), *delimiter, &table, &ignored);
            for (size_t c = 0; c < table.columns.count; c++)
                score += strings_have(known, column_name(arena, table.columns.at[c]));
            if (score > most) {
                most = score;
                best = (struct header){i, *delimiter};
            }
        }
    }
    return best;
}

static bool is_spreadsheet_error(const char *cell)
{
    return text_among(cell, "#NAME? #VALUE! #REF! #ERROR! #N/A #DIV/0!") || text_starts(cell, "Err:5");
}

// Empties the title and the comments, whose quotes mean nothing, and keeps every line's number.
static struct bytes blank_asides(struct arena *arena, strings lines, size_t header_line)
{
    bool quoted = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *start = lines.at[i] + strspn(lines.at[i], " ");
        bool comment = *start == '#' && !is_spreadsheet_error(text_slice(arena, start, strcspn(start, ",;\t\r")));
        if (i < header_line || (comment && !quoted))
            lines.at[i] = "";
        for (const char *at = strchr(lines.at[i], '"'); at; at = strchr(at + 1, '"'))
            quoted = !quoted;
    }
    return text_bytes(strings_join(arena, lines, "\n"));
}

static bool check_columns(struct arena *arena, struct table *table, strings known, size_t required, struct error *error)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.at[i] = column_name(arena, table->columns.at[i]);
        if (*name && !strings_have(known, name))
            return error_input(error, "unknown column \"%s\"; %s", name, text_suggest(arena, name, known));
        if (*name && strings_find(table->columns, name) < i)
            return error_input(error, "the column \"%s\" stands twice; remove one", name);
    }
    for (size_t i = 0; i < required; i++)
        if (!strings_have(table->columns, known.at[i]))
            return error_input(error, "the header has no column \"%s\"; it needs %s", known.at[i],
                               strings_join(arena, (strings){known.at, required, 0}, ", "));
    return true;
}

static bool clean_row(struct arena *arena, const struct table *table, strings cells, struct error *error)
{
    for (size_t i = 0; i < cells.count; i++) {
        const char *cell = cells.at[i] = trim_cell(arena, cells.at[i]);
        if (*cell && (i >= table->columns.count || !*table->columns.at[i]))
            return error_input(error, "\"%s\" stands under no column; put quotes round a cell that holds a separator",
                               cell);
        if (is_spreadsheet_error(cell))
            return error_input(
                error, "%s is %s: a spreadsheet took the text for a formula; type it again behind an apostrophe",
                table->columns.at[i], cell);
    }
    return true;
}

// As where two files were joined into one.
static bool repeats_header(struct arena *arena, const struct table *table, strings cells)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (!text_equal(table->columns.at[i], column_name(arena, i < cells.count ? cells.at[i] : "")))
            return false;
    return true;
}

bool sheet_parse(struct arena *arena, const char *path, struct bytes text, strings known, size_t required,
                 struct table *table, struct error *error)
{
    if (!decode(arena, path, &text, error))
        return false;
    strings lines = text_split(arena, text.at, strchr(text.at, '\n') ? "\n" : "\r");
    struct header header = find_header(arena, lines, known);
    if (!table_parse(arena, path, blank_asides(arena, lines, header.line), header.delimiter, table, error))
        return false;
    if (!check_columns(arena, table, known, required, error))
        return error_at(error, "%s:%zu", path, table->header_line ? table->header_line : 1);
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        struct table_row row = table->rows.at[i];
        if (*row.cells.at[0] == '#' && !is_spreadsheet_error(row.cells.at[0]))
            continue;
        if (!clean_row(arena, table, row.cells, error))
            return error_at(error, "%s:%zu", path, row.line);
        if (*strings_join(arena, row.cells, "") && !repeats_header(arena, table, row.cells))
            table->rows.at[kept++] = row;
    }
    table->rows.count = kept;
    return kept || error_input(error, "%s: there is no row below the header; add one", path);
}

bool sheet_read(struct arena *arena, const char *path, strings known, size_t required, struct table *table,
                struct error *error)
{
    struct bytes text;
    if (!file_read(arena, path, &text, error))
        return error_input(error, "%s", error->text);
    return sheet_parse(arena, path, text, known, required, table, error);
}

bool sheet_yes(const char *cell, bool *yes, struct error *error)
{
    struct arena arena = {0};
    const char *word = column_name(&arena, cell);
    *yes = text_among(word, "yes y true 1");
    bool no = !*word || text_among(word, "no n false 0");
    arena_free(&arena);
    return *yes || no || error_input(error, "\"%s\" is neither yes nor no; write yes, or leave it empty", cell);
}

bool sheet_number(const char *cell, double *value, struct error *error)
{
    struct arena arena = {0};
    strings parts = text_split(&arena, cell, ",");
    bool thousands = parts.count == 2 && strlen(parts.at[1]) == 3 && *cell != '0';
    bool ok = !thousands && text_to_double(strings_join(&arena, parts, "."), value);
    arena_free(&arena);
    return ok || error_input(error, "\"%s\" is not a plain number; write it like 2.5 or 1e-4, with no unit", cell);
}
