// Changes of verdict. Where a case is known to race, a change counts only if the counts of its runs rule out luck.
#include "harness/judge/statistics.h"
#include "harness/report/compare/parts.h"
#include "harness/report/text/phrases.h"

#include <math.h>

// How often a whole comparison of unchanged, racing programs may report a regression.
static const double FALSE_ALARMS = 0.001;

// What is known of a case as a whole.
struct race_history {
    bool had[VERDICT_COUNT];   // in the old record
    bool raced[VERDICT_COUNT]; // the ways in which its flaky variants failed there
    bool races[VERDICT_COUNT]; // likewise in the new one
    double level;              // the significance level of one test
    bool race_is_new;
};

static struct run_counts runs_of(const struct result_row *result)
{
    enum { MAX_RUNS = 1000 * 1000 };
    double all = fmin(MAX_RUNS, fmax(0, result->runs));
    return (struct run_counts){all, fmin(all, fmax(0, result->failures) + (double)result->reordered_runs)};
}

// A program that ran for several variants is counted once.
static void pool(const struct result_row *result, struct run_counts *sum)
{
    struct run_counts own = *result->same_as ? (struct run_counts){0} : runs_of(result);
    sum->all += own.all;
    sum->failed += own.failed;
}

static struct race_history history_of(const struct changes *changes, const struct case_pair *pair, double level)
{
    struct race_history history = {.level = level};
    for (size_t i = 0; i < pair->old->results.count; i++) {
        const struct result_row *old = pair->old->results.at[i];
        history.had[old->verdict] = true;
        history.raced[old->run_verdict] |= old->verdict == VERDICT_FLAKY;
    }
    struct run_counts before = {0};
    struct run_counts after = {0};
    for (size_t i = 0; i < pair->new->results.count; i++) {
        const struct result_row *old = changes_old_result(changes, pair, i);
        const struct result_row *new = pair->new->results.at[i];
        history.races[new->run_verdict] |= new->verdict == VERDICT_FLAKY;
        if (old->verdict == VERDICT_OK && (new->verdict == VERDICT_OK || new->verdict == VERDICT_FLAKY)) {
            pool(old, &before);
            pool(new, &after);
        }
    }
    history.race_is_new = !history.had[VERDICT_FLAKY] && statistics_chance_of(after, before) < level;
    return history;
}

static bool same_way(enum verdict a, enum verdict b)
{
    // A race that ruins a result may or may not trip the program's own check, and one that blocks may or may not print.
    bool results = (a == VERDICT_WRONG || a == VERDICT_DIFFERS) && (b == VERDICT_WRONG || b == VERDICT_DIFFERS);
    bool kills = verdict_is_out_of_time(a) && verdict_is_out_of_time(b);
    bool unknown = (a == VERDICT_FLAKY || b == VERDICT_FLAKY) && a != VERDICT_BUILD_ERROR && b != VERDICT_BUILD_ERROR;
    return a == b || results || kills || unknown;
}

static bool among_ways(const bool *ways, enum verdict way)
{
    bool found = false;
    for (enum verdict other = 0; verdict_fails(other); other++)
        found |= ways[other] && same_way(way, other);
    return found;
}

// Between two different verdicts of a variant that ran, or failed to build, both times.
static enum change_kind kind_between(const struct result_row *old, const struct result_row *new,
                                     const struct race_history *history)
{
    bool worse = statistics_chance_of(runs_of(new), runs_of(old)) < history->level;
    bool better = statistics_chance_of(runs_of(old), runs_of(new)) < history->level;
    if (old->verdict == VERDICT_OK && new->verdict == VERDICT_FLAKY)
        return history->race_is_new || (worse && !history->had[VERDICT_FLAKY]) ? CHANGE_NEW_FAILURE : CHANGE_FLAKY;
    if (new->verdict == VERDICT_OK) {
        bool races = among_ways(history->raced, old->run_verdict) || among_ways(history->races, old->run_verdict);
        return better || !races ? CHANGE_FIXED : CHANGE_FLAKY;
    }
    if (old->verdict == VERDICT_OK || old->verdict == VERDICT_FLAKY)
        return worse || !among_ways(history->raced, new->run_verdict) ? CHANGE_NEW_FAILURE : CHANGE_FLAKY;
    bool flaky = new->verdict == VERDICT_FLAKY &&same_way(old->run_verdict, new->run_verdict);
    return flaky ? CHANGE_FLAKY : CHANGE_OTHER_FAILURE;
}

static enum change_kind kind_of(const struct result_row *old, const struct result_row *new,
                                const struct race_history *history)
{
    if (old->verdict != VERDICT_NOT_RUN)
        return new->verdict == VERDICT_NOT_RUN ? CHANGE_NO_LONGER_RUNS : kind_between(old, new, history);
    // One more variant that fails as others did before is no regression.
    if (verdict_fails(new->verdict) && !history->had[new->verdict] && !among_ways(history->raced, new->run_verdict))
        return CHANGE_NEW_FAILURE;
    return old->exists ? CHANGE_NOW_RUNS : CHANGE_ADDED;
}

static void add_change(struct changes *changes, const struct case_pair *pair, const struct result_row *old,
                       const struct result_row *new, enum change_kind kind)
{
    struct change change = {
        kind, false, pair, new->variant, "", old->verdict_name, new->verdict_name, .detail = new->detail};
    if (kind == CHANGE_NEW_FAILURE)
        change.regression = !new->known;
    if (kind == CHANGE_OTHER_FAILURE)
        change.regression = !new->known && (old->known || new->verdict == VERDICT_BUILD_ERROR);
    if (kind == CHANGE_NO_LONGER_RUNS)
        change.regression = !new->other_gpu;
    if (kind == CHANGE_FIXED)
        change.detail = text_format(changes->arena, "was: %s", old->detail);
    if (kind == CHANGE_FLAKY)
        change.detail = text_format(changes->arena, "failed %d of %d runs, now %d of %d", old->failures, old->runs,
                                    new->failures, new->runs);
    if (new->known)
        change.detail = text_format(changes->arena, "known: %s", change.detail);
    changes_add(changes, change);
}

static void compare_case(struct changes *changes, const struct case_pair *pair, double level)
{
    struct race_history history = history_of(changes, pair, level);
    for (size_t i = 0; i < pair->new->results.count; i++) {
        const struct result_row *old = changes_old_result(changes, pair, i);
        const struct result_row *new = pair->new->results.at[i];
        changes->never_ran += old->exists && old->verdict == VERDICT_NOT_RUN && new->verdict == VERDICT_NOT_RUN;
        changes->still_failing += verdict_fails(old->verdict) && verdict_fails(new->verdict);
        if (!old->exists || old->verdict != new->verdict)
            add_change(changes, pair, old, new, kind_of(old, new, &history));
    }
    for (size_t i = 0; i < pair->old->results.count; i++)
        if (!pair->results.taken[i])
            changes_add(changes,
                        (struct change){CHANGE_GONE, .pair = pair, .variant = pair->old->results.at[i]->variant,
                                        .old = pair->old->results.at[i]->verdict_name});
}

void changes_of_verdicts(struct changes *changes)
{
    size_t flaky = 0;
    for (size_t p = 0; p < changes->pairs.count; p++)
        flaky += phrase_count(changes->pairs.at[p].old, 1).verdicts[VERDICT_FLAKY] +
                 phrase_count(changes->pairs.at[p].new, 1).verdicts[VERDICT_FLAKY];
    for (size_t p = 0; p < changes->pairs.count; p++)
        compare_case(changes, &changes->pairs.at[p], FALSE_ALARMS / fmax(1, (double)flaky));
}
