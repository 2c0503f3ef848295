/* What the program could save, and how. analysis/savings/ works it out. */
#include "analysis/findings/report.h"
#include "analysis/report/noise.h"
#include "analysis/savings/blocks.h"
#include "analysis/savings/weighing.h"
#include "base/containers/arithmetic.h"

/* Savings are worked out when they are first needed. */
struct found {
    bool done, failed;
    struct weighed weighed;
};

struct advice {
    struct found all, after_suppressions;
    struct state *states[BLOCK_MOMENTS];
    struct interner id_lists;
};

/* Why no resource can be called unneeded, or NULL. */
static const char *obstacle(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    if (analysis_is_foreign(analysis))
        return "another tool wrote this file, and did not record use";
    if (!analysis->ledger->records_use)
        return "use was not recorded; record with vkrmv run --use";
    if (!analysis_is_complete(analysis))
        return "the capture is incomplete";
    if (totals->use.all_unknown && !analysis->capture->info.process.touch)
        return trace_use_unknown_reason((uint32_t)totals->use.all_unknown);
    return totals->submits ? NULL : "the program never submitted any work";
}

static const struct found *find(const struct view *view, const struct suppressions *suppressions)
{
    struct advice *advice = view->data;
    struct found *found = suppressions ? &advice->after_suppressions : &advice->all;
    if (!found->done)
        found->failed = weigh_savings(&found->weighed, view->analysis, !obstacle(view->analysis),
                                      suppressions) != 0;
    found->done = true;
    return found;
}

/* As obstacle(), but also if the replay that weighs the savings has failed. */
static const char *why_unknown(const struct view *view)
{
    if (obstacle(view->analysis))
        return obstacle(view->analysis);
    return find(view, NULL)->failed ? view->analysis->error.message : NULL;
}

static void revisit(const struct view *view)
{
    struct state **states = ((struct advice *)view->data)->states;
    const uint64_t peak = view->totals->peak_bytes;
    const struct point held = trends_lasting(view->analysis->trends, QUANTITY_SLACK).plateau.lowest;
    struct steady_sample steady;
    if (held.value > peak / 4)
        analysis_want_state(view->analysis, moment_at_position(held.position),
                            &states[BLOCKS_WHERE_SLACK_LASTS]);
    if (analysis_steady(view->analysis, &steady) &&
        saving_is_worthwhile(steady.allocated - steady.used, peak))
        analysis_want_state(view->analysis, moment_at_position(steady.position),
                            &states[BLOCKS_AT_STEADY]);
}

/* Ranked. The caller frees the list. */
static struct savings all_savings(const struct view *view)
{
    struct advice *advice = view->data;
    const struct savings *weighed = &find(view, NULL)->weighed.savings;
    struct savings savings = {0};
    for (size_t i = 0; i < weighed->count; i++)
        *APPEND(savings.at, savings.count) = weighed->at[i];
    advice->states[BLOCKS_AT_PEAK] = analysis_peak(view->analysis);
    savings_of_blocks(&savings, &find(view, NULL)->weighed.proposals.run, advice->states,
                      &advice->id_lists);
    savings_rank(&savings);
    return savings;
}

static bool has_steady(const struct view *view)
{
    return find(view, NULL)->weighed.proposals.run.steady != POSITION_NEVER;
}

/* ---- What is withheld ----------------------------------------------------------------------- */

static struct trace_tally unknown_resources(const struct view *view)
{
    return trace_use_tally(view->analysis->ledger, TRACE_USE_CLASS_UNKNOWN);
}

#define foreach_withheld(proposal, weighed)                                           \
    for (const struct proposal *proposal = (weighed)->proposals.at;                   \
         proposal < (weighed)->proposals.at + (weighed)->proposals.count; proposal++) \
        if (caveat_types[proposal->caveat].sureness == SURENESS_WITHHELD &&           \
            proposal_counts(&(weighed)->proposals, proposal))

static const char *why_withheld(const struct proposal *proposal)
{
    const struct lifetime_use *use = proposal->group->largest->use;
    if (proposal->caveat != CAVEAT_UNKNOWN)
        return caveat_types[proposal->caveat].clause;
    return use ? trace_use_unknown_reason(use->seen.unknown)
               : "it is sparse, or of a kind whose use is not followed";
}

/* The reason that stands for the most bytes, among those which may hide waste. */
static const char *main_caveat(const struct proposals *proposals)
{
    const struct proposal *most = NULL;
    for (const struct proposal *at = proposals->at; at < proposals->at + proposals->count; at++) {
        if (caveat_types[at->caveat].may_be_waste && proposal_counts(proposals, at) &&
            (!most || at->group->resources.bytes > most->group->resources.bytes))
            most = at;
    }
    return most ? why_withheld(most) : "";
}

/* ---- The figure ----------------------------------------------------------------------------- */

static uint64_t waste_of(const struct found *found)
{
    return found->weighed.actual - found->weighed.lowest;
}

static void measure(const struct view *view, struct figure *figure)
{
    struct analysis *analysis = view->analysis;
    if (obstacle(analysis)) {
        figure_at_least(figure, "%s", obstacle(analysis));
        return;
    }
    const struct found *found = find(view, view->suppressions);
    const struct weighed *weighed = &found->weighed;
    if (found->failed) {
        figure_at_least(figure, "%s", analysis->error.message);
        return;
    }
    figure->value = waste_of(found);
    figure->suppressed = excess_over(waste_of(find(view, NULL)), figure->value);
    figure_bound_if_folded(figure, analysis);
    figure_bound(figure, weighed->actual - weighed->lowest_conceivable,
                 "some memory was not seen to be needed, but %s", main_caveat(&weighed->proposals));
    if (figure->value)
        figure_announce(figure, TONE_WARNING,
                        "that this run did not need, of the %s used at most%s",
                        show_bytes(weighed->actual).text,
                        analysis_is_folded(analysis) ? " since the history was folded" : "");
}

/* ---- Entries -------------------------------------------------------------------------------- */

static struct phrase describe_gain(const struct view *view, const struct saving *saving)
{
    if (saving->misplaced)
        return phrase("That frees nothing, but is faster.");
    struct phrase gain = phrase("%s at the peak", show_bytes(saving->bytes).text);
    if (has_steady(view))
        phrase_append(&gain, phrase("%s when steady", show_bytes(saving->steady_bytes).text).text);
    if (saving_stake(saving) < saving->frees - saving->frees / 10)
        phrase_append(&gain,
                      phrase("up to %s at other times", show_bytes(saving->frees).text).text);
    return phrase("Saves %s.", gain.text);
}

static struct phrase describe_evidence(const struct saving *saving)
{
    const char *doubt = caveat_types[saving->caveat].clause;
    return doubt ? phrase("%s, though %s", saving->evidence.text, doubt) : saving->evidence;
}

static void add_objects(struct document *document, const struct saving *saving)
{
    document_ids(document, &saving->ids);
    if (saving->state)
        document->elements[document->count - 1].position = saving->state->place.position;
}

static void write_entry(const struct view *view, const struct saving *saving,
                        struct document *document)
{
    char *origin = describe_origin(saving->tally, saving->example);
    document_entry(document, show_bytes(saving_stake(saving)).text, "%s: %s %s, %s. %s %s%s%s",
                   saving_is_certain(saving) ? "Certain" : "Possible",
                   show_count(saving->tally.count).text, origin, describe_evidence(saving).text,
                   saving->advice, describe_gain(view, saving).text, saving->allocator ? " " : "",
                   saving->allocator ? saving->allocator : "");
    document_stack_of(document, saving->culprit, view->depth / 2);
    add_objects(document, saving);
    free(origin);
}

static void write_remainder(const struct weighed *weighed, struct document *document)
{
    if (weighed->after_listed > weighed->lowest)
        document_line(document, TONE_FAINT, "Smaller certain savings come to %s at the peak.",
                      show_bytes(weighed->after_listed - weighed->lowest).text);
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    if (obstacle(view->analysis))
        return;
    const struct weighed *weighed = &find(view, view->suppressions)->weighed;
    size_t count = 0;
    for (size_t i = 0; i < weighed->savings.count; i++) {
        if (saving_is_certain(&weighed->savings.at[i]) && count++ < view->top)
            write_entry(view, &weighed->savings.at[i], document);
    }
    document_more(document, view->top, count);
    write_remainder(weighed, document);

    /* A low limit may fail on these alone. */
    for (size_t i = 0; weighed->after_listed > weighed->lowest && i < weighed->small.count &&
                       count + i < view->top;
         i++) {
        const struct saving *saving = &weighed->small.at[i];
        char *origin = describe_origin(saving->tally, saving->example);
        document_entry(document, show_bytes(saving->tally.bytes).text, "%s %s, %s. %s",
                       show_count(saving->tally.count).text, origin, saving->evidence.text,
                       saving->advice);
        document_stack_of(document, saving->culprit, view->depth / 2);
        free(origin);
    }
}

static void write_summary(const struct weighed *weighed, struct document *document)
{
    if (weighed->lowest == weighed->actual)
        document_line(document, TONE_PLAIN, "No certain saving lowers the peak of used memory.");
    else
        document_line(document, TONE_PLAIN,
                      "With the savings that are certain for this run, the peak of used memory "
                      "would fall from %s to %s.",
                      show_bytes(weighed->actual).text, show_bytes(weighed->lowest).text);
}

static void write_limits(const struct view *view, struct document *document)
{
    const struct analysis *analysis = view->analysis;
    const struct weighed *weighed = &find(view, NULL)->weighed;
    if (!analysis->ledger->records_use) {
        document_line(document, TONE_FAINT,
                      "To find memory that the GPU never needs, record with vkrmv run --use.");
    } else if (why_unknown(view)) {
        document_line(document, TONE_WARNING, "What the GPU needs is unknown, as %s.",
                      why_unknown(view));
    } else {
        write_remainder(weighed, document);
        if (unknown_resources(view).count && !analysis->capture->info.process.touch)
            document_line(document, TONE_FAINT, "Work may use %s unseen, so their use is unknown.",
                          tallied(unknown_resources(view), "resource").text);
        foreach_withheld (proposal, weighed) {
            const struct trace_tally tally = proposal->group->resources;
            if (proposal->caveat == CAVEAT_UNKNOWN ||
                saving_is_worthwhile(tally.bytes, weighed->actual))
                document_line(document, TONE_FAINT, "Not judged: %s. Each seems unneeded, but %s.",
                              tallied(tally, "resource").text, why_withheld(proposal));
        }
    }
}

static void write_section(const struct view *view, struct document *document)
{
    const struct analysis *analysis = view->analysis;
    const struct savings savings = all_savings(view);
    if (savings.count || !analysis_is_foreign(analysis))
        document_heading(document, "Could save");
    if (!why_unknown(view))
        write_summary(&find(view, NULL)->weighed, document);
    if (savings.count > 1)
        document_line(document, TONE_FAINT,
                      "Certain figures add up in this order. A possible one stands alone, and is "
                      "an upper bound.");
    for (size_t i = 0; i < savings.count && i < view->top; i++)
        write_entry(view, &savings.at[i], document);
    document_more(document, view->top, savings.count);
    free(savings.at);
    if (!analysis_is_foreign(analysis))
        write_limits(view, document);
}

/* The headline is of the peak, so entries that free more when steady would seem to exceed it. */
static struct phrase remark_on_stake(const struct saving *saving)
{
    const bool is_of_steady = saving_is_certain(saving) && saving->steady_bytes > saving->bytes;
    return is_of_steady ? phrase("; %s of it at the peak", show_bytes(saving->bytes).text)
                        : phrase("%s", "");
}

/* Without the advice, for which there is no room. */
static void offer(const struct view *view, struct highlights *highlights)
{
    const struct savings savings = all_savings(view);
    size_t offered[2] = {0};
    for (const struct saving *saving = savings.at; saving < savings.at + savings.count; saving++) {
        const bool certain = saving_is_certain(saving);
        if (offered[certain]++ >= view->top)
            continue;
        struct document entries = {0};
        char *objects = describe_objects(saving->tally.count, saving->example);
        document_entry(&entries, show_bytes(saving_stake(saving)).text, "%s %s, %s%s",
                       show_count(saving->tally.count).text, objects, saving->evidence.text,
                       remark_on_stake(saving).text);
        document_stack_of(&entries, saving->culprit, 1);
        add_objects(&entries, saving);
        entries.elements->tally.bytes = saving_stake(saving);
        highlights_offer(highlights, "savings",
                         saving->misplaced ? "Wrong memory"
                         : certain         ? "Could save"
                                           : "Might save",
                         certain ? URGENCY_SURE : URGENCY_POSSIBLE, &entries);
        free(objects);
    }
    free(savings.at);
}

/* ---- Facts ---------------------------------------------------------------------------------- */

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
    if (why_unknown(view)) {
        fact_text(use, "reason", why_unknown(view));
        return;
    }
    const struct weighed *weighed = &find(view, NULL)->weighed;
    fact_number(use, "waste_bytes", view_figure(view, 0)->value);
    fact_number(use, "lowest_peak_used_bytes", weighed->lowest);
    struct fact *list = fact_list(use, "withheld");
    foreach_withheld (proposal, weighed) {
        struct fact *record = fact_record(list, NULL);
        fact_text(record, "doubt", caveat_types[proposal->caveat].name);
        fact_text(record, "reason", why_withheld(proposal));
        fact_tally(record, "objects", proposal->group->resources);
    }
}

static void add_saving(const struct view *view, const struct saving *saving, struct fact *record)
{
    fact_text(record, "pattern", pattern_types[saving->pattern].name);
    fact_number(record, "bytes", saving->bytes);
    if (has_steady(view))
        fact_number(record, "steady_bytes", saving->steady_bytes);
    else
        fact_nothing(record, "steady_bytes");
    fact_flag(record, "certain", saving_is_certain(saving));
    fact_text(record, "doubt", caveat_types[saving->caveat].name);
    fact_number(record, "frees_bytes", saving->frees);
    if (saving->misplaced)
        fact_number(record, "misplaced_bytes", saving->misplaced);
    fact_tally(record, "objects", saving->tally);
    fact_text(record, "evidence", describe_evidence(saving).text);
    fact_text(record, "advice", saving->advice);
    fact_text(record, "allocator", saving->allocator);
    fact_object(record, "example", saving->example, saving->state);
    fact_stack(record, NULL, saving->culprit->stack);
}

/* The possible savings that need use have a limit of their own, so that they push out no other. */
static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct savings savings = all_savings(view);
    add_use(view, capture);
    struct fact *list = fact_list(capture, "savings");
    size_t possible[2] = {0};
    for (const struct saving *saving = savings.at; saving < savings.at + savings.count; saving++) {
        const bool by_use = pattern_types[saving->pattern].traits & PATTERN_NEEDS_USE;
        if (saving_is_certain(saving) || possible[by_use]++ < view->top)
            add_saving(view, saving, fact_record(list, NULL));
    }
    free(savings.at);
}

static void release(void *self)
{
    struct advice *advice = self;
    weighed_free(&advice->all.weighed);
    weighed_free(&advice->after_suppressions.weighed);
    intern_clear(&advice->id_lists);
}

static const struct figure_type figures[] = {
    {"waste", "Could save", "The certain savings, in a capture that has recorded use", AMOUNT_SIZE,
     FIGURE_COMPARED, measure, explain, assess_used_bytes},
    {0},
};

static const struct section sections[] = {
    {"savings", 26, SECTION_DETAIL, write_section},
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
