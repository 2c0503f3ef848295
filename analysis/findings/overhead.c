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
        struct trace_tally now = view->at->totals.live[rows[i].kind];
        struct trace_tally ever = view->totals->created[rows[i].kind];
        if (ever.count)
            TABLE_ADD(&table, TONE_PLAIN, rows[i].title, show_bytes(now.bytes).text,
                      phrase("in %s; %s over the run", counted(now.count, rows[i].noun).text,
                             tallied(ever, rows[i].noun).text)
                          .text);
    }
    if (table.count)
        document_heading(document, "Not the program's own, and in no figure above, at %s",
                         view->moment);
    document_table(document, &table);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_put_tally(at, "swapchain_memory", view->at->totals.live[TRACE_KIND_SWAPCHAIN_MEMORY]);
    json_put_tally(at, "driver_memory", view->at->totals.live[TRACE_KIND_DRIVER_MEMORY]);
    json_put_items(at, "others", view->at, item_is_live_apart, view->top);
}

const struct finding overhead_finding = {
    .section = write_section,
    .fields = write_fields,
};
