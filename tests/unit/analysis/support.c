#include "tests/unit/analysis/support.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/hash.h"
#include "trace/event/batch.h"
#include "trace/replay/source.h"

struct batch {
    void *data;
    size_t size;
};

static struct {
    struct trace_capture capture;
    struct batch *batches; /* One for each event. */
    size_t count;
} script;

unsigned script_replays;

static void *open_section(struct trace_capture *capture, enum trace_section section,
                          struct error *error)
{
    size_t *next = new_array(1, sizeof *next);
    *next = section == TRACE_SECTION_HISTORY ? 0 : script.count;
    script_replays += section == TRACE_SECTION_HISTORY;
    return next;
}

static int next_batch(void *cursor, struct trace_batch_view *view, struct error *error)
{
    size_t *next = cursor;
    if (*next == script.count)
        return 0;
    const struct batch *batch = &script.batches[(*next)++];
    *view = (struct trace_batch_view){batch->data, batch->size};
    return 1;
}

struct trace_capture *script_begin(void)
{
    static const struct trace_source source = {open_section, next_batch, free};
    script.capture = (struct trace_capture){
        .source = &source,
        .info.gpu.heap_size = {256 * MIB, 8192 * MIB, 4096 * MIB},
        .extent.ended = TRACE_ENDED_EXIT,
    };
    script_replays = 0;
    play((struct trace_event){TRACE_EVENT_CREATE_DEVICE});
    return &script.capture;
}

void script_end(void)
{
    while (script.count)
        free(script.batches[--script.count].data);
    free(script.batches);
    script.batches = NULL;
}

void play(struct trace_event event)
{
    static struct trace_encoder encoder;
    event.device = 1;
    event.time = script.capture.extent.end_time += MILLISECOND;
    script.capture.extent.end_position++;
    trace_encoder_start(&encoder, TRACE_BATCH_MAX);
    assert_true(trace_encoder_add(&encoder, &event));
    size_t size = trace_encoder_finish(&encoder);
    *APPEND(script.batches, script.count) =
        (struct batch){memcpy(new_array(size, 1), encoder.batch, size), size};
}

void play_allocate(uint64_t handle, uint64_t size, enum trace_heap heap)
{
    play((struct trace_event){
        TRACE_EVENT_CREATE_MEMORY,
        .as.create_memory = {handle, size, .kind = TRACE_KIND_ALLOCATION, .heap = heap}});
}

void play_buffer(uint64_t handle, uint64_t size, unsigned flags)
{
    play((struct trace_event){
        TRACE_EVENT_CREATE_BUFFER,
        .as.create_buffer = {handle, size, .kind = TRACE_KIND_BUFFER, .flags = flags}});
}

void play_bind(uint64_t buffer, uint64_t memory, uint64_t offset)
{
    play((struct trace_event){TRACE_EVENT_BIND,
                              .as.bind = {buffer, memory, offset, .kind = TRACE_KIND_BUFFER,
                                          .host_kind = TRACE_KIND_ALLOCATION}});
}

void play_name(enum trace_kind kind, uint64_t handle, const char *name)
{
    play((struct trace_event){TRACE_EVENT_NAME, .tail = name, .tail_size = strlen(name),
                              .as.name = {handle, kind}});
}

void play_destroy(enum trace_kind kind, uint64_t handle)
{
    play((struct trace_event){TRACE_EVENT_DESTROY, .as.destroy = {handle, kind}});
}

void play_destroy_device(void)
{
    play((struct trace_event){TRACE_EVENT_DESTROY_DEVICE});
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    return hash_bytes(++*seed, "", 0) % bound;
}
