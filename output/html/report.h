/* The two large parts of a report's page, in history.c and findings.c. */
#pragma once

#include "analysis/model/history.h"
#include "output/html/data.h"

/* Writes every stop's figures, and as many versions as there is room for. */
void history_write(struct html *html, const struct history *history,
                   const struct analysis *analysis);

/* The report must have been explained. */
void findings_write(struct html *html, struct report *report);
