#include "base/embed.h"
#include "base/interrupt.h"
#include "base/version.h"
#include "cli/commands.h"
#include "harness/run/kernel.h"
#include "harness/run/worker_main.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

EMBED(usage_text, "cli/usage.txt")

bool command_worker(struct call *call, struct error *error)
{
    strings words = call->options.arguments;
    return words.count ? kernel_launch_once(call->arena, words, error) : worker_main(error);
}

static const struct {
    const char *name;
    bool (*run)(struct call *, struct error *);
    unsigned options;
    const char *usage; // NULL for those that are not for people
} COMMANDS[] = {
    {"run", command_run, FOR_RUN, "INPUT... [options] [-- program arguments]\n\nGenerates, builds, runs and reports."},
    {"gen", command_gen, FOR_GEN,
     "INPUT... [options]\n\nWrites DIR/build.ninja, with the targets matrix, check and rerun."},
    {"list", command_list, FOR_LIST, "[options]\n\nPrints a matrix's variants as CSV."},
    {"report", command_report, FOR_OTHERS, "DIR\n\nRenders a folder's reports again, from its recorded data."},
    {"ticket", command_ticket, FOR_TICKET, "DIR [options]\n\nWrites one archive for each case that has a finding."},
    {"compare", command_compare, FOR_COMPARE, "OLD NEW [options]\n\nSays what changed between two reports."},
    {"doctor", command_doctor, FOR_OTHERS, "\n\nLists what was found, and what each missing tool costs."},
    {"refresh", command_refresh, FOR_OTHERS, NULL},
    {"step", command_step, FOR_STEP, NULL},
    {"harness", command_harness, FOR_HARNESS, NULL},
    {"shift", command_shift, FOR_OTHERS, NULL},
    {"job", command_job, FOR_OTHERS, NULL},
    {"worker", command_worker, FOR_OTHERS, NULL},
};

static bool dispatch(struct call *call, strings words, struct error *error)
{
    struct arena *arena = call->arena;
    if (!words.count || text_among(words.at[0], "--help -h help")) {
        fputs(usage_text().at, words.count ? stdout : stderr);
        call->status = words.count ? STATUS_OK : STATUS_INPUT;
        return true;
    }
    if (text_equal(words.at[0], "--version"))
        return puts("flagmatrix " FLAGMATRIX_VERSION) >= 0 || error_errno(error, "cannot write");
    strings names = {0};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const char *usage = COMMANDS[i].usage;
        if (usage)
            vec_push(arena, &names, COMMANDS[i].name);
        if (!text_equal(words.at[0], COMMANDS[i].name))
            continue;
        if (!options_parse(arena, COMMANDS[i].options, (strings){words.at + 1, words.count - 1, 0}, &call->options,
                           error))
            return false;
        if (!call->options.help)
            return COMMANDS[i].run(call, error);
        printf("flagmatrix %s %s\n\n%s", COMMANDS[i].name, usage ? usage : "(internal)",
               options_help(arena, COMMANDS[i].options));
        return true;
    }
    return error_input(error, "unknown command \"%s\"; %s", words.at[0], text_suggest(arena, words.at[0], names));
}

int main(int count, char **words)
{
    // Were one of the first three closed, the next file to be opened would get what is printed.
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            return STATUS_TOOL;
    interrupt_catch();
    struct arena arena = {0};
    struct call call = {.arena = &arena};
    struct error error = {0};
    if (!dispatch(&call, count ? strings_of(&arena, (const char *const *)words + 1) : (strings){0}, &error)) {
        call.status = interrupt_pending() ? STATUS_INTERRUPTED : error.status;
        strings lines = text_lines(&arena, interrupt_pending() ? "interrupted" : error.text);
        for (size_t i = 0; i < lines.count; i++)
            fprintf(stderr, "%s%s\n",
                    i ? "  " : "flagmatrix: ", text_excerpt(&arena, text_bytes(lines.at[i]), ERROR_TEXT_BYTES));
    }
    gpu_close(&call.gpu);
    arena_free(&arena);
    return (int)call.status;
}
