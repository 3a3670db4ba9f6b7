#include "harness/report/ticket/wording.h"

#include "base/text.h"

static const struct wording {
    const char *kind;
    const char *expected;
    const char *failure;
} WORDINGS[] = {
    {"hang", "the program ends by itself", "hangs"},
    {"timeout", "the program ends within the time limit", "is still at work when its time is up"},
    {"crash", "the program runs to its end", "crashes"},
    {"cuda_error", "every CUDA call and launch succeeds", "gets a CUDA error"},
    {"wrong", "the program passes its checks", "fails a check"},
    {"differs", "the results do not depend on the flags", "gives other results than the reference"},
    {"flaky", "every run of one binary ends the same way", "fails only now and then"},
    {"build_error", "the program builds", "does not build"},
    {"unstable", "every run of one binary gives the same results", NULL},
    {"slow", "the flags cost no GPU time", NULL},
    {"endless_loop", "every loop in the machine code has an exit", NULL},
    {"hoisted_load", "a loop that polls memory reads it in every round", NULL},
    {"removed_wait", "a loop that waits for a value in memory stays in the machine code", NULL},
    {"spills", "the kernel keeps its values in registers", NULL},
    {"split_access", "a wide load or store stays one instruction", NULL},
    {"too_many_registers", "the kernel uses few enough registers to be launched", NULL},
    {"uncoalesced", "the threads of a warp share their memory transactions", NULL},
};

const char *wording_expected(const char *kind)
{
    for (size_t i = 0; i < COUNT_OF(WORDINGS); i++)
        if (text_equal(kind, WORDINGS[i].kind))
            return WORDINGS[i].expected;
    return "the program is free of what follows";
}

const char *wording_failure(const char *verdict)
{
    for (size_t i = 0; i < COUNT_OF(WORDINGS); i++)
        if (text_equal(verdict, WORDINGS[i].kind) && WORDINGS[i].failure)
            return WORDINGS[i].failure;
    return "fails";
}
