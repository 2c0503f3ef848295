/* Our private chunks: a capture comes back as it went in, or the reason is given. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/array.h"
#include "base/system/clock.h"
#include "tests/unit/rmt/failing.h"
#include "tests/unit/rmv/script.h"
#include "trace/open.h"
#include "trace/replay/replay.h"
#include "trace/replay/splice.h"

static struct trace_capture *busy_capture(int rounds)
{
    struct trace_capture *capture = script_open();

    script_add(capture, "stack id=1 :12345678; create_memory handle=1 size=65536 stack=1; fold;"
                        "create_buffer handle=1 kind=buffer flags=8 size=4096; snapshot :start");
    for (int i = 0; i < rounds; i++)
        script_add(capture, "name handle=1 :a name to fill several chunks, number %d", i);
    script_add(capture, "destroy_device");
    return capture;
}

static void assert_same_sections(struct trace_capture *a, struct trace_capture *b)
{
    struct trace_batch_view x, y;
    struct error error;

    for (enum trace_section section = 0; section < TRACE_SECTION_COUNT; section++) {
        void *first = a->source->open(a, section, &error);
        void *second = b->source->open(b, section, &error);

        while (a->source->next_batch(first, &x, &error)) {
            assert_int_equal(b->source->next_batch(second, &y, &error), 1);
            assert_int_equal(x.size, y.size);
            assert_memory_equal(x.data, y.data, x.size);
        }
        assert_int_equal(b->source->next_batch(second, &y, &error), 0);
        a->source->close(first);
        b->source->close(second);
    }
}

static void *make_symbols(void *data, const struct trace_ledger *end, size_t *size)
{
    assert_int_equal(end->totals.devices_destroyed, 1);
    *size = 7;
    return strdup("symbols");
}

static void test_round_trip(void **state)
{
    const struct trace_rmv_options variants[] = {
        {.make_symbols = make_symbols},
        {.parallel = true},
        {.parallel = true, .legacy = true},
    };
    struct trace_capture *capture = busy_capture(110000), *copy;
    struct trace_rmv_result result;
    struct trace_ledger *ledger;
    struct error error;

    for (const struct trace_rmv_options *options = variants; options < variants + 3; options++) {
        assert_int_equal(write_capture(capture, scratch_path(), options, &result, &error), 0);
        assert_int_equal(result.rmt.dropped[0], 0);
        assert_int_equal(trace_capture_open(&copy, scratch_path(), &error), 0);
        assert_int_equal(copy->origin, TRACE_FROM_RMV);
        assert_memory_equal(&copy->info, &capture->info, sizeof copy->info);
        assert_memory_equal(&copy->extent, &capture->extent, sizeof copy->extent);
        assert_int_equal(copy->symbols_size, options->make_symbols ? 7 : 0);
        if (options->make_symbols)
            assert_memory_equal(copy->symbols, "symbols", 7);
        assert_same_sections(capture, copy);
        assert_int_equal(trace_ledger_at(&ledger, copy, TRACE_POSITION_END, &error), 0);
        assert_int_equal(ledger->totals.leaked[TRACE_KIND_ALLOCATION].bytes, 65536);
        trace_ledger_destroy(&ledger);
        trace_capture_close(&copy);
    }

    atomic_bool cancel = true;
    struct trace_rmv_options options = {.cancel = &cancel, .parallel = true};
    assert_int_equal(write_capture(capture, scratch_path(), &options, NULL, &error), -1);
    assert_int_equal(error.code, ECANCELED);
    trace_capture_close(&capture);
}

/* Gives the position at the end, or 0 with `error` set. */
static uint64_t replay_file(struct error *error)
{
    struct trace_capture *capture;
    struct trace_ledger *ledger = NULL;

    if (!trace_capture_open(&capture, scratch_path(), error))
        trace_ledger_at(&ledger, capture, TRACE_POSITION_END, error);

    uint64_t position = ledger ? ledger->totals.now.position : 0;
    trace_ledger_destroy(&ledger);
    trace_capture_close(&capture);
    return position;
}

/* Replays the scratch file, checking each name. Gives the position that it reached. */
static uint64_t read_names(int expected, struct error *error)
{
    struct trace_capture *capture;
    struct trace_replay *replay;
    int result = 1, names = 0;

    assert_int_equal(trace_capture_open(&capture, scratch_path(), error), 0);
    assert_int_equal(trace_replay_open(&replay, capture, error), 0);
    while ((result = trace_replay_step(replay, error)) > 0) {
        char name[64];

        if (replay->event->type != TRACE_EVENT_NAME)
            continue;
        assert_int_equal(sprintf(name, "a name to fill several chunks, number %d", names++),
                         replay->event->tail_size);
        assert_memory_equal(replay->event->tail, name, replay->event->tail_size);
    }
    assert_int_equal(result, expected);
    assert_int_equal(trace_replay_step(replay, error), expected);

    const uint64_t position = replay->ledger->totals.now.position;
    trace_replay_close(&replay);
    trace_capture_close(&capture);
    return position;
}

static void test_events_are_read_across_chunks_up_to_damage(void **state)
{
    struct trace_capture *capture = busy_capture(110000);
    struct error error;
    struct rmt_reader *reader;
    struct rmt_error detail;

    assert_int_equal(write_capture(capture, scratch_path(), NULL, NULL, &error), 0);
    assert_int_equal(read_names(0, &error), capture->extent.end_position);
    trace_capture_close(&capture);

    assert_int_equal(rmt_reader_open_path(&reader, scratch_path(), &detail), 0);
    const struct rmt_file *listed = rmt_reader_file(reader);
    const struct rmt_chunk *last = &listed->chunks[listed->chunk_count - 1];
    while (strcmp(last->name, "vkrmv.history") != 0)
        last--;
    const int descriptor = open(scratch_path(), O_WRONLY);
    assert_int_equal(pwrite(descriptor, "damage", 6, (off_t)last->offset + 20), 6);
    close(descriptor);
    rmt_reader_close(&reader);

    const uint64_t position = read_names(-1, &error);
    assert_in_range(position, 90000, 110000);
    assert_int_equal(error.code, EBADMSG);
}

#define PLAIN_EVENTS 1000

static void make_plain_then_others(const void *data, size_t index, struct trace_event *event)
{
    event->type = TRACE_EVENT_DESTROY;
    event->as.destroy.kind = index < PLAIN_EVENTS ? TRACE_KIND_FENCE : TRACE_KIND_BUFFER;
    event->time = 1000000 + index * 1000;
}

static void test_the_stream_is_cut_by_the_events_that_rmv_gets(void **state)
{
    struct trace_capture *base = script_open(), *copy;
    struct rmt_reader *reader;
    struct rmt_error detail;
    struct error error;

    for (size_t surplus = 0; surplus < 2; surplus++) {
        struct trace_capture *capture = trace_splice(
            base, (struct trace_additions){TRACE_RMT_MAX_EVENTS + PLAIN_EVENTS + surplus,
                                           make_plain_then_others});
        capture->plain_hint = PLAIN_EVENTS;
        assert_int_equal(write_capture(capture, scratch_path(), NULL, NULL, &error), 0);
        trace_capture_close(&capture);

        assert_int_equal(rmt_reader_open_path(&reader, scratch_path(), &detail), 0);
        assert_int_equal(rmt_reader_file(reader)->snapshot_count, surplus);
        if (surplus)
            assert_non_null(strstr(rmt_reader_file(reader)->snapshots->name, "starts 0.002 s"));
        rmt_reader_close(&reader);
        assert_int_equal(trace_capture_open(&copy, scratch_path(), &error), 0);
        assert_int_equal(copy->plain_hint, PLAIN_EVENTS);
        trace_capture_close(&copy);
    }
    trace_capture_close(&base);
}

static void make_one_each(const void *nanoseconds, size_t index, struct trace_event *event)
{
    event->type = TRACE_EVENT_DESTROY;
    event->as.destroy.kind = TRACE_KIND_BUFFER;
    event->time = (index + 1) * *(const uint64_t *)nanoseconds;
}

/* Writes it, and returns the file's `short_timeline`. RMV must list a start exactly if it is
 * cut. */
static uint64_t short_timeline_of(struct trace_capture *capture, bool in_layer)
{
    const struct trace_rmv_options options = {.in_layer = in_layer};
    struct trace_capture *copy;
    struct rmt_reader *reader;
    struct rmt_error detail;
    struct error error;

    assert_int_equal(write_capture(capture, scratch_path(), &options, NULL, &error), 0);
    assert_int_equal(trace_capture_open(&copy, scratch_path(), &error), 0);
    assert_int_equal(copy->extent.end_position, capture->extent.end_position);
    const uint64_t events = copy->short_timeline;
    trace_capture_close(&copy);

    assert_int_equal(rmt_reader_open_path(&reader, scratch_path(), &detail), 0);
    assert_int_equal(rmt_reader_file(reader)->snapshot_count, events != 0);
    rmt_reader_close(&reader);
    return events;
}

static void test_the_layer_cuts_the_stream_by_the_length_of_the_run(void **state)
{
    const uint64_t rate = TRACE_RMT_EVENTS_PER_SECOND;
    const struct {
        uint64_t events, nanoseconds_each, shown;
    } runs[] = {
        {rate, 1, 0},
        {rate + 1, 1, rate},
        {3 * rate, NS_PER_SECOND / rate / 2, 2 * rate},
        {3 * rate, NS_PER_SECOND / rate, 0},
    };
    struct trace_capture *base = script_open();

    for (size_t i = 0; i < LENGTH(runs); i++) {
        struct trace_capture *capture =
            trace_splice(base, (struct trace_additions){runs[i].events, make_one_each,
                                                        &runs[i].nanoseconds_each});
        capture->extent.end_time = runs[i].events * runs[i].nanoseconds_each;
        assert_int_equal(short_timeline_of(capture, true), runs[i].shown);
        assert_int_equal(short_timeline_of(capture, false), 0);
        trace_capture_close(&capture);
    }
    trace_capture_close(&base);
}

static void test_corruption_never_changes_the_events(void **state)
{
    struct trace_capture *capture = busy_capture(3);
    struct error error;
    size_t refused = 0;
    uint8_t byte;

    assert_int_equal(write_capture(capture, scratch_path(), NULL, NULL, &error), 0);
    int descriptor = open(scratch_path(), O_RDWR);
    for (off_t offset = 0; pread(descriptor, &byte, 1, offset) == 1; offset++) {
        assert_int_equal(pwrite(descriptor, &(uint8_t){byte ^ 0x11}, 1, offset), 1);
        uint64_t position = replay_file(&error);
        assert_int_equal(pwrite(descriptor, &byte, 1, offset), 1);

        if (position)
            assert_int_equal(position, capture->extent.end_position);
        else if (!strstr(error.message, "at offset"))
            fail_msg("no offset in \"%s\"", error.message);
        refused += !position;
    }
    assert_true(refused > 500);
    close(descriptor);
    trace_capture_close(&capture);
}

static void test_each_allocation_may_fail(void **state)
{
    struct trace_capture *capture = busy_capture(3);
    struct error error;
    size_t count = 0;

    assert_int_equal(write_capture(capture, scratch_path(), NULL, NULL, &error), 0);
    for (bool failed = true; failed; count++) {
        allocations_left = count;
        bool done =
            !write_capture(capture, scratch_path(), NULL, NULL, &error) && replay_file(&error);
        failed = allocations_left > count;
        allocations_left = SIZE_MAX;
        assert_int_equal(done ? 0 : error.code, failed ? ENOMEM : 0);
    }
    assert_true(count > 40);
    trace_capture_close(&capture);
}

static void test_a_checkpoint_at_an_impossible_position_is_damage(void **state)
{
    for (unsigned bits = 61; bits <= 63; bits += 2) {
        struct trace_capture *capture = script_open();
        struct error error = {0};
        script_add(capture, "skip %" PRIu64 "; fold", UINT64_C(1) << bits);
        assert_int_equal(write_capture(capture, scratch_path(), NULL, NULL, &error),
                         bits == 63 ? -1 : 0);
        assert_int_equal(strstr(error.message, "more events than") != NULL, bits == 63);
        trace_capture_close(&capture);
    }
}

/* Made once by rmv_script from capture-v1.txt. It stands for users' files: never make it again. */
static void test_version_1_still_reads(void **state)
{
    struct trace_capture *capture;
    struct trace_ledger *ledger;
    struct error error;

    assert_int_equal(trace_capture_open(&capture, FIXTURES "/capture-v1.rmv", &error), 0);
    assert_string_equal(capture->info.process.name, "script");
    assert_int_equal(capture->extent.first_position, 9);
    assert_int_equal(capture->symbols_size, 6);
    assert_memory_equal(capture->symbols, "opaque", 6);
    assert_int_equal(trace_ledger_at(&ledger, capture, TRACE_POSITION_END, &error), 0);

    const struct trace_object *buffer = trace_ledger_find(ledger, 1, TRACE_KIND_BUFFER, 2);
    assert_string_equal(buffer->name, "vertices");
    assert_string_equal(buffer->host->name, "block");
    assert_int_equal(buffer->offset, 256);
    assert_string_equal(
        trace_ledger_stack(ledger, buffer->as.created.stack)->frames[0].module->path, "/bin/game");
    assert_false(trace_ledger_stack(ledger, buffer->as.created.stack)->cut);
    assert_string_equal(ledger->snapshots[0]->name, "loaded");
    assert_int_equal(ledger->totals.peak_bound, 4000 + 65536);
    assert_int_equal(ledger->totals.leaked[TRACE_KIND_ALLOCATION].bytes, 1000001);
    trace_ledger_destroy(&ledger);
    trace_capture_close(&capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_round_trip),
        cmocka_unit_test(test_events_are_read_across_chunks_up_to_damage),
        cmocka_unit_test(test_the_stream_is_cut_by_the_events_that_rmv_gets),
        cmocka_unit_test(test_a_checkpoint_at_an_impossible_position_is_damage),
        cmocka_unit_test(test_version_1_still_reads),
        cmocka_unit_test(test_the_layer_cuts_the_stream_by_the_length_of_the_run),
        cmocka_unit_test(test_corruption_never_changes_the_events),
        cmocka_unit_test(test_each_allocation_may_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
