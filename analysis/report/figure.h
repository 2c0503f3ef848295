/* A figure is one number that a finding has measured of a whole run, such as the bytes leaked. It
 * is worked out once. Every view shows that figure, and a limit judges it. */
#pragma once

#include "analysis/report/document.h"
#include "base/program/amount.h"

#define UNBOUNDED UINT64_MAX

/* The truth lies between `value` and `most`. If they differ, `reason` says why. */
struct figure {
    const struct figure_type *type; /* NULL until it is measured. */
    uint64_t value, most;
    char *reason;
    const char *per; /* Of a rate: "frame" or "submit". */
    bool uneven; /* Of a rate: it varies, or holds for less than half of the run, as in loading. */
    /* With FIGURE_OVER_STEPS: the steps of the run, and the first that counts. */
    uint64_t steps, since;
    const char *step_unit;
    uint64_t suppressed; /* What known leaks have taken out of it. */
    bool is_not_none; /* Though it is 0: it is of resources without memory. A limit of 0 fails. */
    char *warning;    /* For someone who limits it; or NULL. */

    /* From its type's `assess`. */
    uint64_t noise; /* How far it may rise in another run by chance alone. */
    bool is_minor;  /* It is too small for a first budget to have a line for it. */

    /* With a remark, which may be empty, it is one of the headlines of a report. The sentence that
     * sums up the run takes TONE_BAD for a fault, TONE_GOOD for none, and TONE_WARNING on a figure
     * that is not exact for a doubt. */
    enum tone tone;
    char *remark;
    const char *absence; /* What there is none of, if that is less than its type's `subject`. */

    /* Where its culprits are: by default at the peak. The gate fills in the state. */
    uint64_t position;
    struct state *state;
};

enum figure_trait {
    FIGURE_FAULT = 1 << 0,      /* A sound run has 0. No tolerance widens a limit on it. */
    FIGURE_RATE = 1 << 1,       /* It is per frame or submit. */
    FIGURE_BY_PATTERN = 1 << 2, /* A [name] or [site] section may limit it. */
    FIGURE_COMPARED = 1 << 3,   /* `diff` has a row for it. */
    FIGURE_SUMMARY = 1 << 4,    /* A table of many captures has a column for it. */

    /* These tell `check --init` how to treat it. */
    FIGURE_ESSENTIAL = 1 << 5, /* A budget without it would let almost anything through. */
    FIGURE_PART = 1 << 6,      /* It is one part of a whole, and says nothing new if it is alone. */
    FIGURE_UNSTEADY = 1 << 7,  /* It also rises when a resource shrinks. */
    FIGURE_AT_END = 1 << 8,    /* It depends on where the run stops. */
    FIGURE_LASTING = 1 << 9,   /* It depends on how long things last, and needs a long run. */
    FIGURE_BELOW_COMPANION = 1 << 10, /* It says nothing new unless it is far below that. */
    FIGURE_AFTER_WARM_UP = 1 << 11,   /* It is of the frames or submits after loading. */

    FIGURE_BY_KIND = 1 << 12,    /* It is of one kind of object, and only a budget asks for it. */
    FIGURE_OVER_STEPS = 1 << 13, /* It is a count that a longer run may have more of. */
    FIGURE_TOTAL = 1 << 14,      /* It is a sum of bytes, in which each category has its share. */
    FIGURE_AT_A_PEAK = 1 << 15,  /* Its moment may be a different one in each run. */
};

struct view;

struct figure_type {
    const char *key;   /* In JSON and in a budget. The flag is --max-KEY. NULL ends a list. */
    const char *title; /* For people: "Leaked". */
    const char *help;  /* For the flag. Without it, the figure cannot be limited. */
    enum amount_form form;
    unsigned traits;

    /* After the first replay: sets the value, and then calls any of the functions below. */
    void (*measure)(const struct view *view, struct figure *figure);

    /* Lists the culprits, if it can be limited. The figure then has the state at its position. */
    void (*explain)(const struct view *view, const struct figure *figure,
                    struct document *document);

    /* Sets `noise` and `is_minor`, for one who writes a budget. Or NULL. */
    void (*assess)(const struct view *view, struct figure *figure);

    /* For the sentence that sums up a run, if it is a fault. With bytes, `noun` follows them, as in
     * "2 MiB leaked", and a count takes it in the plural. `subject` is as in "no leaks". */
    const char *noun, *subject;

    /* The key of a figure whose limit covers what this one cannot tell, or all of this one if
     * it has no limit of its own. Or NULL. */
    const char *companion;

    unsigned variant; /* For functions that serve several types. */
};

/* It may be as much as `most`. The reason follows "as". */
void figure_bound(struct figure *figure, uint64_t most, const char *format, ...) PRINTF_LIKE(3);

/* Nothing is known beyond the value, which may be 0. Only the first such reason is kept. */
void figure_at_least(struct figure *figure, const char *format, ...) PRINTF_LIKE(2);

/* Makes it a headline. */
void figure_announce(struct figure *figure, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/* Accepts a zeroed figure, and leaves one. */
void figure_clear(struct figure *figure);

static inline bool figure_is_exact(const struct figure *figure)
{
    return figure->most <= figure->value;
}

/* A fault that is absent is named in the sentence on the run instead. */
static inline bool figure_is_headline(const struct figure *figure)
{
    return figure->remark && !(figure->tone == TONE_GOOD && figure->type->traits & FIGURE_FAULT);
}

/* Whether it is not even known to be above 0. */
static inline bool figure_is_unknown(const struct figure *figure)
{
    return !figure->value && !figure_is_exact(figure);
}

static inline bool figure_is_count(const struct figure *figure)
{
    return figure->type->form == AMOUNT_COUNT;
}

/* "1.50 MiB" or "3"; "1.50 MiB+" if it may be more; or "unknown". */
struct phrase figure_text(const struct figure *figure);

/* The same with the step of a rate: "1.50 MiB/frame". */
struct phrase figure_text_per(const struct figure *figure);

/* Any amount in the figure's unit: "1.50 MiB/frame". */
struct phrase figure_amount(const struct figure *figure, uint64_t amount);

/* "1.83 MiB leaked", "2 failed allocations" or "1 KiB of growth per frame", for a type with a
 * noun. */
struct phrase figure_statement(const struct figure *figure);

/* Why it is not exact, as a clause that can stand alone. For the caller to free. */
char *figure_doubt(const struct figure *figure);
