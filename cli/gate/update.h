/* `check --update`: has a budget accept these runs. It changes as few values as it can, and nothing
 * else in the file. */
#pragma once

#include "analysis/gate/budget.h"
#include "cli/input/input.h"

/* `path` is that of the budget. Returns the exit status. */
int update_budget(const struct inputs *inputs, struct budget *budget,
                  const struct symbol_options *symbols, const char *path);
