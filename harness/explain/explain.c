// The order of explaining: verdicts are settled, each failure is taken apart into its faults, the variants that pass
// are timed, and the finders of other kinds follow.
#include "harness/explain/explain.h"

#include "base/clock.h"
#include "harness/explain/cause.h"
#include "harness/explain/coalescing.h"
#include "harness/explain/failure_steps.h"
#include "harness/explain/patch.h"
#include "harness/explain/registers.h"
#include "harness/explain/rounding.h"
#include "harness/explain/sass_findings.h"
#include "harness/explain/small_launch.h"
#include "harness/explain/speed.h"

// A kill costs a whole time limit, so it is repeated less often.
enum { PAIR_RUNS = 4, PAIR_KILLS = 2, MAX_ROUNDS = 3 };

static void demand_runs(struct arena *arena, run_demands *demands, const struct run_group *group)
{
    size_t runs = verdict_is_out_of_time(group->judgement.verdict) ? PAIR_KILLS : PAIR_RUNS;
    if (group->counted < runs && !group->skip_reason)
        vec_push(arena, demands, (struct run_demand){group, .runs = runs});
}

// A race can look like the effect of a flag, so each finding's pair runs a few more times. If that shows a race, the
// verdicts change, and the pairs are chosen again.
static void settle_verdicts(struct explainer *explainer, finding_list *findings)
{
    for (int round = 0;; round++) {
        *findings = (finding_list){0};
        findings_of_verdicts(explainer->arena, explainer->state, findings);
        run_demands demands = {0};
        for (const struct finding *finding = findings->at;
             finding < findings->at + findings->count && round < MAX_ROUNDS; finding++) {
            if (finding->good == NO_VARIANT || finding->verdict == VERDICT_BUILD_ERROR)
                continue;
            demand_runs(explainer->arena, &demands, explainer->state->variants[finding->good].group);
            demand_runs(explainer->arena, &demands, explainer->state->variants[finding->bad].group);
        }
        if (!demands.count)
            return;
        explainer->run_more(explainer, demands.at, demands.count);
    }
}

// Each adds findings that are no verdict.
static void (*const FINDERS[])(struct explainer *explainer, finding_list *findings) = {
    sass_findings_find, speed_find, registers_find, coalescing_find, rounding_find,
};

// A crowded screen shows only a finding's first observation, and that should be the one with the source line.
static void lead_with_place(struct finding *finding)
{
    struct observation *all = finding->observations.at;
    for (size_t i = 0; i < finding->observations.count; i++) {
        struct observation observation = all[i];
        if (observation.at_finding) {
            memmove(all + 1, all, i * sizeof *all);
            all[0] = observation;
            return;
        }
    }
}

// What follows once the place is told: the ticket's launch, and the patch in the time that is left. Returns what
// patch_verify does, or NULL if there is no patch.
static const bool *finish(struct explainer *explainer, struct finding *finding, bool masked)
{
    double started = clock_now() - finding->seconds;
    explainer->deadline = started + failure_steps_seconds(explainer);
    if (explainer->tell_place)
        explainer->tell_place(explainer, finding);
    small_launch_make(explainer, finding);
    const bool *still_fails = finding->patch.sources.count ? patch_verify(explainer, finding, masked) : NULL;
    if (finding->no_time.count)
        finding_add(explainer->arena, finding,
                    text_format(explainer->arena, "in %.3g s there was no time for %s; --explain-time buys more",
                                explainer->deadline - started, strings_join(explainer->arena, finding->no_time, ", ")));
    explainer->deadline = 0;
    finding->seconds = clock_now() - started;
    lead_with_place(finding);
    return still_fails;
}

// A further fault is looked for in the time that the last finding has left, and which of the two pays depends on
// whether it is found. `next` gets what the steps make of it.
static bool is_further_fault(struct explainer *explainer, struct finding *next, finding_list found)
{
    struct finding *last = &found.at[found.count - 1];
    next->seconds = last->seconds;
    if (last->seconds >= failure_steps_seconds(explainer))
        return false;
    *next = failure_steps_take(explainer, *next);
    bool further = (next->taken_symbols.count ? next->mask.kernels.count > 0 : next->line > 0) &&
                   finding_is_elsewhere(next, found);
    if (further)
        next->seconds -= last->seconds;
    else
        last->seconds = next->seconds;
    return further;
}

// One failure may have several faults: in other kernels of the same variants, or in variants that the first fault's
// patch or condition leaves out. Each that has a place of its own becomes a finding.
static void explain_failure(struct explainer *explainer, const struct finding *failure, finding_list *findings)
{
    enum { MAX_FAULTS = 3 };
    struct arena *arena = explainer->arena;
    finding_list found = {0};
    struct finding last = failure_steps_take(explainer, *failure);
    vec_push(arena, &found, last);
    for (int tries = 1; tries < MAX_FAULTS && last.more_kernels && !cause_is_arithmetic(&last); tries++) {
        struct finding next = *failure;
        strings_extend(arena, &next.taken_symbols, last.taken_symbols);
        strings_extend(arena, &next.taken_symbols, last.symbols);
        if (is_further_fault(explainer, &next, found))
            vec_push(arena, &found, next);
        last = next;
    }
    const bool *still_fails = NULL;
    for (size_t i = 0; i < found.count; i++)
        still_fails = finish(explainer, &found.at[i], found.count > 1);
    struct finding rest;
    struct finding *first = found.at;
    if (found.count == 1 && (first->line || *first->kernel) &&
        finding_of_rest(arena, explainer->state, first, first->patch.workaround ? NULL : still_fails, &rest) &&
        is_further_fault(explainer, &rest, found)) {
        finish(explainer, &rest, false);
        finding_give_up(arena, explainer->state, first, &rest);
        vec_push(arena, &found, rest);
    }
    for (size_t i = 0; i < found.count; i++)
        vec_push(arena, findings, found.at[i]);
}

static void explain_verdicts(struct explainer *explainer, finding_list *findings)
{
    *findings = (finding_list){0};
    finding_list of_verdicts;
    settle_verdicts(explainer, &of_verdicts);
    for (const struct finding *finding = of_verdicts.at; finding < of_verdicts.at + of_verdicts.count; finding++) {
        if (verdict_fails(finding->verdict) && finding->verdict != VERDICT_BUILD_ERROR)
            explain_failure(explainer, finding, findings);
        else
            vec_push(explainer->arena, findings, *finding);
    }
}

void explain_case(struct explainer *explainer, finding_list *findings)
{
    explain_verdicts(explainer, findings);
    if (explainer->finish_timing && explainer->finish_timing(explainer)) {
        rounding_settle(explainer);
        explain_verdicts(explainer, findings);
    }
    for (size_t i = 0; i < COUNT_OF(FINDERS); i++)
        FINDERS[i](explainer, findings);
}

void explain_verdicts_only(struct explainer *explainer, finding_list *findings)
{
    findings_of_verdicts(explainer->arena, explainer->state, findings);
    rounding_find(explainer, findings);
}
