/* Leaked objects by their number, and above all those that are not allocations, buffers or
 * images: swapchains, pools, views, samplers and the like. */
#include "analysis/findings/report.h"

#define BRIEF_ENTRIES 3

static struct trace_tally sum_from(const struct trace_totals *totals, enum trace_kind kind)
{
    struct trace_tally sum = {0};
    for (; kind < TRACE_KIND_COUNT; kind++) {
        sum.count += totals->leaked[kind].count;
        sum.bytes += totals->leaked[kind].bytes;
    }
    return sum;
}

static bool is_other_leak(const struct item *item, const void *data)
{
    return item_is_leaked_object(item, NULL) && !trace_kind_is_core(item_kind(item));
}

static struct headline make_headline(const struct view *view)
{
    const struct trace_tally others = sum_from(view->totals, TRACE_CORE_KINDS);
    const struct phrase list = list_other_kinds(view->totals->leaked);
    const struct phrase objects = counted(others.count, "object");
    if (!others.count)
        return (struct headline){0};
    return (struct headline){
        TONE_BAD,
        list_kinds(view->totals->leaked).text[0] ? "Also leaked" : "Leaked",
        others.bytes ? phrase("%s", show_bytes(others.bytes).text) : objects,
        phrase("%.250s outlived the device", list.text),
        phrase("%.200s leaked%s", list.text,
               others.bytes ? phrase(" (%s)", show_bytes(others.bytes).text).text : ""),
        .limit = "leaked-objects"};
}

static void write_brief(const struct view *view, struct document *document)
{
    if (sum_from(view->totals, TRACE_CORE_KINDS).count)
        document_gap(document);
    document_groups(document, view->analysis,
                    groups_find_by_count(view->analysis->end, is_other_leak, NULL, BRIEF_ENTRIES),
                    view->depth / 2);
}

static void write_section(const struct view *view, struct document *document)
{
    if (!sum_from(view->totals, TRACE_CORE_KINDS).count)
        return;
    document_heading(document, "Leaked objects of other kinds");
    document_groups(document, view->analysis,
                    groups_find_by_count(view->analysis->end, is_other_leak, NULL, view->top),
                    view->depth);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    if (analysis_is_foreign(view->analysis)) {
        json_put_null(capture, "leaked_objects");
        return;
    }
    json_object *object = json_add_object(capture, "leaked_objects");
    json_put_number(object, "count", sum_from(view->totals, 0).count);
    json_put_bool(object, "all_kinds", analysis_has_all_objects(view->analysis));
    json_object *kinds = json_add_object(object, "kinds");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (view->totals->leaked[kind].count)
            json_put_tally(kinds, trace_kind_name(kind), view->totals->leaked[kind]);
    }
    json_put_groups(
        object, "origins",
        groups_find_by_count(view->analysis->end, item_is_leaked_object, NULL, view->top));
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Objects leaked"}, sum_from(old->totals, 0).count,
               sum_from(new->totals, 0).count, .of_the_run = true, .key = "leaked_objects",
               .is_count = true,
               .unknown = {!analysis_has_all_objects(old->analysis),
                           !analysis_has_all_objects(new->analysis)});
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++)
        TOTALS_ADD(totals, phrase("Leaked in %s", plural(2, trace_kind_name(kind)).text),
                   old->totals->leaked[kind].bytes, new->totals->leaked[kind].bytes,
                   .of_the_run = true);
}

static void measure(struct measurement *measurement)
{
    const struct analysis *analysis = measurement->analysis;
    measurement->scope.filter = item_is_leaked_object;
    measure_at_end(measurement);
    if (measurement_exceeds(measurement))
        return;

    struct scope live = measurement->scope;
    live.filter = item_is_live_object;
    const uint64_t count = measurement_at_end(measurement, live, true);
    if (analysis_is_foreign(analysis))
        measurement_unknown(measurement, "another tool's file cannot tell leaked from live");
    else if (!analysis_has_all_objects(analysis))
        measurement_lacks_objects(measurement);
    else if (count && !measurement_is_beside(measurement, "live"))
        measurement_unknown(
            measurement,
            "a device was never destroyed, so its %s may or may not be leaks; limit "
            "their bytes with --max-live (in a budget, live)",
            counted(count, "live object").text);
}

static struct phrase describe(uint64_t count)
{
    return phrase("leaked %s", counted(count, "object").text);
}

static const struct limit_type limits[] = {
    {"leaked-objects", "Objects of any kind still alive when their device was destroyed",
     AMOUNT_COUNT, LIMIT_EXACT | LIMIT_BY_PATTERN, measure, .explain = explain_with_long_stacks,
     .describe = describe},
    {0},
};

const struct finding object_leaks_finding = {
    .headline = make_headline,
    .brief = write_brief,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
