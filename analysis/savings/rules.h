/* The functions in the table of patterns. */
#pragma once

#include "analysis/savings/patterns.h"

typedef struct spare rule(const struct run *run, const struct stay *stay, const struct need *need);

/* by_time.c */
rule judge_never_used, judge_never_read, judge_kept, judge_never_sampled, judge_early, judge_idle;

/* by_size.c */
rule judge_partly_used, judge_oversized, judge_stencil, judge_layers, judge_levels, judge_transient;
rule judge_uncompressed, judge_wide_depth, judge_uncompacted;

/* by_touch.c */
rule judge_untouched, judge_untouched_since, judge_mostly_untouched, judge_top_levels;

/* by_place.c */
rule judge_system_memory, judge_uncached;

/* together.c */
void search_shareable(const struct search *search);
void search_duplicates(const struct search *search);
void search_staging(const struct search *search);

/* A program may have a resource for each, and use that only in every so many frames. */
#define MOST_FRAMES_IN_FLIGHT 4

#define SMALLEST_DUPLICATE (16 << 10)

#define NO_SPARE ((struct spare){0})

/* For its whole stay, if the program allows it. */
static inline struct spare spare_beyond(const struct stay *stay, uint64_t kept, uint64_t number)
{
    return (struct spare){CAVEAT_DESIGN, {stay->row->bound, stay->row->to}, kept, .number = number};
}

static inline bool is_transfer_buffer(const struct lifetime *row)
{
    const uint64_t transfer = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const uint64_t others = ~(transfer | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    return lifetime_kind(row) == TRACE_KIND_BUFFER && row->as.buffer.usage & transfer &&
           !(row->as.buffer.usage & others);
}
