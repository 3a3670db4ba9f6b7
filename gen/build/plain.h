// Builds a variant with one call of nvcc.
#pragma once
#include "gen/build/job.h"
#include "gen/build/store.h"

// The compiler's refusal is no error: it is in the build's status.
bool plain_build(struct arena *arena, const struct store *store, const struct job *job, struct build *build,
                 struct error *error);
