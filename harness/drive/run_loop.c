// The loop of judge/schedule.c, run/runner.c and judge/judge.c, for finish_case.c and experiments.c.
#include "harness/drive/run_loop.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "harness/run/inject/inject.h"

#include <math.h>

// A group that has once finished gets this many times as long again, whatever the case's automatic limit is.
static const double OWN_FACTOR = 4;
// Beside compilers a kill counts for nothing, so a run is given up after this long, or OWN_FACTOR times the longest.
// But not the first, which may be filling a cache, and not before a limit that the user has set.
static const double BUSY_CPU_SECONDS = 3;

// What the runs of one call share.
struct running {
    const struct run_loop *loop;
    const struct case_state *state;
    struct time_limit time_limit;
    struct judge *judge; // NULL for experiments
};

static double limit_for(const struct running *running, const struct run_request *request)
{
    const struct test_case *test = running->state->test;
    double limit = request->limit > 0 ? request->limit : time_limit_seconds(&running->time_limit, test);
    if (running->loop->runner->cpu_busy && running->time_limit.finished && !(test->timeout > 0))
        limit = fmin(limit, fmax(BUSY_CPU_SECONDS, OWN_FACTOR * running->time_limit.longest_s));
    return test->timeout > 0 ? limit : fmax(limit, ceil(OWN_FACTOR * run_group_longest_ms(request->group) / 1e3));
}

// Whatever keeps a group from running becomes its skip_reason, and does not stop the others.
static void run_request(struct running *running, const struct run_request *request)
{
    const struct run_loop *loop = running->loop;
    const struct case_state *state = running->state;
    struct run_group *group = request->group;
    bool on_gpu = group->built->code.needs_gpu;
    if (on_gpu && loop->runner->gpu->absent)
        group->skip_reason = loop->runner->gpu->absent;
    if (!run_group_can_run(group))
        return;
    progress_show_work(loop->runner->progress, "%s %s%s", state->test->name, group->built->variant->name,
                       request->role == ROLE_TIME      ? " (timing)"
                       : request->role == ROLE_CLOCK   ? " (under a faked clock)"
                       : request->role == ROLE_CONFIRM ? " (with a longer limit)"
                                                       : "");
    // A time that is further ahead comes from another machine's clock.
    while (clock_calendar() < request->not_before && request->not_before < clock_calendar() + 2 &&
           !stop_due(loop->runner->stop))
        clock_sleep(0.02);
    struct run_spec spec = run_group_spec(state, group, request->role, limit_for(running, request));
    spec.clock = request->clock;
    spec.probe = on_gpu && (request->role != ROLE_CHECK || !state->errors_logged ||
                            strings_value(spec.variant->environment, INJECT_SWAPS));
    struct arena scratch = {0};
    struct run run;
    struct error error;
    if (diagnostics_prove_hang(&scratch, loop->diagnostics, group, &running->time_limit, &spec, &run) ||
        runner_run(&scratch, loop->runner, &spec, &run, &error)) {
        run_history_record(loop->history, running->judge, group, &run);
        time_limit_add(&running->time_limit, &run, on_gpu);
        // From the run's own start, since the wait for the GPU says nothing of the runs to come.
        eta_add_run(loop->eta, &run, fmax(0, clock_calendar() - run.started));
    } else if (error.status != STATUS_INTERRUPTED) {
        group->skip_reason = text_copy(loop->runner->arena, error.text);
        group->lacked_space = error.no_space;
    }
    arena_free(&scratch);
}

// A program may print the name of its host, or where its GPU sits. That shows as varying output, not as a difference,
// only if the reference has run on each host and GPU on which another variant does.
static void run_reference_here(struct arena *arena, struct running *running)
{
    const struct run_group *reference = running->state->reference;
    if (!reference)
        return;
    const char *here = runner_host_gpu_id(arena, running->loop->runner, reference->built->code.needs_gpu);
    struct run_request request = {reference->built->group, running->state->seeded ? ROLE_CLOCK : ROLE_CHECK,
                                  .clock = running->state->seeded ? FAKE_CLOCK_FIXED : FAKE_CLOCK_NONE};
    for (size_t r = 0; r < reference->runs.count; r++) {
        const struct run *run = reference->runs.at[r];
        if (run->role == request.role && run_clock(run) == request.clock && text_equal(run->host_gpu_id, here))
            return;
    }
    run_request(running, &request);
}

static void loop_case(const struct run_loop *loop, struct case_state *state, const struct run_demand *demands,
                      size_t count, struct announcer *announcer)
{
    struct judge judge;
    judge_open(&judge, state);
    run_history_judge(loop->history, &judge);
    struct running running = {loop, state, time_limit_of(state), &judge};
    for (bool busy = true; busy;) {
        struct arena batch = {0};
        if (announcer && !stop_due(loop->runner->stop) && schedule_is_confirmed(&batch, state)) {
            // A difference may be a mere time until the reference has run under the faked clocks.
            if (!state->inputs->changed && !state->next_clock)
                announce_verdicts(announcer, state);
            announcer = NULL;
        }
        request_list requests = schedule_next(&batch, state, demands, count);
        busy = requests.count && !interrupt_pending();
        if (busy)
            run_reference_here(&batch, &running);
        for (size_t i = 0; i < requests.count && !interrupt_pending(); i++)
            run_request(&running, &requests.at[i]);
        arena_free(&batch);
        if (busy)
            run_history_judge(loop->history, &judge);
    }
    judge_close(&judge, loop->runner->arena);
    runner_yield(loop->runner);
    const char *cut_short = stop_due(loop->runner->stop) ? stop_text(loop->runner->stop) : state->inputs->changed;
    // A difference may be a mere time for as long as the reference has not run under the faked clocks.
    cut_short = cut_short || !state->next_clock ? cut_short : state->reference->skip_reason;
    if (cut_short)
        schedule_mark_unconfirmed(loop->runner->arena, state, cut_short);
}

void run_loop_case(const struct run_loop *loop, struct case_state *state, const struct run_demand *demands,
                   size_t count)
{
    loop_case(loop, state, demands, count, NULL);
}

void run_loop_announced(const struct run_loop *loop, struct case_state *state, struct announcer *announcer)
{
    loop_case(loop, state, NULL, 0, announcer);
}

void run_loop_end_wait(const struct run_loop *loop, struct case_state *state)
{
    bool waits = schedule_timing_waits(state);
    state->failures_first = false;
    if (waits)
        run_loop_case(loop, state, NULL, 0);
}

void run_loop_experiments(const struct run_loop *loop, struct case_state *state, struct run_group *const *groups,
                          size_t count, enum measure measure, double deadline)
{
    struct running running = {loop, state, time_limit_of(state)};
    for (bool busy = true; busy;) {
        judge_outside_groups(loop->runner->arena, state, groups, count);
        busy = false;
        for (size_t i = 0; i < count && !interrupt_pending(); i++) {
            struct run_request request;
            if ((!deadline || clock_now() < deadline) && schedule_experiment(state, groups[i], measure, &request)) {
                run_request(&running, &request);
                busy = true;
            }
        }
    }
    runner_yield(loop->runner);
}
