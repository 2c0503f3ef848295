/* Which bytes of a resource the recorded run needed, when it needed them, and how sure that is. The
 * patterns are all worked out from this. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/savings/stays.h"

/* X(constant, name in JSON, sureness, whether the bytes may be waste, clause) */
/* clang-format off */
#define CAVEATS(X)                                                                                 \
    X(NONE, NULL, CERTAIN, false, NULL)                                                            \
    X(DESIGN, NULL, POSSIBLE, false, NULL) /* It depends on what the program can change. */        \
    X(MAPPED, "mapped", POSSIBLE, false, "the CPU may use it through a mapping")                   \
    X(ALIAS, "alias", POSSIBLE, false, "another resource may read some of its bytes")              \
    X(RETURNS, "returns", POSSIBLE, false, "it has come back after as long a pause")               \
    X(VIEW, "view", POSSIBLE, false, "another view or input may touch more")                       \
    X(HIDDEN_ALIAS, "unknown_alias", POSSIBLE, true,                                               \
      "it overlaps a resource whose use is unknown")                                               \
    X(PENDING, "pending", POSSIBLE, true, "the capture does not show when its work finished")      \
    X(FOLDED, "folded", POSSIBLE, true, "an alias may have read it in the folded history")         \
    X(COVERED, "covered", WITHHELD, false, "another resource that is read covers the same bytes")  \
    X(READBACK, "readback", WITHHELD, false, "the GPU writes it and the CPU maps it to read it")   \
    X(UNKNOWN, "unknown", WITHHELD, true, "its use is unknown")
/* clang-format on */

enum caveat {
#define X(constant, ...) CAVEAT_##constant,
    CAVEATS(X)
#undef X
    CAVEAT_COUNT
};

extern const struct caveat_type {
    const char *name;
    enum sureness {
        SURENESS_CERTAIN,
        SURENESS_POSSIBLE,
        SURENESS_WITHHELD,
    } sureness;
    bool may_be_waste; /* With a fuller record, the saving could turn out to be certain. */
    const char *clause;
} caveat_types[CAVEAT_COUNT];

#define LONG_FRAMES 10

/* What the patterns need to know of the whole run. */
struct run {
    const struct analysis *analysis;
    bool has_use;          /* Use is recorded, and can be judged. */
    bool by_frames;        /* Evidence counts in frames, or else in submits. */
    uint64_t steps;        /* Of those. */
    uint64_t long_submits; /* So many submits are a long time, even within one frame. */
    struct peak peak;      /* Of used bytes. */
    uint64_t steady;       /* A position, or POSITION_NEVER. */
};

struct run run_of(const struct analysis *analysis, bool has_use);

static inline uint64_t run_step(const struct run *run, struct instant instant)
{
    return run->by_frames ? instant.frame : instant.submit;
}

/* Whether it is longer than a program takes to retire the frames that it has in flight. That does
 * not depend on the length of the run. */
bool run_is_long(const struct run *run, struct instant from, struct instant to);

/* Positions from `from` up to, but not, `to`, at which the GPU did not need a resource. */
struct gap {
    uint64_t from, to;
    bool is_brief;
};

struct need {
    enum need_level {
        NEED_UNRECORDED, /* Nothing below is set. */
        NEED_UNTOUCHED,
        NEED_WRITTEN,
        NEED_READ,
    } level;
    bool is_hidden; /* Work may also use it unseen. The rest is then only what was seen. */
    struct instant born, first, last, ended;
    const struct trace_object_touch *touch; /* NULL unless its pages were watched. */
};

struct need need_of(const struct run *run, const struct stay *stay);

/* Its whole stay, for a resource that is not read. Each of these three returns how sure the gap is,
 * and may leave it empty. */
enum caveat need_gap_throughout(const struct run *run, const struct stay *stay,
                                const struct need *need, struct gap *gap);

/* Before the first use, and after the last has finished, for one that is read. */
enum caveat need_gap_before(const struct run *run, const struct stay *stay, const struct need *need,
                            struct gap *gap);
enum caveat need_gap_after(const struct run *run, const struct stay *stay, const struct need *need,
                           struct gap *gap);

/* Whether no other resource may read its bytes at any time. */
bool need_is_its_own(const struct stay *stay);

/* Whether the CPU maps it, and little else with it, after the GPU has written it. */
bool need_is_readback(const struct stay *stay, const struct need *need);

/* The bytes of a buffer that commands name and that something may have filled. */
uint64_t need_buffer_bytes(const struct lifetime *buffer);

/* The texels of an image, with its samples, that lie in any of the levels in the mask. */
double image_texels(const struct trace_create_image *image, uint32_t levels);

/* The layers of an image that no view in use and no copy from it includes. */
uint64_t need_unused_layers(const struct lifetime *image);

/* Whether it holds what artists made, which another run may show, rather than working data. */
bool lifetime_is_content(const struct lifetime *row);
