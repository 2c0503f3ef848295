/* What was alive at one moment: a copy of a ledger that outlives it, with creation stacks resolved
 * and the layout of every allocation worked out. */
#pragma once

#include <obstack.h>

#include "analysis/symbols/symbols.h"
#include "base/text/phrase.h"
#include "trace/ledger/ledger.h"

enum role {
    ROLE_ALLOCATION, /* The program's own memory. */
    ROLE_RESOURCE,   /* A buffer, an image, or anything else that lies directly in such memory. */
    ROLE_APART, /* Swapchain and driver memory, opaque buffers, and objects that have no memory. */
};

/* A resource, or one range of it, inside memory. */
struct placement {
    const struct item *resource;
    uint64_t offset, size;
    bool aliased; /* It shares bytes with another. */
};

/* How memory is filled. The rest of `size` is slack, which includes alignment padding. */
struct occupancy {
    uint64_t size;
    uint64_t used;        /* Covered by at least one resource. */
    uint64_t opaque;      /* Covered only by an opaque buffer, which has no placement. */
    uint64_t aliased;     /* Covered by several. */
    uint64_t largest_gap; /* In a sum of occupancies, the sum of each one's largest. */
    uint64_t gaps;
};

struct layout {
    struct occupancy occupancy;
    size_t count;
    struct placement *at; /* By offset. */
};

/* What submitted work has done with a buffer or image so far. */
struct item_use {
    enum item_use_state {
        USE_NOT_RECORDED, /* The capture has no use, or the item is of another kind. */
        USE_UNKNOWN,
        USE_NOT_YET,
        USE_IDLE, /* Since `last_frame` and `last_submit`. */
        USE_ACTIVE,
    } state;
    uint16_t how, unknown; /* As in struct trace_object_use. */
    uint64_t last_frame, last_submit;
};

struct item {
    union trace_fields as; /* The event that created it, with the flags it has now. */
    uint64_t id, time, frame;
    /* Its size; of a sparse resource, what is backed by memory. */
    uint64_t bytes;
    uint64_t count;   /* Of the Vulkan objects that it stands for: nearly always 1. */
    const char *name; /* Or NULL. */
    const struct symbol_stack *stack; /* Never NULL, but may be empty. */
    const struct item *memory;        /* What it (or its first range) lies in, or NULL. */
    uint64_t offset;                  /* In `memory`. */
    struct layout *layout;            /* Of memory of any kind; otherwise NULL. */
    struct item_use use;
    uint32_t thread, device;
    enum role role;
    enum trace_heap heap; /* Its own or its memory's. */
    bool opaque;          /* See trace_object_is_opaque(). */
    bool lazy;            /* It is, or lies in, lazily allocated memory. */
};

struct state {
    struct trace_totals totals; /* totals.now is the moment. */
    struct trace_memory memory;
    struct item *items; /* Live and leaked: memory of any kind, then the rest. */
    size_t count, memory_count;
    uint64_t live_bytes, leaked_bytes;                /* As state_counted_bytes() counts them. */
    struct trace_tally never_bound[TRACE_CORE_KINDS]; /* So far, destroyed or not. */

    /* Of live objects only: */
    struct occupancy heaps[TRACE_HEAP_COUNT], occupancy; /* Allocations, by heap and in all. */
    struct occupancy vulkan_heaps[TRACE_MAX_VULKAN_HEAPS];
    struct trace_tally resources;
    struct trace_tally unbound;  /* Buffers and images that have never had memory. */
    struct trace_tally imported; /* Allocations. */
    struct trace_tally lazy;     /* Allocations. */
    struct trace_tally empty;    /* Allocations with nothing in them. */

    /* Private. */
    uint64_t changed_at; /* As in the ledger. */
    struct obstack names;
    bool borrows;
};

#define state_foreach(item, state) \
    for (const struct item *item = (state)->items; item < (state)->items + (state)->count; item++)
#define state_foreach_memory(item, state)                                                         \
    for (const struct item *item = (state)->items; item < (state)->items + (state)->memory_count; \
         item++)

/* One object by itself: `name` is borrowed from it, and `memory` and `layout` are NULL. */
struct item item_of(const struct trace_object *object, const struct trace_ledger *ledger,
                    struct symbols *symbols);
struct item_use item_use_of(const struct trace_object *object, const struct trace_ledger *ledger);

/* `symbols` must outlive the state. */
struct state *state_take(const struct trace_ledger *ledger, struct symbols *symbols);

/* The same without a copy, if another state of that capture has the same objects; or NULL. The
 * peak, the failure and the end of a scene that runs out of memory usually do. `other` must outlive
 * it. */
struct state *state_borrow(const struct trace_ledger *ledger, const struct state *other);

/* Accepts NULL. */
void state_free(struct state **state);

/* Chooses items. `data` is whatever was passed along with the filter. */
typedef bool item_filter(const struct item *item, const void *data);

/* All but the last leave out ROLE_APART, and ignore `data`. */
item_filter item_is_live, item_is_leaked, item_is_live_allocation, item_is_live_resource,
    item_is_unbound, item_is_live_apart;

/* Objects of every kind that the program has to destroy, or that can pile up in a pool. */
item_filter item_is_live_object, item_is_leaked_object;

struct item_list {
    const struct item **at; /* Largest first, then oldest first. For the caller to free. */
    size_t count;
    struct trace_tally all; /* What the filter chose, listed or not. */
};

/* The `limit` largest of the chosen items. */
struct item_list state_largest(const struct state *state, item_filter *filter, const void *data,
                               size_t limit);

/* Bytes as limits count them: the chosen allocations, plus the chosen buffers and images whose
 * memory is not itself chosen. */
uint64_t state_counted_bytes(const struct state *state, item_filter *filter, const void *data);

static inline uint64_t occupancy_slack(const struct occupancy *occupancy)
{
    return occupancy->size - occupancy->used - occupancy->opaque;
}

/* From 0 to 1: the share of unused bytes that lie outside the largest gap. */
double occupancy_fragmentation(const struct occupancy *occupancy);

static inline uint32_t item_kind(const struct item *item)
{
    return item->as.created.kind;
}

static inline bool item_has(const struct item *item, unsigned flag)
{
    return item->as.created.flags & flag;
}

static inline bool item_is_image(const struct item *item)
{
    return item_kind(item) == TRACE_KIND_IMAGE || item_kind(item) == TRACE_KIND_SWAPCHAIN_IMAGE;
}

/* Vulkan's usage flags of a buffer or image; else 0. */
static inline uint64_t item_usage(const struct item *item)
{
    if (item_kind(item) == TRACE_KIND_BUFFER)
        return item->as.create_buffer.usage;
    return item_is_image(item) ? item->as.create_image.usage : 0;
}

/* The order of lists: larger, or else older. */
static inline bool item_goes_before(const struct item *a, const struct item *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->id < b->id;
}

/* A static name such as "R8G8B8A8_SRGB", or NULL for what has no format. */
const char *item_format(const struct item *item);

/* The kind, or for another producer's object RMT's name for its type. Static. */
const char *item_kind_name(const struct item *item);

struct flag_name {
    unsigned flag;
    const char *name; /* NULL ends the list. */
};

/* The flags that are worth showing. */
extern const struct flag_name item_flag_names[];

/* "unknown", "not_yet", "idle" or "active"; else empty. */
const char *item_use_state_name(enum item_use_state state);

/* "in use", "not yet", "unknown", or when it was last used: "frame 12", or with `by_submits`
 * "submit 12". Empty if use is not recorded. */
struct phrase item_describe_use(const struct item *item, bool by_submits);

/* What tells it from others of its kind: "800x600 B8G8R8A8_UNORM, 4 mips", "vertex, index" or
 * "dedicated, mapped". May be empty. */
struct phrase item_describe(const struct item *item);
