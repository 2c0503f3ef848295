#include "analysis/symbols/ranges.h"

#include <stdlib.h>

#include "base/program/memory.h"

void code_ranges_add(struct code_ranges *ranges, uint64_t start, uint64_t end, size_t value)
{
    /* Linkers move the ranges of code they discard to address 0 or 1. */
    if (start <= 1 || end <= start)
        return;
    *APPEND(ranges->at, ranges->count) = (struct code_range){start, end, value};
    ranges->sorted = false;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct code_range *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value < b->value) - (a->value > b->value);
}

const struct code_range *code_ranges_find(struct code_ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;

    if (!ranges->sorted && ranges->count)
        qsort(ranges->at, ranges->count, sizeof *ranges->at, compare_ranges);
    ranges->sorted = true;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (ranges->at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->at[low - 1].end ? &ranges->at[low - 1] : NULL;
}
