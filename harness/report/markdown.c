#include "harness/report/markdown.h"

#include "base/shell.h"
#include "harness/report/digest.h"
#include "harness/report/markup.h"
#include "harness/report/visible.h"

enum { NAME_BYTES = 120, SENTENCE_BYTES = 500, COMMAND_BYTES = 3000, OUTPUT_BYTES = 1200, DIFF_BYTES = 2500 };
// The shares of the page. The findings get what the others leave.
enum { CAVEATS_BYTES = 4000, CASES_BYTES = 12000, NOTES_BYTES = 8000, ENVIRONMENT_BYTES = 3000, OMISSION_BYTES = 100 };

// How much is said of a finding. Each level adds to the one before.
enum level { LEVEL_CONDITION, LEVEL_STORY, LEVEL_COMMANDS, LEVEL_EVIDENCE, LEVEL_COUNT };

struct entry {
    const struct recorded_case *test;
    size_t row;
    struct buffer text;
};

typedef VEC(struct entry) entry_list;

static const char *prose(struct arena *arena, const char *text)
{
    return markup_prose(arena, text, SENTENCE_BYTES);
}

static const char *name_of(struct arena *arena, const char *name)
{
    return markup_code(arena, name, NAME_BYTES);
}

static const char *omission(struct arena *arena, size_t count, const char *what)
{
    return count ? text_format(arena, "\nLeft out for length: %zu %s%s. `report.html` has everything.\n", count, what,
                               text_plural(count))
                 : "";
}

// The head, and as many of the items as fit in `most` bytes; nothing if there is no item.
static const char *section(struct arena *arena, const char *head, strings items, size_t most, const char *what)
{
    struct buffer out = {.arena = arena};
    buffer_add(&out, items.count ? head : "");
    size_t left_out = 0;
    for (size_t i = 0; i < items.count; i++) {
        bool fits = out.size + strlen(items.at[i]) + OMISSION_BYTES <= most;
        buffer_add(&out, fits ? items.at[i] : "");
        left_out += !fits;
    }
    buffer_add(&out, omission(arena, left_out, what));
    return buffer_text(&out);
}

static void add_bullet(struct arena *arena, struct buffer *out, const char *text)
{
    if (*text)
        buffer_printf(out, "- %s\n", prose(arena, text));
}

static void add_condition(struct arena *arena, struct buffer *out, const struct recorded_case *test, size_t row)
{
    buffer_printf(out, "\n### %s: %s\n\n", name_of(arena, test->name),
                  prose(arena, digest_headline(arena, test->findings, row)));
    strings story = digest_story(arena, test->findings, row);
    add_bullet(arena, out, story.count ? story.at[0] : "");
}

static void add_story(struct arena *arena, struct buffer *out, const struct recorded_case *test, size_t row)
{
    strings story = digest_story(arena, test->findings, row);
    for (size_t i = 1; i < story.count; i++)
        add_bullet(arena, out, story.at[i]);
    add_bullet(arena, out, rows_cell(test->findings, row, "cause"));
    add_bullet(arena, out, digest_nearest(arena, test->findings, row));
    if (rows_has(test->findings, row, "variants") && text_long(rows_cell(test->findings, row, "variants")) > 0)
        buffer_printf(out, "- in %ld of %zu variants\n", text_long(rows_cell(test->findings, row, "variants")),
                      test->results.count);
}

static const char *const SIDES[] = {"bad", "good"};

// The row of results, or their count.
static size_t side_of(struct arena *arena, const struct recorded_case *test, size_t row, const char *side)
{
    return rows_find(test->results, "variant", rows_cell(test->findings, row, text_format(arena, "nearest_%s", side)));
}

static void add_commands(struct arena *arena, struct buffer *out, const struct recorded_case *test, size_t row)
{
    struct buffer lines = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        size_t result = side_of(arena, test, row, SIDES[i]);
        const char *command = visible_command(arena, rows_cell(test->results, result, "command"));
        const char *env = rows_cell(test->results, result, "env");
        const char *label = text_format(arena, "%s: %s (%s)%s%s", SIDES[i], rows_cell(test->results, result, "variant"),
                                        rows_cell(test->results, result, "verdict"), *env ? ", run with " : "", env);
        if (*command)
            buffer_item(&lines, "\n",
                        text_format(arena, "# %s\n%s", visible_line(arena, label, SENTENCE_BYTES),
                                    strlen(command) > COMMAND_BYTES ? "# results.csv has the long command" : command));
    }
    if (lines.size)
        buffer_printf(out, "\n%s", markup_fence(arena, "sh", lines.at));
}

static void add_folded(struct arena *arena, struct buffer *out, const char *title, const char *language,
                       struct bytes text, size_t most)
{
    if (text.size)
        buffer_printf(out, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", title,
                      markup_fence(arena, language, visible_block(arena, text, most)));
}

static void add_evidence(struct arena *arena, struct buffer *out, const struct record *record,
                         const struct recorded_case *test, size_t row)
{
    size_t bad = side_of(arena, test, row, "bad");
    enum verdict verdict = digest_verdict(test->results, bad);
    bool failed = text_equal(rows_cell(test->findings, row, "kind"), verdict_name(verdict));
    if (failed && verdict == VERDICT_BUILD_ERROR)
        add_folded(arena, out, "The compiler's message", "text", text_bytes(rows_cell(test->results, bad, "detail")),
                   OUTPUT_BYTES);
    for (size_t i = 0; i < COUNT_OF(SIDES) && failed; i++) {
        size_t result = side_of(arena, test, row, SIDES[i]);
        add_folded(arena, out, text_format(arena, "Output of the %s variant", SIDES[i]), "text",
                   record_text(arena, record, rows_cell(test->results, result, "stdout")), OUTPUT_BYTES);
        add_folded(arena, out, text_format(arena, "Standard error of the %s variant", SIDES[i]), "text",
                   record_text(arena, record, rows_cell(test->results, result, "stderr")), OUTPUT_BYTES);
    }
    strings files = shell_words(arena, rows_cell(test->findings, row, "evidence"));
    struct bytes diff;
    for (size_t i = 0; i < files.count; i++)
        if (text_ends(files.at[i], ".sass.diff") && record_file(arena, record, test, files.at[i], &diff))
            add_folded(arena, out, "SASS, from the good variant to the bad one", "diff", diff, DIFF_BYTES);
}

// Adds one level to an entry, if it fits in `room`.
static bool deepen(const struct record *record, struct entry *entry, enum level level, size_t *room)
{
    struct arena arena = {0};
    struct buffer more = {.arena = &arena};
    if (level == LEVEL_CONDITION)
        add_condition(&arena, &more, entry->test, entry->row);
    else if (level == LEVEL_STORY)
        add_story(&arena, &more, entry->test, entry->row);
    else if (level == LEVEL_COMMANDS)
        add_commands(&arena, &more, entry->test, entry->row);
    else
        add_evidence(&arena, &more, record, entry->test, entry->row);
    bool fits = more.size <= *room;
    if (fits) {
        buffer_write(&entry->text, more.at, more.size);
        *room -= more.size;
    }
    arena_free(&arena);
    return fits;
}

// 0 for an unexpected failure, 1 for something seen in the code or the times, 2 for a known failure.
static int rank_of(struct rows findings, size_t row)
{
    for (enum verdict verdict = 0; verdict_fails(verdict); verdict++)
        if (text_equal(rows_cell(findings, row, "kind"), verdict_name(verdict)))
            return rows_has(findings, row, "known") ? 2 : 0;
    return 1;
}

static entry_list major_findings(struct arena *arena, const struct record *record)
{
    entry_list entries = {0};
    for (int rank = 0; rank <= 2; rank++)
        for (const struct recorded_case *test = record->cases.at; test < record->cases.at + record->cases.count; test++)
            for (size_t row = 0; row < test->findings.count; row++)
                if (!rows_has(test->findings, row, "minor") && rank_of(test->findings, row) == rank)
                    vec_push(arena, &entries, (struct entry){test, row, {.arena = arena}});
    return entries;
}

// Every finding is named before any gets more room, except that the first few are always told in full.
static const char *findings_section(struct arena *arena, const struct record *record, size_t most)
{
    enum { TOLD_IN_FULL = 3 };
    entry_list entries = major_findings(arena, record);
    struct buffer out = {.arena = arena};
    buffer_add(&out, entries.count ? "\n## Findings\n" : "\n## Findings\n\nNone.\n");
    size_t room = most - out.size - OMISSION_BYTES;
    size_t named = 0;
    bool shortened = false;
    for (; named < entries.count && deepen(record, &entries.at[named], LEVEL_CONDITION, &room); named++)
        for (int level = LEVEL_STORY; level < LEVEL_COUNT && named < TOLD_IN_FULL; level++)
            shortened |= !deepen(record, &entries.at[named], (enum level)level, &room);
    for (int level = LEVEL_STORY; level < LEVEL_COUNT; level++)
        for (size_t i = TOLD_IN_FULL; i < named; i++)
            shortened |= !deepen(record, &entries.at[i], (enum level)level, &room);
    for (size_t i = 0; i < named; i++)
        buffer_add(&out, buffer_text(&entries.at[i].text));
    buffer_add(&out, omission(arena, entries.count - named, "finding"));
    if (shortened && named == entries.count)
        buffer_add(&out, "\nSome findings are shortened. `report.html` has everything.\n");
    return buffer_text(&out);
}

static const char *cases_section(struct arena *arena, const struct record *record)
{
    strings rows = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (const struct recorded_case *test = record->cases.at; test < record->cases.at + record->cases.count;
             test++) {
            struct counts counts = digest_case(test);
            if ((counts.unexpected > 0) == pass)
                continue;
            const char *verdicts = digest_counts(arena, &counts);
            size_t known =
                counts.variants - counts.verdicts[VERDICT_OK] - counts.verdicts[VERDICT_NOT_RUN] - counts.unexpected;
            verdicts = known ? text_format(arena, "%s (%zu known)", verdicts, known) : verdicts;
            strings cells = STRINGS(arena, name_of(arena, test->name), text_format(arena, "%zu", counts.variants),
                                    text_format(arena, "%zu", counts.programs),
                                    counts.unexpected ? text_format(arena, "**%s**", verdicts) : verdicts);
            vec_push(arena, &rows, markup_table_row(arena, cells));
        }
    }
    return section(arena, "\n## Cases\n\n| case | variants | distinct programs | verdicts |\n|---|--:|--:|---|\n", rows,
                   CASES_BYTES, "case");
}

static void add_notes(struct arena *arena, strings *items, const struct recorded_case *test, const char *label,
                      strings notes)
{
    for (size_t i = 0; i < notes.count; i++)
        if (*notes.at[i])
            vec_push(arena, items,
                     text_format(arena, "- %s: %s%s\n", name_of(arena, test->name), label, prose(arena, notes.at[i])));
}

static const char *notes_section(struct arena *arena, const struct record *record)
{
    strings items = {0};
    const struct recorded_case *end = record->cases.at + record->cases.count;
    for (const struct recorded_case *test = record->cases.at; test < end; test++) {
        add_notes(arena, &items, test, "not run: ", digest_not_run(arena, record, test, true));
        add_notes(arena, &items, test, "", shell_words(arena, rows_cell(test->facts, 0, "notes")));
    }
    for (const struct recorded_case *test = record->cases.at; test < end; test++) {
        for (size_t row = 0; row < test->findings.count; row++) {
            strings story = digest_story(arena, test->findings, row);
            const char *headline = digest_headline(arena, test->findings, row);
            if (rows_has(test->findings, row, "minor") && story.count)
                add_notes(arena, &items, test, "", STRINGS(arena, text_format(arena, "%s: %s", headline, story.at[0])));
        }
    }
    for (const struct recorded_case *test = record->cases.at; test < end; test++)
        add_notes(arena, &items, test, "", STRINGS(arena, digest_times(arena, test)));
    return section(arena, "\n## Notes\n\n", items, NOTES_BYTES, "note");
}

static const char *environment_section(struct arena *arena, const struct record *record)
{
    strings rows = {0};
    for (size_t i = 0; i < record->environment.count; i++) {
        const char *key = condition_axis_of(arena, record->environment.at[i]);
        const char *value = record_value(record, key);
        if (*value && !text_among(key, "format_version notices no_gpu interrupted"))
            vec_push(arena, &rows, markup_table_row(arena, STRINGS(arena, name_of(arena, key), name_of(arena, value))));
    }
    return section(arena, "\n## Environment\n\n| key | value |\n|---|---|\n", rows, ENVIRONMENT_BYTES, "key");
}

static const char *opening(struct arena *arena, const struct record *record)
{
    struct counts total = digest_all(record);
    struct buffer out = {.arena = arena};
    buffer_add(&out, "# flagmatrix: ");
    if (total.unexpected)
        buffer_printf(&out, "%zu unexpected failure%s", total.unexpected, text_plural(total.unexpected));
    else
        buffer_add(&out, "no unexpected failure");
    if (total.owed)
        buffer_printf(&out, ", %s%zu variant%s did not run", total.unexpected ? "" : "but ", total.owed,
                      text_plural(total.owed));
    buffer_printf(&out, "\n\n%zu case%s, %zu variant%s: %s.\n", record->cases.count, text_plural(record->cases.count),
                  total.variants, text_plural(total.variants), digest_counts(arena, &total));
    strings caveats = digest_caveats(arena, record);
    strings items = {0};
    for (size_t i = caveats.count; i-- > 0;)
        vec_push(arena, &items, text_format(arena, "- %s\n", prose(arena, caveats.at[i])));
    buffer_add(&out, section(arena, "\n", items, CAVEATS_BYTES, "caveat"));
    return buffer_text(&out);
}

struct bytes markdown_page(struct arena *arena, const struct record *record)
{
    const char *start = opening(arena, record);
    const char *end = text_format(arena, "%s%s%s", cases_section(arena, record), notes_section(arena, record),
                                  environment_section(arena, record));
    // A browser sends each line break as two characters.
    size_t room = MARKDOWN_MOST_BYTES - MARKDOWN_MOST_BYTES / 20 - strlen(start) - strlen(end);
    return text_bytes(text_format(arena, "%s%s%s", start, findings_section(arena, record, room), end));
}
