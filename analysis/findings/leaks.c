/* What the program did not destroy. It has leaked if its device was destroyed. Otherwise it is only
 * live at the end, and may or may not be a leak. */
#include "analysis/findings/report.h"
#include "base/containers/arithmetic.h"

enum {
    LEAKED,
    LEAKED_OBJECTS,
    LIVE,
};

/* ---- Figures -------------------------------------------------------------------------------- */

/* Bytes are those of allocations, buffers and images. A count is of objects of every kind. */
static struct scope scope_of(const struct view *view, const struct figure *figure)
{
    struct scope scope =
        view_scope(view, figure_is_count(figure) ? is_programs_object : is_allocation_or_resource);
    scope.suppressions = view->suppressions;
    return scope;
}

static uint64_t amount_in(const struct state *state, const struct figure *figure,
                          struct scope scope)
{
    if (!scope.selector && !scope.suppressions)
        return figure_is_count(figure) ? state->counted_objects : state->counted_bytes;
    if (figure_is_count(figure))
        return state_count(state, is_in_scope, &scope);
    return state_counted_bytes(state, is_in_scope, &scope);
}

static bool suppresses_by_site(const struct suppressions *suppressions)
{
    bool by_site = false;
    for (size_t i = 0; suppressions && i < suppressions->count; i++)
        by_site |= suppressions->at[i].by_site;
    return by_site;
}

/* Without the known leaks. */
static void measure_in(const struct view *view, struct figure *figure, struct state *state)
{
    struct scope scope = scope_of(view, figure);
    figure->state = state;
    figure->value = amount_in(state, figure, scope);
    figure->is_not_none = !figure->value && state_count(state, is_in_scope, &scope);
    if (scope.suppressions) {
        const uint64_t all = amount_in(state, figure, view_scope(view, scope.filter));
        figure->suppressed = excess_over(all, figure->value);
    }
    if (suppresses_by_site(scope.suppressions) && !analysis_has_stacks(view->analysis)) {
        const uint64_t most = figure->value + figure->is_not_none;
        figure->value = figure->is_not_none = 0;
        figure_bound(figure, most, "%s", why_no_stacks(view->analysis));
    }
    scope.with_doubts = true;
    if (scope.selector) {
        const uint64_t most = amount_in(state, figure, scope);
        const bool may_be_any = !figure->is_not_none && state_count(state, is_in_scope, &scope);
        figure_bound_by_stacks(figure, most ? most : may_be_any, scope.selector);
    }
    if (figure->is_not_none)
        figure->warning =
            new_text("%s counts no bytes for buffers and images without memory, but a "
                     "limit of 0 allows none of them",
                     figure->type->key);
}

/* What is live, and so might have leaked had its device been destroyed. A limit on what is live
 * takes care of that. Returns "" if there is nothing. */
static struct phrase live_in_doubt(const struct view *view, const struct figure *figure)
{
    const struct state *end = analysis_end(view->analysis);
    struct scope scope = scope_of(view, figure);
    scope.with_doubts = true;
    if (view->has_companion)
        return (struct phrase){""};
    const uint64_t amount = amount_in(end, figure, scope);
    if (amount)
        return figure_is_count(figure) ? counted(amount, "live object")
                                       : phrase("%s", show_bytes(amount).text);
    return phrase("%s", state_count(end, is_in_scope, &scope) ? "a resource without memory" : "");
}

static const char *why_in_doubt(const struct view *view)
{
    return view->totals->devices_destroyed ? "a device was not destroyed"
                                           : "no device was destroyed";
}

static void measure_leaked(const struct view *view, struct figure *figure)
{
    if (analysis_is_foreign(view->analysis)) {
        figure_at_least(figure, "another tool's file cannot tell leaked from live; use --max-live");
        figure_announce(figure, TONE_WARNING, "this file cannot tell leaked from live");
        return;
    }
    measure_in(view, figure, analysis_leaks(view->analysis));
    const struct phrase live = live_in_doubt(view, figure);
    if (live.text[0])
        figure_at_least(figure,
                        "%s is still live on a device that was never destroyed, and may or may not "
                        "be a leak; limit it with --max-live (in a budget, live)",
                        live.text);

    const struct phrase kinds = list_kinds(view->totals->leaked);
    if (kinds.text[0])
        figure_announce(figure, TONE_BAD, "%s%s outlived the device", kinds.text,
                        figure->is_not_none ? " without memory" : "");
    else if (live.text[0] && analysis_is_complete(view->analysis))
        figure_announce(figure, TONE_WARNING, "%s, and %s was still live at the end",
                        why_in_doubt(view), live.text);
    else if (list_other_kinds(view->totals->leaked).text[0] ||
             list_other_kinds(view->totals->live).text[0])
        return; /* "None" would mislead beside the headline on objects. */
    else if (!analysis_has_all_objects(view->analysis))
        figure_announce_none(figure, "of the kinds that were recorded");
    else
        figure_announce_none(figure, "");
}

static void measure_objects(const struct view *view, struct figure *figure)
{
    struct analysis *analysis = view->analysis;
    if (analysis_is_foreign(analysis)) {
        figure_at_least(figure, "another tool's file cannot tell leaked from live");
        return;
    }
    measure_in(view, figure, analysis_leaks(analysis));
    figure_note_missing_kinds(figure, analysis);
    const struct phrase live = live_in_doubt(view, figure);
    if (live.text[0])
        figure_at_least(figure,
                        "a device was never destroyed, so its %s may or may not be leaks; limit "
                        "their bytes with --max-live (in a budget, live)",
                        live.text);

    /* Allocations, buffers and images alone are told of by their bytes. */
    struct phrase kinds = list_kinds(view->totals->leaked);
    const struct phrase others = list_other_kinds(view->totals->leaked);
    phrase_append(&kinds, others.text);
    if (others.text[0])
        figure_announce(figure, TONE_BAD, "%s outlived the device", kinds.text);
    else if (live.text[0] && !list_kinds(view->totals->live).text[0])
        figure_announce(figure, TONE_WARNING, "%s, and objects were still live at the end",
                        why_in_doubt(view));
}

static void measure_live(const struct view *view, struct figure *figure)
{
    const uint64_t leaked =
        amount_in(analysis_leaks(view->analysis), figure, scope_of(view, figure));
    const struct phrase kinds = list_kinds(view->totals->live);
    measure_in(view, figure, analysis_end(view->analysis));
    if (kinds.text[0])
        figure_announce(figure, TONE_WARNING, "%s%s at the end", kinds.text,
                        figure->is_not_none ? " without memory" : "");
    if (leaked && !view->selection && !view->has_companion && !figure->warning)
        figure->warning =
            new_text("%s leaked, which is not counted as live; limit it with --max-leaked",
                     show_bytes(leaked).text);
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    explain_scope(view, figure, figure->state, scope_of(view, figure), view->depth, document);
}

/* ---- Sections ------------------------------------------------------------------------------- */

static bool is_of_other_kind(const struct lifetime *row, const void *data)
{
    return !trace_kind_is_core(lifetime_kind(row));
}

static struct groups leaked_origins(const struct view *view)
{
    return origins_of(analysis_leaks(view->analysis), is_allocation_or_resource, view->top);
}

static struct groups leaked_by_count(const struct view *view, row_filter *filter)
{
    return groups_find(analysis_leaks(view->analysis), filter, NULL, key_by_origin, MOST_OBJECTS,
                       view->top);
}

static void write_leaked(const struct view *view, struct document *document)
{
    if (!list_kinds(view->totals->leaked).text[0])
        return;
    document_heading(document, "Leaked: still alive when the device was destroyed");
    document_groups(document, view->analysis, leaked_origins(view), view->depth);
}

static void write_other_kinds(const struct view *view, struct document *document)
{
    if (!list_other_kinds(view->totals->leaked).text[0])
        return;
    document_heading(document, "Leaked objects of other kinds");
    document_groups(document, view->analysis, leaked_by_count(view, is_of_other_kind), view->depth);
}

static void write_live(const struct view *view, struct document *document)
{
    if (!list_kinds(view->totals->live).text[0])
        return;
    document_heading(document, "Live at the end%s",
                     analysis_is_foreign(view->analysis) ? ""
                                                         : ", on a device that was not destroyed");
    document_groups(document, view->analysis,
                    origins_of(analysis_end(view->analysis), is_allocation_or_resource, view->few),
                    view->depth / 2);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    struct document entries = {0};
    document_groups(&entries, view->analysis, leaked_origins(view), view->depth);
    highlights_offer(highlights, "leaks", "Leaked", URGENCY_FAULT, &entries);
    document_groups(&entries, view->analysis, leaked_by_count(view, is_of_other_kind), view->depth);
    for (size_t i = 0; i < entries.count; i++)
        entries.elements[i].tally.bytes = 0; /* Such bytes are in no figure. */
    highlights_offer(highlights, "other-leaks", "Leaked", URGENCY_FAULT, &entries);
}

/* ---- Facts ---------------------------------------------------------------------------------- */

static void add_objects(const struct view *view, struct fact *capture)
{
    if (analysis_is_foreign(view->analysis)) {
        fact_nothing(capture, "leaked_objects");
        return;
    }
    struct fact *objects = fact_record(capture, "leaked_objects");
    fact_number(objects, "count", view_figure(view, LEAKED_OBJECTS)->value);
    fact_flag(objects, "all_kinds", analysis_has_all_objects(view->analysis));
    struct fact *kinds = fact_record(objects, "kinds");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (view->totals->leaked[kind].count)
            fact_tally(kinds, trace_kind_name(kind), view->totals->leaked[kind]);
    }
    fact_origins(objects, "origins", leaked_by_count(view, is_any_object));
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    fact_kinds(capture, "leaked", view->totals->leaked);
    fact_number(capture, "leaked_bytes", view_figure(view, LEAKED)->value);
    fact_origins(capture, "leaked_origins", leaked_origins(view));
    add_objects(view, capture);
    fact_kinds(capture, "live", view->totals->live);
    fact_number(capture, "live_bytes", view_figure(view, LIVE)->value);
    fact_origins(capture, "live_origins",
                 origins_of(analysis_end(view->analysis), is_allocation_or_resource, view->top));
}

static const struct figure_type figures[] = {
    [LEAKED] = {"leaked", "Leaked", "Bytes still alive when their device was destroyed",
                AMOUNT_SIZE, FIGURE_FAULT | FIGURE_BY_PATTERN | FIGURE_COMPARED | FIGURE_SUMMARY,
                measure_leaked, explain, .noun = "leaked", .subject = "leaks", .companion = "live"},
    [LEAKED_OBJECTS] = {"leaked-objects", "Leaked objects",
                        "Objects of any kind still alive when their device was destroyed",
                        AMOUNT_COUNT, FIGURE_FAULT | FIGURE_BY_PATTERN | FIGURE_COMPARED,
                        measure_objects, explain, .noun = "leaked object", .subject = "leaks",
                        .companion = "live"},
    [LIVE] = {"live", "Live", "Bytes alive at the end on a device that was not destroyed",
              AMOUNT_SIZE, FIGURE_BY_PATTERN | FIGURE_COMPARED | FIGURE_AT_END, measure_live,
              explain, .companion = "leaked"},
    {0},
};

static const struct section sections[] = {
    {"leaks", 10, SECTION_DETAIL, write_leaked},
    {"other-leaks", 15, SECTION_DETAIL, write_other_kinds},
    {"live", 80, SECTION_DETAIL, write_live},
    {0},
};

const struct finding leaks_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
};
