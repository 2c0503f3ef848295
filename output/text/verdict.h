/* A verdict in words, for a terminal and for JUnit alike. */
#pragma once

#include "analysis/gate/verdict.h"
#include "output/text/page.h"

/* A row for each limit, then the culprits of each that is exceeded. */
void verdict_write(struct page *page, const struct verdict *verdict);

/* "peak is 1.20 GiB (1,288,490,189 bytes), over the limit of 1.00 GiB (1,073,741,824 bytes)" */
struct phrase describe_excess(const struct measurement *measurement);
