/* A verdict in words, for a terminal and for JUnit alike. */
#pragma once

#include "cli/gate/verdict.h"
#include "cli/views/page.h"

/* A row for each limit, then the culprits of each that is exceeded. */
void verdict_page(struct page *page, const struct verdict *verdict);

/* "peak is 1.20 GiB (1,288,490,189 bytes), over the limit of 1.00 GiB (1,073,741,824 bytes)" */
struct phrase finding_excess(const struct verdict *verdict, const struct finding *finding);

void finding_culprits(struct page *page, const struct verdict *verdict,
                      const struct finding *finding);
