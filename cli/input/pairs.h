/* Which capture of one folder goes with which of another. */
#pragma once

#include "cli/input/input.h"

/* Sets `partners` to an array for each side, for the caller to free, with the partner of each of
 * its captures or NULL. Returns false after saying why if some cannot be told apart. */
bool inputs_pair(const struct inputs sides[2], const struct input **partners[2]);

/* Finds the `others` that are runs of the same test as `input`, which is one of `own`, by the first
 * way of pairing that gives any. Returns how many, up to `most`. */
size_t inputs_find_like(const struct inputs *others, const struct inputs *own,
                        const struct input *input, const struct input **found, size_t most);
