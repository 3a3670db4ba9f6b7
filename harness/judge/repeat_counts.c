// Decides whether a check is kept or only counted, for drive/run_history.c.
#include "harness/judge/repeat_counts.h"

#include "harness/judge/clock_test.h"

#include <math.h>

// A median gains little from more.
enum { MAX_WALL_TIMES = 1000 };

// Equal in all that judging, scheduling and explaining read of a check, but for its outputs and its times.
static bool ended_alike(const struct case_state *state, const struct run *a, const struct run *b)
{
    bool same_end =
        a->ending == ENDING_KILLED
            ? a->limit_s == b->limit_s && !*a->proof == !*b->proof && run_made_progress(a) == run_made_progress(b)
            : a->status == b->status && judge_overran(state, a) == judge_overran(state, b);
    return a->role == b->role && a->ending == b->ending && same_end && strings_equal(a->errors, b->errors) &&
           strings_equal(a->probe_errors, b->probe_errors) && isnan(a->gpu_ms) == isnan(b->gpu_ms) &&
           a->test_result == b->test_result && a->reach == b->reach && !*a->guard == !*b->guard &&
           text_equal(a->host_gpu_id, b->host_gpu_id);
}

static const struct run *find_identical(const struct case_state *state, const struct run_group *group,
                                        const struct run *run)
{
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *kept = group->runs.at[i];
        if (runs_have_equal_outputs(kept, run) && ended_alike(state, kept, run))
            return kept;
    }
    return NULL;
}

static struct repeat_count *repeat_counts_of(struct arena *arena, struct run_group *group, const struct run *like)
{
    for (size_t i = 0; i < group->repeat_counts.count; i++)
        if (group->repeat_counts.at[i].like == like)
            return &group->repeat_counts.at[i];
    vec_push(arena, &group->repeat_counts, (struct repeat_count){like});
    return &group->repeat_counts.at[group->repeat_counts.count - 1];
}

// Any group may become the reference, so a clean run with new outputs is kept while the reference would learn from it.
static bool adds_variation(struct judge *judge, const struct run_group *group, const struct run *run)
{
    struct arena scratch = {0};
    run_list clean = {0};
    for (size_t i = 0; i < group->runs.count; i++)
        if (judge_run(judge, group, group->runs.at[i]).clean)
            vec_push(&scratch, &clean, group->runs.at[i]);
    vec_push(&scratch, &clean, run);
    bool teaches = reference_needs_last(clean);
    arena_free(&scratch);
    return teaches;
}

// The count for a run whose outputs no kept run has; NULL if the run must be kept itself.
static struct repeat_count *find_mixed_count(struct arena *arena, struct judge *judge, struct run_group *group,
                                             const struct run *run)
{
    struct run_verdict seen = judge_run_uncached(judge, group, run);
    if (seen.surprises || (seen.clean && adds_variation(judge, group, run)))
        return NULL;
    for (size_t i = 0; i < group->runs.count; i++) {
        const struct run *kept = group->runs.at[i];
        if (!ended_alike(judge->state, kept, run))
            continue;
        struct run_verdict known = judge_run(judge, group, kept);
        if (known.verdict != seen.verdict || known.reordered != seen.reordered)
            continue;
        struct repeat_count *counted = repeat_counts_of(arena, group, kept);
        counted->basis = counted->mixed ? counted->basis : judge_basis(judge);
        counted->mixed = true;
        return counted;
    }
    return NULL;
}

void repeat_counts_keep(struct arena *arena, struct run_group *group, const struct run *run)
{
    run_list_keep(arena, role_is_diagnostic(run->role) ? &group->diagnostic_runs : &group->runs, run);
}

void repeat_counts_add(struct arena *arena, struct judge *judge, struct run_group *group, const struct run *run)
{
    struct repeat_count *counted = NULL;
    if (run->role == ROLE_CHECK && run_group_count_role(group, ROLE_CHECK) >= MAX_KEPT_CHECKS) {
        const struct run *identical = find_identical(judge->state, group, run);
        counted = identical ? repeat_counts_of(arena, group, identical) : find_mixed_count(arena, judge, group, run);
    }
    if (!counted) {
        repeat_counts_keep(arena, group, run);
        return;
    }
    counted->count++;
    counted->longest_ms = fmax(counted->longest_ms, run->wall_ms);
    if (group->counted_walls.count < MAX_WALL_TIMES && judge_counts(judge->state, group, run))
        vec_push(arena, &group->counted_walls, run->wall_ms);
}

bool repeat_counts_is_stale(const struct judge *judge, const struct run_group *group)
{
    for (size_t i = 0; i < group->repeat_counts.count; i++)
        if (group->repeat_counts.at[i].mixed && !hash_equal(group->repeat_counts.at[i].basis, judge_basis(judge)))
            return true;
    return false;
}

void repeat_counts_clear(struct run_group *group)
{
    static const struct run_group EMPTY;
    group->runs = EMPTY.runs;
    group->repeat_counts = EMPTY.repeat_counts;
    group->counted_walls = EMPTY.counted_walls;
}
