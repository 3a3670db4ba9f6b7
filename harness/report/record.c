#include "harness/report/record.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/version.h"
#include "harness/run/outputs.h"

const char *rows_cell(struct rows rows, size_t row, const char *column)
{
    return row < rows.count ? table_cell(rows.table, rows.first + row, column) : "";
}

size_t rows_find(struct rows rows, const char *column, const char *text)
{
    size_t row = 0;
    while (row < rows.count && !text_equal(rows_cell(rows, row, column), text))
        row++;
    return row;
}

const char *record_value(const struct record *record, const char *key)
{
    const char *value = strings_value(record->environment, key);
    return value ? value : "";
}

struct bytes record_text(struct arena *arena, const struct record *record, const char *hash)
{
    // A report may come from anyone, and must not lead out of its folder.
    return outputs_get(arena, record->folder, hash[strspn(hash, "0123456789abcdef")] ? "" : hash);
}

bool record_file(struct arena *arena, const struct record *record, const struct recorded_case *test, const char *name,
                 struct bytes *data)
{
    size_t row = rows_find(test->files, "name", name);
    *data = record_text(arena, record, rows_cell(test->files, row, "hash"));
    return row < test->files.count && data->size == (size_t)text_long(rows_cell(test->files, row, "bytes"));
}

static bool load_table(struct arena *arena, const char *folder, const char *name, bool required,
                       const struct table **result, struct error *error)
{
    struct table *table = ARENA_NEW(arena, struct table, 1);
    const char *path = path_join(arena, folder, name);
    *result = table;
    if (file_exists(path))
        return table_read(arena, path, table, error);
    return !required ||
           error_input(error, "%s is missing; name a folder in which `flagmatrix run` or `ninja matrix` wrote a report",
                       path);
}

// Gives each case its rows, in a copy of the table in which they are neighbours even if someone has sorted it.
static void share_out(struct arena *arena, const struct table *table, const char *column, size_t offset,
                      struct record *record)
{
    struct map by_name = {.arena = arena};
    struct table *own = ARENA_NEW(arena, struct table, record->cases.count);
    for (size_t c = 0; c < record->cases.count; c++) {
        own[c] = (struct table){table->path, table->columns};
        map_put(&by_name, record->cases.at[c].name, &own[c]);
    }
    for (size_t row = 0; row < table->rows.count; row++) {
        struct table *part = map_get(&by_name, table_cell(table, row, column));
        if (part)
            vec_push(arena, &part->rows, table->rows.at[row]);
    }
    for (size_t c = 0; c < record->cases.count; c++)
        *(struct rows *)((char *)&record->cases.at[c] + offset) = (struct rows){&own[c], 0, own[c].rows.count};
}

static void find_axes(struct arena *arena, struct recorded_case *test)
{
    strings columns = test->results.table->columns;
    for (size_t i = 0; i < columns.count; i++) {
        const char *axis = text_after(columns.at[i], "axis_");
        size_t row = 0;
        while (axis && row < test->results.count && !*rows_cell(test->results, row, columns.at[i]))
            row++;
        if (axis && row < test->results.count)
            vec_push(arena, &test->axes, axis);
    }
}

static bool load_environment(struct arena *arena, const char *tables, struct record *record, struct error *error)
{
    const struct table *table = NULL;
    if (!load_table(arena, tables, "environment.csv", true, &table, error))
        return false;
    for (size_t row = 0; row < table->rows.count; row++)
        vec_push(arena, &record->environment,
                 text_format(arena, "%s=%s", table_cell(table, row, "key"), table_cell(table, row, "value")));
    const char *format = record_value(record, "format_version");
    if (!*format)
        return error_input(error, "%s has no format_version; use the file as flagmatrix wrote it", table->path);
    return text_equal(format, FLAGMATRIX_FORMAT) ||
           error_input(error, "%s has format %s, which this flagmatrix does not know; use a newer one", table->path,
                       format);
}

bool record_load(struct arena *arena, const char *folder, struct record *record, struct error *error)
{
    static const struct {
        const char *name;
        const char *column;
        size_t offset;
    } TABLES[] = {
        {"cases.csv", "name", offsetof(struct recorded_case, facts)},
        {"kernels.csv", "case", offsetof(struct recorded_case, kernels)},
        {"findings.csv", "case", offsetof(struct recorded_case, findings)},
        {"followups.csv", "case", offsetof(struct recorded_case, followups)},
        {"files.csv", "case", offsetof(struct recorded_case, files)},
    };
    *record = (struct record){.folder = path_real(arena, folder)};
    const char *tables = path_join(arena, folder, RECORD_FOLDER);
    tables = file_is_folder(tables) ? tables : folder;
    const struct table *table = NULL;
    if (!load_table(arena, tables, "results.csv", true, &table, error) ||
        !load_environment(arena, tables, record, error))
        return false;
    if (!table->rows.count || !strings_have(table->columns, "case") || !strings_have(table->columns, "verdict"))
        return error_input(error, "%s holds no results; use the file as flagmatrix wrote it", table->path);
    struct map seen = {.arena = arena};
    for (size_t row = 0; row < table->rows.count; row++) {
        const char *name = table_cell(table, row, "case");
        if (!map_get(&seen, name))
            vec_push(arena, &record->cases, (struct recorded_case){name});
        map_put(&seen, name, record);
    }
    share_out(arena, table, "case", offsetof(struct recorded_case, results), record);
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        if (!load_table(arena, tables, TABLES[i].name, false, &table, error))
            return false;
        share_out(arena, table, TABLES[i].column, TABLES[i].offset, record);
    }
    for (size_t c = 0; c < record->cases.count; c++)
        find_axes(arena, &record->cases.at[c]);
    return true;
}
