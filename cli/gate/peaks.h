/* The highest points that the ledger does not keep: where each heap and the number of allocations
 * were greatest, and how many bytes each section of a budget matched at once. */
#pragma once

#include "cli/analysis/analysis.h"
#include "cli/gate/budget.h"

struct peak {
    uint64_t value, position;
};

/* Whether an object with a doubtful stack counts as matching every site pattern. */
enum certainty {
    SURELY,
    POSSIBLY,
    CERTAINTY_COUNT,
};

/* Fill in the first two and leave the rest zero. It sees only the history that is not folded. */
struct peaks {
    const struct analysis *analysis;
    struct budget *budget;
    struct peak heaps[TRACE_HEAP_COUNT], allocations;
    /* Matching allocations, plus matching resources that are bound into other allocations. */
    struct peak groups[CERTAINTY_COUNT][BUDGET_MAX_GROUPS];
    uint64_t group_bytes[CERTAINTY_COUNT][BUDGET_MAX_GROUPS];
    uint64_t site_groups;      /* A bit for each. */
    struct trace_map doubtful; /* The live objects with such stacks. For the owner to clear. */
};

/* For analysis_options, with a struct peaks as its data. */
trace_observer peaks_observe;
