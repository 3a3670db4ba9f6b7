// The GPU that the runs use: the first one that CUDA_VISIBLE_DEVICES leaves.
#pragma once
#include "harness/run/run.h"
#include "harness/run/worker.h"

struct gpu {
    const char *absent; // why nothing can run on a GPU, or NULL
    bool lost;          // it was there, and stopped answering
    const char *name;
    const char *uuid;
    const char *driver;
    int cuda; // the driver's CUDA version: 13000 for 13.0
    int arch;
    // Stays alive to read the clocks. While it holds the driver open, each program starts about a third faster.
    struct worker monitor;
};

// Having no GPU is no error.
void gpu_open(struct arena *arena, struct gpu *gpu);
void gpu_close(struct gpu *gpu);
// Has a new process do a little work on the GPU, and marks it lost if that fails.
void gpu_check(struct arena *arena, struct gpu *gpu);
void gpu_read_clocks(struct arena *arena, struct gpu *gpu, struct run *run);
// Whether the driver writes failed calls to CUDA_LOG_FILE.
bool gpu_logs_errors(const struct gpu *gpu);
