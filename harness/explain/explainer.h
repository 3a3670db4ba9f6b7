// What explaining may ask for: more builds and runs of one case. drive/experiments.c carries the requests out and
// remembers the answers, so asking twice costs nothing; the unit tests fake it. A request that cannot be met gives
// "no evidence".
#pragma once
#include "gen/nvcc/flags.h"
#include "harness/code/sass/listing.h"
#include "harness/explain/finding.h"
#include "harness/explain/search.h"
#include "harness/judge/schedule.h"

// A variant of the matrix with something changed. It gets a row in followups.csv.
struct experiment {
    size_t base;   // gives the toolkit, the project's build, the environment and the tolerance
    strings flags; // in the place of the base's
    const char *purpose;
    file_texts sources;      // the user's files that get another text
    file_texts ptx;          // likewise, of the PTX files of the build with the same flags
    struct kernel_swap swap; // made by the probe
    strings environment;     // beside the base's
    bool inexact;            // judged as an inexact variant is, even if the base is none
    struct file_mix mix;
    const char *warnings_of; // only this source is compiled, and the build's log has the warnings; for MEASURE_BUILD
};

struct explainer {
    struct arena *arena;
    const struct case_state *state;
    bool plain;         // every variant was built by one call of nvcc
    int gpu;            // its compute capability; 0 if there is none
    double max_seconds; // for each finding; 0 for the default
    double deadline;    // by clock_now(), after which no experiment is built or started; 0 for none

    // Makes further runs of the matrix's own variants, and judges the case again.
    void (*run_more)(struct explainer *explainer, const struct run_demand *demands, size_t count);
    // Builds the experiments side by side. Each of `built` has its group judged, if it could run.
    void (*run_experiments)(struct explainer *explainer, const struct experiment *experiments, size_t count,
                            enum measure measure, const struct built_variant **built);
    // Whether each of some experiments that have run printed and wrote what `known` did.
    void (*outputs_agree)(struct explainer *explainer, const struct built_variant *known,
                          const struct built_variant *const *built, size_t count, bool *agree);
    // Builds variants with -lineinfo, side by side. One of `built` is NULL unless its instructions stay the same.
    void (*build_lineinfo)(struct explainer *explainer, const size_t *variants, size_t count,
                           const struct built_variant **built);
    // The user's own sources and headers, as a variant was built from them; or `only` that of one path.
    file_texts (*sources)(struct explainer *explainer, size_t variant, const char *only);
    const struct sass *(*disassemble)(struct explainer *explainer, const struct built_variant *built);
    // What cuda-gdb says of a variant that hangs or faults; NULL if no dump could be had.
    const char *(*dump)(struct explainer *explainer, size_t variant);
    // What one tool of compute-sanitizer says of some kernels of a variant, or of all; NULL if it could not be run.
    const char *(*sanitize)(struct explainer *explainer, size_t variant, const char *tool, strings kernels);
    // Keeps a text in evidence/, and names it in the finding.
    void (*add_evidence)(struct explainer *explainer, struct finding *finding, const char *name, const char *text);
    // Hears of a fault once its place is settled, before its patch is tried. May be NULL.
    void (*tell_place)(struct explainer *explainer, const struct finding *finding);
    // Makes the timing runs that have waited for the failures' explanation. True if one has cast doubt on a verdict,
    // and then the evidence so far is dropped. May be NULL.
    bool (*finish_timing)(struct explainer *explainer);
    const struct launch_tools *launch_tools; // see launch_tools.h; NULL if no launch can be recorded
};

// Answers for each experiment whether it still has what the finding is about: the same failure as the bad variant, its
// slowness, or the property of its machine code.
void experiments_try(struct explainer *explainer, const struct finding *finding, const struct experiment *experiments,
                     size_t count, enum answer *answers);

// The same for the many experiments of a search, with MEASURE_ONCE or MEASURE_STEADY. `built` may be NULL.
void experiments_try_briefly(struct explainer *explainer, const struct finding *finding,
                             const struct experiment *experiments, size_t count, enum measure measure,
                             enum answer *answers, const struct built_variant **built);
// The standard output and error of an experiment's last run; NULL if it has had none.
const char *explainer_printed(struct explainer *explainer, const struct built_variant *built);
// Whether the finding's time is up. If so, it is noted that there was none for `work`, like "the kernel search".
bool explainer_out_of_time(struct explainer *explainer, struct finding *finding, const char *work);
// Sets the owner, and the cause: the owner in words, and then `reason`. `advice` is the usual cure, or "".
void explainer_conclude(struct explainer *explainer, struct finding *finding, enum owner whose, const char *reason,
                        const char *advice);

// The machine code of a variant with its source lines, or NULL.
const struct sass *explainer_lines(struct explainer *explainer, size_t variant);
// The same for the good and the bad variant of a finding. False if either is missing.
bool explainer_pair_lines(struct explainer *explainer, size_t good, size_t bad, const struct sass *lines[2]);
// Gives a finding its kernel and its line, unless it has them. The kernel is "" on the host.
void explainer_set_place(struct explainer *explainer, struct finding *finding, const char *mangled_kernel,
                         struct sass_place place);
// The mangled kernel of a variant that a tool's name for a function stands for; "" if none or several do.
const char *explainer_kernel_named(struct explainer *explainer, size_t variant, const char *name);
// Gives it a line that an experiment has borne out, in the place of one where the failure only showed.
void explainer_move_place(struct explainer *explainer, struct finding *finding, struct sass_place place);
// Adds an observation. If the place is known, `joint` (like " at ") and the place follow the sentence.
void explainer_add_at(struct explainer *explainer, struct finding *finding, const char *sentence, const char *joint,
                      struct sass_place place);
// The options of a variant that another lacks.
flag_list explainer_flags_only_in(struct explainer *explainer, size_t variant, size_t other);
// Whether the two variants of a finding set an option differently. `option` is as for flags_setting, like "-DNDEBUG".
bool explainer_pair_differs_in(struct explainer *explainer, const struct finding *finding, const char *option);
// `flags` with `more`, which displace those that set the same thing.
strings explainer_flags_with(struct explainer *explainer, strings flags, strings more);
