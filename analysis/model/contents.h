/* What happens to the bytes of one allocation, beyond the use of each resource in it: who else may
 * read them and when, and for how long they lie empty. The rows of the allocation share it. Each of
 * its lists has at most one entry for a byte, so it does not grow with the run. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/containers/arithmetic.h"
#include "base/containers/spans.h"

/* Why bytes may be needed by something other than the resource that lies in them. Only a
 * capture with use has claims. */
enum claim {
    CLAIM_OPAQUE,        /* A buffer over the whole block is read. */
    CLAIM_HIDDEN_OPAQUE, /* The use of such a buffer is unknown. */
    CLAIM_OPAQUE_WRITER, /* Such a buffer is written, and not read. */
    CLAIM_ALIAS,         /* Two resources that work touches overlap, and one of them is read. */
    CLAIM_HIDDEN_ALIAS,  /* The use of one of them is unknown. */
    CLAIM_HEIR,          /* A later resource is read before it is written. Ends at its bind. */
    CLAIM_MAPPING,       /* They are mapped. Only the end of that is kept. */
    CLAIM_COUNT,
};

/* The times during which nothing is bound into the allocation. */
struct vacancy {
    struct instant since;   /* Of the last, which lasts to its end; or zeros if it ends in use. */
    struct instant last;    /* The length of that one, in frames and submits. */
    struct instant longest; /* The same for the longest. */
    uint64_t latest_bind;   /* A position, or 0. */
};

struct contents *contents_new(struct instant now);

/* Each accepts NULL. */
struct contents *contents_share(struct contents *contents);
void contents_release(struct contents *contents);

/* For the table of lifetimes. A tenant is a resource or range that lies directly in the allocation,
 * with its use up to date. `may_alias` is false if no two tenants have overlapped so far, and
 * `is_mapped` says that all of the allocation is mapped now. */
void contents_note_bind(struct contents *contents, struct instant now);
void contents_note_unbind(struct contents *contents, struct instant now);
void contents_note_use(struct contents *contents, const struct lifetime *tenant, struct span bytes,
                       bool may_alias, bool is_mapped, uint64_t ended);
void contents_note_mapping(struct contents *contents, struct span bytes, uint64_t until);
void contents_note_end(struct contents *contents, struct instant now);

/* How many of some bytes have a claim of one kind that lasts beyond the position `from`, and begins
 * before `to`. Claims on one byte are joined, so they may seem to last longer than they did. */
uint64_t contents_claimed(const struct contents *contents, enum claim claim, struct span bytes,
                          uint64_t from, uint64_t to);

/* The size of the largest mapping. */
uint64_t contents_most_mapped(const struct contents *contents);

const struct vacancy *contents_vacancy(const struct contents *contents);

/* Whether Vulkan lets its bytes mean something to another resource that is later bound to them. */
bool lifetime_can_pass_contents(const struct lifetime *resource);

/* The bytes of its memory that a placed row covers. A faulty program may bind past the end. */
static inline struct span covered_span(uint64_t offset, uint64_t bytes, uint64_t memory_size)
{
    const uint64_t start = smaller(offset, memory_size);
    return (struct span){start, bytes < memory_size - start ? start + bytes : memory_size};
}
