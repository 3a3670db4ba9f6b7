#include "harness/drive/conduct.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "harness/judge/judge.h"
#include "harness/judge/schedule.h"
#include "harness/run/cuda_errors.h"

#include <math.h>

// A program that has once finished gets this much room again, whatever the case's limit is.
static const double OWN_ROOM = 4;

static double work_of_run(const struct trial *trial, const struct program *program)
{
    return case_is_kernel(trial->test) || !trial_entrant(trial, program)->code.needs_gpu ? 0.01 : 0.3;
}

double conduct_work(const struct trial *trial)
{
    double work = 0;
    for (size_t i = 0; i < trial->programs.count; i++) {
        const struct program *program = trial->programs.at[i];
        double runs = fmax(1.5, trial->test->repeat) + (trial->timing_budget > 0 ? SPEED_LEAST_SAMPLES : 0);
        work += program->blocked ? 0 : runs * work_of_run(trial, program);
    }
    return work;
}

static double limit_for(const struct trial *trial, const struct pace *pace, const struct run_request *request)
{
    double limit = request->limit > 0 ? request->limit : pace_limit(pace, trial->test);
    for (size_t i = 0; i < request->program->runs.count && trial->test->timeout <= 0; i++) {
        const struct run *run = request->program->runs.at[i];
        limit = run->ending == ENDING_KILLED ? limit : fmax(limit, ceil(OWN_ROOM * run->wall_ms / 1e3));
    }
    return limit;
}

static bool suspects_gpu(const struct run *run)
{
    for (size_t i = 0; i < run->errors.count; i++)
        if (cuda_error_suspects_gpu(run->errors.at[i]))
            return true;
    return false;
}

static bool make_run(struct arena *arena, struct night *night, const struct trial *trial,
                     const struct run_request *request, double limit, struct run *run, struct error *error)
{
    const struct entrant *entrant = trial_entrant(trial, request->program);
    bool on_gpu = entrant->code.needs_gpu;
    struct order order = {trial->test,
                          entrant->variant,
                          &entrant->build,
                          entrant->kernel,
                          request->role,
                          limit,
                          on_gpu && (request->role != ROLE_CHECK || !trial->errors_logged)};
    while (clock_calendar() < request->not_before && request->not_before < clock_calendar() + 2 && !interrupt_pending())
        clock_sleep(0.02);
    *run = run_empty();
    run->round = (double)night->round;
    run->started = clock_calendar();
    run->test = trial->test->name;
    run->variant = entrant->variant->name;
    run->program = request->program->key;
    run->role = request->role;
    run->limit_s = limit;
    if (!(entrant->kernel ? kernel_run(arena, &night->kernels, night->plan->folder, &order, run, error)
                          : program_run(arena, &night->bench, &order, run, error)))
        return false;
    if (on_gpu && request->role == ROLE_TIME)
        gpu_read_clocks(arena, night->gpu, run);
    if (on_gpu && (run->ending == ENDING_KILLED || suspects_gpu(run)))
        gpu_check(night->arena, night->gpu);
    // An error from a GPU that has since proved dead says nothing of the variant.
    return !(night->gpu->lost && on_gpu && suspects_gpu(run)) || error_tool(error, "%s", night->gpu->absent);
}

static bool carry_out(struct night *night, const struct trial *trial, struct pace *pace,
                      const struct run_request *request, struct error *error)
{
    struct program *program = request->program;
    bool on_gpu = trial_entrant(trial, program)->code.needs_gpu;
    if (on_gpu && night->gpu->absent)
        program->blocked = night->gpu->absent;
    if (program->blocked)
        return true;
    struct arena scratch = {0};
    struct run run;
    const struct run *stored = NULL;
    bool ok = true;
    // What keeps one program from running must not stop the others.
    if (make_run(&scratch, night, trial, request, limit_for(trial, pace, request), &run, error))
        ok = journal_append(&night->journal, &run, &stored, error);
    else if (error->status != STATUS_INTERRUPTED)
        program->blocked = text_copy(night->arena, error->text);
    if (ok && stored) {
        vec_push(night->arena, &program->runs, stored);
        pace_add(pace, stored, on_gpu);
        night->report.fresh_runs++;
    }
    arena_free(&scratch);
    return ok;
}

static void show(struct night *night, const struct trial *trial, const struct run_request *request, double work,
                 double worked)
{
    // The guess may be short, so a trial approaches its end without reaching it.
    double share = work > 0 ? worked / fmax(work, 1.1 * worked) : 0;
    struct arena arena = {0};
    progress_show(&night->progress, night->work_done + share * work, night->work_total,
                  text_format(&arena, "%s %s%s", trial->test->name,
                              trial_entrant(trial, request->program)->variant->name,
                              request->role == ROLE_TIME      ? " (timing)"
                              : request->role == ROLE_CONFIRM ? " (with a longer limit)"
                                                              : ""));
    arena_free(&arena);
}

bool conduct_trial(struct night *night, struct trial *trial, struct error *error)
{
    struct pace pace = {0};
    for (size_t p = 0; p < trial->programs.count; p++)
        for (size_t r = 0; r < trial->programs.at[p]->runs.count; r++)
            pace_add(&pace, trial->programs.at[p]->runs.at[r],
                     trial_entrant(trial, trial->programs.at[p])->code.needs_gpu);
    double work = conduct_work(trial);
    double worked = 0;
    struct judge judge;
    judge_open(&judge, trial);
    bool ok = true;
    for (bool busy = true; busy;) {
        struct arena batch = {0};
        judge_trial(&judge);
        request_list requests = schedule_next(&batch, trial);
        busy = requests.count && ok && !interrupt_pending();
        for (size_t i = 0; i < requests.count && ok && !interrupt_pending(); i++) {
            show(night, trial, &requests.at[i], work, worked);
            ok = carry_out(night, trial, &pace, &requests.at[i], error);
            worked += work_of_run(trial, requests.at[i].program);
        }
        arena_free(&batch);
    }
    judge_close(&judge, night->arena);
    night->work_done += work;
    night->progress.skipped += worked > 0 ? 0 : work;
    return ok;
}
