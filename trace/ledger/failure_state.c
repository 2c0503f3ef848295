/* What the ledger knows at a failure that may explain it. It is kept with the failure, so the
 * reason survives folding. */
#include "trace/ledger/private.h"

/* A search goes through every object, so it is made only while fewer failures are listed. */
#define MAX_SEARCHES 64

/* How far an allocator may round up the size of a resource: by an eighth, or to a huge page. */
#define ROUNDING_PART 8
#define ROUNDING_BYTES (2u << 20)

static bool may_search(const struct trace_ledger *ledger)
{
    return ledger->failure_count < MAX_SEARCHES;
}

/* Vulkan's limits are for each device. Returns 0 if the number is not known. */
static uint64_t count_on_device(const struct trace_ledger *ledger, uint32_t device, uint32_t kind)
{
    if (ledger->totals.devices - ledger->totals.devices_destroyed <= 1)
        return ledger->totals.live[kind].count;

    uint64_t count = 0;
    const struct trace_object *object;
    for (size_t cursor = 0; may_search(ledger) && (object = trace_ledger_next(ledger, &cursor));)
        count += object->device == device && object->as.created.kind == kind;
    return count;
}

static bool awaits_memory(const struct trace_object *resource, const struct trace_failure *failure)
{
    const struct trace_created *created = &resource->as.created;
    return !(created->flags & (TRACE_FLAG_EVER_BOUND | TRACE_FLAG_SPARSE)) &&
           created->size <= failure->size;
}

/* Of two candidates, the one that leaves less over; then the newer. */
static bool fits_better(const struct trace_object *resource, const struct trace_object *other)
{
    const uint64_t size = resource->as.created.size;
    return !other || size > other->as.created.size ||
           (size == other->as.created.size && resource->id > other->id);
}

static bool nearly_fills(const struct trace_object *resource, uint64_t size)
{
    const uint64_t rest = size - resource->as.created.size;
    return rest <= size / ROUNDING_PART ||
           (rest < ROUNDING_BYTES && rest <= resource->as.created.size);
}

/* Vulkan names the resource only of a dedicated allocation. Otherwise it is looked for among the
 * thread's buffers and images that have no memory: one of about that size, or else the one that the
 * thread created last in this frame, for which the allocation was to be a new block. */
static const struct trace_object *guess_resource(const struct trace_ledger *ledger,
                                                 const struct trace_failure *failure)
{
    const struct trace_object *object, *newest = NULL, *best = NULL;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        const uint32_t kind = object->as.created.kind;
        if (object->device != failure->device || object->thread != failure->thread ||
            (kind != TRACE_KIND_BUFFER && kind != TRACE_KIND_IMAGE))
            continue;
        if (!newest || object->id > newest->id)
            newest = object;
        if (awaits_memory(object, failure) && fits_better(object, best))
            best = object;
    }
    if (best && nearly_fills(best, failure->size))
        return best;
    return newest && awaits_memory(newest, failure) && newest->frame == failure->place.frame
               ? newest
               : NULL;
}

/* A sample has the sum of the Vulkan heaps that count in one of RMV's. */
static uint64_t sampled_budget(const struct trace_ledger *ledger,
                               const struct trace_heap_totals *heap)
{
    const struct trace_sample *sample = &ledger->totals.sample;
    const uint64_t budgets[] = {sample->budget_local, sample->budget_invisible,
                                sample->budget_system};
    return trace_heap_is_alone(ledger, heap) ? budgets[heap->is.heap] : 0;
}

/* These two return the subject, or NULL. */

static const struct trace_object *measure_allocation(struct trace_ledger *ledger,
                                                     struct trace_failure *failure)
{
    const struct trace_allocate_failed *request = &failure->allocation;
    const struct trace_heap_totals *heap = trace_ledger_heap(ledger, request->memory_type);
    failure->state.live = count_on_device(ledger, failure->device, TRACE_KIND_ALLOCATION);
    if (heap) {
        failure->state.status |= TRACE_FAILURE_MEASURED;
        failure->state.heap_allocated = heap->backed;
        failure->state.sampled_budget = sampled_budget(ledger, heap);
    }
    if (request->resource)
        return object_find(ledger, failure->device, request->resource_kind, request->resource);
    return may_search(ledger) ? guess_resource(ledger, failure) : NULL;
}

static const struct trace_object *measure_call(struct trace_ledger *ledger,
                                               struct trace_failure *failure)
{
    const struct trace_call_failed *call = &failure->call;
    const struct trace_object *target =
        call->target ? object_find(ledger, failure->device, call->target_kind, call->target) : NULL;
    if (call->kind == TRACE_KIND_SAMPLER)
        failure->state.live = count_on_device(ledger, failure->device, call->kind);
    else if (target)
        failure->state.live = target->set_count;
    return target;
}

static void describe_subject(struct trace_failure_state *state, const struct trace_object *subject)
{
    const struct trace_created *created = &subject->as.created;
    state->status |= TRACE_FAILURE_HAS_SUBJECT;
    state->size = created->size;
    state->subject_stack = created->stack;
    state->kind = created->kind;
    state->flags = created->flags;
    if (created->kind == TRACE_KIND_ALLOCATION) {
        state->properties = subject->as.memory.properties;
    } else if (created->kind == TRACE_KIND_DESCRIPTOR_POOL) {
        state->max_sets = subject->as.pool.max_sets;
    } else if (created->kind == TRACE_KIND_IMAGE) {
        state->format = subject->as.image.format;
        state->width = subject->as.image.width;
        state->height = subject->as.image.height;
        state->depth = subject->as.image.depth;
        state->layers = subject->as.image.layers;
    }
}

const char *failure_measure(struct trace_ledger *ledger, struct trace_failure *failure)
{
    const struct trace_object *subject = trace_failure_is_allocation(failure)
                                             ? measure_allocation(ledger, failure)
                                             : measure_call(ledger, failure);
    if (!subject)
        return NULL;
    describe_subject(&failure->state, subject);
    return subject->name;
}
