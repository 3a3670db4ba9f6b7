#include "harness/report/progress.h"

#include "base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double TERMINAL_SECONDS = 0.1;
static const double LOG_SECONDS = 10;
static const double FIRST_LOG_SECONDS = 2;

void progress_screen_size(int fd, size_t *rows, size_t *columns)
{
    struct winsize size = {0};
    bool known = ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_row >= 12 && size.ws_col >= 40;
    *rows = known ? size.ws_row - 1U : 40;
    *columns = known ? size.ws_col : 120;
}

static bool is_terminal(int fd)
{
    const char *kind = getenv("TERM");
    return isatty(fd) && kind && !text_equal(kind, "dumb");
}

bool progress_may_escape(int fd)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(fd) && !(refusal && *refusal);
}

// What empties the terminal's line and goes to its start.
static const char *eraser(struct arena *arena)
{
    size_t rows = 0;
    size_t columns = 0;
    progress_screen_size(STDERR_FILENO, &rows, &columns);
    return progress_may_escape(STDERR_FILENO) ? "\r\033[K" : text_format(arena, "\r%*s\r", (int)columns - 1, "");
}

void progress_start(struct progress *progress, const char *activity)
{
    *progress = (struct progress){activity, is_terminal(STDERR_FILENO), .started = clock_now()};
    progress->last_shown = progress->started - LOG_SECONDS + FIRST_LOG_SECONDS;
}

void progress_show(struct progress *progress, double done, double total, const char *what)
{
    double now = clock_now();
    if (now < progress->last_shown + (progress->terminal ? TERMINAL_SECONDS : LOG_SECONDS) || total <= 0)
        return;
    progress->last_shown = now;
    struct arena arena = {0};
    double worked = done - progress->skipped;
    const char *left = worked > 0 && now > progress->started + 1
                           ? text_format(&arena, ", about %s left",
                                         clock_duration(&arena, (now - progress->started) * (total - done) / worked))
                           : "";
    size_t rows = 0;
    size_t columns = 0;
    progress_screen_size(STDERR_FILENO, &rows, &columns);
    const char *line = text_format(&arena, "%s %.0f%%%s: %s", progress->activity, 100 * done / total, left, what);
    line = text_excerpt(&arena, text_bytes(line), columns - strlen("... "));
    fprintf(stderr, "%s%s%s", progress->terminal ? eraser(&arena) : "", line, progress->terminal ? "" : "\n");
    progress->drawn = progress->terminal;
    arena_free(&arena);
}

void progress_end(struct progress *progress)
{
    struct arena arena = {0};
    if (progress->drawn)
        fputs(eraser(&arena), stderr);
    arena_free(&arena);
    progress->drawn = false;
}

void progress_warn(struct progress *progress, const char *warning)
{
    progress_end(progress);
    fprintf(stderr, "Warning: %s.\n", warning);
}
