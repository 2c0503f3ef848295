/* The input is the content of our private chunks, without the compression and checksums that would
 * turn every change away: batches, and then stored symbols. The batches up to the first that ends
 * in `run_totals` are the checkpoint, those up to a second are the peak, the rest the history. */
#include <string.h>

#include "base/containers/hash.h"
#include "tests/fuzz/support.h"
#include "trace/event/batch.h"
#include "trace/rmv/chunks.h"

#define MAX_EVENTS 4096
#define SYMBOLS_HEADER 32

static struct trace_decoder decoder;

/* The size of the batch that starts the input, which the decoder is then set to; or 0. */
static size_t start_batch(const uint8_t *data, size_t size)
{
    struct trace_batch_header header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, data, sizeof header);
    return header.size <= size && trace_decoder_start(&decoder, data, header.size) ? header.size
                                                                                   : 0;
}

static int write_at(void *context, const void *data, size_t size, uint64_t offset)
{
    write_input(data, size, offset);
    return 0;
}

static void write_chunk(struct rmt_writer *writer, const char *name, const void *data, size_t size)
{
    struct rmt_chunk chunk = {.version = TRACE_RMV_VERSION};
    memcpy(chunk.name, name, strlen(name));
    REQUIRE(!size || !rmt_writer_chunk(writer, &chunk, NULL, data, size, RMT_PACK_STORE));
}

/* Writes the batches as sections, and returns how much of the input they took. */
static size_t write_sections(struct rmt_writer *writer, struct trace_rmv_info *info,
                             const uint8_t *data, size_t size)
{
    enum trace_section section = TRACE_SECTION_CHECKPOINT;
    size_t start = 0, at = 0;
    uint64_t events = 0;
    for (size_t length; (length = start_batch(data + at, size - at));) {
        struct trace_event event = {0};
        for (; trace_decoder_next(&decoder, &event) > 0; events++) {
            info->extent.end_time = event.time;
            if (event.type == TRACE_EVENT_PAGE_TABLE)
                info->process.residency = TRACE_RESIDENCY_MEASURED;
        }
        at += length;
        if (event.type != TRACE_EVENT_TOTALS || section == TRACE_SECTION_HISTORY)
            continue;
        if (section == TRACE_SECTION_CHECKPOINT && event.tail_size >= sizeof(uint64_t))
            memcpy(&info->extent.first_position, event.tail, sizeof(uint64_t));
        write_chunk(writer, trace_rmv_section_name(section), data + start, at - start);
        info->section_bytes[section++] = at - start;
        start = at;
        events = 0;
    }
    write_chunk(writer, TRACE_RMV_PREFIX "history", data + start, at - start);
    info->section_bytes[TRACE_SECTION_HISTORY] = at - start;
    info->extent.end_position = info->extent.first_position + events;
    return at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t symbols[TRACE_RMV_CHUNK_BYTES];
    struct trace_rmv_info info = {.gpu.heap_size = {1 << 28, 1 << 30, 1 << 30}};
    struct rmt_writer *writer;
    if (size > sizeof symbols)
        return 0;
    fresh_input();
    REQUIRE(!rmt_writer_open(&writer, &(struct rmt_io){.write = write_at},
                             &(struct rmt_writer_options){.uncompressed = true}));

    const size_t used = write_sections(writer, &info, data, size);
    info.extent.ended = TRACE_ENDED_EXIT;
    info.symbols_bytes = size - used;
    memcpy(symbols, data + used, size - used);
    if (size - used >= SYMBOLS_HEADER) {
        const uint64_t hash = hash_bytes(0, symbols + SYMBOLS_HEADER, size - used - SYMBOLS_HEADER);
        memcpy(symbols + SYMBOLS_HEADER - sizeof hash, &hash, sizeof hash);
    }
    write_chunk(writer, TRACE_RMV_SYMBOLS, symbols, size - used);
    write_chunk(writer, TRACE_RMV_INFO, &info, sizeof info);
    REQUIRE(!rmt_writer_finish(writer));
    rmt_writer_close(&writer);
    exercise(data, size);
    return 0;
}

static uint64_t draw(uint64_t *seed, uint64_t below)
{
    return hash_word(hash_word(++*seed)) % below;
}

static void change_event(struct trace_event *events, size_t *count, uint64_t *seed)
{
    static uint8_t tail[TRACE_MAX_TAIL];
    const size_t index = draw(seed, *count);
    struct trace_event *event = &events[index];
    const struct trace_event other = events[draw(seed, *count)];
    const uint64_t time = event->time;
    const size_t size = trace_event_layouts[event->type].size;

    switch (draw(seed, 8)) {
    case 0:
        memmove(event, event + 1, (--*count - index) * sizeof *event);
        break;
    case 1:
    case 2:
        memmove(event + 1, event, ((*count)++ - index) * sizeof *event);
        *event = other;
        event->time = time;
        event->type = draw(seed, 2) ? other.type : draw(seed, TRACE_EVENT_COUNT);
        break;
    case 3:
        memcpy((char *)&event->as + draw(seed, size / 8) * 8, &other.as, 8);
        break;
    case 4:
        memcpy(tail, event->tail, event->tail_size);
        event->tail_size = LLVMFuzzerMutate(tail, event->tail_size, sizeof tail);
        event->tail = tail;
        break;
    case 5:
        for (const uint64_t gap = UINT64_C(1) << draw(seed, 64); event < events + *count; event++)
            event->time += gap;
        break;
    default:
        LLVMFuzzerMutate((uint8_t *)&event->as, size, size);
    }
}

/* Most changes to a batch's bytes only make it undecodable, so most changes are to its events. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned given_seed)
{
    static struct trace_event events[MAX_EVENTS + 1];
    static struct trace_encoder encoder;
    uint64_t seed = (uint64_t)given_seed << 16;

    size_t at = 0, length = start_batch(data, size), count = 0;
    for (size_t next;
         length && draw(&seed, 2) && (next = start_batch(data + at + length, size - at - length));
         length = next)
        at += length;
    start_batch(data + at, size - at);
    while (length && count < MAX_EVENTS && trace_decoder_next(&decoder, &events[count]) > 0)
        count++;
    if (!count || !draw(&seed, 5))
        return LLVMFuzzerMutate(data, size, max_size);

    change_event(events, &count, &seed);
    trace_encoder_start(&encoder, TRACE_BATCH_MAX);
    for (size_t i = 0; i < count; i++)
        trace_encoder_add(&encoder, &events[i]);
    const size_t new_length = trace_encoder_finish(&encoder);
    if (size - length + new_length > max_size)
        return size;
    memmove(data + at + new_length, data + at + length, size - at - length);
    memcpy(data + at, encoder.batch, new_length);
    return size - length + new_length;
}
