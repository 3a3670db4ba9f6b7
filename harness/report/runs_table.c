#include "harness/report/runs_table.h"

#include "base/file.h"
#include "base/path.h"
#include "harness/report/visible.h"
#include "harness/run/journal.h"

typedef bool row_taker(FILE *stream, struct bytes row);

struct table_source {
    strings files;
    struct error unread;
    bool whole;
};

// False as soon as `take` is.
static bool pass_rows(struct table_source *source, row_taker *take, FILE *stream)
{
    struct journal_reader reader = {source->files};
    const struct run *run = NULL;
    bool ok = true;
    do {
        struct arena scratch = {0};
        struct buffer row = {.arena = &scratch};
        visible_write_row(&row, run ? run_cells(&scratch, run) : run_columns(&scratch));
        ok = take(stream, buffer_bytes(&row));
        arena_free(&scratch);
    } while (ok && (run = journal_next(&reader)));
    source->whole = journal_end(&reader, &source->unread);
    return ok;
}

static bool comes_next(FILE *stream, struct bytes row)
{
    for (size_t i = 0; i < row.size; i++)
        if (getc_unlocked(stream) != (unsigned char)row.at[i])
            return false;
    return true;
}

static bool is_up_to_date(struct table_source *source, const char *path)
{
    FILE *old = file_is_regular(path) ? fopen(path, "re") : NULL;
    if (!old)
        return false;
    bool same = pass_rows(source, comes_next, old) && getc_unlocked(old) == EOF;
    fclose(old);
    return same;
}

static bool put_row(FILE *stream, struct bytes row)
{
    return fwrite(row.at, 1, row.size, stream) == row.size;
}

static bool put_rows(FILE *stream, void *context)
{
    struct table_source *source = context;
    return pass_rows(source, put_row, stream) && source->whole;
}

bool runs_table_write(const char *folder, struct error *error)
{
    struct arena arena = {0};
    const char *path = path_join(&arena, folder, "runs.csv");
    struct table_source source = {journal_files(&arena, folder)};
    bool ok = is_up_to_date(&source, path) || file_write_by(path, put_rows, &source, error);
    if (*source.unread.text)
        *error = source.unread;
    arena_free(&arena);
    return ok && source.whole;
}

bool runs_table_renew(const char *folder, struct error *error)
{
    struct arena arena = {0};
    bool has_journal = journal_files(&arena, folder).count || (file_is_folder(path_join(&arena, folder, "journal")) &&
                                                               !file_exists(path_join(&arena, folder, "runs.csv")));
    arena_free(&arena);
    return !has_journal || runs_table_write(folder, error);
}
