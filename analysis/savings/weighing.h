/* Works out what each proposal would gain, by going through the run again without those bytes. */
#pragma once

#include "analysis/savings/saving.h"

/* A certain saving is how much further the used bytes fall after the certain ones before it, so
 * that they add up. A possible one is weighed by itself. It must not move. */
struct weighed {
    struct savings savings; /* Those that are worth listing. */
    struct savings small;   /* The largest of the other certain ones. They have no figures. */
    /* The peak of used bytes: as it was, with the certain savings that are listed, with all certain
     * ones, and with all that a fuller record might show to be certain. */
    uint64_t actual, after_listed, lowest, lowest_conceivable;
    struct proposals proposals; /* They own the examples. */
};

/* `suppressions` may be NULL. With use, a long run takes one more replay. Returns 0, or -1 with the
 * reason in the analysis. */
int weigh_savings(struct weighed *found, struct analysis *analysis, bool has_use,
                  const struct suppressions *suppressions);

/* Accepts a zeroed one. */
void weighed_free(struct weighed *found);
