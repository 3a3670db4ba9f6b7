// Judges a case, splits off its failing GoogleTest tests, and explains them all. For pass.c and shard.c.
#include "harness/drive/finish_case.h"

#include "base/clock.h"
#include "harness/drive/ctest_retries.h"
#include "harness/drive/evidence.h"
#include "harness/drive/experiments.h"
#include "harness/drive/finding_times.h"

// Nobody listens to the shards of several GPUs, and a batch is followed by the last pass.
static bool announces(const struct session *session)
{
    return (!*session->setup.worker || session->runner.cpu_busy) && !session->setup.verdicts_only;
}

// Timing runs can fail too, so they must not wait where a budget could keep them from being made. A known failure is
// not told, and explaining again would take --explain-time twice.
static bool tells_lines_first(const struct session *session, const struct case_state *state)
{
    const struct plan_settings *settings = &session->setup.plan->settings;
    return announces(session) && session_may_run_ahead(&session->setup) && settings->explain &&
           !(settings->explain_time > 0) && state->timing_budget > 0 && !*state->test->known;
}

static void explain(struct session *session, struct case_result *result)
{
    const struct inputs *inputs = result->state.inputs;
    bool whole = !session->setup.verdicts_only && !inputs->changed;
    experiments_explain(&session->loop, &session->builder, result, whole,
                        announces(session) ? &session->announcer : NULL);
    finding_times_merge(result, session->history.round);
    if (whole && !inputs->changed)
        evidence_keep_inputs(&session->builder, result);
}

case_result_list finish_case(struct session *session, struct case_result *result, bool compiled)
{
    result->state.failures_first = tells_lines_first(session, &result->state);
    if (announces(session))
        run_loop_announced(&session->loop, &result->state, &session->announcer);
    else
        run_loop_case(&session->loop, &result->state, NULL, 0);
    // The estimate has timing runs on an account of their own.
    double judged = clock_now() - session->eta.own.sample.sum;
    case_result_list split = {0};
    if (!session->setup.verdicts_only) {
        ctest_retries_make(session, result, compiled);
        split = gtest_cases_split(session, result, compiled);
    }
    explain(session, result);
    for (size_t i = 0; i < split.count; i++)
        explain(session, split.at[i]);
    eta_add_afterwards(&session->eta, clock_now() - session->eta.own.sample.sum - judged);
    return split;
}
