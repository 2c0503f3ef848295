/* `check --init`: a first budget, from one or more runs of one or more tests. The captures are
 * judged by a probe, a budget with every limit that there is, and each of its lines is then kept
 * or dropped by the traits of its figure. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "cli/input/input.h"

/* Writes a budget that the captures pass to `path`, which must not exist, or to stdout if that is
 * NULL. Returns the exit status. */
int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path);
