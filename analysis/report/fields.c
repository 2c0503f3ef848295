#include "analysis/report/fields.h"

#include <stdlib.h>

#include "analysis/report/culprits.h"

void json_put_tally(json_object *parent, const char *key, struct trace_tally tally)
{
    json_object *object = json_add_object(parent, key);
    json_put_number(object, "count", tally.count);
    json_put_number(object, "bytes", tally.bytes);
}

void json_set_place(json_object *object, const struct trace_place *place)
{
    json_put_number(object, "position", place->position);
    json_put_number(object, "time_ns", place->time);
    json_put_number(object, "frame", place->frame);
}

void json_set_moment(json_object *object, const struct analysis *analysis)
{
    struct trace_place place = analysis->at->totals.now;
    if (analysis->moment.kind == MOMENT_FRAME)
        place.frame--; /* The one that has just ended. */
    json_put_text(object, "moment", analysis->moment.text);
    json_put_text(object, "kind", moment_kind_name(analysis->moment.kind));
    json_set_place(object, &place);
    json_put_number(object, "allocated_bytes", analysis->at->occupancy.size);
    json_put_number(object, "bound_bytes", analysis->at->totals.bound);
}

void json_set_stack(json_object *object, const struct symbol_stack *stack)
{
    json_put_text(object, "site", stack->site);
    json_object *frames = json_add_array(object, "stack");
    for (size_t i = 0; i < stack->count; i++) {
        const struct symbol_frame *frame = &stack->frames[i];
        json_object *entry = json_add_object(frames, NULL);
        json_put_text(entry, "function", frame->function);
        json_put_text(entry, "file", frame->file);
        json_put_number(entry, "line", frame->line);
        json_put_text(entry, "module", frame->module);
        json_put_hex(entry, "offset", frame->offset);
        json_put_bool(entry, "inlined", frame->inlined);
        json_put_bool(entry, "allocator", i < stack->site_frame);
    }
}

void json_set_identity(json_object *object, const struct analysis *analysis)
{
    const struct trace_info *info = &analysis->capture->info;
    json_put_text(object, "file", analysis->path);
    json_put_text(object, "name", analysis->name);
    json_put_text(object, "label", *info->identity.label ? info->identity.label : NULL);

    json_object *process = json_add_object(object, "process");
    json_put_text(process, "name", info->process.name);
    json_put_number(process, "pid", info->process.pid);
    json_put_text(process, "path", info->process.path);
    json_put_text(process, "host", info->process.host);
    json_put_text(process, "application", analysis->ledger->application);
    if (info->process.rank >= 0 && !analysis_is_foreign(analysis))
        json_put_number(process, "rank", info->process.rank);
    else
        json_put_null(process, "rank");
    json_put_null(process, "command");
    json_object *command = info->identity.command_size ? json_add_array(process, "command") : NULL;
    for (const char *word = NULL; (word = trace_next_argument(info, word));)
        json_put_text(command, NULL, word);
    json_put_bool(process, "command_cut", info->identity.command_cut);

    json_object *gpu = json_add_object(object, "gpu");
    json_put_text(gpu, "name", info->gpu.name);
    json_put_text(gpu, "source", trace_gpu_source_name(info->gpu.source));
    json_put_text(gpu, "driver", info->gpu.driver);
    json_put_number(gpu, "index", info->gpu.index);
    json_put_number(gpu, "vendor_id", info->gpu.vendor_id);
    json_put_number(gpu, "device_id", info->gpu.device_id);
    json_put_number(gpu, "revision", info->gpu.revision);
    json_put_number(gpu, "family", info->gpu.family);
    json_object *heaps = json_add_object(gpu, "heaps");
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++)
        json_put_number(heaps, trace_heap_name(heap), info->gpu.heap_size[heap]);

    json_put_text(object, "addresses",
                  analysis_has_real_addresses(analysis) ? "driver" : "invented");
    json_put_text(object, "ended", trace_ending_name(analysis->capture->extent.ended));
    json_put_bool(object, "complete", analysis_is_complete(analysis));
}

json_object *json_add_kinds(json_object *parent, const char *key, const struct trace_tally *by_kind)
{
    json_object *object = json_add_object(parent, key);
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        json_put_tally(object, phrase("%ss", trace_kind_name(kind)).text, by_kind[kind]);
    return object;
}

void json_set_occupancy(json_object *object, const struct occupancy *occupancy)
{
    json_put_number(object, "used_bytes", occupancy->used);
    json_put_number(object, "slack_bytes", occupancy_slack(occupancy));
    json_put_number(object, "opaque_bytes", occupancy->opaque);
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
    json_set_occupancy(object, &item->layout->occupancy);
    json_put_number(object, "largest_gap_bytes", item->layout->occupancy.largest_gap);
}

static void set_use(json_object *object, const struct item_use *use)
{
    json_put_text(object, "state", item_use_state_name(use->state));
    json_put_bool(object, "read", use->how & TRACE_USE_READ);
    json_put_bool(object, "written", use->how & TRACE_USE_WRITTEN);
    if (use->state == USE_UNKNOWN) {
        json_put_text(object, "reason", trace_use_unknown_reason(use->unknown));
    } else if (use->state != USE_NOT_YET) {
        json_put_number(object, "last_frame", use->last_frame);
        json_put_number(object, "last_submit", use->last_submit);
    }
}

void json_put_item(json_object *parent, const char *key, const struct item *item)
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
    if (item->lazy)
        json_put_text(flags, NULL, "lazy");
    if (item->as.created.address)
        json_put_hex(object, "address", item->as.created.address);
    else if (item->memory && item->memory->as.created.address)
        json_put_hex(object, "address", item->memory->as.created.address + item->offset);
    if (item->memory) {
        json_put_number(object, "memory", item->memory->id);
        json_put_number(object, "offset", item->offset);
    }
    if (item->use.state)
        set_use(json_add_object(object, "use"), &item->use);
    if (item->layout)
        set_memory(object, item);
    else if (item_is_image(item))
        set_image(object, item);
    else if (item_kind(item) == TRACE_KIND_BUFFER)
        json_put_number(object, "usage", item->as.create_buffer.usage);
}

void json_put_items(json_object *parent, const char *key, const struct state *state,
                    item_filter *filter, size_t top)
{
    struct item_list list = state_largest(state, filter, NULL, top);
    json_object *object = json_add_object(parent, key);
    json_put_number(object, "count", list.all.count);
    json_put_number(object, "bytes", list.all.bytes);
    json_object *largest = json_add_array(object, "largest");
    for (size_t i = 0; i < list.count; i++)
        json_put_item(largest, NULL, list.at[i]);
    free(list.at);
}

json_object *json_add_origin(json_object *array, const struct item *example,
                             struct trace_tally tally)
{
    json_object *object = json_add_object(array, NULL);
    json_put_text(object, "kind", item_kind_name(example));
    json_put_number(object, "count", tally.count);
    json_put_number(object, "bytes", tally.bytes);
    json_put_item(object, "example", example);
    json_set_stack(object, example->stack);
    return object;
}

void json_put_groups(json_object *parent, const char *key, struct groups groups)
{
    json_object *array = json_add_array(parent, key);
    for (size_t i = 0; i < groups.count; i++)
        json_add_origin(array, groups.at[i].largest, group_tally(&groups.at[i]));
    free(groups.at);
}

void json_put_origins(json_object *parent, const char *key, const struct state *state,
                      item_filter *filter, size_t top)
{
    json_put_groups(parent, key, origins_of(state, filter, top));
}
