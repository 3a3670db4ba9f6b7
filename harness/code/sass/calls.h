// The call graph.
#pragma once
#include "harness/code/sass/listing.h"

typedef VEC(const struct sass_function *) sass_functions;

// The function that an instruction calls by name, or NULL.
const struct sass_function *sass_callee(const struct sass *sass, const struct sass_instruction *instruction);
// A function and then, once each, those that it calls at any depth. Of those called through pointers, only the
// subroutines in a kernel's own section are known.
sass_functions sass_reached(struct arena *arena, const struct sass *sass, const struct sass_function *start);
