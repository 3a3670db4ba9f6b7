// Preloaded into one process. At its exit, it writes the most memory that the process had, in KB, to $PEAK_FILE.
// Looking from outside misses the peak of a short command, and getrusage counts what the process held before its exec.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pid_t watched;

__attribute__((constructor)) static void begin(void)
{
    watched = getpid();
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) static void end(void)
{
    const char *path = getenv("PEAK_FILE");
    FILE *status = path && getpid() == watched ? fopen("/proc/self/status", "r") : NULL;
    if (!status)
        return;
    FILE *out = fopen(path, "w");
    char line[256];
    while (out && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            fprintf(out, "%ld\n", strtol(line + strlen("VmHWM:"), NULL, 10));
    if (out)
        fclose(out);
    fclose(status);
}
