/* A history as the lists that page/history.js reads, and what is left out when it does not fit. */
#pragma once

#include "analysis/model/history.h"
#include "output/html/data.h"

/* Writes every stop's figures, and as many versions as there is room for. */
void history_write(struct html *html, const struct history *history,
                   const struct analysis *analysis);
