#include "harness/drive/perform.h"

#include "base/clock.h"
#include "harness/run/cuda_errors.h"

struct order perform_order(const struct trial *trial, const struct entrant *entrant, enum role role, double limit)
{
    return (struct order){trial->test,
                          entrant->variant,
                          &entrant->build,
                          entrant->kernel,
                          role,
                          limit,
                          .on_gpu = entrant->code.needs_gpu};
}

static bool suspects_gpu(const struct run *run)
{
    for (size_t i = 0; i < run->errors.count; i++)
        if (cuda_error_suspects_gpu(run->errors.at[i]))
            return true;
    return false;
}

bool perform_run(struct arena *arena, struct night *night, const struct program *program, const struct order *order,
                 struct run *run, struct error *error)
{
    *run = run_empty();
    run->round = (double)night->round;
    run->started = clock_calendar();
    run->test = order->test->name;
    run->variant = order->variant->name;
    run->program = program->key;
    run->role = order->role;
    run->limit_s = order->limit;
    run->gpu = order->on_gpu ? night->gpu->name : "";
    // A tool needs a process of its own to watch. In exclusive mode, so does any program.
    bool in_worker = order->kernel && order->role <= ROLE_TIME;
    if (!in_worker)
        kernel_runner_close(&night->kernels);
    if (!(in_worker ? kernel_run(arena, &night->kernels, night->plan->folder, order, run, error)
                    : program_run(arena, &night->bench, order, run, error)))
        return false;
    if (order->on_gpu && order->role == ROLE_TIME)
        gpu_read_clocks(arena, night->gpu, run);
    if (order->on_gpu && (run->ending == ENDING_KILLED || suspects_gpu(run)))
        gpu_check(night->arena, night->gpu);
    // An error from a GPU that has since proved dead says nothing of the variant.
    return !(night->gpu->lost && suspects_gpu(run)) || error_tool(error, "%s", night->gpu->absent);
}

bool perform_record(struct night *night, struct program *program, const struct run *run, struct error *error)
{
    const struct run *stored = NULL;
    if (!journal_append(&night->journal, run, &stored, error))
        return false;
    run_list *list = run->role > ROLE_TIME ? &program->aids : &program->runs;
    vec_push(night->arena, list, stored);
    night->report.fresh_runs++;
    return true;
}
