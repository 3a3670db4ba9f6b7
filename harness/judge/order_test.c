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

static bool is_beyond_chance(const struct case_state *state, struct run_counts reordered)
{
    return statistics_chance_of(reordered, (struct run_counts){(double)case_state_reference_runs(state)}) <
           FALSE_ALARMS;
}

// Groups with too few runs each may have enough together.
void order_test_decide(const struct case_state *state)
{
    struct run_counts pooled = {0};
    for (size_t i = 0; i < state->groups.count; i++) {
        struct run_group *group = state->groups.at[i];
        if (!group->reorders || is_beyond_chance(state, group->since_reordered))
            continue;
        bool runs_left = group->counted < ORDER_TEST_RUNS || case_state_reference_runs(state) < ORDER_TEST_RUNS;
        group->reordering = runs_left ? REORDERING_DOUBTED : REORDERING_EXCUSED;
        pooled.all += group->since_reordered.all;
        pooled.failed += group->since_reordered.failed;
    }
    if (pooled.failed <= 0 || !is_beyond_chance(state, pooled))
        return;
    for (size_t i = 0; i < state->groups.count; i++)
        if (state->groups.at[i]->since_reordered.failed > 0)
            state->groups.at[i]->reordering = REORDERING_FAILS;
}
