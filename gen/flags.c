#include "gen/flags.h"

#include "base/path.h"

// The options that matter here, or that take a value, as `nvcc --help` lists them.
static const struct spelling {
    const char *name;
    const char *long_name;
    enum { BARE, VALUE, GLUED, PASSED } form; // GLUED: also -Ivalue. PASSED: the value is options for another tool
} SPELLINGS[] = {
    {"G", "device-debug", BARE},
    {"g", "debug", BARE},
    {"lineinfo", "generate-line-info", BARE},
    {"lib", "lib", BARE},
    {"link", "link", BARE},
    {"lto", "lto", BARE},
    {"ltoir", "ltoir", BARE},
    {"c", "compile", BARE},
    {"dc", "device-c", BARE},
    {"dw", "device-w", BARE},
    {"E", "preprocess", BARE},
    {"dlink", "device-link", BARE},
    {"dlto", "dlink-time-opt", BARE},
    {"use_fast_math", "use_fast_math", BARE},
    {"arch", "gpu-architecture", VALUE},
    {"code", "gpu-code", VALUE},
    {"gencode", "generate-code", VALUE},
    {"rdc", "relocatable-device-code", VALUE},
    {"maxrregcount", "maxrregcount", VALUE},
    {"ftz", "ftz", VALUE},
    {"prec-div", "prec-div", VALUE},
    {"prec-sqrt", "prec-sqrt", VALUE},
    {"fmad", "fmad", VALUE},
    {"default-stream", "default-stream", VALUE},
    {"std", "std", VALUE},
    {"x", "x", VALUE},
    {"dopt", "dopt", VALUE},
    {"Ofc", "Ofast-compile", VALUE},
    {"include", "pre-include", VALUE},
    {"isystem", "system-include", VALUE},
    {"ccbin", "compiler-bindir", VALUE},
    {"optf", "options-file", VALUE},
    {"ldir", "libdevice-directory", VALUE},
    {"cudart", "cudart", VALUE},
    {"cudadevrt", "cudadevrt", VALUE},
    {"o", "output-file", VALUE},
    {"odir", "output-directory", VALUE},
    {"keep-dir", "keep-dir", VALUE},
    {"t", "threads", VALUE},
    {"e", "entries", VALUE},
    {"m", "machine", VALUE},
    {"Werror", "Werror", VALUE},
    {"diag-suppress", "diag-suppress", VALUE},
    {"diag-warn", "diag-warn", VALUE},
    {"diag-error", "diag-error", VALUE},
    {"split-compile", "split-compile", VALUE},
    {"opt-info", "optimization-info", VALUE},
    {"ftemplate-depth", "ftemplate-depth", VALUE},
    {"compress-mode", "compress-mode", VALUE},
    {"jtd", "jump-table-density", VALUE},
    {"frandom-seed", "frandom-seed", VALUE},
    {"MF", "dependency-output", VALUE},
    {"MT", "dependency-target-name", VALUE},
    {"time", "time", VALUE},
    {"arbin", "archiver-binary", VALUE},
    {"target-dir", "target-directory", VALUE},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", VALUE},
    {"split-compile-extended", "split-compile-extended", VALUE},
    {"fdevice-time-trace", "fdevice-time-trace", VALUE},
    {"sanitize", "sanitize", VALUE},
    {"run-args", "run-args", VALUE},
    {"idp", "input-drive-prefix", VALUE},
    {"ddp", "dependency-drive-prefix", VALUE},
    {"dp", "drive-prefix", VALUE},
    // These are the host compiler's own, which a project's commands hold.
    {"MQ", "MQ", VALUE},
    {"iquote", "iquote", VALUE},
    {"idirafter", "idirafter", VALUE},
    {"imacros", "imacros", VALUE},
    {"T", "T", VALUE},
    {"Xptxas", "ptxas-options", PASSED},
    {"Xcompiler", "compiler-options", PASSED},
    {"Xlinker", "linker-options", PASSED},
    {"Xnvlink", "nvlink-options", PASSED},
    {"Xcicc", "cicc-options", PASSED},
    {"Xcudafe", "cudafe-options", PASSED},
    {"Xfatbin", "fatbin-options", PASSED},
    {"Xarchive", "archive-options", PASSED},
    {"O", "optimize", GLUED},
    {"D", "define-macro", GLUED},
    {"U", "undefine-macro", GLUED},
    {"I", "include-path", GLUED},
    {"L", "library-path", GLUED},
    {"l", "library", GLUED},
};

static bool spelt(const char *name, const char *spelling)
{
    return *name == *spelling && text_equal(name, spelling);
}

static struct flag parse_one(struct arena *arena, strings words, size_t *at)
{
    const char *word = words.at[(*at)++];
    struct flag flag = {"", word, STRINGS(arena, word)};
    if (*word != '-')
        return flag;
    const char *body = word + strspn(word, "-");
    const char *given = text_past(body, "=");
    flag.name = text_slice(arena, body, strcspn(body, "="));
    flag.value = given ? given : "";
    for (const struct spelling *known = SPELLINGS; known < SPELLINGS + COUNT_OF(SPELLINGS); known++) {
        if (spelt(flag.name, known->name) || spelt(flag.name, known->long_name)) {
            flag.name = known->name;
            const char *next = *at < words.count ? words.at[*at] : NULL;
            if (known->form != BARE && !given && next && (*next != '-' || known->form == PASSED)) {
                flag.value = words.at[(*at)++];
                vec_push(arena, &flag.words, next);
            }
            return flag;
        }
    }
    for (const struct spelling *known = SPELLINGS; known < SPELLINGS + COUNT_OF(SPELLINGS); known++)
        if (known->form == GLUED && word[1] == known->name[0])
            return (struct flag){known->name, word + 2, flag.words};
    return flag;
}

flag_list flags_parse(struct arena *arena, strings words)
{
    flag_list flags = {0};
    for (size_t at = 0; at < words.count;)
        vec_push(arena, &flags, parse_one(arena, words, &at));
    return flags;
}

const char *flags_value(struct arena *arena, strings words, const char *name)
{
    flag_list flags = flags_parse(arena, words);
    for (size_t i = flags.count; i-- > 0;)
        if (text_equal(flags.at[i].name, name))
            return flags.at[i].value;
    return NULL;
}

bool flags_is_source(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot && text_among(dot, ".cu .c .cc .cpp .cxx");
}

bool flags_is_linked(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    const char *version = text_past(path_name(path), ".so.");
    return (dot && text_among(dot, ".o .obj .lo .a .so")) || (version && !version[strspn(version, "0123456789.")]);
}

enum flag_kind flags_kind(const struct flag *flag)
{
    for (const struct spelling *known = SPELLINGS; known < SPELLINGS + COUNT_OF(SPELLINGS); known++)
        if (spelt(flag->name, known->name))
            return known->form == BARE ? FLAG_BARE : FLAG_WITH_VALUE;
    return FLAG_UNKNOWN;
}

// One thing that an option sets. `-Xptxas -O1,-v` has two, and so has `-DA,B`.
struct setting {
    const char *subject;
    const char *text;
};

typedef VEC(struct setting) setting_list;

static const char *passed_subject(struct arena *arena, const char *tool, const char *part)
{
    const char *name = text_slice(arena, part + strspn(part, "-"), strcspn(part + strspn(part, "-"), "="));
    if (*name == 'O' || text_equal(name, "opt-level"))
        return text_equal(tool, "Xcompiler") ? "O" : text_format(arena, "%s:O", tool);
    if (text_equal(tool, "Xptxas"))
        return text_among(name, "maxrregcount fmad") ? name : text_format(arena, "%s:%s", tool, name);
    return text_format(arena, "%s:%s", tool, part);
}

static setting_list settings_of(struct arena *arena, const struct flag *flag)
{
    setting_list settings = {0};
    bool macros = text_among(flag->name, "D U") && !strchr(flag->value, '\\');
    if (macros || text_among(flag->name, "Xptxas Xcompiler Xcicc")) {
        strings parts = text_split(arena, flag->value, ",");
        if (!macros)
            parts = text_words(arena, strings_join(arena, parts, " "));
        for (size_t i = 0; i < parts.count; i++) {
            const char *part = parts.at[i];
            if (!macros && *part != '-' && i) {
                // The value of the option before it, as in `--opt-level 0`.
                struct setting *last = &settings.at[settings.count - 1];
                last->text = text_format(arena, "%s,%s", last->text, part);
                continue;
            }
            const char *subject = macros ? text_format(arena, "D:%.*s", (int)strcspn(part, "=("), part)
                                         : passed_subject(arena, flag->name, part);
            vec_push(arena, &settings, (struct setting){subject, part});
        }
        return settings;
    }
    const char *subject = text_among(flag->name, "gencode code") ? "arch" : flag->name;
    if (!*subject || *subject == 'X' ||
        text_among(subject, "D U I L l include isystem Werror diag-suppress diag-warn diag-error"))
        subject = text_format(arena, "%s:%s", subject, flag->value);
    vec_push(arena, &settings, (struct setting){subject, flag->value});
    return settings;
}

static setting_list all_settings(struct arena *arena, strings words)
{
    flag_list flags = flags_parse(arena, words);
    setting_list all = {0};
    for (size_t i = 0; i < flags.count; i++) {
        setting_list settings = settings_of(arena, &flags.at[i]);
        for (size_t s = 0; s < settings.count; s++)
            vec_push(arena, &all, settings.at[s]);
    }
    return all;
}

// Whether nvcc refuses `b` beside `a`, or lets `b` undo it.
static bool excludes(const struct setting *a, const struct setting *b)
{
    bool optimises = text_among(b->subject, "Xptxas:O Xcicc:O") && !text_ends(b->text, "0");
    if (text_equal(a->subject, "G"))
        return optimises || text_equal(b->subject, "lineinfo");
    return text_equal(a->subject, "Ofc") && !text_equal(a->text, "0") && optimises;
}

static bool displaced(const struct setting *own, setting_list others, bool conflicts_too)
{
    for (size_t i = 0; i < others.count; i++) {
        const struct setting *other = &others.at[i];
        bool conflict = excludes(other, own) || (excludes(own, other) && !text_equal(other->subject, "lineinfo"));
        if (text_equal(own->subject, other->subject) || (conflicts_too && conflict))
            return true;
    }
    return false;
}

static strings filter(struct arena *arena, strings own, strings other_words, bool conflicts_too)
{
    if (!own.count || !other_words.count)
        return (strings){own.at, own.count, 0};
    setting_list others = all_settings(arena, other_words);
    flag_list flags = flags_parse(arena, own);
    strings words = {0};
    for (size_t i = 0; i < flags.count; i++) {
        setting_list settings = settings_of(arena, &flags.at[i]);
        strings kept = {0};
        for (size_t s = 0; s < settings.count; s++)
            if (!displaced(&settings.at[s], others, conflicts_too))
                vec_push(arena, &kept, settings.at[s].text);
        if (kept.count == settings.count)
            strings_extend(arena, &words, flags.at[i].words);
        else if (kept.count)
            strings_extend(arena, &words,
                           STRINGS(arena, text_format(arena, "-%s", flags.at[i].name), strings_join(arena, kept, ",")));
    }
    return words;
}

strings flags_drop(struct arena *arena, strings own, strings others)
{
    return filter(arena, own, others, false);
}

strings flags_make_room(struct arena *arena, strings own, strings others)
{
    return filter(arena, own, others, true);
}

bool flags_debug_device(struct arena *arena, strings words)
{
    return flags_value(arena, words, "G") && !flags_value(arena, words, "dopt");
}

bool flags_relocatable(struct arena *arena, strings words)
{
    const char *value = flags_value(arena, words, "rdc");
    return value && text_equal(value, "true");
}
