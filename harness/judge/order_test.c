// Tells a variant's own order of lines from a rare one that any variant may have. For judge.c.
#include "harness/judge/order_test.h"

static const double FALSE_ALARMS = 0.001;

// A group's first such run is no evidence, since it was picked from the runs of all groups.
void order_test_add(struct run_group *group, const struct judgement *judgement, size_t count)
{
    if (group->reorders) {
        group->since_reordered.all += (double)count;
        group->since_reordered.failed += judgement->reordered ? (double)count : 0;
    }
    group->reorders |= judgement->reordered;
}

enum reordering order_test_outcome(const struct case_state *state)
{
    if (!state->reference)
        return REORDERING_FAILS;
    struct run_counts steady = {(double)case_state_reference_runs(state)};
    struct run_counts pooled = {0};
    bool any = false;
    bool runs_left = steady.all < ORDER_TEST_RUNS;
    for (size_t i = 0; i < state->groups.count; i++) {
        const struct run_group *group = state->groups.at[i];
        if (!group->reorders)
            continue;
        if (statistics_chance_of(group->since_reordered, steady) < FALSE_ALARMS)
            return REORDERING_FAILS;
        any = true;
        runs_left |= group->counted < ORDER_TEST_RUNS;
        pooled.all += group->since_reordered.all;
        pooled.failed += group->since_reordered.failed;
    }
    if (!any || statistics_chance_of(pooled, steady) < FALSE_ALARMS)
        return REORDERING_FAILS;
    return runs_left ? REORDERING_DOUBTED : REORDERING_EXCUSED;
}
