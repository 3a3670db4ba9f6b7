// Which runs a judged case still needs.
#pragma once
#include "harness/judge/case_state.h"

struct run_request {
    struct run_group *group;
    enum role role;
    double limit;          // 0 for the case's limit as it is when the run starts
    double not_before;     // by clock_calendar()
    enum fake_clock clock; // of ROLE_CLOCK
};

typedef VEC(struct run_request) request_list;

// At least so many counted runs, and so many timing runs, of one group. Explaining asks for these.
struct run_demand {
    const struct run_group *group;
    size_t runs;
    size_t samples;
};

typedef VEC(struct run_demand) run_demands;

// The next batch; judge again once it is done. None when the case is complete.
request_list schedule_next(struct arena *arena, const struct case_state *state, const struct run_demand *demands,
                           size_t count);
// How far an experiment is taken.
enum measure {
    MEASURE_BUILD,   // it is built
    MEASURE_CODE,    // and disassembled
    MEASURE_OUTPUT,  // and run once
    MEASURE_ONCE,    // the same under a short limit, and without disassembly
    MEASURE_STEADY,  // and a pass is repeated
    MEASURE_VERDICT, // under the case's limit; a failure is repeated, unless it is a kill
    MEASURE_TIME,    // and a pass gets the samples that a comparison of times needs
};

enum { STEADY_PASS_RUNS = 3 }; // of MEASURE_STEADY

// The next run of a judged group from outside the matrix; false if it needs none.
bool schedule_experiment(const struct case_state *state, struct run_group *group, enum measure measure,
                         struct run_request *request);
// How many more checks it is likely to ask for, as far as the case has been judged.
size_t schedule_checks_left(const struct case_state *state);
// For a case that was stopped: turns each verdict that still waits for runs into not_run, and says what was seen.
void schedule_mark_unconfirmed(struct arena *arena, struct case_state *state, const char *why);
// Whether the verdicts need no more runs, so that only timing is left.
bool schedule_is_confirmed(struct arena *arena, const struct case_state *state);
// Whether the rounds of timing are held back by `failures_first`.
bool schedule_timing_waits(const struct case_state *state);
