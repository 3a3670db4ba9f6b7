#include "harness/judge/noise.h"

#include "harness/judge/labels.h"
#include "harness/judge/time_columns.h"

#include <ctype.h>

static const char MONTHS[] = "jan feb mar apr may jun jul aug sep oct nov dec january february march april june july "
                             "august september october november december";
static const char CALENDAR_WORDS[] = "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday "
                                     "sunday am pm utc gmt z";

// User addresses have 36 to 48 bits; a 32-bit or 64-bit checksum has not.
enum { FEWEST_POINTER_DIGITS = 9, MOST_POINTER_DIGITS = 12 };

static bool is_hexadecimal(const struct token *token)
{
    return token->kind == TOKEN_WORD && token->size > 2 && token->at[0] == '0' &&
           tolower((unsigned char)token->at[1]) == 'x';
}

static bool is_pointer_shaped(const struct token *token)
{
    unsigned start = 2;
    while (start < token->size && token->at[start] == '0')
        start++;
    return token->size - start >= FEWEST_POINTER_DIGITS && token->size - start <= MOST_POINTER_DIGITS;
}

static bool touch(const struct token *first)
{
    return first->at + first->size == first[1].at;
}

static bool is_year(const struct token *token)
{
    return token->kind == TOKEN_INTEGER && token->size == 4 && token->value >= 2000 && token->value < 2100;
}

// A month's name makes a date only beside a clock time or a year, since "may" and "dec" are also words.
static void mark_dates(struct line *line)
{
    bool dated = false;
    for (size_t i = 0; i < line->count; i++)
        dated |= line->tokens[i].kind == TOKEN_DATE || is_year(&line->tokens[i]);
    for (size_t i = 0; dated && i < line->count; i++) {
        struct token *token = &line->tokens[i];
        bool month = token_among(token, MONTHS);
        if (token->kind != TOKEN_DATE && !month)
            continue;
        token->noise = NOISE_DATE;
        for (int side = -1; side <= 1; side += 2) {
            for (size_t at = i + (size_t)side, steps = 0; at < line->count && steps < 3; at += (size_t)side, steps++) {
                struct token *near = &line->tokens[at];
                bool day = month && !steps && near->kind == TOKEN_INTEGER && near->size <= 2;
                if (!day && !is_year(near) && !token_among(near, CALENDAR_WORDS) && !token_is_mark(near, ","))
                    break;
                near->noise = NOISE_DATE;
            }
        }
    }
}

// With the rest of a number that thousands separators have cut up, so that 999 and 1,001 leave the same behind.
static size_t mark_time(struct line *line, size_t at)
{
    struct token *tokens = line->tokens;
    size_t first = at;
    size_t last = at;
    while (first >= 2 && token_is_mark(&tokens[first - 1], ",") && tokens[first - 2].kind == TOKEN_INTEGER &&
           touch(&tokens[first - 2]) && touch(&tokens[first - 1]) && strspn(tokens[first].at, "0123456789") == 3)
        first -= 2;
    while (last + 2 < line->count && tokens[last].kind == TOKEN_INTEGER && token_is_mark(&tokens[last + 1], ",") &&
           touch(&tokens[last]) && touch(&tokens[last + 1]) && strspn(tokens[last + 2].at, "0123456789") == 3)
        last += 2;
    last += label_time_unit(line, last + 1);
    for (size_t i = first; i <= last; i++)
        tokens[i].noise = NOISE_TIME;
    return last;
}

// Whether a number is part of its label, as in "time for 1024 elements: 3.2" or "time (n=4): 3.2".
static bool inside_label(const struct line *line, size_t start, size_t at)
{
    int depth = 0;
    bool preposition = false;
    for (size_t i = start; i < at; i++) {
        depth += token_is_mark(&line->tokens[i], "([") - token_is_mark(&line->tokens[i], ")]");
        preposition = (preposition || token_among(&line->tokens[i], "for of with over on at")) &&
                      !token_is_mark(&line->tokens[i], ":");
    }
    bool value_follows = false;
    for (size_t i = at + 1; i + 1 < line->count && !token_is_mark(&line->tokens[i], ";|"); i++)
        value_follows |= token_is_mark(&line->tokens[i], ":=") && token_is_number(&line->tokens[i + 1]);
    return line->tokens[at].kind == TOKEN_INTEGER && (depth > 0 || preposition) && value_follows;
}

static bool is_ratio_of_times(const struct line *line, size_t at)
{
    const struct token *after = &line->tokens[at + 1];
    size_t left = line->count - at - 1;
    size_t skip = left && (token_among(after, "x times") || token_is_mark(after, "%"));
    return left > skip && token_among(after + skip, "faster slower speedup");
}

static void mark_labelled(struct line *line)
{
    // A label is a few words; looking further back would only cost time on a long line.
    enum { MOST_LABEL_TOKENS = 40 };
    size_t start = 0;
    bool timed = false;
    for (size_t at = 0; at < line->count; at++) {
        struct token *token = &line->tokens[at];
        if (token_among(token, "faster slower"))
            token->noise = NOISE_TIME;
        if (token_is_mark(token, ",;|"))
            start = at + 1;
        if (token->noise || !(token_is_number(token) || is_hexadecimal(token)))
            continue;
        start = at - start > MOST_LABEL_TOKENS ? at - MOST_LABEL_TOKENS : start;
        enum label label = label_of(line, start, at);
        bool share = timed && label == LABEL_NONE && at + 1 < line->count && token_is_mark(token + 1, "%") &&
                     (start == at || (start + 1 == at && token_is_mark(token - 1, "(")));
        if (is_hexadecimal(token)) {
            bool located =
                label == LABEL_POINTER || (at && (token_among(token - 1, "at") || token_is_mark(token - 1, "@")));
            token->noise = is_pointer_shaped(token) || (located && token->size > 6) ? NOISE_POINTER : 0;
        } else if (label == LABEL_TIME && !label_time_unit(line, at + 1) && inside_label(line, start, at)) {
            continue;
        } else if (label == LABEL_TIME || share || label_time_unit(line, at + 1) || is_ratio_of_times(line, at)) {
            at = mark_time(line, at);
            timed = true;
        } else if (label == LABEL_PROCESS && token->kind == TOKEN_INTEGER) {
            token->noise = NOISE_PROCESS;
        } else {
            token->residual = label == LABEL_RESIDUAL;
        }
        start = at + 1;
    }
}

// A heading like "Kernel time (ms):", with its value on the next line.
static void mark_by_heading(const struct line *heading, struct line *line)
{
    enum { MOST_HEADING_TOKENS = 40 };
    if (line->count != 1 || !token_is_number(line->tokens) || heading->count > MOST_HEADING_TOKENS)
        return;
    // A heading that has a time of its own has said all that it has to say.
    for (size_t i = 0; i < heading->count; i++)
        if (heading->tokens[i].noise == NOISE_TIME && !token_is_mark(&heading->tokens[heading->count - 1], ":="))
            return;
    enum label label = label_of(heading, 0, heading->count);
    line->tokens->noise = label == LABEL_TIME ? NOISE_TIME : 0;
    line->tokens->residual = label == LABEL_RESIDUAL;
}

void noise_remove(struct document *document)
{
    struct line *lines = document->lines.at;
    for (size_t i = 0; i < document->lines.count; i++) {
        mark_dates(&lines[i]);
        mark_labelled(&lines[i]);
        if (i)
            mark_by_heading(&lines[i - 1], &lines[i]);
    }
    time_columns_mark(document);
    for (struct line *line = lines; line < lines + document->lines.count; line++) {
        size_t kept = 0;
        for (size_t i = 0; i < line->count; i++) {
            document->noise |= line->tokens[i].noise;
            if (!line->tokens[i].noise)
                line->tokens[kept++] = line->tokens[i];
        }
        line->count = kept;
    }
}

const char *noise_names(struct arena *arena, unsigned noise)
{
    static const char *const NAMES[] = {"times", "dates", "process ids", "pointers"};
    struct buffer out = {.arena = arena};
    for (size_t bit = 0; bit < COUNT_OF(NAMES); bit++)
        if (noise >> bit & 1)
            buffer_item(&out, ", ", NAMES[bit]);
    return buffer_text(&out);
}
