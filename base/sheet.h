// CSV files as people and spreadsheets save them.
#pragma once
#include "base/table.h"

// Reads a file whose header names only `known` columns, among them the first `required` of those. Copes with byte-order
// marks, UTF-16, semicolons and tabs, the header's case, stray spaces, blank rows, comments and a title.
bool sheet_read(struct arena *arena, const char *path, strings known, size_t required, struct table *table,
                struct error *error);
bool sheet_parse(struct arena *arena, const char *path, struct bytes text, strings known, size_t required,
                 struct table *table, struct error *error);
bool sheet_yes(const char *cell, bool *yes, struct error *error);
// Accepts a decimal comma, unless it could as well separate thousands.
bool sheet_number(const char *cell, double *value, struct error *error);
