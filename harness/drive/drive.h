// Takes each case of a built plan through running, judging and explaining, and writes the reports.
#pragma once
#include "harness/report/report.h"
#include "harness/run/gpu.h"

// The caller has claimed the plan's folder and set its round. With `built` false, the build was broken off, and the
// reports say only that. An interrupt is no error: the report says that it is partial.
bool drive_plan(struct arena *arena, const struct plan *plan, struct gpu *gpu, bool built, struct report *report,
                struct error *error);
