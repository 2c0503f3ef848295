#include "analysis/report/failure.h"

#include <string.h>

#include "analysis/report/culprits.h"

#define MOST_NAME 120 /* Bytes of a subject's name. */

#define REASON(constant, limit, ...) \
    ((struct failure_reason){CAUSE_##constant, limit, phrase(__VA_ARGS__)})

/* Whether `more` does not fit beside `used`. A limit of 0 is not known. */
static bool exceeds(uint64_t used, uint64_t more, uint64_t limit)
{
    return limit && (used > limit || more > limit - used);
}

/* "4.00 GiB exceeds the 2.00 GiB", in bytes if both would look the same. */
static struct phrase excess(uint64_t size, uint64_t room)
{
    if (strcmp(show_bytes(size).text, show_bytes(room).text) == 0)
        return phrase("%s B exceeds the %s B", show_count(size).text, show_count(room).text);
    return phrase("%s exceeds the %s", show_bytes(size).text, show_bytes(room).text);
}

static struct failure_reason over_what_is_left(enum failure_cause cause, uint64_t size,
                                               uint64_t used, uint64_t limit, const char *noun)
{
    const struct phrase text =
        used >= limit ? phrase("nothing was left of the %s of %s, with %s in use", noun,
                               show_bytes(limit).text, show_bytes(used).text)
                      : phrase("%s that was left of the %s of %s", excess(size, limit - used).text,
                               noun, show_bytes(limit).text);
    return (struct failure_reason){cause, limit, text};
}

static struct failure_reason over_allocation_size(uint64_t size, uint64_t limit)
{
    return REASON(ALLOCATION_SIZE, limit, "%s that one allocation may have",
                  excess(size, limit).text);
}

static struct failure_reason over_count(enum failure_cause cause, const char *noun, uint64_t live,
                                        uint64_t limit)
{
    return (struct failure_reason){cause, limit,
                                   phrase("%s %s exceeds the %s that a device may have", noun,
                                          show_count(live + 1).text, show_count(limit).text)};
}

/* `unknown` lists the limits that could not be checked. */
static struct failure_reason no_reason(const struct trace_failure *failure, const char *unknown)
{
    if (*unknown)
        return REASON(UNKNOWN, 0, "no known limit explains it (not recorded: %s)", unknown);
    if (failure->result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return REASON(UNKNOWN, 0, "the driver ran out of host memory, and no limit explains it");
    return REASON(UNKNOWN, 0, "no limit explains it");
}

/* ---- Allocations ---------------------------------------------------------------------------- */

/* Imported memory exists already, and lazy memory need not. */
static bool takes_from_heap(const struct trace_ledger *ledger,
                            const struct trace_allocate_failed *request)
{
    const uint32_t type = request->memory_type;
    return !(request->flags & TRACE_FLAG_IMPORTED) &&
           !(type < ledger->memory.type_count &&
             ledger->memory.types[type].is.properties & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT);
}

static struct failure_reason explain_by_heap(const struct analysis *analysis,
                                             const struct trace_failure *failure,
                                             struct phrase unknown)
{
    const struct trace_allocate_failed *request = &failure->allocation;
    const struct trace_failure_state *state = &failure->state;
    const struct trace_heap_totals *heap =
        trace_ledger_heap(analysis->ledger, request->memory_type);
    /* One of RMV's heaps is at least as large as each of Vulkan's that it stands for. */
    const uint64_t heap_size = heap ? heap->is.size : analysis_heap_size(analysis, request->heap);
    const uint64_t size = request->size;

    if (exceeds(0, size, heap_size))
        return REASON(HEAP_SIZE, heap_size, "%s of the whole heap", excess(size, heap_size).text);
    if (exceeds(state->heap_allocated, size, heap_size))
        return over_what_is_left(CAUSE_HEAP_SIZE, size, state->heap_allocated, heap_size, "heap");
    if (exceeds(request->usage, size, request->budget))
        return over_what_is_left(CAUSE_BUDGET, size, request->usage, request->budget, "budget");
    /* A sample's usage may be out of date, so only the program's own allocations count. */
    if (!request->budget && exceeds(state->heap_allocated, size, state->sampled_budget))
        return over_what_is_left(CAUSE_BUDGET, size, state->heap_allocated, state->sampled_budget,
                                 "last sampled budget");

    if (!(state->status & TRACE_FAILURE_MEASURED))
        phrase_append(&unknown, "how full the heap was");
    if (!request->budget)
        phrase_append(&unknown, "the budget");
    return no_reason(failure, unknown.text);
}

static struct failure_reason explain_allocation(const struct analysis *analysis,
                                                const struct trace_failure *failure)
{
    const struct trace_gpu *gpu = &analysis->capture->info.gpu;
    const bool too_many = failure->result == VK_ERROR_TOO_MANY_OBJECTS;
    if (!too_many && failure->result != VK_ERROR_OUT_OF_DEVICE_MEMORY &&
        failure->result != VK_ERROR_OUT_OF_HOST_MEMORY)
        return REASON(UNKNOWN, 0, "the driver's result does not mean a lack of memory");

    /* Some drivers allow more allocations than they promise, so the count is tried last unless the
     * result points to it. */
    struct phrase unknown = {""};
    if (!gpu->max_allocations)
        phrase_append(&unknown, "the device's limits");
    else if (!gpu->max_allocation_size && !too_many)
        phrase_append(&unknown, "the size limit");
    struct failure_reason reason = no_reason(failure, unknown.text);
    if (!too_many && exceeds(0, failure->size, gpu->max_allocation_size))
        reason = over_allocation_size(failure->size, gpu->max_allocation_size);
    else if (!too_many && takes_from_heap(analysis->ledger, &failure->allocation))
        reason = explain_by_heap(analysis, failure, unknown);

    const uint64_t live = failure->state.live;
    if (exceeds(live, 1, gpu->max_allocations) &&
        (reason.cause == CAUSE_UNKNOWN || live == gpu->max_allocations))
        return over_count(CAUSE_ALLOCATION_COUNT, "allocation", live, gpu->max_allocations);
    return reason;
}

/* ---- Other calls ---------------------------------------------------------------------------- */

static struct failure_reason explain_sets(const struct trace_failure *failure)
{
    const struct trace_failure_state *pool = &failure->state;
    if (!failure_has_subject(failure))
        return no_reason(failure, "the pool");

    const uint64_t count = failure->call.count;
    const struct phrase sets = count > 1 ? phrase("sets %s to %s", show_count(pool->live + 1).text,
                                                  show_count(pool->live + count).text)
                                         : phrase("set %s", show_count(pool->live + 1).text);
    const struct phrase failed =
        phrase("%s of a pool of %s failed", sets.text, show_count(pool->max_sets).text);
    if (exceeds(pool->live, count, pool->max_sets))
        return REASON(POOL_SETS, pool->max_sets, "%s", failed.text);
    if (failure->result == VK_ERROR_FRAGMENTED_POOL)
        return REASON(POOL_FRAGMENTED, 0, "the pool was fragmented: %s", failed.text);
    if (failure->result != VK_ERROR_OUT_OF_POOL_MEMORY)
        return REASON(UNKNOWN, 0, "%s, and no limit explains it", failed.text);
    /* Drivers also give this result for fragmentation, which only freeing single sets causes. */
    if (pool->flags & TRACE_FLAG_FREES_SETS)
        return REASON(POOL_SPACE, 0, "the pool ran out of descriptors or was fragmented: %s",
                      failed.text);
    return REASON(POOL_DESCRIPTORS, 0, "the pool ran out of descriptors: %s", failed.text);
}

static struct failure_reason explain_call(const struct analysis *analysis,
                                          const struct trace_failure *failure)
{
    const struct trace_gpu *gpu = &analysis->capture->info.gpu;
    const struct trace_failure_state *state = &failure->state;
    if (trace_failure_is_of_sets(failure))
        return explain_sets(failure);
    if (exceeds(0, failure->size, gpu->max_buffer_size))
        return REASON(BUFFER_SIZE, gpu->max_buffer_size, "%s that one buffer may have",
                      excess(failure->size, gpu->max_buffer_size).text);
    if (exceeds(0, failure->size, gpu->max_allocation_size))
        return over_allocation_size(failure->size, gpu->max_allocation_size);
    /* lavapipe lets such an allocation through, and refuses to bind the resource. */
    if (failure->call.action == TRACE_ACTION_BIND &&
        exceeds(0, state->size, gpu->max_allocation_size))
        return over_allocation_size(state->size, gpu->max_allocation_size);
    if (failure->call.kind == TRACE_KIND_SAMPLER && exceeds(state->live, 1, gpu->max_samplers))
        return over_count(CAUSE_SAMPLER_COUNT, "sampler", state->live, gpu->max_samplers);
    if (failure->call.action == TRACE_ACTION_MAP && failure_has_subject(failure) &&
        !(state->properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
        return REASON(NOT_HOST_VISIBLE, 0, "the memory is not host-visible");
    return no_reason(failure, failure->size && !gpu->max_buffer_size ? "the size limit" : "");
}

struct failure_reason failure_reason(const struct analysis *analysis,
                                     const struct trace_failure *failure)
{
    return trace_failure_is_allocation(failure) ? explain_allocation(analysis, failure)
                                                : explain_call(analysis, failure);
}

const char *failure_cause_name(enum failure_cause cause)
{
#define X(constant, name) name,
    static const char *const names[] = {FAILURE_CAUSES(X)};
#undef X
    return names[cause];
}

/* ---- Words ---------------------------------------------------------------------------------- */

struct phrase failure_result(const struct analysis *analysis, const struct trace_failure *failure)
{
    const char *result = failure_result_name(failure->result);
    if (!trace_failure_is_allocation(failure))
        return phrase("%s from %s", result, failure->command);

    const struct trace_allocate_failed *request = &failure->allocation;
    const struct trace_heap_totals *heap =
        trace_ledger_heap(analysis->ledger, request->memory_type);
    const bool has_number = heap && !trace_heap_is_alone(analysis->ledger, heap);
    return phrase("%s in %s (type %u)", result,
                  has_number ? heap_title(heap).text : heap_word(request->heap),
                  request->memory_type);
}

static struct phrase shape_of(struct trace_create_image image)
{
    image.kind = TRACE_KIND_IMAGE;
    return lifetime_describe_shape(&(struct lifetime){.as.image = image});
}

struct phrase failure_subject(const struct trace_failure *failure)
{
    const struct trace_call_failed *call = &failure->call;
    const struct trace_failure_state *state = &failure->state;
    if (call->width) {
        const struct trace_create_image wanted = {
            .format = call->format, .width = call->width, .height = call->height};
        return phrase("for %s", shape_of(wanted).text);
    }
    if (!failure_has_subject(failure))
        return (struct phrase){""};

    struct phrase details = {""};
    if (state->kind == TRACE_KIND_IMAGE)
        details = shape_of((struct trace_create_image){.format = state->format,
                                                       .width = state->width,
                                                       .height = state->height,
                                                       .depth = state->depth,
                                                       .layers = state->layers});
    else if (state->size && call->action != TRACE_ACTION_CREATE)
        details = phrase("%s", show_bytes(state->size).text);

    const char *link = call->action == TRACE_ACTION_CREATE    ? "in"
                       : failure_subject_is_inferred(failure) ? "probably for"
                                                              : "for";
    const struct phrase kind = plural(1, trace_kind_name(state->kind));
    const struct phrase who =
        *failure->name ? phrase("%s \"%s\"", kind.text, shortened(failure->name, MOST_NAME).text)
                       : phrase("an unnamed %s", kind.text);
    return *details.text ? phrase("%s %s (%s)", link, who.text, details.text)
                         : phrase("%s %s", link, who.text);
}

struct phrase failure_amount(const struct trace_failure *failure)
{
    if (trace_failure_is_allocation(failure) || failure->size)
        return phrase("%s", show_bytes(failure->size).text);
    return trace_failure_is_of_sets(failure) ? counted(failure->call.count, "set")
                                             : counted(failure->state.calls, "call");
}

const struct symbol_stack *failure_subject_stack(const struct analysis *analysis,
                                                 const struct trace_failure *failure)
{
    return symbols_stack(analysis->symbols,
                         trace_ledger_stack(analysis->ledger, failure->state.subject_stack));
}

bool failure_is_undecided(const struct analysis *analysis, const struct trace_failure *failure)
{
    const uint32_t ended = analysis->capture->extent.ended;
    return failure->state.status & TRACE_FAILURE_OPEN &&
           (ended == TRACE_ENDED_RUNNING || ended == TRACE_ENDED_TRIGGER ||
            !analysis_is_complete(analysis));
}

const char *failure_result_name(int32_t result)
{
#define RESULT(name)                       \
    {                                      \
        VK_ERROR_##name, "VK_ERROR_" #name \
    }
    static const struct {
        int32_t value;
        const char *name;
    } results[] = {
        RESULT(OUT_OF_HOST_MEMORY),
        RESULT(OUT_OF_DEVICE_MEMORY),
        RESULT(OUT_OF_POOL_MEMORY),
        RESULT(FRAGMENTED_POOL),
        RESULT(FRAGMENTATION),
        RESULT(MEMORY_MAP_FAILED),
        RESULT(INITIALIZATION_FAILED),
        RESULT(DEVICE_LOST),
        RESULT(TOO_MANY_OBJECTS),
        RESULT(INVALID_EXTERNAL_HANDLE),
        RESULT(INVALID_OPAQUE_CAPTURE_ADDRESS),
        RESULT(VALIDATION_FAILED_EXT),
        RESULT(UNKNOWN),
    };
#undef RESULT
    for (size_t i = 0; i < LENGTH(results); i++) {
        if (results[i].value == result)
            return results[i].name;
    }
    return "an unknown error";
}
