/* The parts of a run that a budget can limit by name: categories, sorts of memory, and kinds of
 * object. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/text/phrase.h"

enum part_type {
    PART_NONE,
    PART_CATEGORY, /* The value is an enum category. */
    PART_MEMORY,   /* The resources in memory types of one sort. */
    PART_KIND,     /* The value is an enum trace_kind. */
    PART_TYPE_COUNT,
};

struct part {
    enum part_type type;
    unsigned value;
};

/* Walks through all of them. Start with a zeroed part; false ends the walk. */
bool part_next(struct part *part);

/* "textures", "uncached" or "command-buffers" */
struct phrase part_name(struct part part);

static inline bool parts_are_equal(struct part a, struct part b)
{
    return a.type == b.type && a.value == b.value;
}

/* Whether it is of memory that lies beside the program's allocations, and so has no resources. */
bool part_is_beside(struct part part);

/* Whether the part is a sort of memory that the GPU has, beside others. */
bool part_is_offered(struct part part, const struct trace_memory *memory);

/* `vagueness` is as in a state. */
bool part_includes(struct part part, const struct lifetime *row, int64_t vagueness);
