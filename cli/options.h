// The command line. One table declares each option, for parsing and for help.
#pragma once
#include "gen/plan.h"

// Which commands take an option.
enum {
    FOR_RUN = 1,
    FOR_GEN = 2,
    FOR_LIST = 4,
    FOR_STEP = 8,
    FOR_HARNESS = 16,
    FOR_TICKET = 32,
    FOR_COMPARE = 64,
    FOR_OTHERS = 128
};

struct options {
    strings words;     // all that follow the command's name
    strings arguments; // those after --
    struct request request;
    const char *out;
    const char *store;
    const char *store_size;
    const char *jobs;
    const char *timing_budget;
    const char *budget;
    strings sbatch;
    strings sbatch_build;
    const char *slurm_tasks;
    bool slurm;
    bool no_wait;
    bool no_timing;
    bool no_explain;
    bool rerun;
    bool plain;
    bool multi_gpu;
    bool quiet;
    bool help;

    // Set by options_settings.
    strings sbatch_words;
    strings sbatch_build_words;
    size_t tasks;

    // Of the commands that only Ninja runs.
    const char *toolkit;
    const char *stage;
    bool native;
    bool check;
};

bool options_parse(struct arena *arena, unsigned command, strings words, struct options *options, struct error *error);
const char *options_help(struct arena *arena, unsigned command);
// Checks the options that become a plan's settings.
bool options_settings(struct arena *arena, struct options *options, struct settings *settings, struct error *error);
