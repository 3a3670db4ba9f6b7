// Threads and ranks may print in one order nearly always. Another order then shows first in some variant, since the
// variants make most of the runs. So it is a failure only once further runs show that the reference does otherwise.
#pragma once
#include "harness/judge/case_state.h"

// While in doubt, the reference and each group that `reorders` run up to this often.
enum { ORDER_TEST_RUNS = 30 };

// Notes `count` runs of a group that have this judgement.
void order_test_add(struct run_group *group, const struct judgement *judgement, size_t count);
// Sets each group's `reordering`, once all have been judged.
void order_test_decide(const struct case_state *state);
