// Writes all the reports of a folder from its record.
#pragma once
#include "harness/report/record.h"

bool render_reports(const struct record *record, struct error *error);
