/* What the parts of the converter share: convert.c (resources), allocations.c, names.c and
 * pages.c. */
#pragma once

#include "trace/rmv/convert.h"

#define ID_BITS 25
#define MAX_ID ((UINT32_C(1) << ID_BITS) - 1)
_Static_assert(MAX_ID <= RMT_MAX_DISTINCT_ID, "RMV must tell all ids apart");

/* RMV visits every page that is committed or released, on every pass: about 6 s for this much. Past
 * it, pages are brought up to date only for a snapshot and for the end. */
#define COMMIT_BUDGET (UINT64_C(1) << 40)

/* What RMV has been told of an object. */
struct rmt_state {
    uint64_t id : ID_BITS; /* Of its resource, or of the heap that spans it, or 0. */
    uint64_t page : 36;    /* Where its own allocation starts, or 0. */
    uint64_t bound : 1;    /* A range with this and no id is bound as its owner's resource. */
    uint64_t committed : 1;
    uint64_t named : 1;
};

static inline struct rmt_state *state_of(const struct trace_converter *converter,
                                         const struct trace_object *object)
{
    return trace_consumer_state(&converter->consumer, object);
}

static inline uint64_t address_of(const struct rmt_state *state)
{
    return (uint64_t)state->page * RMT_PAGE_BYTES;
}

/* As much of an allocation as RMT holds. */
static inline uint64_t rmt_size_of(const struct trace_object *object)
{
    uint64_t size = object->as.created.size;

    return size > RMT_MAX_ALLOCATION_BYTES ? RMT_MAX_ALLOCATION_BYTES : size ? size : 1;
}

static inline bool is_drivers(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_DRIVER_MEMORY ||
           object->as.created.kind == TRACE_KIND_SWAPCHAIN_MEMORY;
}

static inline int check(struct trace_converter *converter, int result)
{
    if (result < 0 && !converter->error)
        converter->error = result;
    return result;
}

static inline uint64_t now(const struct trace_converter *converter)
{
    return trace_ticks_at(converter->start_time, converter->replay->ledger->totals.now.time);
}

static inline int put(struct trace_converter *converter, enum rmt_token_type type,
                      struct rmt_token *token)
{
    token->time = now(converter);
    token->type = type;
    return check(converter, rmt_writer_put(converter->writer, token));
}

/* Sets one member only: clearing the whole token would cost as much as writing it. */
#define PUT(converter, TYPE, member, ...)                  \
    do {                                                   \
        struct rmt_token token;                            \
        token.member = (struct rmt_##member){__VA_ARGS__}; \
        put(converter, RMT_TOKEN_##TYPE, &token);          \
    } while (0)

/* ---- names.c -------------------------------------------------------------------------------- */

/* Its name, else its kind of memory, else where it was created, else "". */
const char *converter_name_of(struct trace_converter *converter, const struct trace_object *object);
void converter_put_name(struct trace_converter *converter, uint32_t id, const char *name);
void converter_put_part_name(struct trace_converter *converter, uint32_t id,
                             const char *owner_name);

/* ---- allocations.c -------------------------------------------------------------------------- */

void converter_set_up_addresses(struct trace_converter *converter);

/* At the driver's address if that can be, as when it does not overlap a live allocation. */
bool converter_allocate(struct trace_converter *converter, const struct trace_object *object);
void converter_commit(struct trace_converter *converter, const struct trace_object *memory);
/* For new memory. Past a budget, it leaves that to converter_commit_deferred(). */
void converter_commit_or_defer(struct trace_converter *converter,
                               const struct trace_object *memory);
void converter_commit_deferred(struct trace_converter *converter);
/* Frees the allocation, if there is one. */
void converter_release(struct trace_converter *converter, const struct rmt_state *state,
                       uint64_t size);

/* ---- pages.c -------------------------------------------------------------------------------- */

static inline bool has_page_tables(const struct trace_converter *converter)
{
    return converter->replay->capture->info.process.residency != TRACE_RESIDENCY_ASSUMED;
}

void converter_start_pages(struct trace_converter *converter);
/* After the ledger has it. Past the budget, it leaves that to converter_update_stale_pages(). */
void converter_update_pages(struct trace_converter *converter,
                            const struct trace_page_table *update);
void converter_update_stale_pages(struct trace_converter *converter);
