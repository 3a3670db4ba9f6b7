// What an instruction does to memory.
#pragma once
#include "harness/code/sass/listing.h"

enum sass_action { SASS_NO_ACCESS, SASS_LOAD, SASS_STORE, SASS_ATOMIC };
enum sass_space { SASS_GENERIC, SASS_GLOBAL, SASS_SHARED, SASS_LOCAL };

struct sass_access {
    enum sass_action action;
    enum sass_space space;
    unsigned bits;
};

// Constant banks, textures and bulk copies count as no access.
struct sass_access sass_access(const struct sass_instruction *instruction);
// Whether it is this action, on global memory or through a generic address.
bool sass_access_may_be_global(struct sass_access access, enum sass_action action);
