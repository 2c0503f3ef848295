/* Cells of comma-separated values. */
#pragma once

#include <stdio.h>

/* In quotes, and so that no spreadsheet takes it for a formula. An empty text writes nothing. */
void csv_put_text(FILE *stream, const char *text);
