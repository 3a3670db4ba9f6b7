// Writes a plan's build.ninja: the rules of build.ninja.in, an edge for each distinct heavy stage, and one for each
// variant, which does the light stages that remain.
#pragma once
#include "gen/plan.h"

// The file is left alone, with its time, if nothing in it changes.
bool ninja_file_write(struct arena *arena, const struct plan *plan, struct error *error);
