#include "base/interrupt.h"

#include "base/arena.h"

#include <signal.h>

static volatile sig_atomic_t pending;

static void on_signal(int number)
{
    (void)number;
    pending = 1;
}

void interrupt_catch(void)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action = {0};
        sigaction(numbers[i], NULL, &action);
        // nohup asks for the night to go on after the terminal has gone.
        if (numbers[i] == SIGHUP && action.sa_handler == SIG_IGN)
            continue;
        action = (struct sigaction){.sa_handler = on_signal};
        sigaction(numbers[i], &action, NULL);
    }
    // Nor may `flagmatrix run | head` end it.
    signal(SIGPIPE, SIG_IGN);
}

bool interrupt_pending(void)
{
    return pending;
}
