/* The ways to get to a moment give one ledger: step by step, in runs of sets, with a thread that
 * reads ahead, and from a bookmark. */
#include <unistd.h>

#include "tests/unit/trace/support.h"
#include "trace/journal/writer.h"
#include "trace/replay/bookmark.h"
#include "trace/rmv/rmv.h"

#define EVENTS 200000 /* Enough for the thread, and for several chunks. */

static struct trace_queue queue;
static struct trace_journal *journal;
static struct trace_capture *captures[2]; /* The journal, and an .rmv file of it. */
static struct error error;

static void record(uint64_t count)
{
    static uint64_t seed;
    struct trace_event event;
    for (uint64_t i = 1; i <= count; i++) {
        draw_set_event(&seed, &event);
        trace_queue_append_any(&queue, event.type, trace_record_origin(event.thread, event.device),
                               &event.as, event.tail, event.tail_size);
        if (i % 1000 == 0)
            assert_int_equal(trace_journal_drain(journal, &(struct trace_drain){0}, &error), 0);
    }
}

static int start(void **state)
{
    struct file *file;
    struct trace_info info = {.id = getpid()};
    if (enter_scratch(state) || file_create(&file, "run.rmv.journal", 0600) ||
        trace_journal_create(&journal, file, &queue, &info, "run.rmv", 64 << 20, &error))
        return -1;
    record(EVENTS);
    return trace_journal_finish(journal, &(struct trace_drain){0}, &error) ||
           trace_journal_view(&captures[0], journal, NULL, TRACE_ENDED_EXIT, &error) ||
           file_create(&file, "run.rmv", 0600) ||
           trace_rmv_write(captures[0], file, NULL, NULL, &error) ||
           trace_rmv_open(&captures[1], file, &error);
}

static int stop(void **state)
{
    for (size_t i = 0; i < LENGTH(captures); i++)
        trace_capture_close(&captures[i]);
    trace_journal_unlink(journal);
    trace_journal_destroy(&journal);
    return leave_scratch(state);
}

static struct trace_replay *open_replay(struct trace_capture *capture)
{
    struct trace_replay *replay;
    assert_int_equal(trace_replay_open(&replay, capture, &error), 0);
    return replay;
}

static void assert_meet_at(struct trace_replay *stepped, struct trace_replay *other,
                           uint64_t position)
{
    while (stepped->ledger->totals.now.position < position)
        assert_int_equal(trace_replay_step(stepped, &error), 1);
    assert_int_equal(trace_replay_until(other, position, &error), 0);
    assert_same_ledger(stepped->ledger, other->ledger);
}

static void runs_and_a_thread_change_nothing(void **state)
{
    uint64_t seed = 0;
    for (size_t i = 0; i < LENGTH(captures); i++) {
        struct trace_replay *stepped = open_replay(captures[0]), *quick = open_replay(captures[i]);
        trace_replay_read_ahead(quick, i % 2 ? TRACE_LEAD_LONG : TRACE_LEAD_SHORT);
        for (uint64_t at = 0; at < EVENTS; at += draw(&seed, 20000))
            assert_meet_at(stepped, quick, at);
        assert_meet_at(stepped, quick, EVENTS);
        assert_int_equal(trace_replay_step(quick, &error), 0);
        trace_replay_close(&stepped);
        trace_replay_close(&quick);
    }
}

static void a_replay_goes_on_from_a_bookmark(void **state)
{
    uint64_t seed = 0;
    for (size_t i = 0; i < LENGTH(captures); i++) {
        struct trace_replay *whole = open_replay(captures[i]);
        for (uint64_t at = 0; at < EVENTS - 3000; at += 3000 + draw(&seed, 30000)) {
            struct trace_bookmark bookmark;
            struct trace_replay *resumed;
            assert_int_equal(trace_replay_until(whole, at, &error), 0);
            assert_int_equal(trace_bookmark_make(&bookmark, whole, &error), 0);
            assert_int_equal(trace_bookmark_open(&resumed, captures[i], &bookmark, &error), 0);
            assert_meet_at(whole, resumed, at + 3000);
            trace_replay_close(&resumed);
            trace_bookmark_free(&bookmark);
        }
        trace_replay_close(&whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_and_a_thread_change_nothing),
        cmocka_unit_test(a_replay_goes_on_from_a_bookmark),
    };
    return cmocka_run_group_tests(tests, start, stop);
}
