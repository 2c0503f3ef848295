/* Invents addresses for allocations, as RMV needs them to be.
 *
 * RMV's page table takes 64 GiB of addresses over a whole capture, so they must be dense and used
 * again. It keeps live allocations in an unbalanced tree, so they must not steadily ascend.
 * But it finds a resource's history by address, so a released one waits in a queue for as long as
 * there are addresses to spare.
 *
 * Sizes are rounded to classes. A class takes slabs in the lowest gap that fits, each with a slot
 * for every fourth allocation it already has, so slabs stay few. A slab's slots are used in an
 * order that balances the tree, and an empty slab is given back. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TRACE_ADDRESS_CLASSES 352 /* Enough for RMT's largest allocation. */
#define TRACE_ADDRESSES_WAITING 65536

/* Set `start`, `end` and `budget`, and zero the rest. */
struct trace_address_space {
    uint64_t start, end;
    uint64_t budget;   /* Addresses stop waiting when `held` would be more than this. */
    uint64_t held;     /* The bytes that are in use or waiting. */
    uint64_t *waiting; /* A ring of released addresses. */
    size_t first_waiting, waiting_count;
    struct trace_slab **slabs; /* By address. */
    size_t slab_count;
    struct trace_size_class {
        struct trace_slab *with_room;
        uint32_t live;
    } classes[TRACE_ADDRESS_CLASSES];
};

/* `size` is from 1 byte to 64 GiB. Returns 0 with a page-aligned address, -ENOSPC or -ENOMEM. */
int trace_address_take(struct trace_address_space *space, uint64_t size, uint64_t *address);

/* An address outside the space is ignored. */
void trace_address_release(struct trace_address_space *space, uint64_t address);

void trace_address_space_free(struct trace_address_space *space);
