/* Cells of comma-separated values. */
#pragma once

#include "base/program/bytes.h"

/* In quotes, and so that no spreadsheet takes it for a formula. An empty text writes nothing. */
void csv_put_text(struct bytes *out, const char *text);
