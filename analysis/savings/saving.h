/* A saving is one change to the program, and what it would gain. docs/use.md explains each. */
#pragma once

#include "analysis/model/state.h"
#include "base/text/phrase.h"

/* X(constant, name in JSON, whether it is certain, advice). The advice is for one object or many.
 */
/* clang-format off */
#define PATTERNS(X)                                                                                \
    X(NEVER_USED, "never_used", true,                                                              \
      "Create only what is needed, when it is first needed.")                                      \
    X(NEVER_READ, "never_read", true,                                                              \
      "Drop both the memory and the work that writes it.")                                         \
    X(KEPT, "kept_after_last_use", true,                                                           \
      "Destroy as soon as that work has finished.")                                                \
    X(EARLY, "created_before_first_use", true,                                                     \
      "Create just before the first use.")                                                         \
    X(ONLY_MAPPED, "never_used", false,                                                            \
      "If the CPU needs that memory, malloc will do.")                                             \
    X(IDLE, "idle_at_peak", false,                                                                 \
      "Free for that stretch, and load again afterwards.")                                         \
    X(SHAREABLE, "could_share", false,                                                             \
      "Bind both to the same memory.")                                                             \
    X(TRANSIENT, "could_be_transient", false,                                                      \
      "On a tiled GPU, use TRANSIENT_ATTACHMENT and lazily allocated memory.")                     \
    X(PINNED, "pinned_blocks", false,                                                              \
      "Give what lives long blocks of its own, or defragment.")                                    \
    X(EMPTY, "empty_blocks", false,                                                                \
      "Free a block once it is empty.")                                                            \
    X(TINY, "tiny_allocations", false,                                                             \
      "Suballocate from larger blocks: drivers round each up, and some allow only 4,096.")         \
    X(UNCOMPRESSED, "uncompressed_textures", false,                                                \
      "If the contents are fixed, use a BC or ASTC format.")
/* clang-format on */

enum pattern {
#define X(constant, name, certain, advice) PATTERN_##constant,
    PATTERNS(X)
#undef X
    PATTERN_COUNT
};

extern const struct pattern_type {
    const char *name;
    bool certain;
    const char *advice;
} pattern_types[PATTERN_COUNT];

struct saving {
    enum pattern pattern;
    uint64_t bytes; /* By how much the peak would fall: of used bytes, or for slack of allocated. */
    uint64_t frees; /* The most that it frees at any one time. */
    struct trace_tally tally;
    const struct lifetime *example; /* The largest. Borrowed. */
    const struct state *state;      /* That it is an example from, or NULL. */
    struct phrase evidence;
};

/* A zeroed one is empty. */
struct savings {
    struct saving *at; /* For the owner to free. */
    size_t count;
};

/* A possible saving is worth the reader's time if it is this share of the peak. */
static inline bool saving_is_worthwhile(uint64_t bytes, uint64_t peak)
{
    return bytes && bytes >= peak / 100;
}

/* The certain ones first, and then the largest. */
void savings_rank(struct savings *savings);
