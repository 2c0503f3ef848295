#include "trace/rmv/addresses.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "rmt/rmt.h"

#define STEP_BITS 4 /* Sixteen classes to a doubling, so rounding wastes at most a sixteenth. */

struct trace_slab {
    uint64_t start, slot_size;
    struct trace_size_class *class;
    struct trace_slab *next_with_room;
    uint32_t slot_count; /* A power of two. */
    uint32_t free_count;
    uint32_t free_slots[]; /* The last is used first. */
};

/* Rounds *size up to its class, and returns that. */
static unsigned classify(uint64_t *size)
{
    uint64_t last_page = (*size - 1) / RMT_PAGE_BYTES;
    unsigned shift = 63 - __builtin_clzll(last_page | 1u << STEP_BITS) - STEP_BITS;
    uint64_t step = last_page >> shift;

    *size = ((step + 1) << shift) * RMT_PAGE_BYTES;
    return (shift << STEP_BITS) + step;
}

static uint64_t end_of(const struct trace_slab *slab)
{
    return slab->start + slab->slot_count * slab->slot_size;
}

/* Finds the lowest gap of `size` bytes, and the position in `slabs` that goes with it. */
static bool find_gap(const struct trace_address_space *space, uint64_t size, uint64_t *start,
                     size_t *index)
{
    *start = space->start;
    for (*index = 0; *index < space->slab_count; ++*index) {
        if (space->slabs[*index]->start - *start >= size)
            return true;
        *start = end_of(space->slabs[*index]);
    }
    return space->end - *start >= size;
}

/* Bit reversal: the highest slot is used first, then the middle, then the quarters, and so on. */
static void scatter(struct trace_slab *slab)
{
    slab->free_slots[0] = 0;
    for (uint32_t done = 1; done < slab->slot_count; done *= 2) {
        for (uint32_t i = 0; i < done; i++) {
            slab->free_slots[i] *= 2;
            slab->free_slots[done + i] = slab->free_slots[i] + 1;
        }
    }
}

static int add_slab(struct trace_address_space *space, struct trace_size_class *class,
                    uint64_t slot_size)
{
    uint32_t count = UINT32_C(1) << (31 - __builtin_clz(class->live / 4 | 1));
    uint64_t start;
    size_t index;

    if (!find_gap(space, count * slot_size, &start, &index))
        return -ENOSPC;
    struct trace_slab **slabs = array_try_grow(space->slabs, space->slab_count, sizeof *slabs);
    if (!slabs)
        return -ENOMEM;
    space->slabs = slabs;

    struct trace_slab *slab = malloc(sizeof *slab + count * sizeof *slab->free_slots);
    if (!slab)
        return -ENOMEM;
    *slab = (struct trace_slab){start, slot_size, class, NULL, count, count};
    scatter(slab);
    memmove(space->slabs + index + 1, space->slabs + index,
            (space->slab_count++ - index) * sizeof *space->slabs);
    class->with_room = space->slabs[index] = slab;
    return 0;
}

static void remove_slab(struct trace_address_space *space, size_t index)
{
    struct trace_slab *slab = space->slabs[index], **link = &slab->class->with_room;

    while (*link != slab)
        link = &(*link)->next_with_room;
    *link = slab->next_with_room;
    memmove(space->slabs + index, space->slabs + index + 1,
            (--space->slab_count - index) * sizeof *space->slabs);
    free(slab);
}

static size_t find_slab(const struct trace_address_space *space, uint64_t address)
{
    size_t index = 0;

    /* A mask, so that there is no branch to mispredict. */
    for (size_t left = space->slab_count; left > 1; left -= left / 2)
        index += -(size_t)(space->slabs[index + left / 2]->start <= address) & left / 2;
    return index;
}

/* Makes the address that has waited longest free for use. */
static void end_wait(struct trace_address_space *space)
{
    const uint64_t address = space->waiting[space->first_waiting++ % TRACE_ADDRESSES_WAITING];
    const size_t index = find_slab(space, address);
    struct trace_slab *slab = space->slabs[index];

    space->waiting_count--;
    space->held -= slab->slot_size;
    if (!slab->free_count) {
        slab->next_with_room = slab->class->with_room;
        slab->class->with_room = slab;
    }
    slab->free_slots[slab->free_count++] = (address - slab->start) / slab->slot_size;
    slab->class->live--;
    if (slab->free_count == slab->slot_count)
        remove_slab(space, index);
}

int trace_address_take(struct trace_address_space *space, uint64_t size, uint64_t *address)
{
    if (!space->waiting &&
        !(space->waiting = malloc(TRACE_ADDRESSES_WAITING * sizeof *space->waiting)))
        return -ENOMEM;

    struct trace_size_class *class = &space->classes[classify(&size)];
    while (space->waiting_count && space->held + size > space->budget)
        end_wait(space);

    int error = class->with_room ? 0 : add_slab(space, class, size);
    if (error)
        return error;

    struct trace_slab *slab = class->with_room;
    *address = slab->start + slab->free_slots[--slab->free_count] * size;
    if (!slab->free_count)
        class->with_room = slab->next_with_room;
    class->live++;
    space->held += size;
    return 0;
}

void trace_address_release(struct trace_address_space *space, uint64_t address)
{
    if (address < space->start || address >= space->end)
        return;
    space->waiting[(space->first_waiting + space->waiting_count++) % TRACE_ADDRESSES_WAITING] =
        address;
    if (space->waiting_count == TRACE_ADDRESSES_WAITING)
        end_wait(space);
}

void trace_address_space_free(struct trace_address_space *space)
{
    free(space->waiting);
    for (size_t i = 0; i < space->slab_count; i++)
        free(space->slabs[i]);
    free(space->slabs);
}
