/* What the used bytes would have been through the run, had some resources been absent for some of
 * it. Each byte counts once, so an alias that stays keeps its bytes; and the peak may move. */
#pragma once

#include "analysis/model/selection.h"
#include "analysis/savings/lifetimes.h"

/* A resource is absent from one position up to, but not, another, if its edit is applied. */
struct absence {
    size_t lifetime, edit;
    uint64_t from, to;
};

struct sweep {
    struct peak peak; /* With the edits that have been kept. */

    /* Private. */
    const struct lifetimes *lifetimes;
    struct sweep_change *changes;
    size_t count;
    bool *applied;
};

struct sweep_result {
    struct peak peak;
    uint64_t frees; /* The most by which it is lower at any one position. */
};

/* Edits count from 0. The one numbered `edits` changes nothing. */
void sweep_open(struct sweep *sweep, const struct lifetimes *lifetimes,
                const struct absence *absences, size_t count, size_t edits);

/* Applies one more edit, and takes it back unless it is to be kept. Each call goes through the
 * whole run. */
struct sweep_result sweep_try(struct sweep *sweep, size_t edit, bool keep);

/* Has the next call apply this edit too, and keep it. */
void sweep_include(struct sweep *sweep, size_t edit);

void sweep_close(struct sweep *sweep);

/* Sets `passes_contents` where resources that the GPU touches cover the same bytes at once. */
void sweep_mark_aliases(struct lifetimes *lifetimes);
