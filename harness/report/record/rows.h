// A row of each of the record's tables, as a struct. rows.c names the columns, record_write.c fills them, and
// docs/reports.md describes them. A number that has a fixed form on disk is kept as its text, which is "" for none.
#pragma once
#include "base/fields.h"
#include "harness/explain/finding.h"
#include "harness/output/model.h"

// The role of an options file among a case's files.
#define COMMAND_OPTIONS_ROLE "options"
// That of an input which is not kept, such as .env, or of a folder of them, such as .git.
#define PRIVATE_ROLE "private"
// That of the files from which a ticket of one launch is made.
#define LAUNCH_ROLE "launch"
// The role and the name of the credentials that a case's outputs or build hold, and its commands do not show.
#define CREDENTIALS_FILE "credentials"

// Stands for the hash of a file that an argument names and that the program writes.
#define CONTENT_WRITTEN "written"

// The start of every row.
struct row_head {
    const char *test; // the name of its case
    strings extra;    // the cells of the table's further columns: a result's axes, or the settings of a case
};

struct recorded_time {
    const char *median, *low, *high;
};

// The facts of a `struct failure`, without those that serve only its sentence.
struct recorded_failure {
    enum failure_reason reason; // FAILURE_NONE beside a failing verdict means that it is unknown
    int code;
    bool probe_only;
    const char *output, *last_line;
    size_t line;              // of that output, where it differs; or 0
    const char *build_reason; // the line of the compiler's message that says why
};

struct result_row {
    struct row_head head;
    const char *variant, *verdict_name, *detail, *checked, *same_as, *note;
    const char *flags, *env, *build_args, *ptxas_version, *command, *binary;
    int runs, failures;
    size_t reordered_runs; // that pass although their lines are in another order
    const char *wall_ms, *speed, *speed_ratio, *samples, *throttle, *gpu;
    struct recorded_time gpu_ms;
    double clock_mhz, status, limit_s;
    const char *out, *err; // hashes
    strings files;         // name=hash
    bool known, other_gpu, inexact, needs_gpu, jit, plain_nvcc;
    struct recorded_failure failure;

    // Set on loading:
    bool exists;              // false in the blank row that stands for no variant
    enum verdict run_verdict; // of its worst run, which differs from `verdict` only if that is flaky
    enum verdict verdict;     // VERDICT_NOT_RUN if this flagmatrix does not know it, so that it never counts as a pass
};

struct kernel_row {
    struct row_head head;
    const char *variant, *kernel, *symbol, *arch, *loads, *stores;
    const char *registers, *spill_bytes, *stack_bytes, *shared_bytes;
    struct recorded_time gpu_ms;
    struct recorded_traffic {
        const char *requests, *sectors, *used;
    } load, store;
};

// A `struct patch`. The counts are "" where there is no file.
struct recorded_patch {
    const char *file, *tried, *passed;
    bool workaround;
};

struct finding_row {
    struct row_head head;
    const char *kind_name, *condition, *nearest_good, *nearest_bad, *stage, *kernel, *file, *line;
    const char *summary, *flags_between, *flags_to_good, *cause;
    strings sentences; // the observations, each with its source line
    strings evidence;
    int variants;
    bool known, minor, always;
    strings texts, sources;     // the two parts of each observation
    struct flag_change change;  // from the good variant to the bad one
    const char *culprit, *cure; // the two parts of the cause
    const char *whose_name;     // "" for a note that has no owner, and in the records of release 0.1.0
    const char *line_text, *launched, *seconds;
    strings symbols;
    struct recorded_patch patch;
    const char *launch_folder;

    // Set on loading:
    enum owner whose;
    enum finding_kind kind;
    const struct result_row *good, *bad; // never NULL
};

struct followup_row {
    struct row_head head;
    const char *variant, *purpose, *verdict_name, *detail, *flags, *command;
};

struct case_row {
    struct row_head head;
    const char *programs; // how many distinct ones; "" where the folder has only the CSV reports
    const char *reference_variant, *bad_input, *unstable_output;
    strings notes;
    bool agreement_only;
    enum printing ignored_order;
    bool seeded; // these two are those of struct compare_rules
    int unreached_clocks;
    size_t left_out_count; // of which the table has the first
};

struct file_row {
    struct row_head head;
    const char *role, *name, *hash; // a source is named by its absolute path, and evidence as findings name it
    size_t bytes;
    const char *content; // the hash of an input, whether or not it is kept; "" if it is unknown
};

// Something in the reference's output that is not compared.
struct left_out_row {
    struct row_head head;
    const char *output, *line, *value, *why, *place;
    enum left_out_reason reason;
};

// A run of the reference from which the judge learnt what to leave out.
struct sample_row {
    struct row_head head;
    enum fake_clock clock;
    const char *out, *err; // as in a result
    strings files;
};

enum record_table {
    TABLE_RESULTS,
    TABLE_KERNELS,
    TABLE_FINDINGS,
    TABLE_FOLLOWUPS,
    TABLE_CASES,
    TABLE_FILES,
    TABLE_LEFT_OUT,
    TABLE_SAMPLES,
    TABLE_COUNT
};

struct record_schema {
    const char *file;
    bool is_public; // it is also a report, beside record/, without its private columns
    const struct field *fields;
    size_t row_size;
    bool is_optional; // it has no file unless it has rows
};

extern const struct record_schema RECORD_SCHEMAS[TABLE_COUNT];

// As the column `whose` has it.
const char *owner_name(enum owner owner);
// OWNER_UNKNOWN for any other text.
enum owner owner_named(const char *name);

static inline bool column_is_private(const char *name)
{
    return *name == '_';
}
