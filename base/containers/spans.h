/* Disjoint ranges of numbers, such as addresses, each with a value. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From `start` up to, but not, `end`. The pieces of one that is cut keep `tag` and `value`. */
struct span {
    uint64_t start, end;
    uint64_t tag, value;
};

struct spans {
    void *root;
    size_t count;
};

/* Each replaces or removes what was in the range, and returns false when out of memory. */
bool spans_put(struct spans *spans, struct span span);
bool spans_erase(struct spans *spans, uint64_t start, uint64_t end);

/* Finds the lowest span that reaches into the range, and cuts the copy to it. */
bool spans_first(const struct spans *spans, uint64_t start, uint64_t end, struct span *found);

#define spans_foreach(each, spans, from, to) \
    for (struct span each = {.end = (from)}; spans_first(spans, each.end, to, &each);)

void spans_clear(struct spans *spans);
