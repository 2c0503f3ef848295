/* The views of one capture's analysis. */
#pragma once

#include "cli/analysis/analysis.h"
#include "cli/views/page.h"

#define REPORT_TOP 10 /* Entries in each list of a page, by default... */
#define JSON_TOP 1000 /* ...and of JSON. */

struct report_options {
    size_t top;         /* Entries in each list. SIZE_MAX also shows whole stacks. */
    unsigned groupings; /* For a page: a bit for each enum grouping. 0 chooses what suits. */
};

/* The analysis must have been explained, except for the summary. */
void report_page(struct page *page, const struct analysis *analysis,
                 const struct report_options *options);

/* The title, warnings and headline figures with which the page opens. */
void report_summary(struct page *page, const struct analysis *analysis);

/* The same without the figures. */
void report_heading(struct page *page, const struct analysis *analysis);

/* One row of the summary, such as {TONE_BAD, "Leaked", "1.83 MiB", "1 image outlived the device"}.
 */
struct headline {
    enum tone tone;
    const char *title;
    struct phrase figure, remark;
};

struct headlines {
    struct headline at[6];
    size_t count;
};

struct headlines report_headlines(const struct analysis *analysis);

/* What json/report.schema.json describes. */
void report_json(FILE *stream, const struct analysis *analyses, size_t count, size_t top);
