/* What the sample captures do not show of other producers' streams. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/rmv/script.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

#define ALLOCATE(address, size, heap) \
    TOKEN(0, VIRTUAL_ALLOCATE, virtual_allocate, address, size, {heap}, 1)
#define CREATE(id, TYPE, ...) \
    TOKEN(0, RESOURCE_CREATE, resource_create, id, RMT_RESOURCE_##TYPE, __VA_ARGS__)
#define BIND(id, address, size) TOKEN(0, RESOURCE_BIND, resource_bind, address, size, id)
#define USERDATA(KIND, ...) TOKEN(0, USERDATA, userdata, RMT_USERDATA_##KIND, __VA_ARGS__)

static struct trace_ledger *ledger;
static struct error error;

static int load(void)
{
    struct trace_capture *capture;
    FILE *out = fopen(scratch_path(), "w");

    assert_int_equal(fwrite(file.bytes, file.size, 1, out), 1);
    fclose(out);
    trace_ledger_destroy(&ledger);
    assert_int_equal(trace_capture_open(&capture, scratch_path(), &error), 0);
    assert_int_equal(capture->origin, TRACE_FROM_FOREIGN_RMV);

    int result = trace_ledger_at(&ledger, capture, TRACE_POSITION_END, &error);
    trace_capture_close(&capture);
    return result;
}

static void replay(struct rmt_writer *writer)
{
    finish(writer);
    assert_int_equal(load(), 0);
}

static struct trace_object *find(uint32_t kind, uint64_t handle)
{
    return trace_ledger_find(ledger, 1, kind, handle);
}

static void test_only_buffers_move(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, ALLOCATE(GIB, MIB, RMT_HEAP_INVISIBLE));
    put(writer, CREATE(1, BUFFER, .buffer.size = 100));
    put(writer, CREATE(2, IMAGE, .image.size = 100));
    for (uint32_t id = 1; id <= 2; id++) {
        put(writer, BIND(id, GIB + 16, 200));
        put(writer, BIND(id, GIB + 32, 300));
    }
    put(writer, CREATE(3, BUFFER, .buffer.size = 1));
    put(writer, CREATE(3, PIPELINE, .owner = 0));
    replay(writer);
    assert_int_equal(find(TRACE_KIND_BUFFER, 1)->offset, 32);
    assert_int_equal(find(TRACE_KIND_IMAGE, 2)->offset, 16);
    assert_int_equal(ledger->totals.bound, 500);
    assert_null(find(TRACE_KIND_BUFFER, 3));
}

static void test_heaps_as_rmv_counts_them(void **state)
{
    struct rmt_writer_options options = usual_options(RMT_CONTAINER_RDF);

    options.system.segments[RMT_HEAP_INVISIBLE].size = 0;
    struct rmt_writer *writer = start_with(&options);
    put(writer, ALLOCATE(GIB, MIB, RMT_HEAP_INVISIBLE));
    put(writer, ALLOCATE(2 * GIB, 2 * MIB, RMT_HEAP_NONE));
    put(writer, ALLOCATE(3 * GIB, 4 * MIB, RMT_HEAP_LOCAL));
    put(writer, CREATE(1, IMAGE, .image.flags = RMT_IMAGE_SPARSE));
    put(writer, BIND(1, 3 * GIB, 4 * MIB));
    replay(writer);
    assert_int_equal(ledger->totals.heap_peak[TRACE_HEAP_LOCAL], MIB);
    assert_int_equal(ledger->totals.heap_peak[TRACE_HEAP_SYSTEM], 2 * MIB);
    assert_int_equal(ledger->totals.heap_peak[TRACE_HEAP_NONE], 4 * MIB);
}

static void test_names_and_implicit_resources(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, ALLOCATE(GIB, MIB, RMT_HEAP_LOCAL));
    put(writer, CREATE(1, HEAP, .owner = 0));
    put(writer, NAME(0, 1, "block"));
    put(writer, BIND(1, GIB, MIB));
    put(writer, CREATE(2, IMAGE, .owner = 0));
    put(writer, BIND(2, GIB, MIB));
    put(writer, CREATE(3, BUFFER, .owner = 0));
    put(writer, USERDATA(CORRELATION, 2, 99));
    put(writer, NAME(0, 99, "by correlation"));
    put(writer, USERDATA(IMPLICIT_V2, 99, .implicit_type = RMT_IMPLICIT_HEAP));
    put(writer, USERDATA(IMPLICIT, 3));
    replay(writer);
    assert_string_equal(find(TRACE_KIND_ALLOCATION, GIB)->name, "block");
    assert_string_equal(find(TRACE_KIND_IMAGE, 2)->name, "by correlation");
    assert_null(find(TRACE_KIND_RMT_HEAP, 1));
    assert_null(find(TRACE_KIND_BUFFER, 3));
}

static void test_any_stream_replays_or_is_refused(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_LEGACY);
    uint64_t seed = 1;

    for (int i = 0; i < 20000; i++) {
        struct rmt_token token = random_token(&seed, true);
        if (token.type != RMT_TOKEN_PAGE_TABLE_UPDATE)
            rmt_writer_put(writer, &token);
    }
    replay(writer);
    assert_true(ledger->totals.objects > 1000);

    /* There is no token of type 2, and none is long enough to step over these. */
    memset(file.bytes + file.size / 2, 2, 2 * RMT_MAX_USERDATA_BYTES);
    assert_int_equal(load(), -1);
    assert_int_equal(error.code, EBADMSG);
    assert_non_null(strstr(error.message, "damaged at offset"));
    trace_ledger_destroy(&ledger);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_buffers_move),
        cmocka_unit_test(test_heaps_as_rmv_counts_them),
        cmocka_unit_test(test_names_and_implicit_resources),
        cmocka_unit_test(test_any_stream_replays_or_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
