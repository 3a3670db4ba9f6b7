#include "harness/run/journal.h"
#include "tests/unit/support.h"

static void append(const char *folder, strings variants)
{
    struct journal journal;
    journal_open(arena, folder, &journal);
    for (size_t i = 0; i < variants.count; i++) {
        struct run run = run_empty();
        const struct run *stored = NULL;
        run.variant = variants.at[i];
        run.note = "-said \"a,b\"\nand left";
        run.files = STRINGS(arena, "a b=1");
        run.wall_ms = 1.5;
        assert_ok(journal_append(&journal, &run, &stored, &error));
    }
    journal_close(&journal);
}

TEST(the_runs_of_every_writer_come_back_in_order)
{
    append(scratch_path("two"), words("a b"));
    append(scratch_path("two"), words("c"));
    struct journal journal;
    journal_open(arena, scratch_path("two"), &journal);
    assert_int_equal(journal.runs.count, 3);
    const struct run *last = journal.runs.at[2];
    assert_string_equal(last->variant, "c");
    assert_string_equal(last->note, "-said \"a,b\" and left");
    assert_string_equal(last->files.at[0], "a b=1");
    assert_true(last->wall_ms == 1.5);
}

TEST(a_cut_or_a_damaged_byte_costs_only_its_own_row)
{
    append(scratch_path("cut"), words("a b c"));
    const char *folder = scratch_path("cut/journal");
    const char *text = file_text(arena, path_join(arena, folder, file_list(arena, folder).at[0]));
    size_t ended = 0;
    for (size_t size = 0; text[size]; size++) {
        ended += text[size] == '\r';
        run_list runs = {0};
        journal_parse(arena, text_slice(arena, text, size), &runs);
        assert_int_equal(runs.count, ended ? ended - 1 : 0);
        if (!ended || strchr("\r\n", text[size]))
            continue;
        char *damaged = text_copy(arena, text);
        damaged[size] = '~';
        runs = (run_list){0};
        journal_parse(arena, damaged, &runs);
        assert_int_equal(runs.count, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runs_of_every_writer_come_back_in_order),
        cmocka_unit_test(a_cut_or_a_damaged_byte_costs_only_its_own_row),
    };
    return RUN_TESTS(tests);
}
