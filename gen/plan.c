#include "gen/plan.h"

#include "base/map.h"
#include "base/path.h"
#include "base/shell.h"
#include "gen/covering.h"
#include "gen/fitting.h"
#include "gen/flags.h"
#include "gen/known.h"
#include "gen/project/project.h"
#include "gen/project/recipe.h"
#include "gen/rank.h"
#include "gen/toolkit.h"

#include <stdlib.h>
#include <strings.h>

// Ninja hands a command to the shell as one argument, which Linux limits to 128 KiB.
enum { MOST_COMMAND_BYTES = 100 * 1000 };

struct expansion {
    struct matrix matrix;
    variant_list variants;
    strings choices;
};

struct planner {
    struct arena *arena;
    const struct request *request;
    struct plan *plan;
    const char *nvcc; // the default toolkit, or NULL
    struct fitting fitting;
    struct map expansions;
    struct condition only;
};

// An optional value stays if any toolkit of the matrix has its arch.
static void fit_toolkits(struct planner *planner, struct matrix *matrix)
{
    struct arena *arena = planner->arena;
    strings archs = planner->nvcc ? strings_copy(arena, fitting_archs(&planner->fitting, planner->nvcc)) : (strings){0};
    for (struct axis *axis = matrix->axes.at; axis < matrix->axes.at + matrix->axes.count; axis++) {
        for (struct value *value = axis->values.at; value < axis->values.at + axis->values.count; value++) {
            if (!value->nvcc)
                continue;
            value->nvcc = toolkit_callable(arena, value->nvcc);
            strings_extend(arena, &archs, fitting_archs(&planner->fitting, value->nvcc));
        }
    }
    if (archs.count)
        matrix_fit_toolkit(arena, matrix, archs);
}

static bool expand(struct planner *planner, const char *name, const struct expansion **result, struct error *error)
{
    struct arena *arena = planner->arena;
    *result = map_get(&planner->expansions, name);
    if (*result)
        return true;
    struct matrix matrix;
    if (!matrix_load(arena, name, &matrix, error))
        return false;
    for (size_t i = 0; i < planner->request->axes.count; i++)
        if (!matrix_add_axis(arena, &matrix, planner->request->axes.at[i], error))
            return false;
    struct expansion *expansion = ARENA_NEW(arena, struct expansion, 1);
    expansion->choices = matrix_choices(arena, &matrix, matrix.axes.count);
    fit_toolkits(planner, &matrix);
    if (!condition_check(arena, &planner->only, expansion->choices, error))
        return error_at(error, "--only");
    map_put(&planner->expansions, name, expansion);
    *result = expansion;
    expansion->matrix = matrix;
    return planner->request->pairwise ? covering_expand(arena, &matrix, &planner->only, &expansion->variants, error)
                                      : variants_expand(arena, &matrix, &expansion->variants, error);
}

static bool start(struct planner *planner, const char *nvcc, struct error *error)
{
    planner->expansions.arena = planner->arena;
    planner->nvcc = nvcc;
    planner->fitting = (struct fitting){planner->arena, planner->request, planner->plan, .archs.arena = planner->arena};
    const char *only = planner->request->only;
    return condition_parse(planner->arena, only ? only : "", &planner->only, error) || error_at(error, "--only");
}

static const char *default_matrix(const struct request *request)
{
    return request->matrix ? request->matrix : "quick";
}

bool plan_list(struct arena *arena, const struct request *request, variant_list *variants, struct error *error)
{
    struct planner planner = {.arena = arena, .request = request};
    const struct expansion *expansion = NULL;
    if (!start(&planner, toolkit_find_nvcc(arena), error) ||
        !expand(&planner, default_matrix(request), &expansion, error))
        return false;
    *variants = (variant_list){0};
    for (size_t i = 0; i < expansion->variants.count; i++)
        if (condition_holds(&planner.only, expansion->variants.at[i].axes))
            vec_push(arena, variants, expansion->variants.at[i]);
    return true;
}

static bool is_cases_file(const char *path)
{
    const char *dot = strrchr(path_name(path), '.');
    return dot && (strcasecmp(dot, ".csv") == 0 || strcasecmp(dot, ".tsv") == 0);
}

// The case that --cmake or --make stands for, which gets its columns later.
static bool add_project_case(struct arena *arena, strings columns, case_list *cases, struct error *error)
{
    const char *option = strings_value(columns, "cmake") ? "cmake" : "make";
    const char *folder = strings_value(columns, option);
    const char *target = strings_value(columns, "target");
    if (!folder)
        return error_input(error, "there is no input; name a program's source files, a cases CSV, or a project with "
                                  "--cmake or --make");
    struct test_case test = case_empty();
    test.place = text_format(arena, "--%s", option);
    test.name = text_excerpt(
        arena, text_bytes(path_name(target && *target ? path_join(arena, "", target) : path_real(arena, folder))), 200);
    if (text_among(test.name, ". ..") || !*test.name)
        test.name = option;
    vec_push(arena, cases, test);
    return true;
}

static bool read_inputs(struct arena *arena, const struct request *request, case_list *cases, struct error *error)
{
    strings inputs = request->inputs;
    if (!inputs.count)
        return add_project_case(arena, request->columns, cases, error);
    for (size_t i = 0; i < inputs.count; i++) {
        if (is_cases_file(inputs.at[i]) != is_cases_file(inputs.at[0]))
            return error_input(error, "%s: give either source files or cases files; a matrix goes after -m",
                               inputs.at[i]);
        if (is_cases_file(inputs.at[i]) && !cases_read(arena, inputs.at[i], cases, error))
            return false;
    }
    if (cases->count)
        return true;
    struct test_case test = case_empty();
    test.place = inputs.at[0];
    test.name = text_excerpt(arena, text_bytes(path_stem(arena, inputs.at[0])), 200);
    if (!case_set(arena, &test, "sources", shell_join(arena, inputs), path_absolute(arena, "."), error))
        return false;
    vec_push(arena, cases, test);
    return true;
}

static bool select_cases(struct arena *arena, strings wanted, case_list *cases, struct error *error)
{
    strings names = {0};
    case_list chosen = {0};
    for (size_t i = 0; i < cases->count; i++) {
        vec_push(arena, &names, cases->at[i].name);
        if (!wanted.count || strings_have(wanted, cases->at[i].name))
            vec_push(arena, &chosen, cases->at[i]);
    }
    for (size_t i = 0; i < wanted.count; i++)
        if (!strings_have(names, wanted.at[i]))
            return error_input(error, "--case: there is no case \"%s\"; %s", wanted.at[i],
                               text_suggest(arena, wanted.at[i], names));
    *cases = chosen;
    return true;
}

// nvcc adds these two variables to every command unseen. Here they join the case's own options, in plain sight.
static bool add_hidden_flags(struct planner *planner, const char *variable, strings *flags, struct error *error)
{
    struct arena *arena = planner->arena;
    const char *text = getenv(variable);
    strings hidden;
    if (!flags_read(arena, text ? text : "", path_absolute(arena, "."), &hidden, error))
        return error_at(error, "$%s", variable);
    if (hidden.count)
        strings_add_once(arena, &planner->plan->notices,
                         text_format(arena, "%s is set; its options are written into every command", variable));
    strings_extend(arena, flags, hidden);
    return true;
}

static bool apply_options(struct planner *planner, struct test_case *test, struct error *error)
{
    struct arena *arena = planner->arena;
    const char *here = path_absolute(arena, ".");
    for (size_t i = 0; i < planner->request->columns.count; i++) {
        const char *column = condition_axis_of(arena, planner->request->columns.at[i]);
        if (text_equal(column, "name") && planner->plan->cases.count > 1)
            return error_input(error, "--name would give several cases one name; to choose a case, use --case");
        if (!case_set(arena, test, column, text_past(planner->request->columns.at[i], "="), here, error))
            return error_at(error, "--%s", column);
    }
    strings flags = {0};
    strings given;
    if (!flags_read(arena, shell_join(arena, planner->request->flags), here, &given, error) ||
        !add_hidden_flags(planner, "NVCC_PREPEND_FLAGS", &flags, error))
        return false;
    strings_extend(arena, &flags, flags_drop(arena, test->flags, given));
    strings_extend(arena, &flags, given);
    if (!add_hidden_flags(planner, "NVCC_APPEND_FLAGS", &flags, error))
        return false;
    test->flags = flags;
    return case_finish(arena, test, error) || error_at(error, "%s", test->place);
}

static size_t longest_command(const struct test_case *test, const struct variant *variant)
{
    struct arena scratch = {0};
    strings words = case_command(&scratch, test, variant);
    size_t longest = 0;
    size_t size = 0;
    for (size_t i = 0; i < words.count; i++) {
        // Of a project's commands, only the compiles go to a shell.
        size = text_equal(words.at[i], RECIPE_AND) ? 0 : size + strlen(shell_quote(&scratch, words.at[i])) + 1;
        if (size > longest && (!*test->recipe || text_equal(words.at[i], "-c")))
            longest = size;
    }
    arena_free(&scratch);
    return longest;
}

static bool check_variants(struct planner *planner, const struct test_case *test, const struct expansion *expansion,
                           struct error *error)
{
    struct arena *arena = planner->arena;
    if (!test->variants.count)
        return error_input(error, "--only \"%s\" leaves no variant; `flagmatrix list` shows them",
                           planner->request->only);
    strings names = {0};
    for (size_t i = 0; i < test->variants.count; i++) {
        if (longest_command(test, &test->variants.at[i]) > MOST_COMMAND_BYTES)
            return error_input(error,
                               "%s: the nvcc command is longer than %d bytes; move options into a file and name "
                               "it with -optf",
                               test->place, MOST_COMMAND_BYTES);
        vec_push(arena, &names, test->variants.at[i].name);
    }
    if (*test->reference && !strings_have(names, test->reference))
        return error_input(error, "%s: the reference \"%s\" is not among the variants; %s", test->place,
                           test->reference, text_suggest(arena, test->reference, names));
    // Only a notice, since one cases file serves many matrices.
    known_list known;
    known_parse(arena, test->known, &known, error);
    for (size_t i = 0; i < known.count; i++) {
        bool applies = false;
        for (size_t v = 0; v < test->variants.count && !applies; v++)
            applies = condition_holds(&known.at[i].when, test->variants.at[v].axes);
        if (!applies && !condition_check(arena, &known.at[i].when, expansion->choices, error))
            vec_push(arena, &planner->plan->notices, text_format(arena, "%s: known: %s", test->place, error->text));
    }
    return true;
}

// The options that a project's compiles share become the case's own, so that a variant's flags tell how it was built.
static bool take_over(struct planner *planner, struct test_case *test, strings toolkits, strings *archs,
                      struct error *error)
{
    struct arena *arena = planner->arena;
    struct project project;
    // The user's own toolkit is the one that the project is likeliest to build with.
    strings in_turn = strings_have(toolkits, planner->nvcc) ? STRINGS(arena, planner->nvcc) : (strings){0};
    for (size_t i = 0; i < toolkits.count; i++)
        strings_add_once(arena, &in_turn, toolkits.at[i]);
    if (!project_capture(arena, &planner->plan->settings, test, in_turn, &project, error))
        return *test->place != '-' && error_at(error, "%s", test->place);
    strings flags = flags_make_room(arena, project.flags, test->flags);
    strings_extend(arena, &flags, test->flags);
    test->flags = flags;
    test->recipe = project.recipe;
    test->sources = project.sources;
    *archs = project.archs;
    for (size_t i = 0; i < project.notices.count; i++)
        vec_push(arena, &planner->plan->notices, text_format(arena, "%s: %s", test->name, project.notices.at[i]));
    return true;
}

static void add_variant(struct planner *planner, struct test_case *test, struct variant variant)
{
    variant.nvcc = variant.nvcc ? variant.nvcc : planner->plan->settings.nvcc;
    if (condition_holds(&planner->only, variant.axes))
        vec_push(planner->arena, &test->variants, variant);
}

static void add_extras(struct planner *planner, struct test_case *test, const struct matrix *matrix)
{
    const struct growth *growth = &planner->request->growth;
    struct map names = {.arena = planner->arena};
    for (size_t i = 0; i < test->variants.count && growth->extras.count; i++)
        map_put(&names, test->variants.at[i].name, test);
    for (const struct extra *extra = growth->extras.at; extra < growth->extras.at + growth->extras.count; extra++) {
        if (!text_equal(extra->test, test->name))
            continue;
        struct variant variant = variant_nearest(planner->arena, matrix, extra->choices);
        if (!map_get(&names, variant.name))
            add_variant(planner, test, variant);
        map_put(&names, variant.name, test);
    }
}

static bool add_variants(struct planner *planner, struct test_case *test, struct error *error)
{
    if (!*test->matrix)
        test->matrix = default_matrix(planner->request);
    const struct expansion *expansion = NULL;
    if (!expand(planner, test->matrix, &expansion, error))
        return false;
    for (size_t i = 0; i < expansion->variants.count; i++)
        add_variant(planner, test, expansion->variants.at[i]);
    if (planner->plan->settings.budget > 0 && test->variants.count)
        rank_variants(test->variants);
    add_extras(planner, test, &expansion->matrix);
    strings toolkits = case_toolkits(planner->arena, test);
    strings archs = {0};
    if (toolkits.count && (!fitting_check(&planner->fitting, test, toolkits, error) ||
                           (case_is_project(test) && !take_over(planner, test, toolkits, &archs, error))))
        return false;
    if (planner->request->elsewhere && !fitting_check_blind(&planner->fitting, test, error))
        return false;
    for (size_t i = 0; i < test->variants.count; i++)
        test->variants.at[i].flags = fitting_flags(&planner->fitting, test, archs, &test->variants.at[i]);
    return check_variants(planner, test, expansion, error);
}

bool plan_make(struct arena *arena, const struct request *request, struct plan *plan, struct error *error)
{
    if (!read_inputs(arena, request, &plan->cases, error) || !select_cases(arena, request->cases, &plan->cases, error))
        return false;
    const char *earlier = request->nvcc ? path_find_program(arena, request->nvcc, NULL) : NULL;
    plan->settings.nvcc = earlier ? earlier : toolkit_find_nvcc(arena);
    if (!plan->settings.nvcc)
        return error_tool(error, "nvcc was not found; put the CUDA toolkit's bin folder in PATH, or set NVCC");
    struct planner planner = {.arena = arena, .request = request, .plan = plan};
    if (!start(&planner, plan->settings.nvcc, error))
        return false;
    if (!fitting_archs(&planner.fitting, plan->settings.nvcc).count)
        return error_tool(error, "%s does not answer --list-gpu-code; use CUDA 11.1 or later", plan->settings.nvcc);
    fitting_choose_arch(&planner.fitting);
    for (size_t i = 0; i < plan->cases.count; i++)
        if (!apply_options(&planner, &plan->cases.at[i], error) || !add_variants(&planner, &plan->cases.at[i], error))
            return false;
    return true;
}
