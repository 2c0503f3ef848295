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

static void prepare(void *data, struct analysis *analysis)
{
    struct samples *samples = data;
    samples->consumer =
        (struct trace_consumer){.start = start, .after = follow, .events = TRACE_EVENT_BIT(SAMPLE)};
    analysis_attach(analysis, &samples->consumer);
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
                     phrase("%u %s", (unsigned)heap->is.index, heap_word(heap->is.heap)),
                     heap_title(heap),
                     heap->highest_usage,
                     {heap->samples, heap->samples_over, heap->lowest_budget, heap->most_over}});
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE && !ledger->memory.heap_count; heap++)
        add_heap(&heaps,
                 (struct sampled_heap){phrase("%s", heap_word(heap)), phrase("%s", heap_word(heap)),
                                       sample_usage(&view->totals->sample_max, heap),
                                       ((const struct samples *)view->data)->budgets[heap]});
    return heaps;
}

static void measure_over_budget(const struct view *view, struct figure *figure)
{
    const struct sampled_heaps heaps = sampled_heaps(view);
    figure->value = heaps.worst.budget.most_over;
    if (!heaps.count)
        figure_at_least(figure, "the driver's budget was not sampled");
    if (figure->value)
        figure_announce(figure, TONE_BAD, "in %s at the worst sample", heaps.worst.title.text);
}

static void measure_evicted(const struct view *view, struct figure *figure)
{
    figure->value = view->totals->sample_max.evicted_vram;
    if (!(view->totals->sample_max.present & TRACE_SAMPLE_EVICTED))
        figure_at_least(figure, "the kernel did not say what it had evicted");
    if (figure->value && !analysis_is_of_apu(view->analysis))
        figure_announce(figure, TONE_WARNING, "of VRAM at the worst sample");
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

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct trace_sample *most = &view->totals->sample_max;
    struct fact *sampled = fact_record(capture, "sampled");
    struct fact *heaps = fact_record(sampled, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        const struct heap_budget *budget = &((const struct samples *)view->data)->budgets[heap];
        if (!budget->samples)
            continue;
        struct fact *record = fact_record(heaps, trace_heap_name(heap));
        fact_number(record, "highest_usage_bytes", sample_usage(most, heap));
        fact_number(record, "lowest_budget_bytes", budget->lowest);
        fact_number(record, "samples", budget->samples);
        fact_number(record, "samples_over_budget", budget->samples_over);
    }
    if (most->present & TRACE_SAMPLE_RESIDENT) {
        fact_number(sampled, "resident_vram_bytes", most->resident_vram);
        fact_number(sampled, "resident_gtt_bytes", most->resident_gtt);
    }
    if (most->present & TRACE_SAMPLE_EVICTED)
        fact_number(sampled, "evicted_vram_bytes", most->evicted_vram);
}

static const struct figure_type figures[] = {
    {"over-budget", "Over budget", NULL, AMOUNT_SIZE, FIGURE_FAULT | FIGURE_COMPARED,
     measure_over_budget, .noun = "over the driver's budget"},
    {"evicted", "Evicted", NULL, AMOUNT_SIZE, 0, measure_evicted},
    {0},
};

static const struct section sections[] = {
    {"samples", 120, SECTION_DETAIL, write_section},
    {0},
};

const struct finding samples_finding = {
    .prepare = prepare,
    .data_size = sizeof(struct samples),
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
};
