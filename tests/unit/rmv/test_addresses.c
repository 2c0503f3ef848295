/* Invented addresses: apart, dense, recycled, and kind to an unbalanced tree. */
#include <errno.h>
#include <stdlib.h>

#include "base/containers/map.h"
#include "rmt/ranges.h"
#include "tests/unit/rmt/support.h"
#include "trace/rmv/addresses.h"

#define SPACE                                  \
    {                                          \
        .start = 1024 * GIB, .end = 4096 * GIB \
    }

static void test_churn_stays_apart_and_dense(void **state)
{
    static struct rmt_range live[2000];
    struct trace_address_space space = SPACE;
    struct rmt_ranges taken = {0};
    uint64_t seed = 1, bytes = 0, peak = 0, highest = 0;

    for (int round = 0; round < 200000; round++) {
        struct rmt_range *range = &live[random_bits(&seed, 32) % COUNT_OF(live)];
        /* The mix of sizes keeps changing, as from one level of a game to the next. */
        uint64_t size = 1 + random_bits(&seed, 12 + round / 10000 % 10 + random_bits(&seed, 3));

        if (range->start) {
            trace_address_release(&space, range->start);
            rmt_ranges_remove(&taken, range->start);
        }
        bytes += size - (range->end - range->start);
        assert_int_equal(trace_address_take(&space, size, &range->start), 0);
        range->end = range->start + size;
        assert_int_equal(range->start % RMT_PAGE_BYTES, 0);
        assert_int_equal(rmt_ranges_add(&taken, *range), 0);
        peak = bytes > peak ? bytes : peak;
        highest = range->end > highest ? range->end : highest;
    }
    assert_in_range(highest - space.start, peak, peak * 3 / 2);

    for (size_t i = 0; i < COUNT_OF(live); i++)
        trace_address_release(&space, live[i].start);
    assert_int_equal(trace_address_take(&space, 1, &live[0].start), 0);
    assert_int_equal(space.slab_count, 1);
    rmt_ranges_free(&taken);
    trace_address_space_free(&space);
}

static void test_a_million_make_a_shallow_tree(void **state)
{
    enum {
        COUNT = 1000000
    };
    static struct node {
        uint64_t address;
        struct node *children[2];
    } nodes[COUNT];
    struct trace_address_space space = SPACE;
    struct node *root = NULL;

    for (struct node *node = nodes; node < nodes + COUNT; node++) {
        struct node **link = &root;
        int depth = 0;

        assert_int_equal(trace_address_take(&space, 4096, &node->address), 0);
        assert_true(node->address < space.start + COUNT * UINT64_C(4096) * 5 / 4);
        for (; *link; depth++)
            link = &(*link)->children[node->address > (*link)->address];
        *link = node;
        assert_in_range(depth, 0, 100);
    }
    trace_address_space_free(&space);
}

/* The fewest allocations and frees of one size that it takes for an address to come back. */
static size_t rounds_to_reuse(uint64_t size, uint64_t budget)
{
    struct trace_address_space space = SPACE;
    struct map taken_in = {0};
    size_t fewest = SIZE_MAX;
    uint64_t address;

    space.budget = budget;
    for (uintptr_t round = 1; round < 3 * TRACE_ADDRESSES_WAITING; round++) {
        assert_int_equal(trace_address_take(&space, size, &address), 0);
        assert_true(address < space.start + budget * 3 / 2);

        const uintptr_t before = (uintptr_t)map_get(&taken_in, address);
        fewest = before && round - before < fewest ? round - before : fewest;
        assert_true(map_try_put(&taken_in, address, (void *)round));
        trace_address_release(&space, address);
    }
    map_clear(&taken_in, NULL);
    trace_address_space_free(&space);
    return fewest;
}

static void test_an_address_waits_as_long_as_it_can(void **state)
{
    assert_int_equal(rounds_to_reuse(256 * MIB, 24 * GIB), 96);
    assert_int_equal(rounds_to_reuse(4096, 24 * GIB), TRACE_ADDRESSES_WAITING);
}

static void test_space_runs_out(void **state)
{
    struct trace_address_space space = {.start = GIB, .end = 66 * GIB};
    uint64_t address;

    assert_int_equal(trace_address_take(&space, 64 * GIB, &address), 0);
    assert_int_equal(trace_address_take(&space, GIB + 1, &address), -ENOSPC);
    assert_int_equal(trace_address_take(&space, GIB, &address), 0);
    assert_int_equal(address, 65 * GIB);
    trace_address_space_free(&space);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_churn_stays_apart_and_dense),
        cmocka_unit_test(test_a_million_make_a_shallow_tree),
        cmocka_unit_test(test_an_address_waits_as_long_as_it_can),
        cmocka_unit_test(test_space_runs_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
