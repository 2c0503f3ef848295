/* Measures allocations that are the same memory, such as two imports of one dma-buf. Each counts
 * the part of it that the ledger gives it, and that part is used by the resources of all. */
#pragma once

#include "analysis/model/layout.h"

/* The layouts of one state whose memory has a source. */
struct sharing {
    struct layout **at; /* By source, start and age. For the caller to free. */
    size_t count;
    bool are_leaks;
};

struct sharing sharing_find(struct layout *layouts, size_t count, bool are_leaks);

/* Replaces the occupancy that layout_measure() gave each of them. */
void sharing_measure(const struct sharing *sharing);

/* The bytes of the chosen allocations, each byte once. Unlike the sum of their `bytes`, that
 * includes what they share with allocations that are not chosen. */
uint64_t sharing_chosen_bytes(const struct sharing *sharing, row_filter *filter, const void *data);
