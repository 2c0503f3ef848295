/* A program may fill its slots in one place, and replace what is in them from another. The second
 * then seems to make objects that stay, while those of the first go one by one. */
#pragma once

#include "analysis/model/lives.h"

/* Sets `replaces` in the lives of such a second stack. */
void replacements_mark(struct lives *lives);
