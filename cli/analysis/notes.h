/* The sentences that say what a capture lacks and what is assumed. For analysis.c. */
#pragma once

#include "cli/analysis/analysis.h"

void analysis_write_notes(struct analysis *analysis);
