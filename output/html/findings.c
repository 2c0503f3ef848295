/* The findings, as page/summary.js and page/sections.js show them. */
#include "output/html/report.h"

#include "output/text/text.h"

#define PANEL_ROWS 8 /* Of the largest resources. Other lists have half as many. */

/* For each column: whether it has figures, and then the texts of its title and its cells. */
static json_object *table_texts(struct html *html, const struct table *table)
{
    json_object *columns = must(json_object_new_array());
    for (size_t i = 0; table && table->columns[i].title; i++) {
        json_object *cells = json_add_array(columns, NULL);
        json_put_number(cells, NULL, table->columns[i].style == COLUMN_FIGURE);
        json_put_number(cells, NULL, data_text(html, table->columns[i].title));
        for (size_t row = 0; row < table->count; row++)
            json_put_number(cells, NULL, data_text(html, table->rows[row].cells[i]));
    }
    return columns;
}

/* The stop at which the page lists all objects of an entry's state: "leaked", "last" or none. */
static const char *stop_of(struct analysis *analysis, const struct element *entry)
{
    if (entry->state && entry->state == analysis_leaks(analysis))
        return "leaked";
    return entry->state && entry->state == analysis_end(analysis) ? "last" : NULL;
}

/* An entry that stands for objects has their example in a list of its own. */
static void write_element(struct html *html, struct analysis *analysis, uint64_t section,
                          const struct element *element)
{
    const struct symbol_stack *stack = element->stack ? element->stack : symbols_stack(NULL, NULL);
    const uint64_t index =
        data_add(html, "elements",
                 CELLS({"section", section}, {"isHeading", element->type == ELEMENT_HEADING},
                       {"tone", element->tone}, TEXT(html, "text", element->text),
                       TEXT(html, "lead", element->lead.text), {"stack", data_stack(html, stack)},
                       {"table", .json = table_texts(html, element->table)}));
    if (element->example)
        data_add_object(html, "examples", element->example, analysis->ledger,
                        CELLS({"element", index}, {"count", element->tally.count},
                              {"total", element->tally.bytes},
                              TEXT(html, "stop", stop_of(analysis, element))));
}

/* Listings are left out, as the page lets its reader browse the same. */
static void write_sections(struct html *html, struct report *report)
{
    const struct section *section;
    for (size_t place = 0; (section = section_at(place)); place++) {
        struct document document = {0};
        if (section->role < SECTION_LISTING)
            report_section(report, place, &(struct report_options){PANEL_ROWS}, &document);
        if (!document.count)
            continue;
        const uint64_t index = data_add(
            html, "sections", CELLS(TEXT(html, "name", section->name), {"role", section->role}));
        for (size_t i = 0; i < document.count && data_room(html); i++)
            write_element(html, &report->analysis, index, &document.elements[i]);
        document_free(&document);
    }
}

static void write_largest(struct html *html, const struct analysis *analysis)
{
    struct row_list largest = state_largest(analysis->at, is_resource, NULL, PANEL_ROWS);
    const bool by_submits = !analysis_totals(analysis)->now.frame;
    for (size_t i = 0; i < largest.count && data_room(html); i++)
        data_add_object(
            html, "largest", largest.at[i], analysis->ledger,
            CELLS({"useState", lifetime_use_state(largest.at[i])},
                  TEXT(html, "lastUse", lifetime_describe_use(largest.at[i], by_submits).text)));
    free(largest.at);

    const struct occupancy *occupancy = &analysis->at->occupancy;
    data_add(html, "moment",
             CELLS({"resources", largest.all.count}, {"allocated", occupancy->size},
                   {"slack", occupancy_slack(occupancy)}, {"opaque", occupancy->opaque}));
}

static void add_heap(struct html *html, const char *title, enum trace_heap heap,
                     const struct occupancy *occupancy, uint64_t peak, uint64_t size)
{
    data_add(html, "heaps",
             CELLS(TEXT(html, "title", title), {"heap", heap}, {"allocated", occupancy->size},
                   {"used", occupancy->used}, {"peak", peak}, {"capacity", size}));
}

/* Vulkan's heaps; or else RMV's, which do not tell how full the GPU is. */
static void write_heaps(struct html *html, const struct analysis *analysis)
{
    const struct trace_ledger *ledger = analysis->ledger;
    trace_foreach_heap (heap, ledger)
        add_heap(html, heap_title(heap).text, heap->is.heap,
                 &analysis->at->vulkan_heaps[heap->is.index].occupancy, heap->peak, heap->is.size);
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT && !ledger->memory.heap_count; heap++)
        add_heap(html, trace_heap_name(heap), heap, &analysis->at->heaps[heap].occupancy,
                 ledger->totals.heap_peak[heap], 0);
}

void findings_write(struct html *html, struct report *report)
{
    enum tone tone;
    char *sentence = report_sentence(report, &tone);
    data_add(html, "verdict", CELLS({"tone", tone}, TEXT(html, "text", sentence)));
    free(sentence);
    foreach_figure_type (type, index) {
        const struct figure *figure = report_figure(report, index);
        if (figure->remark)
            data_add(html, "headlines",
                     CELLS({"tone", figure->tone}, TEXT(html, "title", type->title),
                           TEXT(html, "figure", headline_text(figure).text),
                           TEXT(html, "remark", figure->remark)));
    }
    write_heaps(html, &report->analysis);
    write_largest(html, &report->analysis);
    write_sections(html, report);
}
