/* Many captures, a row for each: a test suite, or one program over many commits. */
#pragma once

#include "analysis/gate/verdict.h"

/* What a limit measured. */
struct summary_figure {
    bool answered;
    uint64_t least, most; /* They differ if it has only bounds. */
    const char *per;      /* For a rate: "frame" or "submit". */
    bool uneven;
};

/* It outlives its verdict, but borrows from the capture and from what the analysis borrowed. */
struct summary_row {
    const char *name, *path;
    const struct trace_info *info;
    size_t index; /* In the order of adding. */

    bool complete; /* Else the figures are unknown. */
    bool killed;
    bool may_leak; /* Nothing leaked, but something is live on a device that was not destroyed. */
    uint64_t peak, leaked, growth;             /* For ranking. The last two may be lower bounds. */
    struct summary_figure figures[MAX_LIMITS]; /* Only those that the budget limits. */
    enum tone tone;
    char *sentence; /* As report_sentence(), or why there is no verdict. */

    enum status status;
    size_t met, limits;
    char *offence; /* For the caller to set: what was exceeded or had no verdict. Or NULL. */
};

/* A zeroed one is empty. */
struct summary {
    struct summary_row *rows;
    size_t count;
    bool worst_first; /* Else in the order of adding. */
};

/* Returns the new row, which is valid until the next is added. */
struct summary_row *summary_add(struct summary *summary, const struct verdict *verdict);

/* By status if `judged`, else by whether something is amiss; then by growth, leaks and peak. */
void summary_sort(struct summary *summary, bool judged);

/* The figure for the limit with that key; NULL unless it is known exactly. */
const struct summary_figure *summary_figure(const struct summary_row *row, const char *key);

/* How many captures have faults and which, or else that none has. */
struct phrase summary_sentence(const struct summary *summary, enum tone *tone);

/* The length of the folder that all paths start with, to its last slash. */
size_t summary_folder_length(const struct summary *summary);

void summary_free(struct summary *summary);
