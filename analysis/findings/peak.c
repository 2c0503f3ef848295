/* The most bytes that were in live allocations at one time. */
#include "analysis/findings/report.h"

static struct headline make_headline(const struct view *view)
{
    const struct trace_totals *totals = view->totals;
    struct phrase remark = phrase("no memory was allocated");
    if (totals->peak_bytes)
        remark = phrase("allocated %s",
                        when(view->analysis, totals->peak.time, totals->peak.frame).text);
    /* More is bound only where buffers overlap, and the sum then says nothing. */
    if (totals->peak_bytes && totals->peak_bound <= totals->peak_bytes)
        phrase_append(&remark, phrase("with %s bound", show_bytes(totals->peak_bound).text).text);
    return (struct headline){TONE_STRONG, "Peak", phrase("%s", show_bytes(totals->peak_bytes).text),
                             remark};
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_put_number(capture, "peak_bytes", view->totals->peak_bytes);
    json_object *peak = json_add_object(capture, "peak");
    json_set_place(peak, &view->totals->peak);
    json_put_number(peak, "bound_bytes", view->totals->peak_bound);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Allocated"}, old->at->occupancy.size, new->at->occupancy.size,
               TONE_STRONG);
}

static void measure(struct measurement *measurement)
{
    const struct selection *selection = measurement->selection;
    if (!selection) {
        measurement->value = analysis_totals(measurement->analysis)->peak_bytes;
        return;
    }
    measurement->value = selection->peaks[SURELY].value;
    measurement->position = selection->peaks[SURELY].position;
    if (analysis_is_folded(measurement->analysis) && !measurement_exceeds(measurement))
        measurement_unknown(measurement, "the peak of a pattern needs the whole history, and part "
                                         "of it is folded; record with a larger max_history");
    measurement_bound(measurement, selection->peaks[POSSIBLY].value, AS_STACKS_ARE_CUT);
}

static const struct limit_type limits[] = {
    {"peak", "Most bytes in live allocations at one time", AMOUNT_SIZE, LIMIT_BY_PATTERN, measure},
    {0},
};

const struct finding peak_finding = {
    .headline = make_headline,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
