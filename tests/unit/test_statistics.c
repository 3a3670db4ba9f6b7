#include "harness/judge/statistics.h"
#include "tests/unit/support.h"

#include <math.h>

// Skewed, as times are, with a median of 1 + ln 2.
static struct estimate sample(uint64_t *seed, size_t count)
{
    double samples[64];
    for (size_t i = 0; i < count; i++)
        samples[i] = 1 - log((draw(seed, 1000000) + 0.5) / 1000000);
    return statistics_estimate(samples, count);
}

TEST(the_interval_holds_the_median_19_times_in_20)
{
    const size_t counts[] = {2, 3, 4, 5, 6, 9, 17, 64};
    uint64_t seed = 1;
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        unsigned held = 0;
        for (int round = 0; round < 4000; round++) {
            struct estimate estimate = sample(&seed, counts[c]);
            held += estimate.low <= 1 + M_LN2 && 1 + M_LN2 <= estimate.high;
        }
        // Below six samples the interval is Student's, which skew costs a little.
        assert_in_range(held, counts[c] < 6 ? 3680 : 3760, 3960);
    }
    assert_true(isnan(sample(&seed, 1).low) && isnan(sample(&seed, 0).median));
}

TEST(a_claim_needs_samples_parted_intervals_and_the_threshold)
{
    struct estimate base = {1, 0.995, 1.005, 10};
    struct estimate slower = {1.05, 1.04, 1.06, 10};
    assert_int_equal(statistics_compare(slower, base), 1);
    assert_int_equal(statistics_compare(base, slower), -1);
    assert_int_equal(statistics_compare((struct estimate){1.02, 1.019, 1.021, 10}, base), 0);
    assert_int_equal(statistics_compare((struct estimate){1.5, 1, 2, 10}, base), 0);
    assert_int_equal(statistics_compare((struct estimate){2, 1.9, 2.1, 3}, base), 0);
    assert_true(statistics_tight(base) && !statistics_tight((struct estimate){1, 0.9, 1.1, 10}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_holds_the_median_19_times_in_20),
        cmocka_unit_test(a_claim_needs_samples_parted_intervals_and_the_threshold),
    };
    return RUN_TESTS(tests);
}
