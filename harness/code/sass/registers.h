// Sets of registers and predicates, ordinary and uniform. RZ, PT and their like are constants, and in no set.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// The number of the first register of each file.
enum { SASS_R = 0, SASS_UR = 256, SASS_P = 512, SASS_UP = 520, SASS_REGISTERS = 528 };

struct sass_registers {
    uint64_t words[(SASS_REGISTERS + 63) / 64];
};

void sass_registers_add(struct sass_registers *set, unsigned first, unsigned count);
// Adds those that an operand names, each with its neighbours up to `width`, or as a pair if written like R2.64.
void sass_registers_scan(struct sass_registers *set, const char *operand, unsigned width);
// Returns whether the set grew.
bool sass_registers_join(struct sass_registers *set, const struct sass_registers *more);
void sass_registers_remove(struct sass_registers *set, const struct sass_registers *less);
bool sass_registers_have(const struct sass_registers *set, unsigned number);
bool sass_registers_meet(const struct sass_registers *a, const struct sass_registers *b);
