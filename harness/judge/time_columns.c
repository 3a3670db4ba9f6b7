#include "harness/judge/time_columns.h"

#include "harness/judge/labels.h"

enum { MOST_CELLS = 64, MOST_TOKENS = 400 };

// From the surest way to tell cells apart to the least sure.
enum separator { BY_MARK, BY_WIDE_SPACE, BY_SPACE, SEPARATOR_COUNT };

struct cells {
    size_t count;
    size_t start[MOST_CELLS];
    size_t end[MOST_CELLS];
};

static bool starts_cell(const struct line *line, size_t at, enum separator separator)
{
    const struct token *token = &line->tokens[at];
    if (!at || token_is_mark(token - 1, "|,;"))
        return true;
    const char *gap = token[-1].at + token[-1].size;
    size_t size = (size_t)(token->at - gap);
    if (memchr(gap, '\t', size))
        return true;
    // "time (ms)" is one cell.
    return separator != BY_MARK && size >= (separator == BY_WIDE_SPACE ? 2 : 1) && !token_is_mark(token, "([");
}

static struct cells split_cells(const struct line *line, enum separator separator)
{
    struct cells cells = {0};
    for (size_t at = 0; at < line->count; at++) {
        if (token_is_mark(&line->tokens[at], "|,;") || (!at && token_is_mark(line->tokens, "#")))
            continue;
        if (!cells.count || starts_cell(line, at, separator)) {
            if (cells.count == MOST_CELLS)
                return (struct cells){0};
            cells.start[cells.count++] = at;
        }
        cells.end[cells.count - 1] = at + 1;
    }
    return cells;
}

static size_t count_numbers(const struct line *line)
{
    size_t numbers = 0;
    for (size_t i = 0; i < line->count; i++)
        numbers += token_is_number(&line->tokens[i]);
    return numbers;
}

static bool is_rule(const struct line *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->tokens[i].kind != TOKEN_MARK)
            return false;
    return true;
}

// A sentence that happens to have as many words as the line above is no row.
static bool is_row(const struct line *row, const struct cells *cells, enum separator separator)
{
    for (size_t i = 0; i < row->count; i++)
        if (token_is_mark(&row->tokens[i], "=") || (token_is_mark(&row->tokens[i], ":") && i >= cells->end[0]))
            return false;
    size_t numbers = count_numbers(row);
    return numbers >= 1 && (separator != BY_SPACE || (numbers >= 2 && 2 * numbers >= cells->count));
}

static bool mark_row(const struct line *header, struct line *row)
{
    for (enum separator by_header = BY_MARK; by_header < SEPARATOR_COUNT && row->count <= MOST_TOKENS; by_header++) {
        struct cells names = split_cells(header, by_header);
        for (enum separator by_row = BY_MARK; by_row < SEPARATOR_COUNT && names.count >= 2; by_row++) {
            struct cells cells = split_cells(row, by_row);
            if (cells.count != names.count || !is_row(row, &cells, by_header > by_row ? by_header : by_row))
                continue;
            for (size_t c = 0; c < cells.count; c++) {
                enum label label = label_of(header, names.start[c], names.end[c]);
                for (size_t at = cells.start[c]; at < cells.end[c]; at++) {
                    row->tokens[at].noise |= label == LABEL_TIME && token_is_number(&row->tokens[at]) ? NOISE_TIME : 0;
                    row->tokens[at].residual |= label == LABEL_RESIDUAL;
                }
            }
            return true;
        }
    }
    return false;
}

void time_columns_mark(struct document *document)
{
    const struct line *header = NULL;
    for (struct line *line = document->lines.at; line < document->lines.at + document->lines.count; line++) {
        if (is_rule(line))
            continue;
        if (!count_numbers(line))
            header = line->count <= MOST_TOKENS ? line : NULL;
        else if (header && !mark_row(header, line))
            header = NULL;
    }
}
