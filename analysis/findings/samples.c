/* What the driver said of the whole process: budgets, usage, residency and eviction. */
#include "analysis/findings/report.h"

struct samples {
    struct trace_consumer consumer;
    struct heap_budget {
        uint64_t samples, samples_over; /* The second: those with more usage than budget. */
        uint64_t lowest, most_over;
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
        const uint64_t usage = sample_usage(sample, heap);
        budgets[heap].samples_over += usage > limits[heap];
        if (usage > limits[heap] && usage - limits[heap] > budgets[heap].most_over)
            budgets[heap].most_over = usage - limits[heap];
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

/* The samples of Vulkan's heaps; of a capture that lacks them, those of RMV's. */
struct sampled_heaps {
    size_t count;
    struct sampled_heap {
        struct phrase label, title; /* For a table, and for a sentence. */
        uint64_t highest_usage;
        struct heap_budget budget;
    } at[TRACE_MAX_VULKAN_HEAPS];
    struct sampled_heap worst; /* The furthest over its budget, or zeros. */
};

static void add_heap(struct sampled_heaps *heaps, struct sampled_heap heap)
{
    if (heap.budget.samples)
        heaps->at[heaps->count++] = heap;
    if (heap.budget.most_over > heaps->worst.budget.most_over)
        heaps->worst = heap;
}

static struct sampled_heaps sampled_heaps(const struct view *view)
{
    const struct trace_ledger *ledger = view->analysis->ledger;
    struct sampled_heaps heaps = {0};
    trace_foreach_heap (heap, ledger)
        add_heap(&heaps,
                 (struct sampled_heap){
                     phrase("%u %s", (unsigned)heap->is.index, trace_heap_name(heap->is.heap)),
                     heap_title(heap),
                     heap->highest_usage,
                     {heap->samples, heap->samples_over, heap->lowest_budget, heap->most_over}});
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE && !ledger->memory.heap_count; heap++)
        add_heap(&heaps,
                 (struct sampled_heap){phrase("%s", trace_heap_name(heap)),
                                       phrase("the %s heap", trace_heap_name(heap)),
                                       sample_usage(&view->totals->sample_max, heap),
                                       ((const struct samples *)view->data)->budgets[heap]});
    return heaps;
}

static struct headline make_headline(const struct view *view)
{
    const struct sampled_heap worst = sampled_heaps(view).worst;
    const uint64_t evicted =
        analysis_is_of_apu(view->analysis) ? 0 : view->totals->sample_max.evicted_vram;
    if (!worst.budget.most_over)
        return (struct headline){TONE_WARNING,
                                 evicted ? "Evicted" : NULL,
                                 phrase("%s", show_bytes(evicted).text),
                                 {"of VRAM at the worst sample"}};

    const struct figure excess = show_bytes(worst.budget.most_over);
    struct phrase remark = phrase("in %s at the worst sample", worst.title.text);
    if (evicted)
        phrase_append(&remark,
                      phrase("and up to %s of VRAM evicted", show_bytes(evicted).text).text);
    return (struct headline){TONE_BAD, "Over budget", phrase("%s", excess.text), remark,
                             phrase("%s over the driver's budget", excess.text)};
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
    const struct sampled_heaps heaps = sampled_heaps(view);
    for (const struct sampled_heap *heap = heaps.at; heap < heaps.at + heaps.count; heap++)
        TABLE_ADD(&table, heap->budget.samples_over ? TONE_BAD : TONE_PLAIN, heap->label.text,
                  show_bytes(heap->highest_usage).text, show_bytes(heap->budget.lowest).text,
                  phrase("%s of %s", show_count(heap->budget.samples_over).text,
                         show_count(heap->budget.samples).text)
                      .text);
    document_table(document, &table);
    if (most->present & TRACE_SAMPLE_RESIDENT)
        document_line(document, TONE_PLAIN, "Resident at most: %s in VRAM, %s in GTT.",
                      show_bytes(most->resident_vram).text, show_bytes(most->resident_gtt).text);
    if (most->evicted_vram && analysis_is_of_apu(view->analysis))
        document_line(document, TONE_PLAIN,
                      "Up to %s of device-local memory was in GTT, as is meant on an APU.",
                      show_bytes(most->evicted_vram).text);
    else if (most->present & TRACE_SAMPLE_EVICTED && !analysis_is_of_apu(view->analysis))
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

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct sampled_heaps before = sampled_heaps(old), after = sampled_heaps(new);
    TOTALS_ADD(totals, {"Over the driver's budget"}, before.worst.budget.most_over,
               after.worst.budget.most_over, .of_the_run = true, .key = "over_budget_bytes",
               .unknown = {!before.count, !after.count});
}

const struct finding samples_finding = {
    .consumer = {.start = start, .after = follow, .events = TRACE_EVENT_BIT(SAMPLE)},
    .data_size = sizeof(struct samples),
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
};
