#include "harness/code/sass/frame.h"

enum { STACK_POINTER = SASS_R + 1 };

static struct sass_registers pointers_after(const struct sass_node *node, struct sass_registers pointers)
{
    if (node->effects.kind == SASS_PURE && sass_registers_meet(&pointers, &node->effects.reads))
        sass_registers_join(&pointers, &node->effects.writes);
    else if (!*node->instruction->guard)
        sass_registers_remove(&pointers, &node->effects.writes);
    sass_registers_add(&pointers, STACK_POINTER, 1);
    return pointers;
}

const bool *sass_frame_users(struct arena *arena, const struct sass_flow *flow)
{
    struct arena scratch = {0};
    struct sass_registers *pointers = ARENA_NEW(&scratch, struct sass_registers, flow->count);
    bool *users = ARENA_NEW(arena, bool, flow->count);
    sass_registers_add(&pointers[0], STACK_POINTER, 1);
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < flow->count; i++) {
            const struct sass_node *node = &flow->nodes[i];
            struct sass_registers after = pointers_after(node, pointers[i]);
            users[i] = sass_registers_meet(&pointers[i], &node->effects.reads);
            for (size_t j = 0; node->reachable && j < node->next.count; j++)
                again |= sass_registers_join(&pointers[node->next.at[j]], &after) && node->next.at[j] <= i;
        }
    }
    arena_free(&scratch);
    return users;
}
