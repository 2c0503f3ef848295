/* Each way in which a caller could make a file that RMV refuses or misreads. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "rmt/codec.h"
#include "tests/unit/rmt/support.h"

#define BASE (4 * GIB)
#define ALLOCATE(address, size) TOKEN(0, VIRTUAL_ALLOCATE, virtual_allocate, address, size, {0}, 1)
#define FREE(address) TOKEN(0, VIRTUAL_FREE, virtual_free, address)
#define BIND(...) TOKEN(0, RESOURCE_BIND, resource_bind, __VA_ARGS__)
#define CREATE(...) TOKEN(0, RESOURCE_CREATE, resource_create, __VA_ARGS__)
#define PAGES(virtual, physical, count, size) \
    TOKEN(0, PAGE_TABLE_UPDATE, page_table_update, virtual, physical, count, size, RMT_PAGES_UPDATE)
#define PRESENT(ticks) TOKEN(ticks, MISC, misc, RMT_MISC_PRESENT)
#define refused(writer, token, REASON) \
    assert_int_equal(rmt_writer_put(writer, token), RMT_DROP_##REASON)

static uint32_t family_written(uint32_t family, uint64_t invisible_size)
{
    struct rmt_writer_options options = usual_options(RMT_CONTAINER_RDF);

    options.system.adapter.family = family;
    options.system.segments[RMT_HEAP_INVISIBLE].size = invisible_size;
    finish(start_with(&options));

    struct rmt_reader *reader = open_file();
    family = rmt_reader_file(reader)->system.adapter.family;
    assert_int_equal(rmt_reader_file(reader)->system.segments[RMT_HEAP_INVISIBLE].base, 256 * MIB);
    expect_end(reader);
    return family;
}

static void test_family_is_one_that_rmv_opens(void **state)
{
    assert_int_equal(family_written(0, GIB), 0x8f);
    assert_int_equal(family_written(0x8e, GIB), 0x8f);
    assert_int_equal(family_written(0x91, GIB), 0x91);
    assert_int_equal(family_written(0x98, GIB), 0x8f);
    assert_int_equal(family_written(0x98, 0), 0x98);
}

static void test_time_is_exact_ordered_and_bounded(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    for (uint64_t time = 0; time < 20000; time += 20)
        put(writer, TOKEN(time, RESOURCE_DESTROY, resource_destroy, 1));
    put(writer, PRESENT(5));
    put(writer, PRESENT(UINT64_MAX));
    assert_int_equal(finish(writer).clamped, 1);

    struct rmt_reader *reader = open_file();
    for (uint64_t time = 0; time < 20000; time += 20)
        assert_int_equal(next(reader).time, 3008 + time / 32 * 32);
    assert_int_equal(next(reader).time, 3008 + 19968);
    assert_int_equal(next(reader).time, 3008 + RMT_MAX_TICKS);
    expect_end(reader);
}

static void test_fields_are_clamped(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, CREATE(1, .image = {.size = 5 * GIB,
                                    .width = 32768,
                                    .height = 7,
                                    .mip_levels = 16,
                                    .layers = 4096,
                                    .samples = 16,
                                    .fragments = 16,
                                    .format = {200},
                                    .usage = 1 << 15 | 1}));
    assert_int_equal(finish(writer).clamped, 7);

    struct rmt_reader *reader = open_file();
    struct rmt_token token = next(reader);
    assert_same_token(&token, CREATE(1, .image = {.size = 4 * GIB - 1,
                                                  .width = 16384,
                                                  .height = 7,
                                                  .depth = 1,
                                                  .mip_levels = 15,
                                                  .layers = 2048,
                                                  .samples = 16,
                                                  .fragments = 8,
                                                  .usage = 1,
                                                  .base_alignment = 1,
                                                  1,
                                                  1,
                                                  1}));
    expect_end(reader);
}

static void test_pool_keeps_its_largest_sizes(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);
    struct rmt_pool_size sizes[300];

    for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = (struct rmt_pool_size){i % 10, i % 10 == 9 ? UINT32_MAX : i % 10};
    put(writer, CREATE(1, RMT_RESOURCE_DESCRIPTOR_POOL, .descriptor_pool = {1, 300, sizes}));
    finish(writer);

    const struct rmt_pool_size kept[] = {{9, 65535}, {8, 240}, {7, 210}, {6, 180},
                                         {5, 150},   {4, 120}, {3, 90},  {2, 60}};
    struct rmt_reader *reader = open_file();
    struct rmt_token token = next(reader);
    assert_same_token(&token,
                      CREATE(1, RMT_RESOURCE_DESCRIPTOR_POOL, .descriptor_pool = {1, 8, kept}));
    expect_end(reader);
}

static void test_invalid_tokens_are_dropped(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    refused(writer, &(struct rmt_token){.type = 2}, INVALID);
    refused(writer, CREATE(0), INVALID);
    refused(writer, CREATE(1, RMT_RESOURCE_TYPE_COUNT), INVALID);
    refused(writer, NAME(0, 0, "nobody"), INVALID);
    refused(writer, ALLOCATE(0, 1), INVALID);
    refused(writer, PAGES(BASE, 0, 0, RMT_PAGE_4K), INVALID);
    refused(writer,
            TOKEN(0, USERDATA, userdata, RMT_USERDATA_BINARY, .data = file.bytes, .size = 65536),
            INVALID);
    assert_int_equal(rmt_writer_finish(writer), 0);
    assert_int_equal(rmt_writer_put(writer, PRESENT(0)), -EINVAL);
    assert_int_equal(rmt_writer_get_stats(writer).dropped[0], 7);
    rmt_writer_close(&writer);
    expect_end(open_file());
}

static void test_allocations_do_not_overlap(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, ALLOCATE(0xffff000000000000 | BASE, 4097));
    refused(writer, ALLOCATE(BASE + 8191, 1), OVERLAP);
    refused(writer, ALLOCATE(BASE - MIB, 2 * MIB), OVERLAP);
    refused(writer, FREE(BASE + 4096), NO_ALLOCATION);
    refused(writer, TOKEN(0, CPU_MAP, cpu_map, BASE + 8192), NO_ALLOCATION);
    refused(writer, BIND(BASE - 1, 1, 1), NO_ALLOCATION);
    put(writer, BIND(BASE + 8000, 1000, 1));
    put(writer, FREE(BASE));
    refused(writer, BIND(BASE, 1, 2), NO_ALLOCATION);
    put(writer, BIND(0, 64, 2, true));
    put(writer, ALLOCATE(BASE, 65 * GIB));
    put(writer, ALLOCATE(BASE + 64 * GIB, 0));
    finish(writer);

    struct rmt_reader *reader = open_file();
    assert_int_equal(next(reader).virtual_allocate.size, 8192);
    assert_int_equal(next(reader).resource_bind.size, 192);
    assert_int_equal(next(reader).virtual_free.address, BASE);
    assert_int_equal(next(reader).resource_bind.size, 64);
    assert_int_equal(next(reader).virtual_allocate.size, 64 * GIB);
    assert_int_equal(next(reader).virtual_allocate.size, 4096);
    expect_end(reader);
}

/* Against an array with an entry for each page, while the set grows, churns and shrinks. */
static void test_many_allocations(void **state)
{
    enum {
        PAGE_COUNT = 1 << 14,
        ROUNDS = 200000
    };
    static uint32_t owner[PAGE_COUNT + 4]; /* The first page of the allocation, plus 1. */
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);
    uint64_t seed = 2;

    for (int round = 0; round < ROUNDS; round++) {
        uint32_t page = random_bits(&seed, 14), count = 1 + random_bits(&seed, 2);
        uint64_t address = BASE + page * 4096;
        bool taken = false;

        assert_int_equal(!rmt_writer_put(writer, TOKEN(0, CPU_MAP, cpu_map, address)),
                         !!owner[page]);
        if (round > ROUNDS / 2 && round < ROUNDS * 15 / 16 ? false : random_bits(&seed, 1)) {
            for (uint32_t i = page; i < page + count; i++)
                taken |= owner[i];
            assert_int_equal(!rmt_writer_put(writer, ALLOCATE(address, count * 4096)), !taken);
            for (uint32_t i = page; !taken && i < page + count; i++)
                owner[i] = page + 1;
        } else {
            assert_int_equal(!rmt_writer_put(writer, FREE(address)),
                             taken = owner[page] == page + 1);
            for (uint32_t i = page; taken && owner[i] == page + 1; i++)
                owner[i] = 0;
        }
    }
    finish(writer);
}

static void expect_pages(struct rmt_reader *reader, uint64_t address, uint64_t physical,
                         uint64_t count, bool unmap)
{
    struct rmt_page_table_update update = next(reader).page_table_update;

    assert_int_equal(update.virtual_address, address);
    assert_int_equal(update.physical_address, physical);
    assert_int_equal(update.page_count, count);
    assert_int_equal(update.unmap, unmap);
    assert_int_equal(update.kind, RMT_PAGES_UPDATE);
}

static void test_committed_pages_stay_in_their_segment(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    assert_int_equal(rmt_writer_commit(writer, 0, BASE, 300 * MIB, RMT_HEAP_LOCAL), 0);
    assert_int_equal(rmt_writer_commit(writer, 0, BASE, 1, RMT_HEAP_INVISIBLE), 0);
    assert_int_equal(rmt_writer_commit(writer, 0, BASE, 4 * GIB, RMT_HEAP_SYSTEM), 0);
    assert_int_equal(rmt_writer_commit(writer, 0, BASE, 8192, RMT_HEAP_NONE), 0);
    refused(writer, PAGES(BASE, 16 * GIB, 257, RMT_PAGE_1M), PHYSICAL_RANGE);
    put(writer, PAGES(BASE, 16 * GIB, 256, RMT_PAGE_1M));
    finish(writer);

    struct rmt_reader *reader = open_file();
    expect_pages(reader, BASE, 4096, 65535, false);
    expect_pages(reader, BASE + 256 * MIB - 4096, 4096, 44 * 256 + 1, false);
    expect_pages(reader, BASE, 256 * MIB, 1, false);
    expect_pages(reader, BASE, 0, (1 << 20) - 1, false);
    expect_pages(reader, BASE + 4 * GIB - 4096, 0, 1, false);
    expect_pages(reader, BASE, 0, 2, true);
    expect_pages(reader, BASE, 16 * GIB, 256, false);
    expect_end(reader);
}

static void test_page_table_never_overflows(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    for (uint64_t i = 0; i < 300; i++) {
        assert_int_equal(rmt_writer_commit(writer, 0, BASE + i * GIB, 256 * MIB, RMT_HEAP_SYSTEM),
                         i < 256 ? 0 : RMT_DROP_PAGE_TABLE_FULL);
        assert_int_equal(rmt_writer_commit(writer, 0, BASE + i * GIB, 256 * MIB, RMT_HEAP_NONE), 0);
    }
    assert_int_equal(rmt_writer_commit(writer, 0, BASE - MIB, 2 * MIB, RMT_HEAP_SYSTEM),
                     RMT_DROP_PAGE_TABLE_FULL);
    finish(writer);

    struct rmt_reader *reader = open_file();
    for (uint64_t i = 0; i < 512; i++)
        expect_pages(reader, BASE + i / 2 * GIB, 0, 65536, i % 2);
    expect_pages(reader, BASE, 0, 256, false);
    expect_end(reader);

    writer = start(RMT_CONTAINER_RDF);
    for (uint64_t i = 5000; i > 0; i--)
        assert_int_equal(!rmt_writer_commit(writer, 0, i * GIB, 1, RMT_HEAP_SYSTEM),
                         i > 5000 - 4096);
    finish(writer);
}

static void test_heaps_are_kept_once(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, CREATE(1, RMT_RESOURCE_HEAP));
    put(writer, CREATE(2, RMT_RESOURCE_HEAP));
    finish(writer);

    struct rmt_reader *reader = open_file();
    struct rmt_token mark = next(reader);
    assert_same_token(&mark, TOKEN(0, USERDATA, userdata, RMT_USERDATA_IMPLICIT_V2, UINT32_MAX,
                                   .implicit_type = RMT_IMPLICIT_RESOURCE));
    assert_int_equal(next(reader).resource_create.id, 1);
    assert_int_equal(next(reader).resource_create.id, 2);
    expect_end(reader);
}

static void expect_name(struct rmt_reader *reader, const char *text, uint64_t time)
{
    struct rmt_token token = next(reader);

    while (token.userdata.kind == RMT_USERDATA_REPLACED)
        token = next(reader);
    assert_same_token(&token, NAME(0, token.userdata.id, text));
    assert_int_equal(token.time, RMT_LEAD_IN_TICKS + time);
}

static void test_names_are_valid_and_short(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);
    char long_name[1100] = "";

    memset(long_name, 'a', 1021);
    memcpy(long_name + 1021, "€€", sizeof "€€");
    put(writer, NAME(0, 1, "grün 😀"));
    put(writer, NAME(0, 2, "a\xff\xc0\x80\xed\xa0\x80\xe2\x82"));
    put(writer, NAME(0, 3, long_name));
    put(writer,
        TOKEN(0, USERDATA, userdata, RMT_USERDATA_NAME, 4, .data = "a\0b", .size = SIZE_MAX));
    put(writer, TOKEN(0, USERDATA, userdata, RMT_USERDATA_NAME, 5));
    put(writer, TOKEN(0, USERDATA, userdata, RMT_USERDATA_NAME_V2, 6, .delay = UINT64_MAX));
    assert_int_equal(finish(writer).clamped, 3);

    struct rmt_reader *reader = open_file();
    long_name[1021] = '\0';
    expect_name(reader, "grün 😀", 0);
    expect_name(reader, "a\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd", 0);
    expect_name(reader, long_name, 0);
    expect_name(reader, "a", 0);
    expect_name(reader, "", 0);
    assert_int_equal(next(reader).userdata.delay, RMT_LEAD_IN_TICKS);
    expect_end(reader);
}

static void test_last_name_in_a_unit_wins(void **state)
{
    enum {
        MANY = 100000
    };
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    put(writer, NAME(0, 1, "earlier unit"));
    put(writer, NAME(32, 1, "first"));
    put(writer, NAME(33, 2, "other"));
    put(writer, NAME(34, 1, "second"));
    put(writer, NAME(63, 1, "third"));
    for (uint32_t id = 1; id <= MANY; id++)
        put(writer, NAME(64, id, "one of many"));
    put(writer, NAME(64, 1, "long after its token has gone"));
    finish(writer);

    struct rmt_reader *reader = open_file();
    expect_name(reader, "earlier unit", 0);
    expect_name(reader, "other", 32);
    expect_name(reader, "third", 32);
    for (uint32_t id = 1; id <= MANY; id++)
        expect_name(reader, "one of many", 64);
    expect_name(reader, "long after its token has gone", 96);
    expect_end(reader);
}

static void test_long_tokens_stay_inside_rmv_s_buffer(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_LEGACY);
    char name[1024] = "";
    uint64_t seed = 3;
    size_t padding = 0;

    memset(name, 'n', 1023);
    for (uint32_t id = 1; id < 3000; id++)
        put(writer, NAME(id * 300, id, name + random_bits(&seed, 10)));
    finish(writer);

    for (size_t at = LEGACY_TOKENS_OFFSET, loaded = 0, size; at < file.size; at += size) {
        size = rmt_token_size(file.bytes + at, 18);
        loaded = at + 64 >= loaded ? at + 65536 : loaded;
        padding += file.bytes[at] == 0x0e;
        assert_true(at + size <= loaded);
    }
    assert_in_range(padding, 1, file.size / 100);
}

static void check_snapshots(enum rmt_container container, size_t longest_name)
{
    struct rmt_writer *writer = start(container);
    char name[2000] = "";

    memset(name, 's', sizeof name - 1);
    for (uint64_t i = 0; i < 1022; i++)
        assert_int_equal(rmt_writer_snapshot(writer, i * 64, "filler"), 0);
    put(writer, PRESENT(100000));
    assert_int_equal(rmt_writer_snapshot(writer, 100001, name), 0);
    put(writer, PRESENT(100002));
    assert_int_equal(rmt_writer_snapshot(writer, 200000, ""), 0);
    assert_int_equal(rmt_writer_snapshot(writer, 300000, "last"), RMT_DROP_OLDEST_SNAPSHOT);
    finish(writer);

    struct rmt_reader *reader = open_file();
    const struct rmt_snapshot *snapshots = rmt_reader_file(reader)->snapshots;
    assert_int_equal(rmt_reader_file(reader)->snapshot_count, 1024);
    assert_int_equal(snapshots[0].time, RMT_LEAD_IN_TICKS + 64);
    assert_int_equal(strlen(snapshots[1021].name), longest_name);
    assert_int_equal(next(reader).time, snapshots[1021].time);
    assert_int_equal(next(reader).time, snapshots[1021].time + 32);
    assert_string_equal(snapshots[1022].name, "Snapshot");

    struct rmt_token token;
    uint64_t end = 0;
    while (rmt_reader_next(reader, &token, NULL) > 0)
        end = token.time;
    assert_int_equal(end, snapshots[1023].time);
    expect_end(reader);
}

static void test_snapshots(void **state)
{
    check_snapshots(RMT_CONTAINER_RDF, 127);
    check_snapshots(RMT_CONTAINER_LEGACY, 1023);
}

static void test_full_stream_ends_cleanly(void **state)
{
    struct rmt_writer_options options = usual_options(RMT_CONTAINER_RDF);
    uint32_t count = 0;

    options.max_stream_bytes = 600000;
    struct rmt_writer *writer = start_with(&options);
    while (!rmt_writer_put(writer, NAME(0, count + 1, "a name that is longer than a present")))
        count++;
    refused(writer, PRESENT(0), STREAM_FULL);
    assert_int_equal(rmt_writer_snapshot(writer, 0, "late"), RMT_DROP_STREAM_FULL);
    assert_in_range(finish(writer).stream_bytes, 599000, 600000);

    struct rmt_reader *reader = open_file();
    for (uint32_t id = 1; id <= count; id++)
        assert_int_equal(next(reader).userdata.id, id);
    expect_end(reader);
}

static void test_marks_that_are_not_needed_take_no_time(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);
    uint64_t mark = 0;

    for (uint32_t id = 1; id <= 100; id++) {
        put(writer, NAME(64, id, "before"));
        mark = rmt_writer_mark(writer, 64, mark);
    }
    put(writer, TOKEN(64, MISC, misc, RMT_MISC_PRESENT));
    assert_int_equal(mark, RMT_LEAD_IN_TICKS + 64);
    assert_int_equal(rmt_writer_name_mark(writer, 0, "none"), RMT_DROP_INVALID);
    assert_int_equal(rmt_writer_name_mark(writer, mark + 64, "future"), RMT_DROP_INVALID);
    assert_int_equal(rmt_writer_name_mark(writer, mark, "peak"), 0);
    finish(writer);

    struct rmt_reader *reader = open_file();
    assert_int_equal(rmt_reader_file(reader)->snapshot_count, 1);
    assert_int_equal(rmt_reader_file(reader)->snapshots[0].time, mark);
    for (int i = 0; i < 100; i++)
        assert_int_equal(next(reader).time, mark);
    assert_int_equal(next(reader).time, mark + RMT_UNIT_TICKS);
    expect_end(reader);
}

static void test_a_mark_s_time_is_kept_where_it_is_needed(void **state)
{
    struct rmt_writer *writer = start(RMT_CONTAINER_RDF);

    /* To keep two names for one id apart, however many marks lie between them. */
    put(writer, NAME(0, 1, "first"));
    uint64_t mark = rmt_writer_mark(writer, 0, rmt_writer_mark(writer, 0, 0));
    put(writer, NAME(0, 1, "second"));
    assert_int_equal(rmt_writer_mark(writer, 0, mark), mark + RMT_UNIT_TICKS);

    /* And to leave what a later snapshot shows as it is. */
    mark = rmt_writer_mark(writer, 320, 0);
    assert_int_equal(rmt_writer_snapshot(writer, 320, "between"), 0);
    assert_int_equal(rmt_writer_mark(writer, 320, mark), mark + 2 * RMT_UNIT_TICKS);
    finish(writer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_family_is_one_that_rmv_opens),
        cmocka_unit_test(test_time_is_exact_ordered_and_bounded),
        cmocka_unit_test(test_fields_are_clamped),
        cmocka_unit_test(test_pool_keeps_its_largest_sizes),
        cmocka_unit_test(test_invalid_tokens_are_dropped),
        cmocka_unit_test(test_allocations_do_not_overlap),
        cmocka_unit_test(test_many_allocations),
        cmocka_unit_test(test_committed_pages_stay_in_their_segment),
        cmocka_unit_test(test_page_table_never_overflows),
        cmocka_unit_test(test_heaps_are_kept_once),
        cmocka_unit_test(test_names_are_valid_and_short),
        cmocka_unit_test(test_last_name_in_a_unit_wins),
        cmocka_unit_test(test_long_tokens_stay_inside_rmv_s_buffer),
        cmocka_unit_test(test_snapshots),
        cmocka_unit_test(test_full_stream_ends_cleanly),
        cmocka_unit_test(test_marks_that_are_not_needed_take_no_time),
        cmocka_unit_test(test_a_mark_s_time_is_kept_where_it_is_needed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
