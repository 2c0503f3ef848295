/* `report --summary`: a row for each of many captures. */
#pragma once

#include "cli/options/command.h"

/* Returns the exit status. */
int report_summarise(const struct arguments *arguments);
