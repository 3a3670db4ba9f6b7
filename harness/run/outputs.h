// What runs printed and wrote. Each different text is kept once, in the report's outputs/ folder, named by its hash.
#pragma once
#include "base/map.h"
#include "harness/run/run.h"

bool outputs_put(struct arena *arena, const char *report_folder, struct bytes data, const char **hash,
                 struct error *error);
// Empty for the hash "", and for a file that is gone.
struct bytes outputs_get(struct arena *arena, const char *report_folder, const char *hash);
// Keeps what a process printed, as the run's out and err.
bool outputs_put_streams(struct arena *arena, const char *report_folder, const struct process *process, struct run *run,
                         struct error *error);
// Whether all the outputs of a run are there, and undamaged. `seen` remembers them between calls.
bool outputs_intact(const char *report_folder, const struct run *run, struct map *seen);
// The hash in one of a run's `files`.
const char *outputs_hash_of(const char *file);
