// Pure functions on samples of GPU time and on counts of runs, for the judge, explain/ and `compare`.
#include "harness/judge/statistics.h"

#include <math.h>
#include <stdlib.h>

// Below this many, even the least and the greatest sample hold the median between them less than 95% of the time.
enum { FEWEST_FOR_RANKS = 6 };
static const double TAIL = 0.025;
// Two intervals this tight leave room to see the threshold. The second is about the resolution of the GPU's timer.
static const double TIGHT_SHARE = 0.01;
static const double TIGHT_MS = 0.0005;

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

// How many samples to leave out at each end: the number below the median is binomial, whatever their distribution.
static size_t ranks_to_drop(size_t count)
{
    double n = (double)count;
    double tail = 0;
    size_t rank = 0;
    for (;; rank++) {
        double k = (double)rank;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (tail > TAIL)
            return rank - 1;
    }
}

// Student's interval, widened to hold every sample.
static void widen_by_student(const double *samples, size_t count, struct estimate *estimate)
{
    static const double QUANTILES[FEWEST_FOR_RANKS] = {0, 0, 12.706, 4.303, 3.182, 2.776};
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += samples[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    double half = QUANTILES[count] * sqrt(squares / (double)(count - 1) / (double)count);
    estimate->low = fmax(0, fmin(samples[0], mean - half));
    estimate->high = fmax(samples[count - 1], mean + half);
}

struct estimate statistics_estimate(double *samples, size_t count)
{
    struct estimate estimate = {(double)NAN, (double)NAN, (double)NAN, count};
    if (!count)
        return estimate;
    qsort(samples, count, sizeof *samples, ascending);
    estimate.median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    if (count >= FEWEST_FOR_RANKS) {
        size_t drop = ranks_to_drop(count);
        estimate.low = samples[drop];
        estimate.high = samples[count - 1 - drop];
    } else if (count >= 2) {
        widen_by_student(samples, count, &estimate);
    }
    return estimate;
}

bool statistics_tight(struct estimate estimate)
{
    return estimate.count >= SPEED_MIN_SAMPLES &&
           (estimate.high - estimate.low) / 2 <= fmax(TIGHT_SHARE * estimate.median, TIGHT_MS);
}

static bool slower(struct estimate a, struct estimate b)
{
    return a.low > b.high && a.median - b.median > fmax(SPEED_THRESHOLD * b.median, SPEED_THRESHOLD_MS);
}

int statistics_compare(struct estimate a, struct estimate b)
{
    if (a.count < SPEED_MIN_SAMPLES || b.count < SPEED_MIN_SAMPLES)
        return 0;
    return slower(a, b) - slower(b, a);
}

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

double statistics_chance_of(struct run_counts more, struct run_counts fewer)
{
    double failed = more.failed + fewer.failed;
    double chance = 0;
    for (long k = lround(more.failed); k <= lround(fmin(more.all, failed)); k++)
        chance += exp(log_choose(more.all, (double)k) + log_choose(fewer.all, failed - (double)k) -
                      log_choose(more.all + fewer.all, failed));
    return chance;
}
