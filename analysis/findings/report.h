/* The table of findings, and all that they have to say of one capture. */
#pragma once

#include "analysis/report/finding.h"

/* NAME_finding is defined in NAME.c. Figures and facts go in the order of these rows. `stripped`
 * must follow all that look up stacks. */
#define FINDINGS(X) \
    X(peak)         \
    X(whereabouts)  \
    X(vram)         \
    X(spill)        \
    X(heaps)        \
    X(memory_types) \
    X(resources)    \
    X(leaks)        \
    X(growth)       \
    X(freed_rise)   \
    X(repeats)      \
    X(crowds)       \
    X(kinds)        \
    X(failures)     \
    X(residency)    \
    X(groups)       \
    X(allocations)  \
    X(blocks)       \
    X(savings)      \
    X(touch)        \
    X(unbound)      \
    X(churn)        \
    X(overhead)     \
    X(samples)      \
    X(snapshots)    \
    X(stripped)     \
    X(translation)  \
    X(about)

enum finding_id {
#define X(name) FINDING_##name,
    FINDINGS(X)
#undef X
    FINDING_COUNT
};

#define X(name) extern const struct finding name##_finding;
FINDINGS(X)
#undef X

#define MAX_FIGURES 40

/* The figures of all findings make one list, in which each has an index. Past its end this gives
 * NULL. */
const struct figure_type *figure_type_at(size_t index);

size_t figure_type_count(void);

/* The index of a figure that exists. */
size_t figure_index(const char *key);

#define foreach_any_figure_type(type, index)               \
    for (size_t index = 0; figure_type_at(index); index++) \
        for (const struct figure_type *type = figure_type_at(index); type; type = NULL)

/* The same for those of the whole run. */
#define foreach_figure_type(type, index)  \
    foreach_any_figure_type (type, index) \
        if (!(type->traits & FIGURE_BY_KIND))

/* The same for those of them that can be limited. */
#define foreach_limit_type(type, index) \
    foreach_figure_type (type, index)   \
        if (type->help)

/* The sections of all findings, in the order in which they are shown. Past the end it gives
 * NULL. */
const struct section *section_at(size_t place);

#define REPORT_TOP 10 /* Entries in each list, by default. */

struct report_options {
    size_t top;         /* Entries in each list. SIZE_MAX also shows whole stacks. */
    unsigned groupings; /* A bit for each enum grouping. */
    struct breakdown_keys tree;
    size_t lines; /* For the rows of an overview, if the room is limited. Else 0. */
};

/* It must not move while it is open. */
struct report {
    struct analysis analysis;
    char *moment; /* The title of the analysis's, once report_read_at() has found it. */

    /* Private. */
    void *data[FINDING_COUNT];
    struct figure figures[MAX_FIGURES];
};

/* The steps, in order. More consumers may be attached to the analysis before either replay. Those
 * that return -1 leave the reason in the analysis. */
void report_open(struct report *report, const char *path, struct trace_capture *capture,
                 const struct analysis_options *options);
int report_read(struct report *report);
/* In its place, for a report that also shows one moment. NULL is the peak. */
int report_read_at(struct report *report, const char *moment);
int report_explain(struct report *report, bool with_overview);

/* For one who follows a journal with the analysis's consumers, in place of report_read(). Call it
 * with NULL before the ledger changes and before closing, and with the ledger before reading the
 * report. */
void report_follow(struct report *report, struct trace_ledger *ledger);

/* Accepts a zeroed report. */
void report_close(struct report *report);

/* What follows needs only report_read(). */

/* A figure of the whole run. It is measured when it is first asked for. */
const struct figure *report_figure(struct report *report, size_t index);

/* A view for the finding that has this figure, as a limit needs it. */
struct view report_figure_view(struct report *report, size_t index);

/* The faults, else a doubt, else what is absent. For the caller to free. */
char *report_sentence(struct report *report, enum tone *tone);

/* What follows needs report_explain(). */

/* What the findings offer for the first screen, ranked. For the caller to free. */
struct highlights report_highlights(struct report *report);

void report_section(struct report *report, size_t place, const struct report_options *options,
                    struct document *document);

/* Fills in two records, for the caller to clear: that of the capture, and that of the moment. */
void report_facts(struct report *report, const struct report_options *options, struct fact *capture,
                  struct fact *at);
