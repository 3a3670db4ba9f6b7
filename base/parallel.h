// Spreads work whose results go to files over several processes.
#pragma once
#include <stddef.h>

// Calls `work` once in each of `count` forked processes, with the numbers 0 to count - 1, and waits for them all.
// Failures are not reported: the caller finds out what is missing when it looks for the results.
void parallel_run(size_t count, void (*work)(void *context, size_t number, size_t count), void *context);
// `jobs`, or the number of cores if that is 0 or greater.
size_t parallel_width(size_t jobs);
