#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/trace/support.h"
#include "trace/ledger/checkpoint.h"
#include "trace/ledger/consumer.h"

static struct trace_ledger *ledger;

static int create_ledger(void **state)
{
    return (ledger = trace_ledger_create()) ? 0 : -1;
}

static int destroy_ledger(void **state)
{
    trace_ledger_destroy(&ledger);
    return 0;
}

static void apply(const struct trace_event *event)
{
    assert_int_equal(trace_ledger_apply(ledger, event), 0);
}

static void create(uint16_t kind, uint64_t handle, uint64_t size)
{
    struct trace_event *event = EVENT(CREATE_OBJECT, created, handle, size, .kind = kind);
    event->type = trace_kind_create_event(kind);
    apply(event);
}

static void bind_buffer(uint64_t buffer, uint64_t memory)
{
    apply(EVENT(BIND, bind, buffer, memory, .kind = TRACE_KIND_BUFFER));
}

static struct trace_object *find(uint32_t kind, uint64_t handle)
{
    return trace_ledger_find(ledger, 1, kind, handle);
}

#define assert_tally(tally, expected_count, expected_bytes) \
    (assert_int_equal((tally).count, expected_count),       \
     assert_int_equal((tally).bytes, expected_bytes))

static void the_peak_is_where_most_is_bound_and_named(void **state)
{
    create(TRACE_KIND_ALLOCATION, 1, 1000);
    create(TRACE_KIND_BUFFER, 2, 300);
    bind_buffer(2, 1);
    apply(with_text(EVENT(NAME, name, 2, TRACE_KIND_BUFFER), "kept"));
    apply(EVENT(FRAME, frame, 0));
    apply(EVENT(DESTROY, destroy, 2, TRACE_KIND_BUFFER));
    create(TRACE_KIND_BUFFER, 2, 300);
    bind_buffer(2, 1);
    apply(with_text(EVENT(NAME, name, 2, TRACE_KIND_BUFFER), "a tie, and later"));

    assert_int_equal(ledger->totals.peak_bytes, 1000);
    assert_int_equal(ledger->totals.peak_bound, 300);
    assert_int_equal(ledger->totals.peak.position, 4);
}

static void what_outlives_its_device_leaks_and_is_no_longer_live(void **state)
{
    create(TRACE_KIND_ALLOCATION, 1, 1000);
    create(TRACE_KIND_BUFFER, 2, 300);
    bind_buffer(2, 1);
    create(TRACE_KIND_DRIVER_MEMORY, 3, 4096);
    create(TRACE_KIND_COMMAND_POOL, 4, 0);
    create(TRACE_KIND_COMMAND_BUFFER, 5, 0);
    apply(EVENT(ADOPT, adopt, 5, 4, TRACE_KIND_COMMAND_BUFFER, TRACE_KIND_COMMAND_POOL));
    struct trace_event *elsewhere = EVENT(CREATE_MEMORY, created, 1, 70);
    elsewhere->device = 2;
    apply(elsewhere);
    apply(EVENT(DESTROY_DEVICE, destroy_device, 1));

    const struct trace_totals *totals = &ledger->totals;
    assert_tally(totals->leaked[TRACE_KIND_ALLOCATION], 1, 1000);
    assert_tally(totals->leaked[TRACE_KIND_BUFFER], 1, 300);
    assert_tally(totals->leaked[TRACE_KIND_COMMAND_POOL], 1, 0);
    assert_tally(totals->leaked[TRACE_KIND_COMMAND_BUFFER], 0, 0);
    assert_tally(totals->leaked[TRACE_KIND_DRIVER_MEMORY], 0, 0);
    assert_tally(totals->live[TRACE_KIND_ALLOCATION], 1, 70);
    assert_int_equal(totals->bound, 0);
    assert_ptr_equal(find(TRACE_KIND_BUFFER, 2)->host, find(TRACE_KIND_ALLOCATION, 1));
    assert_null(find(TRACE_KIND_COMMAND_BUFFER, 5));
}

static void a_leaked_swapchain_weighs_what_its_memory_did(void **state)
{
    create(TRACE_KIND_SWAPCHAIN, 1, 0);
    for (uint64_t memory = 2; memory <= 3; memory++) {
        create(TRACE_KIND_SWAPCHAIN_MEMORY, memory, 500);
        apply(EVENT(ADOPT, adopt, memory, 1, TRACE_KIND_SWAPCHAIN_MEMORY, TRACE_KIND_SWAPCHAIN));
    }
    apply(EVENT(DESTROY_DEVICE, destroy_device, 0));
    assert_tally(ledger->totals.leaked[TRACE_KIND_SWAPCHAIN], 1, 1000);
    assert_tally(ledger->totals.leaked[TRACE_KIND_SWAPCHAIN_MEMORY], 0, 0);
}

/* The host of the last bind is kept at hand. */
static void a_bind_finds_the_newest_host_with_its_handle(void **state)
{
    for (uint64_t round = 1; round <= 3; round++) {
        if (round == 3)
            apply(EVENT(DESTROY, destroy, 7, TRACE_KIND_ALLOCATION));
        else
            create(TRACE_KIND_ALLOCATION, 7, 100 * round);
        create(TRACE_KIND_BUFFER, round, 10);
        bind_buffer(round, 7);
        assert_int_equal(find(TRACE_KIND_BUFFER, round)->host->as.created.size,
                         round == 2 ? 200 : 100);
    }
}

static void objects_may_share_a_handle(void **state)
{
    create(TRACE_KIND_ALLOCATION, 7, 1000);
    for (int i = 0; i < 3; i++)
        create(TRACE_KIND_BUFFER, 7, 10);
    for (int i = 0; i < 3; i++)
        bind_buffer(7, 7);
    assert_int_equal(ledger->totals.bound, 30);

    for (int i = 0; i < 4; i++)
        apply(EVENT(DESTROY, destroy, 7, TRACE_KIND_BUFFER));
    assert_tally(ledger->totals.live[TRACE_KIND_BUFFER], 0, 0);
    assert_tally(ledger->totals.live[TRACE_KIND_ALLOCATION], 1, 1000);
}

static void memory_freed_under_a_resource_leaves_it_unbound_but_once_bound(void **state)
{
    create(TRACE_KIND_ALLOCATION, 1, 1000);
    create(TRACE_KIND_BUFFER, 2, 300);
    create(TRACE_KIND_BUFFER, 3, 50);
    bind_buffer(2, 1);
    apply(EVENT(DESTROY, destroy, 1, TRACE_KIND_ALLOCATION));
    assert_null(find(TRACE_KIND_BUFFER, 2)->host);
    assert_int_equal(ledger->totals.bound, 0);

    apply(EVENT(DESTROY, destroy, 2, TRACE_KIND_BUFFER));
    apply(EVENT(DESTROY, destroy, 3, TRACE_KIND_BUFFER));
    assert_tally(ledger->totals.never_bound[TRACE_KIND_BUFFER], 1, 50);
}

static void sparse_ranges_agree_with_a_table_of_pages(void **state)
{
    enum {
        PAGES = 1024 /* Enough for several blocks of ranges. */
    };
    uint64_t seed = 0, expected[PAGES] = {0};
    create(TRACE_KIND_BUFFER, 9, PAGES);
    for (uint64_t memory = 1; memory < 4; memory++)
        create(TRACE_KIND_ALLOCATION, memory, 200);

    for (int round = 0; round < 2000; round++) {
        const uint64_t start = draw(&seed, PAGES), room = PAGES - start;
        const uint64_t size = 1 + draw(&seed, round % 500 == 499 || room < 4 ? room : 4);
        const uint64_t memory = draw(&seed, 4), offset = draw(&seed, 100);
        apply(EVENT(BIND_RANGE, bind_range, 9, memory, offset, size, start, TRACE_KIND_BUFFER));
        for (uint64_t i = 0; i < size; i++)
            expected[start + i] = memory ? memory * 1000 + offset + i : 0;

        uint64_t actual[PAGES] = {0}, bound = 0;
        const struct trace_object *buffer = find(TRACE_KIND_BUFFER, 9);
        trace_foreach_range (range, buffer) {
            for (uint64_t i = 0; i < range->as.created.size; i++, bound++)
                actual[range->as.range.resource_offset + i] =
                    range->host->as.created.handle * 1000 + range->offset + i;
        }
        assert_memory_equal(actual, expected, sizeof actual);
        assert_int_equal(ledger->totals.bound, bound);
        assert_int_equal(buffer->range_bytes, bound);
    }
}

static void tiles_are_counted_once_however_they_are_rebound(void **state)
{
    create(TRACE_KIND_ALLOCATION, 1, 1 << 20);
    apply(EVENT(CREATE_IMAGE, create_image, 2, .kind = TRACE_KIND_IMAGE, .width = 500,
                .height = 500, .depth = 1, .layers = 2, .mips = 2, .alignment = 100,
                .tile_width = 128, .tile_height = 128, .tile_depth = 1));
#define TILES(memory, layer, mip, x, y, width, height) \
    apply(EVENT(BIND_TILES, bind_tiles, 2, memory, 0, layer, mip, 1, x, y, 0, width, height, 1))
    TILES(1, 0, 0, 0, 0, 500, 500);
    assert_int_equal(ledger->totals.bound, 1600);
    TILES(1, 0, 0, 128, 128, 256, 256);
    assert_int_equal(ledger->totals.bound, 1600);
    TILES(0, 0, 0, 384, 0, 116, 500);
    assert_int_equal(ledger->totals.bound, 1200);
    TILES(1, 1, 0, 0, 0, 128, 128);
    TILES(1, 0, 1, 0, 0, 250, 250);
    assert_int_equal(ledger->totals.bound, 1700);
}

static void names_are_valid_text_and_can_be_cleared(void **state)
{
    create(TRACE_KIND_SWAPCHAIN_IMAGE, 1, 10);
    apply(with_text(EVENT(NAME, name, 1, TRACE_KIND_IMAGE), "caf\xc3\xa9 \xc3"));
    assert_string_equal(find(TRACE_KIND_IMAGE, 1)->name, "caf\xc3\xa9 \xef\xbf\xbd");
    apply(EVENT(NAME, name, 1, TRACE_KIND_IMAGE));
    assert_null(find(TRACE_KIND_IMAGE, 1)->name);
}

static void many_objects_with_names_of_every_length_are_all_found(void **state)
{
    enum {
        COUNT = TRACE_MAX_TAIL + 1
    };
    static char text[COUNT];
    memset(text, 'n', sizeof text - 1);
    for (int round = 0; round < 2; round++) {
        for (uint64_t i = 0; i < COUNT; i++) {
            create(TRACE_KIND_BUFFER, i << 12, i);
            apply(with_text(EVENT(NAME, name, i << 12, TRACE_KIND_BUFFER), text + i));
        }
        for (uint64_t step = 0; step < COUNT; step++) {
            const uint64_t i = step * 1000 % COUNT;
            const struct trace_object *buffer = find(TRACE_KIND_BUFFER, i << 12);
            assert_int_equal(buffer->as.created.size, i);
            assert_string_equal(buffer->name ? buffer->name : "", text + i);
            apply(EVENT(DESTROY, destroy, i << 12, TRACE_KIND_BUFFER));
        }
        assert_tally(ledger->totals.live[TRACE_KIND_BUFFER], 0, 0);
    }
}

static void impossible_events_are_refused(void **state)
{
    const struct trace_event *const events[] = {
        EVENT(CREATE_OBJECT, created, .kind = TRACE_KIND_COUNT),
        EVENT(CREATE_OBJECT, created, .kind = TRACE_KIND_RANGE),
        EVENT(CREATE_BUFFER, created, .kind = TRACE_KIND_IMAGE),
        EVENT(CREATE_MEMORY, create_memory, .heap = TRACE_HEAP_COUNT),
        EVENT(CREATE_MEMORY, created, .flags = TRACE_FLAG_LEAKED),
        &(struct trace_event){TRACE_EVENT_CREATE_MEMORY, .device = TRACE_MAX_DEVICE + 1},
        EVENT(MODULE, module, .build_id_size = 1),
        EVENT(STACK, stack, 0),
    };
    for (size_t i = 0; i < LENGTH(events); i++)
        assert_int_equal(trace_ledger_apply(ledger, events[i]), -EINVAL);
}

/* The first release stored a 64-bit id, whose upper half is now the extent. */
static void a_stack_of_the_first_release_is_cut_if_it_met_one_of_its_limits(void **state)
{
    enum {
        IN_MODULE = 0x1800,
        GENERATED = 0x9000
    };
    static const struct {
        uint32_t id, extent, depth, outermost;
        bool cut;
    } cases[] = {
        {1, TRACE_STACK_UNSAID, 63, IN_MODULE, false},
        {2, TRACE_STACK_UNSAID, 64, IN_MODULE, true},
        {3, TRACE_STACK_UNSAID, 3, GENERATED, true},
        {4, TRACE_STACK_UNSAID, 0, IN_MODULE, true},
        {65536, TRACE_STACK_UNSAID, 8, IN_MODULE, false},
        {65537, TRACE_STACK_UNSAID, 8, IN_MODULE, true},
        {65538, TRACE_STACK_UNSAID, 7, IN_MODULE, false},
        {5, TRACE_STACK_WHOLE, 64, GENERATED, false},
        {6, TRACE_STACK_CUT, 3, IN_MODULE, true},
    };
    apply(with_text(EVENT(MODULE, module, .start = 0x1000, .end = 0x2000), "/bin/game"));
    for (size_t i = 0; i < LENGTH(cases); i++) {
        uint64_t addresses[64];
        for (uint32_t frame = 0; frame < cases[i].depth; frame++)
            addresses[frame] = frame + 1 < cases[i].depth ? IN_MODULE : cases[i].outermost;
        struct trace_event *event = EVENT(STACK, stack, cases[i].id, cases[i].extent);
        event->tail = addresses;
        event->tail_size = cases[i].depth * sizeof *addresses;
        apply(event);
        assert_int_equal(trace_ledger_stack(ledger, cases[i].id)->cut, cases[i].cut);
    }
}

static void command_memory_counts_for_its_buffer_and_its_pool(void **state)
{
    create(TRACE_KIND_COMMAND_POOL, 1, 0);
    for (uint64_t i = 2; i < 4; i++) {
        create(TRACE_KIND_COMMAND_BUFFER, i, 0);
        apply(EVENT(ADOPT, adopt, i, 1, TRACE_KIND_COMMAND_BUFFER, TRACE_KIND_COMMAND_POOL));
        create(TRACE_KIND_DRIVER_MEMORY, i, 100 * i);
        apply(EVENT(ADOPT, adopt, i, i, TRACE_KIND_DRIVER_MEMORY, TRACE_KIND_COMMAND_BUFFER));
    }
    assert_int_equal(trace_object_bytes(find(TRACE_KIND_COMMAND_BUFFER, 2)), 200);
    apply(EVENT(DESTROY, destroy, 2, TRACE_KIND_COMMAND_BUFFER)); /* The driver keeps its memory. */
    assert_int_equal(trace_object_bytes(find(TRACE_KIND_COMMAND_POOL, 1)), 500);
    apply(EVENT(DESTROY_DEVICE, destroy_device, 1));
    assert_tally(ledger->totals.leaked[TRACE_KIND_COMMAND_POOL], 1, 500);
}

/* Keeps its own books from the changes alone. */
struct books {
    struct trace_consumer consumer;
    uint64_t live[TRACE_KIND_COUNT];
};

struct entry {
    uint64_t size;
    bool bound;
};

static void keep_books(void *data, enum trace_change change, const struct trace_object *object)
{
    struct books *books = data;
    const struct trace_created *created = &object->as.created;
    struct entry *entry = trace_consumer_state(&books->consumer, object);
    if (change == TRACE_CHANGE_CREATED) {
        assert_int_equal(entry->bound, 0);
        books->live[created->kind] += entry->size = created->size;
    } else if (change == TRACE_CHANGE_UPDATED && !trace_object_is_range(object) &&
               !trace_object_leaked(object)) {
        books->live[created->kind] += created->size - entry->size;
        entry->size = created->size;
    } else if (change == TRACE_CHANGE_DESTROYED) {
        books->live[created->kind] -= created->size;
    } else if (change == TRACE_CHANGE_BOUND || change == TRACE_CHANGE_UNBOUND) {
        assert_non_null(object->host);
        assert_int_equal(entry->bound, change == TRACE_CHANGE_UNBOUND);
        entry->bound = change == TRACE_CHANGE_BOUND;
    }
}

static void assert_totals_match_objects(const struct books *books)
{
    uint64_t live[TRACE_KIND_COUNT] = {0}, counts[TRACE_KIND_COUNT] = {0}, bound = 0;
    struct trace_object *object;
    assert_int_equal(trace_ledger_settle(ledger), 0);
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_leaked(object))
            continue;
        live[object->as.created.kind] += object->as.created.size;
        counts[object->as.created.kind] += trace_object_count(object);
        trace_foreach_tenant (tenant, object)
            bound += object->as.created.kind == TRACE_KIND_ALLOCATION ? tenant->as.created.size : 0;
    }
    assert_int_equal(ledger->totals.bound, bound);
    for (int kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        assert_tally(ledger->totals.live[kind], counts[kind], live[kind]);
        assert_int_equal(books->live[kind], live[kind]);
    }
}

static void totals_and_consumers_agree_with_the_objects(void **state)
{
    uint64_t seed = 0;
    static struct books books[2]; /* They outlive the ledger. */
    struct trace_event event;
    for (int i = 0; i < 20000; i++) {
        if (i == 0 || i == 500) {
            struct trace_consumer *consumer = &books[i != 0].consumer;
            *consumer = (struct trace_consumer){keep_books, .state_size = sizeof(struct entry)};
            assert_int_equal(trace_ledger_attach(ledger, consumer), 0);
        }
        draw_event(&seed, &event);
        apply(&event);
        if (i >= 500 && i % 10 == 0)
            assert_totals_match_objects(&books[i / 10 % 2]);
    }
    assert_true(ledger->totals.peak_bound > 0);
}

static struct trace_object_use use_of(uint64_t buffer)
{
    return trace_object_use(ledger, find(TRACE_KIND_BUFFER, buffer));
}

static void use_lasts_until_the_step_before_it_went_idle(void **state)
{
    create(TRACE_KIND_BUFFER, 1, 100);
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 1)
            apply(EVENT(USE, use, 1, TRACE_KIND_BUFFER, TRACE_USE_READ, .active = 1));
        apply(EVENT(SUBMIT, submit, 0));
        apply(EVENT(FRAME, frame, 0));
        if (frame == 4) {
            assert_int_equal(use_of(1).last.frame, 4);
            apply(EVENT(USE, use, 1, TRACE_KIND_BUFFER));
        }
        apply(EVENT(USE_STEP, use_step, 0));
    }
    assert_int_equal(use_of(1).how, TRACE_USE_READ);
    assert_int_equal(use_of(1).first.frame, 1);
    assert_int_equal(use_of(1).first_submit, 1);
    assert_int_equal(use_of(1).last.frame, 3);
    assert_int_equal(use_of(1).last_submit, 3);
}

static void destroyed_resources_are_tallied_by_their_use(void **state)
{
    ledger->records_use = true;
    for (uint64_t i = 1; i <= 5; i++) {
        create(TRACE_KIND_ALLOCATION, i, 100);
        create(TRACE_KIND_BUFFER, i, 1 << i);
        bind_buffer(i, i);
        if (i > 1)
            apply(EVENT(USE, use, i, TRACE_KIND_BUFFER, TRACE_USE_WRITTEN, .active = 1));
    }
    apply(EVENT(MAP, map_memory, 3));
    apply(EVENT(EXPORT, export_memory, 4));
    for (uint64_t i = 1; i <= 4; i++)
        apply(EVENT(DESTROY, destroy, i, TRACE_KIND_BUFFER));
    apply(EVENT(USE, use, .unknown = TRACE_UNKNOWN_GAVE_UP));
    apply(EVENT(DESTROY, destroy, 5, TRACE_KIND_BUFFER));

    const struct trace_tally *destroyed = ledger->totals.use.destroyed;
    assert_tally(destroyed[TRACE_USE_CLASS_NEVER_USED], 1, 2);
    assert_tally(destroyed[TRACE_USE_CLASS_NEVER_READ], 1, 4);
    assert_tally(destroyed[TRACE_USE_CLASS_NEEDED], 1, 8);
    assert_tally(destroyed[TRACE_USE_CLASS_UNKNOWN], 2, 16 + 32);
}

static int apply_to(void *copy, const struct trace_event *event)
{
    return trace_ledger_apply(copy, event);
}

static void a_checkpoint_gives_a_ledger_that_goes_on_alike(void **state)
{
    uint64_t seed = 1 << 20, time = 0;
    struct trace_event event;
    for (int round = 0; round < 60; round++) {
        struct trace_ledger *copy = trace_ledger_create();
        assert_int_equal(trace_checkpoint_write(ledger, apply_to, copy), 0);
        assert_same_ledger(ledger, copy);
        for (int i = 0; i < 300; i++) {
            draw_event(&seed, &event);
            event.time = ++time;
            apply(&event);
            assert_int_equal(trace_ledger_apply(copy, &event), 0);
        }
        assert_same_ledger(ledger, copy);
        trace_ledger_destroy(&copy);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, create_ledger, destroy_ledger)
    const struct CMUnitTest tests[] = {
        TEST(the_peak_is_where_most_is_bound_and_named),
        TEST(what_outlives_its_device_leaks_and_is_no_longer_live),
        TEST(a_leaked_swapchain_weighs_what_its_memory_did),
        TEST(a_bind_finds_the_newest_host_with_its_handle),
        TEST(objects_may_share_a_handle),
        TEST(memory_freed_under_a_resource_leaves_it_unbound_but_once_bound),
        TEST(sparse_ranges_agree_with_a_table_of_pages),
        TEST(tiles_are_counted_once_however_they_are_rebound),
        TEST(names_are_valid_text_and_can_be_cleared),
        TEST(many_objects_with_names_of_every_length_are_all_found),
        TEST(impossible_events_are_refused),
        TEST(a_stack_of_the_first_release_is_cut_if_it_met_one_of_its_limits),
        TEST(use_lasts_until_the_step_before_it_went_idle),
        TEST(destroyed_resources_are_tallied_by_their_use),
        TEST(command_memory_counts_for_its_buffer_and_its_pool),
        TEST(totals_and_consumers_agree_with_the_objects),
        TEST(a_checkpoint_gives_a_ledger_that_goes_on_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
