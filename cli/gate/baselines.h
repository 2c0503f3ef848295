/* The good captures of --baseline, and which of them go with a capture that has failed. */
#pragma once

#include "analysis/gate/verdict.h"
#include "cli/input/input.h"
#include "cli/options/command.h"

/* Opens those that the arguments name, which may be none. Returns false after saying why. */
bool baselines_open(struct inputs *baselines, const struct arguments *arguments);

/* For a verdict on one of the `judged` inputs: explains each exceeded limit by what differs from
 * the good captures of the same test. Warns if there is none. */
void baselines_explain(const struct inputs *baselines, const struct inputs *judged,
                       const struct input *input, struct verdict *verdict,
                       const struct symbol_options *symbols);
