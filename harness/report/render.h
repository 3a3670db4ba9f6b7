// Writes all the reports of a folder from its record. A file that would not change is left alone, with its time.
#pragma once
#include "harness/report/record.h"
#include "harness/run/run.h"

// All but runs.csv.
bool render_reports(const struct record *record, struct error *error);
bool render_runs(const char *folder, run_list runs, struct error *error);
// runs.csv from the journal, if the folder has one.
bool render_journal(const char *folder, struct error *error);
// The journal's files, relative to the folder, in the order in which they were begun.
strings render_journal_files(struct arena *arena, const char *folder);
