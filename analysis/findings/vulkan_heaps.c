/* How full each of the GPU's own heaps is, and whether one holds more than its size. */
#include <vulkan/vulkan_core.h>

#include "analysis/findings/report.h"

static uint64_t excess_of(const struct trace_heap_totals *heap)
{
    return heap->peak_backed > heap->is.size ? heap->peak_backed - heap->is.size : 0;
}

static const struct trace_heap_totals *worst_heap(const struct view *view)
{
    const struct trace_heap_totals *worst = view->analysis->ledger->memory.heaps;
    trace_foreach_heap (heap, view->analysis->ledger)
        worst = excess_of(heap) > excess_of(worst) ? heap : worst;
    return worst;
}

static struct headline make_headline(const struct view *view)
{
    static const char *const limits[] = {"peak-local", "peak-invisible", "peak-system"};
    const struct trace_heap_totals *heap = worst_heap(view);
    if (!excess_of(heap))
        return (struct headline){0};
    const struct figure excess = show_bytes(excess_of(heap));
    return (struct headline){TONE_BAD,
                             "Over size",
                             phrase("%s", excess.text),
                             phrase("%s has %s, and %s was allocated in it", heap_title(heap).text,
                                    show_bytes(heap->is.size).text,
                                    show_bytes(heap->peak_backed).text),
                             phrase("%s over a heap's size", excess.text),
                             .limit = limits[heap->is.heap]};
}

static void write_section(const struct view *view, struct document *document)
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
        const struct trace_tally live = view->at->memory.heaps[index].live;
        TABLE_ADD(&table, excess_of(heap) ? TONE_BAD : TONE_PLAIN,
                  phrase("%u %s", index, trace_heap_name(heap->is.heap)).text,
                  show_bytes(live.bytes).text, show_count(live.count).text,
                  show_bytes(view->at->vulkan_heaps[index].used).text, show_bytes(heap->peak).text,
                  show_bytes(heap->is.size).text, percent(live.bytes, heap->is.size).text,
                  table_bar(live.bytes, heap->is.size).text);
    }
    if (table.count)
        document_heading(document, "Heaps at %s", view->moment);
    document_table(document, &table);
}

static void set_heap(json_object *object, const struct trace_heap_totals *heap)
{
    json_put_number(object, "index", heap->is.index);
    json_put_number(object, "size", heap->is.size);
    json_put_bool(object, "device_local", heap->is.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
    json_put_text(object, "heap", trace_heap_name(heap->is.heap));
    json_put_number(object, "peak_bytes", heap->peak);
    json_put_number(object, "over_size_bytes", excess_of(heap));
    json_put_number(object, "failures", heap->failures);
    if (heap->failures)
        json_put_number(object, "most_bytes_at_failure", heap->most_at_failure);
    if (!heap->samples) {
        json_put_null(object, "sampled");
        return;
    }
    json_object *sampled = json_add_object(object, "sampled");
    json_put_number(sampled, "highest_usage_bytes", heap->highest_usage);
    json_put_number(sampled, "lowest_budget_bytes", heap->lowest_budget);
    json_put_number(sampled, "samples", heap->samples);
    json_put_number(sampled, "samples_over_budget", heap->samples_over);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    if (!view->analysis->ledger->memory.heap_count) {
        json_put_null(capture, "vulkan_heaps");
        json_put_null(at, "vulkan_heaps");
        return;
    }
    json_object *of_run = json_add_array(capture, "vulkan_heaps"),
                *of_moment = json_add_array(at, "vulkan_heaps");
    trace_foreach_heap (heap, view->analysis->ledger) {
        set_heap(json_add_object(of_run, NULL), heap);
        json_object *object = json_add_object(of_moment, NULL);
        json_put_tally(object, "allocations", view->at->memory.heaps[heap->is.index].live);
        json_set_occupancy(object, &view->at->vulkan_heaps[heap->is.index]);
    }
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct trace_memory *before = &old->analysis->ledger->memory,
                              *after = &new->analysis->ledger->memory;
    /* Where a heap is one of RMV's, heaps.c has its row. */
    trace_foreach_heap (heap, new->analysis->ledger) {
        const size_t i = heap->is.index;
        if (!trace_heap_is_alone(new->analysis->ledger, heap) &&
            before->heaps[i].is.size == heap->is.size)
            TOTALS_ADD(totals, phrase("In %s", heap_title(heap).text),
                       old->at->vulkan_heaps[i].size, new->at->vulkan_heaps[i].size);
    }
    TOTALS_ADD(totals, {"Over a heap's size"}, excess_of(worst_heap(old)),
               excess_of(worst_heap(new)), .of_the_run = true, .key = "over_size_bytes",
               .unknown = {!before->heap_count, !after->heap_count});
}

const struct finding vulkan_heaps_finding = {
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
};
