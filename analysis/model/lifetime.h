/* One row of the table of lifetimes: an object, over a stretch of the run in which it did not
 * change. lifetimes.h describes the table. */
#pragma once

#include "analysis/model/steps.h"
#include "analysis/symbols/symbols.h"
#include "trace/ledger/ledger.h"

enum role {
    ROLE_ALLOCATION, /* The program's own memory. */
    ROLE_RESOURCE,   /* A buffer, an image, or anything else that lies directly in such memory. */
    ROLE_OTHER, /* Swapchain and driver memory, opaque buffers, and objects that have no memory. */
};

/* Why a row stops describing its object. */
enum row_end {
    ROW_IS_CURRENT,
    ROW_CHANGED,   /* The object was named, bound, mapped or used. Another row goes on from here. */
    ROW_UNBOUND,   /* Its memory was freed first. Another row goes on from here. */
    ROW_DESTROYED, /* The program destroyed it. */
    ROW_LEAKED,    /* Its device was destroyed. */
};

#define POSITION_NEVER UINT64_MAX

/* A position, with the number of frames and of submits before it. */
struct instant {
    uint64_t position, frame, submit;
};

/* What a capture with `use` adds for a buffer or image. */
struct lifetime_use {
    struct trace_object_use seen; /* While it is active, `last` is as of the row's last change. */
    uint64_t born_submit;         /* UINT64_MAX if the object's creation is folded. */
    struct instant ended;         /* When the row ended, or else the end of the run. */
    struct instant idle_from, idle_to; /* Its pause around the peak of used bytes, or zeros. */
};

/* A bound piece of a sparse or disjoint resource has a row of its own, of kind RANGE, with the id
 * of that resource. */
struct lifetime {
    /* The row holds from the position `from` up to, but not, `to`. */
    uint64_t from, to;
    uint64_t id;
    /* Its size. Of a sparse resource, the part that is backed by memory; of an allocation, the part
     * that does not count under another with the same source. */
    uint64_t bytes;
    uint64_t memory;  /* The id of the memory that it (or its first range) lies in, or 0. */
    uint64_t offset;  /* In that memory, or in the last that it had. */
    uint64_t holder;  /* The id of its first owner, else of the last memory it lay in; or 0. */
    const char *name; /* Or NULL. See `named_later`. */
    const struct symbol_stack *stack; /* NULL until lifetime_find_stack(). It may be empty. */
    uint32_t count; /* Of the Vulkan objects that it stands for: nearly always 1. */

    uint8_t role;           /* enum role */
    uint8_t heap;           /* enum trace_heap: its own, or its memory's. */
    uint8_t properties;     /* The first eight of that memory's VkMemoryPropertyFlags. */
    uint8_t end;            /* enum row_end */
    bool placed : 1;        /* It covers `bytes` of its memory, from `offset` on. */
    bool opaque : 1;        /* See trace_object_is_opaque(). Such a buffer is not `placed`. */
    bool lazy : 1;          /* It is, or lies in, lazily allocated memory. */
    bool in_import : 1;     /* It is, or lies in, imported memory. */
    bool in_allocation : 1; /* Its memory is the program's own. */
    bool never_aliased : 1; /* Of an allocation, if that is known: no byte had two resources. */
    bool named_later : 1;   /* The object had no name yet, and `name` is one that it got later. */
    bool is_block : 1;      /* Of an allocation: it has TRACE_FLAG_SHARED by now. */
    bool born_folded : 1;   /* Its creation is in the folded part of the history. */
    bool churned : 1;       /* See life_is_churn(). */
    bool owns_name : 1;     /* Otherwise the name belongs to the ledger. */

    /* With the size and flags that the object has in this row. TRACE_FLAG_SHARED may be late. */
    union trace_creation as;
    uint64_t born;  /* The position of its creation, or the start of a folded history. */
    uint64_t bound; /* The position at which it got its memory. */
    uint64_t time, frame, submit; /* Of its creation. */
    struct step_counts ended;     /* Of an object that was destroyed or has leaked. */
    uint32_t thread, device;
    struct lifetime_use *use;  /* NULL unless it is a buffer or image, and use is recorded. */
    struct contents *contents; /* Of an allocation in a table that follows a replay; else NULL. */
};

/* Makes a row that describes the object as it is now, and that borrows its name. */
void lifetime_init(struct lifetime *row, const struct trace_object *object,
                   const struct trace_ledger *ledger);

/* Brings the row up to date with its object. */
void lifetime_refresh(struct lifetime *row, const struct trace_object *object,
                      const struct trace_ledger *ledger);

/* Gives the row a name of its own, so that it can outlive its object. */
void lifetime_own_name(struct lifetime *row);

/* Gives a row that has no name a copy of one that its object got later. */
void lifetime_name_later(struct lifetime *row, const char *name);

/* A copy that shares nothing with the original. */
struct lifetime lifetime_copy(const struct lifetime *row);

/* Frees what the row owns. Accepts a zeroed row. */
void lifetime_release(struct lifetime *row);

/* NULL unless its pages were watched. In its last row, this is of its whole life. */
static inline const struct trace_object_touch *lifetime_touch(const struct lifetime *row)
{
    return row->use && row->use->seen.touch.pages.precision ? &row->use->seen.touch : NULL;
}

/* Symbols are slow to look up, so a row gets its stack only when something is to be said of it. */
static inline void lifetime_find_stack(struct lifetime *row, const struct trace_ledger *ledger,
                                       struct symbols *symbols)
{
    if (!row->stack)
        row->stack = symbols_stack(symbols, trace_ledger_stack(ledger, row->as.created.stack));
}

/* For a row with its stack: the name by which it is shown, grouped and compared. That is NULL if a
 * translation layer made the name up, and a site says more. */
const char *lifetime_name(const struct lifetime *row);

/* The name that the object had while the row held, or NULL. Patterns are matched against this. */
static inline const char *lifetime_name_then(const struct lifetime *row)
{
    return row->named_later ? NULL : row->name;
}

static inline struct step_counts lifetime_birth(const struct lifetime *row)
{
    return (struct step_counts){row->frame, row->submit};
}

static inline uint32_t lifetime_kind(const struct lifetime *row)
{
    return row->as.created.kind;
}

static inline bool lifetime_has(const struct lifetime *row, unsigned flags)
{
    return row->as.created.flags & flags;
}

static inline bool lifetime_is_image(const struct lifetime *row)
{
    return lifetime_kind(row) == TRACE_KIND_IMAGE ||
           lifetime_kind(row) == TRACE_KIND_SWAPCHAIN_IMAGE;
}

static inline bool lifetime_is_range(const struct lifetime *row)
{
    return lifetime_kind(row) == TRACE_KIND_RANGE;
}

static inline bool lifetime_is_memory(const struct lifetime *row)
{
    return trace_kind_is_memory(lifetime_kind(row));
}

/* Whether it is an allocation that may be the same memory as others. */
static inline bool lifetime_has_source(const struct lifetime *row)
{
    return row->role == ROLE_ALLOCATION && trace_memory_has_source(&row->as.memory);
}

/* As trace_object_counted_size(). */
static inline uint64_t lifetime_counted_size(const struct lifetime *row)
{
    return row->role == ROLE_ALLOCATION ? row->bytes : row->as.created.size;
}

/* Whether it covers bytes of one of the program's allocations, and so counts as used memory. */
static inline bool lifetime_uses_allocation(const struct lifetime *row)
{
    return row->placed && row->in_allocation;
}

/* Whether it is the last row of an allocation, or of something's stay in an allocation. */
static inline bool lifetime_ends_memory_life(const struct lifetime *row)
{
    return row->end != ROW_CHANGED &&
           (row->role == ROLE_ALLOCATION || lifetime_uses_allocation(row));
}

/* Vulkan's usage flags of a buffer or image; else 0. */
static inline uint64_t lifetime_usage(const struct lifetime *row)
{
    if (lifetime_kind(row) == TRACE_KIND_BUFFER)
        return row->as.buffer.usage;
    return lifetime_is_image(row) ? row->as.image.usage : 0;
}

/* The order of lists: the larger first, and then the older. */
static inline bool lifetime_goes_before(const struct lifetime *a, const struct lifetime *b)
{
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->id < b->id;
}

/* What submitted work has done with a buffer or image so far. */
enum use_state {
    USE_NOT_RECORDED, /* The capture has no use, or the object is of another kind. */
    USE_UNKNOWN,
    USE_NOT_YET,
    USE_IDLE,
    USE_ACTIVE,
};

enum use_state lifetime_use_state(const struct lifetime *row);

/* Chooses rows. `data` is whatever was passed along with the filter. */
typedef bool row_filter(const struct lifetime *row, const void *data);

/* These ignore `data`. */
row_filter is_allocation, is_resource, is_allocation_or_resource, is_other_object;
row_filter is_unbound;         /* A resource that has never had memory. */
row_filter is_programs_object; /* The program has to destroy it, or it can pile up in a pool. */
row_filter is_any_object;
