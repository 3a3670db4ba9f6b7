// The syntax of one instruction.
#pragma once
#include "harness/code/sass/listing.h"

// Reads a line such as `/*0010*/ @!P0 STS [R3], RZ ;`, without its indent. The place is left alone.
bool sass_instruction_parse(struct arena *arena, const char *line, struct sass_instruction *instruction);
// Whether the opcode has this modifier: LDG.E.64 has "E" and "64".
bool sass_has_modifier(const struct sass_instruction *instruction, const char *modifier);
// Padding, a move of a register to itself (-G is full of them), or anything under a guard that never holds.
bool sass_does_nothing(const struct sass_instruction *instruction);
