/* The allocations at the moment: how many there are, and how well they are filled. */
#include "analysis/findings/report.h"

/* An allocation without a name is best known by the one resource that it holds. A block's own site
 * would only blame whichever resource happened to need it first. */
static const char *allocation_label(const struct layout *layout)
{
    const struct lifetime *only = layout->count == 1 ? layout->at[0].resource : NULL;
    if (!lifetime_name(layout->memory) && layout->count > 1)
        return "(a shared block)";
    return lifetime_label(!lifetime_name(layout->memory) && only ? only : layout->memory);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct state *at = view->at;
    struct row_list list = state_largest(at, is_allocation, NULL, view->few);
    struct table table = {{{"Reserved", COLUMN_FIGURE},
                           {"Used", COLUMN_FIGURE},
                           {"Holds", COLUMN_FIGURE, true},
                           {"Fragmented", COLUMN_FIGURE, true},
                           {"Aliased", COLUMN_FIGURE, true},
                           {"Heap", .optional = true},
                           {"Details", .optional = true},
                           {label_title(view->analysis), COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct lifetime *row = list.at[i];
        const struct layout *layout = state_layout(at, row->id);
        const struct occupancy *occupancy = &layout->occupancy;
        const struct phrase fragmented =
            percent(occupancy_fragmented(occupancy), occupancy_slack(occupancy));
        TABLE_ADD(
            &table, TONE_PLAIN, show_bytes(row->bytes).text,
            phrase("%s%s", percent(occupancy->used, row->bytes).text, occupancy->opaque ? "+" : "")
                .text,
            show_count(layout->count).text, occupancy->gaps > 1 ? fragmented.text : NULL,
            bytes_or_blank(occupancy->aliased).text,
            row->heap < TRACE_HEAP_NONE ? heap_word(row->heap) : NULL, lifetime_describe(row).text,
            allocation_label(layout));
    }
    if (list.count) {
        uint64_t unused = occupancy_slack(&at->occupancy);
        struct phrase summary =
            phrase("%s used", percent(at->occupancy.used, at->occupancy.size).text);
        if (at->occupancy.opaque)
            phrase_append(&summary,
                          phrase("%s opaque", show_bytes(at->occupancy.opaque).text).text);
        if (unused)
            phrase_append(&summary, phrase("%s of slack in %s", show_bytes(unused).text,
                                           counted(at->occupancy.gaps, "gap").text)
                                        .text);
        if (at->occupancy.aliased)
            phrase_append(&summary,
                          phrase("%s aliased", show_bytes(at->occupancy.aliased).text).text);
        document_heading(document, "Allocations at %s: %s", view->moment, summary.text);
    }
    document_table(document, &table);
    document_rest(document, &list, "more allocation");
    if (at->occupancy.opaque)
        document_line(document, TONE_PLAIN,
                      "Opaque bytes are covered only by a buffer that spans a shared block. The "
                      "program hands out slices of it, so whether they are taken cannot be seen.");
    if (at->empty.count)
        document_line(document, TONE_PLAIN, "Nothing is bound to %s.",
                      tallied(at->empty, "allocation").text);
    if (at->imported.count)
        document_line(document, TONE_PLAIN, "Imported, with each buffer counted once: %s.",
                      tallied(at->imported, "allocation").text);
    free(list.at);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    fact_number(capture, "most_allocations", view_figure(view, 0)->value);
    fact_occupancy(at, NULL, view->at->occupancy);
    fact_tally(at, "imported", view->at->imported);
    fact_largest(at, "allocations", view->at, is_allocation, view->top);
}

static void measure_count(const struct view *view, struct figure *figure)
{
    const struct peak seen = view->analysis->trends->most_alive[TRACE_KIND_ALLOCATION];
    figure->value = view->totals->most_allocations;
    if (seen.value == figure->value) /* Otherwise it is folded, and the peak serves. */
        figure->position = seen.position;
}

static void explain_count(const struct view *view, const struct figure *figure,
                          struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_allocation), view->depth,
                  document);
}

static void assess_count(const struct view *view, struct figure *figure)
{
    figure->noise = 3 + figure->value / 10;
}

static void measure_slack(const struct view *view, struct figure *figure)
{
    const struct occupancy *occupancy = &analysis_peak(view->analysis)->occupancy;
    figure->value = occupancy_slack(occupancy);
    figure_bound(figure, figure->value + occupancy->opaque, AS_BYTES_ARE_OPAQUE);
}

static void explain_slack(const struct view *view, const struct figure *figure,
                          struct document *document)
{
    document_groups(
        document, view->analysis,
        groups_find(figure->state, is_allocation, NULL, key_by_origin, MOST_SLACK, view->top),
        view->depth / 2);
}

static const struct figure_type figures[] = {
    {"allocations", "Most allocations", "Most allocations alive at one time", AMOUNT_COUNT, 0,
     measure_count, explain_count, assess_count},
    {"slack", "Slack at the peak", "Bytes allocated but unused at the peak", AMOUNT_SIZE_OR_PERCENT,
     FIGURE_UNSTEADY, measure_slack, explain_slack},
    {0},
};

static const struct section sections[] = {
    {"allocations", 70, SECTION_LISTING, write_section},
    {0},
};

const struct finding allocations_finding = {
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
};
