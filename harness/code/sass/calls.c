#include "harness/code/sass/calls.h"

const struct sass_function *sass_callee(const struct sass *sass, const struct sass_instruction *instruction)
{
    // In "CALL.REL R2 `(f)" the name is only the base to which the register is added.
    bool named = instruction->target && text_equal(instruction->name, "CALL") && instruction->operands.count &&
                 instruction->operands.at[instruction->operands.count - 1][0] == '`';
    return named ? sass_function(sass, instruction->target) : NULL;
}

sass_functions sass_reached(struct arena *arena, const struct sass *sass, const struct sass_function *start)
{
    const struct sass_function *first = sass->functions.at, *end = first + sass->functions.count;
    bool *seen = ARENA_NEW(arena, bool, sass->functions.count);
    sass_functions reached = {0};
    for (const struct sass_function *at = start; at < end && at->section == start->section; at++) {
        vec_push(arena, &reached, at);
        seen[at - first] = true;
        if (!start->kernel)
            break;
    }
    for (size_t i = 0; i < reached.count; i++) {
        const struct sass_function *function = reached.at[i];
        for (size_t j = 0; j < function->instructions.count; j++) {
            const struct sass_function *callee = sass_callee(sass, &function->instructions.at[j]);
            if (callee && !seen[callee - first]) {
                seen[callee - first] = true;
                vec_push(arena, &reached, callee);
            }
        }
    }
    return reached;
}
