/* Follows the page tables for what was allocated in VRAM and is mapped in system memory. Imported
 * memory is left out, as is the driver's and the swapchain's: nothing says where it should be. */
#pragma once

#include "analysis/model/analysis.h"

/* What a slow access hurts most comes first. */
enum displaced_class {
    DISPLACED_ATTACHMENT,
    DISPLACED_STORAGE,
    DISPLACED_OTHER,
    DISPLACED_MEMORY, /* An allocation, or a buffer that stands for all of one. */
};

/* An object that has had pages in system memory. */
struct displaced {
    struct lifetime row; /* As it was when it was last in system memory. */
    enum displaced_class class;
    uint64_t most_bytes, duration, stays;
    struct trace_place first;

    /* Private. */
    uint64_t bytes, since;
    bool stay_counted;
};

#define DISPLACED_KEPT 10000

struct displacement {
    struct trace_consumer consumer;

    /* After the replay: by class, then by bytes times duration. At most DISPLACED_KEPT. */
    struct displaced *list;
    size_t count;
    struct trace_tally allocations, resources; /* All of them, each with its `most_bytes`. */
    uint64_t most_bytes;                       /* Of allocations, at one time. */
    struct trace_place worst;
    struct trace_tally unmapped; /* Allocations that lived through a submit without any page. */

    /* Private. */
    struct analysis *analysis;
    struct spans memory; /* The live allocations by address. The value is the object. */
    struct map open;     /* struct displaced, by the id of a live object. */
    uint64_t bytes;
    struct trace_place changed;
};

/* For a zeroed one, before the first replay. */
void displacement_attach(struct displacement *displacement, struct analysis *analysis);
void displacement_free(struct displacement *displacement);

const char *displaced_class_name(enum displaced_class class);
