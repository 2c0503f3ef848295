/* What rises steadily: bytes, or the number of objects of any one kind. Also a long rise that is
 * freed later, which fails nothing but may be a leak that lasts until a level ends. */
#include "analysis/findings/report.h"
#include "analysis/report/gains.h"

enum {
    GROWTH,
    OBJECT_GROWTH,
};

struct growth_data {
    struct growth bytes; /* As of the last measurement. */
    struct gains gains[QUANTITY_COUNT];
};

/* Of the objects of all kinds. */
struct object_growth {
    struct growth kinds[TRACE_KIND_COUNT];
    enum trace_kind steepest;
    enum trace_kind latest; /* The kind that gained most after the last step. */
};

static double slope_of(const struct growth *growth)
{
    const struct rise *rise = &growth->rises[0];
    if (!rise->rate)
        return 0;
    return (double)(rise->to.value - rise->from.value) / (double)(rise->to.step - rise->from.step);
}

static struct object_growth find_object_growth(const struct view *view)
{
    struct object_growth all = {0};
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        all.kinds[kind] = trends_object_growth(view->analysis->trends, kind);
        if (slope_of(&all.kinds[kind]) > slope_of(&all.kinds[all.steepest]))
            all.steepest = kind;
        if (all.kinds[kind].late_gain > all.kinds[all.latest].late_gain)
            all.latest = kind;
    }
    return all;
}

static const struct growth *byte_growth(const struct view *view)
{
    view_figure(view, GROWTH);
    return &((const struct growth_data *)view->data)->bytes;
}

/* Where bytes grow, that says all about allocations, buffers and images. */
static enum trace_kind first_kind_told(const struct view *view)
{
    const struct growth *bytes = byte_growth(view);
    return bytes->rate || bytes->late_gain ? TRACE_CORE_KINDS : 0;
}

/* "1 image view per frame, 0.33 swapchains per frame" */
static struct phrase list_rates(const struct object_growth *all, enum trace_kind first)
{
    struct phrase list = {""};
    for (enum trace_kind kind = first; kind < TRACE_KIND_COUNT; kind++) {
        const struct growth *growth = &all->kinds[kind];
        const double slope = slope_of(growth);
        if (growth->rate)
            phrase_append(&list, phrase("%s %s per %s", show_rate(slope).text,
                                        plural(slope == 1 ? 1 : 2, trace_kind_name(kind)).text,
                                        growth->clock->unit)
                                     .text);
    }
    return list;
}

/* ---- Figures -------------------------------------------------------------------------------- */

/* `late_gain` is in words, and empty if nothing was gained after the last step. */
static void measure_rate(struct figure *figure, const struct growth *growth, const char *late_gain)
{
    const struct rise *rise = &growth->rises[growth->rises[0].rate != growth->rate];
    figure->value = growth->rate;
    figure->uneven = growth->rate && 2 * (rise->to.step - rise->from.step) < growth->clock->steps;
    if (growth->known)
        figure->per = growth->clock->unit;
    else
        figure_at_least(figure,
                        "growth needs at least %d frames, or submits where nothing presents, and "
                        "the capture has %s",
                        RISE_MIN_STEPS, counted(growth->clock->steps, growth->clock->unit).text);
    if (*late_gain)
        figure_at_least(figure,
                        "the program went on to gain %s after its frames and submits had stopped, "
                        "and there is no step to measure that by",
                        late_gain);
}

static struct phrase describe_period(const struct view *view, const struct growth *growth)
{
    const struct trends *trends = view->analysis->trends;
    const struct phrase steps = counted(growth->clock->steps, growth->clock->unit);
    const unsigned swapchains = trends_swapchains(trends);
    if (growth->after_presents)
        return phrase("per submit, over the %s after the last present", steps.text);
    const struct phrase period =
        phrase("per %s after warm-up, over %s", growth->clock->unit, steps.text);
    if (swapchains > 1 && growth->clock == &trends->frames)
        return phrase("%s; %s per turn of %u swapchains", period.text,
                      show_bytes(growth->rate * swapchains).text, swapchains);
    return period;
}

static void measure_bytes(const struct view *view, struct figure *figure)
{
    struct analysis *analysis = view->analysis;
    struct growth *growth = &((struct growth_data *)view->data)->bytes;
    *growth = growth_with_never_freed(analysis->trends, &analysis->lifetimes);
    const struct numeral late_gain = bytes_or_blank(growth->late_gain);
    measure_rate(figure, growth, late_gain.text);

    if (growth->rate) {
        figure_announce(figure, TONE_BAD, "%s", describe_period(view, growth).text);
    } else if (growth->known && growth->late_gain) {
        figure_announce(figure, TONE_WARNING, "%s was gained after frames and submits had stopped",
                        late_gain.text);
    } else if (growth->known) {
        /* "None" would mislead beside the headline on objects. */
        const struct object_growth objects = find_object_growth(view);
        const struct phrase steps = counted(growth->clock->steps, growth->clock->unit);
        if (!objects.kinds[objects.steepest].rate)
            figure_announce_none(figure, phrase("over %s", steps.text).text);
    }
}

static void measure_objects(const struct view *view, struct figure *figure)
{
    const struct object_growth all = find_object_growth(view);
    const struct growth *steepest = &all.kinds[all.steepest];
    const uint64_t gain = all.kinds[all.latest].late_gain;
    const struct phrase late_gain =
        gain ? counted(gain, trace_kind_name(all.latest)) : (struct phrase){""};
    measure_rate(figure, steepest, late_gain.text);
    figure_note_missing_kinds(figure, view->analysis);

    const enum trace_kind first = first_kind_told(view);
    const struct phrase rates = list_rates(&all, first);
    if (rates.text[0])
        figure_announce(figure, TONE_BAD, "after warm-up, rounded up: %s", rates.text);
    else if (steepest->known && gain && !first)
        figure_announce(figure, TONE_WARNING, "%s were gained after frames and submits had stopped",
                        late_gain.text);
}

static void revisit_bytes(const struct view *view)
{
    struct growth_data *data = view->data;
    for (enum quantity quantity = QUANTITY_ALLOCATED; quantity <= QUANTITY_USED; quantity++)
        gains_request(&data->gains[quantity], view->analysis, byte_growth(view), quantity);
}

static void revisit_objects(const struct view *view)
{
    struct growth_data *data = view->data;
    const struct object_growth all = find_object_growth(view);
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        gains_request(&data->gains[QUANTITY_OBJECTS + kind], view->analysis, &all.kinds[kind],
                      QUANTITY_OBJECTS + kind);
}

/* The gains of bytes, and those of objects from one kind on. */
static struct gains_list byte_gains(const struct view *view)
{
    return (struct gains_list){((const struct growth_data *)view->data)->gains, 2};
}

static struct gains_list object_gains(const struct view *view, enum trace_kind first)
{
    const struct growth_data *data = view->data;
    return (struct gains_list){&data->gains[QUANTITY_OBJECTS + first], TRACE_KIND_COUNT - first};
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    document_gains(document, figure_is_count(figure) ? object_gains(view, 0) : byte_gains(view),
                   view->top, view->depth);
}

/* ---- Sections ------------------------------------------------------------------------------- */

static void write_bytes(const struct view *view, struct document *document)
{
    static const char *const names[] = {
        [QUANTITY_ALLOCATED] = "allocated", [QUANTITY_USED] = "used"};
    const struct growth *growth = byte_growth(view);
    struct phrase rates = {""};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (growth->rises[i].rate)
            rates = phrase("%s%s%s %s", rates.text, rates.text[0] ? " and " : "",
                           show_bytes(growth->rises[i].rate).text, names[i]);
    }
    if (!rates.text[0])
        return;
    document_heading(document, "Growing: %s per %s", rates.text, growth->clock->unit);
    document_gains(document, byte_gains(view), view->few, view->depth);
}

static void write_objects(const struct view *view, struct document *document)
{
    const struct object_growth all = find_object_growth(view);
    const enum trace_kind first = first_kind_told(view);
    const struct phrase rates = list_rates(&all, first);
    if (!rates.text[0])
        return;
    document_heading(document, "Growing in number: %s", rates.text);
    document_gains(document, object_gains(view, first), view->few, view->depth);
}

static void write_freed_rise(const struct view *view, struct document *document)
{
    const char *unit;
    const struct rise rise = trends_freed_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    document_heading(document, "A long rise that was freed later");
    document_line(document, TONE_PLAIN,
                  "Memory rose from %s to %s over %s, by %s per %s, and then fell again.",
                  show_bytes(rise.from.value).text, show_bytes(rise.to.value).text,
                  counted(rise.to.step - rise.from.step + 1, unit).text, show_bytes(rise.rate).text,
                  unit);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    struct document entries = {0};
    document_gains(&entries, byte_gains(view), view->top, view->depth);
    for (size_t i = 0; i < entries.count; i++)
        entries.elements[i].tally.bytes *= byte_growth(view)->clock->steps;
    highlights_offer(highlights, "growing", NULL, URGENCY_FAULT, &entries);
    document_gains(&entries, object_gains(view, first_kind_told(view)), view->top, view->depth);
    highlights_offer(highlights, "other-growth", NULL, URGENCY_FAULT, &entries);
}

/* ---- Facts ---------------------------------------------------------------------------------- */

static void add_bytes(const struct view *view, struct fact *capture)
{
    const struct growth *growth = byte_growth(view);
    if (!growth->known) {
        fact_nothing(capture, "growth");
        return;
    }
    struct fact *record = fact_record(capture, "growth");
    fact_text(record, "per", growth->clock->unit);
    fact_number(record, "steps", growth->clock->steps);
    fact_number(record, "bytes", view_figure(view, GROWTH)->value);
    fact_number(record, "allocated_bytes", growth->rises[QUANTITY_ALLOCATED].rate);
    fact_number(record, "bound_bytes", growth->rises[QUANTITY_USED].rate);
    fact_gains(record, byte_gains(view), view->top);
    fact_flag(record, "after_presents", growth->after_presents);
    fact_number(record, "overrun_bytes", growth->late_gain);
}

static void add_objects(const struct view *view, struct fact *capture)
{
    const struct object_growth all = find_object_growth(view);
    if (!all.kinds[all.steepest].known) {
        fact_nothing(capture, "object_growth");
        return;
    }
    struct fact *record = fact_record(capture, "object_growth");
    fact_number(record, "count", view_figure(view, OBJECT_GROWTH)->value);
    fact_flag(record, "all_kinds", analysis_has_all_objects(view->analysis));
    struct fact *kinds = fact_record(record, "kinds");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const struct growth *growth = &all.kinds[kind];
        if (!growth->rate && !growth->late_gain)
            continue;
        struct fact *entry = fact_record(kinds, trace_kind_name(kind));
        fact_text(entry, "per", growth->clock->unit);
        fact_ratio(entry, "rate", slope_of(growth));
        fact_number(entry, "overrun", growth->late_gain);
    }
    fact_gains(record, object_gains(view, 0), view->top);
}

static void add_freed_rise(const struct view *view, struct fact *capture)
{
    const char *unit;
    const struct rise rise = trends_freed_rise(view->analysis->trends, &unit);
    if (!rise.rate)
        return;
    struct fact *record = fact_record(capture, "freed_rise");
    fact_text(record, "per", unit);
    fact_number(record, "steps", rise.to.step - rise.from.step + 1);
    fact_number(record, "bytes", rise.rate);
    fact_number(record, "from_bytes", rise.from.value);
    fact_number(record, "to_bytes", rise.to.value);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const unsigned swapchains = trends_swapchains(view->analysis->trends);
    if (swapchains)
        fact_number(capture, "swapchains_in_turn", swapchains);
    add_bytes(view, capture);
    add_objects(view, capture);
    add_freed_rise(view, capture);
}

static void revisit(const struct view *view)
{
    revisit_bytes(view);
    revisit_objects(view);
}

static void release(void *self)
{
    struct growth_data *data = self;
    for (size_t i = 0; i < LENGTH(data->gains); i++)
        gains_free(&data->gains[i]);
}

static const struct figure_type figures[] = {
    [GROWTH] = {"growth", "Growth", "Steady rise per frame (or submit) after warm-up", AMOUNT_SIZE,
                FIGURE_FAULT | FIGURE_RATE | FIGURE_COMPARED | FIGURE_SUMMARY, measure_bytes,
                explain, revisit_bytes, .noun = "of growth", .subject = "growth"},
    [OBJECT_GROWTH] = {"object-growth", "Object growth",
                       "Steady rise per frame in live objects of any one kind", AMOUNT_COUNT,
                       FIGURE_FAULT | FIGURE_RATE | FIGURE_COMPARED, measure_objects, explain,
                       revisit_objects, .noun = "more object", .subject = "growth"},
    {0},
};

static const struct section sections[] = {
    {"growing", 20, SECTION_PROBLEM, write_bytes},
    {"other-growth", 22, SECTION_PROBLEM, write_objects},
    {"freed-rise", 95, SECTION_DETAIL, write_freed_rise},
    {0},
};

const struct finding growth_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
    .data_size = sizeof(struct growth_data),
    .revisit = revisit,
    .release = release,
};
