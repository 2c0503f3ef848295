#include "tests/unit/trace/support.h"
#include "trace/ledger/checkpoint.h"
#include "trace/ledger/consumer.h"

#define SET TRACE_KIND_DESCRIPTOR_SET
#define POOL TRACE_KIND_DESCRIPTOR_POOL

static struct trace_ledger *ledger;

/* Counts the sets whose end it hears of. */
static struct listener {
    struct trace_consumer consumer;
    uint64_t ended;
} listener;

static void listen(void *self, enum trace_change change, const struct trace_object *object)
{
    if (change == TRACE_CHANGE_DESTROYED && object->as.created.kind == SET)
        listener.ended += trace_object_count(object);
}

static void apply(const struct trace_event *event)
{
    assert_int_equal(trace_ledger_apply(ledger, event), 0);
}

static int start(void **state)
{
    listener = (struct listener){{listen}};
    return !(ledger = trace_ledger_create()) || trace_ledger_attach(ledger, &listener.consumer) ||
           trace_ledger_apply(ledger, EVENT(CREATE_POOL, created, 1, .kind = POOL));
}

static int stop(void **state)
{
    trace_ledger_destroy(&ledger);
    return 0;
}

static struct trace_object *find(uint64_t set)
{
    return trace_ledger_find(ledger, 1, SET, set);
}

static void sets_are_counted_by_pool_and_stack(void **state)
{
    const struct trace_tally *live = &ledger->totals.live[SET];
    for (uint64_t set = 100; set < 1100; set++)
        apply(EVENT(ALLOCATE_SET, allocate_set, set, 1, set % 2));
    assert_int_equal(live->count, 1000);
    assert_int_equal(trace_ledger_settle(ledger), 0);
    assert_int_equal(trace_object_count(find(100)), 500);
    assert_int_equal(trace_object_count(find(101)), 500);

    apply(with_text(EVENT(NAME, name, 501, SET), "material"));
    assert_string_equal(find(501)->name, "material");
    assert_int_equal(find(501)->as.created.stack, 1);
    apply(EVENT(ALLOCATE_SET, allocate_set, 100, 1)); /* A handle need not be unique. */
    assert_int_equal(live->count, 1001);
    for (int i = 0; i < 3; i++)
        apply(EVENT(DESTROY, destroy, 100, SET));
    assert_int_equal(live->count, 999);

    apply(EVENT(RESET, reset, 1, POOL));
    assert_int_equal(live->count, 0);
    apply(EVENT(ALLOCATE_SET, allocate_set, 100, 1));
    apply(EVENT(DESTROY_DEVICE, destroy_device, 1));
    assert_int_equal(ledger->totals.created[SET].count, 1002);
    assert_int_equal(ledger->totals.leaked[SET].count + live->count, 0);
}

/* Allocates ten sets, and resets their pool so many frames later. Returns how many were heard
 * of. */
static uint64_t live_for(int frames)
{
    listener.ended = 0;
    for (uint64_t set = 1; set <= 10; set++)
        apply(EVENT(ALLOCATE_SET, allocate_set, set, 1, set % 3));
    while (frames--)
        apply(EVENT(FRAME, frame, 1));
    apply(EVENT(RESET, reset, 1, POOL));
    assert_int_equal(ledger->totals.live[SET].count, 0);
    return listener.ended;
}

static void only_short_lives_in_a_reused_pool_go_unheard(void **state)
{
    assert_int_equal(live_for(2), 10);
    assert_int_equal(live_for(2), 0);
    assert_int_equal(live_for(20), 10);
    listener.consumer.wants_young_sets = true;
    assert_int_equal(live_for(2), 10);
}

static void a_peak_has_every_set(void **state)
{
    live_for(1);
    apply(EVENT(ALLOCATE_SET, allocate_set, 7, 1));
    assert_null(find(7));
    apply(EVENT(CREATE_MEMORY, created, 1, 4096));
    assert_non_null(find(7));
}

static int apply_to(void *copy, const struct trace_event *event)
{
    return trace_ledger_apply(copy, event);
}

/* The copy starts from a checkpoint, and settles after every event. */
static void it_does_not_matter_when_sets_settle(void **state)
{
    uint64_t seed = 7, time = 0;
    struct trace_event event;
    for (int round = 0; round < 100; round++) {
        struct trace_ledger *copy = trace_ledger_create();
        assert_int_equal(trace_checkpoint_write(ledger, apply_to, copy), 0);
        for (uint64_t left = draw(&seed, 600); left; left--) {
            draw_set_event(&seed, &event);
            event.time = ++time;
            apply(&event);
            assert_false(trace_ledger_apply(copy, &event) || trace_ledger_settle(copy));
            assert_memory_equal(&ledger->totals, &copy->totals, sizeof copy->totals);
        }
        assert_same_ledger(ledger, copy);
        trace_ledger_destroy(&copy);
    }
    assert_in_range(listener.ended, 1000, ledger->totals.created[SET].count - 1000);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(sets_are_counted_by_pool_and_stack),
        TEST(only_short_lives_in_a_reused_pool_go_unheard),
        TEST(a_peak_has_every_set),
        TEST(it_does_not_matter_when_sets_settle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
