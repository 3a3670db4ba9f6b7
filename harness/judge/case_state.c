// Small questions about a case and its run groups, for the judge, explain/ and the record.
#include "harness/judge/case_state.h"

#include "gen/nvcc/flags.h"

#include <math.h>

enum verdict case_state_verdict(const struct case_state *state, size_t variant)
{
    const struct built_variant *built = &state->variants[variant];
    if (built->group)
        return built->group->judgement.verdict;
    return built->build.status == BUILD_ERROR ? VERDICT_BUILD_ERROR : VERDICT_NOT_RUN;
}

struct judgement judgement_of(struct arena *arena, struct failure failure)
{
    return (struct judgement){failure_verdict(&failure), failure_describe(arena, &failure), failure};
}

struct judgement built_variant_judgement(struct arena *arena, const struct built_variant *built)
{
    const struct build *build = &built->build;
    if (built->group)
        return built->group->judgement;
    if (build->status == BUILD_ERROR)
        return judgement_of(arena, (struct failure){FAILURE_BUILD, .evidence = build->message});
    if (build->status == BUILD_NOT_BUILT && !build->unsupported)
        return (struct judgement){VERDICT_NOT_RUN, text_format(arena, "not built: %s", build->message)};
    return (struct judgement){VERDICT_NOT_RUN, build->unsupported ? build->message : built->skip_reason};
}

bool built_variant_is_excused(const struct built_variant *built)
{
    return built->other_gpu || (built->group && built->group->judgement.skipped);
}

const char *case_state_reference_name(struct arena *arena, const struct case_state *state)
{
    const char *name = NULL;
    for (size_t i = 0; state->reference && i < state->test->variants.count; i++) {
        const struct variant *variant = state->variants[i].variant;
        if (state->variants[i].group != state->reference)
            continue;
        if (text_equal(variant->name, state->test->reference))
            return variant->name;
        if (!name && (!state->reference->debug || flags_debug_device(arena, variant->flags)))
            name = variant->name;
    }
    return name ? name : "";
}

strings built_variant_ptx(struct arena *arena, const struct test_case *test, const struct built_variant *built)
{
    strings paths = strings_copy(arena, built->build.ptx);
    strings_extend(arena, &paths, case_ptx_sources(arena, test));
    return paths;
}

size_t case_state_reference_runs(const struct case_state *state)
{
    size_t fixed = 0;
    for (size_t i = 0; i < state->reference->runs.count; i++)
        fixed += run_clock(state->reference->runs.at[i]) == FAKE_CLOCK_FIXED;
    return state->seeded ? fixed : state->reference->counted;
}

struct run_spec run_group_spec(const struct case_state *state, const struct run_group *group, enum role role,
                               double limit)
{
    const struct built_variant *built = group->built;
    return (struct run_spec){state->test,
                             state->inputs,
                             group->key,
                             built->variant,
                             &built->build,
                             built->kernel,
                             built->code.needs_gpu,
                             role,
                             limit,
                             .launch = {built->kernel, state->test->launch, state->test->launch_memory}};
}

size_t run_group_count_role(const struct run_group *group, enum role role)
{
    size_t count = 0;
    for (size_t i = 0; i < group->runs.count; i++)
        count += group->runs.at[i]->role == role;
    return count;
}

size_t run_group_excused_runs(const struct run_group *group)
{
    return group->reordering == REORDERING_EXCUSED ? (size_t)group->since_reordered.failed + 1 : 0;
}

bool run_group_was_killed(const struct run_group *group)
{
    bool killed = false;
    for (size_t i = 0; i < group->runs.count; i++)
        killed |= group->runs.at[i]->ending == ENDING_KILLED;
    return killed;
}

double run_group_longest_ms(const struct run_group *group)
{
    double longest = 0;
    for (size_t i = 0; i < group->runs.count; i++)
        if (group->runs.at[i]->ending != ENDING_KILLED)
            longest = fmax(longest, group->runs.at[i]->wall_ms);
    for (size_t i = 0; i < group->repeat_counts.count; i++)
        if (group->repeat_counts.at[i].like->ending != ENDING_KILLED)
            longest = fmax(longest, group->repeat_counts.at[i].longest_ms);
    return longest;
}

struct estimate run_group_kernel_time(const struct run_group *group, const char *kernel)
{
    struct arena arena = {0};
    VEC(double) times = {0};
    for (size_t i = 0; i < group->samples.count; i++) {
        const char *time = strings_value(group->samples.at[i]->kernel_ms, kernel);
        if (time)
            vec_push(&arena, &times, text_double(time));
    }
    struct estimate estimate = statistics_estimate(times.at, times.count);
    arena_free(&arena);
    return estimate;
}
