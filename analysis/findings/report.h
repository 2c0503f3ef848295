/* The table of findings, and all that they have to say of one capture. */
#pragma once

#include "analysis/report/finding.h"

/* X(name, place of its section). NAME_finding is defined in NAME.c. Headlines, limits and the
 * totals of a comparison go in the order of the rows; sections go in that of the numbers. */
#define FINDINGS(X)      \
    X(peak, 0)           \
    X(heaps, 50)         \
    X(vulkan_heaps, 48)  \
    X(memory_types, 52)  \
    X(resources, 40)     \
    X(leaks, 10)         \
    X(object_leaks, 15)  \
    X(live, 80)          \
    X(growth, 20)        \
    X(object_growth, 22) \
    X(undone, 95)        \
    X(failures, 30)      \
    X(full_heap, 31)     \
    X(residency, 32)     \
    X(groups, 60)        \
    X(allocations, 70)   \
    X(blocks, 35)        \
    X(savings, 5)        \
    X(unbound, 90)       \
    X(churn, 100)        \
    X(overhead, 110)     \
    X(samples, 120)      \
    X(snapshots, 130)    \
    X(stripped, 135)     \
    X(translation, 133)  \
    X(about, 140)

enum finding_id {
#define X(name, place) FINDING_##name,
    FINDINGS(X)
#undef X
    FINDING_COUNT
};

#define X(name, place) extern const struct finding name##_finding;
FINDINGS(X)
#undef X

#define MAX_LIMITS 32

/* The limits of all findings as one list. Past its end, NULL. `finding` may be NULL. */
const struct limit_type *limit_type_at(size_t index, enum finding_id *finding);

#define REPORT_TOP 10 /* Entries in each list, by default. */

struct report_options {
    size_t top;         /* Entries in each list. SIZE_MAX also shows whole stacks. */
    unsigned groupings; /* A bit for each enum grouping. 0 chooses what suits. */
};

/* It must not move while it is open. */
struct report {
    struct analysis analysis;
    void *data[FINDING_COUNT];
    char *moment; /* The title of the analysis's, once report_read_at() has found it. */
};

/* The steps, in order. More consumers may be attached to the analysis before either replay. Those
 * that return -1 leave the reason in the analysis. */
void report_open(struct report *report, const char *path, struct trace_capture *capture,
                 const struct analysis_options *options);
int report_read(struct report *report);
/* In its place, for a report that also shows one moment. NULL is the peak. */
int report_read_at(struct report *report, const char *moment);
int report_explain(struct report *report);

/* Accepts a zeroed report. */
void report_close(struct report *report);

/* What follows needs only report_read(). */

struct headline report_headline(const struct report *report, enum finding_id finding);

/* The faults, else a doubt, else what is absent. */
struct phrase report_sentence(const struct report *report, enum tone *tone);

/* The title and warnings; the same with the headlines; and the worst culprits. */
void report_heading(const struct report *report, struct document *document);
void report_summary(const struct report *report, struct document *document);
void report_brief(const struct report *report, struct document *document);

/* Needs report_look_at() and a replay of each analysis. The caller frees the list. */
struct totals report_compare(const struct report *old, const struct report *new);

/* What follows needs report_explain(). */

/* The finding whose section comes in that place, counting from 0. */
enum finding_id report_section_at(size_t place);
void report_section(const struct report *report, enum finding_id finding,
                    const struct report_options *options, struct document *document);

/* The summary and every section. */
void report_document(const struct report *report, const struct report_options *options,
                     struct document *document);

void report_fields(const struct report *report, size_t top, json_object *capture, json_object *at);
