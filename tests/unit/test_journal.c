#include "harness/run/journal.h"
#include "tests/unit/support.h"

static void append(const char *folder, strings variants)
{
    struct journal journal = {folder, -1};
    for (size_t i = 0; i < variants.count; i++) {
        struct run run = run_empty();
        run.variant = variants.at[i];
        run.note = "-said \"a,b\"\nand left";
        run.files = STRINGS(arena, "a b=1");
        run.wall_ms = 1.5;
        assert_ok(journal_append(arena, &journal, &run, &error));
    }
    journal_close(&journal);
}

static run_list read_all(struct journal_reader reader)
{
    run_list runs = {0};
    for (const struct run *run = NULL; (run = journal_next(&reader));)
        run_list_keep(arena, &runs, run);
    assert_ok(journal_end(&reader, &error));
    return runs;
}

static size_t count_in(struct bytes text)
{
    assert_ok(file_write(scratch_path("one.csv"), text, &error));
    return read_all((struct journal_reader){STRINGS(arena, scratch_path("one.csv"))}).count;
}

TEST(the_runs_of_every_writer_come_back_in_order)
{
    append(scratch_path("two"), words("a b"));
    append(scratch_path("two"), words("c"));
    run_list runs = read_all((struct journal_reader){journal_files(arena, scratch_path("two"))});
    assert_int_equal(runs.count, 3);
    const struct run *last = runs.at[2];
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
        assert_int_equal(count_in((struct bytes){text, size}), ended ? ended - 1 : 0);
        if (!ended || strchr("\r\n", text[size]))
            continue;
        char *damaged = text_copy(arena, text);
        // A power cut leaves zeros.
        damaged[size] = size % 2 ? '~' : '\0';
        assert_int_equal(count_in((struct bytes){damaged, strlen(text)}), 2);
    }
}

TEST(reading_goes_on_from_the_place_of_any_run)
{
    append(scratch_path("places"), words("a b"));
    append(scratch_path("places"), words("c d"));
    strings files = journal_files(arena, scratch_path("places"));
    struct journal_reader reader = {files};
    size_t left = 4;
    for (const struct run *run = NULL; (run = journal_next(&reader)); left--) {
        run_list rest = read_all((struct journal_reader){files, reader.place});
        assert_int_equal(rest.count, left);
        assert_string_equal(rest.count ? rest.at[0]->variant : "", run->variant);
    }
    assert_int_equal(left, 0);
    assert_ok(journal_end(&reader, &error));
}

TEST(a_file_that_cannot_be_read_is_passed_over_and_named)
{
    append(scratch_path("gone"), words("a"));
    append(scratch_path("gone"), words("b"));
    struct journal_reader reader = {journal_files(arena, scratch_path("gone"))};
    file_remove(reader.files.at[0]);
    assert_string_equal(journal_next(&reader)->variant, "b");
    assert_false(journal_end(&reader, &error));
    assert_non_null(strstr(error.text, reader.files.at[0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runs_of_every_writer_come_back_in_order),
        cmocka_unit_test(a_cut_or_a_damaged_byte_costs_only_its_own_row),
        cmocka_unit_test(reading_goes_on_from_the_place_of_any_run),
        cmocka_unit_test(a_file_that_cannot_be_read_is_passed_over_and_named),
    };
    return RUN_TESTS(tests);
}
