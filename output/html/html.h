/* Reports as one self-contained web page: the sources in page/, with their data inside. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"
#include "analysis/gate/rises.h"
#include "analysis/gate/summary.h"

struct html;

/* `kind` is "report", "diff" or "summary". Its `reports` share the room that a page has for
 * histories. */
struct html *html_open(const char *kind, size_t reports);

/* The number of parts so far, which is the index of the next. Each html_add_ function adds one. */
size_t html_part_count(const struct html *html);

/* Takes a report after report_read_at(). Returns 0, or -1 with the reason in its analysis and
 * nothing added. */
int html_add_report(struct html *html, struct report *report);

/* The comparison is of the two reports, and may have been broken down. */
void html_add_comparison(struct html *html, const struct comparison *comparison, struct report *old,
                         struct report *new);

/* For a capture of which there is nothing to show but why. `status` is what it means for the
 * whole. */
void html_add_absence(struct html *html, const char *name, const char *path, const char *reason,
                      enum status status);

/* The status of all the page's comparisons together. */
void html_conclude_comparisons(struct html *html, enum status whole, bool judged);

/* The parts that say more of one capture of a summary. */
struct summary_links {
    size_t report, comparison; /* Or SIZE_MAX. The second is with the capture before it. */
};

/* The courses and the links are in the order in which the rows were added. Those of a series have
 * been judged. */
void html_add_summary(struct html *html, const struct summary *summary,
                      const struct courses *courses, const struct summary_links *links);

/* Write errors are left in the stream. */
void html_write(const struct html *html, FILE *stream);

/* Accepts NULL. */
void html_close(struct html *html);
