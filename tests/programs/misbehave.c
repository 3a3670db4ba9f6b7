// Ends, or fails to, in the way that MODE names.
//
// Where RECORD names a file, each run and each process that it leaves behind adds a line "MODE PID" to it. Where GATE
// names one, the mode `gated` waits until it exists.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#ifndef MODE
#define MODE good
#endif
#define SPELLED(word) #word
#define SPELLING(word) SPELLED(word)

enum mode {
    good,
    good_too,
    gated,
    hang,
    deaf,
    busy,
    slow,
    segfault,
    aborts,
    flood,
    endless_flood,
    leaves,
    leaves_and_hangs,
    flake,
    status,
    says_fail,
    loses_pass,
    not_a_number,
    differs,
    rounds,
};

static void nap(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

// Returns how many lines there are now.
static int record(void)
{
    const char *path = getenv("RECORD");
    FILE *file = path ? fopen(path, "a+") : NULL;
    int lines = 0;
    if (!file)
        return 0;
    fprintf(file, "%s %d\n", SPELLING(MODE), (int)getpid());
    rewind(file);
    for (int c = fgetc(file); c != EOF; c = fgetc(file))
        lines += c == '\n';
    fclose(file);
    return lines;
}

// Long enough for any test, but no orphan of a failed one stays for good.
static _Noreturn void linger(void)
{
    nap(300L * 1000);
    _exit(0);
}

// One child stays in the process group and holds the output open. The other becomes a daemon.
static void leave_processes(void)
{
    int ready[2];
    if (pipe(ready) != 0)
        abort();
    for (int daemon = 0; daemon <= 1; daemon++) {
        if (fork() != 0)
            continue;
        if (daemon && (setsid() < 0 || fork() != 0))
            _exit(0);
        signal(SIGTERM, SIG_IGN);
        signal(SIGHUP, SIG_IGN);
        record();
        close(ready[1]);
        linger();
    }
    close(ready[1]);
    char none = 0;
    if (read(ready[0], &none, 1) != 0)
        abort();
}

static void misbehave(enum mode mode)
{
    const char *gate = getenv("GATE");
    sigset_t all;
    sigfillset(&all);
    if (mode == deaf)
        sigprocmask(SIG_BLOCK, &all, NULL);
    if (mode == leaves || mode == leaves_and_hangs)
        leave_processes();
    if (mode == hang || mode == deaf || mode == leaves_and_hangs) {
        printf("half a line");
        linger();
    }
    while (mode == gated && gate && access(gate, F_OK) != 0)
        nap(10);
    while (mode == busy && puts("working") != EOF)
        nap(5);
    if (mode == slow)
        nap(500);
    if (mode == segfault || mode == aborts)
        raise(mode == segfault ? SIGSEGV : SIGABRT);
    for (long lines = 0; mode == endless_flood || (mode == flood && lines < 64L * 1024); lines++)
        printf("%1023s\n", "flood");
}

int main(void)
{
    enum mode mode = MODE;
    int runs = record();
    puts("started");
    misbehave(mode);
    printf("count %d\n", mode == differs ? 43 : 42);
    printf("mean %.6f\n", mode == not_a_number ? (double)NAN : mode == rounds ? 1.501 : 1.5);
    if (mode != loses_pass)
        puts(mode == says_fail ? "FAIL" : "PASS");
    return mode == status || (mode == flake && runs % 2) ? 3 : 0;
}
