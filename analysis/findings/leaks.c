/* What was still alive when its device was destroyed. */
#include "analysis/findings/report.h"

#define BRIEF_ENTRIES 3

/* When nothing has leaked: how much that says. */
static struct headline headline_without_leaks(const struct view *view)
{
    const struct analysis *analysis = view->analysis;
    const uint64_t live = analysis->end->live_bytes;
    const struct phrase others = list_other_kinds(view->totals->live);
    const bool any_live = list_kinds(view->totals->live).text[0] || others.text[0];
    struct headline headline = {TONE_PLAIN, "Leaked", {"unknown"}};

    if (analysis_is_foreign(analysis)) {
        headline.remark = phrase("the file does not record devices");
        headline.doubt = phrase("No verdict on leaks: this file cannot tell leaked from live");
    } else if (!analysis_is_complete(analysis)) {
        headline.remark = phrase("the capture is incomplete");
    } else if (any_live) {
        headline.remark =
            phrase("%s", view->totals->devices_destroyed ? "a device was not destroyed"
                                                         : "no device was destroyed");
        headline.doubt =
            phrase("No verdict on leaks: %s still live when the capture ended",
                   live ? phrase("%s was", show_bytes(live).text).text : "objects were");
    } else if (!analysis_has_all_objects(analysis)) {
        headline.figure = phrase("none");
        headline.remark = phrase("of the kinds that were recorded");
        headline.absent = "leaks of the kinds that were recorded";
    } else {
        headline = (struct headline){TONE_GOOD, "Leaked", {"none"}, .absent = "leaks"};
    }
    return headline;
}

static struct headline make_headline(const struct view *view)
{
    const struct phrase leaked = list_kinds(view->totals->leaked);
    const struct figure bytes = show_bytes(view->analysis->end->leaked_bytes);
    if (leaked.text[0])
        return (struct headline){TONE_BAD,
                                 "Leaked",
                                 phrase("%s", bytes.text),
                                 phrase("%s outlived the device", leaked.text),
                                 phrase("%s leaked", bytes.text),
                                 .limit = "leaked"};
    /* object_leaks.c tells of the other kinds. */
    return list_other_kinds(view->totals->leaked).text[0] ? (struct headline){0}
                                                          : headline_without_leaks(view);
}

static void write_brief(const struct view *view, struct document *document)
{
    if (view->analysis->end->leaked_bytes)
        document_gap(document);
    document_groups(document, view->analysis,
                    origins_of(view->analysis->end, item_is_leaked, BRIEF_ENTRIES),
                    view->depth / 2);
}

static void write_section(const struct view *view, struct document *document)
{
    if (!list_kinds(view->totals->leaked).text[0])
        return;
    document_heading(document, "Leaked: still alive when the device was destroyed");
    document_groups(document, view->analysis,
                    origins_of(view->analysis->end, item_is_leaked, view->top), view->depth);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_add_kinds(capture, "leaked", view->totals->leaked);
    json_put_number(capture, "leaked_bytes", view->analysis->end->leaked_bytes);
    json_put_origins(capture, "leaked_origins", view->analysis->end, item_is_leaked, view->top);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Leaked by the run"}, old->analysis->end->leaked_bytes,
               new->analysis->end->leaked_bytes, .of_the_run = true, .key = "leaked_bytes");
}

static void measure(struct measurement *measurement)
{
    if (analysis_is_foreign(measurement->analysis)) {
        measurement_unknown(measurement,
                            "another tool's file cannot tell leaked from live; use --max-live");
        return;
    }
    measurement->scope.filter = item_is_leaked;
    measure_at_end(measurement);
    if (measurement_is_beside(measurement, "live"))
        return;

    struct scope live = measurement->scope;
    live.filter = item_is_live;
    const uint64_t bytes = measurement_at_end(measurement, live, !measurement_exceeds(measurement));
    if (bytes)
        measurement_unknown(measurement,
                            "%s is still live on a device that was never destroyed, and may or may "
                            "not be a leak; limit it with --max-live (in a budget, live)",
                            show_bytes(bytes).text);
}

static struct phrase describe(uint64_t bytes)
{
    return phrase("leaked %s", show_bytes(bytes).text);
}

static const struct limit_type limits[] = {
    {"leaked", "Bytes still alive when their device was destroyed", AMOUNT_SIZE,
     LIMIT_EXACT | LIMIT_BY_PATTERN, measure, .explain = explain_with_long_stacks,
     .describe = describe},
    {0},
};

const struct finding leaks_finding = {
    .headline = make_headline,
    .brief = write_brief,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
