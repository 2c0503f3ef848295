/* Follows, from event to event, how many bytes of the program's allocations are covered by
 * resources, each byte once. It sees only the history that is not folded. */
#pragma once

#include "analysis/model/scope.h"
#include "base/program/intervals.h"
#include "trace/ledger/consumer.h"

/* The greatest value so far, and where it was first reached. */
struct peak {
    uint64_t value, position;
};

static inline void peak_raise(struct peak *peak, uint64_t value, const struct trace_ledger *ledger)
{
    if (value > peak->value)
        *peak = (struct peak){value, ledger->totals.now.position};
}

/* It must not move once its consumer is attached. */
struct coverage {
    struct trace_consumer consumer;
    uint64_t used;
    uint64_t opaque; /* Covered only by opaque buffers, and not imported. */

    /* With a selector: the whole of the allocations that it matches, plus what the resources that
     * it matches cover in other allocations. */
    uint64_t held;
    struct peak most_held;

    struct peak peak; /* Of `used`, up to its last fall. See coverage_peak(). */

    /* Private. */
    struct selector *selector;
    enum match_answer least;
    struct symbols *symbols;
    struct interval_pool pool;
    struct interner sources; /* Each struct trace_memory_source, with what is covered of it. */
    uint64_t used_in_imports;
    uint64_t rose_at;
};

/* Of all resources. */
struct coverage coverage_make(void);

/* Of the objects for which the selector's answer is at least `least`. */
struct coverage coverage_make_selective(struct selector *selector, enum match_answer least,
                                        struct symbols *symbols);

/* The callbacks of its consumer, for one that extends it. */
void coverage_follow(void *self, enum trace_change change, const struct trace_object *object);
void coverage_start(void *self);

/* The most that has been used so far. */
static inline struct peak coverage_peak(const struct coverage *coverage)
{
    return coverage->used > coverage->peak.value ? (struct peak){coverage->used, coverage->rose_at}
                                                 : coverage->peak;
}

/* During the replay, and without a selector: the allocated bytes that are slack or opaque. */
static inline uint64_t coverage_unused(const struct coverage *coverage)
{
    const struct trace_ledger *ledger = coverage->consumer.ledger;
    const uint64_t own = ledger->totals.live[TRACE_KIND_ALLOCATION].bytes - ledger->imported_bytes;
    return own - (coverage->used - coverage->used_in_imports);
}

/* During the replay: whether two resources in a live allocation have ever shared a byte. */
bool coverage_had_aliases(const struct coverage *coverage, const struct trace_object *allocation);

/* Accepts a zeroed one. */
void coverage_free(struct coverage *coverage);
