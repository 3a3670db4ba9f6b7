// The tool's side of a kernel case: it sends requests to gpu/worker_launch.c in a worker. For runner.c.
#include "harness/run/kernel.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/shell.h"
#include "base/table.h"
#include "harness/gpu/worker_launch.h"
#include "harness/run/outputs.h"

#include <math.h>

// Filling gigabytes with random numbers takes minutes.
static const double SETUP_SECONDS = 600;

static strings setup_request(struct arena *arena, const char *report_folder, const char *folder,
                             const struct run_spec *spec)
{
    if (spec->launch.description)
        return STRINGS(arena, "recorded", folder, spec->launch.description,
                       outputs_path(arena, report_folder, spec->launch.memory));
    strings request = STRINGS(arena, "setup", folder, launch_text_of_shape(arena, spec->test));
    strings_extend(arena, &request, spec->test->params);
    return request;
}

static strings worker_command(struct arena *arena, strings words)
{
    strings command = STRINGS(arena, path_of_self(arena), "worker", "--");
    strings_extend(arena, &command, words);
    return command;
}

strings kernel_command(struct arena *arena, const char *report_folder, const char *folder, const struct run_spec *spec)
{
    strings words = STRINGS(arena, shell_join(arena, setup_request(arena, report_folder, folder, spec)), spec->kernel);
    strings_extend(arena, &words, spec->cubins.count ? spec->cubins : STRINGS(arena, spec->build->binary));
    return worker_command(arena, words);
}

bool kernel_launch_once(struct arena *arena, strings words, struct error *error)
{
    struct worker_launch launch = {&(struct driver){0}};
    bool ok = worker_launch_setup(&launch, shell_words(arena, words.at[0]), error);
    if (!ok)
        launcher_restart(&launch.launcher, (char *const *)worker_command(arena, words).at);
    for (size_t i = 2; ok && i < words.count; i++) {
        strings reply = {0};
        ok = worker_launch_run(arena, &launch, words.at[i], words.at[1], false, &reply, error);
    }
    launcher_close(&launch.launcher);
    arena_free(&launch.arena);
    return ok;
}

static bool prepare(struct arena *arena, struct kernel_runner *runner, const char *report_folder,
                    const struct run_spec *spec, struct error *error)
{
    strings request = setup_request(arena, report_folder, report_folder, spec);
    struct hash setup = {0};
    hash_add_text(&setup, spec->inputs->key);
    hash_add_strings(&setup, request);
    if (!runner->worker.alive || !strings_equal(runner->environment, spec->environment)) {
        runner->setup = (struct hash){0};
        if (!worker_start(&runner->worker, spec->environment, error))
            return false;
        runner->environment = strings_copy(&runner->worker.arena, spec->environment);
    }
    if (hash_equal(runner->setup, setup))
        return true;
    strings reply;
    enum worker_answer answer = worker_ask(arena, &runner->worker, request, SETUP_SECONDS, spec->deadline, &reply);
    if (answer == WORKER_INTERRUPTED)
        return error_interrupted(error);
    const char *failure = answer == WORKER_REPLIED ? strings_value(reply, "failure") : "the worker did not answer";
    runner->setup = setup;
    if (!failure)
        return true;
    kernel_runner_close(runner);
    error_set(error, STATUS_NOT_RUN, "its buffers could not be set up: %s", failure);
    return false;
}

static void read_reply(struct arena *arena, strings reply, const struct run_spec *spec, struct run *run)
{
    run->ending = ENDING_EXIT;
    run->status = 0;
    run->files = shell_words(arena, worker_value(reply, "files"));
    run->errors = text_words(arena, worker_value(reply, "error"));
    run->error_text = worker_value(reply, "failure");
    run->guard = worker_value(reply, "guard");
    run->note = worker_value(reply, "note");
    const char *time = worker_value(reply, "ms");
    run->gpu_ms = table_to_number(time);
    if (*time)
        run->kernel_ms = STRINGS(arena, text_format(arena, "%s=%s", spec->kernel, time));
}

bool kernel_run(struct arena *arena, struct kernel_runner *runner, const char *report_folder,
                const struct run_spec *spec, struct run *run, struct error *error)
{
    for (int tries = 1; !prepare(arena, runner, report_folder, spec, error); tries++) {
        if (spec->launch.description && error->status == STATUS_NOT_RUN && tries < LAUNCHER_PROCESSES)
            continue;
        if (spec->role != ROLE_REPLAY || error->status != STATUS_NOT_RUN)
            return false;
        run->ending = ENDING_EXIT;
        run->status = 1;
        run->error_text = text_copy(arena, error->text);
        return true;
    }
    bool timing = spec->role == ROLE_TIME;
    const char *cubin = spec->cubins.count ? spec->cubins.at[0] : spec->build->binary;
    strings reply;
    double started = clock_now();
    enum worker_answer answer =
        worker_ask(arena, &runner->worker, STRINGS(arena, timing ? "time" : "launch", cubin, spec->kernel),
                   spec->limit * (timing ? LAUNCHES_PER_SAMPLE : 1), spec->deadline, &reply);
    run->wall_ms = fmax(0, clock_now() - started - runner->worker.lost) * 1e3;
    if (answer == WORKER_INTERRUPTED)
        return error_interrupted(error);
    const struct process *process = &runner->worker.process;
    if (answer == WORKER_REPLIED) {
        read_reply(arena, reply, spec, run);
    } else {
        run->ending = process->ending;
        run->status = answer == WORKER_DIED ? process->status : run->status;
    }
    bool ok = timing || outputs_put_streams(arena, &(struct output_keeper){report_folder}, process, run, error);
    // A failure that is no CUDA error is the worker's own, such as a full disk.
    if (ok && *run->error_text && !run->errors.count)
        ok = error_tool(error, "%s", run->error_text);
    // A fault poisons the context for good, and a stray write may have hit anything in it.
    if (answer != WORKER_REPLIED || run->errors.count || *run->guard)
        kernel_runner_close(runner);
    return ok;
}

void kernel_runner_close(struct kernel_runner *runner)
{
    worker_stop(&runner->worker);
    runner->setup = (struct hash){0};
}
