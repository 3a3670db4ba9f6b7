#include "harness/drive/recall.h"

#include "harness/judge/tally.h"
#include "harness/run/outputs.h"

// What the journal has of one program.
struct recalled {
    run_list runs;
    size_t checks;
    struct journal_place rest; // of the first check that is not among `runs`
};

static bool is_of_night(const struct night *night, const struct run *run)
{
    return run->round == (double)night->round &&
           (!night->gpu_ids.count || !*run->gpu_id || strings_have(night->gpu_ids, run->gpu_id));
}

static struct recalled *recalled_of(struct night *night, const char *key)
{
    struct recalled *recalled = map_get(&night->earlier_runs, key);
    if (!recalled) {
        recalled = ARENA_NEW(night->arena, struct recalled, 1);
        map_put(&night->earlier_runs, text_copy(night->arena, key), recalled);
    }
    return recalled;
}

void recall_journal(struct night *night, strings gpu_ids)
{
    journal_close(&night->journal);
    night->gpu_ids = gpu_ids;
    night->earlier_runs = (struct map){.arena = night->arena};
    night->report.fresh_runs = 0;
    struct journal_reader reader = {journal_files(night->arena, night->plan->folder)};
    for (const struct run *run = NULL; (run = journal_next(&reader));) {
        night->report.fresh_runs += run->started >= night->since;
        if (!is_of_night(night, run))
            continue;
        struct recalled *recalled = recalled_of(night, run->program);
        if (run->role == ROLE_CHECK && recalled->checks >= TALLY_AFTER) {
            recalled->rest = recalled->checks++ == TALLY_AFTER ? reader.place : recalled->rest;
        } else if (outputs_intact(night->plan->folder, run, &night->intact)) {
            run_list_keep(night->arena, &recalled->runs, run);
            recalled->checks += run->role == ROLE_CHECK;
        }
    }
    // The runs of a file that cannot be read are made again.
    struct error ignored;
    journal_end(&reader, &ignored);
}

static void count(const struct night *night, struct program *program, const struct run *run)
{
    program->reused += run->role <= ROLE_TIME && run->started < night->since;
    program->crowded += run->role <= ROLE_TIME && run->other_users > 0;
}

void recall_program(struct night *night, struct program *program)
{
    const struct recalled *recalled = map_get(&night->earlier_runs, program->key);
    for (size_t i = 0; recalled && i < recalled->runs.count; i++) {
        const struct run *run = recalled->runs.at[i];
        run_list *list = run->role > ROLE_TIME ? &program->aids : &program->runs;
        vec_push(night->arena, list, run);
        count(night, program, run);
    }
    program->unread = recalled && recalled->checks > TALLY_AFTER ? recalled->checks - TALLY_AFTER : 0;
}

static bool is_before(struct journal_place a, struct journal_place b)
{
    int order = strcmp(a.file, b.file);
    return order ? order < 0 : a.offset < b.offset;
}

static struct journal_place rest_of(struct night *night, const struct program *program)
{
    return recalled_of(night, program->key)->rest;
}

// Every run may have outputs of its own, so what is learnt of them here is not remembered.
static bool is_intact(const struct night *night, const struct run *run)
{
    struct arena scratch = {0};
    struct map seen = {.arena = &scratch};
    strings hashes = outputs_hashes(&scratch, run);
    for (size_t i = 0; i < hashes.count; i++)
        map_put(&seen, hashes.at[i], map_get(&night->intact, hashes.at[i]));
    bool intact = outputs_intact(night->plan->folder, run, &seen);
    arena_free(&scratch);
    return intact;
}

void recall_rest(struct night *night, struct judge *judge)
{
    const struct trial *trial = judge->trial;
    struct arena arena = {0};
    struct map waiting = {.arena = &arena};
    struct journal_reader reader = {0};
    size_t left = 0;
    for (size_t i = 0; i < trial->programs.count; i++) {
        struct program *program = trial->programs.at[i];
        if (!program->unread)
            continue;
        map_put(&waiting, program->key, program);
        if (!left || is_before(rest_of(night, program), reader.place))
            reader.place = rest_of(night, program);
        left += program->unread;
    }
    if (left) {
        reader.files = journal_files(&arena, night->plan->folder);
        judge_trial(judge);
    }
    for (const struct run *run = NULL; left && (run = journal_next(&reader));) {
        struct program *program = map_get(&waiting, run->program);
        if (!program || !program->unread || run->role != ROLE_CHECK || !is_of_night(night, run) ||
            is_before(reader.place, rest_of(night, program)))
            continue;
        program->unread--;
        left--;
        if (!is_intact(night, run))
            continue;
        count(night, program, run);
        if (tally_add(night->arena, judge, program, run) && (!trial->reference || program == trial->reference))
            judge_trial(judge);
    }
    // A file may have gone since.
    for (size_t i = 0; i < trial->programs.count; i++)
        trial->programs.at[i]->unread = 0;
    struct error ignored;
    journal_end(&reader, &ignored);
    arena_free(&arena);
}

bool recall_record(struct night *night, struct judge *judge, struct program *program, const struct run *run,
                   struct error *error)
{
    struct arena scratch = {0};
    struct run stored = *run;
    bool ok = journal_append(&scratch, &night->journal, &stored, error);
    if (ok) {
        night->report.fresh_runs++;
        count(night, program, &stored);
        if (judge)
            tally_add(night->arena, judge, program, &stored);
        else
            tally_keep(night->arena, program, &stored);
    }
    arena_free(&scratch);
    return ok;
}
