#include "harness/drive/drive.h"

#include "base/interrupt.h"
#include "base/path.h"
#include "gen/build/store.h"
#include "gen/toolkit.h"
#include "harness/drive/aids.h"
#include "harness/drive/assemble.h"
#include "harness/drive/conduct.h"
#include "harness/drive/environment.h"
#include "harness/drive/folder.h"
#include "harness/drive/keep.h"
#include "harness/drive/laboratory.h"
#include "harness/drive/scan.h"
#include "harness/report/record_write.h"

static void add_notices(struct night *night)
{
    struct arena *arena = night->arena;
    strings *notices = &night->report.notices;
    bool programs_on_gpu = false;
    for (size_t c = 0; c < night->report.outcomes.count; c++) {
        const struct trial *trial = &night->report.outcomes.at[c]->trial;
        for (size_t p = 0; p < trial->programs.count && !case_is_kernel(trial->test); p++)
            programs_on_gpu |=
                trial_entrant(trial, trial->programs.at[p])->code.needs_gpu && trial->programs.at[p]->counted;
    }
    strings_extend(arena, notices, night->plan->notices);
    if (programs_on_gpu && !night->bench.cupti)
        vec_push(arena, notices,
                 gpu_logs_errors(night->gpu) ? "CUPTI was not found, so programs have no GPU times"
                                             : "CUPTI was not found and the driver keeps no log, so programs have no "
                                               "GPU times and unchecked CUDA errors go unseen");
}

// Spares what this report names, so that its binaries are there when someone reads it.
static void trim_store(const struct night *night, const struct store *store)
{
    struct arena arena = {0};
    struct map keep = {.arena = &arena};
    for (size_t c = 0; c < night->report.outcomes.count; c++) {
        const struct trial *trial = &night->report.outcomes.at[c]->trial;
        for (size_t i = 0; i < trial->test->variants.count; i++) {
            const struct build *build = &trial->entrants[i].build;
            strings paths = STRINGS(&arena, build->binary);
            strings_extend(&arena, &paths, build->cubins);
            strings_extend(&arena, &paths, build->linked);
            strings_extend(&arena, &paths, build->ptx);
            strings_extend(&arena, &paths, build->objects);
            for (size_t p = 0; p < paths.count; p++)
                map_put(&keep, path_folder(&arena, paths.at[p]), &keep);
        }
    }
    store_trim(store, night->plan->settings.store_bytes, &keep);
    arena_free(&arena);
}

static bool run_cases(struct night *night, bool built, struct error *error)
{
    struct arena *arena = night->arena;
    assemble_index_journal(night);
    for (size_t c = 0; c < night->plan->cases.count; c++) {
        struct outcome *outcome = ARENA_NEW(arena, struct outcome, 1);
        assemble_trial(night, &night->plan->cases.at[c], built, &outcome->trial);
        night->work_total += conduct_work(&outcome->trial);
        vec_push(arena, &night->report.outcomes, outcome);
    }
    scan_code(night);
    bool ok = true;
    progress_start(&night->progress, "running");
    for (size_t c = 0; c < night->report.outcomes.count; c++) {
        struct outcome *outcome = night->report.outcomes.at[c];
        // After a failure of the tool nothing more is run, but what the journal has is still judged.
        for (size_t p = 0; p < outcome->trial.programs.count && !ok; p++)
            outcome->trial.programs.at[p]->blocked = text_copy(arena, error->text);
        struct error failure;
        if (!conduct_trial(night, &outcome->trial, true, &failure) && ok) {
            *error = failure;
            ok = false;
        }
        if (ok)
            aids_count(night, &outcome->trial);
        if (ok && night->plan->settings.explain && !interrupt_pending())
            laboratory_explain(night, outcome);
        else
            findings_of_verdicts(arena, &outcome->trial, &outcome->findings);
        keep_case(night, outcome);
    }
    progress_end(&night->progress);
    return ok;
}

bool drive_plan(struct arena *arena, const struct plan *plan, struct gpu *gpu, bool built, struct report *report,
                struct error *error)
{
    struct round round = folder_round(arena, plan->folder);
    struct night night = {arena,
                          plan,
                          gpu,
                          .round = round.number,
                          .report.plan = plan,
                          .earlier_runs.arena = arena,
                          .toolkits.arena = arena,
                          .files.arena = arena,
                          .binaries.arena = arena,
                          .intact.arena = arena};
    const char *cupti = toolkit_find_cupti(arena, plan->settings.nvcc);
    night.report.environment = environment_describe(arena, plan, gpu, cupti);
    struct store store;
    if (!store_open(arena, plan->settings.store, &store, error) ||
        !bench_open(&night.bench, plan->folder, cupti, error))
        return false;
    const char *nvcc = plan->settings.nvcc;
    night.disassembler = (struct disassembler){toolkit_find_program(arena, nvcc, "nvdisasm"), &store};
    night.debugger = plan->settings.explain ? toolkit_find_program(arena, nvcc, "cuda-gdb") : NULL;
    night.sanitizer = toolkit_find_program(arena, nvcc, "compute-sanitizer");
    night.ncu = toolkit_find_program(arena, nvcc, "ncu");
    journal_open(arena, plan->folder, &night.journal);
    bool ok = run_cases(&night, built, error);
    journal_close(&night.journal);
    kernel_runner_close(&night.kernels);
    bench_close(&night.bench);

    add_notices(&night);
    night.report.runs = night.journal.runs;
    night.report.no_gpu = gpu->absent;
    night.report.interrupted = interrupt_pending();
    *report = night.report;
    struct error later;
    ok = record_write(report, ok ? error : &later) && ok;
    round.finished = ok && !report->interrupted && !gpu->lost;
    ok = ok && folder_set_round(arena, plan->folder, round, error);
    if (round.finished)
        trim_store(&night, &store);
    store_close(&store);
    return ok;
}
