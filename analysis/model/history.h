/* The whole run, for a view in which the reader chooses the moment: the life of every object, with
 * all that the model decides about it. What is left for the view is to sum and to filter.
 *
 * A *tick* is a moment after an event that changed something, or that ended a frame. A *phase* is
 * an object over a run of ticks in which it did not change. The state at a tick is exactly the
 * phases that cover it, and their `owned` bytes add up as those of a breakdown do.
 *
 * A run that outgrows its room is condensed: ticks are dropped, and then the least notable lives
 * are summed. The state at every tick that remains is still exact, and so is what came and went
 * between two of them. Descriptor sets are left out. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/category.h"

#define TICK_NEVER UINT32_MAX

struct history_tick {
    struct trace_place place;
    uint64_t submits;
    uint64_t work;            /* The step of the latest work. */
    uint64_t allocated, used; /* They tell which ticks to keep. */
    bool ends_step;
    bool has_changes;
    bool is_pinned; /* It is never dropped. */
    bool has_gap;   /* Ticks after it have been dropped, so it may not hold until the next. */
};

/* As enum use_state, with the knowledge of the whole life. */
#define HISTORY_USES(X)   \
    X(NONE, "")           \
    X(UNKNOWN, "unknown") \
    X(NEVER, "never") X(NOT_YET, "not yet") X(IDLE, "idle") X(ACTIVE, "in use")

enum history_use {
#define X(constant, name) HISTORY_USE_##constant,
    HISTORY_USES(X)
#undef X
};

/* Phases are compared as bytes, so there is no padding. */
struct phase {
    uint32_t from, to; /* It covers the ticks from the first up to, but not, the second. */
    uint64_t count, bytes;
    uint64_t owned; /* Its part of the breakdown. Of an allocation, what no resource owns. */

    uint64_t memory, offset; /* As in a lifetime. */
    uint64_t last_use;       /* The step, if it is idle. */
    uint64_t idle_after;     /* See lifetime_idle_after(). 0 if it is not known to become so. */
    const char *name;        /* Or NULL. One that it got later counts. */
    uint32_t shape;          /* Its index in the history. */
    uint8_t category;        /* enum category */
    uint8_t use;             /* enum history_use */
    bool placed;
    bool is_in_tree; /* A breakdown counts it, even if it owns nothing. */
};

/* An object; or one bound range, with the id of its resource; or a sum of lives. Those of a sum
 * have one stack, shape and end, similar names, and the same ticks of birth and death. */
struct history_life {
    uint64_t id; /* 0 for a sum, which has none of the details that its lives do not share. */
    struct phase *phases; /* Those that cover a tick. */
    uint32_t phase_count;
    struct phase last; /* As it ended. */

    uint32_t born, died; /* The first tick with it, and the first without. */
    uint32_t stack, thread;
    uint8_t end; /* enum row_end. ROW_CHANGED if only the folded peak has seen it. */
    uint64_t size, handle;
    uint64_t holder; /* The id of the last memory that it lay in, else of its owner; or 0. */
    uint64_t birth_time, birth_frame, death_time, death_frame;

    /* Of its whole life, if use is recorded. */
    uint32_t how, unknown;
    uint64_t first_use, last_use; /* Steps. */
    uint64_t touched;             /* Bytes, or UINT64_MAX if its pages were not watched. */

    bool is_living; /* Private. */
};

/* It must not move once it follows a replay. */
struct history {
    struct trace_consumer consumer;
    struct analysis *analysis;
    struct history_tick *ticks;
    struct history_life **lives; /* Oldest first, but for those of the first tick. */
    struct lifetime **shapes;    /* Examples without size, name or stack. */
    size_t tick_count, life_count, shape_count;
    size_t first_tick; /* 1 if the tick before it is a folded peak, else 0. */
    bool by_submits;   /* Steps are submits, as nothing presents. */

    /* Private. */
    struct interner names, shapes_by_key;
    struct following *following;
    size_t room, phase_count;
    size_t spare_phases, spare_ticks; /* By so many it may exceed its room while it is made. */
    size_t slices;                    /* 0 while no change has lost its tick. */
    bool has_dropped_ticks;
    bool drops_names; /* Sums have none. */
};

/* For an analysis that has been read. Its next replay makes the history, in about `room` phases.
 * The ticks at the peak, the steady state, its moment and the `pins`, which are positions, are
 * never dropped. */
void history_follow(struct history *history, struct analysis *analysis, size_t room,
                    const uint64_t *pins, size_t pin_count);

/* Accepts a zeroed history. */
void history_free(struct history *history);

/* The last tick at or before a position, or else the first. */
uint32_t history_tick_at(const struct history *history, uint64_t position);

/* The first tick after so many steps, or else the last. */
uint32_t history_tick_of_step(const struct history *history, const struct step_axis *axis,
                              uint64_t step);

/* A row that describes the phase, with its stack. It borrows from the history. */
struct lifetime history_example(const struct history *history, const struct history_life *life,
                                const struct phase *phase);

/* The history's first name that is in the same folder and differs only in numbers. NULL stays. */
const char *history_similar_name(const char *name);

/* The rest is for the files that make a history. */

const char *history_name(struct history *history, const char *name);
uint32_t history_shape(struct history *history, const struct lifetime *row);

/* Adds a phase that has ended, unless it covers no tick. */
void history_add_phase(struct history *history, struct history_life *life, struct phase phase);

/* Whether they differ at most in their ticks. */
bool phases_are_alike(const struct phase *a, const struct phase *b);

/* In condense.c: makes room, if it has run out or this is the end of a run for which it had. */
void history_condense(struct history *history, bool is_over);
