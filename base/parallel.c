#include "base/parallel.h"

#include "base/interrupt.h"
#include "base/process.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

size_t parallel_width(size_t jobs)
{
    return jobs && jobs < process_cores() ? jobs : process_cores();
}

void parallel_run(size_t count, void (*work)(void *context, size_t number, size_t count), void *context)
{
    struct arena arena = {0};
    pid_t *helpers = ARENA_NEW(&arena, pid_t, count);
    for (size_t i = 0; i < count; i++) {
        helpers[i] = fork();
        if (helpers[i] == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            work(context, i, count);
            _exit(0);
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (bool waiting = helpers[i] > 0; waiting;) {
            if (interrupt_pending())
                kill(helpers[i], SIGKILL);
            waiting = waitpid(helpers[i], NULL, 0) < 0 && errno == EINTR;
        }
    }
    arena_free(&arena);
}
