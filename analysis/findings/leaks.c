/* What was still alive when its device was destroyed. */
#include "analysis/findings/report.h"

#define BRIEF_ENTRIES 3

/* Why a run in which no allocation, buffer or image leaked is still not clean. May be empty. */
static struct phrase find_doubt(const struct view *view)
{
    const uint64_t live = analysis_live_bytes(view->analysis);
    uint64_t others = 0;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        others += view->totals->leaked[kind].count;

    if (analysis_is_foreign(view->analysis))
        return phrase("No verdict on leaks: this file cannot tell leaked from live");
    if (live)
        return phrase("No verdict on leaks: %s was still live when the capture ended",
                      show_bytes(live).text);
    if (others)
        return phrase("No allocation, buffer or image leaked, but %s did",
                      counted(others, "other object").text);
    return (struct phrase){""};
}

static struct headline make_headline(const struct view *view)
{
    const struct phrase leaked = list_kinds(view->totals->leaked);
    const bool any_live = list_kinds(view->totals->live).text[0];
    const bool foreign = analysis_is_foreign(view->analysis);
    const uint64_t bytes = analysis_leaked_bytes(view->analysis);

    struct headline headline = {any_live ? TONE_PLAIN : TONE_GOOD, "Leaked", {"none"}};
    if (leaked.text[0])
        headline = (struct headline){TONE_BAD, "Leaked", phrase("%s", show_bytes(bytes).text),
                                     phrase("%s outlived the device", leaked.text)};
    else if (!view->totals->devices_destroyed && (any_live || foreign))
        headline = (struct headline){
            TONE_PLAIN,
            "Leaked",
            {"unknown"},
            phrase("%s", foreign ? "the file does not record devices" : "no device was destroyed")};

    if (bytes)
        headline.fault = phrase("%s leaked", show_bytes(bytes).text);
    else
        headline.doubt = find_doubt(view);
    headline.absent = bytes || headline.doubt.text[0] ? NULL : "leaks";
    return headline;
}

static void write_brief(const struct view *view, struct document *document)
{
    if (analysis_leaked_bytes(view->analysis))
        document_gap(document);
    document_groups(document, view->analysis,
                    origins_of(view->analysis->end, item_is_leaked, BRIEF_ENTRIES),
                    view->depth / 2);
}

static void write_section(const struct view *view, struct document *document)
{
    struct phrase others = {""};
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++) {
        uint64_t count = view->totals->leaked[kind].count;
        if (count && !trace_kind_is_memory(kind))
            phrase_append(&others, counted(count, trace_kind_name(kind)).text);
    }
    if (!list_kinds(view->totals->leaked).text[0] && !others.text[0])
        return;

    document_heading(document, "Leaked: still alive when the device was destroyed");
    document_groups(document, view->analysis,
                    origins_of(view->analysis->end, item_is_leaked, view->top), view->depth);
    if (others.text[0])
        document_line(document, TONE_PLAIN, "Not counted in the figure above: %s.", others.text);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_add_kinds(capture, "leaked", view->totals->leaked);
    json_put_number(capture, "leaked_bytes", analysis_leaked_bytes(view->analysis));
    json_put_origins(capture, "leaked_origins", view->analysis->end, item_is_leaked, view->top);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Leaked by the run"}, analysis_leaked_bytes(old->analysis),
               analysis_leaked_bytes(new->analysis), .of_the_run = true, .key = "leaked_bytes");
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
    const uint64_t bytes = measurement_bytes(measurement, live, !measurement_exceeds(measurement));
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
