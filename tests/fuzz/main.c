// libFuzzer's entry point. The variable FUZZ_TARGET names the target.
#include "tests/fuzz/targets.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct target *chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        if (text_equal(TARGETS[i].name, name))
            return &TARGETS[i];
    fputs("set FUZZ_TARGET to the name of a folder in tests/data/fuzz/\n", stderr);
    _exit(STATUS_INPUT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct target *target;
    target = target ? target : chosen_target();
    struct arena arena = {0};
    const char *broken = target_try(target, &arena, data, size);
    if (broken) {
        fprintf(stderr, "BROKEN: %s\n", broken);
        abort();
    }
    arena_free(&arena);
    return 0;
}
