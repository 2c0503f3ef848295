#include "trace/journal/queue.h"

#include "base/containers/arithmetic.h"
#include "base/system/futex.h"

/* With all cores taken, the reader runs on a writer's, which then waits for as long as the draining
 * lasts: about 0.4 ms for this many bytes. */
#define MAX_WAKING_FILL (512u << 10)

/* How long a writer waits for room, in all. */
#define STALL_MS 5000
#define SLEEP_MS 2

_Static_assert(offsetof(struct trace_queue_header, tail) == 256, "on-disk layout");
_Static_assert(24 + sizeof(union trace_fields) + TRACE_MAX_TAIL < TRACE_QUEUE_SLACK,
               "a record fits the slack and its ten-bit count of words");

static uint64_t size_of(const struct trace_queue *queue)
{
    return queue->mask + 1;
}

static uint64_t waking_fill(const struct trace_queue *queue)
{
    return size_of(queue) / 4 < MAX_WAKING_FILL ? size_of(queue) / 4 : MAX_WAKING_FILL;
}

void trace_queue_attach(struct trace_queue *queue, void *mapping)
{
    queue->header = mapping;
    queue->ring = (unsigned char *)mapping + TRACE_QUEUE_HEADER;
    queue->mask = queue->header->size - 1;
    atomic_store(&queue->limit, waking_fill(queue));
}

void trace_queue_wake_reader(struct trace_queue *queue)
{
    if (queue->reader_wakeups)
        futex_wake(queue->reader_wakeups);
}

bool trace_queue_make_room_slow(struct trace_queue *queue, uint64_t end)
{
    if (end & TRACE_QUEUE_CLOSED)
        return false;

    for (uint64_t waited_ns = 0;;) {
        const unsigned releases = atomic_load(&queue->releases);
        const uint64_t room = atomic_load(&queue->header->tail) + size_of(queue);
        if (end <= room) {
            /* Spares other writers this path. A limit that is out of date is only ever too low. */
            if (atomic_exchange(&queue->limit, room) != room)
                trace_queue_wake_reader(queue);
            return true;
        }
        if (!atomic_load(&queue->has_reader))
            trace_queue_close(queue, TRACE_LOSS_NO_THREAD);
        if (waited_ns >= STALL_MS * NS_PER_MS)
            trace_queue_close(queue, TRACE_LOSS_STALL);
        if (atomic_load(&queue->header->loss))
            return false;

        atomic_fetch_add(&queue->waiters, 1);
        trace_queue_wake_reader(queue);
        waited_ns += futex_wait(&queue->releases, releases, SLEEP_MS);
        atomic_fetch_sub(&queue->waiters, 1);
    }
}

static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

void trace_queue_append_any(struct trace_queue *queue, enum trace_event_type type, uint64_t origin,
                            const void *fields, const void *tail, size_t tail_size)
{
    const struct trace_event_layout *layout = &trace_event_layouts[type];
    if (layout->tail == TRACE_TAIL_NOTHING) {
        trace_queue_append(queue, type, origin, fields, layout->size);
        return;
    }

    if (tail_size > TRACE_MAX_TAIL) {
        tail_size = TRACE_MAX_TAIL;
        /* Text is cut between characters, each of which has up to three continuation bytes. */
        while (layout->tail == TRACE_TAIL_TEXT && tail_size > TRACE_MAX_TAIL - 3 &&
               (((const char *)tail)[tail_size] & 0xc0) == 0x80)
            tail_size--;
    }
    const size_t size = 24 + layout->size + padded(tail_size);
    const uint64_t first_word = origin | size / 8 << TRACE_RECORD_WORDS_SHIFT | type;
    uint64_t *record = trace_queue_reserve(queue, first_word, size);
    if (!record)
        return;
    record[2] = tail_size;
    memcpy(record + 3, fields, layout->size);
    if (tail_size)
        memcpy(record + 3 + layout->size / 8, tail, tail_size);
    trace_queue_commit(record, first_word);
}

void trace_queue_note_loss(struct trace_queue_header *header, enum trace_loss loss)
{
    uint32_t none = TRACE_LOSS_NONE;
    atomic_compare_exchange_strong(&header->loss, &none, loss);
}

void trace_queue_close(struct trace_queue *queue, enum trace_loss loss)
{
    trace_queue_note_loss(queue->header, loss);
    const uint64_t head = atomic_fetch_or(&queue->header->head, TRACE_QUEUE_CLOSED);
    if (!(head & TRACE_QUEUE_CLOSED))
        atomic_store(&queue->closed_at, head);
    futex_wake(&queue->releases);
}

static uint64_t reserved(const struct trace_queue *queue)
{
    const uint64_t closed_at = atomic_load(&queue->closed_at);
    return closed_at ? closed_at : atomic_load(&queue->header->head) & ~TRACE_QUEUE_CLOSED;
}

uint64_t trace_queue_end(const struct trace_queue *queue)
{
    const uint64_t head = reserved(queue),
                   room = atomic_load(&queue->header->tail) + size_of(queue);
    return smaller(head, room);
}

bool trace_queue_has_more(const struct trace_queue *queue, uint64_t position)
{
    return reserved(queue) > position;
}

static const uint64_t *record_at(const struct trace_queue *queue, uint64_t position)
{
    return (const uint64_t *)(queue->ring + (position & queue->mask));
}

static uint64_t word_at(const struct trace_queue *queue, uint64_t position)
{
    return atomic_load_explicit((_Atomic uint64_t *)record_at(queue, position),
                                memory_order_acquire);
}

static size_t record_size(uint64_t first_word)
{
    return (first_word >> TRACE_RECORD_WORDS_SHIFT & 0x3ff) * 8;
}

enum trace_queue_found trace_queue_read(const struct trace_queue *queue, uint64_t *position,
                                        struct trace_event *event)
{
    const uint64_t first_word = word_at(queue, *position), *record = record_at(queue, *position);
    const unsigned type = first_word & (TRACE_RECORD_COMMITTED - 1);
    const size_t size = record_size(first_word);
    if (!(first_word & TRACE_RECORD_COMMITTED))
        return TRACE_QUEUE_UNFINISHED;
    if (type >= TRACE_EVENT_COUNT || size < 24)
        return TRACE_QUEUE_MALFORMED;

    const struct trace_event_layout *layout = &trace_event_layouts[type];
    const bool has_tail = layout->tail != TRACE_TAIL_NOTHING;
    const uint64_t *fields = record + 2 + has_tail, tail_size = has_tail ? record[2] : 0;
    const size_t fields_size = size - 8 * (2 + has_tail) - padded(tail_size);
    if (tail_size > TRACE_MAX_TAIL || fields_size > layout->size)
        return TRACE_QUEUE_MALFORMED;

    if (fields_size < layout->size) /* An older layer's record lacks the newest fields. */
        memset(&event->as, 0, sizeof event->as);
    memmove(&event->as, fields, fields_size); /* GCC would make memcpy() a slow `rep movs`. */
    event->type = type;
    event->thread = first_word >> TRACE_RECORD_THREAD_SHIFT & 0x3fffff;
    event->device = first_word >> TRACE_RECORD_DEVICE_SHIFT & TRACE_MAX_DEVICE;
    event->time = record[1];
    event->tail = fields + fields_size / 8;
    event->tail_size = (uint32_t)tail_size;
    *position += size;
    return TRACE_QUEUE_EVENT;
}

uint64_t trace_queue_skip(const struct trace_queue *queue, uint64_t position, uint64_t end)
{
    const uint64_t first_word = word_at(queue, position);
    if (first_word & TRACE_RECORD_COMMITTED)
        return position;
    if (first_word)
        return position + (record_size(first_word) ? record_size(first_word) : 8);

    uint64_t next = position;
    while (next < end && !word_at(queue, next))
        next += 8;
    /* If a writer came back after all, what we found may be the middle of its record. */
    for (uint64_t at = position; at < next; at += 8) {
        if (word_at(queue, at))
            return position;
    }
    return next;
}

void trace_queue_release(struct trace_queue *queue, uint64_t position)
{
    const uint64_t tail = atomic_load(&queue->header->tail);
    if (position == tail)
        return; /* Writers that are woken for nothing would wake the reader again, without end. */
    const size_t from = tail & queue->mask, to = from + (position - tail);
    if (to <= size_of(queue)) {
        memset(queue->ring + from, 0, to - from);
    } else {
        memset(queue->ring + from, 0, size_of(queue) + TRACE_QUEUE_SLACK - from);
        memset(queue->ring, 0, to - size_of(queue));
    }

    atomic_store(&queue->header->tail, position);
    atomic_store(&queue->limit, position + waking_fill(queue));
    atomic_fetch_add(&queue->releases, 1);
    if (atomic_load(&queue->waiters))
        futex_wake(&queue->releases);
}
