/* Whether a file that was named is still the latest capture for its name. */
#pragma once

#include "cli/input/input.h"

/* A process that dies leaves the file as it was: an earlier run, or the first part of its own. This
 * looks at the journals beside the only input, which was opened as `path`, and takes its own
 * journal in its place or marks it as outdated. Returns false after saying why. */
bool stale_consider_journals(struct inputs *inputs, const char *path);

/* A later run may also have found the name taken, and used NAME-PID.rmv. Unless its capture is
 * among the inputs, this says so and marks them as outdated. */
void stale_find_later_runs(struct inputs *inputs);
