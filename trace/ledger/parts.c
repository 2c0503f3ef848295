/* The sorted list of what an object owns. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "trace/ledger/private.h"

static uint64_t key_of(const struct trace_object *part)
{
    return trace_object_is_range(part) ? part->as.range.resource_offset : part->id;
}

uint32_t parts_search(const struct trace_object *owner, uint64_t key)
{
    uint32_t low = 0, high = owner->parts ? owner->parts->count : 0;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (key_of(owner->parts->at[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int parts_add(struct trace_object *owner, struct trace_object *part)
{
    struct trace_parts *parts = owner->parts;
    const uint32_t index = parts_search(owner, key_of(part)), count = parts ? parts->count : 0;
    if (index < count && key_of(parts->at[index]) == key_of(part))
        return -EINVAL;
    _Static_assert(sizeof *parts == sizeof *parts->at, "the count takes one element's room");
    if (!(parts = array_try_grow(parts, 1 + count, sizeof *parts->at)))
        return -ENOMEM;
    owner->parts = parts;
    memmove(&parts->at[index + 1], &parts->at[index], (count - index) * sizeof *parts->at);
    parts->at[index] = part;
    parts->count = count + 1;
    part->owner = owner;
    return 0;
}

void parts_remove(struct trace_object *part)
{
    struct trace_object *owner = part->owner;
    struct trace_parts *parts = owner->parts;
    const uint32_t index = parts_search(owner, key_of(part));
    parts->count--;
    memmove(&parts->at[index], &parts->at[index + 1], (parts->count - index) * sizeof *parts->at);
    part->owner = NULL;
    if (!parts->count) {
        free(parts);
        owner->parts = NULL;
    }
}
