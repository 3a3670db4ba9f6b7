#include "base/clock.h"
#include "cli/commands.h"
#include "harness/drive/compile.h"
#include "harness/drive/folder.h"

#include <stdio.h>

const char *gen_size(struct arena *arena, const struct plan *plan)
{
    size_t variants = 0;
    for (size_t i = 0; i < plan->cases.count; i++)
        variants += plan->cases.at[i].variants.count;
    const struct settings *settings = &plan->settings;
    return text_format(arena, "%zu case%s, %zu variant%s%s%s%s", plan->cases.count, text_plural(plan->cases.count),
                       variants, text_plural(variants), settings->pairwise ? ", and more round any failure" : "",
                       settings->budget > 0 ? ", or as many as fit " : "",
                       settings->budget > 0 ? clock_duration(arena, settings->budget) : "");
}

bool command_run(struct call *call, struct error *error)
{
    struct plan plan;
    if (!gen_folder(call, !call->options.rerun, &plan, error))
        return false;
    bool afresh = call->options.rerun || folder_round(call->arena, plan.folder).finished;
    if (!harness_begin_round(call, plan.folder, afresh, error))
        return false;
    if (afresh)
        compile_forget(call->arena, &plan);
    fprintf(stderr, "%s.\n", gen_size(call->arena, &plan));
    if (plan.settings.slurm)
        return slurm_run(call, &plan, error);
    bool built = compile_variants(call->arena, &plan, error);
    return (built || error->status == STATUS_INTERRUPTED) &&
           harness_report(call, &plan, built ? DRIVE_BUILT : DRIVE_BROKEN_OFF, error);
}
