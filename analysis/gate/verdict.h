/* One capture judged against a budget. */
#pragma once

#include "analysis/gate/budget.h"

/* One limit, and the figure that it is about. */
struct check {
    char *title; /* "peak", or "leaked [name cache*]" */
    struct figure figure;
    uint64_t allowed; /* What the limit comes to, with the tolerance. */
    bool widened;     /* By the tolerance. */

    enum status status;
    char *reason;     /* Why the figure cannot settle it, or NULL. */
    bool passed_over; /* It has a reason, but applies only "if known". Its status is STATUS_OK. */
    struct document culprits;

    /* Private. */
    size_t index; /* Of the figure's type. */
    struct limit limit;
    struct selection *selection;
};

struct verdict {
    struct report report;
    struct check *checks;
    size_t count;
    char *reason;       /* Why the capture as a whole cannot be judged, or NULL. */
    enum status status; /* No verdict on one limit outweighs another's being exceeded. */
};

/* The verdict starts zeroed, but for a report that is open and not yet read. Returns -1 if the
 * capture cannot be read; the verdict then has a reason and no checks. Either way, verdict_free()
 * must follow. */
int verdict_reach(struct verdict *verdict, struct budget *budget);

/* Why no limit can be checked on a capture that has been read, or NULL. For the caller to free. */
char *verdict_obstacle(const struct analysis *analysis);

/* Whether the whole process has a limit with this key. */
bool verdict_limits(const struct verdict *verdict, const char *key);

/* Closes the report too. */
void verdict_free(struct verdict *verdict);
