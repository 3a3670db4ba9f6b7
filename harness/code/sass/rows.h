// A kernel's instructions as text that two builds can be compared by.
#pragma once
#include "harness/code/sass/listing.h"

struct sass_row {
    struct sass_place place;
    size_t order;     // in the machine code
    const char *text; // "@!P STS [R+0x4], RZ"
};

typedef VEC(struct sass_row) sass_rows;

// The reachable instructions that do something, of a kernel and what it calls, sorted by place and then by order.
// Unless `with_places`, all places count as unknown. None for an unknown kernel.
sass_rows sass_kernel_rows(struct arena *arena, const struct sass *sass, const char *kernel, bool with_places);
// The user's files come first, and unknown places last.
int sass_compare_places(struct sass_place a, struct sass_place b);
