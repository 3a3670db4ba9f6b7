// The columns of the record's tables. Add freely, but rename nothing. A name that starts with _ stays out of the CSV
// reports; the first records of format 1 lack those columns, and legacy.c makes up for that.
#include "harness/report/record/rows.h"

#define RESULT(member) offsetof(struct result_row, member)
static const struct field RESULT_FIELDS[] = {
    {"case", FIELD_TEXT, RESULT(head.test)},
    {"variant", FIELD_TEXT, RESULT(variant)},
    {"verdict", FIELD_TEXT, RESULT(verdict_name)},
    {"detail", FIELD_TEXT, RESULT(detail)},
    {"checked", FIELD_TEXT, RESULT(checked)},
    {"runs", FIELD_INT, RESULT(runs)},
    {"failures", FIELD_INT, RESULT(failures)},
    {"wall_ms", FIELD_TEXT, RESULT(wall_ms)},
    {"gpu_ms", FIELD_TEXT, RESULT(gpu_ms.median)},
    {"gpu_ms_low", FIELD_TEXT, RESULT(gpu_ms.low)},
    {"gpu_ms_high", FIELD_TEXT, RESULT(gpu_ms.high)},
    {"same_as", FIELD_TEXT, RESULT(same_as)},
    {"flags", FIELD_TEXT, RESULT(flags)},
    {"command", FIELD_TEXT, RESULT(command)},
    {"binary", FIELD_TEXT, RESULT(binary)},
    {"known", FIELD_BOOL, RESULT(known)},
    {"env", FIELD_TEXT, RESULT(env)},
    {"build_args", FIELD_TEXT, RESULT(build_args)},
    {"speed", FIELD_TEXT, RESULT(speed)},
    {"speed_ratio", FIELD_TEXT, RESULT(speed_ratio)},
    {"samples", FIELD_TEXT, RESULT(samples)},
    {"clock_mhz", FIELD_DOUBLE, RESULT(clock_mhz)},
    {"throttle", FIELD_TEXT, RESULT(throttle)},
    {"note", FIELD_TEXT, RESULT(note)},
    {"stdout", FIELD_TEXT, RESULT(out)},
    {"stderr", FIELD_TEXT, RESULT(err)},
    {"files", FIELD_WORDS, RESULT(files)},
    {"status", FIELD_DOUBLE, RESULT(status)},
    {"limit_s", FIELD_DOUBLE, RESULT(limit_s)},
    {"excused", FIELD_BOOL, RESULT(other_gpu)},
    {"inexact", FIELD_BOOL, RESULT(inexact)},
    {"gpu", FIELD_TEXT, RESULT(gpu)},
    {"ptxas_version", FIELD_TEXT, RESULT(ptxas_version)},
    {"_reason", FIELD_ENUM, RESULT(failure.reason),
     "none build proven_hang silent busy over_limit signal cuda_error exit_status printed_fail guard_band "
     "expect_missing not_as_expected pass_missing new_nan differs test_rule"},
    {"_code", FIELD_INT, RESULT(failure.code)},
    {"_probe_only", FIELD_BOOL, RESULT(failure.probe_only)},
    {"_output", FIELD_TEXT, RESULT(failure.output)},
    {"_last_line", FIELD_TEXT, RESULT(failure.last_line)},
    {"_line", FIELD_SIZE, RESULT(failure.line)},
    {"_build_reason", FIELD_TEXT, RESULT(failure.build_reason)},
    {"_reordered_runs", FIELD_SIZE, RESULT(reordered_runs)},
    {"_needs_gpu", FIELD_BOOL, RESULT(needs_gpu)},
    {"_jit", FIELD_BOOL, RESULT(jit)},
    {"_plain_nvcc", FIELD_BOOL, RESULT(plain_nvcc)},
    {NULL},
};

#define KERNEL(member) offsetof(struct kernel_row, member)
static const struct field KERNEL_FIELDS[] = {
    {"case", FIELD_TEXT, KERNEL(head.test)},
    {"variant", FIELD_TEXT, KERNEL(variant)},
    {"kernel", FIELD_TEXT, KERNEL(kernel)},
    {"registers", FIELD_TEXT, KERNEL(registers)},
    {"spill_bytes", FIELD_TEXT, KERNEL(spill_bytes)},
    {"stack_bytes", FIELD_TEXT, KERNEL(stack_bytes)},
    {"shared_bytes", FIELD_TEXT, KERNEL(shared_bytes)},
    {"gpu_ms", FIELD_TEXT, KERNEL(gpu_ms.median)},
    {"gpu_ms_low", FIELD_TEXT, KERNEL(gpu_ms.low)},
    {"gpu_ms_high", FIELD_TEXT, KERNEL(gpu_ms.high)},
    {"arch", FIELD_TEXT, KERNEL(arch)},
    {"symbol", FIELD_TEXT, KERNEL(symbol)},
    {"loads", FIELD_TEXT, KERNEL(loads)},
    {"stores", FIELD_TEXT, KERNEL(stores)},
    {"load_requests", FIELD_TEXT, KERNEL(load.requests)},
    {"load_sectors", FIELD_TEXT, KERNEL(load.sectors)},
    {"load_used", FIELD_TEXT, KERNEL(load.used)},
    {"store_requests", FIELD_TEXT, KERNEL(store.requests)},
    {"store_sectors", FIELD_TEXT, KERNEL(store.sectors)},
    {"store_used", FIELD_TEXT, KERNEL(store.used)},
    {NULL},
};

#define FINDING(member) offsetof(struct finding_row, member)
static const struct field FINDING_FIELDS[] = {
    {"case", FIELD_TEXT, FINDING(head.test)},
    {"kind", FIELD_TEXT, FINDING(kind_name)},
    {"condition", FIELD_TEXT, FINDING(condition)},
    {"nearest_good", FIELD_TEXT, FINDING(nearest_good)},
    {"nearest_bad", FIELD_TEXT, FINDING(nearest_bad)},
    {"stage", FIELD_TEXT, FINDING(stage)},
    {"kernel", FIELD_TEXT, FINDING(kernel)},
    {"file", FIELD_TEXT, FINDING(file)},
    {"line", FIELD_TEXT, FINDING(line)},
    {"summary", FIELD_TEXT, FINDING(summary)},
    {"flags_between", FIELD_TEXT, FINDING(flags_between)},
    {"cause", FIELD_TEXT, FINDING(cause)},
    {"evidence", FIELD_WORDS, FINDING(evidence)},
    {"known", FIELD_BOOL, FINDING(known)},
    {"variants", FIELD_INT, FINDING(variants)},
    {"minor", FIELD_BOOL, FINDING(minor)},
    {"story", FIELD_WORDS, FINDING(sentences)},
    {"flags_to_good", FIELD_TEXT, FINDING(flags_to_good)},
    {"whose", FIELD_TEXT, FINDING(whose_name)},
    {"patch", FIELD_TEXT, FINDING(patch.file)},
    {"patch_tried", FIELD_TEXT, FINDING(patch.tried)},
    {"patch_passed", FIELD_TEXT, FINDING(patch.passed)},
    {"workaround", FIELD_BOOL, FINDING(patch.workaround)},
    {"_launch", FIELD_TEXT, FINDING(launch_folder)},
    {"line_text", FIELD_TEXT, FINDING(line_text)},
    {"symbols", FIELD_WORDS, FINDING(symbols)},
    {"kernels_launched", FIELD_TEXT, FINDING(launched)},
    {"seconds", FIELD_TEXT, FINDING(seconds)},
    {"_always", FIELD_BOOL, FINDING(always)},
    {"_texts", FIELD_WORDS, FINDING(texts)},
    {"_sources", FIELD_WORDS, FINDING(sources)},
    {"_added", FIELD_WORDS, FINDING(change.added)},
    {"_dropped", FIELD_WORDS, FINDING(change.dropped)},
    {"_culprit", FIELD_TEXT, FINDING(culprit)},
    {"_cure", FIELD_TEXT, FINDING(cure)},
    {NULL},
};

#define FOLLOWUP(member) offsetof(struct followup_row, member)
static const struct field FOLLOWUP_FIELDS[] = {
    {"case", FIELD_TEXT, FOLLOWUP(head.test)},  {"variant", FIELD_TEXT, FOLLOWUP(variant)},
    {"purpose", FIELD_TEXT, FOLLOWUP(purpose)}, {"verdict", FIELD_TEXT, FOLLOWUP(verdict_name)},
    {"detail", FIELD_TEXT, FOLLOWUP(detail)},   {"flags", FIELD_TEXT, FOLLOWUP(flags)},
    {"command", FIELD_TEXT, FOLLOWUP(command)}, {NULL},
};

#define CASE(member) offsetof(struct case_row, member)
static const struct field CASE_ROW_FIELDS[] = {
    {"name", FIELD_TEXT, CASE(head.test)},
    {"programs", FIELD_TEXT, CASE(programs)},
    {"reference_variant", FIELD_TEXT, CASE(reference_variant)},
    {"agreement_only", FIELD_BOOL, CASE(agreement_only)},
    {"notes", FIELD_WORDS, CASE(notes)},
    {"bad_input", FIELD_TEXT, CASE(bad_input)},
    {"_ignored_order", FIELD_ENUM, CASE(ignored_order), "none lines words"},
    {"_unstable_output", FIELD_TEXT, CASE(unstable_output)},
    {"_seeded", FIELD_BOOL, CASE(seeded)},
    {"_unreached_clocks", FIELD_INT, CASE(unreached_clocks)},
    {"_left_out_count", FIELD_SIZE, CASE(left_out_count)},
    {NULL},
};

static const struct field FILE_FIELDS[] = {
    {"case", FIELD_TEXT, offsetof(struct file_row, head.test)},
    {"role", FIELD_TEXT, offsetof(struct file_row, role)},
    {"name", FIELD_TEXT, offsetof(struct file_row, name)},
    {"hash", FIELD_TEXT, offsetof(struct file_row, hash)},
    {"bytes", FIELD_SIZE, offsetof(struct file_row, bytes)},
    {"_content", FIELD_TEXT, offsetof(struct file_row, content)},
    {NULL},
};

#define LEFT_OUT(member) offsetof(struct left_out_row, member)
static const struct field LEFT_OUT_FIELDS[] = {
    {"case", FIELD_TEXT, LEFT_OUT(head.test)},
    {"output", FIELD_TEXT, LEFT_OUT(output)},
    {"line", FIELD_TEXT, LEFT_OUT(line)},
    {"value", FIELD_TEXT, LEFT_OUT(value)},
    {"reason", FIELD_ENUM, LEFT_OUT(reason), "none clock label date process_id pointer varies"},
    {"why", FIELD_TEXT, LEFT_OUT(why)},
    {"place", FIELD_TEXT, LEFT_OUT(place)},
    {NULL},
};

#define SAMPLE(member) offsetof(struct sample_row, member)
static const struct field SAMPLE_FIELDS[] = {
    {"case", FIELD_TEXT, SAMPLE(head.test)}, {"clock", FIELD_ENUM, SAMPLE(clock), "none fixed slow shifted"},
    {"stdout", FIELD_TEXT, SAMPLE(out)},     {"stderr", FIELD_TEXT, SAMPLE(err)},
    {"files", FIELD_WORDS, SAMPLE(files)},   {NULL},
};

const struct record_schema RECORD_SCHEMAS[TABLE_COUNT] = {
    [TABLE_RESULTS] = {"results.csv", true, RESULT_FIELDS, sizeof(struct result_row)},
    [TABLE_KERNELS] = {"kernels.csv", true, KERNEL_FIELDS, sizeof(struct kernel_row)},
    [TABLE_FINDINGS] = {"findings.csv", true, FINDING_FIELDS, sizeof(struct finding_row)},
    [TABLE_FOLLOWUPS] = {"followups.csv", true, FOLLOWUP_FIELDS, sizeof(struct followup_row)},
    [TABLE_CASES] = {"cases.csv", false, CASE_ROW_FIELDS, sizeof(struct case_row)},
    [TABLE_FILES] = {"files.csv", false, FILE_FIELDS, sizeof(struct file_row)},
    [TABLE_LEFT_OUT] = {"left_out.csv", true, LEFT_OUT_FIELDS, sizeof(struct left_out_row), true},
    [TABLE_SAMPLES] = {"samples.csv", false, SAMPLE_FIELDS, sizeof(struct sample_row), true},
};

static const char *const OWNER_NAMES[] = {
    [OWNER_UNKNOWN] = "unknown", [OWNER_USER] = "user", [OWNER_FLAG] = "flag", [OWNER_COMPILER] = "compiler"};

const char *owner_name(enum owner owner)
{
    return OWNER_NAMES[owner];
}

enum owner owner_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(OWNER_NAMES); i++)
        if (text_equal(name, OWNER_NAMES[i]))
            return (enum owner)i;
    return OWNER_UNKNOWN;
}
