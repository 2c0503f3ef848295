/* One capture judged against a budget. */
#pragma once

#include "analysis/gate/budget.h"

struct verdict {
    struct report report;
    struct measurement *measurements; /* One for each limit. */
    size_t count;
    char *reason;       /* Why the capture as a whole cannot be judged, or NULL. */
    enum status status; /* No verdict on one limit outweighs another's being exceeded. */
};

/* The verdict starts zeroed, but for a report that is open and not yet read. Returns -1 if the
 * capture cannot be read; the verdict then has a reason and no measurements. Either way,
 * verdict_free() must follow. */
int verdict_reach(struct verdict *verdict, struct budget *budget);

/* The headlines that are amiss and that the budget has no limit for. */
void verdict_list_unlimited(const struct verdict *verdict, struct document *document);

/* Closes the report too. */
void verdict_free(struct verdict *verdict);
