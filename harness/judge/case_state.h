// All that is known of one case: its built variants, their runs, and what the judge makes of them.
#pragma once
#include "harness/code/code.h"
#include "harness/judge/failure.h"
#include "harness/judge/statistics.h"
#include "harness/output/model.h"
#include "harness/run/run_spec.h"

#define NO_VARIANT ((size_t)-1)

struct judgement {
    enum verdict verdict;
    const char *detail;       // for people: the failure in words, why it did not run, or a note
    struct failure failure;   // of a flaky verdict, that of the worst run
    uint64_t unstable_values; // of one run; see struct difference
    bool reordered;           // of one run: only the order of its lines is not the reference's
    bool skipped;             // with VERDICT_NOT_RUN: by the test's own rule
};

// Checks that went like one of a group's `runs`, and are only counted. See repeat_counts.h.
struct repeat_count {
    const struct run *like;
    size_t count;
    double longest_ms;
    bool mixed;        // some have other outputs than that run, and share only its verdict
    struct hash basis; // judge_basis() when those were counted; if it changes, they are judged again
};

// What to make of runs that print the reference's lines in another order; see order_test.h.
enum reordering { REORDERING_FAILS, REORDERING_DOUBTED, REORDERING_EXCUSED };

// The variants that have one binary and one environment, and so are run only once for all of them.
struct run_group {
    const char *key;                   // see run_key.h
    const struct built_variant *built; // the first of them, which is the one that runs
    size_t variant;                    // its index in the case; NO_VARIANT for an experiment
    bool debug;                        // any of them has -G
    bool inexact;                      // all of them are
    const char *skip_reason;           // why it cannot run now, or NULL
    bool elsewhere;                    // another shard runs it
    bool lacked_space;                 // the skip_reason is a full disk
    bool unsettled;                    // a stop came before the experiment that might have excused its difference
    bool rounding;                     // with precise arithmetic, its output is the reference's; see explain/rounding.h

    run_list runs;            // checks, confirmations and timing runs
    run_list diagnostic_runs; // under cuda-gdb, compute-sanitizer and ncu
    VEC(struct repeat_count) repeat_counts;
    VEC(double) counted_walls; // wall times of the first checks in repeat_counts
    size_t journalled;         // its runs in the journal, without the diagnostic ones
    bool partial;              // some runs are still only in the journal, not in `runs`
    size_t reused;             // runs that are older than this command
    size_t crowded;            // runs during which another process used the GPU

    // Set by the judge:
    struct judgement judgement;
    const struct run *worst_run; // the run that the judgement quotes, or NULL
    const char *checked;
    bool by_fixed_clock; // its bare runs pass their own checks and cannot be compared, so its runs under that clock
                         // count
    bool self_checked;   // the worst run prints PASS, or has what the case expects
    bool may_be_steady;  // where the reference is unstable, all its runs so far agree
    size_t counted;      // runs that count towards the verdict
    size_t failures;
    // Whether some of those runs differ in the order of lines, and none fails otherwise; and how many after the first
    // do.
    bool reorders;
    struct run_counts since_reordered;
    enum reordering reordering;
    double wall_ms;
    run_list samples; // timing runs that passed
    size_t failed_timing_runs;
    struct estimate time;
};

struct built_variant {
    const struct variant *variant;
    struct build build;
    struct code code;
    const char *kernel;      // mangled, in a kernel case
    struct run_group *group; // NULL if it cannot run
    const char *skip_reason; // why not, although it was built
    bool other_gpu;          // it was never meant for this GPU
    bool jit;
    overlay_list source_edits; // of an experiment
    overlay_list ptx_edits;
};

struct output_left_out {
    const char *output; // a file's name, OUTPUT_STDOUT or OUTPUT_STDERR
    struct left_out item;
};

struct case_state {
    const struct test_case *test;
    const char *report_folder;
    struct built_variant *variants; // in the order of the case's
    VEC(struct run_group *) groups;
    struct inputs *inputs;
    bool errors_logged; // by the driver, on bare runs
    bool can_probe;
    double timing_budget;
    bool timing_postponed; // no timing run is to be made now
    bool failures_first;   // if there are failures, the rounds of timing wait until those are explained
    const char *bad_input; // a mistake in the case that only its built code or its runs could show

    // Set by the judge:
    const struct run_group *reference;
    bool reference_noisy;
    enum fake_clock next_clock;  // under which the reference must run before its variation or a difference is believed
    bool seeded;                 // see struct compare_rules
    unsigned unreached_clocks;   // likewise
    bool wants_steady_reference; // the reference is unstable, and a group that is steady would replace it
    VEC(struct output_left_out) left_out; // the first MAX_LEFT_OUT things that are not compared
    size_t left_out_count;                // of all of them
    bool agreement_only;                  // nothing says that the variants which agree are right
    enum printing ignored_order;          // of standard output, in comparisons
    const char *unstable; // an example of what varies among the reference's runs too much to be compared, or NULL
    const char *unstable_output; // the output that has it
    strings notes;
};

struct judgement judgement_of(struct arena *arena, struct failure failure);
struct judgement built_variant_judgement(struct arena *arena, const struct built_variant *built);
enum verdict case_state_verdict(const struct case_state *state, size_t variant);
// The PTX that cicc made for it, and that among the case's sources.
strings built_variant_ptx(struct arena *arena, const struct test_case *test, const struct built_variant *built);
// Whether its not being run leaves the exit status alone.
bool built_variant_is_excused(const struct built_variant *built);
// The name by which a user knows the reference.
const char *case_state_reference_name(struct arena *arena, const struct case_state *state);
// How many runs of the reference could have shown that its output varies.
size_t case_state_reference_runs(const struct case_state *state);

struct run_spec run_group_spec(const struct case_state *state, const struct run_group *group, enum role role,
                               double limit);
// Among its `runs`.
size_t run_group_count_role(const struct run_group *group, enum role role);
bool run_group_was_killed(const struct run_group *group);
// The runs that pass although their lines are in another order.
size_t run_group_excused_runs(const struct run_group *group);
// Of the runs that ended by themselves; 0 if none did.
double run_group_longest_ms(const struct run_group *group);
// The time of one kernel, from the same runs as the group's own time.
struct estimate run_group_kernel_time(const struct run_group *group, const char *kernel);

// The verdict of its worst run, which differs from its own only if it is flaky.
static inline enum verdict run_group_worst_verdict(const struct run_group *group)
{
    return group->judgement.verdict == VERDICT_FLAKY ? failure_verdict(&group->judgement.failure)
                                                     : group->judgement.verdict;
}

static inline bool run_group_can_run(const struct run_group *group)
{
    return !group->skip_reason && !group->elsewhere;
}
