// Makes the runs that the schedule asks for, and judges them, until it asks for no more.
#pragma once
#include "harness/drive/announce.h"
#include "harness/drive/diagnostics.h"
#include "harness/drive/eta.h"
#include "harness/judge/schedule.h"

struct run_loop {
    struct runner *runner;
    struct run_history *history;
    struct diagnostics *diagnostics;
    struct eta *eta;
};

// Leaves the case judged, also when the command is stopped. `demands` are further runs to make.
void run_loop_case(const struct run_loop *loop, struct case_state *state, const struct run_demand *demands,
                   size_t count);
// The same, and it tells of failures as soon as they are confirmed, before the timing runs.
void run_loop_announced(const struct run_loop *loop, struct case_state *state, struct announcer *announcer);
// Makes the timing runs that `failures_first` has held back, if any, and clears that.
void run_loop_end_wait(const struct run_loop *loop, struct case_state *state);
// Runs and judges distinct groups from outside the matrix, as schedule_experiment asks.
void run_loop_experiments(const struct run_loop *loop, struct case_state *state, struct run_group *const *groups,
                          size_t count, enum measure measure, double deadline);
