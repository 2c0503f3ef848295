/* What accumulates, in words and as facts. */
#pragma once

#include "analysis/model/accumulation.h"
#include "analysis/report/document.h"
#include "analysis/report/facts.h"

/* An entry for one hoard, with `depth` frames of its stack. */
void document_hoard(struct document *document, const struct accumulation *all,
                    const struct hoard *hoard, size_t depth);

/* "run for 1,400 frames" or "visit \"menu#\" 4 times", for one that is undecided. */
struct phrase hoard_what_would_tell(const struct accumulation *all, const struct hoard *hoard);

/* Adds a record to a list. */
void fact_hoard(struct fact *list, const struct accumulation *all, const struct hoard *hoard);

/* A rate as figures have it: rounded up, but not for the error of a division. */
uint64_t whole_rate(double rate);
