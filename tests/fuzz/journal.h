// The input as a journal's file; and, since no mutation makes a checksum fit, as the cells of a run to be journalled.
#pragma once
#include "base/file.h"
#include "harness/run/journal.h"
#include "tests/fuzz/probe.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

// The row that journal_append writes, or "".
static inline const char *journal_row(struct arena *arena, struct run *run)
{
    struct journal journal = {.fd = memfd_create("journal", 0), .last_sync = INFINITY};
    struct error error;
    if (journal.fd < 0)
        return "";
    size_t size = journal_append(arena, &journal, run, &error) ? (size_t)lseek(journal.fd, 0, SEEK_CUR) : 0;
    char *row = arena_alloc(arena, size + 1);
    bool whole = pread(journal.fd, row, size, 0) == (ssize_t)size;
    close(journal.fd);
    return whole ? row : "";
}

static inline run_list journal_runs(struct arena *arena, struct bytes text)
{
    int fd = memfd_create("journal", 0);
    run_list runs = {0};
    struct journal_reader reader = {STRINGS(arena, text_format(arena, "/proc/self/fd/%d", fd))};
    for (bool written = file_write_all(fd, text); written && journal_next(&reader);)
        run_list_keep(arena, &runs, &reader.run);
    struct error ignored;
    journal_end(&reader, &ignored);
    close(fd);
    return runs;
}

static inline void check_reading(struct probe *probe, const char *rows, const struct run *stored, size_t count)
{
    struct arena *arena = probe->arena;
    const char *text = text_format(arena, "%s,checksum\r\n%s", strings_join(arena, run_columns(arena), ","), rows);
    run_list runs = journal_runs(arena, text_bytes(text));
    REQUIRE(runs.count == count);
    for (size_t i = 0; i < runs.count; i++)
        REQUIRE(strings_equal(run_cells(arena, runs.at[i]), run_cells(arena, stored)));
}

static inline void fuzz_journal(struct probe *probe)
{
    struct arena *arena = probe->arena;
    run_list runs = journal_runs(arena, probe->input);
    for (size_t i = 0; i < runs.count; i++)
        REQUIRE(run_cells(arena, runs.at[i]).count == run_columns(arena).count);

    struct run run = run_from_cells(arena, run_columns(arena), text_split(arena, probe->input.at, "\f"));
    const char *row = journal_row(arena, &run);
    REQUIRE(*row);
    // A row that is cut short is lost, and takes no other with it.
    size_t cut = probe->input.size * 31 % (strlen(row) - strlen("\r\n"));
    check_reading(probe, text_format(arena, "%s%.*s\n%s", row, (int)cut, row, row), &run, 2);
}
