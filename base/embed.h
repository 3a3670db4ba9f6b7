// Files that are built into the tool, so that it works wherever it is copied.
#pragma once
#include "base/text.h"

// Defines `static struct bytes name(void)`. The assembler looks for the file in the source root and the build folder.
#define EMBED(name, file)                                                                 \
    __asm__(".pushsection .rodata\n"                                                      \
            ".balign 16\n" #name "_start: .incbin \"" file "\"\n" #name "_end: .byte 0\n" \
            ".popsection");                                                               \
    extern const char name##_start[] __attribute__((visibility("hidden")));               \
    extern const char name##_end[] __attribute__((visibility("hidden")));                 \
    static struct bytes name(void)                                                        \
    {                                                                                     \
        return (struct bytes){name##_start, (size_t)(name##_end - name##_start)};         \
    }
