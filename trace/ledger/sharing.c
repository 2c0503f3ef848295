/* Allocations that are the same memory: imports of one file or of overlapping host memory, and the
 * allocation that was exported as that file. A byte counts under the allocation that starts first,
 * and of those the oldest. That depends only on what is live, so a checkpoint restores it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "trace/ledger/private.h"

struct sharer {
    struct trace_object *object;
    uint64_t reach; /* The furthest end of this one and those before it. */
};

/* The live allocations of one source, by start and then by age. */
struct sharers {
    struct sharer *at;
    size_t count;
};

static struct span span_of(const struct trace_object *object)
{
    return trace_memory_source_span(&object->as.memory);
}

/* The interned source of an allocation, or NULL if no live allocation has it. */
static const char *find_source(const struct trace_ledger *ledger,
                               const struct trace_create_memory *memory)
{
    const struct trace_memory_source source = trace_memory_source(memory);
    return intern_find(&ledger->sources, &source, sizeof source);
}

static struct sharers *sharers_of(const struct trace_ledger *ledger,
                                  const struct trace_object *object)
{
    return intern_value(find_source(ledger, &object->as.memory));
}

/* The index of the object, or the one that it would get. */
static size_t index_of(const struct sharers *sharers, const struct trace_object *object)
{
    const uint64_t start = span_of(object).start;
    size_t low = 0, high = sharers->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct trace_object *other = sharers->at[middle].object;
        const uint64_t other_start = span_of(other).start;
        if (other_start != start ? other_start < start : other->id < object->id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t reach_before(const struct sharers *sharers, size_t index)
{
    return index ? sharers->at[index - 1].reach : 0;
}

static uint64_t bytes_below(const struct trace_object *object, uint64_t reach)
{
    const struct span span = span_of(object);
    return reach <= span.start ? 0 : smaller(reach, span.end) - span.start;
}

static void set_shared(struct trace_ledger *ledger, struct trace_object *object, uint64_t shared)
{
    struct trace_create_memory *memory = &object->as.memory;
    if (shared == memory->shared)
        return;
    ledger->totals.live[TRACE_KIND_ALLOCATION].bytes += memory->shared - shared;
    memory_add_bytes(ledger, memory, memory->shared - shared);
    memory->shared = shared;
    notify(ledger, TRACE_CHANGE_UPDATED, object);
}

/* Brings the allocations from `index` on up to date, after a change just before them. */
static void update_from(struct trace_ledger *ledger, struct sharers *sharers, size_t index)
{
    for (; index < sharers->count; index++) {
        struct sharer *sharer = &sharers->at[index];
        uint64_t reach = reach_before(sharers, index);
        set_shared(ledger, sharer->object, bytes_below(sharer->object, reach));
        memory_raise_peaks(ledger, &sharer->object->as.memory);
        raise_to(&reach, span_of(sharer->object).end);
        if (reach == sharer->reach)
            break;
        sharer->reach = reach;
    }
}

int sharing_add(struct trace_ledger *ledger, struct trace_object *object)
{
    const struct trace_memory_source source = trace_memory_source(&object->as.memory);
    const char *key = intern_try(&ledger->sources, &source, sizeof source, sizeof(struct sharers));
    if (!key)
        return -ENOMEM;
    struct sharers *sharers = intern_value(key);
    const size_t index = index_of(sharers, object);
    struct sharer *at = array_try_grow(sharers->at, sharers->count, sizeof *at);
    if (!at)
        return -ENOMEM;
    sharers->at = at;

    memmove(at + index + 1, at + index, (sharers->count++ - index) * sizeof *at);
    at[index] = (struct sharer){object, reach_before(sharers, index)};
    object->as.memory.shared = bytes_below(object, at[index].reach);
    raise_to(&at[index].reach, span_of(object).end);
    update_from(ledger, sharers, index + 1);
    return 0;
}

void sharing_remove(struct trace_ledger *ledger, const struct trace_object *object)
{
    const char *key = find_source(ledger, &object->as.memory);
    struct sharers *sharers = intern_value(key);
    const size_t index = index_of(sharers, object);
    struct sharer *at = sharers->at;
    memmove(at + index, at + index + 1, (--sharers->count - index) * sizeof *at);
    update_from(ledger, sharers, index);
    if (!sharers->count)
        free(at);
    intern_release(&ledger->sources, key);
}

int sharing_export(struct trace_ledger *ledger, struct trace_object *object,
                   const struct trace_export_memory *export)
{
    struct trace_create_memory memory = object->as.memory;
    if (!export->inode || trace_memory_has_source(&memory))
        return 0;
    memory.file_system = export->file_system;
    memory.inode = export->inode;
    if (find_source(ledger, &memory)) /* The driver keeps several allocations in this file. */
        return 0;
    object->as.memory = memory;
    return sharing_add(ledger, object);
}

struct trace_object *sharing_last_on_device(const struct trace_ledger *ledger,
                                            const struct trace_object *object)
{
    const struct sharers *sharers = sharers_of(ledger, object);
    size_t index = sharers->count - 1;
    while (sharers->at[index].object->device != object->device)
        index--;
    return sharers->at[index].object;
}

void sharing_confine_to_device(struct trace_ledger *ledger, struct trace_object *object)
{
    const struct sharers *sharers = sharers_of(ledger, object);
    size_t index = index_of(sharers, object);
    uint64_t reach = span_of(object).start;
    while (reach_before(sharers, index) > reach) {
        const struct trace_object *other = sharers->at[--index].object;
        if (other->device == object->device)
            raise_to(&reach, span_of(other).end);
    }
    set_shared(ledger, object, bytes_below(object, reach));
}

void sharing_clear(struct trace_ledger *ledger)
{
    const struct trace_object *object;
    for (size_t cursor = 0;
         ledger->sources.by_hash.count && (object = trace_ledger_next(ledger, &cursor));) {
        const char *key =
            trace_object_has_source(object) ? find_source(ledger, &object->as.memory) : NULL;
        if (!key)
            continue;
        struct sharers *sharers = intern_value(key);
        free(sharers->at);
        sharers->at = NULL;
    }
    intern_clear(&ledger->sources);
}
