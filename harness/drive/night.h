// What one pass over a plan works with.
#pragma once
#include "harness/code/machine.h"
#include "harness/report/progress.h"
#include "harness/report/report.h"
#include "harness/run/gpu.h"
#include "harness/run/journal.h"
#include "harness/run/kernel.h"

struct night {
    struct arena *arena;
    const struct plan *plan;
    struct gpu *gpu;
    struct bench bench;
    struct kernel_runner kernels;
    struct disassembler disassembler;
    const char *debugger; // each NULL where it is missing, or not wanted
    const char *sanitizer;
    const char *ncu;
    struct journal journal;
    long round;
    struct report report;
    struct progress progress;
    double work_done; // see conduct_work
    double work_total;

    // Each remembers what was read or worked out once.
    struct map earlier_runs; // of this round, by program
    struct map toolkits;
    struct map files;
    struct map binaries;
    struct map intact;
};
