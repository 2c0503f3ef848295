/* What is alive at the end, on a device that was never destroyed. It may or may not be a leak. */
#include "analysis/findings/report.h"

static struct headline make_headline(const struct view *view)
{
    const struct phrase live = list_kinds(view->totals->live);
    return (struct headline){TONE_WARNING, live.text[0] ? "Live" : NULL,
                             phrase("%s", show_bytes(view->analysis->end->live_bytes).text),
                             phrase("%s at the end", live.text), .limit = "live"};
}

static void write_section(const struct view *view, struct document *document)
{
    if (!list_kinds(view->totals->live).text[0])
        return;
    document_heading(document, "Live at the end%s",
                     analysis_is_foreign(view->analysis) ? ""
                                                         : ", on a device that was not destroyed");
    document_groups(document, view->analysis,
                    origins_of(view->analysis->end, item_is_live, view->few), view->depth / 2);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_add_kinds(capture, "live", view->totals->live);
    json_put_number(capture, "live_bytes", view->analysis->end->live_bytes);
    json_put_origins(capture, "live_origins", view->analysis->end, item_is_live, view->top);
}

static void measure(struct measurement *measurement)
{
    const uint64_t leaked = measurement->analysis->end->leaked_bytes;
    measure_at_end(measurement);
    if (leaked && !measurement->selection && !measurement_is_beside(measurement, "leaked"))
        measurement->warning =
            new_text("%s leaked, which is not counted as live; limit it with --max-leaked",
                     show_bytes(leaked).text);
}

static const struct limit_type limits[] = {
    {"live", "Bytes alive at the end on a device that was not destroyed", AMOUNT_SIZE,
     LIMIT_BY_PATTERN, measure, .explain = explain_with_long_stacks},
    {0},
};

const struct finding live_finding = {
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .limits = limits,
};
