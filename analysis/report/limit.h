/* A figure of a finding that can be limited, and its measurement in one capture. A measurement is
 * exact, or bounded, or unknown with a reason; only a known one can pass. */
#pragma once

#include "analysis/model/coverage.h"
#include "analysis/report/culprits.h"
#include "base/program/amount.h"

#define LIMIT_CULPRITS 6 /* Entries that explain an excess. */

enum limit_trait {
    LIMIT_EXACT = 1 << 0,      /* The tolerance does not widen it, nor does --init round it up. */
    LIMIT_RATE = 1 << 1,       /* Per frame or submit. */
    LIMIT_BY_PATTERN = 1 << 2, /* A [name] or [site] section may have it. */
    LIMIT_PART = 1 << 3,       /* Of a whole: --init writes these only if there are several. */
    LIMIT_UNSTEADY = 1 << 4,   /* It rises for harmless reasons, so --init comments it out. */
};

struct measurement;

struct limit_type {
    const char *key; /* In a budget. The flag is --max-KEY. NULL ends a list. */
    const char *help;
    enum amount_form form;
    unsigned traits;

    /* After the first replay: sets the value, or calls one of the functions below. */
    void (*measure)(struct measurement *measurement);
    /* The rest may be NULL. Follows the first replay, with the measurement as `self`. */
    void (*change)(void *self, enum trace_change change, const struct trace_object *object);
    /* Before the first replay, to attach other consumers. */
    void (*prepare)(struct measurement *measurement);
    /* In place of `measure`, once `state` is there. */
    void (*measure_state)(struct measurement *measurement);
    /* Lists the culprits of an excess. The default is what `scope` chooses in `state`. */
    void (*explain)(const struct measurement *measurement, struct document *document);
    /* What --init says of a run with more than 0: "leaked %s". */
    struct phrase (*describe)(uint64_t value);
};

struct measurement {
    struct trace_consumer consumer;
    struct peak seen;                           /* For `change` to fill in. */
    struct coverage coverages[CERTAINTY_COUNT]; /* For `prepare`. The gate frees them. */

    /* From the gate. */
    const struct limit_type *type;
    struct analysis *analysis;
    void *data;                  /* The finding's. */
    struct selection *selection; /* Of the [name] or [site] section; or NULL. */
    const struct suppressions *suppressions;
    const struct measurement *all; /* Of this capture. A zeroed one ends the list. */
    struct amount limit;
    bool if_known;    /* Without a figure, the limit is passed over. */
    uint64_t allowed; /* What that comes to, with the tolerance. */
    bool widened;     /* By the tolerance. */

    /* From the limit's type. */
    uint64_t value, suppressed;
    uint64_t most;   /* The upper bound, if that is above the value. */
    const char *per; /* For a rate: "frame" or "submit". */
    bool uneven;     /* For a rate: it holds for less than half of the run, as loading does. */
    char *reason;    /* Why there is no verdict, or NULL. */
    char *warning;   /* Or NULL. */

    /* Where the culprits are: by default live, matching the pattern, and at the peak. */
    struct scope scope;
    uint64_t position;
    struct state *state; /* The gate fills it in for `position`, if it is needed and NULL. */

    /* The outcome. */
    char *title; /* "peak", or "leaked [name cache*]" */
    enum status status;
    bool passed_over; /* It is unknown, and its status is STATUS_OK. */
    struct document culprits;
};

static inline bool measurement_exceeds(const struct measurement *measurement)
{
    return !measurement->reason && measurement->value > measurement->allowed;
}

/* The figure cannot be known. Only the first reason is kept. */
void measurement_unknown(struct measurement *measurement, const char *format, ...) PRINTF_LIKE(2);
void measurement_lacks_stacks(struct measurement *measurement);
void measurement_lacks_objects(struct measurement *measurement);

/* The figure lies between `value` and `most`. `why` follows "as". */
void measurement_bound(struct measurement *measurement, uint64_t most, const char *why);

#define AS_STACKS_ARE_CUT                                                                       \
    "some stacks were cut short or left out and their missing frames could match; limit these " \
    "objects by name, or see \"Whole and cut stacks\" in stacks.md"
#define AS_HISTORY_IS_FOLDED "part of the history is folded; record with a larger max_history"
#define AS_BYTES_ARE_OPAQUE \
    "a buffer spans blocks that it shares, and whether its bytes are in use cannot be seen"

/* For `measure`: the rate of a growth, or why there is none. `overrun` is its overrun in words. */
void measure_growth(struct measurement *measurement, const struct growth *growth,
                    const char *overrun);

/* Whether the same objects have the limit with this key too. */
bool measurement_is_beside(const struct measurement *measurement, const char *key);

/* The bytes at the end that the scope chooses, or for a limit on a count the objects; with
 * `doubts`, all that its pattern might match. */
uint64_t measurement_at_end(const struct measurement *measurement, struct scope scope, bool doubts);

/* For `measure`: the figure of the scope at the end, without known leaks. */
void measure_at_end(struct measurement *measurement);

/* For `explain`: the default, with so many frames. */
void explain_scope(const struct measurement *measurement, struct document *document, size_t depth);
void explain_with_long_stacks(const struct measurement *measurement, struct document *document);
