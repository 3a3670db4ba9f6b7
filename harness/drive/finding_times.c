// A pass that finds a shard's experiments in the journal explains in no time, which is not what it took. For
// finish_case.c and experiments.c.
#include "harness/drive/finding_times.h"

#include "base/file.h"
#include "base/hash.h"
#include "gen/report_paths.h"

void finding_times_merge(struct case_result *result, long round)
{
    const struct case_state *state = &result->state;
    struct arena arena = {0};
    for (size_t i = 0; i < result->findings.count; i++) {
        struct finding *finding = &result->findings.at[i];
        if (!(finding->seconds > 0) || !state->variants[finding->bad].group)
            continue;
        const char *key =
            text_format(&arena, "%ld %zu %s %s", round, i, state->variants[finding->bad].group->key, state->test->name);
        const char *path = text_format(&arena, "%s/" REPORT_FINDING_TIMES "/%s", state->report_folder,
                                       hash_of(&arena, text_bytes(key)));
        const char *earlier = file_text(&arena, path);
        struct error costs_only_the_time;
        if (earlier && text_double(earlier) >= finding->seconds)
            finding->seconds = text_double(earlier);
        else
            (void)file_write(path, text_bytes(text_format(&arena, "%.17g", finding->seconds)), &costs_only_the_time);
    }
    arena_free(&arena);
}
