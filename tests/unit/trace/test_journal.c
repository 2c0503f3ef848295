#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "tests/unit/trace/support.h"
#include "trace/journal/format.h"
#include "trace/journal/writer.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

#define PATH "run.rmv.journal"
#define MAX_HISTORY (1 << 20)

static struct trace_queue queue;
static struct trace_journal *journal;
static struct error error;
static uint64_t seed, appended;

static int start(void **state)
{
    struct file *file;
    struct trace_info info = {.id = getpid(), .process.name = "game"};
    memset(&queue, 0, sizeof queue);
    seed = appended = 0;
    return enter_scratch(state) || file_create(&file, PATH, 0600) ||
           trace_journal_create(&journal, file, &queue, &info, "run.rmv", MAX_HISTORY, &error);
}

static int stop(void **state)
{
    struct trace_capture *capture;
    trace_journal_destroy(&journal);
    if (!trace_capture_open(&capture, PATH, &error))
        trace_journal_remove(capture); /* With its queue, if that is elsewhere. */
    trace_capture_close(&capture);
    return leave_scratch(state);
}

/* What may be live at once is small, and the peak comes early. */
static void next_event(uint64_t *state, uint64_t position, struct trace_event *event)
{
    if (position == 1000)
        *event = *EVENT(CREATE_MEMORY, created, 99, UINT64_C(1) << 40);
    else if (position == 1001)
        *event = *EVENT(DESTROY, destroy, 99);
    else
        do
            draw_event(state, event);
        while (position > 2000 && event->type > TRACE_EVENT_BIND);
}

static void append(uint64_t count)
{
    for (struct trace_event event; count--;) {
        next_event(&seed, appended++, &event);
        trace_queue_append_any(&queue, event.type, trace_record_origin(event.thread, event.device),
                               &event.as, event.tail, event.tail_size);
    }
}

static void append_and_drain(uint64_t count)
{
    append(count);
    assert_int_equal(trace_journal_drain(journal, &(struct trace_drain){0}, &error), 0);
}

static struct trace_capture *open_capture(void)
{
    struct trace_capture *capture;
    if (trace_capture_open(&capture, PATH, &error))
        fail_msg("%s", error.message);
    return capture;
}

/* Times are the one thing that the journal decides. */
static void forget_times(struct trace_ledger *ledger)
{
    struct trace_object *object;
    ledger->totals.now.time = ledger->totals.peak.time = 0;
    ledger->totals.use.latest.place.time = ledger->totals.use.step.place.time = 0;
    for (size_t i = 0; i < ledger->uses.capacity; i++) {
        struct trace_object_use *use = ledger->uses.slots[i].value;
        if (use)
            use->first.time = use->last.time = 0;
    }
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));)
        object->time = 0;
    for (size_t i = 0; i < ledger->snapshot_count; i++)
        ledger->snapshots[i]->place.time = 0;
    for (size_t i = 0; i < ledger->failure_count; i++)
        ledger->failures[i]->place.time = 0;
}

static void assert_ledger_is_run_until(struct trace_ledger *ledger, uint64_t position)
{
    struct trace_ledger *expected = trace_ledger_create();
    struct trace_event event;
    for (uint64_t i = 0, state = 0; i < position; i++) {
        next_event(&state, i, &event);
        assert_int_equal(trace_ledger_apply(expected, &event), 0);
    }
    forget_times(ledger);
    assert_same_ledger(expected, ledger);
    trace_ledger_destroy(&expected);
}

static void assert_holds(struct trace_capture *capture, uint64_t position)
{
    struct trace_ledger *ledger;
    if (trace_ledger_at(&ledger, capture, position, &error))
        fail_msg("%s", error.message);
    assert_ledger_is_run_until(ledger, position);
    if (position == capture->extent.end_position && !capture->extent.loss)
        assert_int_equal(capture->plain_hint, ledger->totals.plain_events);
    trace_ledger_destroy(&ledger);
}

static void assert_opens_as(enum trace_ending ended, uint64_t events)
{
    struct trace_capture *capture = open_capture();
    assert_int_equal(capture->extent.ended, ended);
    assert_int_equal(capture->extent.loss, TRACE_LOSS_NONE);
    assert_int_equal(capture->extent.end_position, events);
    assert_string_equal(capture->info.process.name, "game");
    assert_holds(capture, events);
    assert_int_not_equal(capture->plain_hint, 0);
    trace_capture_close(&capture);
}

static void death_loses_nothing_that_was_queued(void **state)
{
    for (int i = 0; i < 20; i++)
        append_and_drain(1000);
    append(1500);
    assert_opens_as(TRACE_ENDED_RUNNING, 20000);
    trace_journal_destroy(&journal);
    assert_opens_as(TRACE_ENDED_KILLED, 21500);
}

static void finishing_drains_the_rest(void **state)
{
    append(1500);
    assert_int_equal(trace_journal_finish(journal, &(struct trace_drain){0}, &error), 0);
    trace_journal_destroy(&journal);
    assert_opens_as(TRACE_ENDED_EXIT, 1500);
}

static void a_batch_torn_by_death_is_taken_from_the_queue(void **state)
{
    append_and_drain(1000);
    append(500);
    trace_journal_destroy(&journal);
    FILE *file = fopen(PATH, "a");
    assert_true(file && fputs("the first half of a batch", file) > 0 && !fclose(file));
    assert_opens_as(TRACE_ENDED_KILLED, 1500);
}

static void a_cut_journal_keeps_its_whole_batches_and_says_where(void **state)
{
    struct stat status;
    append_and_drain(1000);
    append_and_drain(1000);
    trace_journal_destroy(&journal);
    assert_false(stat(PATH, &status) || truncate(PATH, status.st_size - 1));

    struct trace_capture *capture = open_capture();
    assert_int_equal(capture->extent.loss, TRACE_LOSS_DAMAGE);
    assert_non_null(strstr(capture->damage.message, "offset"));
    assert_int_equal(capture->extent.end_position, 1000);
    assert_holds(capture, 1000);
    trace_capture_close(&capture);
}

static void run_with_folds(int folds)
{
    static const atomic_bool never;
    while (folds) {
        append_and_drain(1000);
        const struct trace_journal_mark end = trace_journal_end(journal);
        if (trace_journal_fill(journal) != TRACE_JOURNAL_ROOMY) {
            assert_int_equal(trace_journal_fold(journal, &end, &never, &error), 0);
            folds--;
        }
    }
}

static void folding_bounds_the_file_and_keeps_the_end_and_the_peak(void **state)
{
    struct stat status;
    struct trace_ledger *ledger;
    run_with_folds(6);
    trace_journal_destroy(&journal);
    assert_int_equal(stat(PATH, &status), 0);
    assert_in_range(status.st_size, 1, 2 * MAX_HISTORY);
    assert_opens_as(TRACE_ENDED_KILLED, appended);

    struct trace_capture *capture = open_capture();
    assert_in_range(capture->extent.first_position, appended / 2, appended - 1);
    assert_holds(capture, 1001);
    assert_int_equal(trace_ledger_at(&ledger, capture, 1002, &error), -1);
    assert_int_equal(error.code, ERANGE);
    trace_capture_close(&capture);
}

static void a_cancelled_fold_changes_nothing(void **state)
{
    const atomic_bool cancel = true;
    while (trace_journal_fill(journal) == TRACE_JOURNAL_ROOMY)
        append_and_drain(1000);
    const struct trace_journal_mark end = trace_journal_end(journal);
    assert_int_equal(trace_journal_fold(journal, &end, &cancel, &error), -1);
    assert_int_equal(error.code, ECANCELED);
    assert_opens_as(TRACE_ENDED_RUNNING, appended);
}

static void a_follower_catches_up_after_folds_overtake_it(void **state)
{
    struct trace_follower *follower;
    append_and_drain(1000);
    assert_int_equal(trace_follower_open(&follower, PATH, NULL, &error), 0);
    assert_int_equal(trace_follower_poll(follower, UINT64_MAX, &error), 0);
    assert_int_equal(follower->ledger->totals.now.position, 1000);

    run_with_folds(3);
    append(100);
    trace_journal_destroy(&journal);
    int result;
    while ((result = trace_follower_poll(follower, 5000, &error)) > 0)
        continue;
    assert_int_equal(result, 0);
    assert_int_equal(follower->extent.ended, TRACE_ENDED_KILLED);
    assert_ledger_is_run_until(follower->ledger, appended);
    trace_follower_close(&follower);
}

static void an_added_event_does_not_delay_a_call_that_is_still_queued(void **state)
{
    append_and_drain(1);
    append(1);
    const uint64_t returned = clock_ns(CLOCK_MONOTONIC);
    nanosleep(&(struct timespec){.tv_nsec = 20 * NS_PER_MS}, NULL);
    struct trace_event sample = {TRACE_EVENT_SAMPLE};
    assert_int_equal(trace_journal_add(journal, &sample, &error), 0);
    assert_in_range(sample.time, 0, returned);
}

/* Such a layer would take the request for one that asks for a file. */
static void a_mark_is_not_sent_to_a_layer_that_does_not_know_marks(void **state)
{
    char name[TRACE_REQUEST_NAME_SIZE];
    uint32_t serial;
    enum trace_request_kind kind;
    assert_int_equal(trace_journal_trigger(PATH, TRACE_REQUEST_MARK, "menu", 0, name, &error), -1);
    assert_int_equal(error.code, ENOTSUP);
    assert_false(trace_journal_take_request(journal, &serial, &kind, name));
}

static void a_trigger_that_cannot_get_its_turn_says_so(void **state)
{
    char name[TRACE_REQUEST_NAME_SIZE];
    struct file *other;
    assert_int_equal(file_open(&other, PATH, O_RDWR), 0);
    assert_int_equal(file_lock(other, JOURNAL_LOCK_REQUEST), 0);
    assert_int_equal(trace_journal_trigger(PATH, TRACE_REQUEST_FILE, NULL, 0, name, &error), -1);
    assert_int_equal(error.code, EBUSY);
    assert_non_null(strstr(error.message, "another trigger"));
    file_close(&other);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(death_loses_nothing_that_was_queued),
        TEST(finishing_drains_the_rest),
        TEST(a_batch_torn_by_death_is_taken_from_the_queue),
        TEST(a_cut_journal_keeps_its_whole_batches_and_says_where),
        TEST(folding_bounds_the_file_and_keeps_the_end_and_the_peak),
        TEST(an_added_event_does_not_delay_a_call_that_is_still_queued),
        TEST(a_trigger_that_cannot_get_its_turn_says_so),
        TEST(a_mark_is_not_sent_to_a_layer_that_does_not_know_marks),
        TEST(a_cancelled_fold_changes_nothing),
        TEST(a_follower_catches_up_after_folds_overtake_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
