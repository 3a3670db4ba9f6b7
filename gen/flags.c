#include "gen/flags.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"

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
    {"O", "optimize", GLUED},
    {"D", "define-macro", GLUED},
    {"U", "undefine-macro", GLUED},
    {"I", "include-path", GLUED},
    {"L", "library-path", GLUED},
    {"l", "library", GLUED},
};

// They choose what nvcc makes, or where, and that is the tool's business.
static const char RESERVED[] = "o odir c dc dw dlink lib shared cuda cubin fatbin ptx ltoir optix-ir E M MM MD MMD MF "
                               "run dryrun keep keep-dir save-temps clean";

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
        if (text_equal(flag.name, known->name) || text_equal(flag.name, known->long_name)) {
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

bool flags_check_path(const char *path, struct error *error)
{
    const char *bad = strpbrk(path, "$`\"',\\\n");
    return !bad || error_input(error, "nvcc cannot take the %s in the path %s; rename it, or move the files",
                               *bad == '\n' ? "line break" : (char[]){*bad, 0}, path);
}

static bool names_paths(const struct flag *flag)
{
    const char *dot = strrchr(flag->value, '.');
    if (!*flag->name)
        return flags_is_source(flag->value) || (dot && text_among(dot, ".o .a .so .cubin .ptx .fatbin"));
    return text_among(flag->name, "I L isystem optf ldir") ||
           (text_equal(flag->name, "ccbin") && strchr(flag->value, '/'));
}

static bool make_absolute(struct arena *arena, struct flag *flag, const char *folder, struct error *error)
{
    strings paths = text_split(arena, flag->value, ",");
    for (size_t i = 0; i < paths.count; i++) {
        paths.at[i] = path_real(arena, path_join(arena, folder, paths.at[i]));
        if (!flags_check_path(paths.at[i], error))
            return false;
    }
    const char *value = strings_join(arena, paths, ",");
    const char *glue = strlen(flag->name) == 1 ? "" : "=";
    flag->words = STRINGS(arena, *flag->name ? text_format(arena, "-%s%s%s", flag->name, glue, value) : value);
    return true;
}

// nvcc hands its options to a shell. It puts double quotes round macros and paths, and none round the rest.
static bool check_flag(struct arena *arena, const struct flag *flag, struct error *error)
{
    const char *text = strings_join(arena, flag->words, " ");
    bool quoted = text_among(flag->name, "D U include") || names_paths(flag);
    const char *bad = strpbrk(text, quoted ? "$`\n\r" : "$`\n\r;&|<>()");
    if (bad)
        return error_input(error, "the option %s holds a %s, which nvcc would hand to a shell; write it without",
                           text_excerpt(arena, text_bytes(text), 200),
                           strchr("\n\r", *bad) ? "line break" : (char[]){*bad, 0});
    if (text_among(flag->name, RESERVED))
        return error_input(error, "%s chooses what nvcc writes, which flagmatrix does itself; remove it%s", text,
                           text_equal(flag->name, "dc") ? ", or write -rdc=true" : "");
    return true;
}

struct reading {
    struct arena *arena;
    const char *folder;
};

// nvcc splits what it passes on at commas and spaces, and does not quote it. A file that is not here may be one that
// the compiler finds by itself.
static const char *make_passed_absolute(void *context, const char *option, const char *path)
{
    const struct reading *reading = context;
    const char *whole = path_join(reading->arena, reading->folder, path);
    bool safe = text_equal(shell_quote(reading->arena, whole), whole) && !strpbrk(whole, ",:") && !strchr("$=@", *path);
    return *path != '/' && safe && (flags_names_folder(option) || file_is_regular(whole)) ? whole : path;
}

bool flags_read(struct arena *arena, const char *text, const char *folder, strings *words, struct error *error)
{
    // A spreadsheet turns a typed -G into the formula =-G, or keeps it as text behind an apostrophe.
    text += text_starts(text, "=-");
    strings written;
    if (!shell_split(arena, text, &written, error))
        return false;
    struct reading reading = {arena, folder};
    flag_list flags = flags_parse(arena, flags_map_passed_paths(arena, written, make_passed_absolute, &reading));
    *words = (strings){0};
    for (size_t i = 0; i < flags.count; i++) {
        struct flag *flag = &flags.at[i];
        // A header that is not beside the file is left for the include path to find.
        bool local_header = text_equal(flag->name, "include") && file_exists(path_join(arena, folder, flag->value));
        if (!check_flag(arena, flag, error) ||
            ((names_paths(flag) || local_header) && *flag->value && !make_absolute(arena, flag, folder, error)))
            return false;
        strings_extend(arena, words, flag->words);
    }
    return true;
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
