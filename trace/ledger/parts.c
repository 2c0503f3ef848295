/* The sorted list of what an object owns. A sparse resource can have a million ranges, so it is a
 * list of blocks. The key of a block is no more than any in it, and 0 for the first. */
#include <errno.h>

#include "base/containers/sorted.h"
#include "trace/ledger/private.h"

static uint64_t key_of(const struct trace_object *part)
{
    return trace_object_is_range(part) ? part->as.range.resource_offset : part->id;
}

static uint64_t sets_in(const struct trace_object *part)
{
    return part->as.created.kind == TRACE_KIND_DESCRIPTOR_SET ? trace_object_count(part) : 0;
}

/* Takes over `block`, which is NULL if there was no memory for it. */
static int add_block(struct trace_object *owner, size_t index, struct sorted *block)
{
    if (!block)
        return -ENOMEM;
    const struct sorted_entry entry = {index ? block->at[0].key : 0};
    struct sorted *blocks = sorted_try_insert(owner->parts, index, entry);
    if (!blocks) {
        free(block);
        return -ENOMEM;
    }
    blocks->at[index].item = block;
    owner->parts = blocks;
    return 0;
}

static int add_entry(struct trace_object *owner, struct sorted_entry entry)
{
    if (!owner->parts)
        return add_block(owner, 0, sorted_try_insert(NULL, 0, entry));

    const size_t place = sorted_count_up_to(owner->parts, entry.key) - 1;
    struct sorted *block = owner->parts->at[place].item;
    if (block->count == SORTED_SHORT) {
        if (add_block(owner, place + 1, sorted_try_copy_tail(block, SORTED_SHORT / 2)))
            return -ENOMEM;
        block->count = SORTED_SHORT / 2;
        return add_entry(owner, entry);
    }
    const size_t index = sorted_count_up_to(block, entry.key);
    if (index && block->at[index - 1].key == entry.key)
        return -EINVAL;
    if (!(block = sorted_try_insert(block, index, entry)))
        return -ENOMEM;
    owner->parts->at[place].item = block;
    return 0;
}

int parts_add(struct trace_object *owner, struct trace_object *part)
{
    const int result = add_entry(owner, (struct sorted_entry){key_of(part), .item = part});
    if (result)
        return result;
    part->owner = owner;
    owner->set_count += sets_in(part);
    return 0;
}

void parts_remove(struct trace_object *part)
{
    struct trace_object *owner = part->owner;
    const size_t place = sorted_count_up_to(owner->parts, key_of(part)) - 1;
    struct sorted *block = owner->parts->at[place].item;
    part->owner = NULL;
    owner->set_count -= sets_in(part);
    if (!sorted_erase(block, sorted_count_up_to(block, key_of(part)) - 1) &&
        (owner->parts = sorted_erase(owner->parts, place)))
        owner->parts->at[0].key = 0;
}

void parts_clear(struct trace_object *owner)
{
    for (size_t i = 0; owner->parts && i < owner->parts->count; i++)
        free(owner->parts->at[i].item);
    free(owner->parts);
}

struct trace_object *parts_last_up_to(const struct trace_object *owner, uint64_t key)
{
    for (size_t place = owner->parts ? sorted_count_up_to(owner->parts, key) : 0; place--;) {
        const struct sorted *block = owner->parts->at[place].item;
        const size_t count = sorted_count_up_to(block, key);
        if (count)
            return block->at[count - 1].item;
    }
    return NULL;
}

struct trace_object *trace_part_after(const struct trace_object *owner,
                                      const struct trace_object *part)
{
    const struct sorted *blocks = owner->parts;
    const size_t place = part ? sorted_count_up_to(blocks, key_of(part)) - 1 : 0;
    const struct sorted *block = blocks->at[place].item;
    const size_t index = part ? sorted_count_up_to(block, key_of(part)) : 0;
    if (index < block->count)
        return block->at[index].item;
    block = place + 1 < blocks->count ? blocks->at[place + 1].item : NULL;
    return block ? block->at[0].item : NULL;
}
