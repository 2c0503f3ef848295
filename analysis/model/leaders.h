/* One bug leaves several piles: an image, its view and its memory. This finds the one that the
 * others follow from. */
#pragma once

#include "analysis/model/piles.h"

/* Sets each `leader`. The piles have their examples and rates, and their lives know them. */
void piles_find_leaders(struct piles *piles);
