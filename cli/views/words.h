/* Phrases and lists that the pages of report, check and diff share. */
#pragma once

#include "cli/analysis/analysis.h"
#include "cli/views/page.h"

#define STACK_DEPTH 6 /* Frames shown under an entry, unless everything is asked for. */

/* "1 buffer", "1,200 query pools". The noun may be a kind's name. */
struct phrase counted(uint64_t count, const char *noun);

/* "3 buffers (3.6 KiB)" */
struct phrase tallied(struct trace_tally tally, const char *noun);

/* "+1.5 MiB", "-20 B" or "0 B" */
struct phrase signed_bytes(uint64_t old, uint64_t new);

/* "37%", "<1%"; empty if `whole` is 0. */
struct phrase percent(uint64_t part, uint64_t whole);

/* "at 1.20 s", with ", frame 71" if the program presents. */
struct phrase when(const struct analysis *analysis, uint64_t time, uint64_t frame);

/* Joins what is not empty with ", ". */
void phrase_append(struct phrase *list, const char *more);

/* Its name, else its site, else NULL. */
const char *item_label(const struct item *item);

/* An entry for each group by origin, with `depth` frames of its stack. */
void page_groups(struct page *page, const struct analysis *analysis, const struct groups *groups,
                 size_t depth);

/* The chosen items of a state, by origin. */
struct origin_list {
    const struct state *state;
    item_filter *filter;
    const void *data;
    size_t limit, depth;
};

void page_origins(struct page *page, const struct analysis *analysis,
                  const struct origin_list *list);

/* The origins that grow, with the rate of each. */
void page_growing(struct page *page, const struct analysis *analysis, size_t limit, size_t depth);
