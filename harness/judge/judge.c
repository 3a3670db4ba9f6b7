// Chooses a case's reference, and gives each run group its verdict from its runs. Called after each batch of runs.
#include "harness/judge/judge.h"

#include "base/hash.h"
#include "gen/case/params.h"
#include "harness/judge/order_test.h"

#include <math.h>

void judge_open(struct judge *judge, struct case_state *state)
{
    *judge = (struct judge){.state = state, .reference = &judge->first_choice};
    checker_open(&judge->checker, &judge->memory, state);
}

bool judge_counts(const struct case_state *state, const struct run_group *group, const struct run *run)
{
    if (group->by_fixed_clock ? run_clock(run) != FAKE_CLOCK_FIXED
                              : run->role != ROLE_CHECK && run->role != ROLE_CONFIRM)
        return false;
    double limit = state->test->timeout;
    // A kill says nothing under a shorter limit than the case has now.
    if (run->ending != ENDING_KILLED || limit > 0)
        return run->ending != ENDING_KILLED || run->limit_s >= limit * (1 - 1e-6);
    // Nor does a kill under an automatic limit that has proved too short for this group.
    return !(run_group_longest_ms(group) / 1e3 > run->limit_s / 2);
}

bool judge_overran(const struct case_state *state, const struct run *run)
{
    double limit = state->test->timeout;
    bool launches_often = run->role == ROLE_TIME;
    return run->ending != ENDING_KILLED && limit > 0 && run->wall_ms / 1e3 > limit && run->limit_s > limit &&
           !launches_often;
}

static struct judgement judge_alone(struct judge *judge, const struct run_group *group, const struct run *run)
{
    if (judge_overran(judge->state, run))
        return judgement_of(
            &judge->verdicts,
            (struct failure){FAILURE_OVER_LIMIT, .limit_s = judge->state->test->timeout, .wall_s = run->wall_ms / 1e3});
    struct judgement judgement = checker_judge(&judge->verdicts, &judge->checker, run);
    return judgement.verdict == VERDICT_OK ? reference_judge_expected(&judge->checker, run, group->inexact) : judgement;
}

static run_list clean_runs(struct judge *judge, const struct run_group *group)
{
    run_list clean = {0};
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *run = group->runs.at[i];
        if (judge_counts(judge->state, group, run) && judge_alone(judge, group, run).verdict == VERDICT_OK)
            vec_push(&judge->verdicts, &clean, run);
    }
    return clean;
}

// The variant that the case names, else the first clean -G variant, else the first clean one in the matrix's order.
static const struct run_group *first_choice(struct judge *judge, const struct run_group *named)
{
    const struct case_state *state = judge->state;
    if (named && clean_runs(judge, named).count)
        return named;
    for (int debug = 1; debug >= 0; debug--)
        for (size_t i = 0; i < state->groups.count; i++)
            if (state->groups.at[i]->debug == debug && clean_runs(judge, state->groups.at[i]).count)
                return state->groups.at[i];
    return NULL;
}

// In a seeded program, a group that passes its own checks is compared by its runs under the fixed clock.
static bool goes_by_fixed_clock(struct judge *judge, struct run_group *group)
{
    group->by_fixed_clock = false;
    size_t counted = 0;
    for (size_t i = 0; i < group->runs.count; i++)
        counted += judge_counts(judge->state, group, group->runs.at[i]);
    return judge->reference->rules.seeded && group != judge->reference->group && counted &&
           clean_runs(judge, group).count == counted;
}

// How many runs a group has, if all are clean and agree with each other where the reference is unstable; else 0.
static size_t count_steady_runs(struct judge *judge, struct run_group *group)
{
    group->by_fixed_clock = goes_by_fixed_clock(judge, group);
    size_t count = 0;
    struct judgement first = {0};
    group->may_be_steady = true;
    for (size_t i = 0; i < group->runs.count && group->may_be_steady; i++) {
        const struct run *run = group->runs.at[i];
        if (!judge_counts(judge->state, group, run))
            continue;
        struct judgement own = judge_alone(judge, group, run);
        struct judgement compared =
            own.verdict == VERDICT_OK ? reference_judge(judge->reference, &judge->checker, run, group->inexact) : own;
        first = count++ ? first : compared;
        group->may_be_steady = (compared.verdict == VERDICT_OK || compared.verdict == VERDICT_DIFFERS) &&
                               compared.verdict == first.verdict && compared.failure.line == first.failure.line &&
                               compared.unstable_values == first.unstable_values;
    }
    group->by_fixed_clock = false;
    return group->may_be_steady ? count : 0;
}

// The name of a host or the place of a GPU varies only from one to the next, and no variant is to blame for that.
static bool varies_in_one_place(struct judge *judge)
{
    const struct run_group *group = judge->state->reference;
    struct map first_values = {.arena = &judge->verdicts};
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *run = group->runs.at[i];
        bool compared = judge->reference->rules.seeded ? run_clock(run) == FAKE_CLOCK_FIXED
                                                       : judge_counts(judge->state, group, run);
        if (!compared || judge_alone(judge, group, run).verdict != VERDICT_OK)
            continue;
        uint64_t *values = ARENA_NEW(&judge->verdicts, uint64_t, 1);
        *values = reference_judge(judge->reference, &judge->checker, run, group->inexact).unstable_values;
        const uint64_t *first = map_get(&first_values, run->host_gpu_id);
        if (first && *first != *values)
            return true;
        map_put(&first_values, run->host_gpu_id, values);
    }
    return false;
}

// A variant that varies where another is steady fails, so it cannot be the reference.
static void look_for_steady_reference(struct judge *judge)
{
    struct case_state *state = judge->state;
    struct run_group *steady = NULL;
    for (size_t i = 0; i < state->groups.count; i++) {
        struct run_group *group = state->groups.at[i];
        if (group != state->reference && count_steady_runs(judge, group) >= STEADY_RUNS && !steady)
            steady = group;
    }
    state->wants_steady_reference = !steady;
    if (!steady)
        return;
    vec_push(&judge->verdicts, &state->notes,
             text_format(&judge->verdicts,
                         "%s is not the reference, since its output varies where another's is steady: %s",
                         case_state_reference_name(&judge->verdicts, state), judge->reference->unstable));
    state->reference = steady;
    judge->reference = &judge->steady;
    reference_learn(judge->reference, &judge->checker, steady, clean_runs(judge, steady));
}

static void choose_reference(struct judge *judge)
{
    struct case_state *state = judge->state;
    const struct test_case *test = state->test;
    const struct run_group *named = NULL;
    for (size_t i = 0; i < test->variants.count; i++)
        if (text_equal(test->variants.at[i].name, test->reference))
            named = state->variants[i].group;
    for (size_t i = 0; i < state->groups.count; i++)
        state->groups.at[i]->by_fixed_clock = state->groups.at[i]->may_be_steady = false;
    judge->reference = &judge->first_choice;
    state->wants_steady_reference = false;
    state->reference = first_choice(judge, named);
    if (!state->reference) {
        reference_free(judge->reference);
        return;
    }
    reference_learn(judge->reference, &judge->checker, state->reference, clean_runs(judge, state->reference));
    if (judge->reference->unstable && !judge->reference->next_clock && state->reference != named &&
        varies_in_one_place(judge))
        look_for_steady_reference(judge);
    if (*test->reference && state->reference != named)
        vec_push(&judge->verdicts, &state->notes,
                 text_format(&judge->verdicts, "%s has no clean run, so the reference is %s", test->reference,
                             case_state_reference_name(&judge->verdicts, state)));
}

// Whether the program vouches for a run: it prints PASS, or what the case expects.
static bool is_self_checked(struct judge *judge, const struct run *run)
{
    const struct self_report *said = checker_self_report(&judge->checker, run);
    return said->pass || said->expected || run->test_result == TEST_PASSED;
}

static struct judgement judge_against_reference(struct judge *judge, const struct run_group *group,
                                                const struct run *run)
{
    const struct case_state *state = judge->state;
    struct judgement judgement = judge_alone(judge, group, run);
    bool has_outputs = run->role != ROLE_TIME || !case_is_kernel(state->test);
    if (judgement.verdict != VERDICT_OK || !state->reference || group == state->reference || !has_outputs)
        return judgement;
    judgement = reference_judge(judge->reference, &judge->checker, run, group->inexact || state->reference->inexact);
    if (judgement.reordered && group->reordering == REORDERING_EXCUSED)
        return (struct judgement){VERDICT_OK, judgement.detail, .reordered = true};
    if (judgement.verdict == VERDICT_DIFFERS && group->rounding && !judgement.failure.gross &&
        (judgement.failure.slight || is_self_checked(judge, run)))
        return (struct judgement){VERDICT_OK,
                                  text_format(&judge->verdicts, "differs only by rounding: %s", judgement.detail)};
    return judgement;
}

struct run_verdict judge_run(struct judge *judge, const struct run_group *group, const struct run *run)
{
    struct arena lasting = judge->verdicts;
    judge->verdicts = (struct arena){0};
    struct judgement judgement = judge_against_reference(judge, group, run);
    struct run_verdict seen = {judgement.verdict, judgement.reordered};
    seen.clean = judge_counts(judge->state, group, run) && judge_alone(judge, group, run).verdict == VERDICT_OK;
    arena_free(&judge->verdicts);
    judge->verdicts = lasting;
    return seen;
}

struct run_verdict judge_run_uncached(const struct judge *judge, const struct run_group *group, const struct run *run)
{
    struct judge brief;
    judge_open(&brief, judge->state);
    brief.checker.common = judge->checker.common;
    brief.first_choice = *judge->reference;
    brief.first_choice.judgements = (struct map){.arena = &brief.memory};
    struct run_verdict seen = judge_run(&brief, group, run);
    seen.surprises = seen.clean && group == judge->state->reference && group == brief.reference->group &&
                     reference_is_surprised(brief.reference, &brief.checker, run);
    arena_free(&brief.memory);
    return seen;
}

struct hash judge_basis(const struct judge *judge)
{
    struct hash basis = {0};
    hash_add_strings(&basis, judge->checker.common.harmless_errors);
    hash_add_number(&basis, judge->checker.common.harmless_setback != NULL);
    hash_add(&basis, &judge->reference->signature, sizeof judge->reference->signature);
    for (size_t i = 0; i < judge->state->groups.count; i++)
        hash_add_number(&basis, judge->state->groups.at[i]->rounding);
    return basis;
}

static bool has_output_buffer(struct arena *arena, const struct test_case *test)
{
    param_list params = case_params(arena, test);
    for (size_t i = 0; i < params.count; i++)
        if (param_is_output(&params.at[i]))
            return true;
    return test->launch && launch_text_buffers(arena, test->launch).count;
}

static const char *list_checks(struct judge *judge, const struct run_group *group, const struct run *run)
{
    struct arena *arena = &judge->verdicts;
    const struct case_state *state = judge->state;
    const struct test_case *test = state->test;
    bool kernel = case_is_kernel(test);
    bool on_gpu = group->built->code.needs_gpu;
    bool watched = kernel || state->errors_logged || state->can_probe;
    const struct self_report *said = checker_self_report(&judge->checker, run);
    struct buffer out = {.arena = arena};
    buffer_add(&out, kernel ? "guard bands" : *test->ctest ? "CTest's rules" : "exit status");
    buffer_item(&out, ", ", on_gpu && watched ? "CUDA errors" : "");
    buffer_item(&out, ", ", (said->pass || said->fail) && !*test->ctest ? "its own PASS or FAIL" : "");
    buffer_item(&out, ", ", *test->expect ? "expect" : "");
    buffer_item(&out, ", ", test->expected.count ? "expected" : "");
    if (kernel && !has_output_buffer(arena, test)) {
        buffer_printf(&out, "; not checked: results, since %s",
                      test->launch ? "the launch has no memory" : "no parameter is out: or inout:");
    } else if (state->reference && judge_alone(judge, group, run).verdict == VERDICT_OK) {
        const char *what = test->launch       ? "one launch's memory"
                           : kernel           ? "outputs"
                           : run->files.count ? "output and files"
                                              : "output";
        buffer_item(&out, ", ",
                    group == state->reference
                        ? text_format(arena, "%s among its own runs (the reference)", what)
                        : text_format(arena, "%s against %s%s", what, case_state_reference_name(arena, state),
                                      group->by_fixed_clock ? ", under a fixed clock" : ""));
        const char *ignored = reference_ignored(arena, judge->reference, test);
        if (*ignored)
            buffer_printf(&out, "; ignored: %s", ignored);
    }
    if (on_gpu && !watched)
        buffer_add(&out, "; not checked: CUDA errors");
    if (run->reach == REACH_PART)
        buffer_printf(&out, "; not reached by the matrix: %s", strings_join(arena, run->unreached, ", "));
    if (run->reach == REACH_NONE)
        buffer_add(&out, "; it runs none of the project's programs and libraries");
    if (run->unlisted.count)
        buffer_printf(&out, "; not compared: %s", strings_join(arena, run->unlisted, ", "));
    return buffer_text(&out);
}

// A probed run may behave otherwise than a bare one, so one that fails is no verdict: it only asks for more bare runs.
// The exception is an error that the driver's log cannot show, where the probe sees it every time.
static void judge_samples(struct judge *judge, struct run_group *group)
{
    struct arena *arena = &judge->verdicts;
    VEC(double) times = {0};
    struct judgement failed = {VERDICT_OK, ""};
    size_t probe_errors = 0;
    size_t all = 0;
    for (size_t i = 0; i < group->runs.count && group->judgement.verdict == VERDICT_OK; i++) {
        const struct run *run = group->runs.at[i];
        if (run->role != ROLE_TIME)
            continue;
        all++;
        struct judgement judgement = judge_against_reference(judge, group, run);
        if (judgement.verdict != VERDICT_OK) {
            failed = judgement;
            group->failed_timing_runs++;
            probe_errors += judgement.verdict == VERDICT_CUDA_ERROR && checker_probe_error(&judge->checker, run);
        } else if (run->gpu_ms > 0) {
            vec_push(arena, &times, run->gpu_ms);
            vec_push(arena, &group->samples, run);
        }
    }
    group->time = statistics_estimate(times.at, times.count);
    if (probe_errors >= 2 && probe_errors == all) {
        group->judgement = failed;
        group->counted = group->failures = all;
    } else if (group->failed_timing_runs) {
        group->judgement.detail = text_format(arena, "%zu of %zu timing runs did not pass: %s",
                                              group->failed_timing_runs, all, failed.detail);
    }
}

// Of two kills, the one under the longer limit knows better whether the program was getting anywhere.
static bool outranks(struct judgement judgement, const struct run *run, struct judgement worst,
                     const struct run *worst_run)
{
    if (verdict_is_out_of_time(judgement.verdict) && verdict_is_out_of_time(worst.verdict))
        return run->limit_s > worst_run->limit_s;
    return verdict_outranks(judgement.verdict, worst.verdict);
}

// Adds the runs that were only counted. Returns how many of those passed.
static size_t add_repeat_counts(struct judge *judge, struct run_group *group)
{
    size_t passes = 0;
    for (size_t i = 0; i < group->repeat_counts.count; i++) {
        struct repeat_count counted = group->repeat_counts.at[i];
        if (!judge_counts(judge->state, group, counted.like))
            continue;
        struct judgement judgement = judge_against_reference(judge, group, counted.like);
        group->counted += counted.count;
        group->failures += verdict_fails(judgement.verdict) ? counted.count : 0;
        passes += judgement.verdict == VERDICT_OK ? counted.count : 0;
        order_test_add(group, &judgement, counted.count);
    }
    return passes;
}

static void judge_group(struct judge *judge, struct run_group *group)
{
    struct arena *arena = &judge->verdicts;
    struct judgement worst = {VERDICT_NOT_RUN,
                              group->skip_reason ? group->skip_reason : "the matrix was stopped before its turn"};
    const struct run *worst_run = NULL;
    VEC(double) walls = {0};
    size_t passes = 0;
    bool fails_otherwise = false;
    const char *example = NULL; // of another order
    group->counted = group->failures = group->failed_timing_runs = 0;
    group->reorders = false;
    group->since_reordered = (struct run_counts){0};
    group->samples = (run_list){0};
    group->by_fixed_clock = goes_by_fixed_clock(judge, group);
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *run = group->runs.at[i];
        if (!judge_counts(judge->state, group, run))
            continue;
        struct judgement judgement = judge_against_reference(judge, group, run);
        group->counted++;
        group->failures += verdict_fails(judgement.verdict);
        passes += judgement.verdict == VERDICT_OK;
        fails_otherwise |= judgement.verdict != VERDICT_OK && !judgement.reordered;
        order_test_add(group, &judgement, 1);
        if (run->role == ROLE_CHECK || run->ending != ENDING_KILLED)
            vec_push(arena, &walls, run->wall_ms);
        if (judgement.reordered && !example)
            example = judgement.detail;
        // Reports quote and compare this run, so an excused order gives way to the usual one.
        if (!worst_run || outranks(judgement, run, worst, worst_run) ||
            (worst.reordered && worst.verdict == VERDICT_OK)) {
            worst = judgement;
            worst_run = run;
        }
    }
    passes += add_repeat_counts(judge, group);
    group->reorders &= !fails_otherwise;
    for (size_t i = 0; i < group->counted_walls.count; i++)
        vec_push(arena, &walls, group->counted_walls.at[i]);

    // Its bare run has passed the checks that it fails under the fixed clock, so the seed decides.
    if (group->by_fixed_clock && worst_run && judge_alone(judge, group, worst_run).verdict != VERDICT_OK) {
        passes++;
        group->counted++;
    }
    if (passes && group->failures)
        worst = (struct judgement){VERDICT_FLAKY,
                                   text_format(arena, "failed %zu of %zu runs: %s: %s", group->failures, group->counted,
                                               verdict_name(worst.verdict), worst.detail),
                                   worst.failure};
    else if (group->reordering == REORDERING_EXCUSED)
        worst.detail =
            text_format(arena, "%zu of %zu runs have the reference's lines in another order, which may be chance: %s",
                        run_group_excused_runs(group), group->counted, example);
    else if (worst.verdict == VERDICT_OK && !*worst.detail && worst_run)
        worst.detail = worst_run->note;
    group->judgement = worst;
    group->worst_run = worst_run;
    group->self_checked = worst_run && is_self_checked(judge, worst_run);
    group->checked = worst_run && worst.verdict != VERDICT_NOT_RUN ? list_checks(judge, group, worst_run) : "";
    group->wall_ms = statistics_estimate(walls.at, walls.count).median;
    judge_samples(judge, group);
}

static void add_notes(struct judge *judge)
{
    struct arena *arena = &judge->verdicts;
    struct case_state *state = judge->state;
    const struct test_case *test = state->test;
    const struct common_ground *common = &judge->checker.common;
    const struct run *run = judge->reference->first;
    if (common->harmless_errors.count)
        vec_push(arena, &state->notes,
                 text_format(arena, "every variant that passes survives a failed call: %s",
                             strings_join(arena, common->harmless_errors, ", ")));
    if (common->harmless_setback)
        vec_push(arena, &state->notes,
                 text_format(arena, "every variant prints a line like \"%s\", and goes on", common->harmless_setback));
    if (!run)
        return;
    if (*run->note)
        vec_push(arena, &state->notes, run->note);
    if (run->unlisted.count)
        vec_push(arena, &state->notes,
                 text_format(arena, "it also writes %s, which `outputs` leaves out",
                             strings_join(arena, run->unlisted, ", ")));
    if (run->reach == REACH_PART)
        vec_push(arena, &state->notes,
                 text_format(arena, "it also runs %s, which the build makes in a way that the matrix does not reach",
                             strings_join(arena, run->unreached, ", ")));
    if (state->seeded)
        vec_push(arena, &state->notes,
                 "its results follow the clock, as after srand(time(0)), so they were compared under a fixed one");
    size_t reordered = 0;
    for (size_t i = 0; i < state->groups.count; i++)
        reordered += run_group_excused_runs(state->groups.at[i]);
    if (reordered)
        vec_push(arena, &state->notes,
                 text_format(arena,
                             "the reference's lines came in another order in %zu run%s, too few to blame a variant",
                             reordered, text_plural(reordered)));
    // An exit status of 0 vouches for a result only if some variant was seen to fail the program's checks.
    state->agreement_only = !is_self_checked(judge, run) && !*test->expect && !test->expected.count;
    for (size_t i = 0; i < state->groups.count; i++)
        state->agreement_only &= run_group_worst_verdict(state->groups.at[i]) != VERDICT_WRONG ||
                                 state->groups.at[i]->judgement.failure.reason == FAILURE_NEW_NAN;
}

// A mistake in the case that only its runs show, or NULL.
static const char *find_bad_input(struct judge *judge)
{
    struct arena *arena = &judge->verdicts;
    const struct run *run = judge->reference->first;
    struct error error;
    if (!checker_patterns_kept_up(&judge->checker, &error))
        return text_copy(arena, error.text);
    for (size_t i = 0; run && i < run->files.count; i++) {
        struct named_hash file = named_hash_split(arena, run->files.at[i]);
        if (!*file.hash)
            return text_format(arena,
                               "outputs: \"%s\" matches no file that the reference wrote (%s); correct it, or leave "
                               "`outputs` out to compare every file",
                               file.name,
                               run->unlisted.count
                                   ? text_format(arena, "it wrote %s", strings_join(arena, run->unlisted, ", "))
                                   : "it wrote no other");
    }
    return NULL;
}

// The experiment is made only where it matters: the reference's output varies, another's differs from it, or what
// excuses those may be chance.
static enum fake_clock next_clock(const struct judge *judge)
{
    bool matters = judge->reference->noisy || judge->reference->doubts_clock || judge->reference->rules.seeded;
    for (size_t i = 0; i < judge->state->groups.count; i++) {
        const struct run_group *group = judge->state->groups.at[i];
        enum failure_reason reason = group->judgement.failure.reason;
        matters |= reason == FAILURE_DIFFERS || reason == FAILURE_NEW_NAN || group->failed_timing_runs;
    }
    return matters ? judge->reference->next_clock : FAKE_CLOCK_NONE;
}

static void judge_groups(struct judge *judge)
{
    struct case_state *state = judge->state;
    for (size_t i = 0; i < state->groups.count; i++) {
        state->groups.at[i]->reordering = REORDERING_FAILS;
        judge_group(judge, state->groups.at[i]);
    }
    order_test_decide(state);
    for (size_t i = 0; i < state->groups.count; i++)
        if (state->groups.at[i]->reordering == REORDERING_EXCUSED)
            judge_group(judge, state->groups.at[i]);
}

void judge_case(struct judge *judge)
{
    struct case_state *state = judge->state;
    arena_free(&judge->verdicts);
    state->notes = (strings){0};
    state->agreement_only = false;
    checker_update(&judge->verdicts, &judge->checker);
    choose_reference(judge);
    const struct reference *reference = judge->reference;
    state->seeded = reference->rules.seeded;
    judge_groups(judge);
    state->next_clock = next_clock(judge);
    state->unreached_clocks = reference->rules.unreached_clocks;
    state->reference_noisy = reference->noisy;
    state->ignored_order = reference->ignored_order;
    state->unstable = state->next_clock ? NULL : reference->unstable;
    state->unstable_output = reference->unstable_output;
    add_notes(judge);
}

// Moves a group's judgement out of the judge's memory.
static void keep_judgement(struct arena *arena, struct run_group *group)
{
    group->judgement.detail = text_copy(arena, group->judgement.detail);
    group->judgement.failure = failure_copy(arena, &group->judgement.failure);
    group->checked = text_copy(arena, group->checked);
    run_list samples = group->samples;
    group->samples = (run_list){0};
    for (size_t s = 0; s < samples.count; s++)
        vec_push(arena, &group->samples, samples.at[s]);
}

static void keep_left_out(struct arena *arena, struct case_state *state, const struct reference *reference)
{
    state->left_out.count = state->left_out.capacity = state->left_out_count = 0;
    state->left_out.at = NULL;
    for (size_t i = 0; i < reference->left_out.count; i++) {
        struct output_left_out kept = reference->left_out.at[i];
        kept.output = text_copy(arena, kept.output);
        kept.item.value = text_copy(arena, kept.item.value);
        kept.item.place = text_copy(arena, kept.item.place);
        vec_push(arena, &state->left_out, kept);
    }
    for (size_t reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++)
        state->left_out_count += reference->left_out_counts[reason];
}

static void judge_free(struct judge *judge)
{
    reference_free(&judge->first_choice);
    reference_free(&judge->steady);
    arena_free(&judge->verdicts);
    arena_free(&judge->memory);
}

void judge_close(struct judge *judge, struct arena *arena)
{
    struct case_state *state = judge->state;
    for (size_t i = 0; i < state->groups.count; i++)
        keep_judgement(arena, state->groups.at[i]);
    state->notes = strings_copy(arena, state->notes);
    const char *bad_input = find_bad_input(judge);
    state->bad_input = bad_input ? text_copy(arena, bad_input) : state->bad_input;
    // What the user meant to check has not been checked.
    for (size_t i = 0; i < state->groups.count && bad_input; i++)
        if (state->groups.at[i]->judgement.verdict == VERDICT_OK)
            state->groups.at[i]->judgement = (struct judgement){VERDICT_NOT_RUN, state->bad_input};
    keep_left_out(arena, state, judge->reference);
    if (state->unstable) {
        state->unstable = text_copy(arena, state->unstable);
        state->unstable_output = text_copy(arena, state->unstable_output);
    }
    judge_free(judge);
}

// Opens a judge on a case that has been judged, without changing it.
static void reopen(struct judge *judge, struct case_state *state)
{
    judge_open(judge, state);
    checker_update(&judge->verdicts, &judge->checker);
    if (state->reference)
        reference_learn(judge->reference, &judge->checker, state->reference, clean_runs(judge, state->reference));
}

void judge_outside_groups(struct arena *arena, struct case_state *state, struct run_group *const *groups, size_t count)
{
    struct judge judge;
    reopen(&judge, state);
    for (size_t i = 0; i < count; i++) {
        judge_group(&judge, groups[i]);
        keep_judgement(arena, groups[i]);
    }
    judge_free(&judge);
}

// The run by which a group is compared; NULL if it has no clean one.
static const struct run *compared_run(struct judge *judge, const struct run_group *group)
{
    run_list clean = clean_runs(judge, group);
    if (group == judge->state->reference)
        return judge->reference->first;
    return clean.count && group->by_fixed_clock == judge->reference->rules.seeded ? clean.at[0] : NULL;
}

void judge_groups_agree(struct case_state *state, const struct run_group *known, const struct run_group *const *groups,
                        size_t count, bool *agree)
{
    struct judge judge;
    reopen(&judge, state);
    const struct run *known_run = state->reference ? compared_run(&judge, known) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct run *run = known_run && groups[i] ? compared_run(&judge, groups[i]) : NULL;
        agree[i] = run && reference_runs_agree(judge.reference, &judge.checker, known_run, run);
    }
    judge_free(&judge);
}
