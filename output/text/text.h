/* Verdicts and comparisons in words, for a terminal, Markdown and JUnit. */
#pragma once

#include "analysis/gate/comparison.h"
#include "analysis/gate/verdict.h"
#include "output/text/page.h"

/* Verdicts and comparisons in words, for a terminal, Markdown and JUnit. */
void verdict_write(struct page *page, const struct verdict *verdict);

/* Verdicts and comparisons in words, for a terminal, Markdown and JUnit. */
struct phrase describe_excess(const struct measurement *measurement);

/* Verdicts and comparisons in words, for a terminal, Markdown and JUnit. */
void diff_document(struct document *document, const struct comparison *comparison, size_t top);
