// The table of steps that each failure goes through, and the conditions under which each is taken. For explain.c.
#include "harness/explain/failure_steps.h"

#include "base/clock.h"
#include "harness/explain/ask_sanitizer.h"
#include "harness/explain/cause.h"
#include "harness/explain/cures/default_stream.h"
#include "harness/explain/cures/one_definition.h"
#include "harness/explain/cures/preprocessor.h"
#include "harness/explain/device_checks.h"
#include "harness/explain/device_cures.h"
#include "harness/explain/find_kernel.h"
#include "harness/explain/find_launch.h"
#include "harness/explain/guilty_files.h"
#include "harness/explain/host_fault.h"
#include "harness/explain/isolate_flag.h"
#include "harness/explain/locate_hang.h"
#include "harness/explain/ptxas_versions.h"
#include "harness/explain/registers.h"
#include "harness/explain/rounding.h"
#include "harness/explain/sass_findings.h"
#include "harness/explain/stage.h"
#include "harness/tools/cuda_errors.h"

#include <math.h>

static bool faults(const struct case_state *state, const struct finding *finding)
{
    const struct run_group *group = state->variants[finding->bad].group;
    for (size_t r = 0; r < group->runs.count; r++)
        for (size_t e = 0; e < group->runs.at[r]->errors.count; e++)
            if (cuda_error_is_fault(group->runs.at[r]->errors.at[e]))
                return true;
    return false;
}

static bool hangs_or_faults(const struct case_state *state, const struct finding *finding)
{
    return faults(state, finding) ||
           verdict_is_out_of_time(run_group_worst_verdict(state->variants[finding->bad].group));
}

static bool is_cuda_error(const struct case_state *state, const struct finding *finding)
{
    (void)state;
    return finding->verdict == VERDICT_CUDA_ERROR;
}

static bool is_differs(const struct case_state *state, const struct finding *finding)
{
    (void)state;
    return finding->verdict == VERDICT_DIFFERS;
}

static bool has_pair(const struct case_state *state, const struct finding *finding)
{
    (void)state;
    return finding->good != NO_VARIANT;
}

static bool may_be_on_device(const struct case_state *state, const struct finding *finding)
{
    const struct built_variant *bad = &state->variants[finding->bad];
    return bad->code.needs_gpu && finding->stage != COMPILER_HOST &&
           !(bad->group->worst_run && run_never_opened_gpu(bad->group->worst_run));
}

// A cure that is tried on a race may pass by luck.
static bool may_cure_device(const struct case_state *state, const struct finding *finding)
{
    return may_be_on_device(state, finding) && finding->verdict != VERDICT_FLAKY;
}

static bool has_device_pair(const struct case_state *state, const struct finding *finding)
{
    return has_pair(state, finding) && may_be_on_device(state, finding);
}

static bool has_device_line(const struct case_state *state, const struct finding *finding)
{
    return finding->line && state->variants[finding->bad].code.needs_gpu &&
           (*finding->kernel || may_be_on_device(state, finding));
}

static bool is_arithmetic(const struct case_state *state, const struct finding *finding)
{
    (void)state;
    return cause_is_arithmetic(finding);
}

static bool is_device_arithmetic(const struct case_state *state, const struct finding *finding)
{
    return cause_is_arithmetic(finding) && may_be_on_device(state, finding);
}

static bool blames_compiler(const struct case_state *state, const struct finding *finding)
{
    (void)state;
    return finding->whose == OWNER_COMPILER;
}

// For each failure of a run, in this order. The first step to name a line keeps it, unless a cure bears out another.
static const struct explain_step {
    const char *work;     // completes "there was no time for "; NULL for a step that is always taken
    bool only_while_open; // no owner is known yet
    bool (*applies)(const struct case_state *state, const struct finding *finding); // NULL for always
    void (*run)(struct explainer *explainer, struct finding *finding);
} FAILURE_STEPS[] = {
    {NULL, false, hangs_or_faults, locate_hang},
    {NULL, false, is_cuda_error, registers_explain_launch},
    {NULL, false, has_pair, sass_findings_explain_pair},
    {"trying the flags one by one", false, has_pair, isolate_flag},
    {NULL, false, has_pair, stage_find},
    {"a build with precise arithmetic", false, is_differs, rounding_explain},
    {"the kernel search", true, has_device_pair, find_kernel},
    {"the search for the launch", false, find_launch_applies, find_launch},
    {"the arithmetic cures", true, is_device_arithmetic, device_cures_try_arithmetic},
    {NULL, false, is_arithmetic, cause_of_arithmetic},

    {"edits of assert() and #if", true, preprocessor_applies, preprocessor_explain},
    {"waiting for other streams", true, default_stream_applies, default_stream_explain},
    {"renaming what two files define", true, one_definition_applies, one_definition_explain},
    {"the search for the file", false, guilty_files_applies, guilty_files_find},
    {"the host's warnings and sanitizers", true, host_fault_applies, host_fault_explain},
    {"compute-sanitizer", true, faults, ask_sanitizer_of_fault},

    {"the run-time checks of device code", true, device_checks_apply, device_checks_explain},
    {"the memory cures", true, may_cure_device, device_cures_try_memory},
    {NULL, false, NULL, device_checks_settle},
    {"compute-sanitizer", true, may_be_on_device, ask_sanitizer},
    {"the host's cures", true, host_fault_is_last_resort, host_fault_try_cures},
    {"hiding values from ptxas", true, has_device_pair, device_cures_try_hiding},
    {NULL, false, blames_compiler, ptxas_versions_list},
    {"the workarounds", false, has_device_pair, device_cures_try_workarounds},
    {NULL, false, has_device_line, find_kernel_of_line},
    {"the search for the launch", false, find_launch_applies, find_launch},
    {NULL, true, NULL, cause_unknown},
    {NULL, false, NULL, find_launch_tell},
};

double failure_steps_seconds(const struct explainer *explainer)
{
    static const double MIN_SECONDS = 60;
    static const double RUNS = 10;
    double longest_s = 0;
    for (size_t i = 0; i < explainer->state->groups.count; i++)
        longest_s = fmax(longest_s, run_group_longest_ms(explainer->state->groups.at[i]) / 1e3);
    return explainer->max_seconds ? explainer->max_seconds : fmax(MIN_SECONDS, RUNS * longest_s);
}

struct finding failure_steps_take(struct explainer *explainer, struct finding finding)
{
    double started = clock_now() - finding.seconds;
    explainer->deadline = started + failure_steps_seconds(explainer);
    struct finding shared = finding;
    memset(&finding.observations, 0, sizeof finding.observations);
    for (size_t i = 0; i < shared.observations.count; i++)
        finding_add_observation(explainer->arena, &finding, shared.observations.at[i]);
    // No variant has shown how long it takes, so every experiment would cost a whole limit and say nothing.
    bool may_only_be_slow = finding.verdict == VERDICT_TIMEOUT && finding.good == NO_VARIANT;
    for (const struct explain_step *step = FAILURE_STEPS; step < FAILURE_STEPS + COUNT_OF(FAILURE_STEPS); step++) {
        if ((step->work && may_only_be_slow) || (step->only_while_open && finding.whose != OWNER_UNKNOWN) ||
            (step->applies && !step->applies(explainer->state, &finding)))
            continue;
        if (!step->work || clock_now() < explainer->deadline)
            step->run(explainer, &finding);
        // The time may also have run out in the middle of the step.
        if (step->work && finding.whose == OWNER_UNKNOWN)
            explainer_out_of_time(explainer, &finding, step->work);
    }
    explainer->deadline = 0;
    finding.seconds = clock_now() - started;
    return finding;
}
