#include "harness/report/report.h"

enum status report_status(const struct report *report)
{
    struct arena arena = {0};
    bool bad_input = false;
    bool unexpected = false;
    bool owed = false;
    for (size_t c = 0; c < report->outcomes.count; c++) {
        const struct trial *trial = &report->outcomes.at[c]->trial;
        known_list known;
        struct error ignored;
        known_parse(&arena, trial->test->known, &known, &ignored);
        bad_input |= trial->bad_input != NULL;
        for (size_t i = 0; i < trial->test->variants.count; i++) {
            enum verdict verdict = trial_verdict(trial, i);
            unexpected |= verdict_fails(verdict) && !known_covers(known, verdict, trial->entrants[i].variant->axes);
            owed |= verdict == VERDICT_NOT_RUN && !trial->entrants[i].excused;
        }
    }
    arena_free(&arena);
    return report->interrupted ? STATUS_INTERRUPTED
           : bad_input         ? STATUS_INPUT
           : unexpected        ? STATUS_FAILURES
           : owed              ? STATUS_NOT_RUN
                               : STATUS_OK;
}

size_t report_yardstick(const struct trial *trial)
{
    for (size_t i = 0; i < trial->test->variants.count; i++)
        if (trial->entrants[i].program && trial->entrants[i].program->time.count)
            return i;
    return NO_VARIANT;
}
