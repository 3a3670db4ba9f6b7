#include "harness/report/ticket/layout.h"
#include "tests/unit/support.h"

static struct scrubber scrubber;

static void be(const char *user, const char *host, const char *home)
{
    identity secrets = {0};
    identity_add(arena, &secrets, SECRET_USER, user);
    identity_add(arena, &secrets, SECRET_HOST, host);
    identity_add(arena, &secrets, SECRET_HOME, home);
    const char *stored = identity_store(arena, secrets);
    scrubber = scrub_open(arena);
    identity_restore(arena, &scrubber.secrets, stored);
}

#define assert_scrubbed(text, wanted) assert_string_equal(scrub_text(&scrubber, (text)), (wanted))
#define assert_kept(text) assert_scrubbed(text, text)

TEST(names_go_as_whole_words)
{
    be("quenby", "zorb7", "/nfs/q b");
    assert_scrubbed("quenby@zorb7.example: quenby_run, quenbys", "USER@HOST.example: USER_run, quenbys");
    assert_scrubbed("in /nfs/q b/plans/x.txt and file:///nfs/q b.", "in elsewhere/x.txt and file://elsewhere.");
    assert_true(scrub_finds_secret(&scrubber, text_bytes("// by quenby")));
    assert_false(scrub_finds_secret(&scrubber, text_bytes("// by nobody")));
}

TEST(an_ordinary_name_goes_only_where_it_is_one)
{
    be("root", "a", "/root");
    assert_kept("the root of a test: square/root is a value, and the host has a root");
    assert_scrubbed("root@a, user: root, HOSTNAME=a, ~root", "USER@HOST, user: USER, HOSTNAME=HOST, ~USER");
    assert_scrubbed("cwd /root, -I/root/include", "cwd elsewhere, -Ielsewhere/include");
    be("kappa", "zorb7", "/home/kappa");
    scrub_learn_words(&scrubber, text_bytes("float kappa; // on zorb7\nchar *p = \"/data/zorb7/x\";"));
    assert_scrubbed("kappa = 3 on zorb7, user=kappa", "kappa = 3 on HOST, user=USER");
}

TEST(paths_become_the_tickets_own)
{
    be("quenby", "zorb7", "/home/quenby");
    scrub_know(&scrubber, "/srv/my work/app/main.cu", "source/app/main.cu");
    scrub_know(&scrubber, "/srv/my work/x.h", "source/x.h");
    scrub_know(&scrubber, "/opt/cuda 13", SCRUB_TOOLKIT);
    assert_scrubbed("/srv/my work/app/main.cu(3): in /srv/my work/app/../x.h:7.",
                    "source/app/main.cu(3): in source/x.h:7.");
    assert_scrubbed("/srv/my work/app/main.cuh", "elsewhere/main.cuh");
    assert_scrubbed("\"/mnt/their files/y.h\" /opt/cuda 13/include/z.h", "\"elsewhere/y.h\" TOOLKIT/include/z.h");
    assert_kept("/usr/include/stdio.h </dev/null 3 GB/s a / b 1/2/3 /*0010*/ </b> https://example.com/a/b // x /");
    assert_words(scrub_words(&scrubber, STRINGS(arena, "-I/mnt/their files/inc", "-DBY=quenby")),
                 "-Ielsewhere/inc -DBY=USER");
}

static const char *spell(const char *text, const char *separator, bool hexadecimal)
{
    struct buffer out = {.arena = arena};
    for (; *text; text++)
        buffer_item(&out, separator, text_format(arena, hexadecimal ? "0x%02x" : "%d", *text));
    return buffer_text(&out);
}

static const char *listing(const char *path)
{
    return text_format(arena, ".b8 %s\n.b8 0\n.b32 7\n.b8 %s\n.b8 0\n.global .b8 s[9] = {%s, 0};\n/*00*/ .byte %s\n",
                       spell(path, ",", false), spell(path, "\n.b8 ", false), spell(path, ", ", false),
                       spell(path, ", ", true));
}

TEST(spelled_paths_keep_their_size)
{
    be("add", "zorb7", "/home/add");
    scrub_know(&scrubber, "/home/add/work/k.cu", "source/k.cu");
    assert_string_equal(scrub_code(&scrubber, text_bytes(listing("/home/add/work/k.cu"))).at,
                        listing("source/////////k.cu"));
    assert_string_equal(scrub_code(&scrubber, text_bytes("add.s32 %r1; .file 1 \"/home/add/work/k.cu\"")).at,
                        "add.s32 %r1; .file 1 \"source/k.cu\"");
    static const char LIBRARY[] = "\1/home/add/lib/four.c\0/data/in.txt";
    assert_memory_equal(scrub_binary(&scrubber, (struct bytes){LIBRARY, sizeof LIBRARY}, SCRUB_KNOWN).at,
                        "\1elsewhere/////four.c\0/data/in.txt", sizeof LIBRARY);
}

// Files come in pairs of a path and a text; an input's is "input".
static struct layout lay_out(strings files, const char *named)
{
    struct layout layout = {0};
    be("quenby", "zorb7", "/home/quenby");
    for (size_t i = 0; i < files.count; i += 2)
        vec_push(arena, &layout.files,
                 (struct layout_file){files.at[i], text_bytes(files.at[i + 1]), !text_equal(files.at[i + 1], "input")});
    layout_make(&layout, &scrubber, words(named), (strings){0}, (strings){0});
    return layout;
}

static strings places(struct layout layout)
{
    strings list = {0};
    for (size_t i = 0; i < layout.files.count; i++)
        vec_push(arena, &list, layout.files.at[i].place);
    return list;
}

TEST(only_the_folders_that_the_build_needs_are_told)
{
    assert_words(places(lay_out(STRINGS(arena, "/home/quenby/p/app/m.cu", "#include \"../lib/x.h\"\n # include <v/y.h>",
                                        "/home/quenby/p/lib/x.h", "", "/opt/inc/v/y.h", "", "/home/in.txt", "input"),
                                "/home/quenby/p/app/m.cu /opt/inc /opt/unused")),
                 "source/app/m.cu source/lib/x.h source2/v/y.h source3/in.txt");
    assert_words(
        places(lay_out(STRINGS(arena, "/home/quenby/m.cu", "", "/home/n.cu", ""), "/home/quenby/m.cu /home/n.cu")),
        "source/USER/m.cu source/n.cu");
}

TEST(headers_that_no_option_leads_to_are_found)
{
    struct layout layout =
        lay_out(STRINGS(arena, "/a/m.cu", "#include <v/y.h>\n#include \"../link/z.h\"\n#include <map>", "/b/inc/v/y.h",
                        "", "/c/real/z.h", ""),
                "/a/m.cu");
    assert_words(places(layout), "source/m.cu source2/v/y.h source3/z.h");
    assert_words(layout.search, "source2");
    assert_int_equal(layout.redirects.count, 1);
    assert_int_equal(layout.redirects.at[0].line, 2);
    assert_string_equal(layout.redirects.at[0].target, "source3/z.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_go_as_whole_words),
        cmocka_unit_test(an_ordinary_name_goes_only_where_it_is_one),
        cmocka_unit_test(paths_become_the_tickets_own),
        cmocka_unit_test(spelled_paths_keep_their_size),
        cmocka_unit_test(only_the_folders_that_the_build_needs_are_told),
        cmocka_unit_test(headers_that_no_option_leads_to_are_found),
    };
    return RUN_TESTS(tests);
}
