// report.html: one page that works offline.
#pragma once
#include "harness/report/record.h"

struct bytes html_page(struct arena *arena, const struct record *record);
