// Decides what to run next, for drive/run_loop.c: the phases at the end of this file, each until it asks for nothing.
#include "harness/judge/schedule.h"

#include "gen/settings.h"
#include "harness/judge/judge.h"
#include "harness/judge/order_test.h"
#include "harness/judge/repeat_counts.h"
#include "harness/judge/time_limit.h"
#include "harness/output/tokens.h"

#include <math.h>
#include <stdlib.h>

static const double CONFIRM_FACTOR = 4;
// A program that seeds itself from a time() that cannot be faked gives the same output for a whole second.
static const double SEED_SECONDS = 1.05;

enum {
    FAILURE_RUNS = 2,
    // The first group to fail in each way runs this often, to catch a race that usually loses.
    FIRST_FAILURE_RUNS = 4,
    // Where some group is flaky, another must fail this often in a row. A race that fails 4 runs in 5 does so once in
    // 800.
    DOUBTED_FAILURE_RUNS = 30,
    DOUBTED_KILLS = 3,
    DOUBTED_PASS_RUNS = 10,
    REFERENCE_RUNS = 3,
    // Before a difference from it is reported, the reference gets more chances to show that it varies itself.
    DOUBTED_REFERENCE_RUNS = 5,
    NOISY_REFERENCE_RUNS = 10,
    MAX_ROUNDS_AT_ONCE = 16,
    MAX_SAMPLES = 50,
    MAX_FAILED_SAMPLES = 2,
};

struct scheduler {
    struct arena *arena;
    const struct case_state *state;
    VEC(struct run_group *) groups; // those that can run, the -G ones first, and then by rank
    const struct run_demand *demands;
    size_t demand_count;
    request_list requests;
};

static struct run_request request_for(struct run_group *group, enum role role)
{
    if (role == ROLE_CHECK && group->by_fixed_clock)
        return (struct run_request){group, ROLE_CLOCK, .clock = FAKE_CLOCK_FIXED};
    return (struct run_request){group, role};
}

static void ask(struct scheduler *scheduler, struct run_group *group, enum role role)
{
    vec_push(scheduler->arena, &scheduler->requests, request_for(group, role));
}

// NULL unless the reference can run.
static struct run_group *reference_of(const struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->groups.count; i++)
        if (scheduler->groups.at[i] == scheduler->state->reference)
            return scheduler->groups.at[i];
    return NULL;
}

// Before any failure is repeated, since it may only be a time.
static void ask_clock_run(struct scheduler *scheduler)
{
    if (scheduler->state->next_clock && reference_of(scheduler))
        vec_push(scheduler->arena, &scheduler->requests,
                 (struct run_request){reference_of(scheduler), ROLE_CLOCK, .clock = scheduler->state->next_clock});
}

// A second run shows most variation, so every group gets one. Then the first that still agrees with itself goes on.
static void ask_steady_runs(struct scheduler *scheduler)
{
    bool leader = true;
    for (size_t i = 0; i < scheduler->groups.count && scheduler->state->wants_steady_reference; i++) {
        struct run_group *group = scheduler->groups.at[i];
        if (group->may_be_steady && group->counted < (leader ? STEADY_RUNS : 2))
            ask(scheduler, group, ROLE_CHECK);
        leader &= !group->may_be_steady || group->counted >= STEADY_RUNS;
    }
}

static bool can_time(const struct case_state *state, const struct run_group *group)
{
    return group->judgement.verdict == VERDICT_OK && group->built->code.needs_gpu && !state->timing_postponed &&
           (state->can_probe || case_is_kernel(state->test));
}

// A -G build goes first and alone, being the likeliest to finish, and is then timed once: that sets the others' limit.
static void ask_first_runs(struct scheduler *scheduler)
{
    const struct case_state *state = scheduler->state;
    struct run_group *first = scheduler->groups.at[0];
    if (!first->counted) {
        ask(scheduler, first, ROLE_CHECK);
        return;
    }
    for (size_t i = 1; i < scheduler->groups.count; i++) {
        if (scheduler->groups.at[i]->counted)
            continue;
        if (!scheduler->requests.count && state->test->timeout <= 0 && !case_is_kernel(state->test) &&
            can_time(state, first) && !run_group_count_role(first, ROLE_TIME))
            ask(scheduler, first, ROLE_TIME);
        ask(scheduler, scheduler->groups.at[i], ROLE_CHECK);
    }
}

// The first run of a group that the watchdog ended, or NULL.
static const struct run *first_kill(const struct run_group *group, enum role role)
{
    for (size_t i = 0; i < group->runs.count; i++)
        if (group->runs.at[i]->role == role && group->runs.at[i]->ending == ENDING_KILLED)
            return group->runs.at[i];
    return NULL;
}

// One silent kill and one busy kill are run again under a longer limit. The next of its kind is run again only if
// that one ends differently.
static void ask_confirmations(struct scheduler *scheduler)
{
    for (int busy = 0; busy <= 1; busy++) {
        struct run_group *next = NULL;
        bool settled = false;
        for (size_t i = 0; i < scheduler->groups.count; i++) {
            struct run_group *group = scheduler->groups.at[i];
            const struct run *kill = first_kill(group, ROLE_CHECK);
            if (!kill || *kill->proof || run_made_progress(kill) != busy ||
                !judge_counts(scheduler->state, group, kill))
                continue;
            const struct run *again = first_kill(group, ROLE_CONFIRM);
            settled |= again && run_made_progress(again) == busy;
            if (!next && verdict_is_out_of_time(group->judgement.verdict) && !run_group_count_role(group, ROLE_CONFIRM))
                next = group;
        }
        if (next && !settled) {
            ask(scheduler, next, ROLE_CONFIRM);
            scheduler->requests.at[scheduler->requests.count - 1].limit =
                CONFIRM_FACTOR * first_kill(next, ROLE_CHECK)->limit_s;
        }
    }
}

static bool is_flaky(const struct run_group *group)
{
    return group->judgement.verdict == VERDICT_FLAKY && group->reordering != REORDERING_DOUBTED;
}

static size_t runs_wanted(const struct case_state *state, const struct run_group *group, bool any_flaky,
                          bool first_of_kind)
{
    enum verdict verdict = group->judgement.verdict;
    size_t wanted = 1;
    if (verdict_is_out_of_time(verdict))
        wanted = any_flaky ? DOUBTED_KILLS : 1;
    else if (verdict_fails_steadily(verdict))
        wanted = any_flaky ? DOUBTED_FAILURE_RUNS : first_of_kind ? FIRST_FAILURE_RUNS : FAILURE_RUNS;
    else if (verdict == VERDICT_OK && group->failed_timing_runs)
        wanted = DOUBTED_PASS_RUNS;
    else if (group == state->reference)
        wanted = REFERENCE_RUNS;

    double repeat = group->by_fixed_clock ? fmin(state->test->repeat, MAX_KEPT_CHECKS) : state->test->repeat;
    return verdict == VERDICT_NOT_RUN || (double)wanted > repeat ? wanted : (size_t)repeat;
}

size_t schedule_checks_left(const struct case_state *state)
{
    bool any_flaky = false;
    for (size_t i = 0; i < state->groups.count; i++)
        any_flaky |= is_flaky(state->groups.at[i]);
    size_t left = 0;
    bool first = !state->reference;
    for (size_t i = 0; i < state->groups.count; i++) {
        const struct run_group *group = state->groups.at[i];
        if (!run_group_can_run(group))
            continue;
        // Until there is a reference, the first group without a verdict is assumed to become it.
        size_t wanted = group->counted ? runs_wanted(state, group, any_flaky, false)
                                       : (size_t)fmax(first ? REFERENCE_RUNS : 1, state->test->repeat);
        first = first && group->counted;
        size_t made = group->journalled - run_group_count_role(group, ROLE_TIME);
        left += wanted > made ? wanted - made : 0;
    }
    return left;
}

static void ask_repeats(struct scheduler *scheduler)
{
    bool any_flaky = false;
    bool seen[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < scheduler->groups.count; i++)
        any_flaky |= is_flaky(scheduler->groups.at[i]);
    for (size_t i = 0; i < scheduler->groups.count; i++) {
        struct run_group *group = scheduler->groups.at[i];
        if (group->counted < runs_wanted(scheduler->state, group, any_flaky, !seen[group->judgement.verdict]))
            ask(scheduler, group, ROLE_CHECK);
        seen[group->judgement.verdict] = true;
    }
    // Judging can cost more than a run does, so a long `repeat` is not judged after every round.
    size_t round = scheduler->requests.count;
    for (size_t done = 1; round && done < MAX_ROUNDS_AT_ONCE; done++) {
        size_t before = scheduler->requests.count;
        for (size_t i = 0; i < round; i++) {
            struct run_group *group = scheduler->requests.at[i].group;
            if (!group->by_fixed_clock && done < group->counted / 8 &&
                (double)(group->counted + done) < scheduler->state->test->repeat)
                ask(scheduler, group, ROLE_CHECK);
        }
        round = scheduler->requests.count > before ? round : 0;
    }
}

// A seeded program has other inputs in each bare run, so `repeat` must not go to its runs under the fixed clock alone.
static void ask_seeded_repeats(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->groups.count; i++) {
        struct run_group *group = scheduler->groups.at[i];
        size_t made = run_group_count_role(group, ROLE_CHECK);
        for (size_t r = 0; r < group->repeat_counts.count; r++)
            made += group->repeat_counts.at[r].count;
        for (size_t more = 0; group->by_fixed_clock && more <= made / 8 && more < MAX_ROUNDS_AT_ONCE &&
                              (double)(made + more) < scheduler->state->test->repeat;
             more++)
            vec_push(scheduler->arena, &scheduler->requests, (struct run_request){group, ROLE_CHECK});
    }
}

// Whether the reference has had its chances to show that it varies itself, so that a difference from it stands.
static bool reference_is_settled(const struct case_state *state)
{
    // Where another group differs only now and then, the reference's first runs may have agreed by chance.
    bool noisy = state->reference_noisy;
    for (size_t i = 0; i < state->groups.count; i++)
        noisy |= state->groups.at[i]->judgement.verdict == VERDICT_FLAKY &&
                 run_group_worst_verdict(state->groups.at[i]) == VERDICT_DIFFERS;
    return !state->next_clock &&
           case_state_reference_runs(state) >= (noisy ? NOISY_REFERENCE_RUNS : DOUBTED_REFERENCE_RUNS);
}

static void ask_reference(struct scheduler *scheduler)
{
    const struct case_state *state = scheduler->state;
    struct run_group *reference = reference_of(scheduler);
    if (!reference)
        return;
    struct run_request request = {reference, state->seeded ? ROLE_CLOCK : ROLE_CHECK,
                                  .clock = state->seeded ? FAKE_CLOCK_FIXED : FAKE_CLOCK_NONE};
    if (state->unreached_clocks & NOISE_DATE && !case_is_kernel(state->test))
        request.not_before =
            reference->runs.at[state->reference_noisy ? reference->runs.count - 1 : 0]->started + SEED_SECONDS;
    vec_push(scheduler->arena, &scheduler->requests, request);
}

static void ask_reference_runs(struct scheduler *scheduler)
{
    bool differs = false;
    for (size_t i = 0; i < scheduler->groups.count; i++)
        differs |= run_group_worst_verdict(scheduler->groups.at[i]) == VERDICT_DIFFERS;
    if (differs && scheduler->state->reference && !reference_is_settled(scheduler->state))
        ask_reference(scheduler);
}

static void ask_order_runs(struct scheduler *scheduler)
{
    bool doubted = false;
    for (size_t i = 0; i < scheduler->groups.count; i++) {
        struct run_group *group = scheduler->groups.at[i];
        doubted |= group->reordering == REORDERING_DOUBTED;
        if (group->reordering == REORDERING_DOUBTED && group->counted < ORDER_TEST_RUNS)
            ask(scheduler, group, ROLE_CHECK);
    }
    if (doubted && case_state_reference_runs(scheduler->state) < ORDER_TEST_RUNS)
        ask_reference(scheduler);
}

static bool wants_sample(const struct case_state *state, const struct run_group *group)
{
    size_t taken = run_group_count_role(group, ROLE_TIME);
    // Runs that pass and give no time come from a program that launches no kernel, or a CUPTI that does not work here.
    bool futile = taken > group->failed_timing_runs && !group->time.count;
    return can_time(state, group) && !futile && taken < MAX_SAMPLES && group->failed_timing_runs < MAX_FAILED_SAMPLES &&
           !statistics_tight(group->time);
}

// A program's sample costs a whole process. Where its kernels take microseconds, and within half of SPEED_THRESHOLD_MS
// of the first group's, more samples could support no claim, unless that group's own are noisy. Only a comparison with
// another report could use them, so a budget above the default still buys them.
static bool is_under_floor(const struct case_state *state, const struct run_group *group)
{
    const struct run_group *base = NULL;
    for (size_t i = 0; i < state->groups.count && !base; i++)
        base = state->groups.at[i]->time.count ? state->groups.at[i] : NULL;
    return base && group != base && !case_is_kernel(state->test) && state->timing_budget <= DEFAULT_TIMING_SECONDS &&
           !group->failed_timing_runs && SPEED_THRESHOLD * base->time.median <= SPEED_THRESHOLD_MS &&
           fabs(group->time.median - base->time.median) <= SPEED_THRESHOLD_MS / 2 &&
           (base->time.count < SPEED_MIN_SAMPLES || statistics_tight(base->time));
}

static bool is_in_rounds(const struct case_state *state, const struct run_group *group)
{
    return wants_sample(state, group) && !is_under_floor(state, group);
}

// One sample of each group a round, so that drift hits all alike, starting with another group each time.
static void ask_samples(struct scheduler *scheduler)
{
    const struct case_state *state = scheduler->state;
    double left = state->timing_budget;
    size_t round = MAX_SAMPLES;
    for (size_t i = 0; i < scheduler->groups.count; i++) {
        const struct run_group *group = scheduler->groups.at[i];
        for (size_t r = 0; r < group->runs.count; r++)
            left -= group->runs.at[r]->role == ROLE_TIME ? group->runs.at[r]->wall_ms / 1e3 : 0;
        if (is_in_rounds(state, group) && run_group_count_role(group, ROLE_TIME) < round)
            round = run_group_count_role(group, ROLE_TIME);
    }
    for (size_t i = 0; i < scheduler->groups.count && state->timing_budget > 0; i++) {
        struct run_group *group = scheduler->groups.at[(i + round) % scheduler->groups.count];
        if (!is_in_rounds(state, group) || run_group_count_role(group, ROLE_TIME) > round || (round && left <= 0))
            continue;
        left -= group->wall_ms / 1e3;
        ask(scheduler, group, ROLE_TIME);
    }
}

static void ask_demanded(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->groups.count; i++) {
        struct run_group *group = scheduler->groups.at[i];
        struct run_demand own = {group};
        for (const struct run_demand *demand = scheduler->demands;
             demand < scheduler->demands + scheduler->demand_count; demand++)
            own = demand->group == group ? *demand : own;
        if (group->counted < own.runs && group->judgement.verdict != VERDICT_NOT_RUN)
            ask(scheduler, group, ROLE_CHECK);
        else if (run_group_count_role(group, ROLE_TIME) < own.samples && wants_sample(scheduler->state, group))
            ask(scheduler, group, ROLE_TIME);
    }
}

static int by_urgency(const void *one, const void *other)
{
    const struct run_group *a = *(struct run_group *const *)one;
    const struct run_group *b = *(struct run_group *const *)other;
    size_t rank_a = a->built->variant->rank;
    size_t rank_b = b->built->variant->rank;
    if (a->debug != b->debug)
        return a->debug ? -1 : 1;
    return rank_a != rank_b ? (rank_a < rank_b ? -1 : 1) : (a->variant > b->variant) - (a->variant < b->variant);
}

static struct scheduler start(struct arena *arena, const struct case_state *state, bool skipped_too)
{
    struct scheduler scheduler = {.arena = arena, .state = state};
    for (size_t i = 0; i < state->groups.count; i++)
        if (skipped_too || run_group_can_run(state->groups.at[i]))
            vec_push(arena, &scheduler.groups, state->groups.at[i]);
    if (scheduler.groups.count)
        qsort(scheduler.groups.at, scheduler.groups.count, sizeof(struct run_group *), by_urgency);
    return scheduler;
}

void schedule_mark_unconfirmed(struct arena *arena, struct case_state *state, const char *why)
{
    struct scheduler scheduler = start(arena, state, true);
    ask_confirmations(&scheduler);
    bool kills_unconfirmed = scheduler.requests.count > 0;
    bool reference_unsure = state->reference && !reference_is_settled(state);
    for (size_t i = 0; i < state->groups.count; i++) {
        struct run_group *group = state->groups.at[i];
        enum verdict verdict = group->judgement.verdict;
        bool unsure = verdict_is_out_of_time(verdict)
                          ? kills_unconfirmed && !*group->worst_run->proof && group->worst_run->ending == ENDING_KILLED
                      : verdict_fails_steadily(verdict)
                          ? group->counted < FAILURE_RUNS || (verdict == VERDICT_DIFFERS && reference_unsure)
                          : verdict == VERDICT_OK && (double)group->counted < state->test->repeat;
        bool compared =
            group->judgement.failure.reason == FAILURE_DIFFERS || group->judgement.failure.reason == FAILURE_NEW_NAN;
        unsure |= group->reordering == REORDERING_DOUBTED && verdict != VERDICT_NOT_RUN;
        if (!unsure && !(compared && (state->next_clock || group->unsettled)))
            continue;
        group->judgement = (struct judgement){
            VERDICT_NOT_RUN, text_format(arena, "%s; unconfirmed after %zu run%s: %s%s%s", why, group->counted,
                                         text_plural(group->counted), verdict_name(verdict),
                                         *group->judgement.detail ? ", " : "", group->judgement.detail)};

        group->time = statistics_estimate(NULL, 0);
    }
}

// Returns whether they need any run.
static bool ask_for_verdicts(struct scheduler *scheduler)
{
    static void (*const PHASES[])(struct scheduler *) = {ask_first_runs,     ask_confirmations, ask_clock_run,
                                                         ask_steady_runs,    ask_repeats,       ask_seeded_repeats,
                                                         ask_reference_runs, ask_order_runs};
    for (size_t i = 0; i < COUNT_OF(PHASES) && scheduler->groups.count && !scheduler->requests.count; i++)
        PHASES[i](scheduler);
    return scheduler->requests.count > 0;
}

bool schedule_is_confirmed(struct arena *arena, const struct case_state *state)
{
    struct scheduler scheduler = start(arena, state, false);
    return !ask_for_verdicts(&scheduler);
}

// The experiments' time limit rests on some timing run.
bool schedule_timing_waits(const struct case_state *state)
{
    bool fails = false;
    bool timed = false;
    for (size_t i = 0; i < state->groups.count; i++) {
        fails |= verdict_fails(state->groups.at[i]->judgement.verdict);
        timed |= run_group_count_role(state->groups.at[i], ROLE_TIME) > 0;
    }
    return state->failures_first && fails && timed;
}

request_list schedule_next(struct arena *arena, const struct case_state *state, const struct run_demand *demands,
                           size_t count)
{
    struct scheduler scheduler = start(arena, state, false);
    scheduler.demands = demands;
    scheduler.demand_count = count;
    if (scheduler.groups.count && !ask_for_verdicts(&scheduler) && !schedule_timing_waits(state))
        ask_samples(&scheduler);
    if (!scheduler.requests.count)
        ask_demanded(&scheduler);
    return scheduler.requests;
}

// A search makes many runs that hang, so each gets only a few times what the slowest variant needed.
static bool schedule_short_experiment(const struct case_state *state, struct run_group *group, size_t passes,
                                      struct run_request *request)
{
    static const double MIN_SECONDS = 2;
    struct time_limit time_limit = time_limit_of(state);
    double longest_s = 0;
    for (size_t i = 0; i < state->groups.count; i++)
        longest_s = fmax(longest_s, run_group_longest_ms(state->groups.at[i]) / 1e3);
    *request = request_for(group, ROLE_CHECK);
    request->limit =
        longest_s > 0 ? fmax(MIN_SECONDS, CONFIRM_FACTOR * longest_s) : time_limit_seconds(&time_limit, state->test);
    return run_group_can_run(group) && !run_group_was_killed(group) &&
           (!group->counted || (group->judgement.verdict == VERDICT_OK && group->counted < passes));
}

bool schedule_experiment(const struct case_state *state, struct run_group *group, enum measure measure,
                         struct run_request *request)
{
    if (measure == MEASURE_ONCE || measure == MEASURE_STEADY)
        return schedule_short_experiment(state, group, measure == MEASURE_STEADY ? STEADY_PASS_RUNS : 1, request);
    enum verdict verdict = group->judgement.verdict;
    double wanted = fmax(verdict == VERDICT_OK ? 1 : FIRST_FAILURE_RUNS, fmin(state->test->repeat, MAX_KEPT_CHECKS));
    bool repeats = measure != MEASURE_OUTPUT &&
                   (verdict == VERDICT_OK || (verdict_fails_steadily(verdict) && !verdict_is_out_of_time(verdict)));
    // The automatic limit is far above what a run needs. The user's own may be just below it, and then only the limit
    // that confirmed the variant's kill can tell a slow experiment from one that hangs.
    *request = request_for(group, ROLE_CHECK);
    request->limit = CONFIRM_FACTOR * state->test->timeout;
    if (!run_group_can_run(group))
        return false;
    if (!group->counted || (repeats && (double)group->counted < wanted))
        return true;
    *request = (struct run_request){group, ROLE_TIME};
    return measure == MEASURE_TIME && verdict == VERDICT_OK &&
           run_group_count_role(group, ROLE_TIME) < SPEED_MIN_SAMPLES;
}
