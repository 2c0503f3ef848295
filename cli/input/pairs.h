/* Which capture of one folder goes with which of another. */
#pragma once

#include "cli/input/input.h"

/* Sets `partners` to an array for each side, for the caller to free, with the partner of each of
 * its captures or NULL. Returns false after saying why if some cannot be told apart. */
bool inputs_pair(const struct inputs sides[2], const struct input **partners[2]);
