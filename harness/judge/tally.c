#include "harness/judge/tally.h"

#include <math.h>

// Of each kind of run, the first ones with new outputs are kept too: the reference learns from them what varies.
enum { MOST_OF_A_KIND = TALLY_AFTER + REFERENCE_MOST_RUNS };
// A median gains little from more.
enum { MOST_WALLS = 1000 };

// Equal in all that judging, scheduling and explaining read of a check, but for its outputs and its times.
static bool ended_alike(const struct trial *trial, const struct run *a, const struct run *b)
{
    bool same_end =
        a->ending == ENDING_KILLED
            ? a->limit_s == b->limit_s && !*a->proof == !*b->proof && run_made_progress(a) == run_made_progress(b)
            : a->status == b->status && judge_overran(trial, a) == judge_overran(trial, b);
    return a->role == b->role && a->ending == b->ending && same_end && strings_equal(a->errors, b->errors) &&
           strings_equal(a->probe_errors, b->probe_errors) && isnan(a->gpu_ms) == isnan(b->gpu_ms) &&
           !*a->guard == !*b->guard && text_equal(a->site, b->site);
}

static const struct run *find_twin(const struct trial *trial, const struct program *program, const struct run *run)
{
    for (size_t i = 0; i < program->runs.count; i++) {
        const struct run *kept = program->runs.at[i];
        if (text_equal(kept->out, run->out) && text_equal(kept->err, run->err) &&
            strings_equal(kept->files, run->files) && ended_alike(trial, kept, run))
            return kept;
    }
    return NULL;
}

static struct tally *tally_of(struct arena *arena, struct program *program, const struct run *like)
{
    for (size_t i = 0; i < program->tallies.count; i++)
        if (program->tallies.at[i].like == like)
            return &program->tallies.at[i];
    vec_push(arena, &program->tallies, (struct tally){like});
    return &program->tallies.at[program->tallies.count - 1];
}

static bool is_kin(struct judge *judge, const struct program *program, const struct run *kept, const struct run *run,
                   enum verdict verdict)
{
    return ended_alike(judge->trial, kept, run) && judge_run(judge, program, kept) == verdict;
}

// For a run with new outputs; NULL while few of its kind are kept.
static struct tally *tally_of_kind(struct arena *arena, struct judge *judge, struct program *program,
                                   const struct run *run)
{
    enum verdict verdict = judge_glance(judge, program, run);
    for (size_t i = 0; i < program->tallies.count; i++)
        if (program->tallies.at[i].mixed && is_kin(judge, program, program->tallies.at[i].like, run, verdict))
            return &program->tallies.at[i];
    for (size_t i = 0, kin = 0; i < program->runs.count; i++) {
        if (is_kin(judge, program, program->runs.at[i], run, verdict) && ++kin == MOST_OF_A_KIND) {
            struct tally *tally = tally_of(arena, program, program->runs.at[i]);
            tally->mixed = true;
            return tally;
        }
    }
    return NULL;
}

void tally_keep(struct arena *arena, struct program *program, const struct run *run)
{
    run_list_keep(arena, run->role > ROLE_TIME ? &program->aids : &program->runs, run);
}

bool tally_add(struct arena *arena, struct judge *judge, struct program *program, const struct run *run)
{
    struct tally *tally = NULL;
    if (run->role == ROLE_CHECK && trial_count_role(program, ROLE_CHECK) >= TALLY_AFTER) {
        const struct run *twin = find_twin(judge->trial, program, run);
        tally = twin ? tally_of(arena, program, twin) : tally_of_kind(arena, judge, program, run);
    }
    if (!tally) {
        tally_keep(arena, program, run);
        return true;
    }
    tally->count++;
    tally->longest_ms = fmax(tally->longest_ms, run->wall_ms);
    if (program->tallied_walls.count < MOST_WALLS && judge_counts(judge->trial, program, run))
        vec_push(arena, &program->tallied_walls, run->wall_ms);
    return false;
}
