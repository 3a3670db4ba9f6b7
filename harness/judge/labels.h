// What the words round a number say that it is.
#pragma once
#include "harness/judge/tokens.h"

enum label { LABEL_NONE, LABEL_TIME, LABEL_PROCESS, LABEL_POINTER, LABEL_RESIDUAL };

// Of the tokens from `start` up to `end`. Words are split at underscores and capitals, as in kernel_ms and gpuTime.
enum label label_of(const struct line *line, size_t start, size_t end);
// The number of tokens from `start` on that make a unit of time or rate, as in "ms", "(us)" or "GB/s"; 0 if none do.
size_t label_time_unit(const struct line *line, size_t start);
