/* What the program could save, and how. analysis/savings/ works it out. */
#include "analysis/findings/report.h"
#include "analysis/savings/by_layout.h"
#include "analysis/savings/by_use.h"

#define BRIEF_ENTRIES 3

struct advice {
    struct trace_consumer consumer;
    struct lifetimes lifetimes;
    struct savings by_use; /* Ranked. */
    struct use_peaks peaks;
    struct trace_tally tallies[TRACE_USE_CLASS_COUNT];
    struct state *peak, *held;
};

static void prepare(void *self, struct analysis *analysis)
{
    struct advice *advice = self;
    advice->lifetimes = lifetimes_make(analysis->symbols);
    if (analysis->capture->info.process.use)
        analysis_attach(analysis, &advice->lifetimes.consumer);
}

static void release(void *self)
{
    struct advice *advice = self;
    lifetimes_free(&advice->lifetimes);
    free(advice->by_use.at);
}

/* Why no resource can be called unneeded, or NULL. */
static const char *obstacle(const struct analysis *analysis)
{
    const uint64_t unknown = analysis_totals(analysis)->use.all_unknown;
    if (analysis_is_foreign(analysis))
        return "another tool wrote this file, and did not record use";
    if (!analysis->ledger->records_use)
        return "use was not recorded; record with vkrmv run --use";
    if (!analysis_is_complete(analysis))
        return "the capture is incomplete";
    return unknown ? trace_use_unknown_reason((uint32_t)unknown) : NULL;
}

static struct peak most_used(const struct analysis *analysis)
{
    return coverage_peak(&analysis->trends->coverage);
}

static uint64_t waste(struct use_peaks peaks)
{
    return peaks.actual - peaks.lowest;
}

static struct use_peaks find(struct savings *savings, const struct advice *advice,
                             const struct analysis *analysis,
                             const struct suppressions *suppressions)
{
    const struct use_peaks peaks =
        savings_by_use(savings, &advice->lifetimes, analysis_totals(analysis),
                       most_used(analysis).position, suppressions);
    savings_rank(savings);
    return peaks;
}

static void conclude(void *self, const struct analysis *analysis)
{
    struct advice *advice = self;
    for (enum trace_use_class of = 0; of < TRACE_USE_CLASS_COUNT && analysis->ledger->records_use;
         of++)
        advice->tallies[of] = trace_use_tally(analysis->ledger, of);
    if (obstacle(analysis))
        return;
    sweep_mark_aliases(&advice->lifetimes);
    advice->peaks = find(&advice->by_use, advice, analysis, NULL);
}

static void revisit(void *self, struct analysis *analysis)
{
    struct advice *advice = self;
    const struct trace_totals *totals = analysis_totals(analysis);
    const struct clock *clock;
    const struct point held = trends_plateau(analysis->trends, QUANTITY_SLACK, &clock).lowest;
    analysis_want_state(analysis, moment_at_position(totals->peak.position), &advice->peak);
    if (held.bytes > totals->peak_bytes / 4)
        analysis_want_state(analysis, moment_at_position(held.position), &advice->held);
}

/* Ranked. The caller frees the list. */
static struct savings all_savings(const struct view *view)
{
    const struct advice *advice = view->data;
    struct savings savings = {0};
    for (size_t i = 0; i < advice->by_use.count; i++)
        *APPEND(savings.at, savings.count) = advice->by_use.at[i];
    savings_by_layout(&savings, advice->peak, advice->held, most_used(view->analysis).value);
    savings_rank(&savings);
    return savings;
}

static struct headline make_headline(const struct view *view)
{
    const struct use_peaks peaks = ((const struct advice *)view->data)->peaks;
    if (!waste(peaks))
        return (struct headline){0};
    return (struct headline){
        TONE_WARNING, "Could save", phrase("%s", show_bytes(waste(peaks)).text),
        phrase("of the %s used at most%s, as the GPU did not need it",
               show_bytes(peaks.actual).text,
               analysis_is_folded(view->analysis) ? " since the history was folded" : ""),
        .limit = "waste"};
}

/* Lists the certain ones, or the others. Returns how many there are. */
static size_t write_entries(struct document *document, const struct savings *savings, bool certain,
                            const char *introduction, size_t limit, size_t depth)
{
    size_t count = 0;
    for (size_t i = 0; i < savings->count; i++) {
        const struct saving *saving = &savings->at[i];
        if (pattern_types[saving->pattern].certain != certain || count++ >= limit)
            continue;
        if (count == 1 && introduction)
            document_line(document, TONE_PLAIN, "%s", introduction);

        char *origin = describe_origin(saving->tally, saving->example);
        const struct phrase elsewhere =
            phrase(" That frees up to %s at other times.", show_bytes(saving->frees).text);
        document_entry(document, show_bytes(saving->bytes).text, "%s %s, %s. %s%s",
                       show_count(saving->tally.count).text, origin, saving->evidence.text,
                       pattern_types[saving->pattern].advice,
                       saving->bytes < saving->frees - saving->frees / 10 ? elsewhere.text : "");
        document_stack(document, saving->example->stack, depth);
        free(origin);
    }
    document_more(document, limit, count);
    return count;
}

static void write_brief(const struct view *view, struct document *document)
{
    const struct advice *advice = view->data;
    if (!waste(advice->peaks))
        return;
    document_gap(document);
    write_entries(document, &advice->by_use, true, NULL, BRIEF_ENTRIES, view->depth / 2);
}

static struct phrase describe_unknown(const struct advice *advice)
{
    return phrase("%s could be used unseen, as by device address or from outside the device",
                  tallied(advice->tallies[TRACE_USE_CLASS_UNKNOWN], "resource").text);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct advice *advice = view->data;
    const struct analysis *analysis = view->analysis;
    const struct savings savings = all_savings(view);
    const struct phrase together = phrase(
        "Certain for this run. The peak of used memory would %s %s:",
        waste(advice->peaks) ? phrase("fall from %s to", show_bytes(advice->peaks.actual).text).text
                             : "stay at",
        show_bytes(advice->peaks.lowest).text);

    if (savings.count || !analysis_is_foreign(analysis))
        document_heading(document, "Could save");
    if (!write_entries(document, &savings, true, together.text, view->top, view->depth / 2) &&
        !obstacle(analysis))
        document_line(document, TONE_PLAIN, "No certain saving was found.");
    write_entries(document, &savings, false,
                  "Possible, if the program allows it. The peak would fall by at most:", view->few,
                  view->depth / 2);
    free(savings.at);

    if (analysis_is_foreign(analysis))
        return;
    if (!analysis->ledger->records_use)
        document_line(document, TONE_FAINT,
                      "To find memory that the GPU never needs, record with vkrmv run --use.");
    else if (obstacle(analysis))
        document_line(document, TONE_WARNING, "What the GPU needs is unknown, as %s.",
                      obstacle(analysis));
    else if (advice->tallies[TRACE_USE_CLASS_UNKNOWN].count)
        document_line(document, TONE_FAINT, "Not judged: %s.", describe_unknown(advice).text);
}

static void write_use(json_object *capture, const struct view *view)
{
    const struct advice *advice = view->data;
    if (!view->analysis->ledger->records_use) {
        json_put_null(capture, "use");
        return;
    }
    json_object *use = json_add_object(capture, "use");
    json_put_tally(use, "never_used", advice->tallies[TRACE_USE_CLASS_NEVER_USED]);
    json_put_tally(use, "never_read", advice->tallies[TRACE_USE_CLASS_NEVER_READ]);
    json_put_tally(use, "unknown", advice->tallies[TRACE_USE_CLASS_UNKNOWN]);
    if (obstacle(view->analysis)) {
        json_put_text(use, "reason", obstacle(view->analysis));
        return;
    }
    json_put_number(use, "waste_bytes", waste(advice->peaks));
    json_put_number(use, "lowest_peak_used_bytes", advice->peaks.lowest);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct savings savings = all_savings(view);
    write_use(capture, view);
    json_object *array = json_add_array(capture, "savings");
    for (size_t i = 0, possible = 0; i < savings.count; i++) {
        const struct saving *saving = &savings.at[i];
        const struct pattern_type *type = &pattern_types[saving->pattern];
        if (!type->certain && possible++ >= view->top)
            break;
        json_object *object = json_add_object(array, NULL);
        json_put_text(object, "pattern", type->name);
        json_put_number(object, "bytes", saving->bytes);
        json_put_bool(object, "certain", type->certain);
        json_put_number(object, "frees_bytes", saving->frees);
        json_put_tally(object, "objects", saving->tally);
        json_put_text(object, "evidence", saving->evidence.text);
        json_put_text(object, "advice", type->advice);
        json_put_item(object, "example", saving->example);
        json_set_stack(object, saving->example->stack);
    }
    free(savings.at);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct advice *before = old->data, *after = new->data;
    TOTALS_ADD(totals, {"Could save"}, waste(before->peaks), waste(after->peaks),
               .of_the_run = true, .key = "waste_bytes",
               .unknown = {obstacle(old->analysis) != NULL, obstacle(new->analysis) != NULL});
}

static void measure(struct measurement *measurement)
{
    const struct advice *advice = measurement->data;
    const struct analysis *analysis = measurement->analysis;
    if (obstacle(analysis)) {
        measurement_unknown(measurement, "%s", obstacle(analysis));
        return;
    }
    measurement->value = waste(advice->peaks);
    if (measurement->suppressions->count) {
        struct savings savings = {0};
        measurement->value = waste(find(&savings, advice, analysis, measurement->suppressions));
        measurement->suppressed = waste(advice->peaks) - measurement->value;
        free(savings.at);
    }
    if (advice->tallies[TRACE_USE_CLASS_UNKNOWN].count)
        measurement->warning = new_text("waste leaves out that %s", describe_unknown(advice).text);
    if (analysis_is_folded(analysis))
        measurement_bound(measurement, analysis_totals(analysis)->peak_bytes, AS_HISTORY_IS_FOLDED);
}

static void explain(const struct measurement *measurement, struct document *document)
{
    struct savings savings = {0};
    find(&savings, measurement->data, measurement->analysis, measurement->suppressions);
    write_entries(document, &savings, true, NULL, LIMIT_CULPRITS, STACK_DEPTH / 2);
    free(savings.at);
}

static const struct limit_type limits[] = {
    {"waste", "The certain savings, in a capture that has recorded use", AMOUNT_SIZE, 0, measure,
     .explain = explain},
    {0},
};

const struct finding savings_finding = {
    .data_size = sizeof(struct advice),
    .prepare = prepare,
    .release = release,
    .conclude = conclude,
    .revisit = revisit,
    .headline = make_headline,
    .brief = write_brief,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
