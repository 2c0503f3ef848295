/* Finds which of many address ranges holds an address. A zeroed set is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    uint64_t start, end;
    size_t value;
};

struct spans {
    struct span *at; /* For the owner to free. */
    size_t count;
    bool sorted;
};

void spans_add(struct spans *spans, uint64_t start, uint64_t end, size_t value);

/* Returns NULL if there is none. Of ranges that start together, the lowest value is found. */
const struct span *spans_find(struct spans *spans, uint64_t address);
