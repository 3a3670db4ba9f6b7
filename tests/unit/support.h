// What the unit tests share. Each program has one arena and one scratch folder, both released when it ends.
#pragma once
#include "base/file.h"
#include "base/path.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static struct arena test_arena;
static struct arena *const arena = &test_arena;
static struct error error;
static const char *scratch_folder;

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, NULL, release_all)

#define assert_contains(text, part) assert_string_equal(containing((text), (part)), (part))
#define assert_ok(call) assert_string_equal((call) ? "" : error.text, "")
#define assert_refused(call, part) assert_contains((call) ? "it was accepted" : error.text, part)
#define assert_words(list, text) assert_string_equal(strings_join(arena, (list), " "), (text))

// The part if the text has it, else the whole text, so that a failed assertion shows both.
static inline const char *containing(const char *text, const char *part)
{
    return !text ? "(null)" : strstr(text, part) ? part : text;
}

static inline strings words(const char *text)
{
    return text_words(arena, text);
}

static inline const char *fixture(const char *name)
{
    struct bytes data = {"", 0};
    assert_ok(file_read(arena, path_join(arena, "tests/data", name), &data, &error));
    return data.at;
}

static inline const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        const char *parent = getenv("TMPDIR");
        char *pattern = text_format(arena, "%s/flagmatrix-unit-XXXXXX", parent && *parent ? parent : "/tmp");
        assert_non_null(mkdtemp(pattern));
        scratch_folder = path_real(arena, pattern);
    }
    return path_join(arena, scratch_folder, name);
}

static inline const char *scratch_file(const char *name, const char *text)
{
    assert_ok(file_write(scratch_path(name), text_bytes(text), &error));
    return scratch_path(name);
}

// A linear congruential generator, so that every machine draws the same numbers.
static inline uint32_t draw(uint64_t *seed, uint32_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * below >> 32);
}

static inline int release_all(void **state)
{
    (void)state;
    if (scratch_folder)
        file_remove(scratch_folder);
    arena_free(arena);
    return 0;
}
