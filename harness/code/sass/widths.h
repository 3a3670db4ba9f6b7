// How wide a kernel's global and generic memory accesses are.
#pragma once
#include "harness/code/sass/listing.h"

// Instructions counted by their width in bits, narrowest first, as in "32x2 64x1"; "" if there are none.
struct sass_widths {
    const char *loads;
    const char *stores;
};

// Counts the kernel and, once each, the functions that it calls by name. Both are "" for an unknown kernel.
struct sass_widths sass_widths(struct arena *arena, const struct sass *sass, const char *kernel);
