// Streams both texts beside the reference's samples, and looks closer only at the lines that differ. For compare.c.
#include "harness/output/text_compare.h"

#include "harness/output/text_walk.h"

// A time that is spelt otherwise, as "1,001.5 ms" for "999 us", has at most this many tokens more.
enum { MAX_EXTRA_TOKENS = 6, MAX_STRETCHED_TOKENS = 256 };
// A longer text is not sorted just to see whether only its order differs.
enum { MAX_REORDERED_BYTES = 1 << 20 };
// A residual that is above 1 and has grown by this much is gross.
static const double GROSS_GROWTH = 1000;
// One step in a last digit is no exact binary number.
static const double LAST_DIGIT_MARGIN = 1.001;

struct comparison {
    struct arena *arena;
    struct text_walk walk;
    struct tolerance tolerance;
    struct difference difference;
    bool only_values;        // pass over lines that may have changed places
    struct places *places;   // or NULL
    size_t differing_levels; // if the text is an image
                             // Of the current line:
    struct output_line known;
    struct output_line seen;
    struct line_columns columns;
    const struct token_role *roles; // of the known line's tokens; NULL until they are needed
};

// The known line may be another than the first sample's. It then takes over the roles of that one's tokens.
static void find_roles(struct comparison *comparison)
{
    struct text_walk *walk = &comparison->walk;
    struct output_line *known = &comparison->known;
    struct output_line first = tokens_split(&walk->scratch, walk->raw[0]);
    const struct token_role *roles = text_roles(&walk->scratch, &walk->lines, &first);
    const struct token **aligned = text_align(&walk->scratch, known, &first);
    struct token_role *own = ARENA_NEW(&walk->scratch, struct token_role, known->count);
    enum left_out_reason any = LEFT_OUT_NOT;
    for (size_t i = 0; i < first.count; i++)
        any = roles[i].left_out ? roles[i].left_out : any;
    bool same_line = known->count == first.count || noise_free_shape(known) == noise_free_shape(&first);
    for (size_t i = 0; i < known->count && same_line; i++) {
        own[i] = aligned[i] ? roles[aligned[i] - first.tokens] : (struct token_role){any};
        known->tokens[i].residual = aligned[i] && aligned[i]->residual;
    }
    comparison->roles = own;
}

static bool matches(const struct comparison *comparison, size_t i, const struct token *seen, double spread)
{
    return text_fields_match(comparison->walk.lines.fields, line_column(comparison->columns, i),
                             &comparison->known.tokens[i], seen, comparison->tolerance, TOLERANCE_SPREADS * spread);
}

// Whether the lines match if each run of tokens that are left out may stand for a longer or a shorter one.
static bool matches_stretched(struct comparison *comparison)
{
    size_t count = comparison->seen.count;
    if (count > MAX_STRETCHED_TOKENS || comparison->known.count > MAX_STRETCHED_TOKENS)
        return false;
    // For each number of seen tokens, whether the known ones so far can match just those.
    bool reached[MAX_STRETCHED_TOKENS + 1] = {true};
    for (size_t i = 0, run = 0; i < comparison->known.count; i += run ? run : 1) {
        for (run = 0; i + run < comparison->known.count && comparison->roles[i + run].left_out;)
            run++;
        for (size_t end = count; end > 0; end--) {
            reached[end] = !run && reached[end - 1] &&
                           matches(comparison, i, &comparison->seen.tokens[end - 1], comparison->roles[i].spread);
            for (size_t size = 1; run && size <= end && size <= run + MAX_EXTRA_TOKENS; size++)
                reached[end] |= reached[end - size];
        }
        reached[0] = false;
    }
    return reached[count];
}

// A bare run's own line is never a difference.
static bool is_a_sample(const struct comparison *comparison)
{
    const struct output_model *model = comparison->walk.lines.model;
    for (size_t s = 1; s < model->samples.count; s++)
        if (model->samples.at[s].clock == FAKE_CLOCK_NONE &&
            bytes_equal(comparison->walk.raw[s].text, comparison->seen.text))
            return true;
    return false;
}

static void describe(struct comparison *comparison, size_t token, const char *start)
{
    comparison->difference.detail =
        text_format(comparison->arena, "%sline %zu is %s, the reference has %s", start, comparison->seen.number,
                    line_quote(&comparison->walk.scratch, &comparison->seen, token),
                    line_quote(&comparison->walk.scratch, &comparison->known, token));
}

// The first difference is told, unless a later one is a new NaN.
static void note_difference(struct comparison *comparison, size_t token, bool nan)
{
    struct difference *difference = &comparison->difference;
    if (difference->kind == DIFFERENCE_NEW_NAN || (difference->kind && !nan))
        return;
    describe(comparison, token, "");
    difference->kind = nan ? DIFFERENCE_NEW_NAN : DIFFERENCE_FOUND;
    difference->line = comparison->seen.number;
}

static struct place_side side_of(struct arena *arena, const struct output_line *line, size_t token)
{
    struct place_side side = {
        (long double)NAN, line->number, {arena_alloc(arena, line->text.size + 1), line->text.size}};
    if (line->number)
        memcpy((char *)side.text.at, line->text.at, line->text.size);
    if (token < line->count) {
        const struct token *own = &line->tokens[token];
        side.value = token_is_number(own) ? own->value : side.value;
        side.offset = (size_t)(own->at - line->text.at);
        side.size = own->size;
    }
    return side;
}

// Sets what the value of a place may be off by.
static void find_tolerance(const struct comparison *comparison, size_t i, struct differing_place *place)
{
    const struct text_fields *fields = comparison->walk.lines.fields;
    const struct token *known = &comparison->known.tokens[i];
    const struct token *seen = &comparison->seen.tokens[i];
    struct tolerance tolerance = comparison->tolerance;
    double slack = comparison->places->unstable ? 0 : TOLERANCE_SPREADS * comparison->roles[i].spread;
    if (tokens_are_floats(known, seen)) {
        double by = fabs(seen->value - known->value);
        slack = fmax(slack, magnitude_slack(&line_column(comparison->columns, i)->magnitude, tolerance));
        // A last digit is rounding, unless it is all that the recorded values differ by.
        double digit = LAST_DIGIT_MARGIN * token_last_digit(known);
        slack = by <= digit ? slack : fmax(slack, digit);
        // A residual has rules of its own, of which no plain tolerance is true.
        slack = known->residual ? fmax(slack, fmin(by / 2, fmax(SMALL_RESIDUAL, tolerance.relative))) : slack;
        place->exact = false;
    } else if (fields->levels) {
        slack = tolerance_levels(tolerance, fields->largest_level);
        place->exact = slack == 0;
    }
    place->tolerance.absolute = fmax(tolerance.absolute, slack);
}

// `token` may lie past the end of either current line.
static void note_place(struct comparison *comparison, size_t token, bool nan, bool unstable)
{
    struct places *places = comparison->places;
    if (!places_want(places, nan) || places->unstable != unstable)
        return;
    struct differing_place place = {side_of(places->arena, &comparison->known, token),
                                    side_of(places->arena, &comparison->seen, token),
                                    .tolerance = comparison->tolerance, .exact = true};
    place.new_nan = nan && token < comparison->seen.count && isnan(comparison->seen.tokens[token].value);
    if (token < comparison->known.count && token < comparison->seen.count)
        find_tolerance(comparison, token, &place);
    places_add(places, place);
}

static void note_unstable_value(struct comparison *comparison, size_t i, const struct token *seen)
{
    const struct token *known = &comparison->known.tokens[i];
    double spread = comparison->roles[i].spread;
    const char *text =
        spread > 0 && tokens_are_floats(known, seen)
            ? text_format(&comparison->walk.scratch, "%zu %.0f", comparison->walk.steps,
                          tolerance_spread_step(known->value, seen->value, spread))
            : text_format(&comparison->walk.scratch, "%zu %.*s", comparison->walk.steps, (int)seen->size, seen->at);
    comparison->difference.unstable_values =
        token_hash(comparison->difference.unstable_values + 1, &(struct token){text, (unsigned)strlen(text)});
}

static void compare_token(struct comparison *comparison, size_t i)
{
    const struct token *known = &comparison->known.tokens[i];
    const struct token *seen = &comparison->seen.tokens[i];
    struct difference *difference = &comparison->difference;
    comparison->differing_levels += comparison->walk.lines.fields->levels && !matches(comparison, i, seen, 0);
    // Past a difference the lines may no longer face each other, and a NaN is new only if the reference has none.
    bool nan =
        isnan(seen->value) && !isnan(known->value) && (!difference->kind || !comparison->walk.lines.fields->has_nan);
    bool large = token_is_number(known) && fabs(seen->value) > fmax(1, GROSS_GROWTH * fabs(known->value));
    if ((difference->kind && !nan && !large && !places_want(comparison->places, false)) ||
        matches(comparison, i, seen, 0))
        return;
    if (!comparison->roles)
        find_roles(comparison);
    const struct token_role *role = &comparison->roles[i];
    if (role->unstable) {
        note_unstable_value(comparison, i, seen);
        note_place(comparison, i, false, true);
    }
    if (role->left_out || matches(comparison, i, seen, role->spread) || is_a_sample(comparison))
        return;
    difference->gross |= large && known->residual;
    if (!residual_is_harmless(known, seen, comparison->tolerance)) {
        note_difference(comparison, i, nan);
        note_place(comparison, i, nan, false);
    } else if (!difference->detail) {
        describe(comparison, i, "a residual differs: ");
    }
}

// Of two lines that differ in length: the first token from `token` on that is a new NaN, if `nan`, or else a result
// that differs.
static size_t first_result(const struct comparison *comparison, size_t token, bool nan)
{
    const struct output_line *seen = &comparison->seen;
    while (token < seen->count &&
           (nan ? !isnan(seen->tokens[token].value)
                : token < comparison->known.count &&
                      (comparison->roles[token].left_out ||
                       matches(comparison, token, &seen->tokens[token], comparison->roles[token].spread))))
        token++;
    return token;
}

// Whether another line stands in the known one's place, as a word or an integer among words tells.
static bool is_another_line(const struct output_line *known, const struct output_line *seen)
{
    bool has_word = false;
    for (size_t i = 0; i < known->count + seen->count; i++)
        has_word |= (i < known->count ? known->tokens[i] : seen->tokens[i - known->count]).kind == TOKEN_WORD;
    bool same = known->count == seen->count;
    for (size_t i = 0; i < known->count && same; i++)
        same =
            tokens_equal(&known->tokens[i], &seen->tokens[i]) || tokens_are_floats(&known->tokens[i], &seen->tokens[i]);
    return has_word && !same;
}

static void compare_lines(struct comparison *comparison, struct raw_line known, struct raw_line seen)
{
    comparison->known = tokens_split(&comparison->walk.scratch, known);
    comparison->seen = tokens_split(&comparison->walk.scratch, seen);
    if (comparison->only_values && is_another_line(&comparison->known, &comparison->seen))
        return;
    comparison->columns = text_fields_of(comparison->walk.lines.fields, &comparison->known);
    comparison->roles = NULL;
    size_t count = comparison->known.count;
    if (count == comparison->seen.count) {
        for (size_t i = 0; i < count; i++)
            compare_token(comparison, i);
        return;
    }
    bool nan = false;
    for (size_t i = 0; i < comparison->seen.count; i++)
        nan |= isnan(comparison->seen.tokens[i].value) && !comparison->walk.lines.fields->has_nan;
    if (comparison->difference.kind && !nan)
        return;
    find_roles(comparison);
    size_t first = 0;
    while (first < count && first < comparison->seen.count &&
           tokens_equal(&comparison->known.tokens[first], &comparison->seen.tokens[first]))
        first++;
    if (!matches_stretched(comparison) && !is_a_sample(comparison)) {
        note_difference(comparison, first, nan);
        note_place(comparison, first_result(comparison, first, nan), nan, false);
    } else if (first < count && comparison->roles[first].unstable) {
        note_unstable_value(comparison, first, &(struct token){seen.text.at, (unsigned)seen.text.size});
        note_place(comparison, first, false, true);
    }
}

static void note_surplus(struct comparison *comparison, struct raw_line raw, bool missing)
{
    struct arena *arena = comparison->arena;
    struct output_line line = tokens_split(arena, raw);
    comparison->known = missing ? line : (struct output_line){0};
    comparison->seen = missing ? (struct output_line){0} : line;
    note_place(comparison, line.count, false, false);
    if (!comparison->difference.kind)
        comparison->difference =
            missing ? (struct difference){DIFFERENCE_FOUND, text_format(arena, "the reference's %s is missing",
                                                                        line_quote(arena, &line, 0))}
                    : (struct difference){DIFFERENCE_FOUND,
                                          text_format(arena, "line %zu is %s, which the reference lacks", raw.number,
                                                      line_quote(arena, &line, 0)),
                                          raw.number};
}

static struct difference compare_in_order(struct comparison *comparison, const struct output_model *model,
                                          const struct line_order *order, struct output known, struct output seen)
{
    struct text_walk *walk = &comparison->walk;
    text_walk_open(walk, model, order);
    struct line_stream known_lines = line_stream_open(&walk->arena, order, known);
    struct line_stream seen_lines = line_stream_open(&walk->arena, order, seen);
    comparison->difference = (struct difference){0};
    comparison->differing_levels = 0;
    if (comparison->places)
        *comparison->places = (struct places){comparison->places->arena, comparison->places->unstable};
    for (bool both = true; both;) {
        struct raw_line one;
        struct raw_line other;
        text_walk_next(walk);
        bool has_known = line_stream_next(&known_lines, &walk->scratch, &one);
        bool has_seen = line_stream_next(&seen_lines, &walk->scratch, &other);
        both = has_known && has_seen;
        if (has_known != has_seen)
            note_surplus(comparison, has_known ? one : other, has_known);
        else if (both && !bytes_equal(one.text, other.text))
            compare_lines(comparison, one, other);
    }
    comparison->difference.unstable_values += model->text->unstable_lines ? seen_lines.passed_over : 0;
    comparison->difference.slight = tolerance_few_pixels(comparison->differing_levels, model->text->fields.numbers);
    text_walk_close(walk);
    return comparison->difference;
}

struct difference text_compare(struct arena *arena, const struct output_model *model, struct output known,
                               struct output seen, struct tolerance tolerance, struct places *places)
{
    struct comparison comparison = {arena, .tolerance = tolerance, .places = places};
    const struct text_model *text = model->text;
    struct difference difference =
        compare_in_order(&comparison, model, model->order_varies ? &text->sorted : &text->as_printed, known, seen);
    if (!difference.kind || model->order_varies)
        return difference;
    if (model->rules.printing != PRINTING_HOST)
        return compare_in_order(&comparison, model, &text->sorted, known, seen);
    if (places || known.data.size > MAX_REORDERED_BYTES || seen.data.size > MAX_REORDERED_BYTES)
        return difference;
    // Sorting alone would bring a dense list of values with a wrong one among them within the tolerance.
    comparison.only_values = true;
    bool values_differ = compare_in_order(&comparison, model, &text->as_printed, known, seen).kind;
    comparison.only_values = false;
    difference.reordered = !values_differ && !compare_in_order(&comparison, model, &text->sorted, known, seen).kind;
    return difference;
}
