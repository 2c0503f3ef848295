/* perf.data: a header, the events' attributes, records, and the events' names. Each object is a
 * sample whose period is its size. Periods only add up, so every measure is an event of its own. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/containers/arithmetic.h"
#include "base/program/bytes.h"
#include "base/program/maps.h"
#include "output/export/export.h"

enum measure {
    CREATED,
    LEAKED,
    LIVE,
    AT_PEAK,
    MEASURES
};

/* Allocations, then buffers and images. An event's id is its index plus 1. */
static const char *const event_names[2 * MEASURES] = {
    "allocated",         "leaked",           "live",           "live_at_peak",
    "resources_created", "resources_leaked", "resources_live", "resources_at_peak",
};

enum {
    HEADER_SIZE = 104,
    ATTRIBUTE_SIZE = 128,
    ATTRIBUTE_ENTRY_SIZE = ATTRIBUTE_SIZE + 16,
    IDS_OFFSET = HEADER_SIZE,
    ATTRIBUTES_OFFSET = IDS_OFFSET + 8 * LENGTH(event_names),
    DATA_OFFSET = ATTRIBUTES_OFFSET + ATTRIBUTE_ENTRY_SIZE * LENGTH(event_names),
    NAME_SIZE = 64,
    MAX_BUILD_ID = 20,
    PAGE = 4096,
    RECORD_FINISHED_ROUND = 68,
    MISC_MMAP_BUILD_ID = 1 << 14, /* Older kernels' headers lack it. */
    FEATURE_HOST_NAME = 3,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_EVENT_NAMES = 12,
    FEATURE_COUNT = 3,
};

struct perf {
    struct trace_consumer consumer;
    struct export_job *job;
    const struct trace_process *process;
    struct bytes out;
    struct map named_threads;
    uint64_t data_size;
    uint64_t last_folded; /* The id of the last object that was created before the fold. */
};

static void begin_record(struct perf *perf, uint32_t type, uint16_t misc)
{
    put_number(&perf->out, type, 4);
    put_number(&perf->out, misc, 2);
    put_number(&perf->out, 0, 2);
}

static void end_record(struct perf *perf)
{
    uint16_t size = perf->out.size;

    memcpy(perf->out.at + offsetof(struct perf_event_header, size), &size, sizeof size);
    perf->data_size += size;
    bytes_drain(&perf->out, perf->job->stream);
}

static void put_thread(struct perf *perf, uint32_t thread)
{
    put_number(&perf->out, perf->process->pid, 4);
    put_number(&perf->out, thread, 4);
}

/* Dated before every sample, or perf would not apply it to them. */
static void end_with_text(struct perf *perf, const char *text, uint32_t thread)
{
    put_text(&perf->out, text);
    put_zeros(&perf->out, -perf->out.size % 8);
    put_thread(perf, thread);
    put_word(&perf->out, 0);
    put_word(&perf->out, 1);
    end_record(perf);
}

static void name_thread(struct perf *perf, uint32_t thread)
{
    if (map_get(&perf->named_threads, thread))
        return;
    map_put(&perf->named_threads, thread, perf);
    begin_record(perf, PERF_RECORD_COMM, 0);
    put_thread(perf, thread);
    end_with_text(perf, export_thread_name(perf->job, thread), thread);
}

static void write_mapping(struct perf *perf, const struct trace_code_module *module)
{
    const struct trace_module *segment = &module->segment;
    uint64_t lead = segment->start % PAGE;
    size_t id_size = smaller(segment->build_id_size, MAX_BUILD_ID);

    begin_record(perf, PERF_RECORD_MMAP2,
                 PERF_RECORD_MISC_USER | (id_size ? MISC_MMAP_BUILD_ID : 0));
    put_thread(perf, perf->process->pid);
    put_word(&perf->out, segment->start - lead + perf->job->modules[module->index].shift);
    put_word(&perf->out, (segment->end - segment->start + lead + PAGE - 1) / PAGE * PAGE);
    put_word(&perf->out, segment->file_offset - lead);
    put_number(&perf->out, id_size, 4);
    put_bytes(&perf->out, module->build_id, id_size);
    put_zeros(&perf->out, MAX_BUILD_ID - id_size);
    put_number(&perf->out, PROT_READ | PROT_EXEC, 4);
    put_number(&perf->out, MAP_PRIVATE, 4);
    end_with_text(perf, module->path, perf->process->pid);
}

/* perf finds inlined frames for itself. */
static void put_call_chain(struct perf *perf, const struct symbol_stack *stack)
{
    uint64_t count = 0;

    for (size_t i = 0; i < stack->count; i++)
        count += !stack->frames[i].inlined;
    put_word(&perf->out, count + 1);
    put_word(&perf->out, PERF_CONTEXT_USER);
    for (size_t i = 0; i < stack->count; i++) {
        if (!stack->frames[i].inlined)
            put_word(&perf->out, export_address(perf->job, &stack->frames[i]));
    }
}

static void write_sample(struct perf *perf, enum measure measure, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    uint32_t thread = object->thread ? object->thread : perf->process->pid;

    if (!trace_kind_is_core(created->kind))
        return;
    const struct symbol_stack *stack = export_stack(perf->job, created->stack);
    name_thread(perf, thread);
    /* Without the mark for user space, `perf report` resolves nothing. */
    begin_record(perf, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);
    put_word(&perf->out, 1 + measure + (created->kind == TRACE_KIND_ALLOCATION ? 0 : MEASURES));
    put_word(&perf->out, stack->count ? export_address(perf->job, &stack->frames[0]) : 0);
    put_thread(perf, thread);
    put_word(&perf->out, perf->process->start_monotonic + object->time);
    put_word(&perf->out, created->handle);
    put_word(&perf->out, created->size);
    put_call_chain(perf, stack);
    end_record(perf);
}

/* One sample for all that a stack created before the fold. */
static void write_folded(void *perf, uint32_t stack, uint32_t kind, struct trace_tally created)
{
    struct trace_object sum = {.as.created = {.size = created.bytes, .stack = stack, .kind = kind}};

    write_sample(perf, CREATED, &sum);
}

static void start(void *self)
{
    struct perf *perf = self;
    const struct trace_ledger *ledger = perf->consumer.ledger;

    perf->last_folded = ledger->totals.objects;
    export_each_tally(ledger, write_folded, perf);
}

/* Written when an object goes, since binding may change its size. */
static void write_created(struct perf *perf, const struct trace_object *object)
{
    if (object->id > perf->last_folded)
        write_sample(perf, CREATED, object);
}

static void change(void *perf, enum trace_change what, const struct trace_object *object)
{
    if (what == TRACE_CHANGE_DESTROYED && !trace_object_leaked(object))
        write_created(perf, object);
}

static void write_remaining(void *perf, const struct trace_object *object)
{
    write_created(perf, object);
    write_sample(perf, trace_object_leaked(object) ? LEAKED : LIVE, object);
}

static void write_at_peak(void *perf, const struct trace_object *object)
{
    if (!trace_object_leaked(object))
        write_sample(perf, AT_PEAK, object);
}

static int write_records(struct perf *perf)
{
    struct export_job *job = perf->job;

    name_thread(perf, perf->process->pid);
    for (size_t i = 0; i < job->end->module_count; i++) {
        if (!job->modules[i].repeat)
            write_mapping(perf, job->end->modules[i]);
    }
    if (export_replay(job, &perf->consumer) < 0 ||
        export_each_at_peak(job, write_at_peak, perf) < 0)
        return -1;
    export_each(job->end, write_remaining, perf);
    /* One round, so that perf sorts all samples by time. */
    begin_record(perf, RECORD_FINISHED_ROUND, 0);
    end_record(perf);
    return 0;
}

/* A raw event, since `perf script` hides the stacks of a software dummy. */
static void put_attribute(struct bytes *out, size_t event)
{
    union {
        struct perf_event_attr fields;
        unsigned char bytes[ATTRIBUTE_SIZE];
    } attribute = {.bytes = {0}};

    attribute.fields.type = PERF_TYPE_RAW;
    attribute.fields.size = ATTRIBUTE_SIZE;
    attribute.fields.config = event + 1;
    attribute.fields.sample_period = 1;
    attribute.fields.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                   PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD |
                                   PERF_SAMPLE_CALLCHAIN;
    attribute.fields.sample_id_all = 1;
    attribute.fields.exclude_kernel = 1;
    attribute.fields.exclude_hv = 1;
    put_bytes(out, attribute.bytes, sizeof attribute.bytes);
}

static void put_name(struct bytes *out, const char *name)
{
    const size_t length = strnlen(name, NAME_SIZE - 1);

    put_number(out, NAME_SIZE, 4);
    put_bytes(out, name, length);
    put_zeros(out, NAME_SIZE - length);
}

static void put_event_names(struct bytes *out)
{
    put_number(out, LENGTH(event_names), 4);
    put_number(out, ATTRIBUTE_SIZE, 4);
    for (size_t i = 0; i < LENGTH(event_names); i++) {
        put_attribute(out, i);
        put_number(out, 1, 4);
        put_name(out, event_names[i]);
        put_word(out, i + 1);
    }
}

/* A table of offsets and sizes, and then the sections in the order of their bits. Hotspot's parser
 * hangs on a file without a host name, so there is one, but not the real one. A capture does not
 * record its architecture; this machine's is the one whose binaries the reader will have. */
static void write_features(struct perf *perf)
{
    struct bytes sections[FEATURE_COUNT] = {{0}};
    struct utsname machine;
    uint64_t offset = DATA_OFFSET + perf->data_size + FEATURE_COUNT * 16;

    uname(&machine);
    put_name(&sections[0], "vkrmv");
    put_name(&sections[1], machine.machine);
    put_event_names(&sections[2]);
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        put_word(&perf->out, offset);
        put_word(&perf->out, sections[i].size);
        offset += sections[i].size;
    }
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        put_bytes(&perf->out, sections[i].at, sections[i].size);
        free(sections[i].at);
    }
    bytes_drain(&perf->out, perf->job->stream);
}

static void write_head(struct perf *perf)
{
    struct bytes *out = &perf->out;

    put_bytes(out, "PERFILE2", 8);
    put_word(out, HEADER_SIZE);
    put_word(out, ATTRIBUTE_ENTRY_SIZE);
    put_word(out, ATTRIBUTES_OFFSET);
    put_word(out, DATA_OFFSET - ATTRIBUTES_OFFSET);
    put_word(out, DATA_OFFSET);
    put_word(out, perf->data_size);
    put_zeros(out, 16);
    put_word(out, 1 << FEATURE_HOST_NAME | 1 << FEATURE_ARCHITECTURE | 1 << FEATURE_EVENT_NAMES);
    put_zeros(out, 24);
    for (size_t i = 0; i < LENGTH(event_names); i++)
        put_word(out, i + 1);
    for (size_t i = 0; i < LENGTH(event_names); i++) {
        put_attribute(out, i);
        put_word(out, IDS_OFFSET + 8 * i);
        put_word(out, 8);
    }
    bytes_drain(out, perf->job->stream);
}

int export_perf(struct export_job *job)
{
    struct perf perf = {{change, start}, job, &job->capture->info.process};

    write_head(&perf);
    int status = write_records(&perf);
    write_features(&perf);
    if (status == 0 && fseeko(job->stream, 0, SEEK_SET) != 0)
        status = error_set_errno(&job->analysis->error, errno, "cannot write %s", job->path);
    write_head(&perf); /* Now with the size of the data. */
    free(perf.out.at);
    map_clear(&perf.named_threads, NULL);
    return status;
}
