/* What the program could save, and how. analysis/savings/ works it out. */
#include "analysis/findings/report.h"
#include "analysis/savings/by_layout.h"
#include "analysis/savings/by_use.h"

/* The savings from use are worked out when they are first needed. */
struct found {
    bool done, failed;
    struct use_savings by_use;
};

struct advice {
    struct found all, unsuppressed;
    struct state *held; /* With the slack that lasts, if that is large. */
};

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

static const struct found *find(const struct view *view, const struct suppressions *suppressions)
{
    struct advice *advice = view->data;
    struct found *found = suppressions ? &advice->unsuppressed : &advice->all;
    if (!found->done && !obstacle(view->analysis))
        found->failed = use_savings_find(&found->by_use, view->analysis, suppressions) != 0;
    found->done = true;
    return found;
}

static uint64_t waste_of(const struct found *found)
{
    return found->by_use.actual - found->by_use.lowest;
}

static struct trace_tally unknown_resources(const struct view *view)
{
    return trace_use_tally(view->analysis->ledger, TRACE_USE_CLASS_UNKNOWN);
}

static struct phrase describe_unknown(struct trace_tally unknown)
{
    return phrase("%s could be touched unseen, as by device address or from outside the device",
                  tallied(unknown, "resource").text);
}

static void measure(const struct view *view, struct figure *figure)
{
    struct analysis *analysis = view->analysis;
    const struct found *found = find(view, view->suppressions);
    if (obstacle(analysis) || found->failed) {
        figure_at_least(figure, "%s", found->failed ? analysis->error.message : obstacle(analysis));
        return;
    }
    figure->value = waste_of(found);
    figure->suppressed = waste_of(find(view, NULL)) - figure->value;
    figure_bound_if_folded(figure, analysis);

    const struct trace_tally unknown = unknown_resources(view);
    if (unknown.count)
        figure->warning = new_text("waste leaves out that %s", describe_unknown(unknown).text);
    if (figure->value)
        figure_announce(figure, TONE_WARNING, "that the GPU did not need, of the %s used at most%s",
                        show_bytes(found->by_use.actual).text,
                        analysis_is_folded(analysis) ? " since the history was folded" : "");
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
        document_stack_of(document, saving->example, depth);
        free(origin);
    }
    document_more(document, limit, count);
    return count;
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    write_entries(document, &find(view, view->suppressions)->by_use.savings, true, NULL, view->top,
                  view->depth / 2);
}

static void revisit(const struct view *view)
{
    const struct point held = trends_lasting(view->analysis->trends, QUANTITY_SLACK).plateau.lowest;
    if (held.value > view->totals->peak_bytes / 4)
        analysis_want_state(view->analysis, moment_at_position(held.position),
                            &((struct advice *)view->data)->held);
}

/* Ranked. The caller frees the list. */
static struct savings all_savings(const struct view *view)
{
    const struct advice *advice = view->data;
    const struct savings *by_use = &find(view, NULL)->by_use.savings;
    struct savings savings = {0};
    for (size_t i = 0; i < by_use->count; i++)
        *APPEND(savings.at, savings.count) = by_use->at[i];
    savings_by_layout(&savings, analysis_peak(view->analysis), advice->held,
                      coverage_peak(&view->analysis->trends->coverage).value);
    savings_rank(&savings);
    return savings;
}

static struct phrase describe_fall(const struct use_savings *found)
{
    if (found->lowest == found->actual)
        return phrase("stay at %s", show_bytes(found->actual).text);
    return phrase("fall from %s to %s", show_bytes(found->actual).text,
                  show_bytes(found->lowest).text);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct analysis *analysis = view->analysis;
    const struct savings savings = all_savings(view);
    const struct phrase together = phrase("Certain for this run. The peak of used memory would %s:",
                                          describe_fall(&find(view, NULL)->by_use).text);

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
    else if (unknown_resources(view).count)
        document_line(document, TONE_FAINT, "Not judged: %s.",
                      describe_unknown(unknown_resources(view)).text);
}

/* Without the advice, for which there is no room. */
static void offer(const struct view *view, struct highlights *highlights)
{
    const struct savings savings = all_savings(view);
    size_t offered[2] = {0};
    for (const struct saving *saving = savings.at; saving < savings.at + savings.count; saving++) {
        const bool certain = pattern_types[saving->pattern].certain;
        if (offered[certain]++ >= view->top)
            continue;
        struct document entries = {0};
        char *objects = describe_objects(saving->tally.count, saving->example);
        document_entry(&entries, show_bytes(saving->bytes).text, "%s %s, %s",
                       show_count(saving->tally.count).text, objects, saving->evidence.text);
        document_stack_of(&entries, saving->example, 1);
        entries.elements->tally.bytes = saving->bytes;
        highlights_offer(highlights, "savings", certain ? "Could save" : "Might save",
                         certain ? URGENCY_SURE : URGENCY_POSSIBLE, &entries);
        free(objects);
    }
    free(savings.at);
}

static void add_use(const struct view *view, struct fact *capture)
{
    const struct trace_ledger *ledger = view->analysis->ledger;
    if (!ledger->records_use) {
        fact_nothing(capture, "use");
        return;
    }
    struct fact *use = fact_record(capture, "use");
    fact_tally(use, "never_used", trace_use_tally(ledger, TRACE_USE_CLASS_NEVER_USED));
    fact_tally(use, "never_read", trace_use_tally(ledger, TRACE_USE_CLASS_NEVER_READ));
    fact_tally(use, "unknown", unknown_resources(view));
    if (obstacle(view->analysis)) {
        fact_text(use, "reason", obstacle(view->analysis));
        return;
    }
    fact_number(use, "waste_bytes", view_figure(view, 0)->value);
    fact_number(use, "lowest_peak_used_bytes", find(view, NULL)->by_use.lowest);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct savings savings = all_savings(view);
    add_use(view, capture);
    struct fact *list = fact_list(capture, "savings");
    for (size_t i = 0, possible = 0; i < savings.count; i++) {
        const struct saving *saving = &savings.at[i];
        const struct pattern_type *type = &pattern_types[saving->pattern];
        if (!type->certain && possible++ >= view->top)
            break;
        struct fact *record = fact_record(list, NULL);
        fact_text(record, "pattern", type->name);
        fact_number(record, "bytes", saving->bytes);
        fact_flag(record, "certain", type->certain);
        fact_number(record, "frees_bytes", saving->frees);
        fact_tally(record, "objects", saving->tally);
        fact_text(record, "evidence", saving->evidence.text);
        fact_text(record, "advice", type->advice);
        fact_object(record, "example", saving->example, saving->state);
        fact_stack(record, NULL, saving->example->stack);
    }
    free(savings.at);
}

static void release(void *self)
{
    struct advice *advice = self;
    use_savings_free(&advice->all.by_use);
    use_savings_free(&advice->unsuppressed.by_use);
}

static const struct figure_type figures[] = {
    {"waste", "Could save", "The certain savings, in a capture that has recorded use", AMOUNT_SIZE,
     FIGURE_COMPARED, measure, explain},
    {0},
};

static const struct section sections[] = {
    {"savings", 5, SECTION_ADVICE, write_section},
    {0},
};

const struct finding savings_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
    .data_size = sizeof(struct advice),
    .revisit = revisit,
    .release = release,
};
