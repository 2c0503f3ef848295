/* What is allocated in each of RMV's three heaps. vulkan_heaps.c says how full the GPU's are. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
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
        const struct occupancy *occupancy = &view->at->heaps[heap];
        uint64_t size = analysis_heap_size(view->analysis, heap);
        if (size || view->totals->heap_peak[heap])
            TABLE_ADD(&table, TONE_PLAIN, trace_heap_name(heap), show_bytes(occupancy->size).text,
                      show_count(view->at->totals.heap_live[heap].count).text,
                      show_bytes(occupancy->used).text,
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

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_object *of_run = json_add_object(capture, "heaps"),
                *of_moment = json_add_object(at, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        if (heap == TRACE_HEAP_NONE && !view->totals->heap_created[heap].count)
            continue;
        json_object *object = json_add_object(of_run, trace_heap_name(heap));
        json_put_number(object, "peak_bytes", view->totals->heap_peak[heap]);
        json_put_tally(object, "created", view->totals->heap_created[heap]);
        json_put_tally(object, "live", view->totals->heap_live[heap]);

        object = json_add_object(of_moment, trace_heap_name(heap));
        json_put_tally(object, "allocations", view->at->totals.heap_live[heap]);
        json_set_occupancy(object, &view->at->heaps[heap]);
    }
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        const uint64_t before = old->at->heaps[heap].size, after = new->at->heaps[heap].size;
        if (before != old->at->occupancy.size || after != new->at->occupancy.size)
            TOTALS_ADD(totals, phrase("In the %s heap", trace_heap_name(heap)), before, after);
    }
    TOTALS_ADD(totals, {"Used"}, old->at->occupancy.used, new->at->occupancy.used,
               .key = "used_bytes");
}

static const struct limit_type limits[TRACE_HEAP_NONE + 1];

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct measurement *measurement = self;
    const struct trace_ledger *ledger = measurement->consumer.ledger;
    const size_t heap = measurement->type - limits;
    if (change == TRACE_CHANGE_CREATED)
        peak_raise(&measurement->seen, ledger->totals.heap_live[heap].bytes, ledger);
}

static void measure(struct measurement *measurement)
{
    static const enum trace_heap heaps[] = {TRACE_HEAP_LOCAL, TRACE_HEAP_INVISIBLE,
                                            TRACE_HEAP_SYSTEM};
    const struct analysis *analysis = measurement->analysis;
    const enum trace_heap *heap = measurement->scope.heap = &heaps[measurement->type - limits];
    const uint64_t value = measurement->value = analysis_totals(analysis)->heap_peak[*heap];

    /* The overall peak serves if it is the heap's too, or if the heap's has been folded. */
    if (value < analysis_totals(analysis)->peak_bytes && value == measurement->seen.value)
        measurement->position = measurement->seen.position;
    if (!value && !analysis_heap_size(analysis, *heap))
        measurement_unknown(measurement, "%s has no %s heap", analysis->capture->info.gpu.name,
                            trace_heap_name(*heap));
}

static const struct limit_type limits[TRACE_HEAP_NONE + 1] = {
    [TRACE_HEAP_LOCAL] = {"peak-local", "The same in CPU-visible device memory", AMOUNT_SIZE,
                          LIMIT_PART, measure, follow},
    [TRACE_HEAP_INVISIBLE] = {"peak-invisible", "The same in other device memory", AMOUNT_SIZE,
                              LIMIT_PART, measure, follow},
    [TRACE_HEAP_SYSTEM] = {"peak-system", "The same in system memory", AMOUNT_SIZE, LIMIT_PART,
                           measure, follow},
};

const struct finding heaps_finding = {
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
