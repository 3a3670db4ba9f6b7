// The commands. Each returns false with an error, or true with `status` left at 0 or set.
#pragma once
#include "cli/options.h"
#include "harness/run/gpu.h"

struct call {
    struct arena *arena;
    struct options options;
    struct gpu gpu; // closed by main
    enum status status;
};

bool command_run(struct call *call, struct error *error);
bool command_gen(struct call *call, struct error *error);
bool command_list(struct call *call, struct error *error);
bool command_report(struct call *call, struct error *error);
bool command_ticket(struct call *call, struct error *error);
bool command_compare(struct call *call, struct error *error);
bool command_doctor(struct call *call, struct error *error);

// Only a generated build.ninja, or the tool itself, runs these.
bool command_refresh(struct call *call, struct error *error);
bool command_step(struct call *call, struct error *error);
bool command_harness(struct call *call, struct error *error);
bool command_worker(struct call *call, struct error *error);

// The parts of `gen` and `harness` that `run` is made of.
bool gen_folder(struct call *call, bool resume, struct plan *plan, struct error *error);
bool harness_begin_round(struct call *call, const char *folder, bool afresh, struct error *error);
bool harness_report(struct call *call, const struct plan *plan, bool built, struct error *error);
