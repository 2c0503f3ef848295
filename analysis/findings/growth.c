/* What accumulates while the program runs, in bytes and in objects; and what cannot be told from a
 * cache yet. */
#include "analysis/findings/report.h"
#include "analysis/report/hoards.h"
#include "analysis/report/rhythm.h"
#include "base/containers/arithmetic.h"

#define FAULT_DEPTH 3 /* Frames on the first screen. The first two are often wrappers. */

enum {
    GROWTH,
    OBJECT_GROWTH,
};

static const struct accumulation *accumulation_of(const struct view *view)
{
    return analysis_accumulation(view->analysis);
}

static const struct step_axis *axis_of(const struct view *view)
{
    return &accumulation_of(view)->run.lives.axis;
}

static uint64_t late_bytes(const struct view *view)
{
    const uint64_t allocated = trends_late_gain(view->analysis->trends, QUANTITY_ALLOCATED);
    const uint64_t used = trends_late_gain(view->analysis->trends, QUANTITY_USED);
    return larger(allocated, used);
}

static uint64_t late_objects(const struct view *view, enum trace_kind kind)
{
    return trace_kind_is_own(kind)
               ? trends_late_gain(view->analysis->trends, QUANTITY_OBJECTS + kind)
               : 0;
}

/* The first of the undecided that is worth a word at the top, or NULL. What came between the only
 * two visits to a place is mostly what the program loads once. */
static const struct hoard *first_suspect(const struct accumulation *all)
{
    for (size_t i = all->sure_count; i < all->count; i++) {
        if (all->hoards[i].pile->type != PILE_ONE_RETURN)
            return &all->hoards[i];
    }
    return NULL;
}

/* ---- Figures -------------------------------------------------------------------------------- */

static bool is_even(const struct pile *pile, const struct step_axis *axis)
{
    return 2 * pile->rate.steps >= axis->steps && generations_are_regular(&pile->generations) &&
           generations_are_alike(&pile->generations);
}

/* `late_gain` is in words, and empty if nothing was gained after the last step. */
static void measure_rate(const struct view *view, struct figure *figure, double rate,
                         const char *late_gain)
{
    const struct accumulation *all = accumulation_of(view);
    const struct step_axis *axis = axis_of(view);
    figure->value = whole_rate(rate);
    figure->uneven = figure->value && !is_even(all->hoards[0].pile, axis);
    if (all->known)
        figure->per = axis_unit(axis);
    else
        figure_at_least(figure,
                        "growth needs at least %d frames, or submits where nothing presents, and "
                        "the capture has %s",
                        LEAST_STEPS, counted(axis->steps, axis_unit(axis)).text);
    if (*late_gain)
        figure_at_least(figure,
                        "the program went on to gain %s after its frames and submits had stopped, "
                        "and there is no step to measure that by",
                        late_gain);
}

static struct phrase describe_steps(const struct view *view, uint64_t rate)
{
    const struct step_axis *axis = axis_of(view);
    const struct phrase steps = counted(axis->steps, axis_unit(axis));
    const unsigned swapchains = trends_swapchains(view->analysis->trends);
    if (axis->after_presents)
        return phrase("per submit, over the %s after the last present", steps.text);
    const struct phrase period = phrase("per %s on average, over %s", axis_unit(axis), steps.text);
    if (swapchains > 1 && !axis->by_submits)
        return phrase("%s; %s per turn of %u swapchains", period.text,
                      show_bytes(rate * swapchains).text, swapchains);
    return period;
}

static void announce_none(const struct view *view, struct figure *figure)
{
    const struct accumulation *all = accumulation_of(view);
    const struct hoard *suspect = first_suspect(all);
    const struct phrase steps = counted(axis_of(view)->steps, axis_unit(axis_of(view)));
    if (!suspect) {
        figure_announce_none(figure, phrase("over %s", steps.text).text);
        return;
    }
    const struct phrase doubt = phrase(
        "%s may be a leak, or a cache that is filling; to tell, %s",
        (suspect->bytes
             ? tallied((struct trace_tally){suspect->pile->tally.count, suspect->bytes},
                       lifetime_kind_name(&suspect->pile->example))
             : counted(suspect->pile->tally.count, lifetime_kind_name(&suspect->pile->example)))
            .text,
        hoard_what_would_tell(all, suspect).text);
    figure_announce(figure, TONE_WARNING, "for certain, but %s", doubt.text);
    figure->warning = new_text("%s", doubt.text);
    figure->absence = "steady growth";
}

static void measure_bytes(const struct view *view, struct figure *figure)
{
    const struct accumulation *all = accumulation_of(view);
    const struct numeral late_gain = bytes_or_blank(late_bytes(view));
    measure_rate(view, figure, accumulation_bytes(all), late_gain.text);

    if (figure->value)
        figure_announce(figure, TONE_BAD, "%s", describe_steps(view, figure->value).text);
    else if (all->known && late_gain.text[0])
        figure_announce(figure, TONE_WARNING, "%s was gained after frames and submits had stopped",
                        late_gain.text);
    else if (all->known && !all->sure_count) /* "None" would mislead beside growing objects. */
        announce_none(view, figure);
}

/* "1 image view in each frame, 1 swapchain about every 3 frames" */
static struct phrase list_rates(const struct view *view)
{
    const char *unit = axis_unit(axis_of(view));
    struct phrase list = {""};
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const double rate = accumulation_of(view)->objects[kind];
        const double each = rate < 0.95 ? 1 : rate;
        if (rate)
            phrase_append(&list, phrase("%s %s %s", show_rate(each).text,
                                        plural(each < 1.05 ? 1 : 2, trace_kind_name(kind)).text,
                                        describe_period(each / rate, unit).text)
                                     .text);
    }
    return list;
}

static void measure_objects(const struct view *view, struct figure *figure)
{
    const struct accumulation *all = accumulation_of(view);
    enum trace_kind latest = 0;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        latest = late_objects(view, kind) > late_objects(view, latest) ? kind : latest;
    const uint64_t gain = late_objects(view, latest);
    const struct phrase late_gain =
        gain ? counted(gain, trace_kind_name(latest)) : (struct phrase){""};
    measure_rate(view, figure, all->objects[accumulation_steepest(all)], late_gain.text);
    figure_note_missing_kinds(figure, view->analysis);

    /* Where bytes grow, the entries under that headline say all. */
    if (view_figure(view, GROWTH)->value || late_bytes(view))
        return;
    if (figure->value)
        figure_announce(figure, TONE_BAD, "per %s, rounded up: %s", figure->per,
                        list_rates(view).text);
    else if (all->known && gain)
        figure_announce(figure, TONE_WARNING, "%s were gained after frames and submits had stopped",
                        late_gain.text);
}

/* ---- Lists ---------------------------------------------------------------------------------- */

static void list_hoards(const struct view *view, struct document *document, size_t first,
                        size_t end, size_t limit)
{
    const struct accumulation *all = accumulation_of(view);
    for (size_t i = first; i < end && i - first < limit; i++)
        document_hoard(document, all, &all->hoards[i], view->depth);
    document_more(document, limit, end - first);
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    list_hoards(view, document, 0, accumulation_of(view)->sure_count, view->top);
}

static void write_growing(const struct view *view, struct document *document)
{
    const struct accumulation *all = accumulation_of(view);
    if (!all->sure_count)
        return;
    document_heading(document, "Accumulating: made again and again, and kept");
    list_hoards(view, document, 0, all->sure_count, view->top);
}

static void write_filling(const struct view *view, struct document *document)
{
    const struct accumulation *all = accumulation_of(view);
    if (all->count == all->sure_count)
        return;
    document_heading(document, "Not decided: a leak, or a cache that is filling");
    list_hoards(view, document, all->sure_count, all->count, view->few);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    const struct accumulation *all = accumulation_of(view);
    struct document entries = {0};
    for (size_t i = 0; i < all->sure_count && i < view->top; i++)
        document_hoard(&entries, all, &all->hoards[i], FAULT_DEPTH);
    highlights_offer(highlights, "growing", "Accumulating", URGENCY_FAULT, &entries);
    if (first_suspect(all))
        document_hoard(&entries, all, first_suspect(all), view->depth);
    highlights_offer(highlights, "filling", "Leak or cache", URGENCY_POSSIBLE, &entries);
}

/* ---- Facts ---------------------------------------------------------------------------------- */

/* Adds the leader, or else the piles that follow from it. Returns how many more may be listed. */
static size_t add_piles(struct fact *origins, const struct piles *piles, const struct pile *leader,
                        bool followers, bool of_objects, size_t room)
{
    for (const struct pile *pile = piles->at; room && pile < piles->at + piles->count; pile++) {
        if ((followers ? pile->leader : pile) != leader || !pile_counts(pile) ||
            !(of_objects ? pile->rate.count : pile->rate.bytes))
            continue;
        struct fact *origin = fact_origin(origins, &pile->example, NULL, pile->tally);
        fact_number(origin, "growth_bytes", whole_rate(rate_bytes(&pile->rate)));
        if (of_objects)
            fact_ratio(origin, "growth_count", rate_count(&pile->rate));
        room--;
    }
    return room;
}

/* Each pile by itself: a leader, and then those that follow from it. */
static void add_origins(const struct view *view, struct fact *record, bool of_objects)
{
    const struct accumulation *all = accumulation_of(view);
    struct fact *origins = fact_list(record, "origins");
    for (size_t i = 0, room = view->top; i < all->sure_count; i++) {
        room = add_piles(origins, &all->piles, all->hoards[i].pile, false, of_objects, room);
        room = add_piles(origins, &all->piles, all->hoards[i].pile, true, of_objects, room);
    }
}

static void add_bytes(const struct view *view, struct fact *capture)
{
    const struct accumulation *all = accumulation_of(view);
    struct fact *record = fact_record(capture, "growth");
    fact_text(record, "per", axis_unit(axis_of(view)));
    fact_number(record, "steps", axis_of(view)->steps);
    fact_number(record, "bytes", view_figure(view, GROWTH)->value);
    fact_number(record, "allocated_bytes", whole_rate(all->allocated));
    fact_number(record, "bound_bytes", whole_rate(all->bound));
    fact_number(record, "driver_bytes", whole_rate(all->driver));
    add_origins(view, record, false);
    fact_flag(record, "after_presents", axis_of(view)->after_presents);
    fact_number(record, "overrun_bytes", late_bytes(view));
}

static void add_objects(const struct view *view, struct fact *capture)
{
    const struct accumulation *all = accumulation_of(view);
    struct fact *record = fact_record(capture, "object_growth");
    fact_number(record, "count", view_figure(view, OBJECT_GROWTH)->value);
    fact_flag(record, "all_kinds", analysis_has_all_objects(view->analysis));
    struct fact *kinds = fact_record(record, "kinds");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (!all->objects[kind] && !late_objects(view, kind))
            continue;
        struct fact *entry = fact_record(kinds, trace_kind_name(kind));
        fact_text(entry, "per", axis_unit(axis_of(view)));
        fact_ratio(entry, "rate", all->objects[kind]);
        fact_number(entry, "overrun", late_objects(view, kind));
    }
    add_origins(view, record, true);
}

static void add_hoards(const struct view *view, struct fact *list, size_t first, size_t end)
{
    const struct accumulation *all = accumulation_of(view);
    for (size_t i = first; i < end && i - first < view->top; i++)
        fact_hoard(list, all, &all->hoards[i]);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    static const char *const keys[] = {"growth", "object_growth", "accumulating", "filling"};
    const struct accumulation *all = accumulation_of(view);
    const unsigned swapchains = trends_swapchains(view->analysis->trends);
    if (swapchains)
        fact_number(capture, "swapchains_in_turn", swapchains);
    if (!all->known) {
        for (size_t i = 0; i < LENGTH(keys); i++)
            fact_nothing(capture, keys[i]);
        return;
    }
    add_bytes(view, capture);
    add_objects(view, capture);
    add_hoards(view, fact_list(capture, "accumulating"), 0, all->sure_count);
    add_hoards(view, fact_list(capture, "filling"), all->sure_count, all->count);
}

static const struct figure_type figures[] = {
    [GROWTH] = {"growth", "Growth", "Bytes that accumulate per frame (or submit)", AMOUNT_SIZE,
                FIGURE_FAULT | FIGURE_RATE | FIGURE_COMPARED | FIGURE_SUMMARY, measure_bytes,
                explain, .noun = "of growth", .subject = "growth"},
    [OBJECT_GROWTH] = {"object-growth", "Object growth",
                       "Objects of any one kind that accumulate per frame", AMOUNT_COUNT,
                       FIGURE_FAULT | FIGURE_RATE | FIGURE_COMPARED, measure_objects, explain,
                       .noun = "more object", .subject = "growth"},
    {0},
};

static const struct section sections[] = {
    {"growing", 20, SECTION_DETAIL, write_growing},
    {"filling", 22, SECTION_DETAIL, write_filling},
    {0},
};

const struct finding growth_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
};
