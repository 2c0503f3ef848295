#include "cli/symbols/spans.h"

#include <stdlib.h>

#include "cli/util/memory.h"

void spans_add(struct spans *spans, uint64_t start, uint64_t end, size_t value)
{
    /* Linkers move the ranges of code they discard to address 0 or 1. */
    if (start <= 1 || end <= start)
        return;
    *APPEND(spans->at, spans->count) = (struct span){start, end, value};
    spans->sorted = false;
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->value < b->value) - (a->value > b->value);
}

const struct span *spans_find(struct spans *spans, uint64_t address)
{
    size_t low = 0, high = spans->count;

    if (!spans->sorted && spans->count)
        qsort(spans->at, spans->count, sizeof *spans->at, compare_spans);
    spans->sorted = true;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (spans->at[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < spans->at[low - 1].end ? &spans->at[low - 1] : NULL;
}
