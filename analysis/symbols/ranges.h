/* Finds which of many address ranges holds an address. A zeroed set is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct code_range {
    uint64_t start, end;
    size_t value;
};

struct code_ranges {
    struct code_range *at; /* For the owner to free. */
    size_t count;
    bool sorted;
};

void code_ranges_add(struct code_ranges *ranges, uint64_t start, uint64_t end, size_t value);

/* Returns NULL if there is none. Of ranges that start together, the lowest value is found. */
const struct code_range *code_ranges_find(struct code_ranges *ranges, uint64_t address);
