/* The findings, as page/summary.js and page/sections.js show them. */
#include "output/html/report.h"

#define PANEL_ROWS 8 /* Of the largest resources. Other lists have half as many. */

/* A finding's section is shown as it stands, unless the page has a better way. */
static const struct {
    bool elsewhere;    /* The timeline, the map or another card says the same. */
    const char *panel; /* The list for its entries. */
    const char *card;  /* A name for its card, if that belongs at the top of the page. */
} showings[FINDING_COUNT] = {
    [FINDING_heaps] = {true},
    [FINDING_resources] = {true},
    [FINDING_failures] = {true},
    [FINDING_groups] = {true},
    [FINDING_allocations] = {true},
    [FINDING_snapshots] = {true},
    [FINDING_about] = {true},
    [FINDING_vulkan_heaps] = {true},
    [FINDING_leaks] = {.panel = "leaks"},
    [FINDING_live] = {.panel = "live"},
    [FINDING_growth] = {.panel = "growing"},
    [FINDING_savings] = {.card = "savings"},
    [FINDING_object_leaks] = {.card = "other-leaks"},
    [FINDING_object_growth] = {.card = "other-growth"},
};

static void write_panel(struct html *html, const struct analysis *analysis, const char *panel,
                        const struct document *section)
{
    size_t count = 0;
    for (size_t i = 0; i < section->count; i++) {
        const struct block *block = &section->blocks[i];
        if (block->example && count < PANEL_ROWS / 2 && data_room(html))
            data_add_object(html, panel, block->example, analysis->ledger,
                            CELLS({"count", block->tally.count}, {"total", block->tally.bytes}));
        count += block->example ? 1 : block->omitted;
    }
    data_add(html, "panels", CELLS(TEXT(html, "list", panel), {"count", count}));
}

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

static void write_blocks(struct html *html, const char *card, const struct document *section)
{
    for (size_t i = 0; i < section->count && data_room(html); i++) {
        const struct block *block = &section->blocks[i];
        data_add(html, "blocks",
                 CELLS({"isHeading", block->type == BLOCK_HEADING}, {"tone", block->tone},
                       TEXT(html, "text", block->text), TEXT(html, "lead", block->lead.text),
                       TEXT(html, "card", card),
                       {"stack",
                        data_stack(html, block->stack ? block->stack : symbols_stack(NULL, NULL))},
                       {"table", .json = table_texts(html, block->table)}));
    }
}

static void write_largest(struct html *html, const struct analysis *analysis)
{
    struct item_list largest = state_largest(analysis->at, item_is_live_resource, NULL, PANEL_ROWS);
    const bool by_submits = !analysis_totals(analysis)->now.frame;
    for (size_t i = 0; i < largest.count && data_room(html); i++)
        data_add_object(
            html, "largest", largest.at[i], analysis->ledger,
            CELLS({"useState", largest.at[i]->use.state},
                  TEXT(html, "lastUse", item_describe_use(largest.at[i], by_submits).text)));
    data_add(html, "panels", CELLS(TEXT(html, "list", "largest"), {"count", largest.all.count}));
    free(largest.at);
}

static void add_heap(struct html *html, const char *title, enum trace_heap heap,
                     const struct occupancy *occupancy, uint64_t peak, uint64_t size)
{
    data_add(html, "heaps",
             CELLS(TEXT(html, "title", title), {"heap", heap}, {"allocated", occupancy->size},
                   {"used", occupancy->used}, {"opaque", occupancy->opaque}, {"peak", peak},
                   {"capacity", size}));
}

/* Vulkan's heaps; or else RMV's, which do not tell how full the GPU is. */
static void write_heaps(struct html *html, const struct analysis *analysis)
{
    const struct trace_ledger *ledger = analysis->ledger;
    trace_foreach_heap (heap, ledger)
        add_heap(html, heap_title(heap).text, heap->is.heap,
                 &analysis->at->vulkan_heaps[heap->is.index], heap->peak, heap->is.size);
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT && !ledger->memory.heap_count; heap++)
        add_heap(html, trace_heap_name(heap), heap, &analysis->at->heaps[heap],
                 ledger->totals.heap_peak[heap], 0);
}

void findings_write(struct html *html, const struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    enum tone tone;
    const struct phrase sentence = report_sentence(report, &tone);
    data_add(html, "verdict", CELLS({"tone", tone}, TEXT(html, "text", sentence.text)));
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct headline row = report_headline(report, id);
        if (row.title)
            data_add(html, "headlines",
                     CELLS({"tone", row.tone}, TEXT(html, "title", row.title),
                           TEXT(html, "figure", row.figure.text),
                           TEXT(html, "remark", row.remark.text)));
    }
    write_heaps(html, analysis);
    write_largest(html, analysis);

    for (size_t place = 0; place < FINDING_COUNT; place++) {
        const enum finding_id id = report_section_at(place);
        struct document section = {0};
        if (!showings[id].elsewhere)
            report_section(report, id, &(struct report_options){PANEL_ROWS}, &section);
        if (showings[id].panel)
            write_panel(html, analysis, showings[id].panel, &section);
        else
            write_blocks(html, showings[id].card, &section);
        document_free(&section);
    }
}
