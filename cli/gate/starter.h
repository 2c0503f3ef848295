/* `check --init`: a budget that the given captures pass, as a start for one's own. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "cli/input/input.h"

/* Writes it to `path`, which must not exist, or to stdout if that is NULL. Returns the exit status.
 */
int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path);
