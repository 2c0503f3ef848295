/* The allocations at the moment: how many there are, and how well they are filled. */
#include "analysis/findings/report.h"

/* An allocation without a name is best known by the one resource it holds. */
static const char *allocation_label(const struct item *item)
{
    const char *tenant = item->layout->count == 1 ? item->layout->at[0].resource->name : NULL;
    return !item->name && tenant ? tenant : item_label(item);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct state *at = view->at;
    struct item_list list = state_largest(at, item_is_live_allocation, NULL, view->few);
    struct table table = {{{"Reserved", COLUMN_FIGURE},
                           {"Used", COLUMN_FIGURE},
                           {"Holds", COLUMN_FIGURE, true},
                           {"Fragmented", COLUMN_FIGURE, true},
                           {"Aliased", COLUMN_FIGURE, true},
                           {"Heap", .optional = true},
                           {"Details", .optional = true},
                           {label_title(view->analysis), COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct item *item = list.at[i];
        const struct occupancy *occupancy = &item->layout->occupancy;
        uint64_t unused = occupancy_slack(occupancy);
        TABLE_ADD(
            &table, TONE_PLAIN, show_bytes(item->bytes).text,
            phrase("%s%s", percent(occupancy->used, item->bytes).text, occupancy->opaque ? "+" : "")
                .text,
            show_count(item->layout->count).text,
            occupancy->gaps > 1 ? percent(unused - occupancy->largest_gap, unused).text : NULL,
            bytes_or_blank(occupancy->aliased).text,
            item->heap < TRACE_HEAP_NONE ? trace_heap_name(item->heap) : NULL,
            item_describe(item).text, allocation_label(item));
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
                      "program hands out slices of it, so whether they are in use cannot be seen.");
    if (at->empty.count)
        document_line(document, TONE_PLAIN, "Nothing is bound to %s.",
                      tallied(at->empty, "allocation").text);
    if (at->imported.count)
        document_line(document, TONE_PLAIN, "Imported, and counted like the rest: %s.",
                      tallied(at->imported, "allocation").text);
    free(list.at);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_put_number(capture, "most_allocations", view->totals->most_allocations);
    json_set_occupancy(at, &view->at->occupancy);
    json_put_tally(at, "imported", view->at->imported);
    json_put_items(at, "allocations", view->at, item_is_live_allocation, view->top);
}

static void follow_count(void *self, enum trace_change change, const struct trace_object *object)
{
    struct measurement *measurement = self;
    const struct trace_ledger *ledger = measurement->consumer.ledger;
    if (change == TRACE_CHANGE_CREATED)
        peak_raise(&measurement->seen, ledger->totals.live[TRACE_KIND_ALLOCATION].count, ledger);
}

static void measure_count(struct measurement *measurement)
{
    measurement->scope.filter = item_is_live_allocation;
    measurement->value = analysis_totals(measurement->analysis)->most_allocations;
    if (measurement->seen.value == measurement->value) /* Or it is folded, and the peak serves. */
        measurement->position = measurement->seen.position;
}

static void measure_slack(struct measurement *measurement)
{
    const struct occupancy *occupancy = &measurement->state->occupancy;
    measurement->value = occupancy_slack(occupancy);
    measurement_bound(measurement, measurement->value + occupancy->opaque, AS_BYTES_ARE_OPAQUE);
}

static void explain_slack(const struct measurement *measurement, struct document *document)
{
    document_groups(document, measurement->analysis,
                    groups_find_slack(measurement->state, LIMIT_CULPRITS), STACK_DEPTH / 2);
}

static const struct limit_type limits[] = {
    {"allocations", "Most allocations alive at one time", AMOUNT_COUNT, 0, measure_count,
     follow_count, .explain = explain_with_long_stacks},
    /* Slack rises when a resource shrinks, which is no regression. */
    {"slack", "Bytes allocated but unused at the peak", AMOUNT_SIZE_OR_PERCENT, LIMIT_UNSTEADY,
     .measure_state = measure_slack, .explain = explain_slack},
    {0},
};

const struct finding allocations_finding = {
    .section = write_section,
    .fields = write_fields,
    .limits = limits,
};
