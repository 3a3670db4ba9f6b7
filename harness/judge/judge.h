// From runs to verdicts. A function of the recorded runs and their outputs alone: it starts no process.
#pragma once
#include "harness/judge/reference.h"

// A group replaces an unstable reference once so many of its runs agree.
enum { STEADY_RUNS = 8 };

struct judge {
    struct case_state *state;
    struct arena memory;   // what was read of the outputs
    struct arena verdicts; // the text of the latest judgement
    struct checker checker;
    struct reference first_choice; // for the reference
    struct reference steady;       // of a group that replaces it, where it is unstable
    struct reference *reference;   // the one of those two that counts
};

void judge_open(struct judge *judge, struct case_state *state);
// Sets what case_state.h marks as set by the judge. Call again whenever the case has new runs.
void judge_case(struct judge *judge);
// Moves the latest judgement's text into `arena`.
void judge_close(struct judge *judge, struct arena *arena);
// Judges run groups from outside the matrix against the reference of a case that was judged, which stays as it is.
void judge_outside_groups(struct arena *arena, struct case_state *state, struct run_group *const *groups, size_t count);
// Whether each of some judged groups, of the matrix or not, has the outputs of `known`, but for what the reference
// leaves out. A group may be NULL.
void judge_groups_agree(struct case_state *state, const struct run_group *known, const struct run_group *const *groups,
                        size_t count, bool *agree);
// Whether a run counts towards its group's verdict.
bool judge_counts(const struct case_state *state, const struct run_group *group, const struct run *run);
// Whether it finished, but took longer than the case allows now.
bool judge_overran(const struct case_state *state, const struct run *run);

struct run_verdict {
    enum verdict verdict;
    bool reordered; // see struct judgement
    bool clean;     // it passed its own checks, so the reference could learn from it
    bool surprises; // see reference_is_surprised; only judge_run_uncached tells
};

// One run, by the latest judgement.
struct run_verdict judge_run(struct judge *judge, const struct run_group *group, const struct run *run);
// The same for a run that may only be counted: nothing about its outputs is cached.
struct run_verdict judge_run_uncached(const struct judge *judge, const struct run_group *group, const struct run *run);
// A hash of the reference and the harmless errors. While it stays the same, so does the verdict of each run.
struct hash judge_basis(const struct judge *judge);
