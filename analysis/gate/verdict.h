/* One capture judged against a budget. */
#pragma once

#include "analysis/gate/budget.h"

/* One limit, and the figure that it is about. */
struct check {
    char *title; /* "peak", "leaked [name cache*]" or "alive-images" */
    struct limit limit;
    struct part part; /* That it is of, if any. */
    struct figure figure;
    uint64_t allowed; /* What the limit comes to, with the tolerance. */
    bool widened;     /* By the tolerance. */

    enum status status;
    char *reason;     /* Why the figure cannot settle it, or NULL. */
    bool passed_over; /* It has a reason, but applies only "if known". Its status is STATUS_OK. */
    struct document culprits;
    bool shares_culprits; /* Other checks may list the same objects. */

    /* Private. */
    size_t index; /* Of the figure's type. */
    struct selection *selection;
};

struct verdict {
    struct report report;
    struct check *checks;
    size_t count;
    char *reason;          /* Why the capture as a whole cannot be judged, or NULL. */
    enum status status;    /* No verdict on one limit outweighs another's being exceeded. */
    size_t baselines;      /* If not 0, culprits are what differs from so many good captures. */
    struct budget *budget; /* Borrowed. */
    struct limit tolerance;

    /* Private. */
    struct selection *selections;
    struct selector *parts;
    size_t selection_count, part_count;
};

/* The verdict starts zeroed, but for a report that is open and not yet read. Returns -1 if the
 * capture cannot be read; the verdict then has a reason and no checks. Either way, verdict_free()
 * must follow, before the budget is freed. */
int verdict_reach(struct verdict *verdict, struct budget *budget);

/* Whether any limit is exceeded, even if the whole has no verdict. */
bool verdict_has_excess(const struct verdict *verdict);

/* For a check's culprits: asks the analysis's next replay for the state that they are in. */
void verdict_request_state(struct verdict *verdict, struct check *check);

/* After that replay: lists so many culprits of the check's figure, or of a copy of it. */
void verdict_explain(struct verdict *verdict, const struct check *check,
                     const struct figure *figure, size_t top, struct document *document);

/* Sets the `noise` and `is_minor` of the check's figure. */
void verdict_assess(struct verdict *verdict, struct check *check);

/* Why no limit can be checked on a capture that has been read, or NULL. For the caller to free. */
char *verdict_obstacle(const struct analysis *analysis);

/* Whether the whole process has a limit with this key. */
bool verdict_limits(const struct verdict *verdict, const char *key);

/* Closes the report too. */
void verdict_free(struct verdict *verdict);
