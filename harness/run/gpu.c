#include "harness/run/gpu.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/table.h"

// A GPU without persistence mode can take many seconds to start.
static const double ANSWER_SECONDS = 30;
static const double RECOVERY_SECONDS = 1;
enum { CHECK_TRIES = 3, FIRST_CUDA_WITH_LOG = 12090 };

// NULL if all is well, else the reason.
static const char *ask_new_worker(struct arena *arena, struct worker *worker, const char *request, strings *reply)
{
    struct error error;
    if (!worker_start(worker, (strings){0}, &error))
        return text_copy(arena, error.text);
    if (worker_ask(arena, worker, STRINGS(arena, request), ANSWER_SECONDS, reply) != WORKER_REPLIED)
        return "the CUDA driver did not answer";
    return strings_value(*reply, "failure");
}

void gpu_open(struct arena *arena, struct gpu *gpu)
{
    *gpu = (struct gpu){0};
    strings reply = {0};
    const char *failure = ask_new_worker(arena, &gpu->monitor, "describe", &reply);
    gpu->name = worker_value(reply, "name");
    gpu->uuid = worker_value(reply, "uuid");
    gpu->driver = worker_value(reply, "driver");
    gpu->cuda = (int)text_long(worker_value(reply, "cuda"));
    gpu->arch = (int)text_long(worker_value(reply, "arch"));
    if (failure) {
        gpu->absent = text_format(arena, "no GPU: %s", failure);
        gpu_close(gpu);
    }
}

void gpu_close(struct gpu *gpu)
{
    worker_stop(&gpu->monitor);
}

void gpu_check(struct arena *arena, struct gpu *gpu)
{
    const char *failure = NULL;
    for (int try = 0; try < CHECK_TRIES && (failure || !try); try++) {
        clock_sleep(try ? RECOVERY_SECONDS : 0);
        struct worker worker = {0};
        strings reply;
        failure = ask_new_worker(arena, &worker, "check", &reply);
        worker_stop(&worker);
        if (interrupt_pending())
            return;
    }
    if (failure) {
        gpu->absent = text_format(arena, "the GPU stopped answering: %s", failure);
        gpu->lost = true;
    }
}

void gpu_read_clocks(struct arena *arena, struct gpu *gpu, struct run *run)
{
    strings reply;
    worker_ask(arena, &gpu->monitor, STRINGS(arena, "clocks"), ANSWER_SECONDS, &reply);
    run->clock_mhz = table_to_number(worker_value(reply, "mhz"));
    run->throttle = worker_value(reply, "throttle");
}

bool gpu_logs_errors(const struct gpu *gpu)
{
    return gpu->cuda >= FIRST_CUDA_WITH_LOG;
}
