#include "harness/run/run.h"

#include "base/clock.h"
#include "base/shell.h"
#include "base/table.h"

#include <math.h>

#define AT(field) offsetof(struct run, field)

static const char ROLES[] = "check confirm time dump sanitize counters";
static const char ENDINGS[] = "running exit signal killed";

static const struct column {
    const char *name;
    enum { TEXT, WORDS, NUMBER, DATE, CHOICE } form;
    size_t offset;
    const char *choices;
} COLUMNS[] = {
    {"round", NUMBER, AT(round), NULL},
    {"started", DATE, AT(started), NULL},
    {"case", TEXT, AT(test), NULL},
    {"variant", TEXT, AT(variant), NULL},
    {"program", TEXT, AT(program), NULL},
    {"role", CHOICE, AT(role), ROLES},
    {"ending", CHOICE, AT(ending), ENDINGS},
    {"status", NUMBER, AT(status), NULL},
    {"wall_ms", NUMBER, AT(wall_ms), NULL},
    {"limit_s", NUMBER, AT(limit_s), NULL},
    {"quiet_s", NUMBER, AT(quiet_s), NULL},
    {"kernel_quiet_s", NUMBER, AT(kernel_quiet_s), NULL},
    {"stdout", TEXT, AT(out), NULL},
    {"stderr", TEXT, AT(err), NULL},
    {"files", WORDS, AT(files), NULL},
    {"unlisted_files", WORDS, AT(unlisted), NULL},
    {"cuda_errors", WORDS, AT(errors), NULL},
    {"cuda_error_text", TEXT, AT(error_text), NULL},
    {"probe_errors", WORDS, AT(probe_errors), NULL},
    {"guard", TEXT, AT(guard), NULL},
    {"note", TEXT, AT(note), NULL},
    {"gpu_ms", NUMBER, AT(gpu_ms), NULL},
    {"kernel_ms", WORDS, AT(kernel_ms), NULL},
    {"blocks", WORDS, AT(blocks), NULL},
    {"tool", TEXT, AT(tool), NULL},
    {"log", TEXT, AT(log), NULL},
    {"proof", TEXT, AT(proof), NULL},
    {"counters", WORDS, AT(counters), NULL},
    {"clock_mhz", NUMBER, AT(clock_mhz), NULL},
    {"throttle", TEXT, AT(throttle), NULL},
    {"opened_gpu", TEXT, AT(opened_gpu), NULL},
    {"gpu", TEXT, AT(gpu), NULL},
    {"gpu_id", TEXT, AT(gpu_id), NULL},
    {"site", TEXT, AT(site), NULL},
    {"other_users", NUMBER, AT(other_users), NULL},
};

static void set_cell(struct arena *arena, struct run *run, const struct column *column, const char *cell)
{
    void *field = (char *)run + column->offset;
    if (column->form == TEXT)
        *(const char **)field = cell;
    else if (column->form == WORDS)
        *(strings *)field = shell_words(arena, cell);
    else if (column->form == CHOICE)
        *(unsigned *)field = (unsigned)strings_find(text_words(arena, column->choices), cell);
    else
        *(double *)field = column->form == DATE ? clock_from_text(cell) : table_to_number(cell);
}

struct run run_empty(void)
{
    struct run run = {0};
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        if (COLUMNS[i].form == TEXT || COLUMNS[i].form == NUMBER)
            set_cell(NULL, &run, &COLUMNS[i], "");
    return run;
}

strings run_columns(struct arena *arena)
{
    strings names = {0};
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        vec_push(arena, &names, COLUMNS[i].name);
    return names;
}

static const char *get_cell(struct arena *arena, const struct run *run, const struct column *column)
{
    const void *field = (const char *)run + column->offset;
    if (column->form == TEXT)
        return *(const char *const *)field;
    if (column->form == WORDS)
        return shell_join(arena, *(const strings *)field);
    if (column->form == CHOICE) {
        const char *name = text_words(arena, column->choices).at[*(const unsigned *)field];
        return name ? name : "";
    }
    return (column->form == DATE ? clock_to_text : table_number)(arena, *(const double *)field);
}

strings run_cells(struct arena *arena, const struct run *run)
{
    strings cells = {0};
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        vec_push(arena, &cells, get_cell(arena, run, &COLUMNS[i]));
    return cells;
}

struct run run_from_cells(struct arena *arena, strings columns, strings cells)
{
    struct run run = run_empty();
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        bool in_place = i < columns.count && text_equal(columns.at[i], COLUMNS[i].name);
        size_t at = in_place ? i : strings_find(columns, COLUMNS[i].name);
        if (at < columns.count && at < cells.count)
            set_cell(arena, &run, &COLUMNS[i], cells.at[at]);
    }
    return run;
}

void run_list_keep(struct arena *arena, run_list *runs, const struct run *run)
{
    const struct run *like = runs->count ? runs->at[runs->count - 1] : NULL;
    struct run *copy = ARENA_NEW(arena, struct run, 1);
    struct run empty = run_empty();
    *copy = *run;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        void *field = (char *)copy + COLUMNS[i].offset;
        const void *other = (const char *)(like ? like : &empty) + COLUMNS[i].offset;
        if (COLUMNS[i].form == TEXT) {
            const char **text = field;
            const char *same = *(const char *const *)other;
            *text = text_equal(*text, same) ? same : text_copy(arena, *text);
        } else if (COLUMNS[i].form == WORDS) {
            strings *words = field;
            *words =
                strings_equal(*words, *(const strings *)other) ? *(const strings *)other : strings_copy(arena, *words);
        }
    }
    vec_push(arena, runs, copy);
}
