#include "harness/report/ticket/letter.h"

#include "base/shell.h"
#include "harness/report/ticket/command.h"
#include "harness/report/ticket/script.h"

enum { MOST_LINE_BYTES = 600, MOST_OUTPUT_LINES = 8, MOST_TABLE_ROWS = 12, MOST_LISTED = 60 };

struct letter {
    struct ticket *ticket;
    struct arena *arena;
    struct buffer out;
};

static const char *one_line(struct letter *letter, const char *text)
{
    return text_excerpt(letter->arena, text_bytes(scrub_text(&letter->ticket->scrubber, text)), MOST_LINE_BYTES);
}

// A text that Markdown shows as it is, also in a table. A tracker makes no link or mention of it.
static const char *plain(struct letter *letter, const char *text)
{
    struct buffer out = {.arena = letter->arena};
    text = one_line(letter, text);
    for (const char *at = text; *at; at++) {
        const char *entity = *at == '<' ? "&lt;" : *at == '&' ? "&amp;" : *at == '@' ? "@&#8203;" : NULL;
        bool inside_word = *at == '_' && at > text && at[-1] != ' ' && at[-1] != '_' && at[1] && !strchr(" _", at[1]);
        if (!entity && !inside_word && (strchr("\\`*_[]|~$#>", *at) || (at == text && strchr("-+=", *at))))
            buffer_char(&out, '\\');
        buffer_write(&out, entity ? entity : at, entity ? strlen(entity) : 1);
    }
    return buffer_text(&out);
}

static void add_block(struct letter *letter, const char *language, const char *text)
{
    struct buffer fence = {.arena = letter->arena};
    for (buffer_add(&fence, "```"); strstr(text, buffer_text(&fence));)
        buffer_char(&fence, '`');
    buffer_printf(&letter->out, "%s%s\n%s\n%s\n\n", buffer_text(&fence), language, text, buffer_text(&fence));
}

static void add_output(struct letter *letter, const struct claim *claim, enum side_name side)
{
    struct ticket *ticket = letter->ticket;
    strings lines = {0};
    const char *streams[] = {"stdout", "stderr"};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        strings_extend(
            letter->arena, &lines,
            text_lines(letter->arena,
                       record_text(letter->arena, ticket->record, ticket_result(ticket, claim, side, streams[i])).at));
    if (text_equal(ticket_result(ticket, claim, side, "verdict"), "build_error"))
        lines = text_lines(letter->arena, ticket_result(ticket, claim, side, "detail"));
    struct buffer end = {.arena = letter->arena};
    size_t first = lines.count > MOST_OUTPUT_LINES ? lines.count - MOST_OUTPUT_LINES : 0;
    buffer_add(&end, first ? "..." : "");
    for (size_t i = first; i < lines.count; i++)
        buffer_item(&end, "\n", one_line(letter, lines.at[i]));
    if (end.size)
        add_block(letter, "text", buffer_text(&end));
}

static const char *outcome_of(struct letter *letter, const struct claim *claim, enum side_name side)
{
    struct ticket *ticket = letter->ticket;
    const char *verdict = ticket_result(ticket, claim, side, "verdict");
    const char *time = ticket_result(ticket, claim, side, "gpu_ms");
    if (text_equal(verdict, "build_error"))
        return "does not build.";
    if (text_equal(verdict, "not_run"))
        return text_format(letter->arena, "was built and not run (%s).",
                           plain(letter, ticket_result(ticket, claim, side, "detail")));
    if (!text_equal(verdict, "ok"))
        return text_format(letter->arena, "ends as %s: %s.", plain(letter, verdict),
                           plain(letter, ticket_result(ticket, claim, side, "detail")));
    return *time ? text_format(letter->arena, "passes, in %.4g ms on the GPU.", text_double(time)) : "passes.";
}

static void add_expected_and_actual(struct letter *letter, const struct claim *claim)
{
    struct ticket *ticket = letter->ticket;
    const char *good = plain(letter, ticket_result(ticket, claim, GOOD, "variant"));
    const char *between = ticket_finding(ticket, claim, "flags_between");
    if (claim_has(ticket, claim, GOOD))
        buffer_printf(&letter->out, "**Expected:** what the variant %s does. It %s\n\n", good,
                      outcome_of(letter, claim, GOOD));
    else if (text_among(claim->kind, "flaky unstable"))
        buffer_add(&letter->out, "**Expected:** the same result from every run of one binary.\n\n");
    else
        buffer_add(&letter->out, "**Expected:** a build without this. No variant of the matrix is one.\n\n");
    add_output(letter, claim, GOOD);
    if (!claim_has(ticket, claim, BAD))
        return;
    buffer_printf(&letter->out, "**Actual:** the variant %s%s %s\n\n",
                  plain(letter, ticket_result(ticket, claim, BAD, "variant")),
                  *between ? text_format(letter->arena, ", which %s,", plain(letter, between)) : "",
                  outcome_of(letter, claim, BAD));
    add_output(letter, claim, BAD);
}

static const char *how_often(struct letter *letter, const struct claim *claim)
{
    struct ticket *ticket = letter->ticket;
    struct buffer out = {.arena = letter->arena};
    if (text_equal(claim->kind, "slow"))
        return text_format(letter->arena,
                           "the times are medians of %ld samples of the bad variant and %ld of the good one",
                           text_long(ticket_result(ticket, claim, BAD, "samples")),
                           text_long(ticket_result(ticket, claim, GOOD, "samples")));
    if (text_equal(claim->kind, "unstable"))
        return text_format(letter->arena, "seen within %ld runs", text_long(ticket_result(ticket, claim, BAD, "runs")));
    if (!text_equal(claim->kind, ticket_result(ticket, claim, BAD, "verdict")))
        return text_equal(claim->kind, "uncoalesced") ? "measured once" : "read from the machine code, not from a run";
    if (text_equal(claim->kind, "build_error"))
        return "in one build of each variant";
    for (enum side_name side = SIDES; side-- > GOOD;)
        if (claim_has(ticket, claim, side))
            buffer_item(&out, "; ",
                        text_format(letter->arena, "the %s variant failed %ld of %ld runs", side_text(side),
                                    text_long(ticket_result(ticket, claim, side, "failures")),
                                    text_long(ticket_result(ticket, claim, side, "runs"))));
    return buffer_text(&out);
}

static void add_fact(struct letter *letter, const char *label, const char *text)
{
    if (*text)
        buffer_printf(&letter->out, "- **%s:** %s\n", label, plain(letter, text));
}

static void add_facts(struct letter *letter, const struct claim *claim)
{
    struct ticket *ticket = letter->ticket;
    const char *condition = ticket_finding(ticket, claim, "condition");
    const char *file = ticket_finding(ticket, claim, "file");
    long count = text_long(ticket_finding(ticket, claim, "variants"));
    add_fact(letter, "Condition",
             *condition && count
                 ? text_format(letter->arena, "%s (%ld of %zu variants)", condition, count, ticket->test->results.count)
                 : condition);
    add_fact(letter, "How often", how_often(letter, claim));
    add_fact(letter, "Compiler stage", ticket_finding(ticket, claim, "stage"));
    add_fact(letter, "Kernel", ticket_finding(ticket, claim, "kernel"));
    add_fact(letter, "Line",
             *file ? text_format(letter->arena, "%s:%s", file, ticket_finding(ticket, claim, "line")) : "");
    add_fact(letter, "Cause", ticket_finding(ticket, claim, "cause"));
    strings story = shell_words(letter->arena, ticket_finding(ticket, claim, "story"));
    if (!story.count)
        add_fact(letter, "Evidence", ticket_finding(ticket, claim, "summary"));
    for (size_t i = 0; i < story.count; i++)
        buffer_printf(&letter->out, "%s  - %s\n", i ? "" : "- **Evidence:**\n", plain(letter, story.at[i]));
    buffer_char(&letter->out, '\n');
}

static void add_steps(struct letter *letter, const struct claim *claim, size_t number)
{
    struct ticket *ticket = letter->ticket;
    struct buffer steps = {.arena = letter->arena};
    if (claim->obstacle)
        buffer_printf(&letter->out, "**No script can show this:** %s. So repro.sh exits with 2. The commands were:\n\n",
                      plain(letter, claim->obstacle));
    else
        buffer_printf(
            &letter->out,
            "**To reproduce:** `sh repro.sh%s` exits with 0 only if %sthe bad variant %s. In short, it runs:\n\n",
            number > 1 ? text_format(letter->arena, " %zu", number) : "",
            !claim_has(ticket, claim, GOOD)                       ? ""
            : text_among(claim->method, "by_building by_reading") ? "the good variant builds and "
                                                                  : "the good variant passes and ",
            plain(letter, claim->sign));
    for (enum side_name side = GOOD; side < SIDES; side++) {
        if (!claim_has(ticket, claim, side))
            continue;
        buffer_item(&steps, "\n",
                    text_format(letter->arena, "# %s, with nvcc %s", side_text(side),
                                one_line(letter, command_toolkit(ticket, claim, side))));
        buffer_item(&steps, "\n", command_line(ticket, ticket_result(ticket, claim, side, "command")));
        if (!text_among(claim->method, "by_building by_reading"))
            buffer_item(&steps, "\n",
                        text_format(letter->arena, "%s%s", *ticket_result(ticket, claim, side, "env") ? "env " : "",
                                    script_run_line(ticket, claim, side)));
    }
    add_block(letter, "sh", buffer_text(&steps));
}

// The pairs, then one of each verdict, then others in the matrix's order.
static bool *choose_rows(struct letter *letter)
{
    struct ticket *ticket = letter->ticket;
    struct rows results = ticket->test->results;
    bool *chosen = ARENA_NEW(letter->arena, bool, results.count + 1);
    for (size_t i = 0; i < ticket->claims.count; i++)
        chosen[ticket->claims.at[i].results[GOOD]] = chosen[ticket->claims.at[i].results[BAD]] = true;
    strings verdicts = {0};
    size_t count = 0;
    for (size_t row = 0; row < results.count; row++) {
        chosen[row] |= !strings_have(verdicts, rows_cell(results, row, "verdict"));
        strings_add_once(letter->arena, &verdicts, rows_cell(results, row, "verdict"));
        count += chosen[row];
    }
    for (size_t row = 0; row < results.count && count < MOST_TABLE_ROWS; row++) {
        count += !chosen[row];
        chosen[row] = true;
    }
    return chosen;
}

static void add_table(struct letter *letter)
{
    struct rows results = letter->ticket->test->results;
    const bool *chosen = choose_rows(letter);
    size_t shown = 0;
    buffer_add(&letter->out, "## Variants\n\n| variant | flags | verdict | failed runs |\n|---|---|---|---|\n");
    for (size_t row = 0; row < results.count; row++) {
        if (!chosen[row])
            continue;
        shown++;
        long runs = text_long(rows_cell(results, row, "runs"));
        strings flags =
            scrub_words(&letter->ticket->scrubber, shell_words(letter->arena, rows_cell(results, row, "flags")));
        buffer_printf(
            &letter->out, "| %s | %s | %s | %s |\n", plain(letter, rows_cell(results, row, "variant")),
            plain(letter, shell_join(letter->arena, flags)), plain(letter, rows_cell(results, row, "verdict")),
            runs ? text_format(letter->arena, "%ld of %ld", text_long(rows_cell(results, row, "failures")), runs) : "");
    }
    if (shown < results.count)
        buffer_printf(&letter->out, "\nThese are %zu of %zu; csv/results.csv has all.\n", shown, results.count);
    buffer_char(&letter->out, '\n');
}

static void add_environment(struct letter *letter)
{
    static const char *const KEYS[][2] = {
        {"toolkit", "CUDA toolkit"}, {"driver", "Driver"}, {"gpu", "GPU"},
        {"gpu_arch", "GPU arch"},    {"os", "OS"},         {"host_compiler", "Host compiler"},
        {"tool", "Found by"},        {"date", "Date"}};
    buffer_add(&letter->out, "## Environment\n\n");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const char *value = record_value(letter->ticket->record, KEYS[i][0]);
        add_fact(letter, KEYS[i][1], *value ? value : "none");
    }
    buffer_char(&letter->out, '\n');
}

static void add_contents(struct letter *letter)
{
    struct ticket *ticket = letter->ticket;
    buffer_add(&letter->out,
               "## In this archive\n\nrepro.sh needs only nvcc and a shell. Sources are as they were built. "
               "Elsewhere, USER, HOST, " SCRUB_TOOLKIT " and " SCRUB_ELSEWHERE
               "/ stand for names and folders of the machine that this was found on.\n\n");
    strings names = {0};
    for (size_t i = 0; i < ticket->members.count; i++) {
        const char *name = ticket->members.at[i].name;
        bool summed_up = text_starts(name, "kit/") || (ticket->members.count > MOST_LISTED && strchr(name, '/'));
        strings_add_once(letter->arena, &names,
                         text_excerpt(letter->arena,
                                      (struct bytes){name, summed_up ? strcspn(name, "/") + 1 : strlen(name)},
                                      MOST_LINE_BYTES));
    }
    add_block(letter, "text", strings_join(letter->arena, names, "\n"));
    for (size_t i = 0; i < ticket->layout.files.count; i++)
        if (ticket->layout.files.at[i].missing)
            add_fact(letter, "Needed, and not in the archive", ticket->layout.files.at[i].place);
}

struct bytes letter_write(struct ticket *ticket)
{
    struct letter letter = {ticket, ticket->arena, {.arena = ticket->arena}};
    buffer_printf(&letter.out, "# %s: %s\n\n", plain(&letter, ticket->test->name),
                  plain(&letter, ticket->claims.at[0].title));
    for (size_t i = 0; i < ticket->claims.count; i++) {
        const struct claim *claim = &ticket->claims.at[i];
        if (ticket->claims.count > 1)
            buffer_printf(&letter.out, "## Finding %zu: %s\n\n", i + 1, plain(&letter, claim->title));
        add_expected_and_actual(&letter, claim);
        add_facts(&letter, claim);
        add_steps(&letter, claim, i + 1);
    }
    add_table(&letter);
    add_environment(&letter);
    add_contents(&letter);
    return buffer_bytes(&letter.out);
}
