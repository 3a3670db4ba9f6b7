// POSIX extended regular expressions that also know \d. They match within a line: ^ and $ are its ends.
#pragma once
#include "base/text.h"

bool pattern_check(const char *pattern, struct error *error);
// The patterns of these two have passed pattern_check.
bool pattern_found(const char *pattern, struct bytes text);
// The text without its matches, and without the lines that matched as a whole.
struct bytes pattern_remove(struct arena *arena, const char *pattern, struct bytes text);
