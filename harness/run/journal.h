// The journal: every finished run, appended at once. Each writing process has a file of its own under journal/, since
// appends over NFS are not atomic. A row ends with a checksum, so one that a kill or a full disk cut short is skipped.
#pragma once
#include "harness/run/run.h"

struct journal {
    struct arena *arena;
    const char *folder;
    run_list runs; // of every round, oldest first
    int fd;
    double last_sync;
};

void journal_open(struct arena *arena, const char *report_folder, struct journal *journal);
// `stored` is the run as a later reader will see it.
bool journal_append(struct journal *journal, const struct run *run, const struct run **stored, struct error *error);
void journal_close(struct journal *journal);
// Adds the whole rows of one file's text.
void journal_parse(struct arena *arena, const char *text, run_list *runs);
