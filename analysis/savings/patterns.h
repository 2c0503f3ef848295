/* The kinds of saving, as the rows of one table. docs/use.md explains each. */
#pragma once

#include "analysis/savings/need.h"
#include "base/text/phrase.h"

enum pattern {
    /* When a resource is needed: */
    PATTERN_NEVER_USED,
    PATTERN_NEVER_READ,
    PATTERN_KEPT,
    PATTERN_NEVER_SAMPLED,
    PATTERN_EARLY,
    PATTERN_IDLE,
    PATTERN_UNTOUCHED,
    PATTERN_UNTOUCHED_SINCE,
    /* Which of its bytes are: */
    PATTERN_PARTLY_USED,
    PATTERN_OVERSIZED,
    PATTERN_UNUSED_STENCIL,
    PATTERN_UNUSED_LAYERS,
    PATTERN_UNUSED_LEVELS,
    PATTERN_TRANSIENT,
    PATTERN_MOSTLY_UNTOUCHED,
    PATTERN_TOP_LEVELS,
    /* The same could take less room, or lie in better memory: */
    PATTERN_UNCOMPRESSED,
    PATTERN_WIDE_DEPTH,
    PATTERN_UNCOMPACTED,
    PATTERN_SYSTEM_MEMORY,
    PATTERN_UNCACHED,
    /* Several resources together: */
    PATTERN_SHAREABLE,
    PATTERN_DUPLICATES,
    PATTERN_STAGING,
    /* Blocks, which blocks.c finds: */
    PATTERN_PINNED,
    PATTERN_EMPTY,
    PATTERN_TINY,
    PATTERN_COUNT
};

/* What a pattern says of one stay: through the gap, it could do with only `kept` bytes. */
struct spare {
    enum caveat caveat;
    struct gap gap;
    uint64_t kept;
    uint64_t kept_at_steady; /* If not 0, it takes the place of `kept` at the steady state. */
    uint64_t number; /* For the evidence. With PATTERN_MOVES, the bytes in the wrong place. */
    const struct lifetime *partner; /* Likewise; or NULL. */
};

/* The numbers of the spares that make one entry. */
struct evidence {
    uint64_t lowest, highest, sum;
    uint64_t bytes;        /* Of their resources. */
    struct phrase partner; /* The first that any had. */
};

typedef void spare_visitor(void *data, enum pattern pattern, const struct stay *stay,
                           const struct spare *spare);

/* For a pattern of several resources. */
struct search {
    const struct run *run;
    const struct stays *stays;
    spare_visitor *visit;
    void *data;
};

enum pattern_trait {
    PATTERN_NEEDS_USE = 1 << 0,
    PATTERN_JUDGES_HIDDEN = 1 << 1, /* It also looks at resources whose use is unknown. */
    PATTERN_OF_BUFFERS = 1 << 2,    /* It looks only at those. */
    PATTERN_OF_IMAGES = 1 << 3,
    PATTERN_SHRINKS = 1 << 4, /* The resource stays, and is smaller. */
    PATTERN_MOVES = 1 << 5,   /* It frees nothing. Its number is the bytes in the wrong place. */
};

extern const struct pattern_type {
    const char *name; /* In JSON. Two rows may share one. */
    unsigned traits;
    /* The rows before PATTERN_SHAREABLE have the first, which leaves the gap empty if the pattern
     * does not apply. Those for several resources have the second. */
    struct spare (*judge)(const struct run *run, const struct stay *stay, const struct need *need);
    void (*search)(const struct search *search);
    struct phrase (*describe)(const struct run *run, const struct evidence *evidence);
    const char *advice;
    const char *advice_for_content; /* If that differs. See lifetime_is_content(). */
} pattern_types[PATTERN_COUNT];

/* Visits every spare of every pattern. */
void patterns_find(const struct search *search);

/* False if no pattern can apply to the row in a capture without use. */
bool patterns_may_apply_without_use(const struct lifetime *row);
