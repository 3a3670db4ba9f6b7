#include "harness/report/report.h"

struct tally report_tally(const struct trial *trial)
{
    struct arena arena = {0};
    struct tally tally = {.variants = trial->test->variants.count, .programs = trial->programs.count};
    known_list known;
    struct error ignored;
    known_parse(&arena, trial->test->known, &known, &ignored);
    for (size_t i = 0; i < tally.variants; i++) {
        enum verdict verdict = trial_verdict(trial, i);
        tally.verdicts[verdict]++;
        tally.unexpected += verdict_fails(verdict) && !known_covers(known, verdict, trial->entrants[i].variant->axes);
        tally.owed += verdict == VERDICT_NOT_RUN && !trial->entrants[i].excused;
    }
    arena_free(&arena);
    return tally;
}

enum status report_status(const struct report *report)
{
    bool bad_input = false;
    size_t unexpected = 0;
    size_t owed = 0;
    for (size_t i = 0; i < report->outcomes.count; i++) {
        const struct trial *trial = &report->outcomes.at[i]->trial;
        struct tally tally = report_tally(trial);
        bad_input |= trial->bad_input != NULL;
        unexpected += tally.unexpected;
        owed += tally.owed;
    }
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
