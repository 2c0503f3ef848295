/* Phrases and lists of objects that several findings share. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/tree.h"
#include "analysis/report/document.h"

#define STACK_DEPTH 6 /* Frames shown under an entry, unless everything is asked for. */

/* "3 buffers (3.6 KiB)" */
struct phrase tallied(struct trace_tally tally, const char *noun);

/* "2 allocations, 1 image", from tallies by kind. Empty if there are none of the core kinds. */
struct phrase list_kinds(const struct trace_tally *by_kind);

/* "at 1.20 s", with ", frame 71" if the program presents. */
struct phrase when(const struct analysis *analysis, uint64_t time, uint64_t frame);

/* For a capture without stacks: why a site pattern cannot be judged. */
const char *why_no_stacks(const struct analysis *analysis);

/* "heap 1 (VRAM)" */
struct phrase heap_title(const struct trace_heap_totals *heap);

/* For a table's cell. */
struct numeral bytes_or_blank(uint64_t bytes);

/* The title of a column of lifetime_label()s. */
const char *label_title(const struct analysis *analysis);

/* "buffers like \"mesh 1\"", for so many. For the caller to free. */
char *describe_objects(uint64_t count, const struct lifetime *example);

/* "buffers like \"mesh 1\" (each 4 KiB, vertex)", for so many with so many bytes, aliases
 * included. For the caller to free. */
char *describe_origin(struct trace_tally tally, const struct lifetime *example);

/* "2 swapchains, 300 image views": the same as list_kinds() for the program's other kinds. */
struct phrase list_other_kinds(const struct trace_tally *by_kind);

/* Says which objects the last entry stands for, and gives it their stack. A resource and its memory
 * often come from one place, which is then shown once, under the second. */
void document_objects(struct document *document, const struct lifetime *example,
                      struct trace_tally tally, size_t depth);

/* An entry for each group by origin, with `depth` frames of its stack. Frees the groups. */
void document_groups(struct document *document, const struct analysis *analysis,
                     struct groups groups, size_t depth);

/* "and 3 more resources (1 MiB)", for what the list leaves out. */
void document_rest(struct document *document, const struct row_list *list, const char *noun);

static inline struct groups origins_of(const struct state *state, row_filter *filter, size_t limit)
{
    return groups_find(state, filter, NULL, key_by_origin, MOST_BYTES, limit);
}
