/* Reports as one self-contained web page: the sources in page/, with the figures inside as JSON.
 * However large the captures are, the page stays under 10 MB, and says what it left out. */
#pragma once

#include <stdio.h>

#include "cli/analysis/comparison.h"

/* The analyses must have been explained. Replays each capture twice more. Returns false after
 * saying why, with nothing written. Write errors are left in the stream. */
bool html_write_report(FILE *stream, const struct analysis *analyses, size_t count);

void html_write_diff(FILE *stream, const struct comparison *comparisons, size_t count);
