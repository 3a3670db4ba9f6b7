#include "harness/judge/schedule.h"

#include "harness/judge/judge.h"

#include <math.h>
#include <stdlib.h>

static const double FIRST_LIMIT_SECONDS = 60;
static const double LEAST_LIMIT_SECONDS = 10;
// Either -G or release can be the slow one, by this much on the GPU, and by that much on the host.
static const double GPU_ROOM = 100;
static const double HOST_ROOM = 10;
static const double CONFIRM_ROOM = 4;
// A program that seeds itself from time() gives the same output for a whole second.
static const double SEED_SECONDS = 1.05;

enum {
    FAILURE_RUNS = 2,
    // The first program to fail in each way runs this often, to catch a race that usually loses.
    FIRST_FAILURE_RUNS = 4,
    // Where some program is flaky, another must fail this often in a row: at 4 in 5, that is luck once in 800 times.
    DOUBTED_FAILURE_RUNS = 30,
    DOUBTED_KILLS = 3,
    DOUBTED_PASS_RUNS = 10,
    REFERENCE_RUNS = 3,
    // Before a difference from it is reported, the reference gets more chances to show that it varies itself.
    DOUBTED_REFERENCE_RUNS = 5,
    NOISY_REFERENCE_RUNS = 10,
    MOST_ROUNDS_AT_ONCE = 16,
    MOST_SAMPLES = 50,
    MOST_SPOILT_SAMPLES = 2,
};

void pace_add(struct pace *pace, const struct run *run, bool on_gpu)
{
    pace->hung |= run->ending == ENDING_KILLED && !run_made_progress(run);
    // A run that failed may have stopped long before the work was done.
    if (!run_succeeded(run) || run->role > ROLE_TIME)
        return;
    pace->finished = true;
    pace->longest_s = fmax(pace->longest_s, run->wall_ms / 1e3);
    pace->gpu_s = fmax(pace->gpu_s, run->gpu_ms / 1e3);
    pace->gpu_known |= !on_gpu || !isnan(run->gpu_ms);
}

struct pace pace_of(const struct trial *trial)
{
    struct pace pace = {0};
    for (size_t p = 0; p < trial->programs.count; p++) {
        const struct program *program = trial->programs.at[p];
        for (size_t r = 0; r < program->runs.count; r++)
            pace_add(&pace, program->runs.at[r], trial_entrant(trial, program)->code.needs_gpu);
        for (size_t t = 0; t < program->tallies.count; t++)
            if (run_succeeded(program->tallies.at[t].like))
                pace.longest_s = fmax(pace.longest_s, program->tallies.at[t].longest_ms / 1e3);
    }
    return pace;
}

double pace_limit(const struct pace *pace, const struct test_case *test)
{
    if (test->timeout > 0)
        return test->timeout;
    double gpu_s = pace->gpu_known ? pace->gpu_s : pace->longest_s;
    return pace->finished ? ceil(fmax(LEAST_LIMIT_SECONDS, GPU_ROOM * gpu_s + HOST_ROOM * pace->longest_s))
                          : FIRST_LIMIT_SECONDS;
}

struct scheduler {
    struct arena *arena;
    const struct trial *trial;
    VEC(struct program *) programs; // those that can run, the -G ones first, and then by rank
    request_list requests;
};

static void ask(struct scheduler *scheduler, struct program *program, enum role role)
{
    vec_push(scheduler->arena, &scheduler->requests, (struct run_request){.program = program, .role = role});
}

static bool can_time(const struct trial *trial, const struct program *program)
{
    return program->ruling.verdict == VERDICT_OK && trial_entrant(trial, program)->code.needs_gpu &&
           (trial->can_probe || case_is_kernel(trial->test));
}

// A -G build goes first and alone, being the likeliest to finish, and is then timed once: that sets the others' limit.
static void ask_first_runs(struct scheduler *scheduler)
{
    const struct trial *trial = scheduler->trial;
    struct program *lead = scheduler->programs.at[0];
    if (!lead->counted) {
        ask(scheduler, lead, ROLE_CHECK);
        return;
    }
    for (size_t i = 1; i < scheduler->programs.count; i++) {
        if (scheduler->programs.at[i]->counted)
            continue;
        if (!scheduler->requests.count && trial->test->timeout <= 0 && !case_is_kernel(trial->test) &&
            can_time(trial, lead) && !trial_count_role(lead, ROLE_TIME))
            ask(scheduler, lead, ROLE_TIME);
        ask(scheduler, scheduler->programs.at[i], ROLE_CHECK);
    }
}

// The first run of a program that the watchdog ended, or NULL.
static const struct run *first_kill(const struct program *program, enum role role)
{
    for (size_t i = 0; i < program->runs.count; i++)
        if (program->runs.at[i]->role == role && program->runs.at[i]->ending == ENDING_KILLED)
            return program->runs.at[i];
    return NULL;
}

// One program a case is confirmed, for silent kills and for busy ones. Only if that changes the picture are the others.
static void ask_confirmations(struct scheduler *scheduler)
{
    for (int busy = 0; busy <= 1; busy++) {
        struct program *next = NULL;
        bool settled = false;
        for (size_t i = 0; i < scheduler->programs.count; i++) {
            struct program *program = scheduler->programs.at[i];
            const struct run *kill = first_kill(program, ROLE_CHECK);
            if (!kill || *kill->proof || run_made_progress(kill) != busy ||
                !judge_counts(scheduler->trial, program, kill))
                continue;
            const struct run *again = first_kill(program, ROLE_CONFIRM);
            settled |= again && run_made_progress(again) == busy;
            if (!next && program->ruling.verdict <= VERDICT_TIMEOUT && !trial_count_role(program, ROLE_CONFIRM))
                next = program;
        }
        if (next && !settled) {
            ask(scheduler, next, ROLE_CONFIRM);
            scheduler->requests.at[scheduler->requests.count - 1].limit =
                CONFIRM_ROOM * first_kill(next, ROLE_CHECK)->limit_s;
        }
    }
}

static size_t runs_wanted(const struct trial *trial, const struct program *program, bool any_flaky, bool first_of_kind)
{
    enum verdict verdict = program->ruling.verdict;
    size_t wanted = 1;
    if (verdict <= VERDICT_TIMEOUT)
        wanted = any_flaky ? DOUBTED_KILLS : 1;
    else if (verdict < VERDICT_FLAKY)
        wanted = any_flaky ? DOUBTED_FAILURE_RUNS : first_of_kind ? FIRST_FAILURE_RUNS : FAILURE_RUNS;
    else if (verdict == VERDICT_OK && program->spoilt_samples)
        wanted = DOUBTED_PASS_RUNS;
    else if (program == trial->reference)
        wanted = REFERENCE_RUNS;
    wanted = verdict != VERDICT_NOT_RUN && program->least_runs > wanted ? program->least_runs : wanted;
    return verdict == VERDICT_NOT_RUN || (double)wanted > trial->test->repeat ? wanted : (size_t)trial->test->repeat;
}

size_t schedule_checks_left(const struct trial *trial)
{
    bool any_flaky = false;
    for (size_t i = 0; i < trial->programs.count; i++)
        any_flaky |= trial->programs.at[i]->ruling.verdict == VERDICT_FLAKY;
    size_t left = 0;
    bool lead = !trial->reference;
    for (size_t i = 0; i < trial->programs.count; i++) {
        const struct program *program = trial->programs.at[i];
        if (program->blocked)
            continue;
        // Until there is a reference, the first program that waits for its verdict is taken for it.
        size_t wanted = program->counted ? runs_wanted(trial, program, any_flaky, false)
                                         : (size_t)fmax(lead ? REFERENCE_RUNS : 1, trial->test->repeat);
        lead = lead && program->counted;
        size_t made = program->journalled - trial_count_role(program, ROLE_TIME);
        left += wanted > made ? wanted - made : 0;
    }
    return left;
}

static void ask_repeats(struct scheduler *scheduler)
{
    bool any_flaky = false;
    bool seen[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < scheduler->programs.count; i++)
        any_flaky |= scheduler->programs.at[i]->ruling.verdict == VERDICT_FLAKY;
    for (size_t i = 0; i < scheduler->programs.count; i++) {
        struct program *program = scheduler->programs.at[i];
        if (program->counted < runs_wanted(scheduler->trial, program, any_flaky, !seen[program->ruling.verdict]))
            ask(scheduler, program, ROLE_CHECK);
        seen[program->ruling.verdict] = true;
    }
    // Judging can cost more than a run does, so a long `repeat` is not judged after every round.
    size_t round = scheduler->requests.count;
    for (size_t done = 1; round && done < MOST_ROUNDS_AT_ONCE; done++) {
        size_t before = scheduler->requests.count;
        for (size_t i = 0; i < round; i++) {
            struct program *program = scheduler->requests.at[i].program;
            if (done < program->counted / 8 && (double)(program->counted + done) < scheduler->trial->test->repeat)
                ask(scheduler, program, ROLE_CHECK);
        }
        round = scheduler->requests.count > before ? round : 0;
    }
}

static size_t reference_runs_wanted(const struct trial *trial)
{
    return trial->reference_noisy ? NOISY_REFERENCE_RUNS : DOUBTED_REFERENCE_RUNS;
}

static void ask_reference_runs(struct scheduler *scheduler)
{
    const struct trial *trial = scheduler->trial;
    struct program *reference = NULL;
    bool differs = false;
    for (size_t i = 0; i < scheduler->programs.count; i++) {
        differs |= scheduler->programs.at[i]->failure == VERDICT_DIFFERS;
        reference = scheduler->programs.at[i] == trial->reference ? scheduler->programs.at[i] : reference;
    }
    if (!differs || !reference || reference->counted >= reference_runs_wanted(trial))
        return;
    ask(scheduler, reference, ROLE_CHECK);
    const struct run *since = reference->runs.at[trial->reference_noisy ? reference->runs.count - 1 : 0];
    if (!case_is_kernel(trial->test))
        scheduler->requests.at[0].not_before = since->started + SEED_SECONDS;
}

static bool wants_sample(const struct trial *trial, const struct program *program)
{
    size_t taken = trial_count_role(program, ROLE_TIME);
    // Runs that pass and give no time come from a program that launches no kernel, or a CUPTI that does not work here.
    bool futile = taken > program->spoilt_samples && !program->time.count;
    return can_time(trial, program) && !futile && taken < MOST_SAMPLES &&
           program->spoilt_samples < MOST_SPOILT_SAMPLES && !statistics_tight(program->time);
}

// One sample of each program a round, so that drift hits all alike, starting with another program each time.
static void ask_samples(struct scheduler *scheduler)
{
    const struct trial *trial = scheduler->trial;
    double left = trial->timing_budget;
    size_t round = MOST_SAMPLES;
    for (size_t i = 0; i < scheduler->programs.count; i++) {
        const struct program *program = scheduler->programs.at[i];
        for (size_t r = 0; r < program->runs.count; r++)
            left -= program->runs.at[r]->role == ROLE_TIME ? program->runs.at[r]->wall_ms / 1e3 : 0;
        if (wants_sample(trial, program) && trial_count_role(program, ROLE_TIME) < round)
            round = trial_count_role(program, ROLE_TIME);
    }
    for (size_t i = 0; i < scheduler->programs.count && trial->timing_budget > 0; i++) {
        struct program *program = scheduler->programs.at[(i + round) % scheduler->programs.count];
        if (!wants_sample(trial, program) || trial_count_role(program, ROLE_TIME) > round || (round && left <= 0))
            continue;
        left -= program->wall_ms / 1e3;
        ask(scheduler, program, ROLE_TIME);
    }
}

// Explaining may need more samples than the budget gave, before it calls a variant slow.
static void ask_owed_samples(struct scheduler *scheduler)
{
    for (size_t i = 0; i < scheduler->programs.count; i++) {
        struct program *program = scheduler->programs.at[i];
        if (wants_sample(scheduler->trial, program) && trial_count_role(program, ROLE_TIME) < program->least_samples)
            ask(scheduler, program, ROLE_TIME);
    }
}

static int by_urgency(const void *one, const void *other, void *context)
{
    const struct program *a = *(struct program *const *)one;
    const struct program *b = *(struct program *const *)other;
    size_t rank_a = trial_entrant(context, a)->variant->rank;
    size_t rank_b = trial_entrant(context, b)->variant->rank;
    if (a->debug != b->debug)
        return a->debug ? -1 : 1;
    return rank_a != rank_b ? (rank_a < rank_b ? -1 : 1) : (a->variant > b->variant) - (a->variant < b->variant);
}

static struct scheduler start(struct arena *arena, const struct trial *trial, bool blocked_too)
{
    struct scheduler scheduler = {.arena = arena, .trial = trial};
    for (size_t i = 0; i < trial->programs.count; i++)
        if (blocked_too || !trial->programs.at[i]->blocked)
            vec_push(arena, &scheduler.programs, trial->programs.at[i]);
    if (scheduler.programs.count)
        qsort_r(scheduler.programs.at, scheduler.programs.count, sizeof(struct program *), by_urgency, (void *)trial);
    return scheduler;
}

void schedule_withhold(struct arena *arena, struct trial *trial, const char *why)
{
    struct scheduler scheduler = start(arena, trial, true);
    ask_confirmations(&scheduler);
    bool kills_unconfirmed = scheduler.requests.count > 0;
    bool reference_unsure = trial->reference && trial->reference->counted < reference_runs_wanted(trial);
    for (size_t i = 0; i < trial->programs.count; i++) {
        struct program *program = trial->programs.at[i];
        enum verdict verdict = program->ruling.verdict;
        bool unsure = verdict <= VERDICT_TIMEOUT ? kills_unconfirmed && !*program->witness->proof
                      : verdict < VERDICT_FLAKY
                          ? program->counted < FAILURE_RUNS || (verdict == VERDICT_DIFFERS && reference_unsure)
                          : verdict == VERDICT_OK && (double)program->counted < trial->test->repeat;
        if (!unsure)
            continue;
        program->ruling = (struct ruling){
            VERDICT_NOT_RUN, text_format(arena, "%s; unconfirmed after %zu run%s: %s%s%s", why, program->counted,
                                         text_plural(program->counted), verdict_name(verdict),
                                         *program->ruling.detail ? ", " : "", program->ruling.detail)};
        program->failure = VERDICT_NOT_RUN;
        program->time = statistics_estimate(NULL, 0);
    }
}

request_list schedule_next(struct arena *arena, const struct trial *trial)
{
    struct scheduler scheduler = start(arena, trial, false);
    static void (*const PHASES[])(struct scheduler *) = {ask_first_runs,     ask_confirmations, ask_repeats,
                                                         ask_reference_runs, ask_samples,       ask_owed_samples};
    for (size_t i = 0; i < COUNT_OF(PHASES) && scheduler.programs.count && !scheduler.requests.count; i++)
        PHASES[i](&scheduler);
    return scheduler.requests;
}
