#include <stdlib.h>
#include <string.h>

#include "tests/unit/trace/support.h"
#include "trace/event/batch.h"

static struct trace_encoder encoder;
static struct trace_decoder decoder;

static void bytes_are_as_documented(void **state)
{
    struct trace_event events[] = {
        *EVENT(CREATE_BUFFER, create_buffer, 0x100, 0x3000, .kind = TRACE_KIND_BUFFER),
        *with_text(EVENT(NAME, name, 0x100, TRACE_KIND_BUFFER), "vb"),
        *EVENT(DESTROY, destroy, 0xff, TRACE_KIND_BUFFER),
    };
    const uint8_t expected[] = {
        37,         0,      0,      0,    3,   0,   0,      0,
        8,          0,      3,      0,    7,   0,   3,      0, /* Size, events, column sizes. */
        0xc1,       9,      1,      0x43, /* create_buffer, thread 9, device 1; handle, size and
                                             kind follow. */
        0x06,       0x02,                 /* name; kind follows. */
        0x05,       0x03,                 /* destroy; handle and kind follow. */
        0x80,       0x04,   0x01,         /* Handles: +0x100, -1. */
        3 << 3 | 3, 1 << 3, 1 << 3, 2,    'v', 'b', 1 << 3, /* Values: 3 and three zeros, ... */
        0,          20,     20,                             /* Times: +0, +10, +10. */
    };
    trace_encoder_start(&encoder, TRACE_BATCH_MAX);
    for (size_t i = 0; i < LENGTH(events); i++) {
        events[i].thread = 9;
        events[i].time = 10 * i;
        assert_true(trace_encoder_add(&encoder, &events[i]));
    }
    assert_int_equal(trace_encoder_finish(&encoder), sizeof expected);
    assert_memory_equal(encoder.batch, expected, sizeof expected);
}

/* Every type, with any bits in any field. */
static void draw_wild_event(uint64_t *seed, struct trace_event *event)
{
    static const char filler[TRACE_MAX_TAIL] = "a tail";
    *event = (struct trace_event){
        .type = draw(seed, TRACE_EVENT_COUNT),
        .thread = draw(seed, 2) * UINT32_MAX,
        .device = draw(seed, 3),
        .time = draw(seed, UINT64_MAX) >> draw(seed, 64),
        .tail = filler,
    };
    for (size_t at = 0; at < trace_event_layouts[event->type].size; at += 8) {
        const uint64_t word = draw(seed, 3) ? draw(seed, UINT64_MAX) << draw(seed, 64) : 0;
        memcpy((char *)&event->as + at, &word, 8);
    }
    if (trace_event_layouts[event->type].tail != TRACE_TAIL_NOTHING)
        event->tail_size = draw(seed, 20) ? draw(seed, 9) : TRACE_MAX_TAIL;
}

static uint32_t fill_batch(uint64_t seed, uint32_t capacity)
{
    struct trace_event event;
    trace_encoder_start(&encoder, capacity);
    do
        draw_wild_event(&seed, &event);
    while (trace_encoder_add(&encoder, &event));
    return trace_encoder_finish(&encoder);
}

static void any_event_comes_back(void **state)
{
    for (uint64_t round = 0; round < 100; round++) {
        uint64_t seed = round << 32;
        const uint32_t capacity = round % 2 ? TRACE_BATCH_MAX : TRACE_BATCH_MIN;
        const uint32_t size = fill_batch(seed, capacity);
        assert_in_range(size, 17, capacity);

        struct trace_event written, read;
        assert_true(trace_decoder_start(&decoder, encoder.batch, size));
        for (uint32_t i = 0; i < encoder.events; i++) {
            draw_wild_event(&seed, &written);
            assert_int_equal(trace_decoder_next(&decoder, &read), 1);
            assert_same_event(&written, &read);
            assert_int_equal(written.time, read.time);
        }
        assert_int_equal(trace_decoder_next(&decoder, &read), 0);
    }
}

static int decode_all(const void *batch, size_t size)
{
    struct trace_event event;
    void *exact = malloc(size + 1); /* So that a sanitizer sees any read past the end. */
    assert_non_null(exact);
    int result =
        trace_decoder_start(&decoder, memcpy((char *)exact + 1, batch, size), size) ? 1 : -1;
    while (result > 0)
        result = trace_decoder_next(&decoder, &event);
    free(exact);
    return result;
}

static void a_wrong_size_or_count_is_refused(void **state)
{
    const uint32_t size = fill_batch(1, TRACE_BATCH_MIN);
    assert_int_equal(decode_all(encoder.batch, size), 0);
    for (uint32_t cut = 0; cut < size; cut++)
        assert_int_equal(decode_all(encoder.batch, cut), -1);
    for (size_t bit = 0; bit < 8 * sizeof(struct trace_batch_header); bit++) {
        encoder.batch[bit / 8] ^= 1 << bit % 8;
        assert_int_equal(decode_all(encoder.batch, size), -1);
        encoder.batch[bit / 8] ^= 1 << bit % 8;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_as_documented),
        cmocka_unit_test(any_event_comes_back),
        cmocka_unit_test(a_wrong_size_or_count_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
