/* Reports and comparisons as JSON. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"

#define JSON_TOP 1000 /* Entries in each list, by default. */

/* What json/report.schema.json describes. The reports must have been explained. */
void json_write_report(FILE *stream, const struct report *reports, size_t count, size_t top);

/* What json/diff.schema.json describes. `unpaired` are the files of programs on one side only. */
void json_write_diff(FILE *stream, const struct comparison *comparisons, size_t count,
                     char *const *unpaired, size_t unpaired_count, size_t top);
