// A report's folder: who may use it, and which round of measurement it is in.
#pragma once
#include "base/text.h"

// Runs are reused only within a round.
struct round {
    long number; // 0 before the first
    bool finished;
};

// Makes the folder and keeps other commands out of it until this process ends. Refuses one that holds files of the
// tool's names which the tool did not write.
bool folder_claim(struct arena *arena, const char *folder, struct error *error);
// The lock alone, with no regard for Slurm's jobs. `arena` lasts as long as the command.
bool folder_lock(struct arena *arena, const char *folder, struct error *error);
struct round folder_round(struct arena *arena, const char *folder);
bool folder_set_round(struct arena *arena, const char *folder, struct round round, struct error *error);
