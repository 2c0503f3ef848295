/* The views of a comparison. */
#pragma once

#include "cli/analysis/comparison.h"
#include "cli/views/page.h"

/* `top` is the number of gains, and of losses, that are listed. */
void diff_page(struct page *page, const struct comparison *comparison, size_t top);

/* The sentence for a comparison that is judged. */
struct phrase diff_verdict(const struct comparison *comparison);

/* What json/diff.schema.json describes. `unpaired` are the files of programs on one side only. */
void diff_json(FILE *stream, const struct comparison *comparisons, size_t count,
               char *const *unpaired, size_t unpaired_count, size_t top);
