/* Allocations for RMV: their addresses, and their pages. */
#include <errno.h>

#include "trace/rmv/tokens.h"

/* Invented addresses lie where no driver puts its own. Those that will never be committed are kept
 * apart, so that they do not spread the others out. */
#define BACKED_START (UINT64_C(16) << 40)
#define UNBACKED_START (UINT64_C(48) << 40)
#define UNBACKED_END (UINT64_C(80) << 40)

/* Live and waiting addresses may add up to this. RMV has room for 64 GiB, and the rest is for gaps
 * and for a program that grows past it. */
#define ADDRESS_BUDGET (UINT64_C(24) << 30)

void converter_set_up_addresses(struct trace_converter *converter)
{
    converter->backed = (struct trace_address_space){BACKED_START, UNBACKED_START, ADDRESS_BUDGET};
    converter->unbacked =
        (struct trace_address_space){UNBACKED_START, UNBACKED_END, ADDRESS_BUDGET};
}

static enum rmt_heap heap_of(const struct trace_object *object)
{
    _Static_assert((int)TRACE_HEAP_NONE == (int)RMT_HEAP_NONE, "the heaps are the same");
    bool known =
        trace_kind_is_memory(object->as.created.kind) && object->as.memory.heap < TRACE_HEAP_NONE;

    return known ? (enum rmt_heap)object->as.memory.heap : RMT_HEAP_NONE;
}

void converter_commit(struct trace_converter *converter, const struct trace_object *memory)
{
    struct rmt_state *state = state_of(converter, memory);

    if (!state->page || state->committed || heap_of(memory) == RMT_HEAP_NONE ||
        has_page_tables(converter))
        return;
    check(converter, rmt_writer_commit(converter->writer, now(converter), address_of(state),
                                       rmt_size_of(memory), heap_of(memory)));
    converter->committed_bytes += rmt_size_of(memory);
    state->committed = true;
}

void converter_commit_or_defer(struct trace_converter *converter, const struct trace_object *memory)
{
    if (converter->committed_bytes < COMMIT_BUDGET)
        converter_commit(converter, memory);
    else
        converter->commits_deferred = true;
}

void converter_commit_deferred(struct trace_converter *converter)
{
    const struct trace_object *object;
    size_t cursor = 0;

    while (converter->commits_deferred &&
           (object = trace_ledger_next(converter->replay->ledger, &cursor)))
        converter_commit(converter, object);
    converter->commits_deferred = false;
    converter_update_stale_pages(converter);
}

static bool allocate_at(struct trace_converter *converter, const struct trace_object *object,
                        uint64_t address)
{
    const struct trace_created *created = &object->as.created;
    enum rmt_heap heap = heap_of(object);
    struct rmt_token token;

    token.virtual_allocate = (struct rmt_virtual_allocate){
        .address = address,
        .size = created->size,
        .heaps = {heap, heap, heap, heap},
        .heap_count = heap != RMT_HEAP_NONE,
        .owner = is_drivers(object) ? RMT_OWNER_CLIENT_DRIVER : RMT_OWNER_APPLICATION,
        .external = created->flags & TRACE_FLAG_IMPORTED,
    };
    if (put(converter, RMT_TOKEN_VIRTUAL_ALLOCATE, &token))
        return false;
    state_of(converter, object)->page = address / RMT_PAGE_BYTES;
    return true;
}

bool converter_allocate(struct trace_converter *converter, const struct trace_object *object)
{
    uint64_t address = object->as.created.address & RMT_ADDRESS_MASK;
    bool usable = address && address % RMT_PAGE_BYTES == 0 &&
                  (address + rmt_size_of(object) <= BACKED_START || address >= UNBACKED_END);

    if (usable && allocate_at(converter, object, address))
        return true;

    struct trace_address_space *space =
        heap_of(object) == RMT_HEAP_NONE ? &converter->unbacked : &converter->backed;
    int error = trace_address_take(space, rmt_size_of(object), &address);
    if (!error && allocate_at(converter, object, address))
        return true;
    if (!error)
        trace_address_release(space, address);
    else if (error != -ENOSPC)
        check(converter, error);
    return false;
}

void converter_release(struct trace_converter *converter, const struct rmt_state *state,
                       uint64_t size)
{
    uint64_t address = address_of(state);

    if (!address)
        return;
    if (state->committed)
        check(converter,
              rmt_writer_commit(converter->writer, now(converter), address, size, RMT_HEAP_NONE));
    PUT(converter, VIRTUAL_FREE, virtual_free, address);
    trace_address_release(address < UNBACKED_START ? &converter->backed : &converter->unbacked,
                          address);
}
