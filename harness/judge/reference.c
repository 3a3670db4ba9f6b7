// Learns from the reference's runs what varies in each output, and compares other runs with that. For judge.c.
#include "harness/judge/reference.h"

#include "base/hash.h"
#include "harness/judge/clock_test.h"
#include "harness/output/compare.h"
#include "harness/output/tokens.h"
#include "harness/run/outputs.h"

#include <ctype.h>

// More runs with different outputs add little. A program may write thousands of files, and only the models of a few
// stay in memory.
enum { MAX_BARE_RUNS = 16, MAX_KEPT_MODELS = 8 };
// A steady output of more than this is read only if some run differs from it.
enum { MAX_EAGER_BYTES = 1 << 16 };

struct recorded_sample {
    enum fake_clock clock;
    const char *hash;
};

struct channel {
    const char *key; // by which it is found among a run's outputs
    const char *name;
    VEC(struct recorded_sample) samples;
    bool optional;                    // some of the reference's runs do not write it
    const struct output_model *model; // or NULL
};

struct run_output {
    const char *key;
    struct named_hash file;
};

typedef VEC(struct run_output) run_outputs;

// Like "log_#.txt 2" for the third file whose name is that but for its numbers.
static const char *loose_key(struct arena *arena, const char *name, struct map *counts)
{
    struct buffer key = {.arena = arena};
    for (const char *at = name; *at; at++)
        if (!isdigit((unsigned char)*at) || !isdigit((unsigned char)at[1]))
            buffer_char(&key, isdigit((unsigned char)*at) ? '#' : *at);
    size_t *count = map_get(counts, buffer_text(&key));
    if (!count) {
        count = ARENA_NEW(arena, size_t, 1);
        map_put(counts, buffer_text(&key), count);
    }
    return text_format(arena, "%s %zu", buffer_text(&key), (*count)++);
}

// The two streams, and each file that the run wrote.
static run_outputs outputs_of(struct arena *arena, const struct run *run, bool loose_names)
{
    run_outputs outputs = {0};
    struct map counts = {.arena = arena};
    vec_push(arena, &outputs, (struct run_output){OUTPUT_STDOUT, {OUTPUT_STDOUT, run->out}});
    vec_push(arena, &outputs, (struct run_output){OUTPUT_STDERR, {OUTPUT_STDERR, run->err}});
    for (size_t i = 0; i < run->files.count; i++) {
        struct named_hash file = named_hash_split(arena, run->files.at[i]);
        if (*file.hash)
            vec_push(arena, &outputs,
                     (struct run_output){loose_names ? loose_key(arena, file.name, &counts) : file.name, file});
    }
    return outputs;
}

static struct hash hash_outputs(const struct run *run)
{
    struct hash hash = {0};
    hash_add_text(&hash, run->out);
    hash_add_text(&hash, run->err);
    hash_add_strings(&hash, run->files);
    return hash;
}

static run_list distinct_runs(struct arena *arena, run_list runs)
{
    run_list distinct = {0};
    for (size_t r = 0; r < runs.count && distinct.count < MAX_BARE_RUNS; r++) {
        size_t d = 0;
        while (d < distinct.count && !runs_have_equal_outputs(distinct.at[d], runs.at[r]))
            d++;
        if (d == distinct.count)
            vec_push(arena, &distinct, runs.at[r]);
    }
    return distinct;
}

bool reference_needs_last(run_list runs)
{
    struct arena scratch = {0};
    run_list distinct = distinct_runs(&scratch, runs);
    bool needed = distinct.count && distinct.at[distinct.count - 1] == runs.at[runs.count - 1];
    arena_free(&scratch);
    return needed;
}

struct tolerance reference_tolerance(const struct test_case *test, bool inexact)
{
    double relative = isnan(test->tolerance) ? TOLERANCE_EXACT : test->tolerance;
    return (struct tolerance){inexact && isnan(test->tolerance) ? TOLERANCE_INEXACT : relative, test->abs_tolerance};
}

static struct compare_rules rules_of(struct arena *arena, const struct reference *reference,
                                     const struct test_case *test, const char *name)
{
    struct compare_rules rules = reference->rules;
    rules.name = name;
    rules.type = case_buffer_type(arena, test, name);
    rules.recorded = rules.type && *test->replay;
    rules.printing = text_equal(name, OUTPUT_STDOUT) ? rules.printing : PRINTING_HOST;
    return rules;
}

// The outputs of one channel while they are being read.
struct reading {
    struct arena *arena;
    const char *report_folder;
    VEC(struct output) opened;
};

static struct output read_output(struct reading *reading, const char *hash)
{
    vec_push(reading->arena, &reading->opened, outputs_open(reading->arena, reading->report_folder, hash));
    return reading->opened.at[reading->opened.count - 1];
}

static void end_reading(struct reading *reading)
{
    for (size_t i = 0; i < reading->opened.count; i++)
        outputs_close(reading->opened.at[i]);
    arena_free(reading->arena);
}

static const struct output_sample *read_samples(struct reading *reading, const struct channel *channel)
{
    struct output_sample *samples = ARENA_NEW(reading->arena, struct output_sample, channel->samples.count);
    for (size_t s = 0; s < channel->samples.count; s++)
        samples[s] =
            (struct output_sample){channel->samples.at[s].clock, read_output(reading, channel->samples.at[s].hash)};
    return samples;
}

static const struct output_model *read_model(struct reading *reading, const struct reference *reference,
                                             const struct test_case *test, const struct channel *channel)
{
    return channel->model ? channel->model
                          : compare_learn(reading->arena, read_samples(reading, channel), channel->samples.count,
                                          rules_of(reading->arena, reference, test, channel->name));
}

static bool is_steady(const struct channel *channel)
{
    for (size_t s = 1; s < channel->samples.count; s++)
        if (!text_equal(channel->samples.at[s].hash, channel->samples.at[0].hash))
            return false;
    return true;
}

// Returns whether every run has every channel.
static bool collect_channels(struct reference *reference, run_list runs)
{
    struct arena *arena = &reference->arena;
    reference->channels.count = 0;
    reference->by_key = (struct map){.arena = arena};
    for (size_t r = 0; r < runs.count; r++) {
        run_outputs outputs = outputs_of(arena, runs.at[r], reference->loose_names);
        for (const struct run_output *output = outputs.at; output < outputs.at + outputs.count; output++) {
            struct channel *channel = map_get(&reference->by_key, output->key);
            if (!channel) {
                channel = ARENA_NEW(arena, struct channel, 1);
                *channel = (struct channel){output->key, output->file.name};
                map_put(&reference->by_key, channel->key, channel);
                vec_push(arena, &reference->channels, channel);
            }
            vec_push(arena, &channel->samples,
                     (struct recorded_sample){run_clock(runs.at[r]), text_copy(arena, output->file.hash)});
        }
    }
    bool alike = true;
    for (size_t i = 0; i < reference->channels.count; i++) {
        reference->channels.at[i]->optional = reference->channels.at[i]->samples.count < runs.count;
        alike &= !reference->channels.at[i]->optional;
    }
    return alike;
}

static bool is_seeded(const struct reference *reference, const struct case_state *state)
{
    bool seeded = false;
    for (size_t i = 0; i < reference->channels.count && !seeded; i++) {
        const struct channel *channel = reference->channels.at[i];
        struct reading reading = {&(struct arena){0}, state->report_folder};
        seeded = !channel->optional && !is_steady(channel) &&
                 compare_is_seeded(read_samples(&reading, channel), channel->samples.count,
                                   rules_of(reading.arena, reference, state->test, channel->name));
        end_reading(&reading);
    }
    return seeded;
}

static void leave_out(struct reference *reference, const char *output, struct left_out item)
{
    struct arena *arena = &reference->arena;
    item.value = text_copy(arena, item.value);
    item.place = text_copy(arena, item.place);
    if (reference->left_out.count < MAX_LEFT_OUT)
        vec_push(arena, &reference->left_out, (struct output_left_out){output, item});
}

static void add_model(struct reference *reference, const char *name, const struct output_model *model)
{
    reference->noisy |= model->varies;
    reference->doubts_clock |= model->doubts_clock;
    if (model->unstable && !reference->unstable) {
        reference->unstable =
            text_copy(&reference->arena, failure_name_output(&reference->arena, name, model->unstable));
        reference->unstable_output = name;
    }
    if (model->order_varies && text_equal(name, OUTPUT_STDOUT) && reference->ignored_order == PRINTING_HOST)
        reference->ignored_order = PRINTING_LINES;
    for (size_t i = 0; i < model->left_out.count; i++)
        leave_out(reference, name, model->left_out.at[i]);
    for (size_t reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++)
        reference->left_out_counts[reason] += model->left_out_counts[reason];
}

static void learn_channels(struct reference *reference, const struct case_state *state)
{
    size_t kept = 0;
    for (size_t i = 0; i < reference->channels.count; i++) {
        struct channel *channel = reference->channels.at[i];
        if (channel->optional) {
            reference->noisy = true;
            reference->left_out_counts[LEFT_OUT_VARIES]++;
            leave_out(reference, channel->name,
                      (struct left_out){LEFT_OUT_VARIES, 0, "", "the whole file, which only some runs write"});
            continue;
        }
        if (is_steady(channel) && (kept == MAX_KEPT_MODELS ||
                                   outputs_size(state->report_folder, channel->samples.at[0].hash) > MAX_EAGER_BYTES))
            continue;
        bool keeps = kept < MAX_KEPT_MODELS;
        struct reading reading = {keeps ? &reference->arena : &(struct arena){0}, state->report_folder};
        const struct output_model *model = read_model(&reading, reference, state->test, channel);
        add_model(reference, channel->name, model);
        for (size_t o = 0; o < reading.opened.count && keeps; o++)
            vec_push(&reference->arena, &reference->opened, reading.opened.at[o]);
        channel->model = keeps ? model : NULL;
        kept += keeps;
        if (!keeps)
            end_reading(&reading);
    }
}

static void learn(struct reference *reference, struct checker *checker, run_list runs, unsigned unreached)
{
    const struct case_state *state = checker->state;
    struct other_clocks clocks = code_other_clocks(&reference->group->built->build);
    reference->rules = (struct compare_rules){.tolerance = reference_tolerance(state->test, false),
                                              .filter = checker_filter(checker),
                                              .unreached_clocks = unreached | (clocks.times ? NOISE_TIME : 0) |
                                                                  (clocks.dates ? NOISE_DATE : 0)};
    for (size_t i = 0; i < state->test->variants.count; i++)
        if (state->variants[i].code.printing > reference->rules.printing)
            reference->rules.printing = state->variants[i].code.printing;
    reference->ignored_order = reference->rules.printing;
    reference->loose_names = !collect_channels(reference, runs);
    reference->loose_files = reference->loose_names && !collect_channels(reference, runs);
    reference->rules.seeded = is_seeded(reference, state);
    learn_channels(reference, state);
}

static void learn_from(struct reference *reference, struct checker *checker, const struct run_group *group,
                       run_list runs)
{
    struct arena scratch = {0};
    struct clock_test test = clock_test_of(&scratch, checker->state, group, runs);
    run_list all = distinct_runs(&scratch, runs);
    for (size_t s = 0; s < reference->strays.count; s++) {
        size_t r = 0;
        while (r < runs.count && !hash_equal(hash_outputs(runs.at[r]), reference->strays.outputs[s]))
            r++;
        if (r < runs.count)
            vec_push(&scratch, &all, runs.at[r]);
    }
    for (size_t i = 0; i < test.runs.count; i++)
        vec_push(&scratch, &all, test.runs.at[i]);
    struct hash signature = {0};
    hash_add_text(&signature, group->key);
    hash_add_number(&signature, test.unreached);
    for (size_t i = 0; i < all.count; i++) {
        struct hash outputs = hash_outputs(all.at[i]);
        hash_add(&signature, &outputs, sizeof outputs);
    }
    if (!hash_equal(reference->signature, signature)) {
        struct strays strays = reference->strays;
        reference_free(reference);
        reference->strays = strays;
        reference->signature = signature;
        reference->group = group;
        reference->judgements.arena = &reference->arena;
        learn(reference, checker, all, test.unreached);
    }
    reference->next_clock = test.next                 ? test.next
                            : reference->rules.seeded ? test.further_fixed
                            : reference->doubts_clock ? test.further
                                                      : FAKE_CLOCK_NONE;
    reference->first = runs.at[0];
    for (size_t i = test.runs.count; i-- > 0 && reference->rules.seeded;)
        reference->first = run_clock(test.runs.at[i]) == FAKE_CLOCK_FIXED ? test.runs.at[i] : reference->first;
    arena_free(&scratch);
}

static bool is_stray(const struct reference *reference, const struct run *run)
{
    for (size_t s = 0; s < reference->strays.count; s++)
        if (hash_equal(hash_outputs(run), reference->strays.outputs[s]))
            return true;
    return false;
}

bool reference_is_surprised(struct reference *reference, struct checker *checker, const struct run *run)
{
    return is_stray(reference, run) || (reference->strays.count < MAX_STRAYS &&
                                        reference_judge(reference, checker, run, false).verdict != VERDICT_OK);
}

void reference_learn(struct reference *reference, struct checker *checker, const struct run_group *group, run_list runs)
{
    reference->strays.count = reference->group == group ? reference->strays.count : 0;
    learn_from(reference, checker, group, runs);
    for (size_t r = MAX_BARE_RUNS; r < runs.count; r++) {
        if (is_stray(reference, runs.at[r]) || !reference_is_surprised(reference, checker, runs.at[r]))
            continue;
        reference->strays.outputs[reference->strays.count++] = hash_outputs(runs.at[r]);
        learn_from(reference, checker, group, runs);
    }
}

const char *reference_ignored(struct arena *arena, const struct reference *reference, const struct test_case *test)
{
    static const char *const NAMES[LEFT_OUT_REASON_COUNT] = {
        [LEFT_OUT_FOLLOWS_CLOCK] = "times", [LEFT_OUT_LABELLED_TIME] = "times by their labels",
        [LEFT_OUT_DATE] = "dates",          [LEFT_OUT_PROCESS_ID] = "process ids",
        [LEFT_OUT_POINTER] = "pointers",    [LEFT_OUT_VARIES] = "what varies among the reference's runs"};
    struct buffer out = {.arena = arena};
    for (size_t reason = 0; reason < LEFT_OUT_REASON_COUNT; reason++)
        if (reference->left_out_counts[reason])
            buffer_item(&out, ", ", NAMES[reason]);
    if (reference->ignored_order != PRINTING_HOST)
        buffer_item(&out, ", ",
                    reference->ignored_order == PRINTING_FRAGMENTS ? "the order of words" : "the order of lines");
    if (*test->ignore)
        buffer_item(&out, ", ", "what matches ignore");
    return buffer_text(&out);
}

static struct difference compare_channel(struct arena *arena, const struct reference *reference,
                                         const struct case_state *state, const struct channel *channel,
                                         const char *known, const char *seen, struct tolerance tolerance)
{
    if (text_equal(known, seen))
        return (struct difference){0};
    struct reading reading = {&(struct arena){0}, state->report_folder};
    const struct output_model *model = read_model(&reading, reference, state->test, channel);
    struct output known_output = read_output(&reading, known);
    struct difference difference = compare_output(arena, model, known_output, read_output(&reading, seen), tolerance);
    end_reading(&reading);
    // The dates and values that it quotes are not those of a bare run.
    if (difference.detail && reference->rules.seeded)
        difference.detail = text_format(arena, "%s (both under a faked clock)", difference.detail);
    return difference;
}

static struct judgement judge_difference(struct arena *arena, const char *output, struct difference difference)
{
    if (difference.kind == DIFFERENCE_NONE)
        return (struct judgement){VERDICT_OK,
                                  difference.detail ? failure_name_output(arena, output, difference.detail) : ""};
    return judgement_of(arena,
                        (struct failure){difference.kind == DIFFERENCE_NEW_NAN ? FAILURE_NEW_NAN : FAILURE_DIFFERS,
                                         .output = output, .line = difference.line, .gross = difference.gross,
                                         .evidence = difference.detail});
}

// The gravest difference over all outputs, or else a note.
static struct judgement compare_runs(struct arena *arena, const struct reference *reference,
                                     const struct case_state *state, const struct run *known_run,
                                     const struct run *seen_run, bool inexact)
{
    run_outputs known = outputs_of(arena, known_run, reference->loose_names);
    run_outputs seen = outputs_of(arena, seen_run, reference->loose_names);
    struct map unmatched = {.arena = arena};
    for (size_t i = 0; i < known.count; i++)
        map_put(&unmatched, known.at[i].key, &known.at[i]);
    struct judgement worst = {VERDICT_OK, ""};
    uint64_t unstable_values = 0;
    bool gross = false;
    bool slight = true;
    bool reordered = true;
    for (size_t i = 0; i < seen.count + known.count; i++) {
        const struct run_output *output = i < seen.count ? &seen.at[i] : &known.at[i - seen.count];
        const struct run_output *partner = map_get(&unmatched, output->key);
        const struct channel *channel = map_get(&reference->by_key, output->key);
        map_put(&unmatched, output->key, NULL);
        // Buffers that meet the expected files are right, whatever the reference has.
        if ((i >= seen.count && !partner) || (channel ? channel->optional : reference->loose_files) ||
            (state->test->expected.count && case_param_named(arena, state->test, output->file.name)))
            continue;
        struct difference difference = {DIFFERENCE_FOUND,
                                        i < seen.count ? "written, which the reference does not do" : "not written"};
        if (i < seen.count && partner && channel)
            difference = compare_channel(arena, reference, state, channel, partner->file.hash, output->file.hash,
                                         reference_tolerance(state->test, inexact));
        struct judgement judgement = judge_difference(arena, output->file.name, difference);
        unstable_values = 31 * unstable_values + difference.unstable_values;
        gross |= difference.gross;
        slight &= !difference.kind || difference.slight;
        reordered &= !difference.kind || difference.reordered;
        if (difference.detail && (verdict_outranks(judgement.verdict, worst.verdict) || !*worst.detail))
            worst = judgement;
    }
    worst.unstable_values = unstable_values;
    worst.reordered = reordered && worst.verdict != VERDICT_OK;
    worst.failure.gross = gross;
    worst.failure.slight = slight && worst.verdict == VERDICT_DIFFERS;
    return worst;
}

static struct judgement compare_with_first(struct arena *arena, const struct reference *reference,
                                           struct checker *checker, const struct run *run, bool inexact)
{
    const struct self_report *said = checker_self_report(checker, run);
    if (checker_self_report(checker, reference->first)->pass && !said->pass)
        return judgement_of(arena, (struct failure){FAILURE_PASS_MISSING, .last_line = said->last_line});
    if (reference->rules.seeded && run_clock(run) != FAKE_CLOCK_FIXED)
        return (struct judgement){VERDICT_OK, ""};
    return compare_runs(arena, reference, checker->state, reference->first, run, inexact);
}

bool reference_runs_agree(const struct reference *reference, struct checker *checker, const struct run *known,
                          const struct run *seen)
{
    struct arena scratch = {0};
    bool agree = compare_runs(&scratch, reference, checker->state, known, seen, false).verdict == VERDICT_OK;
    arena_free(&scratch);
    return agree;
}

typedef struct judgement compare_function(struct arena *arena, const struct reference *reference,
                                          struct checker *checker, const struct run *run, bool inexact);

// Most runs of a case have the outputs of another, and a case is judged again after each batch of runs.
static struct judgement compare_cached(struct map *judgements, compare_function *compare,
                                       const struct reference *reference, struct checker *checker,
                                       const struct run *run, bool inexact)
{
    struct arena scratch = {0};
    const char *key =
        text_format(&scratch, "%d %d %s", inexact, (int)run_clock(run), hash_text(&scratch, hash_outputs(run)));
    struct judgement *judgement = map_get(judgements, key);
    if (!judgement) {
        judgement = ARENA_NEW(judgements->arena, struct judgement, 1);
        *judgement = compare(&scratch, reference, checker, run, inexact);
        judgement->detail = text_copy(judgements->arena, judgement->detail);
        judgement->failure = failure_copy(judgements->arena, &judgement->failure);
        map_put(judgements, text_copy(judgements->arena, key), judgement);
    }
    arena_free(&scratch);
    return *judgement;
}

struct judgement reference_judge(struct reference *reference, struct checker *checker, const struct run *run,
                                 bool inexact)
{
    return compare_cached(&reference->judgements, compare_with_first, reference, checker, run, inexact);
}

static struct judgement compare_expected(struct arena *arena, const struct reference *unused, struct checker *checker,
                                         const struct run *run, bool inexact)
{
    (void)unused;
    const struct test_case *test = checker->state->test;
    for (size_t i = 0; i < run->files.count && i < test->expected.count; i++) {
        struct named_hash file = named_hash_split(arena, run->files.at[i]);
        const struct param *param = case_param_named(arena, test, file.name);
        struct output_sample expected = {FAKE_CLOCK_NONE};
        struct error error;
        if (!param ||
            !element_read_file(arena, test->expected.at[i], param->type, param->count, &expected.output.data, &error))
            return (struct judgement){VERDICT_NOT_RUN,
                                      param ? text_copy(arena, error.text) : "its outputs are unknown"};
        struct output seen = outputs_open(arena, checker->state->report_folder, file.hash);
        const struct output_model *model =
            compare_learn(arena, &expected, 1, (struct compare_rules){file.name, param->type});
        struct difference difference =
            compare_output(arena, model, expected.output, seen, reference_tolerance(test, inexact));
        outputs_close(seen);
        if (difference.kind)
            return judgement_of(
                arena, (struct failure){FAILURE_NOT_AS_EXPECTED, .output = file.name, .evidence = difference.detail});
    }
    return (struct judgement){VERDICT_OK, ""};
}

struct judgement reference_judge_expected(struct checker *checker, const struct run *run, bool inexact)
{
    if (!checker->state->test->expected.count)
        return (struct judgement){VERDICT_OK, ""};
    return compare_cached(&checker->against_expected, compare_expected, NULL, checker, run, inexact);
}

void reference_free(struct reference *reference)
{
    for (size_t i = 0; i < reference->opened.count; i++)
        outputs_close(reference->opened.at[i]);
    arena_free(&reference->arena);
    *reference = (struct reference){0};
}
