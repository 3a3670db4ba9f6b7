// Makes one run, and records it.
#pragma once
#include "harness/drive/night.h"

struct order perform_order(const struct trial *trial, const struct entrant *entrant, enum role role, double limit);
// After a kill, or an error that could be the GPU's own, checks that the GPU still answers.
bool perform_run(struct arena *arena, struct night *night, const struct program *program, const struct order *order,
                 struct run *run, struct error *error);
// Appends a run to the journal, and to its program.
bool perform_record(struct night *night, struct program *program, const struct run *run, struct error *error);
