#include "analysis/gate/verdict.h"

#include <string.h>

static void add_checks(struct verdict *verdict, const struct limit *limits,
                       struct selection *selection)
{
    const struct selector *selector = selection ? selection->selector : NULL;
    foreach_limit_type (type, index) {
        if (!limits[index].given || limits[index].lifted)
            continue;
        *APPEND(verdict->checks, verdict->count) = (struct check){
            .title = selector ? new_text("%s [%s %s]", type->key, selector_kind(selector),
                                         selector->pattern)
                              : new_text("%s", type->key),
            .index = index,
            .limit = limits[index],
            .selection = selection,
        };
    }
}

static void follow_selection(struct selection *selection, struct selector *selector,
                             struct analysis *analysis)
{
    selection->selector = selector;
    selection->surely = coverage_make_selective(selector, MATCH_YES, analysis->symbols);
    analysis_attach(analysis, &selection->surely.consumer);
    if (selector->by_site) {
        selection->possibly = coverage_make_selective(selector, MATCH_MAYBE, analysis->symbols);
        analysis_attach(analysis, &selection->possibly.consumer);
    }
}

/* Whether the objects of a selection, or with NULL all objects, have a limit with this key. */
static bool has_limit(const struct verdict *verdict, const char *key,
                      const struct selection *selection)
{
    for (const struct check *at = verdict->checks; at < verdict->checks + verdict->count; at++) {
        if (strcmp(figure_type_at(at->index)->key, key) == 0 &&
            (!at->selection || at->selection == selection))
            return true;
    }
    return false;
}

bool verdict_limits(const struct verdict *verdict, const char *key)
{
    return has_limit(verdict, key, NULL);
}

static struct view view_of(struct verdict *verdict, const struct check *check,
                           const struct budget *budget)
{
    const char *companion = figure_type_at(check->index)->companion;
    struct view view = report_figure_view(&verdict->report, check->index);
    view.selection = check->selection;
    view.suppressions = budget->suppressions.count ? &budget->suppressions : NULL;
    view.has_companion = companion && has_limit(verdict, companion, check->selection);
    return view;
}

static void set_allowed(struct check *check, const struct limit *tolerance, uint64_t peak)
{
    const struct figure_type *type = figure_type_at(check->index);
    check->allowed = amount_of(&check->limit.amount, peak);
    if (!tolerance->given || type->traits & FIGURE_FAULT ||
        (type->form == AMOUNT_COUNT && !tolerance->amount.percent))
        return;

    const uint64_t more = amount_of(&tolerance->amount, check->allowed);
    check->widened = more != 0;
    if (__builtin_add_overflow(check->allowed, more, &check->allowed))
        check->allowed = UINT64_MAX;
}

/* A figure that is not exact still settles a limit if all that it could be is on one side. */
static void decide(struct check *check)
{
    const struct figure *figure = &check->figure;
    if (figure->value > check->allowed || (figure->is_not_none && !check->allowed)) {
        check->status = STATUS_EXCEEDED;
    } else if (figure->most > check->allowed || figure->most == UNBOUNDED) {
        check->reason = figure_doubt(figure);
        check->passed_over = check->limit.if_known;
        check->status = check->passed_over ? STATUS_OK : STATUS_NO_VERDICT;
    }
}

char *verdict_obstacle(const struct analysis *analysis)
{
    const struct trace_extent *extent = &analysis->capture->extent;
    if (!analysis_is_complete(analysis))
        return new_text("the capture is incomplete: %s", trace_loss_explanation(extent->loss));
    if (extent->ended == TRACE_ENDED_RUNNING)
        return new_text("the capture stops while its process is still running; check it after the "
                        "process has ended, or check a file from 'vkrmv trigger'");
    return NULL;
}

/* Only the culprits of an excess can need a second replay. */
static int check_limits(struct verdict *verdict, struct budget *budget,
                        const struct limit *tolerance)
{
    struct analysis *analysis = &verdict->report.analysis;
    struct check *const end = verdict->checks + verdict->count;
    if (budget->suppressions.count) {
        suppressions_apply(&budget->suppressions, analysis_leaks(analysis));
        suppressions_apply(&budget->suppressions, analysis_end(analysis));
    }
    for (struct check *check = verdict->checks; check < end; check++) {
        const struct view view = view_of(verdict, check, budget);
        view_measure(&view, figure_type_at(check->index), &check->figure);
        set_allowed(check, tolerance, view.totals->peak_bytes);
        decide(check);
        verdict->status = worse_status(verdict->status, check->status);
    }

    for (struct check *check = verdict->checks; check < end; check++) {
        struct figure *figure = &check->figure;
        if (check->status == STATUS_EXCEEDED && !figure->state)
            analysis_want_state(analysis, moment_at_position(figure->position), &figure->state);
    }
    if (analysis_replay(analysis, "revisiting"))
        return -1;
    for (struct check *check = verdict->checks; check < end; check++) {
        const struct view view = view_of(verdict, check, budget);
        if (check->status == STATUS_EXCEEDED)
            check->figure.type->explain(&view, &check->figure, &check->culprits);
    }
    return 0;
}

static int judge(struct verdict *verdict, struct budget *budget, const struct budget_process *own)
{
    if (report_read(&verdict->report))
        return -1;
    verdict->reason = verdict_obstacle(&verdict->report.analysis);
    if (!verdict->reason && budget->process_count && !own->matched && !verdict->count)
        verdict->reason = new_text("no limit applies: no [process] section matches it, and the "
                                   "budget has no [limits]");
    return verdict->reason ? 0 : check_limits(verdict, budget, &own->tolerance);
}

static void drop_checks(struct verdict *verdict)
{
    while (verdict->count) {
        struct check *check = &verdict->checks[--verdict->count];
        figure_clear(&check->figure);
        free(check->title);
        free(check->reason);
        document_free(&check->culprits);
    }
}

int verdict_reach(struct verdict *verdict, struct budget *budget)
{
    struct analysis *analysis = &verdict->report.analysis;
    struct selection *selections = new_array(budget->group_count + 1, sizeof *selections);
    const struct budget_process own = budget_for(budget, &analysis->capture->info);
    add_checks(verdict, own.limits, NULL);
    for (size_t i = 0; i < budget->group_count; i++) {
        follow_selection(&selections[i], &budget->groups[i].selector, analysis);
        add_checks(verdict, budget->groups[i].limits, &selections[i]);
    }

    const int result = judge(verdict, budget, &own);
    if (result)
        verdict->reason = new_text("%s", analysis->error.message);
    if (verdict->reason) {
        drop_checks(verdict);
        verdict->status = STATUS_NO_VERDICT;
    }

    suppressions_reset(&budget->suppressions);
    for (size_t i = 0; i < budget->group_count; i++) {
        selector_reset(&budget->groups[i].selector);
        coverage_free(&selections[i].surely);
        coverage_free(&selections[i].possibly);
    }
    free(selections);
    return result;
}

void verdict_free(struct verdict *verdict)
{
    drop_checks(verdict);
    free(verdict->checks);
    free(verdict->reason);
    report_close(&verdict->report);
}
