/* Reports, summaries, verdicts and comparisons as JSON, which the schemas in the top-level json/
 * describe. A field that has been released is never renamed or removed.
 *
 * Each document has one long list, with an entry for each capture or pair. Entries are written one
 * at a time, so that no capture has to stay open. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"
#include "analysis/gate/summary.h"

#define JSON_TOP 1000 /* Entries in each list, by default. */

/* Set `stream`, and leave the rest zero. */
struct json_list {
    FILE *stream;
    size_t count;
};

/* The report must have been explained. At least one must be added. */
void json_add_report(struct json_list *list, struct report *report,
                     const struct report_options *options);
void json_finish_report(struct json_list *list);

/* The same for a diff. `unpaired` are the files of programs on one side only. */
void json_add_comparison(struct json_list *list, const struct comparison *comparison, size_t top);
void json_finish_diff(struct json_list *list, char *const *unpaired, size_t unpaired_count);

/* A check starts with its verdict on the whole. So its list is first written to a stream in memory,
 * and `captures` is the text of that. */
void json_add_verdict(struct json_list *list, const struct verdict *verdict);
void json_write_check(FILE *stream, enum status status, const char *captures, char *const *errors,
                      size_t error_count, char *const *warnings, size_t warning_count);

void json_write_summary(FILE *stream, const struct summary *summary);

/* The name of a figure as a plain number: "peak_bytes", "leaked_objects". */
struct phrase json_figure_key(const char *key, enum amount_form form);
