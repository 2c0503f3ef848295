/* Reports on the command's inputs, with progress and errors on stderr. */
#pragma once

#include "analysis/findings/report.h"
#include "cli/input/input.h"
#include "output/html/html.h"

/* As report_open(). The input is loaded until the report is closed. If it cannot be, reading the
 * report fails. */
void input_open_report(struct report *report, struct input *input,
                       const struct symbol_options *symbols);

/* For analysis_options: a line that shows how far a replay has come, if stderr is a terminal. */
void progress_show(const char *verb, uint64_t done, uint64_t total);

/* Has a page say which files could not be opened, and why. */
void add_unreadable_inputs(struct html *html, const struct inputs *inputs);
