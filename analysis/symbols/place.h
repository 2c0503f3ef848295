/* What is known of one address in a binary. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct source_place {
    const char *function, *file; /* Each may be NULL. */
    uint32_t line;
};

#define MAX_INLINE_DEPTH 64

/* Innermost first: each was inlined into the next. */
struct inline_chain {
    struct source_place at[MAX_INLINE_DEPTH];
    size_t count;
};
