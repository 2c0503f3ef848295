/* Explains each failure of a verdict by what differs from good captures. */
#pragma once

#include "analysis/gate/verdict.h"

struct baseline;

/* For a verdict with an exceeded limit, which must outlive it. */
struct baseline *baseline_open(struct verdict *failed);

/* Adds a good capture, judged by the same budget. Returns -1 if it cannot be read. */
int baseline_add(struct baseline *baseline, struct verdict *good);

/* Replaces the culprits of each failure by what it has more of than every good capture. */
void baseline_close(struct baseline **baseline);

/* What tells an object's origin from others in a way that holds from build to build. `has_stacks`
 * says that all captures which are compared have them. For the caller to free. */
char *lasting_label(const struct lifetime *row, bool has_stacks);
