#include "harness/report/render.h"

#include "base/file.h"
#include "base/path.h"
#include "harness/report/html.h"

static bool render_tables(struct arena *arena, const struct record *record, struct error *error)
{
    strings names = text_words(arena, "results.csv kernels.csv findings.csv followups.csv environment.csv");
    for (size_t i = 0; i < names.count; i++) {
        struct bytes text;
        const char *path = text_format(arena, "%s/" RECORD_FOLDER "/%s", record->folder, names.at[i]);
        if (file_exists(path) && (!file_read(arena, path, &text, error) ||
                                  !file_update(path_join(arena, record->folder, names.at[i]), text, error)))
            return false;
    }
    return true;
}

static bool render_evidence(struct arena *arena, const struct record *record, struct error *error)
{
    file_remove(path_join(arena, record->folder, "evidence"));
    for (const struct recorded_case *test = record->cases.at; test < record->cases.at + record->cases.count; test++) {
        for (size_t row = 0; row < test->files.count; row++) {
            const char *name = rows_cell(test->files, row, "name");
            struct bytes data;
            if (text_starts(name, "evidence/") && path_stays_inside(name) &&
                record_file(arena, record, test, name, &data) &&
                !file_write(path_join(arena, record->folder, name), data, error))
                return false;
        }
    }
    return true;
}

bool render_reports(const struct record *record, struct error *error)
{
    struct arena arena = {0};
    bool ok = render_tables(&arena, record, error) && render_evidence(&arena, record, error) &&
              file_write(path_join(&arena, record->folder, "report.html"), html_page(&arena, record), error);
    arena_free(&arena);
    return ok;
}
