// Keeps a long `repeat` from filling memory: past a program's first runs, one that goes like a kept one is only
// counted.
#pragma once
#include "harness/judge/judge.h"

// So many checks of a program are always kept. No night makes as many unless `repeat` asks for them.
enum { TALLY_AFTER = 32 };

// Adds a run to its program, as a copy in `arena` or to a tally; true for a copy. The trial has been judged before.
bool tally_add(struct arena *arena, struct judge *judge, struct program *program, const struct run *run);
// Always as a copy.
void tally_keep(struct arena *arena, struct program *program, const struct run *run);
