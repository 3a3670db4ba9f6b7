#include "gen/settings.h"
#include "harness/judge/schedule.h"
#include "harness/judge/time_limit.h"
#include "tests/unit/fake_case.h"

// The next batch, like "a b:time c:confirm".
static const char *next_for(struct case_state *fake, const struct run_demand *demands, size_t count)
{
    judge_fake(fake);
    request_list requests = schedule_next(arena, fake, demands, count);
    strings names = {0};
    for (const struct run_request *request = requests.at; request < requests.at + requests.count; request++)
        vec_push(arena, &names,
                 text_format(arena, "%s%s", request->group->key,
                             request->role == ROLE_TIME      ? ":time"
                             : request->role == ROLE_CONFIRM ? ":confirm"
                             : request->role == ROLE_CLOCK   ? ":clock"
                                                             : ""));
    return strings_join(arena, names, " ");
}

static const char *next(struct case_state *fake)
{
    return next_for(fake, NULL, 0);
}

static double limit(const struct case_state *fake)
{
    struct time_limit time_limit = time_limit_of(fake);
    return time_limit_seconds(&time_limit, fake->test);
}

TEST(debug_runs_first_and_is_timed_before_the_others_run)
{
    struct case_state *fake = FAKE_CASE("a", "debug -G", "b");
    fake->can_probe = true;
    assert_string_equal(next(fake), "debug");
    add_run(fake, 1, "");
    assert_string_equal(next(fake), "debug:time a b");
}

TEST(a_pass_runs_once_and_the_reference_three_times)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    add_runs(fake, 0, 2, "", 0);
    add_run(fake, 1, "");
    assert_string_equal(next(fake), "a");
    add_run(fake, 0, "");
    assert_string_equal(next(fake), "");
    columns(fake)->repeat = 4;
    assert_string_equal(next(fake), "a b");
}

TEST(the_first_failure_of_a_kind_runs_four_times_and_the_others_twice)
{
    struct case_state *fake = FAKE_CASE("good", "first", "second");
    add_runs(fake, 0, 3, "", 0);
    add_runs(fake, 1, 1, "", 1);
    add_runs(fake, 2, 1, "", 1);
    assert_string_equal(next(fake), "first second");
    add_runs(fake, 1, 2, "", 1);
    add_runs(fake, 2, 1, "", 1);
    assert_string_equal(next(fake), "first");
    add_runs(fake, 1, 1, "", 1);
    assert_string_equal(next(fake), "");
}

TEST(beside_a_flaky_variant_a_failure_must_come_thirty_times)
{
    struct case_state *fake = FAKE_CASE("flaky", "fails");
    add_runs(fake, 0, 3, "", 0);
    add_runs(fake, 0, 1, "", 1);
    add_runs(fake, 1, 29, "", 1);
    assert_string_equal(next(fake), "fails");
    add_runs(fake, 1, 1, "", 1);
    assert_string_equal(next(fake), "");
}

TEST(one_kill_is_confirmed_under_a_longer_limit_and_a_proven_one_is_not)
{
    struct case_state *fake = FAKE_CASE("good", "proven", "first", "second");
    add_runs(fake, 0, 3, "", 0);
    add_kill(fake, 1, ROLE_CHECK, 10)->proof = "threads sit in a loop";
    add_kill(fake, 2, ROLE_CHECK, 10);
    add_kill(fake, 3, ROLE_CHECK, 10);
    assert_string_equal(next(fake), "first:confirm");
    assert_float_equal(schedule_next(arena, fake, NULL, 0).at[0].limit, 40, 0);
    struct run *again = add_kill(fake, 2, ROLE_CONFIRM, 40);
    assert_string_equal(next(fake), "");
    // Once the first has proved to be only slow, so may the second be.
    again->ending = ENDING_EXIT;
    again->status = 0;
    assert_string_equal(next(fake), "second:confirm");
}

TEST(a_difference_gives_the_reference_more_chances_to_vary)
{
    struct case_state *fake = FAKE_CASE("reference", "other");
    add_runs(fake, 0, 4, "sum 1\n", 0);
    add_runs(fake, 1, 4, "sum 2\n", 0);
    assert_string_equal(next(fake), "reference:clock");
    add_clock_run(fake, 0, FAKE_CLOCK_SLOW, "sum 1\n");
    assert_string_equal(next(fake), "reference");
    add_run(fake, 0, "sum 1\n");
    assert_string_equal(next(fake), "");
}

TEST(samples_go_in_rounds_until_they_are_tight_or_the_budget_is_spent)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    fake->can_probe = true;
    fake->timing_budget = 10;
    add_runs(fake, 0, 3, "", 0);
    add_run(fake, 1, "");
    assert_string_equal(next(fake), "a:time b:time");
    add_sample(fake, 0, 1);
    add_sample(fake, 1, 1);
    assert_string_equal(next(fake), "b:time a:time");
    for (int i = 2; i <= 4; i++) {
        add_sample(fake, 0, 1);
        add_sample(fake, 1, i);
    }
    assert_string_equal(next(fake), "b:time");
    fake->timing_budget = 0.5;
    assert_string_equal(next(fake), "");
}

// After the first round, in which the third is clearly slower.
static struct case_state *timed_in_microseconds(void)
{
    struct case_state *fake = FAKE_CASE("a", "b", "c");
    fake->can_probe = true;
    fake->timing_budget = DEFAULT_TIMING_SECONDS;
    add_runs(fake, 0, 3, "", 0);
    add_run(fake, 1, "");
    add_run(fake, 2, "");
    add_sample(fake, 0, 0.003);
    add_sample(fake, 1, 0.0035);
    add_sample(fake, 2, 0.009);
    return fake;
}

TEST(a_program_within_a_microsecond_of_the_first_is_timed_once)
{
    struct case_state *fake = timed_in_microseconds();
    assert_string_equal(next(fake), "c:time a:time");
    for (int i = 0; i < 3; i++) {
        add_sample(fake, 0, 0.003);
        add_sample(fake, 2, 0.009);
    }
    assert_string_equal(next(fake), "");
    assert_string_equal(next_for(fake, &(struct run_demand){fake->groups.at[1], .samples = 4}, 1), "b:time");
    fake->timing_budget *= 2;
    assert_string_equal(next(fake), "b:time");
}

TEST(it_is_timed_again_if_the_first_is_noisy)
{
    struct case_state *fake = timed_in_microseconds();
    add_sample(fake, 0, 0.003);
    add_sample(fake, 0, 0.003);
    add_sample(fake, 0, 0.006);
    assert_string_equal(next(fake), "b:time c:time");
}

TEST(the_rounds_wait_for_a_failures_explanation_once_a_time_is_known)
{
    struct case_state *fake = FAKE_CASE("bad", "a", "b");
    fake->can_probe = fake->failures_first = true;
    fake->timing_budget = 10;
    add_runs(fake, 0, 4, "", 1);
    add_runs(fake, 1, 3, "", 0);
    add_run(fake, 2, "");
    assert_string_equal(next(fake), "a:time b:time");
    add_sample(fake, 1, 1);
    assert_string_equal(next(fake), "");
    fake->failures_first = false;
    assert_string_equal(next(fake), "b:time");
}

TEST(explaining_gets_the_runs_and_samples_that_it_demands_whatever_the_budget)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    fake->can_probe = true;
    add_runs(fake, 0, 3, "", 0);
    add_run(fake, 1, "");
    const struct run_demand demands[] = {{fake->groups.at[0], .samples = 1}, {fake->groups.at[1], .runs = 2}};
    assert_string_equal(next_for(fake, demands, 2), "a:time b");
    add_sample(fake, 0, 1);
    add_run(fake, 1, "");
    assert_string_equal(next_for(fake, demands, 2), "");
}

TEST(the_limit_follows_the_runs_that_passed)
{
    struct case_state *fake = FAKE_CASE("a");
    add_run(fake, 0, "")->status = 1;
    assert_float_equal(limit(fake), 60, 0);
    add_run(fake, 0, "")->wall_ms = 2000;
    assert_float_equal(limit(fake), 220, 0);
    add_sample(fake, 0, 50);
    assert_float_equal(limit(fake), 25, 0);
    columns(fake)->timeout = 3;
    assert_float_equal(limit(fake), 3, 0);
}

TEST(a_stop_turns_what_was_not_confirmed_into_not_run)
{
    struct case_state *fake = FAKE_CASE("good", "once", "twice", "killed");
    add_run(fake, 0, "");
    add_runs(fake, 1, 1, "", 1);
    add_runs(fake, 2, 2, "", 1);
    add_kill(fake, 3, ROLE_CHECK, 10);
    judge_fake(fake);
    schedule_mark_unconfirmed(arena, fake, "stopped");
    static const enum verdict WANTED[] = {VERDICT_OK, VERDICT_NOT_RUN, VERDICT_WRONG, VERDICT_NOT_RUN};
    for (size_t i = 0; i < COUNT_OF(WANTED); i++)
        assert_int_equal(case_state_verdict(fake, i), WANTED[i]);
    assert_string_equal(fake->groups.at[1]->judgement.detail, "stopped; unconfirmed after 1 run: wrong, exit status 1");
}

TEST(the_clock_experiment_is_made_only_where_something_varies)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    add_runs(fake, 0, 3, "took 5 ms\n", 0);
    add_run(fake, 1, "took 5 ms\n");
    assert_string_equal(next(fake), "");
    add_run(fake, 0, "took 6 ms\n");
    add_clock_runs(fake, "took 8 ms\n", "took 17476 ms\n", "took 8 ms\n");
    assert_int_equal(run_group_count_role(fake->groups.at[0], ROLE_CLOCK), 5);
    assert_string_equal(next(fake), "");
}

// The race prints `outcomes` in turn under the faked clocks, and then 0 and 1 in turn.
static struct case_state *race_under_clocks(const char *outcomes)
{
    struct case_state *fake = FAKE_CASE("a");
    add_runs(fake, 0, 2, "errors 0\n", 0);
    add_run(fake, 0, "errors 1\n");
    size_t made = 0;
    for (judge_fake(fake); fake->next_clock; judge_fake(fake), made++)
        add_clock_run(fake, 0, fake->next_clock,
                      text_format(arena, "errors %c\n", made < strlen(outcomes) ? outcomes[made] : "01"[made % 2]));
    return fake;
}

TEST(a_race_that_repeats_under_the_clocks_by_chance_is_still_unstable)
{
    // The runs are slow, fixed, fixed, slow, shifted. A slow run that is like a bare one would end the experiment.
    static const char *const OUTCOMES[] = {"20020", "21121", "20021", "20030", "21120"};
    for (size_t i = 0; i < COUNT_OF(OUTCOMES); i++) {
        struct case_state *fake = race_under_clocks(OUTCOMES[i]);
        assert_non_null(fake->unstable);
        assert_false(fake->seeded);
    }
}

TEST(a_variant_that_differs_now_and_then_makes_the_reference_run_ten_times)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    add_runs(fake, 0, 9, "x\ny\n", 0);
    add_runs(fake, 1, 2, "x\ny\n", 0);
    add_runs(fake, 1, 2, "y\nx\n", 0);
    add_clock_runs(fake, "x\ny\n", "x\ny\n", "x\ny\n");
    assert_string_equal(next(fake), "a");
    add_run(fake, 0, "y\nx\n");
    assert_string_equal(verdicts(fake), "ok ok");
}

// Makes the runs that are asked for. Variant v prints `other` in its first run and in every periods[v]th after it, or
// never if that is 0.
static struct case_state *settle_order(const char *usual, const char *other, const size_t *periods, size_t count)
{
    strings names = {0};
    for (size_t v = 0; v < count; v++)
        vec_push(arena, &names, text_format(arena, "v%zu", v));
    struct case_state *fake = fake_case(names);
    for (bool busy = true; busy;) {
        judge_fake(fake);
        request_list requests = schedule_next(arena, fake, NULL, 0);
        for (const struct run_request *request = requests.at; request < requests.at + requests.count; request++) {
            size_t v = request->group->variant;
            if (request->role == ROLE_CLOCK)
                add_clock_run(fake, v, request->clock, usual);
            else
                add_run(fake, v, periods[v] && request->group->runs.count % periods[v] == 0 ? other : usual);
        }
        busy = requests.count > 0;
    }
    return fake;
}

#define SETTLE_ORDER(usual, other, ...) \
    settle_order(usual, other, (size_t[]){__VA_ARGS__}, COUNT_OF(((size_t[]){__VA_ARGS__})))

TEST(a_rare_order_of_lines_is_blamed_on_no_variant)
{
    struct case_state *fake = SETTLE_ORDER("rank 0: 1.5\nrank 1: 2.5\n", "rank 1: 2.5\nrank 0: 1.500001\n", 0, 10, 0);
    assert_string_equal(verdicts(fake), "ok ok ok");
    assert_contains(fake->groups.at[1]->judgement.detail, "3 of 30 runs have the reference's lines in another order");
    assert_string_equal(fake->groups.at[1]->worst_run->out, fake->groups.at[0]->worst_run->out);
    assert_int_equal(fake->groups.at[0]->counted, 30);
    assert_int_equal(fake->groups.at[2]->counted, 1);
    assert_int_equal(fake->ignored_order, PRINTING_HOST);
}

TEST(a_steady_order_of_lines_fails_after_few_runs)
{
    struct case_state *fake = SETTLE_ORDER("x\ny\n", "y\nx\n", 0, 1);
    assert_string_equal(verdicts(fake), "ok differs");
    assert_in_range(fake->groups.at[0]->counted, 6, 8);
    fake = SETTLE_ORDER("x\ny\n", "y\nx\n", 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
    assert_int_equal(case_state_verdict(fake, 10), VERDICT_DIFFERS);
    assert_int_equal(fake->groups.at[0]->counted, 5);
}

TEST(a_frequent_order_of_lines_fails_also_beside_rare_ones)
{
    assert_string_equal(verdicts(SETTLE_ORDER("x\ny\n", "y\nx\n", 0, 2)), "ok flaky");
    assert_string_equal(verdicts(SETTLE_ORDER("x\ny\n", "y\nx\n", 0, 1, 10, 99)), "ok differs ok ok");
    assert_string_equal(verdicts(SETTLE_ORDER("x\ny\n", "y\nx\n", 0, 3, 3, 3, 99)), "ok flaky flaky flaky ok");
}

TEST(a_rare_wrong_value_is_not_taken_for_an_order)
{
    // Sorted, each value of the lists is within the tolerance of its partner.
    static const char *const PAIRS[][2] = {{"x\ny\nsum 1\n", "y\nx\nsum 2\n"},
                                           {"v 5.01\nv 5.02\nv 5.03\n", "v 5.04\nv 5.02\nv 5.03\n"},
                                           {"x\ny\n5.01\n5.02\n5.03\n", "y\nx\n5.04\n5.02\n5.03\n"},
                                           {"P2\n3 1\n255\n10\n11\n12\n", "P2\n3 1\n255\n13\n11\n12\n"},
                                           {"1\n2\n3\n", "3\n2\n1\n"}};
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        assert_string_equal(verdicts(SETTLE_ORDER(PAIRS[i][0], PAIRS[i][1], 0, 10)), "ok flaky");
}

TEST(an_excused_order_excuses_no_other_variant)
{
    struct case_state *fake = FAKE_CASE("a", "rare", "fails");
    add_runs(fake, 0, 30, "x\ny\n", 0);
    add_run(fake, 1, "y\nx\n");
    add_runs(fake, 1, 29, "x\ny\n", 0);
    add_runs(fake, 2, 3, "y\nx\n", 0);
    add_runs(fake, 2, 1, "", 1);
    assert_string_equal(verdicts(fake), "ok ok wrong");
    bool agrees = true;
    judge_groups_agree(fake, fake->groups.at[0], (const struct run_group *[]){fake->groups.at[2]}, 1, &agrees);
    assert_false(agrees);
}

TEST(a_stop_leaves_a_doubted_order_unconfirmed)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    add_runs(fake, 0, 10, "x\ny\n", 0);
    add_run(fake, 1, "y\nx\n");
    add_runs(fake, 1, 3, "x\ny\n", 0);
    add_clock_runs(fake, "x\ny\n", "x\ny\n", "x\ny\n");
    schedule_mark_unconfirmed(arena, fake, "stopped");
    const char *detail = fake->groups.at[1]->judgement.detail;
    assert_int_equal(case_state_verdict(fake, 1), VERDICT_NOT_RUN);
    schedule_mark_unconfirmed(arena, fake, "stopped");
    assert_string_equal(fake->groups.at[1]->judgement.detail, detail);
}

TEST(a_coarse_time_without_a_label_holds_in_five_runs_under_each_clock)
{
    struct case_state *fake = FAKE_CASE("a");
    add_runs(fake, 0, 2, "0, 7\n", 0);
    add_run(fake, 0, "1, 7\n");
    add_clock_runs(fake, "0, 7\n", "17, 7\n", "0, 7\n");
    assert_null(fake->unstable);
    assert_int_equal(run_group_count_role(fake->groups.at[0], ROLE_CLOCK), 11);
}

TEST(each_variant_of_a_seeded_program_runs_bare_and_under_the_fixed_clock)
{
    struct case_state *fake = FAKE_CASE("a", "b");
    for (int i = 0; i < 3; i++)
        add_run(fake, 0, text_format(arena, "hits %d\n", i));
    add_run(fake, 1, "hits 9\n");
    add_clock_runs(fake, "hits 42\n", "hits 42\n", "hits 77\n");
    assert_string_equal(next(fake), "b:clock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(debug_runs_first_and_is_timed_before_the_others_run),
        cmocka_unit_test(a_pass_runs_once_and_the_reference_three_times),
        cmocka_unit_test(the_first_failure_of_a_kind_runs_four_times_and_the_others_twice),
        cmocka_unit_test(beside_a_flaky_variant_a_failure_must_come_thirty_times),
        cmocka_unit_test(one_kill_is_confirmed_under_a_longer_limit_and_a_proven_one_is_not),
        cmocka_unit_test(a_difference_gives_the_reference_more_chances_to_vary),
        cmocka_unit_test(samples_go_in_rounds_until_they_are_tight_or_the_budget_is_spent),
        cmocka_unit_test(a_program_within_a_microsecond_of_the_first_is_timed_once),
        cmocka_unit_test(it_is_timed_again_if_the_first_is_noisy),
        cmocka_unit_test(the_rounds_wait_for_a_failures_explanation_once_a_time_is_known),
        cmocka_unit_test(explaining_gets_the_runs_and_samples_that_it_demands_whatever_the_budget),
        cmocka_unit_test(the_limit_follows_the_runs_that_passed),
        cmocka_unit_test(a_stop_turns_what_was_not_confirmed_into_not_run),
        cmocka_unit_test(the_clock_experiment_is_made_only_where_something_varies),
        cmocka_unit_test(a_race_that_repeats_under_the_clocks_by_chance_is_still_unstable),
        cmocka_unit_test(a_variant_that_differs_now_and_then_makes_the_reference_run_ten_times),
        cmocka_unit_test(a_rare_order_of_lines_is_blamed_on_no_variant),
        cmocka_unit_test(a_steady_order_of_lines_fails_after_few_runs),
        cmocka_unit_test(a_frequent_order_of_lines_fails_also_beside_rare_ones),
        cmocka_unit_test(a_rare_wrong_value_is_not_taken_for_an_order),
        cmocka_unit_test(an_excused_order_excuses_no_other_variant),
        cmocka_unit_test(a_stop_leaves_a_doubted_order_unconfirmed),
        cmocka_unit_test(a_coarse_time_without_a_label_holds_in_five_runs_under_each_clock),
        cmocka_unit_test(each_variant_of_a_seeded_program_runs_bare_and_under_the_fixed_clock),
    };
    return RUN_TESTS(tests);
}
