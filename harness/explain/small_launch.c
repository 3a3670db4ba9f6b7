// For explain.c. Each cut counts only if both sides, built as the ticket builds them, still part.
#include "harness/explain/small_launch.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/shell.h"
#include "harness/code/ptx/kernel_ptx.h"
#include "harness/explain/find_launch.h"
#include "harness/run/outputs.h"

// A hang or a fault costs each test a new process.
enum { MAX_TESTS = 40, MAX_COSTLY_TESTS = 6, MAX_VALUES = 4096, TAIL_UNIT = 16 };
static const double TAIL_SECONDS = 2;
enum { GOOD, BAD, SIDES };

struct cutting {
    struct explainer *explainer;
    const struct finding *finding;
    const struct guilty_launch *found;
    struct kernel_recipe recipes[SIDES];
    struct cubin_order from_ptx[SIDES];
    struct cubin_order from_source[SIDES];
    struct launch launch; // as cut so far
    // Of the latest test that showed the failure:
    const struct run *runs[SIDES];
    struct launch_outcome outcome;
};

static bool shows(struct cutting *cutting, const struct cubin_order *sides, struct launch launch)
{
    struct explainer *explainer = cutting->explainer;
    const struct guilty_launch *found = cutting->found;
    const char *folder = explainer->state->report_folder;
    const char *only = found->bad.kind == LAUNCH_DIFFERS ? found->bad.buffer : "";
    const struct run *runs[SIDES] = {found->recording.replay, NULL};
    struct launch_outcome outcome = {0};
    // The good side is held against the program's own launch, and the bad one against the good one.
    for (size_t side = GOOD; side < SIDES; side++) {
        const struct run *known = runs[GOOD];
        runs[side] =
            explainer->launch_tools->replay(explainer, cutting->finding->bad, launch, sides[side].cubin, found->limit);
        outcome = side == GOOD ? launch_compare_written(explainer->arena, folder, found->recording.launch, known,
                                                        runs[side], found->tolerance, only)
                               : launch_compare(explainer->arena, folder, launch.description, known, runs[side],
                                                found->tolerance, only);
        if (outcome.kind != (side == GOOD ? LAUNCH_AGREES : found->bad.kind))
            return false;
    }
    if (outcome.code != found->bad.code)
        return false;
    cutting->runs[GOOD] = runs[GOOD];
    cutting->runs[BAD] = runs[BAD];
    cutting->outcome = outcome;
    return true;
}

static bool builds_and_shows(struct cutting *cutting, struct cubin_order *sides)
{
    cutting->explainer->launch_tools->build_cubins(cutting->explainer, sides, SIDES);
    return shows(cutting, sides, cutting->launch);
}

// One PTX for both sides is best, since it leaves only ptxas.
static bool choose_ptx(struct cutting *cutting)
{
    struct explainer *explainer = cutting->explainer;
    const struct finding *finding = cutting->finding;
    for (size_t side = GOOD; side < SIDES; side++) {
        size_t variant = side == GOOD ? finding->good : finding->bad;
        struct kernel_recipe *own = &cutting->recipes[side];
        *own = explainer->launch_tools->recipe_of(explainer, variant, cutting->launch.kernel);
        struct arena scratch = {0};
        const char *module = own->ptxas.count ? file_text(&scratch, own->module) : NULL;
        const char *ptx = module ? kernel_ptx_alone(explainer->arena, module, cutting->launch.kernel) : NULL;
        arena_free(&scratch);
        // The ticket's launcher knows a static kernel or variable by one symbol, which rdc changes.
        if (!ptx || !strstr(ptx, "__nv_static_") != !strstr(cutting->launch.description, "__nv_static_"))
            return false;
        cutting->from_ptx[side] = (struct cubin_order){variant, own->ptxas, ptx};
        cutting->from_source[side] = (struct cubin_order){variant, own->nvcc};
    }
    const char *own = cutting->from_ptx[GOOD].ptx;
    cutting->from_ptx[GOOD].ptx = cutting->from_ptx[BAD].ptx;
    if (finding->stage != COMPILER_CICC && builds_and_shows(cutting, cutting->from_ptx))
        return true;
    cutting->from_ptx[GOOD].ptx = own;
    return builds_and_shows(cutting, cutting->from_ptx);
}

// The buffers that are not among `kept` start as zeros.
static struct launch with_data_of(const struct cutting *cutting, subset kept)
{
    struct arena *arena = cutting->explainer->arena;
    struct launch launch = cutting->found->recording.launch;
    launch_buffers buffers = launch_text_buffers(arena, launch.description);
    for (size_t i = 0, next = 0; i < buffers.count; i++) {
        bool stays = next < kept.count && kept.at[next] == i;
        next += stays;
        buffers.at[i].stored = stays ? buffers.at[i].stored : 0;
    }
    launch.description = launch_text_with(arena, launch.description, buffers);
    return launch;
}

static void try_subsets(void *context, const subset *subsets, size_t count, enum answer *answers)
{
    struct cutting *cutting = context;
    for (size_t i = 0; i < count && (!i || answers[i - 1] != ANSWER_SAME_FAILURE); i++)
        answers[i] =
            shows(cutting, cutting->from_ptx, with_data_of(cutting, subsets[i])) ? ANSWER_SAME_FAILURE : ANSWER_PASSES;
}

static void drop_buffers(struct cutting *cutting)
{
    struct arena *arena = cutting->explainer->arena;
    size_t count = launch_text_buffers(arena, cutting->launch.description).count;
    subset kept = {0};
    if (count && !shows(cutting, cutting->from_ptx, with_data_of(cutting, kept))) {
        size_t tests = cutting->found->bad.kind == LAUNCH_DIFFERS ? MAX_TESTS : MAX_COSTLY_TESTS;
        struct search search = search_new(arena, count, tests, try_subsets, cutting);
        kept = search_fewest(&search, &(bool){false});
    }
    cutting->launch = with_data_of(cutting, kept);
}

// Behind an array, an allocation may hold others that are nobody's business. Each buffer keeps the shortest start that
// will do.
static void drop_tails(struct cutting *cutting)
{
    struct arena *arena = cutting->explainer->arena;
    launch_buffers buffers = launch_text_buffers(arena, cutting->launch.description);
    double deadline = clock_now() + TAIL_SECONDS;
    for (struct launch_buffer *buffer = buffers.at; buffer < buffers.at + buffers.count; buffer++) {
        size_t enough = (buffer->stored + TAIL_UNIT - 1) / TAIL_UNIT;
        // Most buffers are needed whole, which the first test shows.
        for (size_t too_few = 0, units = enough - 1; enough > too_few + 1 && clock_now() < deadline;
             units = (too_few + enough) / 2) {
            size_t stored = buffer->stored;
            struct launch launch = cutting->launch;
            buffer->stored = units * TAIL_UNIT;
            launch.description = launch_text_with(arena, launch.description, buffers);
            if (shows(cutting, cutting->from_ptx, launch)) {
                cutting->launch = launch;
                enough = units;
            } else {
                buffer->stored = stored;
                too_few = units;
            }
        }
    }
}

typedef VEC(struct launch_file) launch_files;

static bool add_launch(struct arena *arena, const struct cutting *cutting, launch_files *files)
{
    struct output whole = outputs_open(arena, cutting->explainer->state->report_folder, cutting->launch.memory);
    launch_buffers buffers = launch_text_buffers(arena, cutting->launch.description);
    struct buffer memory = {.arena = arena};
    struct error error;
    bool ok = launch_text_check(arena, cutting->launch.description, whole.data.size, &error);
    for (struct launch_buffer *buffer = buffers.at; ok && buffer < buffers.at + buffers.count; buffer++) {
        buffer_write(&memory, whole.data.at + buffer->offset, buffer->stored);
        buffer->offset = memory.size - buffer->stored;
    }
    outputs_close(whole);
    vec_push(arena, files,
             (struct launch_file){SMALL_LAUNCH_TEXT,
                                  text_bytes(launch_text_with(arena, cutting->launch.description, buffers))});
    vec_push(arena, files, (struct launch_file){SMALL_LAUNCH_MEMORY, buffer_bytes(&memory)});
    return ok && memory.size <= FINDING_LAUNCH_BYTES;
}

static void add_values(struct arena *arena, const struct cutting *cutting, launch_files *files, strings *facts)
{
    struct launch_outcome outcome = cutting->outcome;
    struct output sides[SIDES];
    for (size_t side = GOOD; side < SIDES; side++)
        sides[side] = outputs_open(arena, cutting->explainer->state->report_folder,
                                   strings_value(cutting->runs[side]->files, outcome.buffer));
    struct buffer values = {.arena = arena};
    size_t count = 0;
    // Behind one integer among floats, the others would be compared without their tolerance.
    size_t max = outcome.type == element_of_name(outcome.buffer) ? MAX_VALUES : 1;
    buffer_add(&values, "index expected actual\n");
    for (size_t i = outcome.index; i < sides[GOOD].data.size / outcome.type->size && count < max; i++, count++)
        buffer_printf(&values, "%zu %s %s\n", i, launch_element_text(arena, outcome.type, sides[GOOD].data.at, i),
                      launch_element_text(arena, outcome.type, sides[BAD].data.at, i));
    outputs_close(sides[GOOD]);
    outputs_close(sides[BAD]);
    vec_push(arena, files, (struct launch_file){SMALL_LAUNCH_VALUES, buffer_bytes(&values)});
    strings_extend(arena, facts,
                   STRINGS(arena, text_format(arena, "buffer=%s", outcome.buffer),
                           text_format(arena, "type=%s", outcome.type->name),
                           text_format(arena, "first=%zu", outcome.index), text_format(arena, "count=%zu", count),
                           text_format(arena, "relative=%.6g", outcome.tolerance.relative),
                           text_format(arena, "absolute=%.6g", outcome.tolerance.absolute)));
}

static void add_command(struct arena *arena, strings *facts, const char *name, strings words)
{
    vec_push(arena, facts, text_format(arena, "%s=%s", name, shell_join(arena, words)));
}

static const char *keep_files(const struct cutting *cutting, bool from_source)
{
    static const char *const SYMPTOMS[] = {[LAUNCH_DIFFERS] = "differs",
                                           [LAUNCH_HANGS] = "hangs",
                                           [LAUNCH_FAILS] = "fails",
                                           [LAUNCH_OVERRUNS] = "overruns"};
    struct explainer *explainer = cutting->explainer;
    const struct cubin_order *ptx = cutting->from_ptx;
    struct arena arena = {0};
    launch_files files = {0};
    strings facts = STRINGS(&arena, text_format(&arena, "symptom=%s", SYMPTOMS[cutting->outcome.kind]),
                            text_format(&arena, "code=%d", cutting->outcome.code),
                            text_format(&arena, "detail=%s", cutting->outcome.detail),
                            text_format(&arena, "limit=%.0f", cutting->found->limit));
    add_command(&arena, &facts, "good_ptxas", ptx[GOOD].command);
    add_command(&arena, &facts, "bad_ptxas", ptx[BAD].command);
    if (from_source) {
        strings sources = strings_copy(&arena, cutting->from_source[BAD].reads);
        strings_extend(&arena, &sources, strings_without(&arena, cutting->from_source[GOOD].reads, sources));
        add_command(&arena, &facts, "good_nvcc", cutting->from_source[GOOD].command);
        add_command(&arena, &facts, "bad_nvcc", cutting->from_source[BAD].command);
        add_command(&arena, &facts, "sources", sources);
    }
    bool one = text_equal(ptx[GOOD].ptx, ptx[BAD].ptx);
    vec_push(&arena, &files, (struct launch_file){one ? SMALL_LAUNCH_PTX : "good.ptx", text_bytes(ptx[GOOD].ptx)});
    if (!one)
        vec_push(&arena, &files, (struct launch_file){"bad.ptx", text_bytes(ptx[BAD].ptx)});
    const char *diff =
        explainer->launch_tools->sass_diff(explainer, ptx[GOOD].cubin, ptx[BAD].cubin, cutting->launch.kernel);
    if (*diff)
        vec_push(&arena, &files, (struct launch_file){SMALL_LAUNCH_DIFF, text_bytes(diff)});
    if (cutting->outcome.kind == LAUNCH_DIFFERS)
        add_values(&arena, cutting, &files, &facts);
    vec_push(&arena, &files, (struct launch_file){SMALL_LAUNCH_FACTS, text_bytes(shell_join(&arena, facts))});
    const char *folder =
        add_launch(&arena, cutting, &files) ? explainer->launch_tools->keep(explainer, files.at, files.count) : "";
    arena_free(&arena);
    return folder;
}

void small_launch_make(struct explainer *explainer, struct finding *finding)
{
    const struct guilty_launch *found = finding_launch(finding);
    if (!found)
        return;
    struct cutting cutting = {explainer, finding, found, .launch = found->recording.launch};
    if (!choose_ptx(&cutting))
        return;
    drop_buffers(&cutting);
    drop_tails(&cutting);
    const struct cubin_order *ptx = cutting.from_ptx;
    bool from_source = finding->stage != COMPILER_PTXAS && !text_equal(ptx[GOOD].ptx, ptx[BAD].ptx) &&
                       cutting.recipes[GOOD].nvcc.count && cutting.recipes[BAD].nvcc.count &&
                       builds_and_shows(&cutting, cutting.from_source);
    if (shows(&cutting, ptx, cutting.launch))
        finding->launch_folder = keep_files(&cutting, from_source);
}
