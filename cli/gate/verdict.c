#include "cli/gate/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/gate/peaks.h"
#include "cli/util/maps.h"
#include "cli/util/units.h"

#define CULPRITS 6

struct judge {
    struct verdict *verdict;
    const struct analysis *analysis;
    struct budget *budget;
    struct peaks peaks;
    struct trace_map suppressed; /* The items at the end that are known leaks. */
};

/* The items that a limit is about. */
struct scope {
    item_filter *filter;
    struct selector *selector;          /* Or NULL. */
    const struct trace_map *suppressed; /* Or NULL. */
    const enum trace_heap *heap;        /* Or NULL. */
    const struct trace_ledger *doubts;  /* If set, items with doubtful stacks there match too. */
};

/* A finding while it is being reached. */
struct trial {
    struct finding *finding;
    struct budget_group *group; /* Or NULL. */
    const struct limit *limit;
    struct scope scope;
    enum trace_heap heap;
    uint64_t position;   /* Where its culprits are to be found... */
    struct state *state; /* ...and what is there. */
};

static bool in_scope(const struct item *item, const void *data)
{
    const struct scope *scope = data;
    return scope->filter(item, NULL) && (!scope->heap || item->heap == *scope->heap) &&
           (!scope->suppressed || !trace_map_get(scope->suppressed, (uintptr_t)item)) &&
           (!scope->selector || selector_matches(scope->selector, item->name, item->stack) ||
            (scope->doubts && stack_is_doubtful(scope->doubts, item->as.created.stack)));
}

/* The scope, with all that its site pattern might match. */
static struct scope widest(const struct judge *judge, struct scope scope)
{
    if (scope.selector && scope.selector->by_site)
        scope.doubts = judge->analysis->ledger;
    return scope;
}

/* ---- Suppressions ---------------------------------------------------------------------------- */

static bool is_named_in_suppression(struct budget *budget, const struct item *item)
{
    bool found = false;
    for (size_t i = 0; i < budget->suppression_count; i++) /* All, so that each knows it matched. */
        found |= selector_matches(&budget->suppressions[i], item->name, item->stack);
    return found;
}

static bool holds_only(const struct layout *layout, const struct trace_map *items)
{
    for (size_t i = 0; layout && i < layout->count; i++) {
        if (!trace_map_get(items, (uintptr_t)layout->at[i].resource))
            return false;
    }
    return layout && layout->count;
}

/* A known leak takes with it the memory that holds nothing else, and dedicated memory takes its
 * resource. A suppressed block does not hide what else is leaked inside it. */
static void find_suppressed(struct judge *judge)
{
    struct state *end = judge->analysis->end;
    struct trace_map *suppressed = &judge->suppressed;
    for (struct item *item = end->items; item < end->items + end->count; item++) {
        if (item->role != ROLE_APART && is_named_in_suppression(judge->budget, item))
            map_put(suppressed, (uintptr_t)item, item);
    }
    for (struct item *item = end->items; item < end->items + end->count; item++) {
        if (holds_only(item->layout, suppressed) ||
            (item->memory && item_has(item->memory, TRACE_FLAG_DEDICATED) &&
             trace_map_get(suppressed, (uintptr_t)item->memory)))
            map_put(suppressed, (uintptr_t)item, item);
    }
}

/* ---- Measuring: each returns why the limit cannot be answered, or NULL ----------------------- */

static char *lacks_stacks(const struct analysis *analysis)
{
    return new_text("site patterns need stacks, and %s",
                    analysis_is_foreign(analysis)
                        ? "another tool's file has none"
                        : "this capture has none; record it with vkrmv run or VKRMV_STACKS=1");
}

/* `most` is the figure if everything with a doubtful stack matches. */
static char *doubts_matter(const struct finding *finding, uint64_t most)
{
    if (finding->actual > finding->allowed || most <= finding->allowed)
        return NULL;
    return new_text("the figure is between %" PRIu64 " and %" PRIu64 " bytes, as some stacks were "
                    "cut short or left out and their missing frames could match; limit these "
                    "objects by name, or see \"Whole and cut stacks\" in stacks.md",
                    finding->actual, most);
}

static char *measure_peak(struct judge *judge, struct trial *trial)
{
    if (!trial->group) {
        trial->finding->actual = analysis_totals(judge->analysis)->peak_bytes;
        return NULL;
    }
    size_t group = trial->group - judge->budget->groups;
    const struct peak *peak = &judge->peaks.groups[SURELY][group];
    trial->finding->actual = peak->value;
    trial->position = peak->position;
    if (analysis_is_folded(judge->analysis) && peak->value <= trial->finding->allowed)
        return new_text("the peak of a pattern needs the whole history, and part of it is folded; "
                        "record with a larger max_history");
    return doubts_matter(trial->finding, judge->peaks.groups[POSSIBLY][group].value);
}

/* Where the highest point has been folded, the overall peak stands in for it. */
static void use_peak(struct trial *trial, uint64_t actual, const struct peak *seen)
{
    trial->finding->actual = actual;
    if (seen->value == actual)
        trial->position = seen->position;
}

static char *measure_heap(struct judge *judge, struct trial *trial)
{
    const struct trace_totals *totals = analysis_totals(judge->analysis);
    enum trace_heap heap = trial->heap = (enum trace_heap)(trial->finding->kind - LIMIT_PEAK_LOCAL);
    trial->scope.heap = &trial->heap;
    trial->finding->actual = totals->heap_peak[heap];
    if (totals->heap_peak[heap] < totals->peak_bytes)
        use_peak(trial, totals->heap_peak[heap], &judge->peaks.heaps[heap]);
    if (!analysis_heap_size(judge->analysis, heap) && !totals->heap_peak[heap])
        return new_text("%s has no %s heap", judge->analysis->capture->info.gpu.name,
                        trace_heap_name(heap));
    return NULL;
}

static char *measure_allocations(struct judge *judge, struct trial *trial)
{
    trial->scope.filter = item_is_live_allocation;
    use_peak(trial, analysis_totals(judge->analysis)->most_allocations, &judge->peaks.allocations);
    return NULL;
}

static char *measure_remains(struct judge *judge, struct trial *trial)
{
    struct finding *finding = trial->finding;
    trial->state = judge->analysis->end;
    uint64_t all = state_counted_bytes(trial->state, in_scope, &trial->scope);
    trial->scope.suppressed = &judge->suppressed;
    finding->actual = state_counted_bytes(trial->state, in_scope, &trial->scope);
    finding->suppressed = all > finding->actual ? all - finding->actual : 0;

    for (size_t i = 0; i < judge->budget->suppression_count; i++) {
        if (judge->budget->suppressions[i].by_site && finding->actual > finding->allowed &&
            !analysis_has_stacks(judge->analysis))
            return lacks_stacks(judge->analysis);
    }
    struct scope possible = widest(judge, trial->scope);
    return doubts_matter(finding, state_counted_bytes(trial->state, in_scope, &possible));
}

static char *measure_leaked(struct judge *judge, struct trial *trial)
{
    if (analysis_is_foreign(judge->analysis))
        return new_text("another tool's file cannot tell leaked from live; use --max-live");
    trial->scope.filter = item_is_leaked;
    char *reason = measure_remains(judge, trial);
    if (reason || judge->budget->limits[LIMIT_LIVE].given ||
        (trial->group && trial->group->limits[LIMIT_LIVE].given))
        return reason;

    bool exceeded = trial->finding->actual > trial->finding->allowed;
    struct scope live = exceeded ? trial->scope : widest(judge, trial->scope);
    live.filter = item_is_live;
    uint64_t bytes = state_counted_bytes(trial->state, in_scope, &live);
    return bytes ? new_text("%s is still live on a device that was never destroyed, and may or may "
                            "not be a leak; limit it with --max-live (in a budget, live)",
                            show_bytes(bytes).text)
                 : NULL;
}

static char *measure_growth(struct judge *judge, struct trial *trial)
{
    const struct growth *growth = &judge->analysis->growth;
    trial->finding->actual = growth->rate;
    trial->state = judge->analysis->end;
    if (growth->known)
        return NULL;
    return new_text("growth needs at least %d frames, or submits where nothing presents, and the "
                    "capture has %" PRIu64 " %s%s",
                    GROWTH_MIN_STEPS, growth->steps, growth->unit, growth->steps == 1 ? "" : "s");
}

/* Slack is known only once the peak has been revisited. */
static char *measure_later(struct judge *judge, struct trial *trial)
{
    return NULL;
}

static char *(*const measures[LIMIT_COUNT])(struct judge *, struct trial *) = {
    [LIMIT_PEAK] = measure_peak,           [LIMIT_PEAK_LOCAL] = measure_heap,
    [LIMIT_PEAK_INVISIBLE] = measure_heap, [LIMIT_PEAK_SYSTEM] = measure_heap,
    [LIMIT_LEAKED] = measure_leaked,       [LIMIT_LIVE] = measure_remains,
    [LIMIT_GROWTH] = measure_growth,       [LIMIT_ALLOCATIONS] = measure_allocations,
    [LIMIT_SLACK] = measure_later,
};

/* ---- Judging --------------------------------------------------------------------------------- */

static void set_allowed(const struct judge *judge, struct trial *trial)
{
    struct finding *finding = trial->finding;
    const struct limit *tolerance = &judge->budget->tolerance;
    finding->allowed =
        amount_of(&trial->limit->amount, analysis_totals(judge->analysis)->peak_bytes);
    if (!tolerance->given || finding->kind == LIMIT_LEAKED || finding->kind == LIMIT_GROWTH ||
        (finding->kind == LIMIT_ALLOCATIONS && !tolerance->amount.percent))
        return;
    uint64_t more = amount_of(&tolerance->amount, finding->allowed);
    finding->widened = more != 0;
    if (__builtin_add_overflow(finding->allowed, more, &finding->allowed))
        finding->allowed = UINT64_MAX;
}

static void measure(struct judge *judge, struct trial *trial)
{
    struct finding *finding = trial->finding;
    struct selector *selector = trial->group ? &trial->group->selector : NULL;
    finding->title = selector ? new_text("%s [%s %s]", limit_key(finding->kind),
                                         selector_kind(selector), selector->pattern)
                              : new_text("%s", limit_key(finding->kind));
    trial->scope = (struct scope){item_is_live, selector};
    trial->position = analysis_totals(judge->analysis)->peak.position;
    set_allowed(judge, trial);

    if (selector && selector->by_site && !analysis_has_stacks(judge->analysis) &&
        !judge->analysis->capture->info.process.stacks)
        finding->reason = lacks_stacks(judge->analysis);
    else
        finding->reason = measures[finding->kind](judge, trial);
}

static void conclude(struct trial *trial)
{
    struct finding *finding = trial->finding;
    if (finding->kind == LIMIT_SLACK)
        finding->actual = trial->state->occupancy.size - trial->state->occupancy.used;
    finding->status = finding->reason                      ? STATUS_NO_VERDICT
                      : finding->actual > finding->allowed ? STATUS_EXCEEDED
                                                           : STATUS_OK;
    if (finding->status != STATUS_EXCEEDED || finding->kind == LIMIT_GROWTH)
        return;
    finding->culprits =
        finding->kind == LIMIT_SLACK
            ? groups_find_slack(trial->state, CULPRITS)
            : groups_find(trial->state, GROUP_BY_ORIGIN, in_scope, &trial->scope, CULPRITS);
}

static void add_trials(struct judge *judge, struct trial *trials, struct budget_group *group)
{
    struct verdict *verdict = judge->verdict;
    const struct limit *limits = group ? group->limits : judge->budget->limits;
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        if (!limits[kind].given)
            continue;
        struct trial *trial = &trials[verdict->count];
        *trial = (struct trial){&verdict->findings[verdict->count++], group, &limits[kind]};
        trial->finding->kind = kind;
        measure(judge, trial);
    }
}

/* A capture that passes is replayed only once, unless slack is limited. */
static bool revisit(struct verdict *verdict, struct trial *trials)
{
    struct stop *stops = new_array(verdict->count + 1, sizeof *stops);
    size_t count = 0;
    bool grows = false;
    for (struct trial *trial = trials; trial < trials + verdict->count; trial++) {
        const struct finding *finding = trial->finding;
        bool exceeded = !finding->reason && finding->actual > finding->allowed;
        grows |= exceeded && finding->kind == LIMIT_GROWTH;
        if (!trial->state && (exceeded || finding->kind == LIMIT_SLACK))
            stops[count++] = (struct stop){moment_at_position(trial->position), &trial->state};
    }
    bool read = analysis_revisit(&verdict->analysis, stops, count, grows);
    free(stops);
    return read;
}

static bool judge_limits(struct judge *judge)
{
    struct verdict *verdict = judge->verdict;
    size_t most = (1 + judge->budget->group_count) * LIMIT_COUNT;
    struct trial *trials = new_array(most, sizeof *trials);
    verdict->findings = new_array(most, sizeof *verdict->findings);

    if (judge->budget->suppression_count)
        find_suppressed(judge);
    add_trials(judge, trials, NULL);
    for (size_t i = 0; i < judge->budget->group_count; i++)
        add_trials(judge, trials, &judge->budget->groups[i]);
    bool read = revisit(verdict, trials);
    for (size_t i = 0; read && i < verdict->count; i++) {
        conclude(&trials[i]);
        verdict->status = worse_status(verdict->status, verdict->findings[i].status);
    }
    free(trials);
    return read;
}

static void drop_findings(struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++) {
        free(verdict->findings[i].title);
        free(verdict->findings[i].reason);
        free(verdict->findings[i].culprits.at);
    }
    verdict->count = 0;
}

bool verdict_reach(struct verdict *verdict, const struct input *input, struct budget *budget,
                   const struct symbol_options *symbols)
{
    *verdict = (struct verdict){0};
    struct analysis *analysis = &verdict->analysis;
    struct judge judge = {verdict, analysis, budget, {analysis, budget}};

    bool read = analysis_open(analysis, input,
                              &(struct analysis_options){symbols, peaks_observe, &judge.peaks});
    if (read && !analysis_is_complete(analysis))
        verdict->reason = new_text("the capture is incomplete: %s",
                                   trace_loss_explanation(input->capture->extent.loss));
    else if (!(read = read && judge_limits(&judge)))
        verdict->reason = new_text("%s", analysis->error.message);
    if (verdict->reason) {
        drop_findings(verdict);
        verdict->status = STATUS_NO_VERDICT;
    }

    trace_map_clear(&judge.suppressed, NULL);
    trace_map_clear(&judge.peaks.doubtful, NULL);
    for (size_t i = 0; i < budget->group_count; i++)
        selector_reset(&budget->groups[i].selector);
    for (size_t i = 0; i < budget->suppression_count; i++)
        selector_reset(&budget->suppressions[i]);
    return read;
}

void verdict_free(struct verdict *verdict)
{
    drop_findings(verdict);
    free(verdict->findings);
    free(verdict->reason);
    analysis_close(&verdict->analysis);
}
