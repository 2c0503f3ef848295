/* Memory can also accumulate in one object, if the program replaces it by a larger one again and
 * again. Each enlargement is then a generation. */
#pragma once

#include "analysis/model/piles.h"

/* Adds a pile for each such origin. Its example borrows from the sums. */
void enlargements_find(struct piles *piles, const struct life_sums *ended,
                       const struct step_axis *axis);
