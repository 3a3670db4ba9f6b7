#include "harness/judge/labels.h"

#include <ctype.h>

static const char TIME_UNITS[] =
    "ms us \xc2\xb5s \xce\xbcs ns msec msecs usec usecs nsec nsecs sec secs second seconds "
    "millis millisec millisecs millisecond milliseconds micros microsec microsecond "
    "microseconds nanosecond nanoseconds minutes cycles clocks ticks";
static const char RATE_UNITS[] = "flops kflops mflops gflops tflops gops tops mops gups mlups glups gteps mteps fps "
                                 "gbps mbps gibps mips iops mhz ghz";
// Also the names of variables and of minima.
static const char DOUBTFUL_UNITS[] = "s min";
static const char LENGTH_UNITS[] = "m km cm mm rad ft";
static const char TIME_WORDS[] =
    "time timing timings timer elapsed took takes duration latency runtime walltime cputime "
    "timestamp uptime bandwidth bw throughput speedup perf performance eta clock";
// After a word of time, these make the number a result all the same, as in "time step" or "runtime checksum".
static const char RESULT_WORDS[] = "step steps series checksum hash sum result results value values count errors "
                                   "version index energy";
static const char RESIDUAL_WORDS[] =
    "error err residual resid diff difference delta deviation discrepancy rmse mse mae "
    "maxerr maxerror maxdiff relerr abserr l1error l2error eps epsilon";

static size_t rate_ending(const struct line *line, size_t at)
{
    bool per = at + 1 < line->count && (token_is_mark(&line->tokens[at], "/") || token_among(&line->tokens[at], "per"));
    return per && token_among(&line->tokens[at + 1], "s sec second ms us ns cycle clock") ? 2 : 0;
}

static size_t bare_unit(const struct line *line, size_t at)
{
    if (at >= line->count)
        return 0;
    const struct token *token = &line->tokens[at];
    const struct token *next = at + 1 < line->count ? token + 1 : NULL;
    if (rate_ending(line, at))
        return 2;
    // One or two words, as in "GB/s" and "million keys per second".
    for (size_t words = 1; words <= 2 && at + words < line->count && token[words - 1].kind == TOKEN_WORD; words++)
        if (rate_ending(line, at + words))
            return words == 1 && token_among(token, LENGTH_UNITS) ? 0 : words + 2;
    bool names_next = next && token_is_mark(next, "=:") && at + 2 < line->count && token_is_number(next + 1) &&
                      token_among(token, "cycles clocks ticks second");
    if (token_among(token, TIME_UNITS) || token_among(token, RATE_UNITS))
        return !names_next;
    return token_among(token, DOUBTFUL_UNITS) && !(next && (token_is_mark(next, "=:[") || token_is_number(next)));
}

size_t label_time_unit(const struct line *line, size_t start)
{
    if (start >= line->count || !token_is_mark(&line->tokens[start], "(["))
        return bare_unit(line, start);
    size_t size = bare_unit(line, start + 1);
    size_t end = start + 1 + size;
    return size && end < line->count && token_is_mark(&line->tokens[end], ")]") ? size + 2 : 0;
}

static enum label add_part(enum label label, const struct token *part)
{
    bool unit = (token_among(part, TIME_UNITS) && !token_among(part, "second")) || token_among(part, RATE_UNITS);
    if (unit || token_among(part, TIME_WORDS))
        return LABEL_TIME;
    if (token_among(part, "pid ppid"))
        return LABEL_PROCESS;
    if (token_among(part, "ptr pointer address addr"))
        return LABEL_POINTER;
    if (token_among(part, RESIDUAL_WORDS))
        return LABEL_RESIDUAL;
    return token_among(part, RESULT_WORDS) && label != LABEL_RESIDUAL ? LABEL_NONE : label;
}

static enum label add_word(enum label label, const struct token *word)
{
    for (unsigned start = 0, end = 1; end <= word->size; end++) {
        bool boundary = end == word->size || word->at[end] == '_' ||
                        (isupper((unsigned char)word->at[end]) && islower((unsigned char)word->at[end - 1]));
        if (!boundary)
            continue;
        label = add_part(label, &(struct token){word->at + start, end - start, .kind = TOKEN_WORD});
        start = end + (end < word->size && word->at[end] == '_');
    }
    return add_part(label, word);
}

enum label label_of(const struct line *line, size_t start, size_t end)
{
    enum label label = LABEL_NONE;
    for (size_t at = start; at < end; at++) {
        const struct token *token = &line->tokens[at];
        bool speed = at > start && token_among(token - 1, LENGTH_UNITS);
        if ((rate_ending(line, at) && !speed) ||
            (token_is_mark(token, "([") && label_time_unit(line, at) && !(at && token_is_number(token - 1))))
            label = LABEL_TIME;
        else if (token_among(token, "process") && (at + 1 == end || token_among(token + 1, "id")))
            label = LABEL_PROCESS;
        else if (token_among(token, "up") && at > start && token_among(token - 1, "speed"))
            label = LABEL_TIME;
        else if (token->kind == TOKEN_WORD && !token->noise)
            label = add_word(label, token);
    }
    return label;
}
