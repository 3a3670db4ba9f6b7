#include "harness/report/summary.h"

#include "base/path.h"
#include "harness/code/demangle.h"

// How much is said. Each level adds to the one before.
enum depth { DEPTH_COUNTS, DEPTH_CONDITIONS, DEPTH_STORY, DEPTH_ALL_CASES, DEPTH_EVERYTHING };

struct page {
    struct arena *arena;
    strings lines;
    size_t columns;
    enum depth depth;
};

static void add_line(struct page *page, int indent, const char *text)
{
    const char *clean = text_excerpt(page->arena, text_bytes(text), page->columns - (size_t)indent - strlen("..."));
    vec_push(page->arena, &page->lines, text_format(page->arena, "%*s%s", indent, "", clean));
}

// Breaks at spaces, with the later lines further in.
static void add_wrapped(struct page *page, int indent, const char *text)
{
    enum { MOST_LINES = 3 };
    for (int line = 1; *text; line++) {
        size_t room = page->columns - (size_t)indent - strlen("...");
        const char *space = line < MOST_LINES && strlen(text) > room ? memrchr(text, ' ', room) : NULL;
        size_t size = space ? (size_t)(space - text) : strlen(text);
        add_line(page, indent, text_slice(page->arena, text, size));
        text += size + (space != NULL);
        indent += line == 1 ? 2 : 0;
    }
}

static const char *counts_text(struct arena *arena, const struct tally *tally)
{
    struct buffer out = {.arena = arena};
    for (int i = -1; i < VERDICT_COUNT; i++) {
        enum verdict verdict = i < 0 ? VERDICT_OK : (enum verdict)i;
        if (tally->verdicts[verdict] && i != VERDICT_OK)
            buffer_item(&out, ", ", text_format(arena, "%zu %s", tally->verdicts[verdict], verdict_name(verdict)));
    }
    return buffer_text(&out);
}

static const char *headline(struct arena *arena, const struct finding *finding)
{
    bool conditional = *finding->condition && !text_equal(finding->condition, "always");
    return text_format(arena, "%s%s%s%s", finding->kind, finding->known ? " (known)" : "",
                       conditional           ? " when "
                       : *finding->condition ? ", "
                                             : "",
                       finding->condition);
}

static bool repeats_a_place(const struct outcome *outcome, const struct finding *finding)
{
    for (const struct finding *earlier = outcome->findings.at; earlier < finding; earlier++)
        if (finding->line && earlier->line == finding->line && text_equal(earlier->file, finding->file))
            return true;
    return false;
}

static strings major_headlines(struct arena *arena, const struct outcome *outcome)
{
    strings headlines = {0};
    for (size_t i = 0; i < outcome->findings.count; i++)
        if (!outcome->findings.at[i].minor)
            vec_push(arena, &headlines, headline(arena, &outcome->findings.at[i]));
    return headlines;
}

static void add_finding(struct page *page, const struct outcome *outcome, const struct finding *finding)
{
    struct arena *arena = page->arena;
    const struct trial *trial = &outcome->trial;
    if (finding->minor) {
        if (page->depth == DEPTH_EVERYTHING && finding->story.count && !repeats_a_place(outcome, finding))
            add_wrapped(page, 2, text_format(arena, "%s: %s", headline(arena, finding), finding->story.at[0]));
        return;
    }
    const char *line = headline(arena, finding);
    if (finding->good != NO_VARIANT && finding->bad != NO_VARIANT) {
        const struct variant *good = &trial->test->variants.at[finding->good];
        line = text_format(arena, "%s; nearest good variant: %s (%s)", line, good->name,
                           finding_flags_between(arena, &trial->test->variants.at[finding->bad], good));
    }
    if (page->depth == DEPTH_EVERYTHING)
        add_wrapped(page, 2, line);
    else
        add_line(page, 2, line);
    for (size_t i = 0; i < finding->story.count && page->depth == DEPTH_EVERYTHING; i++)
        add_wrapped(page, 4, finding->story.at[i]);
    if (page->depth == DEPTH_EVERYTHING && *finding->cause)
        add_wrapped(page, 4, finding->cause);
    if (page->depth >= DEPTH_STORY && page->depth < DEPTH_EVERYTHING && finding->story.count)
        add_line(page, 4, finding->story.at[0]);
}

static void add_times(struct page *page, const struct trial *trial)
{
    enum { MOST_NAMED = 4 };
    struct arena *arena = page->arena;
    size_t yardstick = report_yardstick(trial);
    if (yardstick == NO_VARIANT)
        return;
    const struct entrant *base = &trial->entrants[yardstick];
    struct buffer kernels = {.arena = arena};
    for (size_t k = 0; k < base->code.kernels.count && base->code.kernels.count <= MOST_NAMED; k++) {
        struct estimate time = trial_kernel_time(base->program, base->code.kernels.at[k].name);
        if (time.count && time.median < base->program->time.median)
            buffer_item(
                &kernels, ", ",
                text_format(arena, "%s %.4g", demangle_short(arena, base->code.kernels.at[k].name), time.median));
    }
    struct buffer out = {.arena = arena};
    buffer_printf(&out, "GPU time of %s: %.4g ms%s%s%s", base->variant->name, base->program->time.median,
                  kernels.size ? " (" : "", buffer_text(&kernels), kernels.size ? ")" : "");
    for (int order = -1; order <= 1; order += 2) {
        size_t count = 0;
        for (size_t i = 0; i < trial->programs.count; i++) {
            const struct program *program = trial->programs.at[i];
            if (statistics_compare(program->time, base->program->time) == order && count++ < MOST_NAMED)
                buffer_printf(&out, "%s%s %.3gx",
                              count > 1   ? ", "
                              : order < 0 ? "; faster: "
                                          : "; slower: ",
                              trial_entrant(trial, program)->variant->name,
                              program->time.median / base->program->time.median);
        }
        if (count > MOST_NAMED)
            buffer_printf(&out, " and %zu more", count - MOST_NAMED);
    }
    add_wrapped(page, 2, buffer_text(&out));
}

// Reasons other than the lack of a GPU, which is said once for all cases.
static strings reasons_not_run(struct arena *arena, const struct report *report, const struct trial *trial,
                               bool excused_too)
{
    enum { MOST_REASONS = 3 };
    strings reasons = {0};
    for (size_t i = 0; i < trial->test->variants.count && reasons.count < MOST_REASONS; i++) {
        struct ruling ruling = trial_ruling(arena, trial, i);
        if (ruling.verdict == VERDICT_NOT_RUN && (excused_too || !trial->entrants[i].excused) && !report->interrupted &&
            !(report->no_gpu && text_equal(ruling.detail, report->no_gpu)))
            strings_add_once(arena, &reasons, ruling.detail);
    }
    return reasons;
}

static void add_case(struct page *page, const struct report *report, const struct outcome *outcome, int width)
{
    struct arena *arena = page->arena;
    const struct trial *trial = &outcome->trial;
    struct tally tally = report_tally(trial);
    struct buffer head = {.arena = arena};
    buffer_printf(&head, "%-*s   ", width, trial->test->name);
    if (page->depth > DEPTH_COUNTS)
        buffer_printf(&head, "%zu variant%s, %zu distinct program%s   ", tally.variants, text_plural(tally.variants),
                      tally.programs, text_plural(tally.programs));
    buffer_add(&head, counts_text(arena, &tally));
    if (page->depth == DEPTH_COUNTS)
        buffer_item(&head, ": ", strings_join(arena, major_headlines(arena, outcome), "; "));
    add_line(page, 0, buffer_text(&head));
    for (size_t i = 0; i < outcome->findings.count && page->depth > DEPTH_COUNTS; i++)
        add_finding(page, outcome, &outcome->findings.at[i]);
    strings reasons = reasons_not_run(arena, report, trial, page->depth == DEPTH_EVERYTHING);
    for (size_t i = 0; i < reasons.count && (page->depth > DEPTH_COUNTS || trial->bad_input); i++)
        add_wrapped(page, 2, text_format(arena, "not_run: %s", reasons.at[i]));
    if (page->depth < DEPTH_EVERYTHING)
        return;
    add_times(page, trial);
    for (size_t i = 0; i < trial->notes.count; i++)
        add_wrapped(page, 2, text_format(arena, "note: %s", trial->notes.at[i]));
}

static void add_cases(struct page *page, const struct report *report)
{
    enum { MOST_NAME_WIDTH = 28 };
    struct arena *arena = page->arena;
    int width = 0;
    for (size_t c = 0; c < report->outcomes.count; c++) {
        int size = (int)strlen(report->outcomes.at[c]->trial.test->name);
        width = size > width && size <= MOST_NAME_WIDTH ? size : width;
    }
    strings quiet[2] = {{0}}; // all ok, and not run
    // Cases with an unexpected failure come first, since the end of a long list is cut off.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t c = 0; c < report->outcomes.count; c++) {
            const struct outcome *outcome = report->outcomes.at[c];
            struct tally tally = report_tally(&outcome->trial);
            if ((tally.unexpected || outcome->trial.bad_input) == pass)
                continue;
            bool plain = !major_headlines(arena, outcome).count &&
                         !reasons_not_run(arena, report, &outcome->trial, false).count &&
                         (!tally.owed || !tally.verdicts[VERDICT_OK]);
            size_t group = !tally.verdicts[VERDICT_OK];
            if (plain && page->depth < DEPTH_ALL_CASES)
                vec_push(arena, &quiet[group], outcome->trial.test->name);
            else
                add_case(page, report, outcome, width);
        }
    }
    for (size_t i = 0; i < COUNT_OF(quiet); i++)
        if (quiet[i].count)
            add_wrapped(page, 0,
                        text_format(arena, "%s in %zu case%s: %s", i ? "nothing ran" : "no failure", quiet[i].count,
                                    text_plural(quiet[i].count), strings_join(arena, quiet[i], ", ")));
}

static void add_closing(struct page *page, const struct report *report)
{
    struct arena *arena = page->arena;
    struct tally total = {0};
    strings unchecked = {0};
    size_t lacking_gpu = 0;
    size_t jit = 0;
    size_t plain = 0;
    for (size_t c = 0; c < report->outcomes.count; c++) {
        const struct trial *trial = &report->outcomes.at[c]->trial;
        struct tally tally = report_tally(trial);
        for (size_t v = 0; v < VERDICT_COUNT; v++)
            total.verdicts[v] += tally.verdicts[v];
        total.unexpected += tally.unexpected;
        if (trial->agreement_only)
            vec_push(arena, &unchecked, trial->test->name);
        for (size_t i = 0; i < tally.variants; i++) {
            const struct program *program = trial->entrants[i].program;
            lacking_gpu += program && report->no_gpu && program->ruling.verdict == VERDICT_NOT_RUN &&
                           text_equal(program->ruling.detail, report->no_gpu);
            jit += trial->entrants[i].jit && program && program->counted;
            plain += *trial->entrants[i].build.fallback != '\0';
        }
    }
    if (unchecked.count)
        add_wrapped(
            page, 0,
            text_format(arena,
                        "In %s, agreement is the only check of the results, so all could be wrong (see --expect, or "
                        "--expected for a kernel).",
                        unchecked.count == 1 ? unchecked.at[0] : text_format(arena, "%zu cases", unchecked.count)));
    if (jit)
        add_line(page, 0,
                 text_format(arena, "%zu variant%s ran through the driver's JIT, not as built by ptxas.", jit,
                             text_plural(jit)));
    if (plain)
        add_line(page, 0,
                 text_format(arena, "%zu variant%s fell back to plain nvcc; the note column of results.csv says why.",
                             plain, text_plural(plain)));
    for (size_t i = 0; i < report->notices.count && i < 3; i++)
        add_wrapped(page, 0, text_format(arena, "Note: %s.", report->notices.at[i]));
    bool nothing_ran = !report->fresh_runs && !report->reused_runs;
    if (report->interrupted)
        add_line(page, 0, "Interrupted: this report is partial. The same command resumes it.");
    else if (lacking_gpu)
        add_wrapped(page, 0,
                    text_format(arena, "%s: %s.",
                                nothing_ran ? "Nothing ran"
                                            : text_format(arena, "%zu variant%s did not run", lacking_gpu,
                                                          text_plural(lacking_gpu)),
                                report->no_gpu));
    else if (nothing_ran)
        add_line(page, 0, "Nothing ran.");
    add_wrapped(page, 0,
                text_format(arena, "%s; %zu unexpected failure%s. %zu run%s made, %zu reused.",
                            counts_text(arena, &total), total.unexpected, text_plural(total.unexpected),
                            report->fresh_runs, text_plural(report->fresh_runs), report->reused_runs));
    const char *folder = report->plan->folder;
    const char *nearby = text_after(folder, text_format(arena, "%s/", path_absolute(arena, ".")));
    vec_push(arena, &page->lines,
             text_format(arena, "%s/results.csv", text_excerpt(arena, text_bytes(nearby ? nearby : folder), 4096)));
}

const char *summary_text(struct arena *arena, const struct report *report, size_t rows, size_t columns)
{
    struct page closing = {.arena = arena, .columns = columns};
    add_closing(&closing, report);
    size_t room = rows > closing.lines.count + 2 ? rows - closing.lines.count : 2;
    struct page page = {0};
    for (int depth = DEPTH_EVERYTHING; depth >= DEPTH_COUNTS; depth--) {
        page = (struct page){.arena = arena, .columns = columns, .depth = (enum depth)depth};
        add_cases(&page, report);
        // With one case there is nothing else to make room for.
        if (page.lines.count <= room || report->outcomes.count == 1)
            break;
    }
    if (page.lines.count > room) {
        size_t cut = page.lines.count - room + 1;
        page.lines.count = room - 1;
        add_line(&page, 0, text_format(arena, "... and %zu more lines; findings.csv has everything", cut));
    }
    strings_extend(arena, &page.lines, closing.lines);
    return text_format(arena, "%s\n", strings_join(arena, page.lines, "\n"));
}
