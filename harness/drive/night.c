#include "harness/drive/night.h"

#include "base/interrupt.h"
#include "gen/toolkit.h"
#include "harness/drive/aids.h"
#include "harness/drive/conduct.h"
#include "harness/drive/folder.h"
#include "harness/drive/laboratory.h"
#include "harness/run/outputs.h"

bool night_open(struct night *night, const char *worker, struct error *error)
{
    struct arena *arena = night->arena;
    const struct plan *plan = night->plan;
    const char *nvcc = plan->settings.nvcc;
    night->gpu = night->pool->gpus.at;
    night->round = folder_round(arena, plan->folder).number;
    night->report.plan = plan;
    night->turn = night->journal.fd = night->store.locks = night->bench.flush_library = night->bench.probe_library = -1;
    night->toolkits.arena = night->files.arena = night->binaries.arena = night->intact.arena = night->changes.arena =
        night->sites.arena = arena;
    night->disassembler =
        (struct disassembler){toolkit_find_program(arena, nvcc, "nvdisasm"), &night->store, night->halted != NULL};
    night->debugger = plan->settings.explain ? toolkit_find_program(arena, nvcc, "cuda-gdb") : NULL;
    night->sanitizer = toolkit_find_program(arena, nvcc, "compute-sanitizer");
    night->ncu = toolkit_find_program(arena, nvcc, "ncu");
    return store_open(arena, plan->settings.store, &night->store, error) &&
           bench_open(&night->bench, plan->folder, worker, toolkit_find_cupti(arena, nvcc), error);
}

void night_read_journal(struct night *night, strings gpu_ids)
{
    journal_close(&night->journal);
    journal_open(night->arena, night->plan->folder, &night->journal);
    night->earlier_runs = (struct map){.arena = night->arena};
    for (size_t i = 0; i < night->journal.runs.count; i++) {
        const struct run *run = night->journal.runs.at[i];
        if (run->round != (double)night->round ||
            (gpu_ids.count && *run->gpu_id && !strings_have(gpu_ids, run->gpu_id)) ||
            !outputs_intact(night->plan->folder, run, &night->intact))
            continue;
        run_list *runs = map_get(&night->earlier_runs, run->program);
        if (!runs) {
            runs = ARENA_NEW(night->arena, run_list, 1);
            map_put(&night->earlier_runs, run->program, runs);
        }
        vec_push(night->arena, runs, run);
    }
}

bool night_do_case(struct night *night, struct outcome *outcome, struct error *error)
{
    bool ok = conduct_trial(night, &outcome->trial, true, error);
    bool whole = ok && !night->verdicts_only;
    if (whole)
        aids_count(night, &outcome->trial);
    if (whole && night->plan->settings.explain && !interrupt_pending())
        laboratory_explain(night, outcome);
    else
        findings_of_verdicts(night->arena, &outcome->trial, &outcome->findings);
    return ok;
}

void night_close(struct night *night)
{
    journal_close(&night->journal);
    kernel_runner_close(&night->kernels);
    bench_close(&night->bench);
    store_close(&night->store);
}
