#include "harness/code/sass/access.h"

#include "harness/code/sass/instruction.h"

static const struct {
    const char *name;
    enum sass_action action;
    enum sass_space space;
} ACCESSES[] = {
    {"LD", SASS_LOAD, SASS_GENERIC},     {"LDG", SASS_LOAD, SASS_GLOBAL},     {"LDGSTS", SASS_LOAD, SASS_GLOBAL},
    {"LDS", SASS_LOAD, SASS_SHARED},     {"LDL", SASS_LOAD, SASS_LOCAL},      {"ST", SASS_STORE, SASS_GENERIC},
    {"STG", SASS_STORE, SASS_GLOBAL},    {"STS", SASS_STORE, SASS_SHARED},    {"STL", SASS_STORE, SASS_LOCAL},
    {"ATOM", SASS_ATOMIC, SASS_GENERIC}, {"ATOMG", SASS_ATOMIC, SASS_GLOBAL}, {"ATOMS", SASS_ATOMIC, SASS_SHARED},
    {"RED", SASS_ATOMIC, SASS_GENERIC},  {"REDG", SASS_ATOMIC, SASS_GLOBAL},
};

static unsigned access_bits(const struct sass_instruction *instruction)
{
    static const struct {
        const char *modifier;
        unsigned bits;
    } WIDTHS[] = {{"U8", 8},   {"S8", 8},   {"U16", 16}, {"S16", 16},  {"64", 64},
                  {"U64", 64}, {"S64", 64}, {"F64", 64}, {"128", 128}, {"256", 256}};
    for (size_t i = 0; i < COUNT_OF(WIDTHS); i++)
        if (sass_has_modifier(instruction, WIDTHS[i].modifier))
            return WIDTHS[i].bits;
    return 32;
}

struct sass_access sass_access(const struct sass_instruction *instruction)
{
    for (size_t i = 0; i < COUNT_OF(ACCESSES); i++)
        if (text_equal(instruction->name, ACCESSES[i].name) && !sass_does_nothing(instruction))
            return (struct sass_access){ACCESSES[i].action, ACCESSES[i].space, access_bits(instruction)};
    return (struct sass_access){SASS_NO_ACCESS};
}

bool sass_access_may_be_global(struct sass_access access, enum sass_action action)
{
    return access.action == action && (access.space == SASS_GLOBAL || access.space == SASS_GENERIC);
}
