/* Workflow commands, which GitHub's runner turns into annotations of a pull request. */
#pragma once

#include <stdio.h>

#include "analysis/gate/verdict.h"

/* An error for each limit that is exceeded or has no verdict, on its line of the budget. `budget`
 * is its path in the repository, or NULL. */
void annotations_write(FILE *stream, const struct verdict *verdict, const char *budget);

void annotations_warn(FILE *stream, const char *message, const char *budget);
