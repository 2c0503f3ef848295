/* One capture judged against a budget. */
#pragma once

#include "cli/analysis/analysis.h"
#include "cli/gate/budget.h"

/* What became of one limit. */
struct finding {
    char *title; /* "peak", or "leaked [name cache*]" */
    enum limit_kind kind;
    enum status status;
    uint64_t actual;
    uint64_t allowed; /* With the tolerance. */
    uint64_t suppressed;
    bool widened;           /* By the tolerance. */
    char *reason;           /* Why there is no verdict. */
    struct groups culprits; /* If it is exceeded. Those of growth are in the analysis. */
};

struct verdict {
    struct analysis analysis;
    struct finding *findings;
    size_t count;
    char *reason;       /* Why the capture as a whole cannot be judged, or NULL. */
    enum status status; /* No verdict on one limit outweighs another's being exceeded. */
};

/* If the capture cannot be read, says why and returns false; the verdict then has a reason and no
 * findings. Either way, verdict_free() must follow. */
bool verdict_reach(struct verdict *verdict, const struct input *input, struct budget *budget,
                   const struct symbol_options *symbols);

void verdict_free(struct verdict *verdict);

static inline enum status worse_status(enum status a, enum status b)
{
    return a > b ? a : b;
}
