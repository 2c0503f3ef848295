/* Allocations that failed, and what was live when the first did. */
#include "analysis/findings/report.h"

struct failure_data {
    const struct trace_failed_allocation *failure; /* The first that is not folded, or NULL. */
    struct state *state;
};

static void revisit(const struct view *view)
{
    struct failure_data *data = view->data;
    struct analysis *analysis = view->analysis;
    for (size_t i = 0; i < analysis->ledger->failure_count && !data->failure; i++) {
        const uint64_t position = analysis->ledger->failures[i]->place.position;
        if (position >= analysis->start.position) {
            data->failure = analysis->ledger->failures[i];
            analysis_want_state(analysis, moment_at_position(position), &data->state);
        }
    }
}

/* "VRAM", or "heap 1 (VRAM)" if there are several. */
static struct phrase failed_heap(const struct trace_ledger *ledger,
                                 const struct trace_allocate_failed *request)
{
    const struct trace_heap_totals *heap = trace_ledger_heap(ledger, request->memory_type);
    return heap && !trace_heap_is_alone(ledger, heap) ? heap_title(heap)
                                                      : phrase("%s", heap_word(request->heap));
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
        document->elements[document->count - 1].tally.bytes = failure->request.size;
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
    if (!data->failure || !list_kinds(data->state->kinds).text[0])
        return;
    document_heading(document, "Live when the allocation of %s failed",
                     show_bytes(data->failure->request.size).text);
    document_groups(document, analysis,
                    origins_of(data->state, is_allocation_or_resource, view->few), 2);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    struct document entries = {0};
    list_failures(&entries, view->analysis, 1, view->depth);
    highlights_offer(highlights, "failures", "Failed", URGENCY_FAULT, &entries);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct failure_data *data = view->data;
    const struct trace_ledger *ledger = view->analysis->ledger;
    struct fact *failures = fact_record(capture, "failures");
    fact_number(failures, "count", view_figure(view, 0)->value);
    struct fact *first = fact_list(failures, "first");
    for (size_t i = 0; i < ledger->failure_count && i < view->top; i++) {
        const struct trace_failed_allocation *failure = ledger->failures[i];
        struct fact *record = fact_record(first, NULL);
        fact_place(record, NULL, failure->place);
        fact_number(record, "bytes", failure->request.size);
        fact_text(record, "heap", trace_heap_name(failure->request.heap));
        fact_number(record, "memory_type", failure->request.memory_type);
        fact_signed(record, "result", failure->request.result);
        fact_text(record, "result_name", failure_result_name(failure->request.result));
        fact_number(record, "allocated_bytes", failure->allocated);
        fact_stack(record, NULL, analysis_failure_stack(view->analysis, failure));
        if (failure == data->failure)
            fact_origins(record, "live_origins",
                         origins_of(data->state, is_allocation_or_resource, view->top));
    }
}

static void measure(const struct view *view, struct figure *figure)
{
    figure->value = view->totals->failures;
    if (analysis_is_foreign(view->analysis))
        figure_at_least(figure, "another tool's file does not record failed allocations");
    if (figure->value)
        figure_announce(figure, TONE_BAD, "%s", plural(figure->value, "allocation").text);
    else if (figure_is_exact(figure))
        figure->tone = TONE_GOOD; /* The sentence on the run says so, without a headline. */
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    list_failures(document, view->analysis, view->top, view->depth / 2);
}

static const struct figure_type figures[] = {
    {"failures", "Failed", "Failed allocations", AMOUNT_COUNT, FIGURE_FAULT | FIGURE_COMPARED,
     measure, explain, .noun = "failed allocation", .subject = "failed allocations"},
    {0},
};

static const struct section sections[] = {
    {"failures", 30, SECTION_LISTING, write_section},
    {0},
};

const struct finding failures_finding = {
    .data_size = sizeof(struct failure_data),
    .revisit = revisit,
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
};
