/* What a rise is made of: the origins that gained between its two points. */
#pragma once

#include "analysis/model/never_freed.h"
#include "analysis/report/culprits.h"
#include "analysis/report/facts.h"

/* A zeroed one has none. It must not move once it has been requested. */
struct gains {
    enum quantity quantity;
    struct rise rise;
    const char *unit;

    /* Private. */
    struct symbols *symbols;
    struct never_freed never_freed;
    struct gains_side {
        const struct gains *gains;
        uint64_t step;
        struct tree origins; /* By origin, and then by size. */
    } from, to;
};

/* For one of the growth's rises, if it has a rate. The analysis's next replay finds them. */
void gains_request(struct gains *gains, struct analysis *analysis, const struct growth *growth,
                   enum quantity quantity);

void gains_free(struct gains *gains);

/* Those of several rises. */
struct gains_list {
    const struct gains *at;
    size_t count;
};

/* An entry for each of the first `limit` origins of all of them, the steepest first. */
void document_gains(struct document *document, struct gains_list all, size_t limit, size_t depth);
void fact_gains(struct fact *parent, struct gains_list all, size_t limit);

/* "0.25", "3" or "1,200" */
struct phrase show_rate(double rate);
