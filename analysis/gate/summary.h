/* Many captures, a row for each: a test suite, or one program over many commits. */
#pragma once

#include "analysis/gate/verdict.h"
#include "analysis/model/provenance.h"

/* It outlives its report, but borrows the capture, the name and the path. */
struct summary_row {
    struct identity identity;
    const char *name; /* Never empty. */
    size_t index;     /* In the order of adding. */

    bool complete;          /* Otherwise the figures are unknown. */
    struct figure *figures; /* By index, and without their texts. See summary_figure(). */
    enum tone tone;
    char *sentence; /* As report_sentence(), or why there is no verdict. */

    /* From summary_set_verdict(). */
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

enum summary_detail {
    SUMMARY_COLUMNS, /* The figures with FIGURE_SUMMARY. */
    SUMMARY_LIMITS,  /* All that can be limited. */
};

/* For a report after report_read(), whether or not that failed. Returns the new row, which is valid
 * until the next is added. */
struct summary_row *summary_add(struct summary *summary, struct report *report,
                                enum summary_detail detail);

void summary_set_verdict(struct summary_row *row, const struct verdict *verdict);

/* A figure that the row was not given is unknown. */
static inline const struct figure *summary_figure(const struct summary_row *row, size_t index)
{
    return &row->figures[index];
}

/* The one by which rows are compared with each other. */
const struct figure *summary_peak(const struct summary_row *row);

/* Whether a table of plain numbers may give the figure's value: it is exact, or else it proves a
 * fault. */
bool summary_gives_value(const struct figure *figure);

/* "frame" or "submit" if the row states a rate, else NULL. */
const char *summary_step(const struct summary_row *row);

/* By status if `judged`, else by whether something is amiss; then by growth, leaks and peak. */
void summary_sort(struct summary *summary, bool judged);

/* How many captures have faults and which, or else that none has. */
struct phrase summary_sentence(const struct summary *summary, enum tone *tone);

/* "3 captures", and whether they are from a simulated GPU. */
struct phrase summary_captures(const struct summary *summary);

/* The length of the folder that all paths start with, to its last slash. */
size_t summary_folder_length(const struct summary *summary);

void summary_free(struct summary *summary);
