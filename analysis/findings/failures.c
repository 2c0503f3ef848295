/* Calls that failed for lack of memory or room, why, and what was live when an allocation did. */
#include <string.h>

#include "analysis/findings/report.h"
#include "analysis/report/failure.h"
#include "base/containers/arithmetic.h"

struct failure_data {
    const struct trace_failure *failure; /* The first allocation that is not folded, or NULL. */
    struct state *state;
};

static void revisit(const struct view *view)
{
    struct failure_data *data = view->data;
    struct analysis *analysis = view->analysis;
    for (size_t i = 0; i < analysis->ledger->failure_count && !data->failure; i++) {
        const struct trace_failure *failure = analysis->ledger->failures[i];
        if (trace_failure_is_allocation(failure) &&
            failure->place.position >= analysis->start.position) {
            data->failure = failure;
            analysis_want_state(analysis, moment_at_position(failure->place.position),
                                &data->state);
        }
    }
}

/* The failures that the ledger lists, without the undecided ones. */
struct faults {
    const struct trace_failure **at; /* For the caller to free. */
    size_t count;
    uint64_t undecided_calls;
};

static struct faults list_faults(const struct analysis *analysis)
{
    struct faults faults = {0};
    for (size_t i = 0; i < analysis->ledger->failure_count; i++) {
        const struct trace_failure *failure = analysis->ledger->failures[i];
        if (failure_is_undecided(analysis, failure))
            faults.undecided_calls += failure->state.calls;
        else
            *APPEND(faults.at, faults.count) = failure;
    }
    return faults;
}

/* ---- Lists ---------------------------------------------------------------------------------- */

static void write_entry(struct document *document, const struct analysis *analysis,
                        const struct trace_failure *failure, size_t depth)
{
    struct phrase circumstances = when(analysis, failure->place.time, failure->place.frame);
    if (trace_failure_is_allocation(failure))
        phrase_append(&circumstances,
                      phrase("with %s allocated", show_bytes(failure->allocated).text).text);
    if (failure->state.calls > 1)
        phrase_append(&circumstances, counted(failure->state.calls, "attempt").text);
    const struct phrase subject = failure_subject(failure);
    const char *site = failure_subject_stack(analysis, failure)->site;

    document_entry(document, failure_amount(failure).text, "%s %s: %s%s%s%s%s",
                   failure_result(analysis, failure).text, circumstances.text,
                   failure_reason(analysis, failure).text.text, *subject.text ? ", " : "",
                   subject.text, site ? ", created in " : "", site ? site : "");
    document_stack(document, analysis_failure_stack(analysis, failure), depth);
    document->elements[document->count - 1].tally.bytes = failure->size;
    document->elements[document->count - 1].position = failure->place.position;
}

static void list_failures(struct document *document, const struct view *view, size_t most,
                          size_t depth)
{
    const struct faults faults = list_faults(view->analysis);
    uint64_t shown = 0;
    for (size_t i = 0; i < faults.count && i < most; i++) {
        write_entry(document, view->analysis, faults.at[i], depth);
        shown += faults.at[i]->state.calls;
    }
    document_more(document, shown, view_figure(view, 0)->value);
    free(faults.at);
}

static void write_section(const struct view *view, struct document *document)
{
    const uint64_t recovered = view->totals->recovered_failures;
    if (!view_figure(view, 0)->value && !recovered)
        return;
    document_heading(document, "Failed allocations");
    list_failures(document, view, view->few, view->depth);
    if (recovered)
        document_line(document, TONE_FAINT,
                      "No fault: the program recovered from %s, as by taking another pool.",
                      counted(recovered, "failed call").text);

    const struct failure_data *data = view->data;
    if (!data->failure || !list_kinds(data->state->kinds).text[0])
        return;
    document_heading(document, "Live when the allocation of %s failed",
                     show_bytes(data->failure->size).text);
    document_groups(document, view->analysis,
                    origins_of(data->state, is_allocation_or_resource, view->few), 2);
}

/* ---- The first screen ----------------------------------------------------------------------- */

/* The reason comes first, as the entry may be cut. An allocator's frames say little, so an
 * allocation has the stack of the resource that it was for. */
static void write_highlight(struct document *document, const struct view *view,
                            const struct trace_failure *failure)
{
    const struct analysis *analysis = view->analysis;
    const struct failure_reason reason = failure_reason(analysis, failure);
    const bool is_allocation = trace_failure_is_allocation(failure);
    struct phrase text = reason.text;
    if (reason.cause == CAUSE_UNKNOWN)
        text = phrase("%s: %s", failure_result(analysis, failure).text, reason.text.text);
    else if (reason.cause == CAUSE_HEAP_SIZE || reason.cause == CAUSE_BUDGET)
        text = phrase("in %s, %s", heap_word(failure->allocation.heap), reason.text.text);
    phrase_append(&text, failure_subject(failure).text);

    document_entry(document, failure_amount(failure).text, "%s", text.text);
    document_stack(document,
                   is_allocation && failure->state.subject_stack
                       ? failure_subject_stack(analysis, failure)
                       : analysis_failure_stack(analysis, failure),
                   view->depth);
    document->elements[document->count - 1].tally.bytes = failure->size;
    document->elements[document->count - 1].position = failure->place.position;
}

static bool are_alike(const struct analysis *analysis, const struct trace_failure *a,
                      const struct trace_failure *b)
{
    return a->stack == b->stack && strcmp(a->command, b->command) == 0 &&
           failure_reason(analysis, a).cause == failure_reason(analysis, b).cause;
}

/* The first failure of each command, stack and cause. The latest go first, since a program that
 * gives up does so over its last failure. */
static void offer(const struct view *view, struct highlights *highlights)
{
    const struct faults faults = list_faults(view->analysis);
    const struct trace_failure *chosen[HIGHLIGHT_ENTRIES];
    size_t count = 0;
    for (size_t i = faults.count; i--;) {
        size_t slot = 0;
        while (slot < count && !are_alike(view->analysis, chosen[slot], faults.at[i]))
            slot++;
        if (slot < HIGHLIGHT_ENTRIES) {
            chosen[slot] = faults.at[i];
            count += slot == count;
        }
    }

    struct document entries = {0};
    for (size_t i = 0; i < count; i++)
        write_highlight(&entries, view, chosen[i]);
    highlights_offer(highlights, "failures", "Failed", URGENCY_FAULT, &entries);
    free(faults.at);
}

/* ---- Facts and the figure ------------------------------------------------------------------- */

static void fact_number_if(struct fact *record, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        fact_number(record, key, number);
    else
        fact_nothing(record, key);
}

static void add_subject(struct fact *parent, const struct analysis *analysis,
                        const struct trace_failure *failure)
{
    if (!failure_has_subject(failure)) {
        fact_nothing(parent, "subject");
        return;
    }
    struct fact *record = fact_record(parent, "subject");
    fact_text(record, "kind", trace_kind_name(failure->state.kind));
    fact_text(record, "name", *failure->name ? failure->name : NULL);
    fact_number(record, "bytes", failure->state.size);
    fact_flag(record, "inferred", failure_subject_is_inferred(failure));
    fact_stack(record, NULL, failure_subject_stack(analysis, failure));
}

static void add_failure(const struct view *view, struct fact *record,
                        const struct trace_failure *failure)
{
    const struct failure_data *data = view->data;
    const struct failure_reason reason = failure_reason(view->analysis, failure);
    const bool is_allocation = trace_failure_is_allocation(failure);
    fact_place(record, NULL, failure->place);
    fact_text(record, "command", failure->command);
    fact_number(record, "calls", failure->state.calls);
    fact_number(record, "bytes", failure->size);
    fact_text(record, "heap",
              trace_heap_name(is_allocation ? failure->allocation.heap : TRACE_HEAP_NONE));
    fact_number_if(record, "memory_type", is_allocation, failure->allocation.memory_type);
    fact_signed(record, "result", failure->result);
    fact_text(record, "result_name", failure_result_name(failure->result));
    fact_text(record, "cause", failure_cause_name(reason.cause));
    fact_number_if(record, "limit", reason.limit, reason.limit);
    fact_text(record, "reason", reason.text.text);
    add_subject(record, view->analysis, failure);
    fact_number(record, "allocated_bytes", failure->allocated);
    fact_stack(record, NULL, analysis_failure_stack(view->analysis, failure));
    if (failure == data->failure)
        fact_origins(record, "live_origins",
                     origins_of(data->state, is_allocation_or_resource, view->top));
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct faults faults = list_faults(view->analysis);
    struct fact *failures = fact_record(capture, "failures");
    fact_number(failures, "count", view_figure(view, 0)->value);
    fact_number_if(failures, "recovered", view->analysis->capture->info.process.all_failures,
                   view->totals->recovered_failures);
    struct fact *first = fact_list(failures, "first");
    for (size_t i = 0; i < faults.count && i < view->top; i++)
        add_failure(view, fact_record(first, NULL), faults.at[i]);
    free(faults.at);
}

static void measure(const struct view *view, struct figure *figure)
{
    const struct faults faults = list_faults(view->analysis);
    const uint64_t all = view->totals->failures;
    bool only_allocations = true;
    for (size_t i = 0; i < faults.count; i++)
        only_allocations &= trace_failure_is_allocation(faults.at[i]);
    free(faults.at);

    figure->value = excess_over(all, faults.undecided_calls);
    if (faults.undecided_calls)
        figure_bound(figure, all, "the capture stops before the program could retry a failed call");
    if (analysis_is_foreign(view->analysis))
        figure_at_least(figure, "another tool's file does not record failed allocations");
    if (figure->value)
        figure_announce(figure, TONE_BAD, "%s",
                        plural(figure->value, only_allocations ? "allocation" : "call").text);
    else if (figure_is_exact(figure))
        figure->tone = TONE_GOOD; /* The sentence on the run says so, without a headline. */
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    list_failures(document, view, view->top, view->depth / 2);
}

static const struct figure_type figures[] = {
    {"failures", "Failed", "Failed allocations, and other calls that lacked memory", AMOUNT_COUNT,
     FIGURE_FAULT | FIGURE_COMPARED, measure, explain, .noun = "failed allocation",
     .subject = "failed allocations"},
    {0},
};

static const struct section sections[] = {
    {"failures", 24, SECTION_DETAIL, write_section},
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
