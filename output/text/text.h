/* Reports, verdicts, summaries and comparisons in words, for a terminal, Markdown and JUnit. */
#pragma once

#include "analysis/gate/comparison.h"
#include "analysis/gate/summary.h"
#include "output/text/page.h"

/* The program, the GPU and the run, with the warnings. */
void report_heading(struct document *document, const struct report *report);

/* That, the sentence on the run, and the headlines. */
void report_headlines(struct document *document, struct report *report, bool is_terse);

/* For a report that has been explained, each begins with those. The first is one screen, for
 * an empty document. The second has the sections whose bits, by their places, are set. */
void report_screen(struct document *document, struct report *report,
                   const struct report_options *options);
void report_document(struct document *document, struct report *report,
                     const struct report_options *options, uint64_t sections);

#define ALL_SECTIONS UINT64_MAX

/* A headline's figure: as figure_text(), or "none". */
struct phrase headline_text(const struct figure *figure);

/* "pass", "FAIL" or "no verdict" */
const char *status_word(enum status status);

/* A table of the limits, and the culprits of those that are exceeded. With `only_failures`, just
 * the latter. */
void verdict_write(struct page *page, struct verdict *verdict, bool only_failures);

/* "peak is 2 MiB (2,097,152 bytes), over the limit of 1 MiB (1,048,576 bytes)" */
struct phrase describe_excess(const struct check *check);

/* In one line, what keeps the capture from passing; or NULL. For the caller to free. */
char *describe_offence(const struct verdict *verdict);

/* For `report --summary`: the figures of at most `top` captures. */
void summary_document(struct document *document, const struct summary *summary, size_t top,
                      bool markdown);

/* For `check` and `run`: a title and the first few rows; and the list of those that did not
 * pass. */
void summary_title(struct document *document, const struct summary *summary);
void summary_short_table(struct document *document, const struct summary *summary, bool judged);
void summary_offenders(struct document *document, const struct summary *summary, size_t top);

void diff_document(struct document *document, const struct comparison *comparison, size_t top);

/* The rows of those that changed, of `total` comparisons. */
void diff_overview(struct document *document, const struct comparison_row *rows, size_t count,
                   size_t total);
