// Runs a program once, under the watchdog.
#pragma once
#include "gen/build/job.h"
#include "harness/run/run.h"

// What all runs of one command share.
struct bench {
    const char *report_folder;
    const char *cupti; // NULL if there is none
    int flush_library;
    int probe_library;
};

// One run to make, of a program or of a kernel.
struct order {
    const struct test_case *test;
    const struct variant *variant;
    const struct build *build;
    const char *kernel; // mangled, for a kernel case
    enum role role;
    double limit;
    bool probe;
};

bool bench_open(struct bench *bench, const char *report_folder, const char *cupti, struct error *error);
void bench_close(struct bench *bench);
// Fills in what was observed. However the program fails, that is no error.
bool program_run(struct arena *arena, const struct bench *bench, const struct order *order, struct run *run,
                 struct error *error);
