#include "analysis/gate/verdict.h"

#include <string.h>

static void add_measurements(struct verdict *verdict, struct budget *budget,
                             const struct limit *limits, struct selection *selection)
{
    struct selector *selector = selection ? selection->selector : NULL;
    const struct limit_type *type;
    enum finding_id finding;
    for (size_t i = 0; (type = limit_type_at(i, &finding)); i++) {
        if (!limits[i].given || limits[i].lifted)
            continue;
        struct measurement *measurement = &verdict->measurements[verdict->count++];
        *measurement = (struct measurement){
            .consumer = {type->change},
            .type = type,
            .analysis = &verdict->report.analysis,
            .data = verdict->report.data[finding],
            .selection = selection,
            .suppressions = &budget->suppressions,
            .all = verdict->measurements,
            .limit = limits[i].amount,
            .if_known = limits[i].if_known,
            .scope = {item_is_live, selector},
            .title = selector ? new_text("%s [%s %s]", type->key, selector_kind(selector),
                                         selector->pattern)
                              : new_text("%s", type->key),
        };
        if (type->change)
            analysis_attach(measurement->analysis, &measurement->consumer);
        if (type->prepare)
            type->prepare(measurement);
    }
}

static void set_allowed(struct measurement *measurement, const struct limit *tolerance)
{
    const struct limit_type *type = measurement->type;
    measurement->allowed =
        amount_of(&measurement->limit, analysis_totals(measurement->analysis)->peak_bytes);
    if (!tolerance->given || type->traits & LIMIT_EXACT ||
        (type->form == AMOUNT_COUNT && !tolerance->amount.percent))
        return;

    const uint64_t more = amount_of(&tolerance->amount, measurement->allowed);
    measurement->widened = more != 0;
    if (__builtin_add_overflow(measurement->allowed, more, &measurement->allowed))
        measurement->allowed = UINT64_MAX;
}

/* A capture that passes is replayed only once, unless a limit is measured on a state. */
static void measure(struct measurement *measurement)
{
    struct analysis *analysis = measurement->analysis;
    const struct selector *selector = measurement->scope.selector;
    measurement->position = analysis_totals(analysis)->peak.position;
    if (selector && selector->by_site && !analysis_has_stacks(analysis) &&
        !analysis->capture->info.process.stacks)
        measurement_lacks_stacks(measurement);
    else if (measurement->type->measure)
        measurement->type->measure(measurement);

    if (!measurement->state &&
        (measurement_exceeds(measurement) || measurement->type->measure_state))
        analysis_want_state(analysis, moment_at_position(measurement->position),
                            &measurement->state);
}

static void conclude(struct measurement *measurement)
{
    const struct limit_type *type = measurement->type;
    if (type->measure_state)
        type->measure_state(measurement);
    /* What is known of the figure may be too much already. */
    measurement->passed_over =
        measurement->reason && measurement->if_known && measurement->value <= measurement->allowed;
    measurement->status =
        measurement->reason && !measurement->passed_over ? STATUS_NO_VERDICT : STATUS_OK;
    if (!measurement_exceeds(measurement))
        return;

    measurement->status = STATUS_EXCEEDED;
    if (type->explain)
        type->explain(measurement, &measurement->culprits);
    else
        explain_scope(measurement, &measurement->culprits, STACK_DEPTH / 2);
}

static int judge(struct verdict *verdict, struct budget *budget, const struct budget_process *own)
{
    struct analysis *analysis = &verdict->report.analysis;
    if (report_read(&verdict->report))
        return -1;
    if (!analysis_is_complete(analysis)) {
        verdict->reason = new_text("the capture is incomplete: %s",
                                   trace_loss_explanation(analysis->capture->extent.loss));
        return 0;
    }

    if (budget->process_count && !own->matched && !verdict->count) {
        verdict->reason = new_text("no limit applies: no [process] section matches it, and the "
                                   "budget has no [limits]");
        return 0;
    }

    suppressions_apply(&budget->suppressions, analysis->end);
    for (size_t i = 0; i < verdict->count; i++) {
        set_allowed(&verdict->measurements[i], &own->tolerance);
        measure(&verdict->measurements[i]);
    }
    if (analysis_replay(analysis, "revisiting"))
        return -1;
    for (size_t i = 0; i < verdict->count; i++) {
        conclude(&verdict->measurements[i]);
        verdict->status = worse_status(verdict->status, verdict->measurements[i].status);
    }
    return 0;
}

static void drop_measurements(struct verdict *verdict)
{
    while (verdict->count) {
        struct measurement *measurement = &verdict->measurements[--verdict->count];
        coverage_free(&measurement->coverages[SURELY]);
        coverage_free(&measurement->coverages[POSSIBLY]);
        free(measurement->title);
        free(measurement->reason);
        free(measurement->warning);
        document_free(&measurement->culprits);
    }
}

int verdict_reach(struct verdict *verdict, struct budget *budget)
{
    struct analysis *analysis = &verdict->report.analysis;
    struct selection *selections = new_array(budget->group_count + 1, sizeof *selections);
    verdict->measurements =
        new_array((1 + budget->group_count) * MAX_LIMITS + 1, sizeof *verdict->measurements);
    const struct budget_process own = budget_for(budget, &analysis->capture->info);
    add_measurements(verdict, budget, own.limits, NULL);
    for (size_t i = 0; i < budget->group_count; i++) {
        selections[i] = selection_make(&budget->groups[i].selector, analysis->symbols);
        analysis_attach(analysis, &selections[i].consumer);
        add_measurements(verdict, budget, budget->groups[i].limits, &selections[i]);
    }

    const int result = judge(verdict, budget, &own);
    if (result)
        verdict->reason = new_text("%s", analysis->error.message);
    if (verdict->reason) {
        drop_measurements(verdict);
        verdict->status = STATUS_NO_VERDICT;
    }

    suppressions_reset(&budget->suppressions);
    for (size_t i = 0; i < budget->group_count; i++)
        selector_reset(&budget->groups[i].selector);
    free(selections);
    return result;
}

void verdict_list_unlimited(const struct verdict *verdict, struct document *document)
{
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    for (enum finding_id id = 0; !verdict->reason && id < FINDING_COUNT; id++) {
        const struct headline row = report_headline(&verdict->report, id);
        bool limited = !row.title || (row.tone != TONE_BAD && row.tone != TONE_WARNING);
        for (const struct measurement *at = verdict->measurements; row.limit && at->type; at++)
            limited |= !at->selection && strcmp(at->type->key, row.limit) == 0;
        if (!limited)
            TABLE_ADD(&table, TONE_WARNING, row.title, row.figure.text,
                      phrase("%s%s", row.remark.text,
                             row.limit ? phrase(" (--max-%s)", row.limit).text : "")
                          .text);
    }
    if (table.count)
        document_heading(document, "Seen, and not limited");
    document_table(document, &table);
}

void verdict_free(struct verdict *verdict)
{
    drop_measurements(verdict);
    free(verdict->measurements);
    free(verdict->reason);
    report_close(&verdict->report);
}
