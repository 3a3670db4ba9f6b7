// A night whose plan grows in waves: under a budget by the next variants in rank, and under --pairwise by those that
// pin a failure down. Each wave is generated, built, and taken through a pass of its own, which leaves only the
// journal.
#pragma once
#include "harness/drive/pool.h"

// Tells `flagmatrix refresh` that the command which holds the folder has started it.
#define WAVES_VARIABLE "FLAGMATRIX_WAVE"

// Has the plan in the folder generated again, as far as it has grown.
bool waves_generate(struct arena *arena, const char *folder, const struct growth *growth, struct error *error);
// Grows the plan until it is whole or the night is interrupted, and leaves in `plan` the last one that was built.
// `deadline` is by clock_calendar(), or 0. With no `pool`, the waves of a budget are only built.
bool waves_run(struct arena *arena, struct plan *plan, struct pool *pool, double deadline, struct error *error);
