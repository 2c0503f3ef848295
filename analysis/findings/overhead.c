/* Swapchain and driver memory, which the program did not allocate itself. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    static const struct {
        enum trace_kind kind;
        const char *title, *noun;
    } rows[] = {{TRACE_KIND_SWAPCHAIN_MEMORY, "Swapchain memory", "block"},
                {TRACE_KIND_SWAPCHAIN_IMAGE, "Swapchain images", "image"},
                {TRACE_KIND_DRIVER_MEMORY, "Driver memory", "block"}};
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    for (size_t i = 0; i < LENGTH(rows) && !analysis_is_foreign(view->analysis); i++) {
        struct trace_tally now = view->at->kinds[rows[i].kind];
        struct trace_tally ever = view->totals->created[rows[i].kind];
        const bool is_in_row_above = rows[i].kind == TRACE_KIND_SWAPCHAIN_IMAGE && table.count;
        if (ever.count)
            TABLE_ADD(&table, TONE_PLAIN, is_in_row_above ? "Of that, images" : rows[i].title,
                      show_bytes(now.bytes).text,
                      phrase("in %s; %s over the run", counted(now.count, rows[i].noun).text,
                             tallied(ever, rows[i].noun).text)
                          .text);
    }
    if (table.count)
        document_heading(document, "Not allocated by the program, at %s", view->moment);
    document_table(document, &table);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    fact_tally(at, "swapchain_memory", view->at->kinds[TRACE_KIND_SWAPCHAIN_MEMORY]);
    fact_tally(at, "driver_memory", view->at->kinds[TRACE_KIND_DRIVER_MEMORY]);
    fact_largest(at, "others", view->at, is_other_object, view->top);
}

static const struct section sections[] = {
    {"overhead", 110, SECTION_DETAIL, write_section},
    {0},
};

const struct finding overhead_finding = {
    .sections = sections,
    .facts = add_facts,
};
