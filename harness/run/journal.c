#include "harness/run/journal.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// A kill loses nothing that was written. Only a power cut can, and then this much at most.
static const double SYNC_SECONDS = 2;
enum { CHECKSUM_DIGITS = 8 };

static const char *checksum(struct arena *arena, strings cells)
{
    struct hash hash = {0};
    hash_add_strings(&hash, cells);
    return text_format(arena, "x%.*s", CHECKSUM_DIGITS, hash_text(arena, hash));
}

static const struct run *keep(struct arena *arena, strings columns, strings cells, run_list earlier)
{
    struct arena scratch = {0};
    struct run run = run_from_cells(&scratch, columns, cells);
    const struct run *kept = run_keep(arena, &run, earlier.count ? earlier.at[earlier.count - 1] : NULL);
    arena_free(&scratch);
    return kept;
}

static strings parse_line(struct arena *arena, const char *line)
{
    struct table table;
    struct error ignored;
    return table_parse(arena, "", text_bytes(line), ',', &table, &ignored) ? table.columns : (strings){0};
}

void journal_parse(struct arena *arena, const char *text, run_list *runs)
{
    struct arena whole = {0};
    strings lines = text_lines(&whole, text);
    strings columns = lines.count ? parse_line(&whole, lines.at[0]) : (strings){0};
    for (size_t i = 1; i < lines.count; i++) {
        struct arena scratch = {0};
        strings cells = parse_line(&scratch, lines.at[i]);
        if (cells.count > 1 && cells.count == columns.count) {
            cells.count--;
            if (text_equal(cells.at[cells.count], checksum(&scratch, cells))) {
                const struct run *run = keep(arena, columns, cells, *runs);
                vec_push(arena, runs, run);
            }
        }
        arena_free(&scratch);
    }
    arena_free(&whole);
}

void journal_open(struct arena *arena, const char *report_folder, struct journal *journal)
{
    *journal = (struct journal){.arena = arena, .folder = path_join(arena, report_folder, "journal"), .fd = -1};
    strings names = file_list(arena, journal->folder);
    for (size_t i = 0; i < names.count; i++) {
        struct arena scratch = {0};
        const char *text = file_text(&scratch, path_join(&scratch, journal->folder, names.at[i]));
        if (text && text_ends(names.at[i], ".csv"))
            journal_parse(arena, text, &journal->runs);
        arena_free(&scratch);
    }
}

static bool start_file(struct journal *journal, struct buffer *out, struct error *error)
{
    struct arena *arena = out->arena;
    if (!file_make_folder(journal->folder, error))
        return false;
    // Numbered, so that the names sort as the files were begun.
    size_t number = file_list(arena, journal->folder).count;
    const char *path = NULL;
    do {
        path = text_format(arena, "%s/%05zu-%s-%ld.csv", journal->folder, ++number, clock_stamp(arena), (long)getpid());
        journal->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    } while (journal->fd < 0 && errno == EEXIST);
    strings header = run_columns(arena);
    vec_push(arena, &header, "checksum");
    table_write_row(out, header);
    return journal->fd >= 0 || error_errno(error, "cannot write %s", path);
}

bool journal_append(struct journal *journal, const struct run *run, const struct run **stored, struct error *error)
{
    struct arena scratch = {0};
    struct buffer out = {.arena = &scratch};
    strings cells = strings_copy(&scratch, run_cells(&scratch, run));
    // One line a row, so that a damaged row cannot take the next one with it.
    for (size_t i = 0; i < cells.count; i++)
        for (char *at = strpbrk(cells.at[i], "\r\n"); at; at = strpbrk(at, "\r\n"))
            *at = ' ';
    *stored = keep(journal->arena, run_columns(&scratch), cells, journal->runs);
    vec_push(&scratch, &cells, checksum(&scratch, cells));
    bool ok = journal->fd >= 0 || start_file(journal, &out, error);
    table_write_row(&out, cells);
    ok = ok && (file_write_all(journal->fd, buffer_bytes(&out)) ||
                error_errno(error, "cannot append to the journal in %s", journal->folder));
    arena_free(&scratch);
    if (!ok)
        return false;
    vec_push(journal->arena, &journal->runs, *stored);
    if (clock_now() > journal->last_sync + SYNC_SECONDS) {
        fdatasync(journal->fd);
        journal->last_sync = clock_now();
    }
    return true;
}

void journal_close(struct journal *journal)
{
    if (journal->fd >= 0) {
        fdatasync(journal->fd);
        close(journal->fd);
    }
    journal->fd = -1;
}
