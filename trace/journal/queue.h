/* The queue between a program's threads and the worker: a ring in a shared file mapping, so that
 * what has been appended outlives the process. A record's position is its order.
 *
 * A writer reserves space with one atomic addition, stores the record's first word, fills in the
 * rest, and commits by setting a bit in that word. The reader zeroes what it has consumed. So if
 * the process dies, every reservation is either all zeros or starts with its own size, and the
 * committed records behind an unfinished one can still be found. */
#pragma once

#include <stdatomic.h>
#include <string.h>

#include "base/system/clock.h"
#include "trace/event/event.h"
#include "trace/replay/capture.h"

/* A record that reaches the ring's end runs on into the slack, so that none is ever split. */
#define TRACE_QUEUE_HEADER 4096
#define TRACE_QUEUE_SLACK 8192
#define TRACE_QUEUE_MIN (UINT32_C(1) << 16)
#define TRACE_QUEUE_MAX (UINT32_C(1) << 28)
#define TRACE_QUEUE_CLOSED \
    (UINT64_C(1) << 63) /* In `head`: puts every later record past `limit`. */

/* The first word of a record. The second is its time in ticks; an event that has a tail gives the
 * tail's size in a third. The fields and the tail follow. */
enum {
    TRACE_RECORD_COMMITTED = 1 << 6, /* Above the event's type. */
    TRACE_RECORD_WORDS_SHIFT = 7,
    TRACE_RECORD_THREAD_SHIFT = 17,
    TRACE_RECORD_DEVICE_SHIFT = 39,
};

/* The start of the mapping. Positions count bytes since the start of the run. What
 * writers and the reader each change has a cache line of its own. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct trace_queue_header {
    uint64_t id; /* The capture's. */
    uint32_t size;
    _Atomic uint32_t loss; /* Why it was closed: enum trace_loss. */
    _Alignas(128) _Atomic uint64_t head;
    _Alignas(128) _Atomic uint64_t tail;
};

struct trace_queue {
    struct trace_queue_header *header;
    unsigned char *ring;
    uint64_t mask;
    /* A record that ends past this takes the slow path: to wake the reader, or to wait for room. */
    _Alignas(8) _Atomic uint64_t limit;
    bool counter; /* Which clock: see clock.h. */

    _Alignas(8) _Atomic uint64_t closed_at; /* The head when it was closed, or 0. */
    atomic_uint releases, waiters;
    atomic_uint *reader_wakeups; /* A futex, woken well before it is full. May be NULL. */
    atomic_bool has_reader;      /* Without one, a full queue closes at once. */
};

static inline size_t trace_queue_mapping_size(uint32_t size)
{
    return (size_t)TRACE_QUEUE_HEADER + size + TRACE_QUEUE_SLACK;
}

/* Takes up a mapping whose header has `size` set. */
void trace_queue_attach(struct trace_queue *queue, void *mapping);

/* Writing: any thread, any time. */

static inline uint64_t trace_record_origin(uint32_t thread, uint32_t device)
{
    return (uint64_t)(thread & 0x3fffff) << TRACE_RECORD_THREAD_SHIFT |
           (uint64_t)device << TRACE_RECORD_DEVICE_SHIFT;
}

/* Returns whether a record that ends at `end` may be written. Waits for room for five
 * seconds at most, and then closes the queue. Keeps errno. */
bool trace_queue_make_room_slow(struct trace_queue *queue, uint64_t end);

/* Returns the record to fill in from its third word, or NULL if the queue is closed. */
static inline __attribute__((always_inline)) uint64_t *
trace_queue_reserve(struct trace_queue *queue, uint64_t first_word, size_t size)
{
    const uint64_t ticks = clock_ticks(queue->counter);
    const uint64_t at = atomic_fetch_add_explicit(&queue->header->head, size, memory_order_relaxed);
    /* Acquire: pairs with trace_queue_release(), whose zeros must land before our stores. */
    if (__builtin_expect(at + size > atomic_load_explicit(&queue->limit, memory_order_acquire),
                         0) &&
        !trace_queue_make_room_slow(queue, at + size))
        return NULL;

    uint64_t *record = (uint64_t *)(queue->ring + (at & queue->mask));
    __builtin_prefetch((char *)record + 512, 1);
    atomic_store_explicit((_Atomic uint64_t *)record, first_word, memory_order_relaxed);
    /* If the process dies in here, the size must have been stored before anything else. A compiler
     * barrier is enough for that, since the processor completes every store that it has begun. */
    atomic_signal_fence(memory_order_release);
    record[1] = ticks;
    return record;
}

static inline void trace_queue_commit(uint64_t *record, uint64_t first_word)
{
    /* Release: pairs with the reader's acquire. */
    atomic_store_explicit((_Atomic uint64_t *)record, first_word | TRACE_RECORD_COMMITTED,
                          memory_order_release);
}

/* Appends an event that has no tail, with its time rounded down to `step` ticks, a power of two. */
static inline __attribute__((always_inline)) void
trace_queue_append_rounded(struct trace_queue *queue, enum trace_event_type type, uint64_t origin,
                           const void *fields, size_t fields_size, uint64_t step)
{
    const size_t size = 16 + fields_size;
    const uint64_t first_word = origin | size / 8 << TRACE_RECORD_WORDS_SHIFT | type;
    uint64_t *record = trace_queue_reserve(queue, first_word, size);
    if (record) {
        if (step > 1)
            record[1] &= -step;
        memcpy(record + 2, fields, fields_size);
        trace_queue_commit(record, first_word);
    }
}

static inline __attribute__((always_inline)) void
trace_queue_append(struct trace_queue *queue, enum trace_event_type type, uint64_t origin,
                   const void *fields, size_t fields_size)
{
    trace_queue_append_rounded(queue, type, origin, fields, fields_size, 1);
}

/* Appends any event. A tail is cut to TRACE_MAX_TAIL. */
void trace_queue_append_any(struct trace_queue *queue, enum trace_event_type type, uint64_t origin,
                            const void *fields, const void *tail, size_t tail_size);

void trace_queue_wake_reader(struct trace_queue *queue);

/* Marks the capture incomplete. The first loss is the one kept. */
void trace_queue_note_loss(struct trace_queue_header *header, enum trace_loss loss);

/* Refuses all later records. With a loss, those waiting for room are refused too. */
void trace_queue_close(struct trace_queue *queue, enum trace_loss loss);

static inline bool trace_queue_is_closed(const struct trace_queue *queue)
{
    return atomic_load(&queue->header->head) & TRACE_QUEUE_CLOSED;
}

/* Reading: one thread at a time. */

enum trace_queue_found {
    TRACE_QUEUE_EVENT,
    TRACE_QUEUE_UNFINISHED, /* Reserved and not yet committed. */
    TRACE_QUEUE_MALFORMED,
};

/* The position before which records have been reserved and have room. */
uint64_t trace_queue_end(const struct trace_queue *queue);

/* Whether records have been reserved at or after `position`. */
bool trace_queue_has_more(const struct trace_queue *queue, uint64_t position);

/* Reads the record at *position and moves past it if it is an event, whose `time` is in ticks and
 * whose tail stays valid until it is released. */
enum trace_queue_found trace_queue_read(const struct trace_queue *queue, uint64_t *position,
                                        struct trace_event *event);

/* The position after an unfinished record whose writer will never come back. */
uint64_t trace_queue_skip(const struct trace_queue *queue, uint64_t position, uint64_t end);

/* Gives everything before `position` back to the writers. */
void trace_queue_release(struct trace_queue *queue, uint64_t position);
