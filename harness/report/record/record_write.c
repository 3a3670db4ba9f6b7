// Fills the record's rows from what a run found. Called once, at the end of each pass over the plan.
#include "harness/report/record/record_write.h"

#include "base/shell.h"
#include "gen/compile/commands.h"
#include "gen/plan.h"
#include "gen/project/view.h"
#include "harness/code/demangle.h"
#include "harness/explain/coalescing.h"
#include "harness/judge/clock_test.h"
#include "harness/output/compare.h"
#include "harness/report/record/record_swap.h"
#include "harness/report/render.h"
#include "harness/report/runs_table.h"
#include "harness/report/text/escape.h"
#include "harness/run/journal.h"

#include <math.h>

struct record_writer {
    struct buffer tables[TABLE_COUNT];
    size_t rows[TABLE_COUNT];
    strings axes; // of all cases
};

// Any row, given by its head.
static void write_row(struct record_writer *writer, enum record_table table, const struct row_head *row)
{
    struct arena scratch = {0};
    strings cells = fields_cells(&scratch, RECORD_SCHEMAS[table].fields, row);
    strings_extend(&scratch, &cells, row->extra);
    escape_write_row(&writer->tables[table], cells);
    writer->rows[table]++;
    arena_free(&scratch);
}

static const char *decimal(struct arena *arena, double value, int digits)
{
    return isnan(value) ? "" : text_format(arena, "%.*f", digits, value);
}

static const char *milliseconds(struct arena *arena, double ms)
{
    return decimal(arena, ms, ms < 10 ? 6 : 3);
}

static struct recorded_time time_cells(struct arena *arena, struct estimate time)
{
    return (struct recorded_time){milliseconds(arena, time.median), milliseconds(arena, time.low),
                                  milliseconds(arena, time.high)};
}

static struct recorded_traffic traffic_cells(struct arena *arena, struct traffic traffic)
{
    return (struct recorded_traffic){decimal(arena, traffic.requests, 0), decimal(arena, traffic.sectors, 0),
                                     decimal(arena, traffic.used, 3)};
}

static const char *variant_name(const struct case_state *state, size_t variant)
{
    return variant == NO_VARIANT ? "" : state->test->variants.at[variant].name;
}

static void add_timing(struct arena *arena, struct result_row *row, const struct run_group *group,
                       struct estimate baseline)
{
    VEC(double) clocks = {0};
    strings reasons = {0};
    for (size_t i = 0; i < group->samples.count; i++) {
        const struct run *run = group->samples.at[i];
        if (!isnan(run->clock_mhz))
            vec_push(arena, &clocks, run->clock_mhz);
        if (*run->throttle)
            strings_add_once(arena, &reasons, run->throttle);
    }
    int order = statistics_compare(group->time, baseline);
    row->gpu_ms = time_cells(arena, group->time);
    row->speed = !order ? "" : order > 0 ? "slower" : "faster";
    row->speed_ratio = text_format(arena, "%.3f", group->time.median / baseline.median);
    row->samples = text_format(arena, "%zu", group->time.count);
    row->clock_mhz = statistics_estimate(clocks.at, clocks.count).median;
    row->throttle = strings_join(arena, reasons, "; ");
}

static void write_result(struct arena *arena, struct record_writer *writer, const struct case_state *state,
                         size_t index, size_t time_baseline, known_list known)
{
    static const struct run_group NO_RUNS = {.variant = NO_VARIANT, .wall_ms = (double)NAN};
    const struct built_variant *built = &state->variants[index];
    const struct run_group *group = built->group ? built->group : &NO_RUNS;
    const struct variant *variant = built->variant;
    struct judgement judgement = built_variant_judgement(arena, built);
    struct failure failure = judgement.failure;
    struct run worst_run = group->worst_run ? *group->worst_run : run_empty();
    struct buffer note = {.arena = arena};
    buffer_add(&note, built->jit ? "runs through the driver's JIT, not as the cubin that ptxas made" : "");
    if (*built->build.fallback)
        buffer_item(&note, "; ", text_format(arena, "built by plain nvcc, since %s", built->build.fallback));
    struct result_row row = {
        {state->test->name},
        .variant = variant->name,
        .verdict_name = verdict_name(judgement.verdict),
        .detail = judgement.detail,
        .checked = group->checked,
        .same_as = group->variant == index ? "" : variant_name(state, group->variant),
        .note = buffer_text(&note),
        .flags = shell_join(arena, variant->flags),
        .env = shell_join(arena, variant->environment),
        .build_args = shell_join(arena, variant->build_args),
        .ptxas_version = variant->ptxas_version ? variant->ptxas_version : "",
        .command = case_command_line(arena, state->test, variant),
        .binary = built->build.binary,
        .runs = (int)group->counted,
        .failures = (int)group->failures,
        .reordered_runs = run_group_excused_runs(group),
        .wall_ms = milliseconds(arena, group->wall_ms),
        .gpu = worst_run.gpu,
        .clock_mhz = (double)NAN,
        .status = worst_run.status,
        .limit_s = worst_run.limit_s,
        .out = worst_run.out,
        .err = worst_run.err,
        .files = worst_run.files,
        .known = known_covers(known, judgement.verdict, variant->axes),
        .other_gpu = built_variant_is_excused(built),
        .inexact = variant->inexact,
        .needs_gpu = built->code.needs_gpu,
        .jit = built->jit,
        .plain_nvcc = *built->build.fallback,
        .failure = {failure.reason, (int)failure.code, failure.probe_only, failure.output,
                    failure.reason ? failure.last_line : "", failure.line, built->build.error_line},
    };
    if (group->time.count)
        add_timing(arena, &row, group, state->variants[time_baseline].group->time);
    for (size_t a = 0; a < writer->axes.count; a++) {
        const char *value = strings_value(variant->axes, writer->axes.at[a]);
        vec_push(arena, &row.head.extra, value ? value : "");
    }
    write_row(writer, TABLE_RESULTS, &row.head);
}

static void write_kernel(struct arena *arena, struct record_writer *writer, const char *test,
                         const struct built_variant *built, const struct kernel_resources *kernel)
{
    struct code_facts facts = code_facts(&built->code, kernel->name);
    struct counters counters;
    coalescing_of(arena, built, kernel->name, &counters);
    struct kernel_row row = {
        {test},
        .variant = built->variant->name,
        .kernel = demangle_short(arena, kernel->name),
        .symbol = kernel->name,
        .arch = kernel->arch,
        .loads = sass_widths_text(arena, facts.loads),
        .stores = sass_widths_text(arena, facts.stores),
        .registers = text_format(arena, "%ld", kernel->registers),
        .spill_bytes = text_format(arena, "%ld", kernel->spill_bytes),
        .stack_bytes = text_format(arena, "%ld", kernel->stack_bytes),
        .shared_bytes = text_format(arena, "%ld", kernel->shared_bytes),
        .load = traffic_cells(arena, counters.loads),
        .store = traffic_cells(arena, counters.stores),
    };
    if (built->group)
        row.gpu_ms = time_cells(arena, run_group_kernel_time(built->group, kernel->name));
    write_row(writer, TABLE_KERNELS, &row.head);
}

static struct recorded_patch patch_cells(struct arena *arena, struct patch patch)
{
    if (!*patch.file)
        return (struct recorded_patch){0};
    return (struct recorded_patch){patch.file, text_format(arena, "%zu", patch.tried),
                                   text_format(arena, "%zu", patch.passed), patch.workaround};
}

// Of what is neither a failure nor has a cause, such as the fastest variant, nobody asks whose it is.
static const char *whose_cell(const struct finding *finding)
{
    bool asked = finding->whose != OWNER_UNKNOWN || verdict_fails(finding->verdict) || *finding->cause;
    return asked ? owner_name(finding->whose) : "";
}

static void write_finding(struct arena *arena, struct record_writer *writer, const struct case_state *state,
                          const struct finding *finding)
{
    struct finding_row row = {
        {state->test->name},
        .kind_name = finding_kind_info(finding->kind)->name,
        .condition = finding->condition,
        .nearest_good = variant_name(state, finding->good),
        .nearest_bad = variant_name(state, finding->bad),
        .stage = compiler_stage_name(finding->stage),
        .kernel = finding->kernel,
        .file = finding->file,
        .line = finding->line ? text_format(arena, "%ld", finding->line) : "",
        .cause =
            text_format(arena, "%s%s%s", finding->cause, *finding->cure ? "; the usual cure: " : "", finding->cure),
        .culprit = finding->cause,
        .cure = finding->cure,
        .evidence = finding->evidence,
        .variants = (int)finding->count,
        .known = finding->known,
        .minor = finding->minor,
        .always = finding->always,
        .whose_name = whose_cell(finding),
        .patch = patch_cells(arena, finding->patch),
        .symbols = finding->symbols,
        .launch_folder = finding->launch_folder,
        .launched = finding->launched ? text_format(arena, "%zu", finding->launched) : "",
        .seconds = finding->seconds > 0 ? decimal(arena, finding->seconds, 2) : "",
    };
    for (size_t i = 0; i < finding->observations.count; i++) {
        vec_push(arena, &row.sentences, observation_text(arena, &finding->observations.at[i]));
        vec_push(arena, &row.texts, finding->observations.at[i].text);
        vec_push(arena, &row.sources, finding->observations.at[i].source);
        if (finding->observations.at[i].at_finding)
            row.line_text = finding->observations.at[i].source;
    }
    row.summary = strings_join(arena, row.sentences, "; ");
    if (finding->good != NO_VARIANT && finding->bad != NO_VARIANT) {
        const struct variant *variants = state->test->variants.at;
        row.change = flag_change_between(arena, &variants[finding->good], &variants[finding->bad]);
        row.flags_between = flag_change_text(arena, row.change);
        row.flags_to_good = flag_change_text(arena, (struct flag_change){row.change.dropped, row.change.added});
    }
    write_row(writer, TABLE_FINDINGS, &row.head);
}

static void write_followup(struct arena *arena, struct record_writer *writer, const struct test_case *test,
                           const struct followup *followup)
{
    struct followup_row row = {
        {test->name},
        .variant = followup->variant->name,
        .purpose = followup->purpose,
        .verdict_name = verdict_name(followup->judgement.verdict),
        .detail = followup->judgement.detail,
        .flags = shell_join(arena, followup->variant->flags),
        .command = case_command_line(arena, test, followup->variant),
    };
    write_row(writer, TABLE_FOLLOWUPS, &row.head);
}

static void write_left_out(struct arena *arena, struct record_writer *writer, const struct case_state *state)
{
    for (size_t i = 0; i < state->left_out.count; i++) {
        const char *output = state->left_out.at[i].output;
        struct left_out item = state->left_out.at[i].item;
        struct left_out_row row = {
            {state->test->name},
            .output = text_equal(output, OUTPUT_STDOUT)   ? "stdout"
                      : text_equal(output, OUTPUT_STDERR) ? "stderr"
                                                          : output,
            .line = item.line ? text_format(arena, "%zu", item.line) : "",
            .value = item.value,
            .reason = item.reason,
            .why = left_out_reason_text(item.reason),
            .place = item.place,
        };
        write_row(writer, TABLE_LEFT_OUT, &row.head);
    }
}

// With these, `compare` can learn again what the judge did.
static void write_samples(struct arena *arena, struct record_writer *writer, const struct case_state *state)
{
    enum { MAX_BARE_RUNS = 16 };
    const struct run_group *reference = state->reference;
    run_list runs = {0};
    for (size_t r = 0; reference && r < reference->runs.count && runs.count < MAX_BARE_RUNS; r++) {
        const struct run *run = reference->runs.at[r];
        bool wanted = run->role == ROLE_CHECK && run_succeeded(run);
        for (size_t i = 0; i < runs.count; i++)
            wanted &= !runs_have_equal_outputs(run, runs.at[i]);
        if (wanted)
            vec_push(arena, &runs, run);
    }
    run_list faked = runs.count ? clock_test_of(arena, state, reference, runs).runs : (run_list){0};
    for (size_t i = 0; i < runs.count + faked.count; i++) {
        const struct run *run = i < runs.count ? runs.at[i] : faked.at[i - runs.count];
        write_row(writer, TABLE_SAMPLES,
                  &(struct sample_row){{state->test->name}, run_clock(run), run->out, run->err, run->files}.head);
    }
}

// As it would be typed in the user's own tree, with build/ for CMake's build tree.
static strings test_command(struct arena *arena, const struct test_case *test)
{
    const struct captured_build *captured = case_first_capture(test);
    if (!captured)
        return (strings){0};
    struct run_command command = run_commands_main(run_commands_parse(arena, captured->commands));
    strings words = strings_copy(arena, command.environment);
    strings_extend(arena, &words, command.words);
    for (size_t i = 0; i < words.count; i++)
        words.at[i] = view_to_user_paths(arena, captured, words.at[i]);
    return words;
}

// A case's own columns but the first, which is its name.
#define SETTINGS (CASE_FIELDS + 1)

static bool write_case(struct arena *arena, struct record_writer *writer, const struct case_result *result,
                       struct error *error)
{
    const struct case_state *state = &result->state;
    const struct test_case *test = state->test;
    size_t time_baseline = report_time_baseline(state);
    known_list known;
    if (!known_parse(arena, test->known, &known, error))
        return error_at(error, "%s", test->name);
    for (size_t i = 0; i < test->variants.count; i++) {
        const struct built_variant *built = &state->variants[i];
        struct arena scratch = {0};
        write_result(&scratch, writer, state, i, time_baseline, known);
        for (size_t k = 0; k < built->code.kernels.count; k++)
            if (!built->kernel || text_equal(built->kernel, built->code.kernels.at[k].name))
                write_kernel(&scratch, writer, test->name, built, &built->code.kernels.at[k]);
        arena_free(&scratch);
    }
    for (size_t i = 0; i < result->findings.count; i++)
        write_finding(arena, writer, state, &result->findings.at[i]);
    for (size_t i = 0; i < result->followups.count; i++)
        write_followup(arena, writer, test, &result->followups.at[i]);
    for (const struct kept_file *file = result->files.at; file < result->files.at + result->files.count; file++)
        write_row(writer, TABLE_FILES,
                  &(struct file_row){{test->name}, file->role, file->name, file->hash, file->size, file->content}.head);
    write_left_out(arena, writer, state);
    write_samples(arena, writer, state);
    struct test_case settings = *test;
    if (*test->ctest_name)
        settings.run = test_command(arena, test);
    struct case_row row = {
        {test->name, fields_cells(arena, SETTINGS, &settings)},
        .programs = text_format(arena, "%zu", state->groups.count),
        .reference_variant = case_state_reference_name(arena, state),
        .bad_input = state->bad_input,
        .unstable_output = state->unstable_output,
        .notes = state->notes,
        .agreement_only = state->agreement_only,
        .ignored_order = state->ignored_order,
        .seeded = state->seeded,
        .unreached_clocks = (int)state->unreached_clocks,
        .left_out_count = state->left_out_count,
    };
    write_row(writer, TABLE_CASES, &row.head);
    return true;
}

static bool write_tables(struct arena *arena, const struct report *report, struct new_record *record,
                         struct error *error)
{
    struct record_writer writer = {0};
    for (size_t c = 0; c < report->case_results.count; c++) {
        strings axes = report->case_results.at[c]->state.test->variants.at[0].axes;
        for (size_t a = 0; a < axes.count; a++)
            strings_add_once(arena, &writer.axes, condition_axis_of(arena, axes.at[a]));
    }
    for (enum record_table table = 0; table < TABLE_COUNT; table++) {
        strings header = fields_names(arena, RECORD_SCHEMAS[table].fields);
        for (size_t a = 0; a < writer.axes.count && table == TABLE_RESULTS; a++)
            vec_push(arena, &header, text_format(arena, "axis_%s", writer.axes.at[a]));
        if (table == TABLE_CASES)
            strings_extend(arena, &header, fields_names(arena, SETTINGS));
        writer.tables[table].arena = arena;
        escape_write_row(&writer.tables[table], header);
    }
    bool ok = true;
    for (size_t c = 0; ok && c < report->case_results.count; c++)
        ok = write_case(arena, &writer, report->case_results.at[c], error);
    for (enum record_table table = 0; table < TABLE_COUNT; table++)
        record->tables[table] = writer.rows[table] || !RECORD_SCHEMAS[table].is_optional
                                    ? buffer_bytes(&writer.tables[table])
                                    : text_bytes("");
    return ok;
}

bool record_write(const struct report *report, struct error *error)
{
    struct arena scratch = {0};
    struct arena *arena = &scratch;
    const char *folder = report->plan->folder;
    struct new_record new_record = {.environment = strings_copy(arena, report->environment)};
    strings_extend(arena, &new_record.environment,
                   STRINGS(arena, text_format(arena, "notices=%s", strings_join(arena, report->notices, "; ")),
                           text_format(arena, "no_gpu=%s", report->no_gpu ? report->no_gpu : ""),
                           text_format(arena, "interrupted=%s", report->interrupted ? "yes" : "")));
    new_record.session = STRINGS(arena, text_format(arena, "round=%ld", report->round),
                                 text_format(arena, "unfinished=%s", report->finished ? "" : "yes"),
                                 text_format(arena, "journal_files=%zu", journal_files(arena, folder).count),
                                 text_format(arena, "runs_made=%zu", report->fresh_runs),
                                 text_format(arena, "runs_reused=%zu", report->reused_runs),
                                 text_format(arena, "notice_list=%s", shell_join(arena, report->notices)));
    struct record record;
    bool ok = write_tables(arena, report, &new_record, error) &&
              record_swap(arena, folder, &new_record, &record, error) && render_reports(&record, error) &&
              runs_table_write(&record, error);
    arena_free(arena);
    return ok;
}
