/* The most bytes that were in live allocations at one time. */
#include "analysis/findings/report.h"
#include "analysis/report/noise.h"

static void measure_selection(const struct view *view, struct figure *figure)
{
    const struct selection *selection = view->selection;
    figure->value = selection->surely.most_held.value;
    figure->position = selection->surely.most_held.position;
    figure_bound_by_stacks(figure, selection->possibly.most_held.value, selection->selector);
    figure_bound_if_folded(figure, view->analysis);
}

static void measure(const struct view *view, struct figure *figure)
{
    const struct trace_totals *totals = view->totals;
    if (view->selection) {
        measure_selection(view, figure);
        return;
    }
    figure->value = totals->peak_bytes;

    struct phrase remark = phrase("no memory was allocated");
    if (totals->peak_bytes)
        remark = phrase("allocated %s",
                        when(view->analysis, totals->peak.time, totals->peak.frame).text);
    /* More is bound only where buffers overlap, and the sum then says nothing. */
    if (totals->peak_bytes && totals->peak_bound <= totals->peak_bytes)
        phrase_append(&remark, phrase("with %s bound", show_bytes(totals->peak_bound).text).text);
    figure_announce(figure, TONE_STRONG, "%s", remark.text);
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    row_filter *filter =
        part_is_beside(view_part(view)) ? is_any_object : is_allocation_or_resource;
    explain_scope(view, figure, figure->state, view_scope(view, filter), view->depth / 2, document);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    fact_number(capture, "peak_bytes", view_figure(view, 0)->value);
    struct fact *peak = fact_record(capture, "peak");
    fact_place(peak, NULL, view->totals->peak);
    fact_number(peak, "bound_bytes", view->totals->peak_bound);
}

static const struct figure_type figures[] = {
    {"peak", "Peak", "Most bytes in live allocations at one time", AMOUNT_SIZE,
     FIGURE_BY_PATTERN | FIGURE_SUMMARY | FIGURE_ESSENTIAL | FIGURE_TOTAL | FIGURE_AT_A_PEAK,
     measure, explain, assess_allocated_bytes},
    {0},
};

const struct finding peak_finding = {
    .figures = figures,
    .facts = add_facts,
};
