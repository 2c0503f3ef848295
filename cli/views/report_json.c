/* The report as JSON. A field that has been released is never renamed or removed. */
#include <stdlib.h>

#include "cli/views/json.h"
#include "cli/views/report.h"

static const char *const plurals[] = {[TRACE_KIND_ALLOCATION] = "allocations",
                                      [TRACE_KIND_BUFFER] = "buffers",
                                      [TRACE_KIND_IMAGE] = "images"};

static json_object *add_kinds(json_object *parent, const char *key,
                              const struct trace_tally *by_kind)
{
    json_object *object = json_add_object(parent, key);
    for (enum trace_kind kind = 0; kind <= TRACE_KIND_IMAGE; kind++)
        json_put_tally(object, plurals[kind], by_kind[kind]);
    return object;
}

static void set_occupancy(json_object *object, const struct occupancy *occupancy)
{
    json_put_number(object, "used_bytes", occupancy->used);
    json_put_number(object, "slack_bytes", occupancy->size - occupancy->used);
    json_put_number(object, "aliased_bytes", occupancy->aliased);
    json_put_number(object, "gaps", occupancy->gaps);
    json_put_ratio(object, "fragmentation", occupancy_fragmentation(occupancy));
}

static void set_image(json_object *object, const struct item *item)
{
    const struct trace_create_image *image = &item->as.create_image;
    json_put_text(object, "format", item_format(item));
    json_put_number(object, "width", image->width);
    json_put_number(object, "height", image->height);
    json_put_number(object, "depth", image->depth);
    json_put_number(object, "layers", image->layers);
    json_put_number(object, "mips", image->mips);
    json_put_number(object, "samples", image->samples);
    json_put_number(object, "usage", image->usage);
}

static void set_memory(json_object *object, const struct item *item)
{
    json_put_number(object, "memory_type", item->as.create_memory.memory_type);
    json_put_number(object, "resources", item->layout->count);
    set_occupancy(object, &item->layout->occupancy);
    json_put_number(object, "largest_gap_bytes", item->layout->occupancy.largest_gap);
}

static void put_item(json_object *parent, const char *key, const struct item *item)
{
    json_object *object = json_add_object(parent, key);
    json_put_number(object, "id", item->id);
    json_put_text(object, "kind", item_kind_name(item));
    json_put_text(object, "name", item->name);
    json_put_text(object, "site", item->stack->site);
    json_put_number(object, "bytes", item->bytes);
    json_put_number(object, "size", item->as.created.size);
    json_put_text(object, "heap", trace_heap_name(item->heap));
    json_put_number(object, "time_ns", item->time);
    json_put_number(object, "frame", item->frame);
    json_put_number(object, "thread", item->thread);
    json_put_number(object, "device", item->device);

    json_object *flags = json_add_array(object, "flags");
    for (const struct flag_name *flag = item_flag_names; flag->name; flag++) {
        if (item_has(item, flag->flag))
            json_put_text(flags, NULL, flag->name);
    }
    if (item->as.created.address)
        json_put_hex(object, "address", item->as.created.address);
    else if (item->memory && item->memory->as.created.address)
        json_put_hex(object, "address", item->memory->as.created.address + item->offset);
    if (item->memory) {
        json_put_number(object, "memory", item->memory->id);
        json_put_number(object, "offset", item->offset);
    }
    if (item->layout)
        set_memory(object, item);
    else if (item_is_image(item))
        set_image(object, item);
    else if (item_kind(item) == TRACE_KIND_BUFFER)
        json_put_number(object, "usage", item->as.create_buffer.usage);
}

static void put_items(json_object *parent, const char *key, const struct state *state,
                      item_filter *filter, size_t top)
{
    struct item_list list = state_largest(state, filter, NULL, top);
    json_object *object = json_add_object(parent, key);
    json_put_number(object, "count", list.all.count);
    json_put_number(object, "bytes", list.all.bytes);
    json_object *largest = json_add_array(object, "largest");
    for (size_t i = 0; i < list.count; i++)
        put_item(largest, NULL, list.at[i]);
    free(list.at);
}

static json_object *add_origin(json_object *array, const struct item *example,
                               struct trace_tally tally)
{
    json_object *object = json_add_object(array, NULL);
    json_put_text(object, "kind", item_kind_name(example));
    json_put_number(object, "count", tally.count);
    json_put_number(object, "bytes", tally.bytes);
    put_item(object, "example", example);
    json_set_stack(object, example->stack);
    return object;
}

static void put_origins(json_object *parent, const char *key, const struct state *state,
                        item_filter *filter, size_t top)
{
    struct groups groups = groups_find(state, GROUP_BY_ORIGIN, filter, NULL, top);
    json_object *array = json_add_array(parent, key);
    for (size_t i = 0; i < groups.count; i++)
        add_origin(array, groups.at[i].largest, group_tally(&groups.at[i]));
    free(groups.at);
}

static void put_groups(json_object *parent, const struct state *state, size_t top)
{
    json_object *all = json_add_object(parent, "groups");
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        struct groups groups = groups_find(state, by, item_is_live, NULL, top);
        json_object *object = json_add_object(all, grouping_name(by));
        json_put_number(object, "count", groups.count + groups.omitted);
        json_object *largest = json_add_array(object, "largest");
        for (size_t i = 0; i < groups.count; i++) {
            json_object *group = json_add_object(largest, NULL);
            json_put_text(group, "key", groups.at[i].key);
            json_put_tally(group, "allocations", groups.at[i].allocations);
            json_put_tally(group, "resources", groups.at[i].resources);
        }
        free(groups.at);
    }
}

static bool heap_is_listed(const struct trace_totals *totals, enum trace_heap heap)
{
    return heap != TRACE_HEAP_NONE || totals->heap_created[heap].count;
}

static void put_moment(json_object *parent, const struct analysis *analysis, size_t top)
{
    const struct state *state = analysis->at;
    json_object *at = json_add_object(parent, "at");
    json_set_moment(at, analysis);
    set_occupancy(at, &state->occupancy);
    add_kinds(at, "live", state->totals.live);
    json_put_tally(at, "imported", state->imported);
    json_put_tally(at, "swapchain_memory", state->totals.live[TRACE_KIND_SWAPCHAIN_MEMORY]);
    json_put_tally(at, "driver_memory", state->totals.live[TRACE_KIND_DRIVER_MEMORY]);

    json_object *heaps = json_add_object(at, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        if (!heap_is_listed(analysis_totals(analysis), heap))
            continue;
        json_object *object = json_add_object(heaps, trace_heap_name(heap));
        json_put_tally(object, "allocations", state->totals.heap_live[heap]);
        set_occupancy(object, &state->heaps[heap]);
    }
    put_items(at, "allocations", state, item_is_live_allocation, top);
    put_items(at, "resources", state, item_is_live_resource, top);
    put_items(at, "unbound", state, item_is_unbound, top);
    put_items(at, "others", state, item_is_live_apart, top);
    put_groups(at, state, top);
}

static void put_extent(json_object *entry, const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    json_put_text(entry, "loss",
                  analysis_is_complete(analysis)
                      ? NULL
                      : trace_loss_explanation(analysis->capture->extent.loss));
    json_put_text(entry, "producer", analysis_is_foreign(analysis) ? "other" : "vkrmv");
    json_put_bool(entry, "stacks", analysis_has_stacks(analysis));
    if (analysis_is_folded(analysis))
        json_set_place(json_add_object(entry, "folded"), &analysis->start);
    else
        json_put_null(entry, "folded");
    json_put_number(entry, "duration_ns", analysis_duration(analysis));
    json_put_number(entry, "events", totals->now.position);
    json_put_number(entry, "frames", totals->now.frame);
    json_put_number(entry, "submits", totals->submits);
    json_put_number(entry, "devices", totals->devices);
    json_put_number(entry, "devices_destroyed", totals->devices_destroyed);
}

static void put_totals(json_object *entry, const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    json_put_number(entry, "peak_bytes", totals->peak_bytes);
    json_object *peak = json_add_object(entry, "peak");
    json_set_place(peak, &totals->peak);
    json_put_number(peak, "bound_bytes", totals->peak_bound);
    json_put_number(entry, "most_allocations", totals->most_allocations);

    add_kinds(entry, "created", totals->created);
    add_kinds(entry, "leaked", totals->leaked);
    add_kinds(entry, "live", totals->live);
    json_put_number(entry, "leaked_bytes", analysis_leaked_bytes(analysis));
    json_put_number(entry, "live_bytes", analysis_live_bytes(analysis));
    json_put_tally(entry, "imported", totals->imported);
    json_object *never_bound = json_add_object(entry, "never_bound");
    for (enum trace_kind kind = TRACE_KIND_BUFFER; kind <= TRACE_KIND_IMAGE; kind++)
        json_put_tally(never_bound, plurals[kind], analysis_never_bound(analysis, kind));

    json_object *heaps = json_add_object(entry, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        if (!heap_is_listed(totals, heap))
            continue;
        json_object *object = json_add_object(heaps, trace_heap_name(heap));
        json_put_number(object, "peak_bytes", totals->heap_peak[heap]);
        json_put_tally(object, "created", totals->heap_created[heap]);
        json_put_tally(object, "live", totals->heap_live[heap]);
    }

    json_object *others = json_add_object(entry, "other_kinds");
    for (enum trace_kind kind = TRACE_KIND_IMAGE + 1; kind < TRACE_KIND_COUNT; kind++) {
        if (!totals->created[kind].count)
            continue;
        json_object *object = json_add_object(others, trace_kind_name(kind));
        json_put_tally(object, "created", totals->created[kind]);
        json_put_tally(object, "leaked", totals->leaked[kind]);
        json_put_tally(object, "live", totals->live[kind]);
    }
}

static void put_growth(json_object *entry, const struct analysis *analysis, size_t top)
{
    const struct growth *growth = &analysis->growth;
    if (!growth->known) {
        json_put_null(entry, "growth");
        return;
    }
    json_object *object = json_add_object(entry, "growth");
    json_put_text(object, "per", growth->unit);
    json_put_number(object, "steps", growth->steps);
    json_put_number(object, "bytes", growth->rate);
    json_put_number(object, "allocated_bytes", growth->rates[GROWTH_ALLOCATED]);
    json_put_number(object, "bound_bytes", growth->rates[GROWTH_BOUND]);
    json_object *origins = json_add_array(object, "origins");
    for (size_t i = 0; i < analysis->growing.count && i < top; i++) {
        const struct change *change = &analysis->growing.at[i];
        json_put_number(add_origin(origins, change->new_item, change->new), "growth_bytes",
                        growth_share(growth, change_bytes(change)));
    }
}

static void put_churn(json_object *entry, const struct churn *churn, size_t top)
{
    json_object *sites = json_add_array(add_kinds(entry, "churn", churn->kinds), "sites");
    for (size_t i = 0; i < churn->site_count && i < top; i++) {
        json_object *site = json_add_object(sites, NULL);
        json_put_text(site, "kind", trace_kind_name(churn->sites[i].kind));
        json_put_number(site, "count", churn->sites[i].tally.count);
        json_put_number(site, "bytes", churn->sites[i].tally.bytes);
        json_set_stack(site, churn->sites[i].stack);
    }
}

static void put_failures(json_object *entry, const struct analysis *analysis, size_t top)
{
    const struct trace_ledger *ledger = analysis->ledger;
    json_object *failures = json_add_object(entry, "failures");
    json_put_number(failures, "count", ledger->totals.failures);
    json_object *first = json_add_array(failures, "first");
    for (size_t i = 0; i < ledger->failure_count && i < top; i++) {
        const struct trace_failed_allocation *failure = ledger->failures[i];
        json_object *object = json_add_object(first, NULL);
        json_set_place(object, &failure->place);
        json_put_number(object, "bytes", failure->request.size);
        json_put_text(object, "heap", trace_heap_name(failure->request.heap));
        json_put_number(object, "memory_type", failure->request.memory_type);
        json_put_signed(object, "result", failure->request.result);
        json_put_text(object, "result_name", failure_result_name(failure->request.result));
        json_put_number(object, "allocated_bytes", failure->allocated);
        json_set_stack(object, analysis_failure_stack(analysis, failure));
        if (failure == analysis->failure)
            put_origins(object, "live_origins", analysis->at_failure, item_is_live, top);
    }
}

static void put_samples(json_object *entry, const struct analysis *analysis)
{
    const struct trace_sample *most = &analysis_totals(analysis)->sample_max;
    json_object *sampled = json_add_object(entry, "sampled");
    json_object *heaps = json_add_object(sampled, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        const struct heap_budget *budget = &analysis->budgets[heap];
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

static void put_snapshots(json_object *entry, const struct analysis *analysis)
{
    json_object *array = json_add_array(entry, "snapshots");
    for (size_t i = 0; i < analysis->ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = analysis->ledger->snapshots[i];
        json_object *object = json_add_object(array, NULL);
        json_put_text(object, "name", snapshot->name);
        json_put_text(object, "trigger", trace_trigger_name(snapshot->trigger));
        json_set_place(object, &snapshot->place);
        json_put_bool(object, "folded", snapshot->place.position < analysis->start.position);
    }
}

void report_json(FILE *stream, const struct analysis *analyses, size_t count, size_t top)
{
    json_object *document = json_begin(), *captures = json_add_array(document, "captures");
    for (const struct analysis *analysis = analyses; analysis < analyses + count; analysis++) {
        json_object *entry = json_add_object(captures, NULL);
        json_set_identity(entry, analysis);
        put_extent(entry, analysis);
        put_totals(entry, analysis);
        put_origins(entry, "leaked_origins", analysis->end, item_is_leaked, top);
        put_origins(entry, "live_origins", analysis->end, item_is_live, top);
        put_growth(entry, analysis, top);
        put_churn(entry, &analysis->churn, top);
        put_failures(entry, analysis, top);
        put_samples(entry, analysis);
        put_snapshots(entry, analysis);
        put_moment(entry, analysis, top);
        json_put_texts(entry, "notes", analysis->notes, analysis->note_count);
    }
    json_finish(stream, document);
}
