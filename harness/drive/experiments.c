// An experiment is cached here by its flags, its build is kept in the store, and its run is in the journal.
#include "harness/drive/experiments.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "gen/compile/source_snapshots.h"
#include "gen/nvcc/flags.h"
#include "gen/report_paths.h"
#include "harness/drive/evidence.h"
#include "harness/drive/experiment_files.h"
#include "harness/drive/finding_times.h"
#include "harness/drive/launch_requests.h"
#include "harness/drive/load_case.h"
#include "harness/drive/replayed_cubin.h"
#include "harness/explain/explain.h"
#include "harness/explain/rounding.h"

#include <math.h>

struct experimenter {
    struct explainer explainer; // first, so that a callback's argument leads back here
    const struct run_loop *loop;
    struct builder *builder;
    struct case_result *result;
    struct announcer *announcer; // or NULL
    struct arena scratch;        // for listings, which are large, and for these maps
    struct map experiments;      // built variants, by experiment_key()
    struct map groups;           // the matrix's and the experiments', by their keys
    struct map lineinfo;         // pointers to built variants or to NULL, by the name of the variant
    struct map disassemblies;    // by the name of the variant
};

// Variants from outside the matrix that are to be built together.
struct extra_builds {
    VEC(struct built_variant *) built;
    VEC(const struct built_variant *) bases;
};

static struct experimenter *owner(struct explainer *explainer)
{
    return (struct experimenter *)explainer;
}

static void run_more(struct explainer *explainer, const struct run_demand *demands, size_t count)
{
    run_loop_case(owner(explainer)->loop, &owner(explainer)->result->state, demands, count);
}

// It also becomes a follow-up, which set_judgement completes.
static struct built_variant *add_extra(struct experimenter *self, struct extra_builds *extras, const char *name,
                                       struct experiment experiment)
{
    struct arena *arena = self->explainer.arena;
    const struct built_variant *base = &self->result->state.variants[experiment.base];
    struct variant *variant = ARENA_NEW(arena, struct variant, 1);
    *variant = *base->variant;
    variant->name = name;
    variant->flags = experiment.flags;
    variant->mix = experiment.mix;
    variant->warnings_of = experiment.warnings_of;
    struct built_variant *built = ARENA_NEW(arena, struct built_variant, 1);
    built->variant = variant;
    variant->inexact |= experiment.inexact;
    struct error error;
    if (experiment_files_write(self->builder, &experiment, variant, built, &error)) {
        vec_push(&self->scratch, &extras->built, built);
        vec_push(&self->scratch, &extras->bases, base);
    } else {
        built->build = build_load(arena, "");
        built->build.message = text_copy(arena, error.text);
    }
    vec_push(arena, &self->result->followups, (struct followup){variant, experiment.purpose});
    return built;
}

static void set_judgement(struct experimenter *self, const struct built_variant *built, struct judgement judgement)
{
    for (size_t i = 0; i < self->result->followups.count; i++)
        if (self->result->followups.at[i].variant == built->variant)
            self->result->followups.at[i].judgement = judgement;
}

static void build_extras(struct experimenter *self, const struct extra_builds *extras, double deadline)
{
    const struct test_case *test = self->result->state.test;
    if (!extras->built.count)
        return;
    progress_show_work(self->loop->runner->progress, "%s %s (building)", test->name,
                       extras->built.at[0]->variant->name);
    builder_build_extra(self->builder, test, self->explainer.gpu, extras->built.at, extras->bases.at,
                        extras->built.count, deadline);
}

static const char *experiment_key(struct experimenter *self, const struct experiment *experiment)
{
    const struct variant *base = self->result->state.variants[experiment->base].variant;
    struct hash hash = {0};
    hash_add_strings(&hash, experiment->flags);
    hash_add_strings(&hash, base->drop);
    hash_add_strings(&hash, base->environment);
    hash_add_text(&hash, base->nvcc);
    hash_add_number(&hash, base->capture);
    hash_add_number(&hash, base->inexact || experiment->inexact);
    hash_add_strings(&hash, experiment->environment);
    hash_add_text(&hash, experiment->mix.from ? experiment->mix.from->name : "");
    hash_add_strings(&hash, experiment->mix.sources);
    hash_add_text(&hash, experiment->warnings_of ? experiment->warnings_of : "");
    const file_texts edits[] = {experiment->sources, experiment->ptx};
    for (size_t list = 0; list < COUNT_OF(edits); list++) {
        for (size_t i = 0; i < edits[list].count; i++) {
            hash_add_text(&hash, edits[list].at[i].path);
            hash_add_text(&hash, edits[list].at[i].text);
        }
    }
    hash_add_text(&hash, experiment->swap.kernels.count ? experiment->swap.from->build.identity : "");
    hash_add_strings(&hash, experiment->swap.kernels);
    return hash_text(&self->scratch, hash);
}

static void build_experiments(struct experimenter *self, const struct experiment *experiments, size_t count, bool scan,
                              const struct built_variant **built)
{
    struct extra_builds extras = {0};
    for (size_t i = 0; i < count; i++) {
        const char *key = experiment_key(self, &experiments[i]);
        if (!map_get(&self->experiments, key)) {
            const char *name = text_format(self->explainer.arena, "followup-%zu", self->result->followups.count + 1);
            map_put(&self->experiments, key, add_extra(self, &extras, name, experiments[i]));
        }
        built[i] = map_get(&self->experiments, key);
    }
    build_extras(self, &extras, self->explainer.deadline);
    struct case_loader loader = {self->builder, self->loop->history, self->loop->runner->gpu};
    for (size_t i = 0; i < extras.built.count; i++) {
        load_extra_variant(&loader, &self->result->state, extras.built.at[i], &self->groups);
        const struct run_group *group = extras.built.at[i]->group;
        self->result->reused_followup_runs += group && group->built == extras.built.at[i] ? group->reused : 0;
    }
    if (scan)
        builder_scan(self->builder, extras.built.at, extras.built.count);
}

static void run_experiments(struct explainer *explainer, const struct experiment *experiments, size_t count,
                            enum measure measure, const struct built_variant **built)
{
    struct experimenter *self = owner(explainer);
    build_experiments(self, experiments, count,
                      measure != MEASURE_BUILD && measure != MEASURE_ONCE && measure != MEASURE_STEADY, built);
    // An experiment that has the binary of one of the matrix's variants has its verdict already.
    VEC(struct run_group *) groups = {0};
    struct map listed = {.arena = &self->scratch};
    for (size_t i = 0; i < count && measure != MEASURE_BUILD && measure != MEASURE_CODE; i++) {
        struct run_group *group = built[i]->group;
        if (group && group->variant == NO_VARIANT && !map_get(&listed, group->key)) {
            map_put(&listed, group->key, group);
            vec_push(&self->scratch, &groups, group);
        }
    }
    if (groups.count)
        run_loop_experiments(self->loop, &self->result->state, groups.at, groups.count, measure, explainer->deadline);
    for (size_t i = 0; i < count; i++) {
        bool judged = !built[i]->group || built[i]->group->judgement.detail;
        set_judgement(self, built[i],
                      judged ? built_variant_judgement(explainer->arena, built[i])
                             : (struct judgement){VERDICT_NOT_RUN, measure == MEASURE_CODE
                                                                       ? "only its machine code was needed"
                                                                       : "its run was not needed"});
    }
}

static void outputs_agree(struct explainer *explainer, const struct built_variant *known,
                          const struct built_variant *const *built, size_t count, bool *agree)
{
    const struct run_group **groups = ARENA_NEW(&owner(explainer)->scratch, const struct run_group *, count);
    for (size_t i = 0; i < count; i++)
        groups[i] = built[i]->group;
    if (known->group)
        judge_groups_agree(&owner(explainer)->result->state, known->group, groups, count, agree);
}

// Whether a build with -lineinfo can lend its lines to the variant that it was made from.
static bool check_lineinfo(struct experimenter *self, struct built_variant *built, const struct built_variant *base)
{
    struct arena *arena = &self->scratch;
    built->code = base->code;
    built->kernel = base->kernel;
    const struct test_case *test = self->result->state.test;
    struct error error;
    bool ok = built->build.status == BUILD_OK &&
              (!test->launch || replayed_cubin_take(self->explainer.arena, test, built, &built->kernel, &error));
    bool same = ok && text_equal(disassembly_text_hash(arena, builder_cubins(arena, built)),
                                 disassembly_text_hash(arena, builder_cubins(arena, base)));
    const char *detail = same ? "the same instructions"
                         : ok ? "other instructions, so its lines are not used"
                              : built->build.message;
    set_judgement(self, built, (struct judgement){VERDICT_NOT_RUN, detail});
    return same;
}

static void build_lineinfo(struct explainer *explainer, const size_t *variants, size_t count,
                           const struct built_variant **built)
{
    struct experimenter *self = owner(explainer);
    struct arena *arena = explainer->arena;
    struct extra_builds extras = {0};
    for (size_t i = 0; i < count; i++) {
        const struct built_variant *base = &explainer->state->variants[variants[i]];
        if (map_get(&self->lineinfo, base->variant->name))
            continue;
        const struct built_variant **slot = ARENA_NEW(&self->scratch, const struct built_variant *, 1);
        map_put(&self->lineinfo, base->variant->name, slot);
        strings flags = base->variant->flags;
        if (!base->code.kernels.count && !base->build.ptx.count)
            continue;
        if (flags_value(arena, flags, "G") || flags_value(arena, flags, "lineinfo")) {
            *slot = base;
            continue;
        }
        flags = strings_copy(arena, flags);
        vec_push(arena, &flags, "-lineinfo");
        *slot = add_extra(self, &extras, text_format(arena, "%s with lines", base->variant->name),
                          (struct experiment){variants[i], flags, "source lines"});
    }
    build_extras(self, &extras, 0);
    for (size_t i = 0; i < extras.built.count; i++)
        if (!check_lineinfo(self, extras.built.at[i], extras.bases.at[i]))
            *(const struct built_variant **)map_get(&self->lineinfo, extras.bases.at[i]->variant->name) = NULL;
    for (size_t i = 0; i < count; i++)
        built[i] = *(const struct built_variant **)map_get(&self->lineinfo,
                                                           explainer->state->variants[variants[i]].variant->name);
}

static file_texts sources(struct explainer *explainer, size_t variant, const char *only)
{
    struct arena *arena = &owner(explainer)->scratch;
    const char *stamps = path_join(arena, explainer->state->report_folder, REPORT_STAGE_STAMPS);
    strings snapshots = explainer->state->variants[variant].build.snapshots;
    file_texts texts = {0};
    for (size_t i = 0; i < snapshots.count; i++) {
        const char *path = named_hash_split(explainer->arena, snapshots.at[i]).name;
        if (only ? !text_equal(path_real(arena, only), path_real(arena, path)) : flags_is_linked(path))
            continue;
        const char *text = file_text(arena, snapshots_copy(arena, stamps, snapshots.at[i]));
        if (text)
            vec_push(arena, &texts, (struct file_text){path, text});
    }
    return texts;
}

static const struct sass *disassemble(struct explainer *explainer, const struct built_variant *built)
{
    struct experimenter *self = owner(explainer);
    struct sass *sass = map_get(&self->disassemblies, built->variant->name);
    if (!sass) {
        sass = ARENA_NEW(&self->scratch, struct sass, 1);
        if (!disassembly_read(&self->scratch, &self->builder->disassembler, builder_cubins(&self->scratch, built),
                              sass))
            *sass = (struct sass){0};
        map_put(&self->disassemblies, built->variant->name, sass);
    }
    return sass->functions.count ? sass : NULL;
}

static const char *dump(struct explainer *explainer, size_t variant)
{
    return diagnostics_dump(explainer->arena, owner(explainer)->loop->diagnostics, explainer->state,
                            explainer->state->variants[variant].group);
}

static const char *sanitize(struct explainer *explainer, size_t variant, const char *tool, strings kernels)
{
    struct diagnostics *diagnostics = owner(explainer)->loop->diagnostics;
    const struct built_variant *built = &explainer->state->variants[variant];
    const struct built_variant *with_lines = NULL;
    if (diagnostics->sanitizer)
        build_lineinfo(explainer, &variant, 1, &with_lines);
    return diagnostics_sanitize(explainer->arena, diagnostics, explainer->state, built->group,
                                &(with_lines ? with_lines : built)->build, tool, kernels,
                                explainer->deadline ? explainer->deadline - clock_now() : (double)INFINITY);
}

static void add_evidence(struct explainer *explainer, struct finding *finding, const char *name, const char *text)
{
    evidence_add(owner(explainer)->builder, owner(explainer)->result, finding, name, text_bytes(text));
}

static void tell_place(struct explainer *explainer, const struct finding *finding)
{
    const struct experimenter *self = (const struct experimenter *)explainer;
    if (self->announcer && !stop_due(self->loop->runner->stop))
        announce_line(self->announcer, explainer->state, finding);
}

// A timing run that fails either changes a verdict or leads to other runs, and each of the two changes this.
static struct hash hash_of_verdicts(const struct case_state *state)
{
    struct hash hash = {0};
    for (size_t i = 0; i < state->groups.count; i++) {
        const struct run_group *group = state->groups.at[i];
        hash_add_number(&hash, group->judgement.verdict);
        hash_add_number(&hash, group->journalled - run_group_count_role(group, ROLE_TIME));
    }
    return hash;
}

static bool finish_timing(struct explainer *explainer)
{
    struct experimenter *self = owner(explainer);
    struct hash before = hash_of_verdicts(explainer->state);
    run_loop_end_wait(self->loop, &self->result->state);
    if (hash_equal(before, hash_of_verdicts(explainer->state)))
        return false;
    finding_times_merge(self->result, self->loop->history->round);
    self->result->files.count = 0;
    return true;
}

void experiments_explain(const struct run_loop *loop, struct builder *builder, struct case_result *result, bool whole,
                         struct announcer *announcer)
{
    struct experimenter self = {{builder->arena, &result->state, builder->plan->settings.plain, loop->runner->gpu->arch,
                                 builder->plan->settings.explain_time, 0, run_more, run_experiments, outputs_agree,
                                 build_lineinfo, sources, disassemble, dump, sanitize, add_evidence, tell_place,
                                 finish_timing},
                                loop,
                                builder,
                                result,
                                announcer};
    struct launch_requests launches = launch_requests_open(loop->diagnostics, result);
    self.explainer.launch_tools = &launches.tools;
    self.experiments.arena = self.groups.arena = self.lineinfo.arena = self.disassemblies.arena = &self.scratch;
    for (size_t i = 0; i < result->state.groups.count; i++)
        map_put(&self.groups, result->state.groups.at[i]->key, result->state.groups.at[i]);
    rounding_settle(&self.explainer);
    bool stopped = stop_due(loop->runner->stop);
    for (size_t i = 0; i < result->state.groups.count && stopped; i++)
        result->state.groups.at[i]->unsettled = rounding_may_excuse(result->state.groups.at[i]);
    if (stopped)
        schedule_mark_unconfirmed(builder->arena, &result->state, stop_text(loop->runner->stop));
    if (whole)
        diagnostics_count(loop->diagnostics, &result->state);
    if (whole && builder->plan->settings.explain && !interrupt_pending()) {
        explain_case(&self.explainer, &result->findings);
    } else {
        explain_verdicts_only(&self.explainer, &result->findings);
    }
    arena_free(&self.scratch);
}
