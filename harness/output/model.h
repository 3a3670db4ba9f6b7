// What is known of one output from the reference's runs, and what comparing another run's with it finds.
#pragma once
#include "gen/case/element.h"
#include "harness/output/line_reader.h"
#include "harness/output/places.h"
#include "harness/output/printing.h"
#include "harness/output/tolerance.h"
#include "harness/run/inject/fake_clock.h"

// The output of one run of the reference: a bare one, or one of the clock experiment.
struct output_sample {
    enum fake_clock clock;
    struct output output;
};

struct compare_rules {
    const char *name;           // of a file, or ""
    const struct element *type; // of a kernel's buffer, or NULL
    enum printing printing;
    struct tolerance tolerance; // for the reference's runs among themselves
    struct line_filter filter;
    // NOISE_TIME and NOISE_DATE, where they may come from a clock that the experiment does not reach, so that they must
    // go by their labels.
    unsigned unreached_clocks;
    // The program's results follow the date. Bare runs cannot be compared then, and runs under FAKE_CLOCK_FIXED stand
    // in for them.
    bool seeded;
    bool recorded; // it is memory of a program's, whose `type` is a guess and may hold only for a part
};

enum left_out_reason {
    LEFT_OUT_NOT,
    LEFT_OUT_FOLLOWS_CLOCK,
    LEFT_OUT_LABELLED_TIME,
    LEFT_OUT_DATE,
    LEFT_OUT_PROCESS_ID,
    LEFT_OUT_POINTER,
    LEFT_OUT_VARIES, // among the reference's runs, and not with the clock
    LEFT_OUT_REASON_COUNT,
};

// Something in the reference's output that is not compared.
struct left_out {
    enum left_out_reason reason;
    size_t line;       // 0 in a binary output
    const char *value; // a number or a word; "" for a whole line
    const char *place; // the line in quotes, or which elements
};

enum { MAX_LEFT_OUT = 1000 };

struct output_model {
    struct compare_rules rules;
    // The first is the one that others are compared with. In a seeded program, `clock` is NONE for the fixed clock.
    VEC(struct output_sample) samples;
    struct text_model *text; // NULL for a binary output

    bool varies;          // by more than rounding, and not with the clock
    const char *unstable; // an example where it does so too much to be compared, or NULL
    bool order_varies;
    bool doubts_clock; // something may only seem to follow the clock; more runs under the faked ones would tell
    VEC(struct left_out) left_out;                 // the first MAX_LEFT_OUT
    size_t left_out_counts[LEFT_OUT_REASON_COUNT]; // of all
};

struct difference {
    enum { DIFFERENCE_NONE, DIFFERENCE_FOUND, DIFFERENCE_NEW_NAN } kind;
    const char *detail; // with DIFFERENCE_NONE, a note or NULL
    size_t line;        // of a text, the one that differs; or 0
    bool gross;         // a residual has grown beyond what rounding could explain
    bool slight;        // it is an image, and only a few stray pixels differ
    bool reordered;     // it is a text with the same lines in another order
                        // Equal for two runs that agree with each other wherever the reference is unstable.
    uint64_t unstable_values;
};

static inline void model_leave_out(struct arena *arena, struct output_model *model, struct left_out item)
{
    model->left_out_counts[item.reason]++;
    if (model->left_out.count < MAX_LEFT_OUT)
        vec_push(arena, &model->left_out,
                 (struct left_out){item.reason, item.line, text_copy(arena, item.value), text_copy(arena, item.place)});
}
