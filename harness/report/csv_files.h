// The CSV reports. docs/reports.md describes their columns.
#pragma once
#include "harness/report/report.h"

bool csv_files_write(const struct report *report, struct error *error);
