// The control-flow graph of one function, with a node for each instruction. Calls are taken to return.
#pragma once
#include "harness/code/sass/effects.h"

// Positions among a function's instructions.
typedef VEC(size_t) sass_indexes;

struct sass_node {
    const struct sass_instruction *instruction;
    struct sass_effects effects; // only of a reachable node
    sass_indexes next;
    sass_indexes previous; // only the reachable ones
    sass_indexes latches;  // those of them that branch back to here
    bool reachable;
    bool leaves;      // control may leave the function here, or go to an unknown place
    bool conditional; // there is more than one way on
    bool erratic;     // which way depends on more than the registers read: on divergence, say
};

struct sass_flow {
    const struct sass_function *function;
    struct sass_node *nodes;
    size_t count;
    bool complete; // every branch has known targets
};

struct sass_flow sass_flow(struct arena *arena, const struct sass_function *function);
