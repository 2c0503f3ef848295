/* What the driver said of the whole process: budgets, usage, residency and eviction. */
#include "analysis/findings/report.h"

struct samples {
    struct trace_consumer consumer;
    struct heap_budget {
        uint64_t samples, samples_over; /* The second: those with more usage than budget. */
        uint64_t lowest;
    } budgets[TRACE_HEAP_NONE];
};

static uint64_t sample_usage(const struct trace_sample *sample, enum trace_heap heap)
{
    return (uint64_t[]){sample->usage_local, sample->usage_invisible, sample->usage_system}[heap];
}

static void note_sample(struct heap_budget *budgets, const struct trace_sample *sample)
{
    const uint64_t limits[] = {sample->budget_local, sample->budget_invisible,
                               sample->budget_system};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        if (!(sample->present & TRACE_SAMPLE_BUDGET) || !limits[heap])
            continue;
        if (!budgets[heap].samples++ || limits[heap] < budgets[heap].lowest)
            budgets[heap].lowest = limits[heap];
        budgets[heap].samples_over += sample_usage(sample, heap) > limits[heap];
    }
}

/* The last of the folded samples counts too. */
static void start(void *self)
{
    struct samples *samples = self;
    note_sample(samples->budgets, &samples->consumer.ledger->totals.sample);
}

static void follow(void *self, const struct trace_event *event)
{
    note_sample(((struct samples *)self)->budgets, &event->as.sample);
}

static struct headline make_headline(const struct view *view)
{
    const uint64_t evicted = view->totals->sample_max.evicted_vram;
    return (struct headline){TONE_WARNING,
                             evicted ? "Evicted" : NULL,
                             phrase("%s", show_bytes(evicted).text),
                             {"of VRAM at the worst sample"}};
}

static void write_section(const struct view *view, struct document *document)
{
    const struct trace_sample *most = &view->totals->sample_max;
    if (!view->totals->sample.present)
        return;
    document_heading(document, "Sampled from the driver, for the whole process");
    struct table table = {{{"Heap"},
                           {"Highest usage", COLUMN_FIGURE},
                           {"Lowest budget", COLUMN_FIGURE},
                           {"Samples over budget", COLUMN_FIGURE, true}}};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        const struct heap_budget *budget = &((const struct samples *)view->data)->budgets[heap];
        if (budget->samples)
            TABLE_ADD(&table, budget->samples_over ? TONE_BAD : TONE_PLAIN, trace_heap_name(heap),
                      show_bytes(sample_usage(most, heap)).text, show_bytes(budget->lowest).text,
                      phrase("%s of %s", show_count(budget->samples_over).text,
                             show_count(budget->samples).text)
                          .text);
    }
    document_table(document, &table);
    if (most->present & TRACE_SAMPLE_RESIDENT)
        document_line(document, TONE_PLAIN, "Resident at most: %s in VRAM, %s in GTT.",
                      show_bytes(most->resident_vram).text, show_bytes(most->resident_gtt).text);
    if (most->present & TRACE_SAMPLE_EVICTED)
        document_line(document, most->evicted_vram ? TONE_WARNING : TONE_PLAIN,
                      "Evicted from VRAM at most: %s.", show_bytes(most->evicted_vram).text);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct trace_sample *most = &view->totals->sample_max;
    json_object *sampled = json_add_object(capture, "sampled");
    json_object *heaps = json_add_object(sampled, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        const struct heap_budget *budget = &((const struct samples *)view->data)->budgets[heap];
        if (!budget->samples)
            continue;
        json_object *object = json_add_object(heaps, trace_heap_name(heap));
        json_put_number(object, "highest_usage_bytes", sample_usage(most, heap));
        json_put_number(object, "lowest_budget_bytes", budget->lowest);
        json_put_number(object, "samples", budget->samples);
        json_put_number(object, "samples_over_budget", budget->samples_over);
    }
    if (most->present & TRACE_SAMPLE_RESIDENT) {
        json_put_number(sampled, "resident_vram_bytes", most->resident_vram);
        json_put_number(sampled, "resident_gtt_bytes", most->resident_gtt);
    }
    if (most->present & TRACE_SAMPLE_EVICTED)
        json_put_number(sampled, "evicted_vram_bytes", most->evicted_vram);
}

const struct finding samples_finding = {
    .consumer = {.start = start, .after = follow, .events = TRACE_EVENT_BIT(SAMPLE)},
    .data_size = sizeof(struct samples),
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
};
