/* A steady rise in bytes per frame or submit, and the origins that make it. */
#include "analysis/findings/report.h"
#include "analysis/report/gains.h"

struct growth_data {
    struct trace_consumer consumer;
    struct gains gains[2]; /* As the growth's rises. */
};

static void revisit(void *self, struct analysis *analysis)
{
    struct growth_data *data = self;
    for (enum quantity quantity = QUANTITY_ALLOCATED; quantity <= QUANTITY_USED; quantity++)
        gains_request(&data->gains[quantity], analysis, &analysis->growth, quantity);
}

static void release(void *self)
{
    struct growth_data *data = self;
    gains_free(&data->gains[QUANTITY_ALLOCATED]);
    gains_free(&data->gains[QUANTITY_USED]);
}

static struct headline make_headline(const struct view *view)
{
    const struct growth *growth = &view->analysis->growth;
    const char *unit = growth->clock->unit;
    const struct phrase steps = counted(growth->clock->steps, unit);
    const struct figure rate = show_bytes(growth->rate), overrun = show_bytes(growth->overrun);
    const unsigned swapchains = trends_swapchains(view->analysis->trends);

    if (growth->rate) {
        struct phrase remark =
            growth->after_presents
                ? phrase("per submit, over the %s after the last present", steps.text)
                : phrase("per %s after warm-up, over %s", unit, steps.text);
        if (swapchains > 1 && growth->clock == &view->analysis->trends->frames)
            remark = phrase("%s; %s per turn of %u swapchains", remark.text,
                            show_bytes(growth->rate * swapchains).text, swapchains);
        return (struct headline){TONE_BAD,
                                 "Growth",
                                 phrase("%s", rate.text),
                                 remark,
                                 phrase("%s of growth per %s", rate.text, unit),
                                 .limit = "growth"};
    }
    if (growth->known && growth->overrun)
        return (struct headline){
            TONE_WARNING,
            "Growth",
            {"unknown"},
            phrase("%s was gained after frames and submits had stopped", overrun.text),
            .doubt =
                phrase("No verdict on growth: %s was gained after frames and submits had stopped",
                       overrun.text),
            .limit = "growth"};
    if (!growth->known)
        return (struct headline){0};
    /* object_growth.c tells of objects that grow in number. */
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (trends_object_growth(view->analysis->trends, kind).rate)
            return (struct headline){0};
    }
    return (struct headline){
        TONE_GOOD, "Growth", {"none"}, phrase("over %s", steps.text), .absent = "growth"};
}

static void write_section(const struct view *view, struct document *document)
{
    static const char *const names[] = {
        [QUANTITY_ALLOCATED] = "allocated", [QUANTITY_USED] = "used"};
    const struct growth_data *data = view->data;
    const struct growth *growth = &view->analysis->growth;
    struct phrase rates = {""};
    for (size_t i = 0; i < LENGTH(names); i++) {
        if (growth->rises[i].rate)
            rates = phrase("%s%s%s %s", rates.text, rates.text[0] ? " and " : "",
                           show_bytes(growth->rises[i].rate).text, names[i]);
    }
    if (!rates.text[0])
        return;
    document_heading(document, "Growing: %s per %s", rates.text, growth->clock->unit);
    document_gains(document, data->gains, LENGTH(data->gains), view->few, view->depth);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct growth_data *data = view->data;
    const struct growth *growth = &view->analysis->growth;
    const unsigned swapchains = trends_swapchains(view->analysis->trends);
    if (swapchains)
        json_put_number(capture, "swapchains_in_turn", swapchains);
    if (!growth->known) {
        json_put_null(capture, "growth");
        return;
    }
    json_object *object = json_add_object(capture, "growth");
    json_put_text(object, "per", growth->clock->unit);
    json_put_number(object, "steps", growth->clock->steps);
    json_put_number(object, "bytes", growth->rate);
    json_put_number(object, "allocated_bytes", growth->rises[QUANTITY_ALLOCATED].rate);
    json_put_number(object, "bound_bytes", growth->rises[QUANTITY_USED].rate);
    json_put_gains(object, data->gains, LENGTH(data->gains), view->top);
    json_put_bool(object, "after_presents", growth->after_presents);
    json_put_number(object, "overrun_bytes", growth->overrun);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct growth *before = &old->analysis->growth, *after = &new->analysis->growth;
    const char *unit = (before->rate ? before : after)->clock->unit;
    if (after->rate && after->clock->unit != unit)
        unit = "frame or submit";
    TOTALS_ADD(totals, phrase("Growth per %s", unit), before->rate, after->rate, .of_the_run = true,
               .key = "growth_bytes", .unknown = {!before->known, !after->known});
}

static void measure(struct measurement *measurement)
{
    const struct growth *growth = &measurement->analysis->growth;
    measure_growth(measurement, growth, show_bytes(growth->overrun).text);
    if (measurement_exceeds(measurement))
        revisit(measurement->data, measurement->analysis);
}

static void explain(const struct measurement *measurement, struct document *document)
{
    const struct growth_data *data = measurement->data;
    document_gains(document, data->gains, LENGTH(data->gains), LIMIT_CULPRITS, STACK_DEPTH);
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
    .data_size = sizeof(struct growth_data),
    .release = release,
    .revisit = revisit,
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
