// The record: all that the reports say, as tables under record/ in the report's folder, and the texts in outputs/ that
// they name by hash. Every report is rendered from it alone, so rendering needs no GPU, toolkit, store or source tree.
#pragma once
#include "base/table.h"

#define RECORD_FOLDER "record"

// Some neighbouring rows of a table.
struct rows {
    const struct table *table;
    size_t first;
    size_t count;
};

struct recorded_case {
    const char *name;
    struct rows facts; // one row of cases.csv: the case's own columns, and what was found of it as a whole
    struct rows results;
    struct rows kernels;
    struct rows findings;
    struct rows followups;
    struct rows
        files;    // those of the role `source` by absolute path, those of the role `evidence` as findings name them
    strings axes; // the names of those that its results have values on
};

struct record {
    const char *folder;
    VEC(struct recorded_case) cases;
    strings environment; // key=value
};

// A folder that has only the CSV reports, as one that was attached to a ticket, gives a record without facts and files.
bool record_load(struct arena *arena, const char *folder, struct record *record, struct error *error);
// "" where the row, the column or the cell is absent.
const char *rows_cell(struct rows rows, size_t row, const char *column);
// The first row with that text in that column, or rows.count.
size_t rows_find(struct rows rows, const char *column, const char *text);
// "" where the key is absent.
const char *record_value(const struct record *record, const char *key);
// What a cell names by hash; empty if it is gone.
struct bytes record_text(struct arena *arena, const struct record *record, const char *hash);
// One of a case's files, by name. False if the record lacks it.
bool record_file(struct arena *arena, const struct record *record, const struct recorded_case *test, const char *name,
                 struct bytes *data);
