/* `report --summary` as a web page. Beside the summary it has the reports of the offenders, and
 * for a series the comparison of each capture that rose with the one before. */
#pragma once

#include <stdio.h>

#include "analysis/gate/summary.h"
#include "cli/input/input.h"

/* Adds a row for each capture to the summary, and writes the page. */
void summary_write_page(FILE *stream, struct summary *summary, const struct inputs *inputs,
                        const struct symbol_options *symbols, bool is_series);
