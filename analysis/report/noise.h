/* How far a figure may rise by chance alone, as the `assess` of a figure's type. A few runs do not
 * show that: the next may hold one more texture, or need one more block. */
#pragma once

#include "analysis/report/finding.h"

/* For the bytes of resources: a few of those that come and go while the program runs. A category
 * with under a hundredth of them is minor. */
void assess_used_bytes(const struct view *view, struct figure *figure);

/* For allocated bytes: that, or a block if it is larger. */
void assess_allocated_bytes(const struct view *view, struct figure *figure);
