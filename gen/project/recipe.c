#include "gen/project/recipe.h"

#include "base/shell.h"
#include "gen/flags.h"

static const char ACTION_NAMES[] = "compile device-link archive library program";
static const char DEVICE_OPTIONS[] =
    "G lineinfo rdc dopt maxrregcount use_fast_math fmad ftz prec-div prec-sqrt Xptxas Xcicc "
    "Ofc dlto extra-device-vectorization";

// One line for each step: its action, program and output, then its words.
const char *recipe_text(struct arena *arena, recipe steps)
{
    strings names = text_words(arena, ACTION_NAMES);
    struct buffer out = {.arena = arena};
    for (const struct recipe_step *step = steps.at; step < steps.at + steps.count; step++) {
        strings words = STRINGS(arena, names.at[step->action], step->program, step->output);
        strings_extend(arena, &words, step->words);
        buffer_item(&out, "\n", shell_join(arena, words));
    }
    return buffer_text(&out);
}

recipe recipe_parse(struct arena *arena, const char *text)
{
    enum { HEAD = 3 };
    strings names = text_words(arena, ACTION_NAMES);
    strings lines = text_lines(arena, text);
    recipe steps = {0};
    for (size_t i = 0; i < lines.count; i++) {
        strings words = shell_words(arena, lines.at[i]);
        if (words.count > HEAD && strings_have(names, words.at[0]))
            vec_push(arena, &steps,
                     (struct recipe_step){(enum action)strings_find(names, words.at[0]),
                                          words.at[1],
                                          words.at[2],
                                          {words.at + HEAD, words.count - HEAD, 0}});
    }
    return steps;
}

bool recipe_compiles_cuda(struct arena *arena, const struct recipe_step *step)
{
    if (step->action != ACTION_COMPILE || !text_equal(step->program, CALL_NVCC))
        return false;
    const char *language = flags_value(arena, step->words, "x");
    return language ? text_equal(language, "cu") : text_ends(step->words.at[step->words.count - 1], ".cu");
}

static bool has_flag(struct arena *arena, strings words, const struct flag *wanted)
{
    flag_list flags = flags_parse(arena, words);
    for (const struct flag *flag = flags.at; flag < flags.at + flags.count; flag++)
        if (text_equal(flag->name, wanted->name) && text_equal(flag->value, wanted->value))
            return true;
    return false;
}

static strings shared_options(struct arena *arena, recipe steps)
{
    VEC(strings) compiles = {0};
    for (size_t i = 0; i < steps.count; i++)
        if (recipe_compiles_cuda(arena, &steps.at[i]))
            vec_push(arena, &compiles, steps.at[i].words);
    strings shared = {0};
    flag_list flags = flags_parse(arena, compiles.count ? compiles.at[0] : (strings){0});
    for (const struct flag *flag = flags.at; flag < flags.at + flags.count; flag++) {
        bool everywhere = text_among(flag->name, DEVICE_OPTIONS) && !has_flag(arena, shared, flag);
        for (size_t i = 1; i < compiles.count && everywhere; i++)
            everywhere = has_flag(arena, compiles.at[i], flag);
        if (everywhere)
            strings_extend(arena, &shared, flag->words);
    }
    return shared;
}

strings recipe_lift(struct arena *arena, recipe steps)
{
    strings shared = shared_options(arena, steps);
    // One that some compile sets again, to another value, must stay where it is.
    for (size_t i = 0; i < steps.count; i++) {
        flag_list flags =
            flags_parse(arena, recipe_compiles_cuda(arena, &steps.at[i]) ? steps.at[i].words : (strings){0});
        for (const struct flag *flag = flags.at; flag < flags.at + flags.count; flag++)
            if (!has_flag(arena, shared, flag))
                shared = flags_drop(arena, shared, flag->words);
    }
    for (size_t i = 0; i < steps.count; i++)
        if (text_equal(steps.at[i].program, CALL_NVCC))
            steps.at[i].words = flags_drop(arena, steps.at[i].words, shared);
    return shared;
}
