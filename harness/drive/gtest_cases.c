// Runs each failing GoogleTest test alone, and then the program without those that fail so. For finish_case.c.
#include "harness/drive/gtest_cases.h"

#include "harness/output/gtest_output.h"
#include "harness/run/outputs.h"

// After a fault on the device, every later test fails. The next round shows which of those fail by themselves.
enum { MAX_TESTS_PER_VARIANT = 8, MAX_ROUNDS = 8, MAX_NAME_BYTES = 200 };

struct splitting {
    struct session *session;
    const struct test_case *whole;
    bool compiled;
    const char *filter; // the user's
    strings tried;
    strings taken;
    case_result_list cases;
};

static struct gtest_output output_of(struct arena *arena, const struct case_state *state, const struct run_group *group)
{
    if (!verdict_fails(group->judgement.verdict) || !group->worst_run)
        return (struct gtest_output){0};
    struct output output = outputs_open(arena, state->report_folder, group->worst_run->out);
    struct gtest_output said = gtest_output_read(arena, output);
    outputs_close(output);
    return said;
}

// The option would win over the variable.
static strings without_filter(struct arena *arena, strings words)
{
    strings kept = {0};
    for (size_t i = 0; i < words.count; i++)
        if (!text_starts(words.at[i], "--gtest_filter="))
            vec_push(arena, &kept, words.at[i]);
    return kept;
}

static struct captured_build capture_without_filter(struct arena *arena, struct captured_build captured)
{
    run_commands commands = run_commands_parse(arena, captured.commands);
    captured.commands = (strings){0};
    for (struct run_command *command = commands.at; command < commands.at + commands.count; command++) {
        if (command->part == PART_MAIN)
            command->words = without_filter(arena, command->words);
        vec_push(arena, &captured.commands, run_command_text(arena, command));
    }
    return captured;
}

static struct case_result *run_filtered(struct splitting *splitting, const char *name, const char *filter)
{
    struct session *session = splitting->session;
    struct arena *arena = session->arena;
    const struct test_case *whole = splitting->whole;
    struct test_case *test = ARENA_NEW(arena, struct test_case, 1);
    *test = *whole;
    test->name = name;
    test->args = without_filter(arena, whole->args);
    test->run = without_filter(arena, whole->run);
    memset(&test->captures, 0, sizeof test->captures);
    for (size_t i = 0; i < whole->captures.count; i++)
        vec_push(arena, &test->captures, capture_without_filter(arena, whole->captures.at[i]));
    test->variants = (variant_list){0};
    for (size_t i = 0; i < whole->variants.count; i++) {
        struct variant variant = whole->variants.at[i];
        variant.environment = strings_copy(arena, variant.environment);
        vec_push(arena, &variant.environment, text_format(arena, "GTEST_FILTER=%s", filter));
        vec_push(arena, &test->variants, variant);
    }
    return session_judge_case(session, test, splitting->compiled);
}

// A script may set a filter of its own, and then the one test was never alone.
static bool fails_alone(struct arena *arena, const struct case_state *state, const char *test)
{
    bool fails = false;
    for (size_t g = 0; g < state->groups.count; g++) {
        struct gtest_output said = output_of(arena, state, state->groups.at[g]);
        if (said.planned > 1)
            return false;
        fails |= strings_have(said.failed, test);
    }
    return fails;
}

static const char *case_name(const struct splitting *splitting, const char *test)
{
    struct arena *arena = splitting->session->arena;
    const char *name = text_format(arena, "%s.%s", splitting->whole->name, test);
    name = strings_join(arena, text_split(arena, name, "/"), "_");
    const char *cut = text_excerpt(arena, text_bytes(name), MAX_NAME_BYTES - 20);
    bool free_name = text_equal(cut, name);
    const case_list *planned = &splitting->session->setup.plan->cases;
    for (size_t i = 0; i < planned->count; i++)
        free_name &= !text_equal(planned->at[i].name, name);
    for (size_t i = 0; i < splitting->cases.count; i++)
        free_name &= !text_equal(splitting->cases.at[i]->state.test->name, name);
    return free_name ? name : text_format(arena, "%s-%.8s", cut, hash_of(arena, text_bytes(test)));
}

// Returns whether any test has become a case.
static bool take_failing_tests(struct splitting *splitting, const struct case_state *state)
{
    struct arena *arena = splitting->session->arena;
    size_t before = splitting->taken.count;
    for (size_t g = 0; g < state->groups.count; g++) {
        struct gtest_output said = output_of(arena, state, state->groups.at[g]);
        if (said.planned < (splitting->filter ? 1 : 2))
            continue;
        splitting->filter = splitting->filter ? splitting->filter : said.filter;
        for (size_t i = 0; i < said.failed.count && i < MAX_TESTS_PER_VARIANT; i++) {
            const char *test = said.failed.at[i];
            if (strings_have(splitting->tried, test) || stop_due(splitting->session->setup.stop))
                continue;
            vec_push(arena, &splitting->tried, test);
            struct case_result *alone = run_filtered(splitting, case_name(splitting, test), test);
            if (fails_alone(arena, &alone->state, test)) {
                vec_push(arena, &splitting->taken, test);
                vec_push(arena, &splitting->cases, alone);
            }
        }
    }
    return splitting->taken.count > before;
}

static bool loses_a_failure(const struct case_state *before, const struct case_state *rest, case_result_list cases)
{
    for (size_t v = 0; v < before->test->variants.count; v++) {
        bool kept = !verdict_fails(case_state_verdict(before, v)) || verdict_fails(case_state_verdict(rest, v));
        for (size_t i = 0; i < cases.count; i++)
            kept |= verdict_fails(case_state_verdict(&cases.at[i]->state, v));
        if (!kept)
            return true;
    }
    return false;
}

static bool has_several_tests(struct arena *arena, const struct case_state *state)
{
    bool several = false;
    for (size_t g = 0; g < state->groups.count && !several; g++)
        several = output_of(arena, state, state->groups.at[g]).planned > 1;
    return several;
}

case_result_list gtest_cases_split(struct session *session, struct case_result *result, bool compiled)
{
    struct arena *arena = session->arena;
    struct splitting splitting = {session, result->state.test, compiled};
    // The whole program may give way to its parts, and its timing runs may show a failure that those lack.
    if (schedule_timing_waits(&result->state) && has_several_tests(arena, &result->state))
        run_loop_end_wait(&session->loop, &result->state);
    const struct case_result *rest = result;
    size_t settled = 0;
    for (int round = 0; round < MAX_ROUNDS && take_failing_tests(&splitting, &rest->state); round++) {
        const char *filter = text_format(arena, "%s%s%s", splitting.filter, strchr(splitting.filter, '-') ? ":" : "-",
                                         strings_join(arena, splitting.taken, ":"));
        const struct case_result *next = run_filtered(&splitting, splitting.whole->name, filter);
        if (loses_a_failure(&rest->state, &next->state, splitting.cases))
            break;
        rest = next;
        settled = splitting.cases.count;
    }
    splitting.cases.count = settled;
    if (settled)
        *result = *rest;
    return splitting.cases;
}
