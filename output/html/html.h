/* Reports as one self-contained web page: the sources in page/, with the figures inside as JSON.
 * However large the captures are, the page stays under 10 MB, and says what it left out. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"
#include "analysis/gate/summary.h"

struct html;

/* `kind` is "report", "diff" or "summary", and so many of those must be added. */
struct html *html_open(const char *kind, size_t parts);

/* Takes a report that is open and not yet read through its two replays, at `moment`. Returns 0, or
 * -1 with the reason in its analysis. */
int html_add_report(struct html *html, struct report *report, const char *moment);

void html_add_comparison(struct html *html, const struct comparison *comparison);

/* The status of all the page's comparisons together, which each banner gives. */
void html_conclude_comparisons(struct html *html, enum status whole);

void html_add_summary(struct html *html, const struct summary *summary);

/* Write errors are left in the stream. */
void html_write(const struct html *html, FILE *stream);

/* Accepts NULL. */
void html_close(struct html *html);
