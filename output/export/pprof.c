/* pprof's profile.proto, uncompressed. The fields of a message may come in any order, so samples
 * are written as they are found, and the strings last. */
#include <stdlib.h>

#include "analysis/symbols/binary.h"
#include "base/program/bytes.h"
#include "base/program/texts.h"
#include "output/export/export.h"

/* Field numbers, each named after its message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_TYPE = 14,
    TYPE_NAME = 1,
    TYPE_UNIT = 2,
    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_TEXT = 2,
    ID = 1, /* Of a mapping, location or function. */
    MAP_START = 2,
    MAP_END = 3,
    MAP_OFFSET = 4,
    MAP_FILE = 5,
    MAP_BUILD_ID = 6,
    MAP_HAS_FUNCTIONS = 7,
    MAP_HAS_INLINES = 10,
    LOCATION_MAPPING = 2,
    LOCATION_ADDRESS = 3,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_FILE = 4,
};

/* Each measure has a count and a size for allocations, and again for resources. */
enum measure {
    CREATED,
    IN_USE,
    AT_PEAK,
    MEASURES
};
static const char *const measure_names[MEASURES] = {"alloc", "inuse", "peak"};

#define NO_STACK_ADDRESS UINT64_MAX

struct pprof {
    struct export_job *job;
    struct texts strings;
    struct map locations, functions; /* To their ids. */
    enum measure measure;            /* Of the samples being written. */
    struct bytes out, sample, message, inner;
};

static void put_field(struct bytes *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* Empties `message`. */
static void put_message(struct bytes *out, unsigned field, struct bytes *message)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, message->size);
    put_bytes(out, message->at, message->size);
    message->size = 0;
}

static void write_message(struct pprof *pprof, unsigned field, struct bytes *message)
{
    put_message(&pprof->out, field, message);
    bytes_drain(&pprof->out, pprof->job->stream);
}

static uint64_t string(struct pprof *pprof, const char *text)
{
    return texts_number(&pprof->strings, text ? text : "");
}

/* Returns whether the key is new. Ids count from 1. */
static bool give_id(struct map *ids, uint64_t key, uintptr_t *id)
{
    if ((*id = (uintptr_t)map_get(ids, key)))
        return false;
    *id = ids->count + 1;
    map_put(ids, key, (void *)*id);
    return true;
}

static uint64_t function_id(struct pprof *pprof, const struct symbol_frame *frame)
{
    uint64_t name = string(pprof, frame->label), file = string(pprof, frame->file);
    uintptr_t id;

    if (give_id(&pprof->functions, name << 32 | file, &id)) {
        put_field(&pprof->inner, ID, id);
        put_field(&pprof->inner, FUNCTION_NAME, name);
        put_field(&pprof->inner, FUNCTION_FILE, file);
        write_message(pprof, PROFILE_FUNCTION, &pprof->inner);
    }
    return id;
}

/* Of the frame and those it is inlined into. */
static uint64_t location_id(struct pprof *pprof, const struct symbol_frame *frame)
{
    uint64_t address = export_address(pprof->job, frame);
    uintptr_t id;

    if (!give_id(&pprof->locations, address, &id))
        return id;
    put_field(&pprof->message, ID, id);
    put_field(&pprof->message, LOCATION_MAPPING, frame->module ? frame->module_index + 1 : 0);
    put_field(&pprof->message, LOCATION_ADDRESS, address == NO_STACK_ADDRESS ? 0 : address);
    do {
        uint64_t function = function_id(pprof, frame);

        put_field(&pprof->inner, LINE_FUNCTION, function);
        put_field(&pprof->inner, LINE_NUMBER, frame->line);
        put_message(&pprof->message, LOCATION_LINE, &pprof->inner);
    } while (frame++->inlined);
    write_message(pprof, PROFILE_LOCATION, &pprof->message);
    return id;
}

static void put_label(struct pprof *pprof, const char *key, const char *text)
{
    if (!text)
        return;
    put_field(&pprof->inner, LABEL_KEY, string(pprof, key));
    put_field(&pprof->inner, LABEL_TEXT, string(pprof, text));
    put_message(&pprof->sample, SAMPLE_LABEL, &pprof->inner);
}

static void write_sample(void *data, uint32_t stack_id, uint32_t kind, struct trace_tally tally)
{
    static const struct symbol_frame no_stack = {"[no stack]", .address = NO_STACK_ADDRESS};
    struct pprof *pprof = data;
    const struct symbol_stack *stack = export_stack(pprof->job, stack_id);
    unsigned pair = pprof->measure + (kind == TRACE_KIND_ALLOCATION ? 0 : MEASURES);

    if (stack->count == 0)
        put_field(&pprof->sample, SAMPLE_LOCATION, location_id(pprof, &no_stack));
    for (size_t i = 0; i < stack->count; i++) {
        if (i == 0 || !stack->frames[i - 1].inlined)
            put_field(&pprof->sample, SAMPLE_LOCATION, location_id(pprof, &stack->frames[i]));
    }
    for (unsigned i = 0; i < 2 * MEASURES; i++) {
        put_varint(&pprof->inner, i == pair ? tally.count : 0);
        put_varint(&pprof->inner, i == pair ? tally.bytes : 0);
    }
    put_message(&pprof->sample, SAMPLE_VALUE, &pprof->inner);
    put_label(pprof, "kind", trace_kind_name(kind));
    write_message(pprof, PROFILE_SAMPLE, &pprof->sample);
}

static void write_object(void *data, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    struct pprof *pprof = data;
    bool leaked = trace_object_leaked(object);

    if (!trace_kind_is_core(created->kind) || (leaked && pprof->measure == AT_PEAK))
        return;
    put_label(pprof, "name", object->name);
    put_label(pprof, "format", export_format_name(object));
    put_label(pprof, "heap", trace_heap_name(export_heap(object)));
    if (pprof->measure == IN_USE)
        put_label(pprof, "state", leaked ? "leaked" : "live");
    write_sample(pprof, created->stack, created->kind,
                 (struct trace_tally){1, trace_object_counted_size(object)});
}

static void write_sample_types(struct pprof *pprof)
{
    for (unsigned i = 0; i < 4 * MEASURES; i++) {
        char name[32];

        snprintf(name, sizeof name, "%s%s_%s", i < 2 * MEASURES ? "" : "resource_",
                 measure_names[i / 2 % MEASURES], i % 2 ? "space" : "objects");
        put_field(&pprof->message, TYPE_NAME, string(pprof, name));
        put_field(&pprof->message, TYPE_UNIT, string(pprof, i % 2 ? "bytes" : "count"));
        write_message(pprof, PROFILE_SAMPLE_TYPE, &pprof->message);
    }
    put_field(&pprof->out, PROFILE_DEFAULT_TYPE,
              string(pprof, pprof->job->moment ? "inuse_space" : "peak_space"));
}

static void write_mapping(struct pprof *pprof, const struct trace_code_module *module)
{
    uint64_t shift = pprof->job->modules[module->index].shift;
    struct bytes *mapping = &pprof->message;

    put_field(mapping, ID, module->index + 1);
    put_field(mapping, MAP_START, module->segment.start + shift);
    put_field(mapping, MAP_END, module->segment.end + shift);
    put_field(mapping, MAP_OFFSET, module->segment.file_offset);
    put_field(mapping, MAP_FILE, string(pprof, module->path));
    put_field(mapping, MAP_BUILD_ID, string(pprof, build_id_text(module).text));
    /* Keeps pprof from symbolising again. */
    for (unsigned field = MAP_HAS_FUNCTIONS; field <= MAP_HAS_INLINES; field++)
        put_field(mapping, field, true);
    write_message(pprof, PROFILE_MAPPING, mapping);
}

/* pprof names a profile after its first mapping, which should be the program. */
static void write_mappings(struct pprof *pprof)
{
    const struct trace_ledger *end = pprof->job->end;
    const char *program = pprof->job->capture->info.process.path;

    for (size_t i = 0; i < end->module_count; i++) {
        if (strcmp(end->modules[i]->path, program) == 0)
            write_mapping(pprof, end->modules[i]);
    }
    for (size_t i = 0; i < end->module_count; i++) {
        if (strcmp(end->modules[i]->path, program) != 0)
            write_mapping(pprof, end->modules[i]);
    }
}

static int write_samples(struct pprof *pprof)
{
    struct export_job *job = pprof->job;

    pprof->measure = CREATED;
    export_each_tally(job->end, write_sample, pprof);
    pprof->measure = IN_USE;
    if (!job->moment)
        export_each(job->end, write_object, pprof);
    else if (export_each_at(job, job->moment, write_object, pprof) < 0)
        return -1;
    pprof->measure = AT_PEAK;
    return export_each_at_peak(job, write_object, pprof);
}

int export_pprof(struct export_job *job)
{
    struct pprof pprof = {job};

    string(&pprof, "");
    put_field(&pprof.out, PROFILE_TIME, job->capture->info.process.start_realtime);
    put_field(&pprof.out, PROFILE_DURATION, analysis_duration(job->analysis));
    write_sample_types(&pprof);
    write_mappings(&pprof);
    int status = write_samples(&pprof);
    for (size_t i = 0; i < pprof.strings.count; i++) {
        put_bytes(&pprof.message, pprof.strings.at[i], strlen(pprof.strings.at[i]));
        write_message(&pprof, PROFILE_STRING, &pprof.message);
    }

    texts_clear(&pprof.strings);
    map_clear(&pprof.locations, NULL);
    map_clear(&pprof.functions, NULL);
    free(pprof.out.at);
    free(pprof.sample.at);
    free(pprof.message.at);
    free(pprof.inner.at);
    return status;
}
