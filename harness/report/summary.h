// The closing summary for the terminal.
#pragma once
#include "harness/report/report.h"

// Says as much as fits `rows` lines of `columns` characters; the CSV files have the rest.
const char *summary_text(struct arena *arena, const struct report *report, size_t rows, size_t columns);
