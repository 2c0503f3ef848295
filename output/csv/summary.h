/* A summary as comma-separated values. */
#pragma once

#include <stdio.h>

#include "analysis/gate/summary.h"

/* The columns have the names that JSON gives them. An unknown figure is an empty cell. */
void csv_write_summary(FILE *stream, const struct summary *summary);
