/* How full the heaps are. The GPU has Vulkan's heaps, and each of those counts in one of RMV's
 * three, which limits and older captures go by. */
#include <vulkan/vulkan_core.h>

#include "analysis/findings/report.h"
#include "analysis/model/provenance.h"
#include "analysis/report/noise.h"
#include "base/containers/arithmetic.h"

/* A heap in which allocations fail counts as full from this share on. It is less than all of it, as
 * the driver, other processes and the request itself need room too. */
#define FULL_PERCENT 75

/* ---- Figures -------------------------------------------------------------------------------- */

static void measure_peak(const struct view *view, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    const enum trace_heap heap = figure->type->variant;
    const struct peak seen = analysis->trends->heap_peaks[heap];
    figure->value = view->totals->heap_peak[heap];

    /* The overall peak serves if it is the heap's too, or if the heap's has been folded. */
    if (figure->value < view->totals->peak_bytes && figure->value == seen.value)
        figure->position = seen.position;
    if (!figure->value && !analysis_heap_size(analysis, heap))
        figure_at_least(figure, "%s has no %s heap", analysis->capture->info.gpu.name,
                        trace_heap_name(heap));
}

static void explain_peak(const struct view *view, const struct figure *figure,
                         struct document *document)
{
    const enum trace_heap heap = figure->type->variant;
    explain_scope(view, figure, figure->state,
                  (struct scope){is_allocation_or_resource, .heap = &heap}, view->depth / 2,
                  document);
}

static uint64_t excess_of(const struct trace_heap_totals *heap)
{
    return excess_over(heap->peak_backed, heap->is.size);
}

static void require_vulkan_heaps(const struct view *view, struct figure *figure)
{
    if (!view->analysis->ledger->memory.heap_count)
        figure_at_least(figure, "the capture does not record Vulkan's heaps");
}

static void measure_over_size(const struct view *view, struct figure *figure)
{
    trace_foreach_heap (heap, view->analysis->ledger) {
        if (excess_of(heap) <= figure->value)
            continue;
        figure->value = excess_of(heap);
        figure_announce(figure, TONE_BAD, "%s has %s, and %s was allocated in it",
                        heap_title(heap).text, show_bytes(heap->is.size).text,
                        show_bytes(heap->peak_backed).text);
    }
    require_vulkan_heaps(view, figure);
}

static void measure_full(const struct view *view, struct figure *figure)
{
    uint64_t most_failures = 0;
    trace_foreach_heap (heap, view->analysis->ledger) {
        if (heap->failures <= most_failures ||
            heap->most_at_failure < heap->is.size / 100 * FULL_PERCENT)
            continue;
        most_failures = heap->failures;
        figure->value = heap->most_at_failure;
        figure_announce(figure, TONE_BAD, "allocated in %s, %s of its size, when %s failed",
                        heap_title(heap).text, percent(heap->most_at_failure, heap->is.size).text,
                        counted(heap->failures, "allocation").text);
    }
    require_vulkan_heaps(view, figure);
}

/* ---- Sections ------------------------------------------------------------------------------- */

static void write_vulkan_heaps(const struct view *view, struct document *document)
{
    struct table table = {{{"Heap"},
                           {"Allocated", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Used", COLUMN_FIGURE},
                           {"Own peak", COLUMN_FIGURE, true},
                           {"Heap size", COLUMN_FIGURE, true},
                           {"Full", COLUMN_FIGURE, true},
                           {"", COLUMN_BAR, true}}};
    trace_foreach_heap (heap, view->analysis->ledger) {
        const unsigned index = heap->is.index;
        const struct heap_state *now = &view->at->vulkan_heaps[index];
        const uint64_t bytes = now->allocations.bytes;
        TABLE_ADD(&table, excess_of(heap) ? TONE_BAD : TONE_PLAIN,
                  phrase("%u %s", index, heap_word(heap->is.heap)).text, show_bytes(bytes).text,
                  show_count(now->allocations.count).text, show_bytes(now->occupancy.used).text,
                  show_bytes(heap->peak).text, show_bytes(heap->is.size).text,
                  percent(bytes, heap->is.size).text, table_bar(bytes, heap->is.size).text);
    }
    if (table.count)
        document_heading(document, "Heaps at %s", view->moment);
    document_table(document, &table);
}

/* Only where they are not the same as Vulkan's. */
static void write_rmv_heaps(const struct view *view, struct document *document)
{
    const bool known = view->analysis->ledger->memory.heap_count;
    if (analysis_heaps_match_rmvs(view->analysis))
        return;
    struct table table = {{{"Heap"},
                           {"Allocated", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Used", COLUMN_FIGURE},
                           {"Own peak", COLUMN_FIGURE, true},
                           {"Size in RMV", COLUMN_FIGURE, true}}};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        const struct heap_state *now = &view->at->heaps[heap];
        const uint64_t size = analysis_heap_size(view->analysis, heap);
        if (size || view->totals->heap_peak[heap])
            TABLE_ADD(&table, TONE_PLAIN, trace_heap_name(heap),
                      show_bytes(now->allocations.bytes).text,
                      show_count(now->allocations.count).text, show_bytes(now->occupancy.used).text,
                      show_bytes(view->totals->heap_peak[heap]).text, bytes_or_blank(size).text);
    }
    if (!table.count)
        return;
    document_heading(document, "%s at %s", known ? "RMV's heaps" : "Heaps", view->moment);
    document_table(document, &table);
    if (!known)
        document_line(document, TONE_PLAIN,
                      "How full they are is unknown: the capture does not record Vulkan's heaps.");
}

/* ---- Facts ---------------------------------------------------------------------------------- */

static void add_heap_state(struct fact *parent, const char *key, const struct heap_state *heap)
{
    struct fact *record = fact_record(parent, key);
    fact_tally(record, "allocations", heap->allocations);
    fact_occupancy(record, NULL, heap->occupancy);
}

static void add_rmv_heaps(const struct view *view, struct fact *capture, struct fact *at)
{
    struct fact *of_run = fact_record(capture, "heaps"), *of_moment = fact_record(at, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        if (heap == TRACE_HEAP_NONE && !view->totals->heap_created[heap].count)
            continue;
        struct fact *record = fact_record(of_run, trace_heap_name(heap));
        fact_number(record, "peak_bytes", view->totals->heap_peak[heap]);
        fact_tally(record, "created", view->totals->heap_created[heap]);
        fact_tally(record, "live", view->totals->heap_live[heap]);
        add_heap_state(of_moment, trace_heap_name(heap), &view->at->heaps[heap]);
    }
}

static void add_vulkan_heap(struct fact *list, const struct trace_heap_totals *heap)
{
    struct fact *record = fact_record(list, NULL);
    fact_number(record, "index", heap->is.index);
    fact_number(record, "size", heap->is.size);
    fact_flag(record, "device_local", heap->is.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
    fact_text(record, "heap", trace_heap_name(heap->is.heap));
    fact_number(record, "peak_bytes", heap->peak);
    fact_number(record, "over_size_bytes", excess_of(heap));
    fact_number(record, "failures", heap->failures);
    if (heap->failures)
        fact_number(record, "most_bytes_at_failure", heap->most_at_failure);
    if (!heap->samples) {
        fact_nothing(record, "sampled");
        return;
    }
    struct fact *sampled = fact_record(record, "sampled");
    fact_number(sampled, "highest_usage_bytes", heap->highest_usage);
    fact_number(sampled, "lowest_budget_bytes", heap->lowest_budget);
    fact_number(sampled, "samples", heap->samples);
    fact_number(sampled, "samples_over_budget", heap->samples_over);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    add_rmv_heaps(view, capture, at);
    if (!view->analysis->ledger->memory.heap_count) {
        fact_nothing(capture, "vulkan_heaps");
        fact_nothing(at, "vulkan_heaps");
        return;
    }
    struct fact *of_run = fact_list(capture, "vulkan_heaps");
    struct fact *of_moment = fact_list(at, "vulkan_heaps");
    trace_foreach_heap (heap, view->analysis->ledger) {
        add_vulkan_heap(of_run, heap);
        add_heap_state(of_moment, NULL, &view->at->vulkan_heaps[heap->is.index]);
    }
}

static const struct figure_type figures[] = {
    {"peak-local", "Peak of the local heap", "The peak in VRAM that the CPU can see", AMOUNT_SIZE,
     FIGURE_PART | FIGURE_TOTAL | FIGURE_AT_A_PEAK, measure_peak, explain_peak,
     assess_allocated_bytes, .variant = TRACE_HEAP_LOCAL},
    {"peak-invisible", "Peak of the invisible heap", "The peak in the rest of VRAM", AMOUNT_SIZE,
     FIGURE_PART | FIGURE_TOTAL | FIGURE_AT_A_PEAK, measure_peak, explain_peak,
     assess_allocated_bytes, .variant = TRACE_HEAP_INVISIBLE},
    {"peak-system", "Peak of the system heap", "The peak in system memory", AMOUNT_SIZE,
     FIGURE_PART | FIGURE_TOTAL | FIGURE_AT_A_PEAK, measure_peak, explain_peak,
     assess_allocated_bytes, .variant = TRACE_HEAP_SYSTEM},
    {"over-size", "Over size", NULL, AMOUNT_SIZE, FIGURE_FAULT | FIGURE_COMPARED, measure_over_size,
     .noun = "over a heap's size"},
    {"full-heap", "Heap full", NULL, AMOUNT_SIZE, 0, measure_full, .companion = "failures"},
    {0},
};

static const struct section sections[] = {
    {"heaps", 48, SECTION_LISTING, write_vulkan_heaps},
    {"rmv-heaps", 50, SECTION_LISTING, write_rmv_heaps},
    {0},
};

const struct finding heaps_finding = {
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
};
