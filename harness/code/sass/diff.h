// The machine code of two builds side by side, aligned by source line, without addresses and without the numbers of
// labels and registers.
#pragma once
#include "harness/code/sass/listing.h"

// Plain text for one mangled kernel with what it calls or, given NULL, for every kernel that differs; "" if there is
// nothing to show. Between the columns, | marks a changed row, and < or > a row that one side alone has. Long output
// is cut, and says so.
const char *sass_diff(struct arena *arena, const struct sass *good, const struct sass *bad, const char *kernel,
                      const char *good_name, const char *bad_name);
