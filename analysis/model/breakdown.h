/* Where the memory goes: every byte of one or two moments in a tree with labels for people. It is
 * the aggregator's tree, with paths split into folders and the two moments side by side. */
#pragma once

#include "analysis/model/category.h"
#include "base/containers/intern.h"

/* X(constant, name for --tree) */
#define BREAKDOWN_KEYS(X) \
    X(CATEGORY, category) \
    X(NAME, name) X(SITE, site) X(SOURCE, source) X(HEAP, heap) X(FORMAT, format)

enum breakdown_key {
#define X(constant, name) BREAK_BY_##constant,
    BREAKDOWN_KEYS(X)
#undef X
    BREAKDOWN_KEY_COUNT
};

/* Each key at most once. A zeroed one stands for category and then name. */
struct breakdown_keys {
    enum breakdown_key at[BREAKDOWN_KEY_COUNT];
    size_t count;
    bool without_sites; /* Objects without a name then go by their description. */
};

/* Reads "category,name". Returns false if a word is no key, or comes twice. */
bool breakdown_keys_parse(struct breakdown_keys *keys, const char *text);

/* Bytes that the GPU has not touched for a long time. */
struct idle {
    uint64_t bytes;
    uint64_t since; /* The step after the latest one that touched any of them. 0 if none has. */
};

struct branch {
    char *label;
    struct trace_tally sides[2];    /* At the two moments. The count is of the objects. */
    struct idle idle;               /* At the first moment. */
    const struct lifetime *example; /* The largest, of the first moment if that has any. */
    bool is_site;                   /* The label is a path of function names. */
    bool is_description;            /* The label describes objects that have no name. */
    bool is_leaf_of_names;          /* Its objects have one name, or similar ones. */
    struct branch **children;       /* Largest first. */
    size_t count;
};

/* It borrows from the states. */
struct breakdown {
    struct branch allocated;
    struct branch beside; /* Swapchain and driver memory. */

    /* Private. */
    struct interner branches;
};

/* `second` may be NULL. A resource counts as idle if the GPU last touched it more than `idle_steps`
 * before the first moment; with 0 none does. */
struct breakdown *breakdown_make(const struct state *first, const struct state *second,
                                 struct breakdown_keys keys, uint64_t idle_steps);

/* Stands for objects of any moment that belong on the same branches. */
struct breakdown_example {
    struct lifetime row;
    enum category category;
    uint64_t weight; /* It takes the place of their bytes. */
};

/* All the branches that such objects make, under `allocated` and in no order. Sets the last branch
 * of each example in `leaves`. */
struct breakdown *breakdown_of_examples(const struct breakdown_example *examples, size_t count,
                                        struct breakdown_keys keys, const struct branch **leaves);

/* The row counts as idle once work is submitted in a later step than this. 0 if it is in use, or
 * its use is not known. */
uint64_t lifetime_idle_after(const struct lifetime *row, bool by_submits, uint64_t idle_steps);

/* Accepts NULL. */
void breakdown_free(struct breakdown **breakdown);

/* The bytes of each category. */
void breakdown_categories(const struct state *state, uint64_t bytes[CATEGORY_COUNT]);
