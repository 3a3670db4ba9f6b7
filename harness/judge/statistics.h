// Medians and their intervals, and a test of rates of failure.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// With a 95% interval; NAN where there are too few samples.
struct estimate {
    double median;
    double low;
    double high;
    size_t count;
};

struct run_counts {
    double all;
    double failed;
};

// A difference in time is claimed only beyond both of these, with this many samples on each side.
#define SPEED_THRESHOLD 0.03
#define SPEED_THRESHOLD_MS 0.002
enum { SPEED_MIN_SAMPLES = 4 };

// Sorts the samples.
struct estimate statistics_estimate(double *samples, size_t count);
// Whether more samples would be a waste.
bool statistics_tight(struct estimate estimate);
// 1 if `a` is slower than `b`, -1 if it is faster, and 0 if that cannot be said.
int statistics_compare(struct estimate a, struct estimate b);
// Fisher's exact test: the chance of so many of all the failures falling to `more`, if both fail at one rate.
double statistics_chance_of(struct run_counts more, struct run_counts fewer);
