/* Allocations that failed, and what was live when the first did. */
#include "analysis/findings/report.h"

struct failure_data {
    struct trace_consumer consumer;
    const struct trace_failed_allocation *failure; /* The first that is not folded, or NULL. */
    struct state *state;
};

static void revisit(void *self, struct analysis *analysis)
{
    struct failure_data *data = self;
    for (size_t i = 0; i < analysis->ledger->failure_count && !data->failure; i++) {
        const uint64_t position = analysis->ledger->failures[i]->place.position;
        if (position >= analysis->start.position) {
            data->failure = analysis->ledger->failures[i];
            analysis_want_state(analysis, moment_at_position(position), &data->state);
        }
    }
}

static struct headline make_headline(const struct view *view)
{
    const uint64_t count = view->totals->failures;
    if (!count)
        return (struct headline){
            .absent = analysis_is_foreign(view->analysis) ? NULL : "failed allocations"};
    return (struct headline){TONE_BAD,
                             "Failed",
                             phrase("%s", show_count(count).text),
                             phrase("allocation%s", count == 1 ? "" : "s"),
                             counted(count, "failed allocation"),
                             .limit = "failures"};
}

/* "the local heap", or "local heap 1" if there are several. */
static struct phrase failed_heap(const struct trace_ledger *ledger,
                                 const struct trace_allocate_failed *request)
{
    const struct trace_heap_totals *heap = trace_ledger_heap(ledger, request->memory_type);
    return heap && !trace_heap_is_alone(ledger, heap)
               ? phrase("%s heap %u", trace_heap_name(request->heap), (unsigned)heap->is.index)
               : phrase("the %s heap", trace_heap_name(request->heap));
}

static void list_failures(struct document *document, const struct analysis *analysis, size_t most,
                          size_t depth)
{
    const struct trace_ledger *ledger = analysis->ledger;
    size_t shown = 0;
    for (; shown < ledger->failure_count && shown < most; shown++) {
        const struct trace_failed_allocation *failure = ledger->failures[shown];
        document_entry(document, show_bytes(failure->request.size).text,
                       "%s in %s (type %u) %s, with %s allocated",
                       failure_result_name(failure->request.result),
                       failed_heap(ledger, &failure->request).text, failure->request.memory_type,
                       when(analysis, failure->place.time, failure->place.frame).text,
                       show_bytes(failure->allocated).text);
        document_stack(document, analysis_failure_stack(analysis, failure), depth);
    }
    document_more(document, shown, ledger->totals.failures);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct analysis *analysis = view->analysis;
    if (!view->totals->failures)
        return;
    document_heading(document, "Failed allocations");
    list_failures(document, analysis, view->few, view->depth);

    const struct failure_data *data = view->data;
    if (!data->failure || !list_kinds(data->state->totals.live).text[0])
        return;
    document_heading(document, "Live when the allocation of %s failed",
                     show_bytes(data->failure->request.size).text);
    document_groups(document, analysis, origins_of(data->state, item_is_live, view->few), 2);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct failure_data *data = view->data;
    const struct trace_ledger *ledger = view->analysis->ledger;
    json_object *failures = json_add_object(capture, "failures");
    json_put_number(failures, "count", ledger->totals.failures);
    json_object *first = json_add_array(failures, "first");
    for (size_t i = 0; i < ledger->failure_count && i < view->top; i++) {
        const struct trace_failed_allocation *failure = ledger->failures[i];
        json_object *object = json_add_object(first, NULL);
        json_set_place(object, &failure->place);
        json_put_number(object, "bytes", failure->request.size);
        json_put_text(object, "heap", trace_heap_name(failure->request.heap));
        json_put_number(object, "memory_type", failure->request.memory_type);
        json_put_signed(object, "result", failure->request.result);
        json_put_text(object, "result_name", failure_result_name(failure->request.result));
        json_put_number(object, "allocated_bytes", failure->allocated);
        json_set_stack(object, analysis_failure_stack(view->analysis, failure));
        if (failure == data->failure)
            json_put_origins(object, "live_origins", data->state, item_is_live, view->top);
    }
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    TOTALS_ADD(totals, {"Failed allocations"}, old->totals->failures, new->totals->failures,
               .of_the_run = true, .key = "failures", .is_count = true,
               .unknown = {analysis_is_foreign(old->analysis), analysis_is_foreign(new->analysis)});
}

static void measure(struct measurement *measurement)
{
    measurement->value = analysis_totals(measurement->analysis)->failures;
    if (analysis_is_foreign(measurement->analysis))
        measurement_unknown(measurement, "another tool's file does not record failed allocations");
}

static void explain(const struct measurement *measurement, struct document *document)
{
    list_failures(document, measurement->analysis, LIMIT_CULPRITS, STACK_DEPTH / 2);
}

static struct phrase describe(uint64_t count)
{
    return phrase("had %s", counted(count, "failed allocation").text);
}

static const struct limit_type limits[] = {
    {"failures", "Failed allocations", AMOUNT_COUNT, LIMIT_EXACT, measure, .explain = explain,
     .describe = describe},
    {0},
};

const struct finding failures_finding = {
    .data_size = sizeof(struct failure_data),
    .revisit = revisit,
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
