/* Why a call failed, and the words for it. A reason is given only if the capture shows it. */
#pragma once

#include "analysis/model/analysis.h"
#include "base/text/phrase.h"

/* X(constant, name in JSON) */
#define FAILURE_CAUSES(X)                                   \
    X(UNKNOWN, NULL)                                        \
    X(ALLOCATION_SIZE, "allocation_size")                   \
    X(ALLOCATION_COUNT, "allocation_count")                 \
    X(HEAP_SIZE, "heap_size")                               \
    X(BUDGET, "budget")                                     \
    X(BUFFER_SIZE, "buffer_size")                           \
    X(SAMPLER_COUNT, "sampler_count")                       \
    X(POOL_SETS, "pool_sets")                               \
    X(POOL_DESCRIPTORS, "pool_descriptors")                 \
    X(POOL_FRAGMENTED, "pool_fragmented")                   \
    X(POOL_SPACE, "pool_space") /* One of the two above. */ \
    X(NOT_HOST_VISIBLE, "not_host_visible")

enum failure_cause {
#define X(constant, name) CAUSE_##constant,
    FAILURE_CAUSES(X)
#undef X
};

struct failure_reason {
    enum failure_cause cause;
    uint64_t limit;     /* The one that was exceeded, in bytes or as a count; or 0. */
    struct phrase text; /* A clause: "set 257 of a pool of 256 failed". Never empty. */
};

struct failure_reason failure_reason(const struct analysis *analysis,
                                     const struct trace_failure *failure);

/* NULL for CAUSE_UNKNOWN. */
const char *failure_cause_name(enum failure_cause cause);

/* "VK_ERROR_OUT_OF_DEVICE_MEMORY in VRAM (type 0)" or "VK_ERROR_TOO_MANY_OBJECTS from
 * vkCreateSampler" */
struct phrase failure_result(const struct analysis *analysis, const struct trace_failure *failure);

/* "for image \"sky\" (512x512 R8_UNORM)" or "in descriptor pool \"materials\"". May be empty. */
struct phrase failure_subject(const struct trace_failure *failure);

/* What was asked for: "64.0 MiB", "3 sets" or "1 call". */
struct phrase failure_amount(const struct trace_failure *failure);

/* Where the subject was created. The stack is empty if that is not known. */
const struct symbol_stack *failure_subject_stack(const struct analysis *analysis,
                                                 const struct trace_failure *failure);

static inline bool failure_has_subject(const struct trace_failure *failure)
{
    return failure->state.status & TRACE_FAILURE_HAS_SUBJECT;
}

/* Whether the subject is only inferred, as Vulkan does not say what most allocations are for. */
static inline bool failure_subject_is_inferred(const struct trace_failure *failure)
{
    return trace_failure_is_allocation(failure) && !failure->allocation.resource;
}

/* Whether the capture stops, with the program still running, before its retry could be seen. */
bool failure_is_undecided(const struct analysis *analysis, const struct trace_failure *failure);

/* A static name such as "VK_ERROR_OUT_OF_DEVICE_MEMORY". */
const char *failure_result_name(int32_t result);
