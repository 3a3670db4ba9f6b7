#include "harness/drive/waves.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "gen/growth.h"
#include "harness/drive/compile.h"
#include "harness/drive/pass.h"
#include "harness/explain/fill.h"

#include <math.h>

// A wave that the deadline cuts off while it is being built is lost, so none is to take more than half the time left.
enum { FIRST_REACH = 8, MOST_GROWTH = 4, MOST_FILLS = 24, MOST_EXTRAS = 5000 };

struct waves {
    struct arena *arena;
    struct plan *plan;
    struct growth growth;
    struct map *asked; // by case
    size_t fills;
};

static size_t most_variants(const struct plan *plan)
{
    size_t most = 0;
    for (size_t c = 0; c < plan->cases.count; c++)
        most = plan->cases.at[c].variants.count > most ? plan->cases.at[c].variants.count : most;
    return most;
}

bool waves_generate(struct arena *arena, const char *folder, const struct growth *growth, struct error *error)
{
    struct command command = {STRINGS(arena, "flagmatrix", "refresh", folder), "/proc/self/exe",
                              STRINGS(arena, WAVES_VARIABLE "=1", COMPILE_FRESH_VARIABLE), .merge_errors = true};
    struct process refresh;
    if (!growth_save(arena, folder, growth, error) || !process_run(arena, &command, INFINITY, &refresh, error))
        return false;
    return process_succeeded(&refresh) ||
           error_tool(error, "the next variants could not be generated: %s", process_output(&refresh));
}

static bool build(struct waves *waves, struct error *error)
{
    struct plan grown;
    const char *folder = waves->plan->folder;
    if (!waves_generate(waves->arena, folder, &waves->growth, error) ||
        !plan_load(waves->arena, folder, &grown, error) || !compile_variants(waves->arena, &grown, error))
        return false;
    *waves->plan = grown;
    return true;
}

static void add_extras(struct waves *waves, const struct trial *trial, struct map *asked)
{
    struct arena *arena = waves->arena;
    variant_list variants = trial->test->variants;
    wish_list wishes = {0};
    enum side *sides = ARENA_NEW(arena, enum side, variants.count);
    // No flag is blamed for a race.
    for (enum verdict verdict = 0; verdict < VERDICT_FLAKY; verdict++)
        if (finding_sides(trial, verdict, sides))
            fill_around(arena, variants, sides, asked, &wishes);
    for (size_t i = 0; i < wishes.count; i++)
        vec_push(arena, &waves->growth.extras, (struct extra){trial->test->name, wishes.at[i]});
}

static bool run(struct waves *waves, struct pool *pool, bool fill, struct error *error)
{
    struct arena arena = {0};
    // Under a budget any wave may be the last, and so each is explained.
    struct night night = {&arena, waves->plan, pool, .verdicts_only = waves->plan->settings.budget <= 0};
    bool ok = night_open(&night, "", error) && pass_make(&night, true, error);
    for (size_t c = 0; ok && fill && !interrupt_pending() && c < night.report.outcomes.count; c++)
        add_extras(waves, &night.report.outcomes.at[c]->trial, &waves->asked[c]);
    night_close(&night);
    // What the pass has said of a GPU outlives it.
    for (struct gpu *gpu = pool->gpus.at; gpu < pool->gpus.at + pool->gpus.count; gpu++)
        gpu->absent = gpu->absent ? text_copy(waves->arena, gpu->absent) : NULL;
    arena_free(&arena);
    return ok;
}

static size_t next_reach(size_t reach, size_t before, double seconds, double deadline)
{
    double affordable = (double)(reach - before) * (deadline - clock_calendar()) / 2 / fmax(seconds, 1e-3);
    return reach + (size_t)fmax(FIRST_REACH, fmin(affordable, (MOST_GROWTH - 1) * (double)reach));
}

static bool grow_in_rank(struct waves *waves, struct pool *pool, double deadline, struct error *error)
{
    size_t all = most_variants(waves->plan);
    // On a cluster, the job that built has chosen the first wave.
    size_t reach = waves->plan->settings.slurm && waves->growth.reach ? waves->growth.reach : FIRST_REACH;
    for (size_t before = 0; before < all && !interrupt_pending();) {
        double started = clock_now();
        waves->growth.reach = reach;
        if (!build(waves, error) || (pool && reach < all && !run(waves, pool, false, error)))
            return false;
        reach = next_reach(reach, before, clock_now() - started, deadline);
        before = waves->growth.reach;
    }
    return true;
}

static bool fill_in(struct waves *waves, struct pool *pool, struct error *error)
{
    waves->asked = ARENA_NEW(waves->arena, struct map, waves->plan->cases.count);
    for (size_t c = 0; c < waves->plan->cases.count; c++) {
        waves->asked[c].arena = waves->arena;
        for (size_t i = 0; i < waves->growth.extras.count; i++)
            if (text_equal(waves->growth.extras.at[i].test, waves->plan->cases.at[c].name))
                map_put(&waves->asked[c], strings_join(waves->arena, waves->growth.extras.at[i].choices, " "), waves);
    }
    while (!interrupt_pending()) {
        size_t before = waves->growth.extras.count;
        if (!run(waves, pool, true, error))
            return false;
        if (waves->growth.extras.count == before)
            break;
        if (waves->fills++ == MOST_FILLS || waves->growth.extras.count > MOST_EXTRAS) {
            vec_push(waves->arena, &waves->plan->notices,
                     "--pairwise gave up filling in, so a condition may be wrong for variants that were not tried");
            break;
        }
        if (!build(waves, error))
            return false;
    }
    return true;
}

bool waves_run(struct arena *arena, struct plan *plan, struct pool *pool, double deadline, struct error *error)
{
    struct waves waves = {arena, plan, growth_load(arena, plan->folder)};
    bool ok = (plan->settings.budget <= 0 || grow_in_rank(&waves, pool, deadline, error)) &&
              (!plan->settings.pairwise || !pool || fill_in(&waves, pool, error));
    return ok || interrupt_pending();
}
