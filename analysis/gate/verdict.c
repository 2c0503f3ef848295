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
    if (selector->part.type == PART_KIND) /* Every run counts those. */
        return;
    selection->surely = coverage_make_selective(selector, MATCH_YES, analysis->symbols);
    analysis_attach(analysis, &selection->surely.consumer);
    if (selector->by_site) {
        selection->possibly = coverage_make_selective(selector, MATCH_MAYBE, analysis->symbols);
        analysis_attach(analysis, &selection->possibly.consumer);
    }
}

static struct selection *select_part(struct verdict *verdict, struct part part)
{
    for (size_t i = 0; i < verdict->selection_count; i++) {
        if (parts_are_equal(verdict->selections[i].selector->part, part))
            return &verdict->selections[i];
    }
    struct selection *selection = &verdict->selections[verdict->selection_count++];
    verdict->parts[verdict->part_count].part = part;
    follow_selection(selection, &verdict->parts[verdict->part_count++], &verdict->report.analysis);
    return selection;
}

static void add_part_check(struct verdict *verdict, const struct part_limit *limit)
{
    const char *key = figure_type_at(limit->index)->key;
    const struct phrase name = part_name(limit->part);
    /* The culprits of a limit on how many sets are made include those that soon end. */
    if (figure_type_at(limit->index)->traits & FIGURE_OVER_STEPS && !limit->limit.is_probe &&
        parts_are_equal(limit->part, (struct part){PART_KIND, TRACE_KIND_DESCRIPTOR_SET}))
        verdict->report.analysis.lifetimes.consumer.wants_young_sets = true;
    *APPEND(verdict->checks, verdict->count) = (struct check){
        .title = limit->part.type == PART_CATEGORY ? new_text("%s [category %s]", key, name.text)
                                                   : new_text("%s-%s", key, name.text),
        .index = limit->index,
        .limit = limit->limit,
        .part = limit->part,
        .selection = select_part(verdict, limit->part),
    };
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

static struct view view_of(struct verdict *verdict, const struct check *check)
{
    const struct budget *budget = verdict->budget;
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
    if (check->limit.steps && check->figure.steps > check->limit.steps) {
        const double more =
            (double)check->allowed * (double)check->figure.steps / (double)check->limit.steps;
        check->allowed = more < (double)UINT64_MAX ? (uint64_t)more : UINT64_MAX;
    }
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

bool verdict_has_excess(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        if (verdict->checks[i].status == STATUS_EXCEEDED)
            return true;
    }
    return false;
}

void verdict_request_state(struct verdict *verdict, struct check *check)
{
    struct figure *figure = &check->figure;
    if (!figure->state)
        analysis_want_state(&verdict->report.analysis, moment_at_position(figure->position),
                            &figure->state);
}

void verdict_explain(struct verdict *verdict, const struct check *check,
                     const struct figure *figure, size_t top, struct document *document)
{
    struct view view = view_of(verdict, check);
    view.top = top;
    figure->type->explain(&view, figure, document);
}

void verdict_assess(struct verdict *verdict, struct check *check)
{
    const struct view view = view_of(verdict, check);
    if (check->figure.type->assess)
        check->figure.type->assess(&view, &check->figure);
}

static bool is_exceeded_total(const struct check *check)
{
    return check->status == STATUS_EXCEEDED && check->figure.type->traits & FIGURE_TOTAL;
}

static bool is_exceeded_category(const struct check *check)
{
    return check->part.type == PART_CATEGORY && is_exceeded_total(check);
}

/* Whether the categories that are over their limits account for most of a total's excess. */
static bool categories_explain(const struct verdict *verdict, const struct check *check)
{
    uint64_t excess = 0;
    for (size_t i = 0; i < verdict->count; i++) {
        const struct check *part = &verdict->checks[i];
        excess += is_exceeded_category(part) ? part->figure.value - part->allowed : 0;
    }
    return is_exceeded_total(check) && (!check->selection || check->part.type == PART_MEMORY) &&
           excess && excess >= (check->figure.value - check->allowed) / 2;
}

/* The largest objects of all are seldom those that grew, so those of a category are preferred. */
static void explain_check(struct verdict *verdict, struct check *check)
{
    check->shares_culprits = categories_explain(verdict, check);
    if (!check->shares_culprits)
        verdict_explain(verdict, check, &check->figure, LIMIT_CULPRITS, &check->culprits);
    for (struct check *part = verdict->checks; part < verdict->checks + verdict->count; part++) {
        if (check->shares_culprits && is_exceeded_category(part))
            verdict_explain(verdict, part, &part->figure, LIMIT_CULPRITS, &check->culprits);
    }
}

/* Only the culprits of an excess can need a second replay. */
static int check_limits(struct verdict *verdict)
{
    struct budget *budget = verdict->budget;
    struct analysis *analysis = &verdict->report.analysis;
    struct check *const end = verdict->checks + verdict->count;
    if (budget->suppressions.count) {
        suppressions_apply(&budget->suppressions, analysis_leaks(analysis));
        suppressions_apply(&budget->suppressions, analysis_end(analysis));
    }
    for (struct check *check = verdict->checks; check < end; check++) {
        const struct view view = view_of(verdict, check);
        view_measure(&view, figure_type_at(check->index), &check->figure);
        set_allowed(check, &verdict->tolerance, view.totals->peak_bytes);
        decide(check);
        verdict->status = worse_status(verdict->status, check->status);
    }

    for (struct check *check = verdict->checks; check < end; check++) {
        if (check->status == STATUS_EXCEEDED)
            verdict_request_state(verdict, check);
    }
    if (analysis_replay(analysis, "revisiting"))
        return -1;
    for (struct check *check = verdict->checks; check < end; check++) {
        if (check->status == STATUS_EXCEEDED)
            explain_check(verdict, check);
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
    return verdict->reason ? 0 : check_limits(verdict);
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

/* The budget's patterns remember the stacks and rows of the capture that is being judged. */
static void forget_capture(struct budget *budget)
{
    suppressions_reset(&budget->suppressions);
    for (size_t i = 0; i < budget->group_count; i++)
        selector_reset(&budget->groups[i].selector);
}

int verdict_reach(struct verdict *verdict, struct budget *budget)
{
    struct analysis *analysis = &verdict->report.analysis;
    const struct budget_process own = budget_for(budget, &analysis->capture->info);
    verdict->budget = budget;
    verdict->tolerance = own.tolerance;
    verdict->selections =
        new_array(budget->group_count + own.parts.count + 1, sizeof *verdict->selections);
    verdict->parts = new_array(own.parts.count + 1, sizeof *verdict->parts);
    add_checks(verdict, own.limits, NULL);
    for (size_t i = 0; i < own.parts.count; i++) {
        if (!own.parts.at[i].limit.lifted)
            add_part_check(verdict, &own.parts.at[i]);
    }
    for (size_t i = 0; i < budget->group_count; i++) {
        struct selection *selection = &verdict->selections[verdict->selection_count++];
        follow_selection(selection, &budget->groups[i].selector, analysis);
        add_checks(verdict, budget->groups[i].limits, selection);
    }

    forget_capture(budget);
    const int result = judge(verdict, budget, &own);
    if (result)
        verdict->reason = new_text("%s", analysis->error.message);
    if (verdict->reason) {
        drop_checks(verdict);
        verdict->status = STATUS_NO_VERDICT;
    }
    free(own.parts.at);
    return result;
}

void verdict_free(struct verdict *verdict)
{
    drop_checks(verdict);
    if (verdict->budget)
        forget_capture(verdict->budget);
    for (size_t i = 0; i < verdict->selection_count; i++) {
        coverage_free(&verdict->selections[i].surely);
        coverage_free(&verdict->selections[i].possibly);
    }
    free(verdict->selections);
    free(verdict->parts);
    free(verdict->checks);
    free(verdict->reason);
    report_close(&verdict->report);
}
