// What an instruction reads and writes. NVIDIA does not document this, so the tables hold only what is plain from
// compiler output, and anything else may change every register.
#pragma once
#include "harness/code/sass/listing.h"
#include "harness/code/sass/registers.h"

enum sass_effect {
    SASS_UNKNOWN, // may do anything, even end the thread; calls are such
    SASS_INERT,   // writes no register: stores, barriers, fences, branches
    SASS_PURE,    // what it writes is a function of what it reads
    SASS_FETCH,   // a load
    SASS_OPAQUE,  // may write other values each time: clocks, atomics, votes, and arithmetic that is not modelled
};

struct sass_effects {
    enum sass_effect kind;
    struct sass_registers reads;  // at least these, with the guard; of a memory access, only what makes the address
    struct sass_registers writes; // exact for SASS_PURE and SASS_FETCH, else possibly too many
    bool outside;                 // it reads a constant bank or a special register
};

struct sass_effects sass_effects(const struct sass_instruction *instruction);
