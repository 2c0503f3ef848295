/* A steady rise per frame or submit, and the origins that make it. */
#include "analysis/findings/report.h"
#include "analysis/model/changes.h"
#include "analysis/model/never_freed.h"

#define CULPRITS 5

struct growth_data {
    struct trace_consumer consumer;
    struct growth_tracker *tracker; /* Only during the first replay. */
    struct growth growth;
    struct origins {
        struct grouper grouper;
        struct symbols *symbols;
    } from, to; /* The live objects at the growth's two points. */
};

static void start(void *self)
{
    ((struct growth_data *)self)->tracker = new_array(1, sizeof(struct growth_tracker));
}

static void follow(void *self, const struct trace_event *event)
{
    struct growth_data *data = self;
    growth_track(data->tracker, event, &data->consumer.ledger->totals);
}

static void finish(void *self)
{
    struct growth_data *data = self;
    data->growth = growth_estimate(data->tracker);
    never_freed_add_growth(&data->growth, data->consumer.ledger);
    free(data->tracker);
    data->tracker = NULL;
}

static void release(void *self)
{
    struct growth_data *data = self;
    free(data->tracker);
    grouper_clear(&data->from.grouper);
    grouper_clear(&data->to.grouper);
}

static void group_live(void *data, const struct trace_ledger *ledger)
{
    struct origins *origins = data;
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        const struct item item = item_of(object, ledger, origins->symbols);
        if (item_is_live(&item, NULL))
            grouper_add(&origins->grouper, group_key(&item, GROUP_BY_ORIGIN), &item, item.bytes);
    }
}

static void take_origins(struct origins *origins, const struct growth *growth,
                         const struct point *point, struct analysis *analysis)
{
    *origins = (struct origins){{.copies_items = true}, analysis->symbols};
    if (growth->of_never_freed)
        never_freed_group(&origins->grouper, analysis->ledger, point->step, analysis->symbols);
    else if (growth->rate)
        analysis_visit(analysis, moment_at_position(point->position), group_live, origins);
}

static void revisit(void *self, struct analysis *analysis)
{
    struct growth_data *data = self;
    take_origins(&data->from, &data->growth, &data->growth.from, analysis);
    take_origins(&data->to, &data->growth, &data->growth.to, analysis);
}

/* The origins that gained bytes. The caller frees the list. */
static struct changes find_gains(const struct growth_data *data)
{
    struct changes changes = changes_between(&data->from.grouper, &data->to.grouper);
    while (changes.count && change_bytes(&changes.at[changes.count - 1]) <= 0)
        changes.count--;
    return changes;
}

static void list_gains(const struct growth_data *data, struct document *document, size_t limit,
                       size_t depth)
{
    const struct growth *growth = &data->growth;
    const struct changes gains = find_gains(data);
    for (size_t i = 0; i < gains.count && i < limit; i++) {
        const struct change *gain = &gains.at[i];
        const uint64_t rate = growth_share(growth, change_bytes(gain));
        char *origin = describe_origin(gain->new, gain->new_item);
        document_entry(document, signed_bytes(0, rate).text, "per %s: from %s to %s in %s",
                       growth->unit, show_count(gain->old.count).text, origin,
                       counted(growth->to.step - growth->from.step, growth->unit).text);
        document_objects(document, gain->new_item, (struct trace_tally){gain->new.count, rate},
                         depth);
        free(origin);
    }
    document_more(document, limit, gains.count);
    free(gains.at);
}

static struct headline make_headline(const struct view *view)
{
    const struct growth *growth = &((const struct growth_data *)view->data)->growth;
    const struct phrase steps = counted(growth->steps, growth->unit);
    const struct figure rate = show_bytes(growth->rate);
    if (!growth->known)
        return (struct headline){0};
    if (!growth->rate)
        return (struct headline){
            TONE_GOOD, "Growth", {"none"}, phrase("over %s", steps.text), .absent = "growth"};
    return (struct headline){TONE_BAD, "Growth", phrase("%s", rate.text),
                             phrase("per %s after warm-up, over %s", growth->unit, steps.text),
                             phrase("%s of growth per %s", rate.text, growth->unit)};
}

static void write_section(const struct view *view, struct document *document)
{
    const struct growth *growth = &((const struct growth_data *)view->data)->growth;
    if (!growth->rate)
        return;
    document_heading(document, "Growing: %s allocated and %s bound per %s",
                     show_bytes(growth->rates[GROWTH_ALLOCATED]).text,
                     show_bytes(growth->rates[GROWTH_BOUND]).text, growth->unit);
    list_gains(view->data, document, view->few, view->depth);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct growth *growth = &((const struct growth_data *)view->data)->growth;
    if (!growth->known) {
        json_put_null(capture, "growth");
        return;
    }
    json_object *object = json_add_object(capture, "growth");
    json_put_text(object, "per", growth->unit);
    json_put_number(object, "steps", growth->steps);
    json_put_number(object, "bytes", growth->rate);
    json_put_number(object, "allocated_bytes", growth->rates[GROWTH_ALLOCATED]);
    json_put_number(object, "bound_bytes", growth->rates[GROWTH_BOUND]);

    json_object *origins = json_add_array(object, "origins");
    const struct changes gains = find_gains(view->data);
    for (size_t i = 0; i < gains.count && i < view->top; i++)
        json_put_number(json_add_origin(origins, gains.at[i].new_item, gains.at[i].new),
                        "growth_bytes", growth_share(growth, change_bytes(&gains.at[i])));
    free(gains.at);
}

static void measure(struct measurement *measurement)
{
    const struct growth *growth = &((const struct growth_data *)measurement->data)->growth;
    measurement->value = growth->rate;
    measurement->state = measurement->analysis->end; /* So that the peak is not visited. */
    if (growth->known)
        measurement->per = growth->unit;
    else
        measurement_unknown(measurement,
                            "growth needs at least %d frames, or submits where nothing presents, "
                            "and the capture has %s",
                            GROWTH_MIN_STEPS, counted(growth->steps, growth->unit).text);
    if (measurement_exceeds(measurement))
        revisit(measurement->data, measurement->analysis);
}

static void explain(const struct measurement *measurement, struct document *document)
{
    list_gains(measurement->data, document, CULPRITS, STACK_DEPTH);
}

static struct phrase describe(uint64_t rate)
{
    return phrase("grew by %s a frame or submit", show_bytes(rate).text);
}

static const struct limit_type limits[] = {
    {"growth", "Steady rise per frame (or submit) after warm-up", AMOUNT_SIZE,
     LIMIT_EXACT | LIMIT_RATE, measure, .explain = explain, .describe = describe},
    {0},
};

const struct finding growth_finding = {
    .consumer = {.start = start,
                 .after = follow,
                 .finish = finish,
                 .events = TRACE_EVENT_BIT(FRAME) | TRACE_EVENT_BIT(SUBMIT)},
    .data_size = sizeof(struct growth_data),
    .release = release,
    .revisit = revisit,
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .limits = limits,
};
