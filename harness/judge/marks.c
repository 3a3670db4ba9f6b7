#include "harness/judge/marks.h"

#include "harness/judge/tokens.h"

#include <ctype.h>

static const char FAIL_WORDS[] = "fail failed fails failure failures";
static const char PASS_WORDS[] = "pass passed passes success successful";
// In lower case, "failed" is a verdict only beside one of these, or alone: "pinning failed, falling back" is none.
static const char SUBJECTS[] =
    "test tests check checks verification verify validation comparison result results status "
    "correctness";

static bool is_capitals(const struct token *token)
{
    for (size_t i = 0; i < token->size; i++)
        if (islower((unsigned char)token->at[i]))
            return false;
    return true;
}

// The nearest word or number on one side, or NULL. A comma ends the search.
static const struct token *neighbour(const struct line *line, size_t at, int side)
{
    for (at += (size_t)side; at < line->count && !token_is_mark(&line->tokens[at], ",;"); at += (size_t)side)
        if (line->tokens[at].kind != TOKEN_MARK)
            return &line->tokens[at];
    return NULL;
}

static bool is_zero(const struct token *token)
{
    return token &&
           ((token->kind == TOKEN_INTEGER && token->value == 0) || token_among(token, "no none not never false zero"));
}

// "0 failed", "0 tests failed" and "failures: 0", but not "FAIL at 0" or "test 0 FAILED".
static bool is_negated(const struct line *line, size_t at)
{
    const struct token *before = neighbour(line, at, -1);
    const struct token *after = neighbour(line, at, 1);
    if (before && token_among(before, "tests checks cases"))
        before = neighbour(line, (size_t)(before - line->tokens), -1);
    const struct token *lead = before ? neighbour(line, (size_t)(before - line->tokens), -1) : NULL;
    bool numbered = before && token_is_number(before) &&
                    ((lead && lead->kind == TOKEN_WORD && !token_among(lead, PASS_WORDS) &&
                      !token_among(lead, "and with summary total results tests done")) ||
                     (before + 1 < line->tokens + at && token_is_mark(before + 1, ":])")));
    if (is_zero(before) && !numbered)
        return true;
    if (after && token_among(after, "count tests checks cases"))
        after = neighbour(line, (size_t)(after - line->tokens), 1);
    return is_zero(after) && (after + 1 == line->tokens + line->count || !token_is_mark(after + 1, ":"));
}

static bool is_verdict(const struct line *line, size_t at)
{
    const struct token *before = neighbour(line, at, -1);
    const struct token *after = neighbour(line, at, 1);
    if (before && token_is_number(before))
        before = neighbour(line, (size_t)(before - line->tokens), -1);
    return is_capitals(&line->tokens[at]) || (before && token_among(before, SUBJECTS)) ||
           (!neighbour(line, at, -1) && !after);
}

static void read_line(struct arena *arena, const struct line *line, struct marks *marks)
{
    bool foreseen = false;
    for (size_t at = 0; at + 1 < line->count; at++) {
        const struct token *token = &line->tokens[at];
        // "failed as expected", "expected to fail", "should FAIL", and a legend like "PASS/FAIL".
        foreseen |= (token_among(token, "as") && token_among(token + 1, "expected intended")) ||
                    (token_among(token, "expected") &&
                     (token_among(token + 1, "to failure fail") || token_is_mark(token + 1, ")"))) ||
                    (token_among(token, "should must will would may") && token_among(token + 1, "fail")) ||
                    (token_among(token, PASS_WORDS) && at + 2 < line->count && token_among(token + 2, FAIL_WORDS) &&
                     (token_is_mark(token + 1, "/") || token_among(token + 1, "or")));
    }
    for (size_t at = 0; at < line->count; at++) {
        const struct token *token = &line->tokens[at];
        marks->waived |= token_among(token, "waived waiving");
        bool fail = token_among(token, FAIL_WORDS);
        if ((!fail && !token_among(token, PASS_WORDS)) || !is_verdict(line, at) || is_negated(line, at))
            continue;
        marks->pass |= !fail;
        if (fail && !foreseen && !marks->fail)
            marks->fail = text_excerpt(arena, line->text, 100);
    }
}

void marks_read(struct arena *arena, struct bytes text, struct marks *marks)
{
    // Most lines of a long output have none of the words, and need not be split.
    for (size_t at = 0; at < text.size;) {
        const char *end = memchr(text.at + at, '\n', text.size - at);
        struct bytes line = {text.at + at, end ? (size_t)(end - text.at) - at : text.size - at};
        at += line.size + 1;
        bool promising = false;
        for (size_t i = 0; i + 4 <= line.size && !promising; i++)
            promising = strchr("fFpPsSwW", line.at[i]) &&
                        token_among(&(struct token){line.at + i, 4, .kind = TOKEN_WORD}, "fail pass succ waiv");
        if (!promising)
            continue;
        struct arena scratch = {0};
        struct document document = tokens_split(&scratch, line);
        if (document.lines.count)
            read_line(arena, document.lines.at, marks);
        arena_free(&scratch);
    }
}
