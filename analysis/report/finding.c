#include "analysis/report/finding.h"

static bool lacks_stacks_for_selection(const struct view *view)
{
    const struct analysis *analysis = view->analysis;
    return view->selection && view->selection->selector->by_site &&
           !analysis_has_stacks(analysis) && !analysis->capture->info.process.stacks;
}

void view_measure(const struct view *view, const struct figure_type *type, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    *figure = (struct figure){type, .position = view->totals->peak.position};
    if (!analysis_is_complete(analysis))
        figure_at_least(figure, "the capture is incomplete");

    if (lacks_stacks_for_selection(view))
        figure_at_least(figure, "%s", why_no_stacks(analysis));
    else
        type->measure(view, figure);

    if (figure->most <= figure->value) {
        figure->most = figure->value;
        free(figure->reason);
        figure->reason = NULL;
    }
}

const struct figure *view_figure(const struct view *view, size_t index)
{
    struct figure *figure = &view->figures[index];
    if (!figure->type) {
        const struct view whole = {view->analysis, view->totals, view->finding, view->data,
                                   view->figures};
        view_measure(&whole, &view->finding->figures[index], figure);
    }
    return figure;
}

struct scope view_scope(const struct view *view, row_filter *filter)
{
    return (struct scope){filter, view->selection ? view->selection->selector : NULL};
}

void figure_bound_by_stacks(struct figure *figure, uint64_t most, const struct selector *selector)
{
    const struct stack_match *doubt = &selector->doubt;
    const char *module = doubt->frame && doubt->frame->module ? doubt->frame->module : NULL;

    /* Without debug information only an inlined call can hide. A pattern that has matched a frame
     * is that of a function which the compiler has kept. */
    if (doubt->doubt == DOUBT_NO_DEBUG_INFO && selector->matched_a_stack)
        return;
    if (doubt->doubt == DOUBT_UNNAMED || doubt->doubt == DOUBT_NO_DEBUG_INFO)
        figure_bound(figure, most,
                     "%s has no %s, so its frames could match; build with -g, name its debug "
                     "files with --symbol-folder, or limit these objects by name",
                     module ? module : "generated code",
                     doubt->doubt == DOUBT_UNNAMED ? "symbols" : "debug information");
    else
        figure_bound(figure, most,
                     "some stacks were cut short or left out and their missing frames could match; "
                     "limit these objects by name, or see \"Whole and cut stacks\" in stacks.md");
}

void figure_announce_none(struct figure *figure, const char *remark)
{
    if (figure_is_exact(figure))
        figure_announce(figure, TONE_GOOD, "%s", remark);
    else
        figure_announce(figure, TONE_PLAIN, "%s", figure->reason);
}

void figure_bound_if_folded(struct figure *figure, const struct analysis *analysis)
{
    if (analysis_is_folded(analysis))
        figure_bound(figure, analysis_totals(analysis)->peak_bytes, AS_HISTORY_IS_FOLDED);
}

void figure_note_missing_kinds(struct figure *figure, const struct analysis *analysis)
{
    if (!analysis_has_all_objects(analysis))
        figure_at_least(figure, "%s did not record views, samplers, fences and the like",
                        analysis_is_foreign(analysis) ? "another tool wrote this file, and"
                                                      : "an older vkrmv made this capture, and");
}

void explain_scope(const struct view *view, const struct figure *figure, const struct state *state,
                   struct scope scope, size_t depth, struct document *document)
{
    const enum group_order order = figure_is_count(figure) ? MOST_OBJECTS : MOST_BYTES;
    document_groups(document, view->analysis,
                    groups_find(state, is_in_scope, &scope, key_by_origin, order, view->top),
                    depth);
}
