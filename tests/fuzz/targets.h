// The fuzz targets. They are headers, so that libFuzzer's program and the unit test are built from the same functions.
#pragma once
#include "tests/fuzz/compare.h"
#include "tests/fuzz/conditions.h"
#include "tests/fuzz/disassembly.h"
#include "tests/fuzz/dry_run.h"
#include "tests/fuzz/journal.h"
#include "tests/fuzz/lesser.h"
#include "tests/fuzz/params.h"

static const struct target {
    const char *name; // also of its folder in tests/data/fuzz/
    void (*run)(struct probe *probe);
} TARGETS[] = {
    {"conditions", fuzz_conditions},   {"params", fuzz_params},   {"dry_run", fuzz_dry_run}, {"compare", fuzz_compare},
    {"disassembly", fuzz_disassembly}, {"journal", fuzz_journal}, {"lesser", fuzz_lesser},
};

// Returns the requirement that the input breaks, or NULL.
static inline const char *target_try(const struct target *target, struct arena *arena, const void *data, size_t size)
{
    struct probe probe = {arena, {text_slice(arena, data, size), size}, NULL};
    target->run(&probe);
    return probe.broken;
}
