// What a report says of the machine that made it. It names no user, host or folder.
#pragma once
#include "gen/plan.h"
#include "harness/run/gpu.h"

// A list of key=value.
strings environment_describe(struct arena *arena, const struct plan *plan, const struct gpu *gpu, const char *cupti);
// The first line of what `program --version` prints, or "".
const char *environment_version_of(struct arena *arena, const char *program);
