#include "cli/views/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/util/memory.h"
#include "trace/util/text.h"

#define REPLACEMENT_SIZE 3 /* Of U+FFFD. */

static json_object *attach(json_object *parent, const char *key, json_object *value)
{
    int failed =
        key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value);
    must(failed ? NULL : parent);
    return value;
}

void json_put_null(json_object *parent, const char *key)
{
    attach(parent, key, NULL);
}

void json_put_bool(json_object *parent, const char *key, bool value)
{
    attach(parent, key, must(json_object_new_boolean(value)));
}

void json_put_number(json_object *parent, const char *key, uint64_t value)
{
    attach(parent, key, must(json_object_new_uint64(value)));
}

void json_put_signed(json_object *parent, const char *key, int64_t value)
{
    attach(parent, key, must(json_object_new_int64(value)));
}

void json_put_ratio(json_object *parent, const char *key, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.4f", value);
    attach(parent, key, must(json_object_new_double_s(value, text)));
}

void json_put_hex(json_object *parent, const char *key, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "0x%" PRIx64, value);
    json_put_text(parent, key, text);
}

void json_put_text(json_object *parent, const char *key, const char *text)
{
    if (!text) {
        json_put_null(parent, key);
        return;
    }
    size_t length = strlen(text), capacity = length * REPLACEMENT_SIZE + 1;
    char *clean = new_array(capacity, 1);
    trace_text_clean(clean, capacity, text, length);
    attach(parent, key, must(json_object_new_string(clean)));
    free(clean);
}

void json_put_texts(json_object *parent, const char *key, char *const *texts, size_t count)
{
    json_object *array = json_add_array(parent, key);
    for (size_t i = 0; i < count; i++)
        json_put_text(array, NULL, texts[i]);
}

json_object *json_add_object(json_object *parent, const char *key)
{
    return attach(parent, key, must(json_object_new_object()));
}

json_object *json_add_array(json_object *parent, const char *key)
{
    return attach(parent, key, must(json_object_new_array()));
}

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
    json_put_text(object, "file", analysis->input->path);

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

json_object *json_begin(void)
{
    json_object *document = must(json_object_new_object());
    json_put_number(document, "schema", JSON_SCHEMA);
    return document;
}

void json_finish(FILE *stream, json_object *document)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    fputs(must((void *)json_object_to_json_string_ext(document, style)), stream);
    fputc('\n', stream);
    json_object_put(document);
}
