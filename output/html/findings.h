/* The findings, as page/summary.js and page/sections.js show them. */
#pragma once

#include "output/html/data.h"

/* The report must have been explained. */
void findings_write(struct html *html, const struct report *report);
