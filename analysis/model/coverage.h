/* Follows how many bytes of the program's allocations are covered by resources, each byte once. It
 * sees only the history that is not folded. */
#pragma once

#include "analysis/model/selection.h"
#include "base/program/intervals.h"

/* It must not move once its consumer is attached. */
struct coverage {
    struct trace_consumer consumer;
    uint64_t used;
    uint64_t opaque; /* Covered only by opaque buffers. */

    /* Private. */
    struct selection *selection;
    enum certainty certainty;
    struct interval_pool pool;
    struct peak peak;
    uint64_t rose_at;
};

/* With a selection, only the resources that it matches with this certainty count. */
struct coverage coverage_make(struct selection *selection, enum certainty certainty);

/* The callbacks of its consumer, for one that extends it. */
void coverage_follow(void *self, enum trace_change change, const struct trace_object *object);
void coverage_start(void *self);

/* Of `used`, so far. */
struct peak coverage_peak(const struct coverage *coverage);

void coverage_free(struct coverage *coverage);

/* The bytes of its host that a tenant covers. A faulty program may bind past the end. */
static inline void tenant_interval(const struct trace_object *tenant, uint64_t *start,
                                   uint64_t *end)
{
    const uint64_t size = tenant->host->as.created.size;
    *start = tenant->offset < size ? tenant->offset : size;
    *end = tenant->as.created.size < size - *start ? *start + tenant->as.created.size : size;
}
