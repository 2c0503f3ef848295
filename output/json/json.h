/* Reports, summaries, verdicts and comparisons as JSON. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"
#include "analysis/gate/summary.h"

#define JSON_TOP 1000 /* Entries in each list, by default. */

/* What json/report.schema.json describes. The reports must have been explained. */
void json_write_report(FILE *stream, const struct report *reports, size_t count, size_t top);

/* What json/diff.schema.json describes. `unpaired` are the files of programs on one side only. */
void json_write_diff(FILE *stream, const struct comparison *comparisons, size_t count,
                     char *const *unpaired, size_t unpaired_count, size_t top);

/* The object for one capture, with what identifies it. The caller must put it. */
json_object *json_of_capture(const struct analysis *analysis);

/* What json/summary.schema.json describes. `captures` has one of those objects for each row, by
 * its index. */
void json_write_summary(FILE *stream, const struct summary *summary, json_object *captures);

/* The name of a limit's figure there: "peak_bytes", "leaked_objects". */
struct phrase json_figure_key(const struct limit_type *type);

/* What json/check.schema.json describes. `captures` is an array that the first function fills. */
void json_add_verdict(json_object *captures, const struct verdict *verdict);
void json_write_check(FILE *stream, enum status status, json_object *captures, char *const *errors,
                      size_t error_count);
