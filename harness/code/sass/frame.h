// Which accesses go to a function's own stack frame. Under -G they are generic, like those to global memory.
#pragma once
#include "harness/code/sass/flow.h"

// For each node, whether it reads a value computed from the stack pointer. A pointer that came as an argument or from
// memory is not recognised.
const bool *sass_frame_users(struct arena *arena, const struct sass_flow *flow);
