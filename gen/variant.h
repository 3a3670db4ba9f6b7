// A variant: one value from each axis of a matrix.
#pragma once
#include "gen/matrix.h"

enum { VARIANT_MOST = 100000 };

struct variant {
    const char *name;
    strings axes;  // axis=value for every axis, in order; the value is empty where none applies
    strings flags; // the matrix's; in a plan, the case's own and the arch as well
    strings drop;
    strings environment;
    const char *nvcc;
    bool inexact;
};

typedef VEC(struct variant) variant_list;

// The baseline comes first.
bool variants_expand(struct arena *arena, const struct matrix *matrix, variant_list *variants, struct error *error);
// The number of axes on which two variants differ, not counting one that is empty in either.
size_t variant_distance(const struct variant *a, const struct variant *b);
