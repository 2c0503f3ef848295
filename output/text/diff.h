/* A comparison as a document, for text and Markdown. */
#pragma once

#include "analysis/gate/comparison.h"

/* `top` is the number of gains, and of losses, that are listed. */
void diff_document(struct document *document, const struct comparison *comparison, size_t top);
