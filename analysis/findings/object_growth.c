/* A steady rise in the number of live objects of any one kind. */
#include <string.h>

#include "analysis/findings/report.h"
#include "analysis/report/gains.h"

struct object_growth {
    struct trace_consumer consumer;
    struct growth kinds[TRACE_KIND_COUNT];
    enum trace_kind steepest; /* Or, if none grows, the one with the largest overrun. */
    bool bytes_grow;          /* Then growth.c tells of the core kinds. */
    struct gains gains[TRACE_KIND_COUNT];
};

static double slope_of(const struct growth *growth)
{
    const struct rise *rise = &growth->rises[0];
    return rise->rate ? (double)(rise->to.bytes - rise->from.bytes) /
                            (double)(rise->to.step - rise->from.step)
                      : 0;
}

static void conclude(void *self, const struct analysis *analysis)
{
    struct object_growth *data = self;
    data->bytes_grow = analysis->growth.rate || analysis->growth.overrun;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const struct growth *growth = &data->kinds[kind], *steepest = &data->kinds[data->steepest];
        data->kinds[kind] = trends_object_growth(analysis->trends, kind);
        if (slope_of(growth) > slope_of(steepest) ||
            (!steepest->rate && growth->overrun > steepest->overrun))
            data->steepest = kind;
    }
}

static void revisit(void *self, struct analysis *analysis)
{
    struct object_growth *data = self;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        gains_request(&data->gains[kind], analysis, &data->kinds[kind], QUANTITY_OBJECTS + kind);
}

static void release(void *self)
{
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        gains_free(&((struct object_growth *)self)->gains[kind]);
}

/* The first kind that a person is told of here. */
static enum trace_kind first_told(const struct object_growth *data)
{
    return data->bytes_grow ? TRACE_CORE_KINDS : 0;
}

/* "1 image view per frame, 0.33 swapchains per frame" */
static struct phrase list_rates(const struct object_growth *data, double *sum)
{
    struct phrase list = {""};
    *sum = 0;
    for (enum trace_kind kind = first_told(data); kind < TRACE_KIND_COUNT; kind++) {
        const struct growth *growth = &data->kinds[kind];
        const double slope = slope_of(growth);
        *sum += slope;
        if (growth->rate)
            phrase_append(&list, phrase("%s %s per %s", show_rate(slope).text,
                                        plural(slope == 1 ? 1 : 2, trace_kind_name(kind)).text,
                                        growth->clock->unit)
                                     .text);
    }
    return list;
}

static struct headline make_headline(const struct view *view)
{
    const struct object_growth *data = view->data;
    const struct growth *growth = &data->kinds[data->steepest];
    double sum;
    const struct phrase list = list_rates(data, &sum);
    if (list.text[0]) {
        const bool one_kind = !strchr(list.text, ',');
        return (struct headline){TONE_BAD,
                                 data->bytes_grow ? "Also growing" : "Growth",
                                 show_rate(sum),
                                 one_kind ? phrase("%s after warm-up", strchr(list.text, ' ') + 1)
                                          : phrase("objects after warm-up: %.280s", list.text),
                                 phrase("growth of %.200s", list.text),
                                 .limit = "object-growth"};
    }
    if (!growth->known || !growth->overrun || data->bytes_grow)
        return (struct headline){0};
    const struct phrase gain =
        phrase("%s were gained after frames and submits had stopped",
               counted(growth->overrun, trace_kind_name(data->steepest)).text);
    return (struct headline){TONE_WARNING,
                             "Objects",
                             {"unknown"},
                             gain,
                             .doubt = phrase("No verdict on growth: %.200s", gain.text),
                             .limit = "object-growth"};
}

static void write_section(const struct view *view, struct document *document)
{
    const struct object_growth *data = view->data;
    const enum trace_kind first = first_told(data);
    double sum;
    const struct phrase list = list_rates(data, &sum);
    if (!list.text[0])
        return;
    document_heading(document, "Growing in number: %s", list.text);
    document_gains(document, data->gains + first, TRACE_KIND_COUNT - first, view->few, view->depth);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct object_growth *data = view->data;
    if (!data->kinds[data->steepest].known) {
        json_put_null(capture, "object_growth");
        return;
    }
    json_object *object = json_add_object(capture, "object_growth");
    json_put_number(object, "count", data->kinds[data->steepest].rate);
    json_put_bool(object, "all_kinds", analysis_has_all_objects(view->analysis));
    json_object *kinds = json_add_object(object, "kinds");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const struct growth *growth = &data->kinds[kind];
        if (!growth->rate && !growth->overrun)
            continue;
        json_object *entry = json_add_object(kinds, trace_kind_name(kind));
        json_put_text(entry, "per", growth->clock->unit);
        json_put_ratio(entry, "rate", slope_of(growth));
        json_put_number(entry, "overrun", growth->overrun);
    }
    json_put_gains(object, data->gains, TRACE_KIND_COUNT, view->top);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct object_growth *before = old->data, *after = new->data;
    const struct growth *a = &before->kinds[before->steepest], *b = &after->kinds[after->steepest];
    const bool same_kinds =
        analysis_has_all_objects(old->analysis) == analysis_has_all_objects(new->analysis);
    TOTALS_ADD(totals, {"Growth in objects"}, a->rate, b->rate, .of_the_run = true,
               .key = "object_growth", .is_count = true,
               .unknown = {!a->known || !analysis_has_all_objects(old->analysis),
                           !b->known || !analysis_has_all_objects(new->analysis)});
    for (enum trace_kind kind = TRACE_CORE_KINDS; same_kinds && kind < TRACE_KIND_COUNT; kind++) {
        const uint64_t was = old->at->totals.live[kind].count,
                       is = new->at->totals.live[kind].count;
        if (was != is && trace_kind_is_own(kind))
            TOTALS_ADD(totals, phrase("Live %s", plural(2, trace_kind_name(kind)).text), was, is,
                       .is_count = true);
    }
}

static void measure(struct measurement *measurement)
{
    const struct object_growth *data = measurement->data;
    struct growth growth = data->kinds[data->steepest];
    enum trace_kind overrunning = data->steepest;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (data->kinds[kind].overrun > growth.overrun)
            growth.overrun = data->kinds[overrunning = kind].overrun;
    }
    measure_growth(measurement, &growth,
                   counted(growth.overrun, trace_kind_name(overrunning)).text);
    if (measurement_exceeds(measurement))
        revisit(measurement->data, measurement->analysis);
    else if (!analysis_has_all_objects(measurement->analysis))
        measurement_lacks_objects(measurement);
}

static void explain(const struct measurement *measurement, struct document *document)
{
    const struct object_growth *data = measurement->data;
    document_gains(document, data->gains, TRACE_KIND_COUNT, LIMIT_CULPRITS, STACK_DEPTH);
}

static struct phrase describe(uint64_t rate)
{
    return phrase("grew by up to %s a frame or submit", counted(rate, "object").text);
}

static const struct limit_type limits[] = {
    {"object-growth", "Steady rise per frame in live objects of any one kind", AMOUNT_COUNT,
     LIMIT_EXACT | LIMIT_RATE, measure, .explain = explain, .describe = describe},
    {0},
};

const struct finding object_growth_finding = {
    .data_size = sizeof(struct object_growth),
    .release = release,
    .conclude = conclude,
    .revisit = revisit,
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
