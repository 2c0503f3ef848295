#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "tests/unit/trace/support.h"
#include "trace/journal/queue.h"

#define SIZE TRACE_QUEUE_MIN
#define WRITERS 4
#define EVENTS_EACH 50000

static struct trace_queue queue;
static uint64_t position;

static int create_queue(void **state)
{
    struct trace_queue_header *header =
        mmap(NULL, trace_queue_mapping_size(SIZE), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED)
        return -1;
    header->size = SIZE;
    memset(&queue, 0, sizeof queue);
    trace_queue_attach(&queue, header);
    position = 0;
    return 0;
}

static int destroy_queue(void **state)
{
    return munmap(queue.header, trace_queue_mapping_size(SIZE));
}

static void append(const struct trace_event *event)
{
    trace_queue_append_any(&queue, event->type, trace_record_origin(event->thread, event->device),
                           &event->as, event->tail, event->tail_size);
}

static void expect(const struct trace_event *expected)
{
    struct trace_event event;
    assert_int_equal(trace_queue_read(&queue, &position, &event), TRACE_QUEUE_EVENT);
    assert_same_event(expected, &event);
}

static void events_come_back_across_many_wraps_and_leave_zeros(void **state)
{
    static const char zeros[SIZE + TRACE_QUEUE_SLACK];
    uint64_t writing = 0, reading = 0;
    struct trace_event event;
    while (position < 20 * SIZE) {
        for (int i = 0; i < 100; i++) {
            draw_event(&writing, &event);
            append(&event);
        }
        while (position < trace_queue_end(&queue)) {
            draw_event(&reading, &event);
            expect(&event);
        }
        trace_queue_release(&queue, position);
    }
    assert_int_equal(reading, writing);
    assert_memory_equal(queue.ring, zeros, sizeof zeros);
}

static void a_long_name_is_cut_between_characters(void **state)
{
    static char name[TRACE_MAX_TAIL + 8];
    memset(name, 'x', TRACE_MAX_TAIL - 2);
    memcpy(name + TRACE_MAX_TAIL - 2, "\xe2\x82\xac", 4);
    struct trace_event *event = with_text(EVENT(NAME, name, 1), name);
    append(event);
    event->tail_size = TRACE_MAX_TAIL - 2;
    expect(event);
}

static void records_behind_a_dead_writer_are_found(void **state)
{
    struct trace_event event;
    append(EVENT(DESTROY, destroy, 1));
    atomic_fetch_add(&queue.header->head, 48); /* Died before its first store. */
    append(EVENT(DESTROY, destroy, 2));
    uint64_t *half_written = trace_queue_reserve(&queue, 5 << TRACE_RECORD_WORDS_SHIFT, 40);
    assert_non_null(half_written);
    memset(half_written + 2, 0xff, 16);
    append(EVENT(DESTROY, destroy, 3));

    for (uint64_t handle = 1; handle <= 3; handle++) {
        if (handle > 1) {
            assert_int_equal(trace_queue_read(&queue, &position, &event), TRACE_QUEUE_UNFINISHED);
            position = trace_queue_skip(&queue, position, trace_queue_end(&queue));
        }
        expect(EVENT(DESTROY, destroy, handle));
    }
    assert_int_equal(position, trace_queue_end(&queue));
}

static void a_full_queue_without_a_reader_closes_and_keeps_what_it_has(void **state)
{
    for (uint64_t handle = 0; handle < SIZE; handle++)
        append(EVENT(DESTROY, destroy, handle));
    assert_int_equal(queue.header->loss, TRACE_LOSS_NO_THREAD);
    for (uint64_t handle = 0; handle < SIZE / 32; handle++)
        expect(EVENT(DESTROY, destroy, handle));
    assert_int_equal(position, trace_queue_end(&queue));
}

static void nothing_follows_closing(void **state)
{
    append(EVENT(DESTROY, destroy, 1));
    trace_queue_close(&queue, TRACE_LOSS_NONE);
    append(EVENT(DESTROY, destroy, 2));
    expect(EVENT(DESTROY, destroy, 1));
    assert_false(trace_queue_has_more(&queue, position));
    assert_int_equal(queue.header->loss, TRACE_LOSS_NONE);
}

static void releasing_nothing_wakes_no_writer(void **state)
{
    append(EVENT(DESTROY, destroy, 1));
    trace_queue_release(&queue, position);
    assert_int_equal(queue.releases, 0);
    expect(EVENT(DESTROY, destroy, 1));
    trace_queue_release(&queue, position);
    assert_int_equal(queue.releases, 1);
}

static void *write_events(void *thread)
{
    for (uint64_t i = 0; i < EVENTS_EACH; i++) {
        struct trace_event *event = with_text(EVENT(NAME, name, i), &"some name"[i % 10]);
        event->thread = (uintptr_t)thread;
        append(event);
    }
    return NULL;
}

static void writers_wait_for_room_and_keep_their_order(void **state)
{
    pthread_t threads[WRITERS];
    uint64_t next[WRITERS] = {0};
    queue.has_reader = true;
    for (uintptr_t i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_events, (void *)i), 0);

    for (uint64_t read = 0; read < WRITERS * EVENTS_EACH && !queue.header->loss; sched_yield()) {
        struct trace_event event;
        for (const uint64_t end = trace_queue_end(&queue);
             position < end && trace_queue_read(&queue, &position, &event) == TRACE_QUEUE_EVENT;
             read++) {
            assert_in_range(event.thread, 0, WRITERS - 1);
            assert_int_equal(event.as.name.handle, next[event.thread]++);
            assert_int_equal(event.tail_size, 9 - event.as.name.handle % 10);
        }
        trace_queue_release(&queue, position);
    }
    for (int i = 0; i < WRITERS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(next[i], EVENTS_EACH);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, create_queue, destroy_queue)
    const struct CMUnitTest tests[] = {
        TEST(events_come_back_across_many_wraps_and_leave_zeros),
        TEST(a_long_name_is_cut_between_characters),
        TEST(records_behind_a_dead_writer_are_found),
        TEST(a_full_queue_without_a_reader_closes_and_keeps_what_it_has),
        TEST(nothing_follows_closing),
        TEST(releasing_nothing_wakes_no_writer),
        TEST(writers_wait_for_room_and_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
