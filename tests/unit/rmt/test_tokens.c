/* Every token against its bits, spelt out here apart from the library's own tables. */
#include <stdlib.h>
#include <string.h>

#include "rmt/codec.h"
#include "tests/unit/rmt/support.h"

#define ADDRESS 0x8765ba987000
#define ID 0xa1b2c3d4
#define WIDE 0x8123456789abcdef

struct bits {
    unsigned low;
    uint64_t value;
};

static void spell(uint8_t *bytes, unsigned base, const struct bits *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (unsigned bit = 0, at = base + fields[i].low; bit < 64; bit++, at++)
            bytes[at / 8] |= (fields[i].value >> bit & 1) << at % 8;
    }
}

static void check(const struct rmt_token *token, const uint8_t *expected, size_t size)
{
    uint8_t bytes[128];
    struct rmt_pool_sizes pool;
    struct rmt_token decoded;
    uint64_t clamped = 0;

    memset(bytes, 0xff, sizeof bytes);
    assert_int_equal(token->type == RMT_TOKEN_USERDATA
                         ? rmt_encode_userdata(bytes, &token->userdata, &clamped)
                         : rmt_encode(bytes, token, &clamped),
                     size);
    assert_memory_equal(bytes, expected, size);
    assert_int_equal(clamped, 0);

    memset(bytes + size, 0xff, sizeof bytes - size);
    assert_int_equal(rmt_token_size(bytes, 18), size);
    assert_true(rmt_decode(&decoded, bytes, 18, &pool));
    assert_same_token(token, &decoded);
}

#define FIELDS(...) (struct bits[]){__VA_ARGS__}, COUNT_OF(((struct bits[]){__VA_ARGS__}))

static void check_bits(const struct rmt_token *token, size_t size, const struct bits *fields,
                       size_t count)
{
    uint8_t expected[128] = {0};

    spell(expected, 0, fields, count);
    check(token, expected, size);
}

static void test_plain_tokens(void **state)
{
    check_bits(TOKEN(0, RESOURCE_UPDATE, resource_update, ID, 0x80000005, RMT_RESOURCE_BUFFER,
                     0x4001, 0x4002),
               14, FIELDS({0, 1}, {8, ID}, {40, 0x80000005}, {72, 1}, {78, 0x4001}, {93, 0x4002}));
    check_bits(TOKEN(0, PAGE_TABLE_UPDATE, page_table_update, ADDRESS, 0x912345678000, 0x80003,
                     RMT_PAGE_2M, RMT_PAGES_TRANSFER, ID, true, true),
               18,
               FIELDS({0, 3}, {8, ADDRESS >> 12}, {44, 0x912345678}, {80, 0x80003}, {100, 5},
                      {103, 1}, {104, ID}, {136, 2}, {138, 1}));
    check_bits(TOKEN(0, MISC, misc, RMT_MISC_TRIM), 2, FIELDS({0, 5}, {8, 6}));
    check_bits(TOKEN(0, RESOURCE_REFERENCE, resource_reference, ADDRESS, 0x45, true), 8,
               FIELDS({0, 6}, {8, 1}, {9, ADDRESS}, {57, 0x45}));
    check_bits(TOKEN(0, RESOURCE_BIND, resource_bind, ADDRESS + 1, 0x87654321001, ID, true), 17,
               FIELDS({0, 7}, {8, ADDRESS + 1}, {56, 0x87654321001}, {100, 1}, {104, ID}));
    check_bits(TOKEN(0, PROCESS_EVENT, process_event, ID, 1), 6, FIELDS({0, 8}, {8, ID}, {40, 1}));
    check_bits(TOKEN(0, PAGE_REFERENCE, page_reference, WIDE >> 4, RMT_PAGE_2M, true), 10,
               FIELDS({0, 9}, {8, 5}, {11, 1}, {16, WIDE >> 4}));
    check_bits(TOKEN(0, CPU_MAP, cpu_map, ADDRESS, true), 8,
               FIELDS({0, 10}, {8, ADDRESS}, {56, 1}));
    check_bits(TOKEN(0, VIRTUAL_FREE, virtual_free, ADDRESS), 7, FIELDS({0, 11}, {8, ADDRESS}));
    check_bits(TOKEN(0, VIRTUAL_ALLOCATE, virtual_allocate, ADDRESS, 0x800002000, {1, 2, 3, 1}, 4,
                     RMT_OWNER_CLIENT_DRIVER, true),
               12,
               FIELDS({0, 12}, {8, 0x800001}, {32, 2}, {34, ADDRESS}, {82, 1}, {84, 2}, {86, 3},
                      {88, 1}, {90, 4}, {93, 1}));
    check_bits(TOKEN(0, RESOURCE_DESTROY, resource_destroy, ID), 5, FIELDS({0, 15}, {8, ID}));
}

static void check_resource(struct rmt_resource_create create, unsigned type, size_t size,
                           const struct bits *fields, size_t count)
{
    uint8_t expected[128] = {0};

    create.id = ID;
    create.owner = RMT_OWNER_KERNEL_DRIVER;
    create.category = 9;
    create.commit = RMT_COMMIT_VIRTUAL;
    spell(expected, 0, FIELDS({0, 13}, {8, ID}, {40, 3}, {42, 9}, {46, 2}, {48, type}));
    spell(expected, 56, fields, count);
    check(&(struct rmt_token){.type = RMT_TOKEN_RESOURCE_CREATE, .resource_create = create},
          expected, 7 + size);
}

#define BARE(TYPE)                  \
    (struct rmt_resource_create)    \
    {                               \
        .type = RMT_RESOURCE_##TYPE \
    }
#define RESOURCE(TYPE, member, ...)                            \
    (struct rmt_resource_create)                               \
    {                                                          \
        .type = RMT_RESOURCE_##TYPE, .member = { __VA_ARGS__ } \
    }

static const struct rmt_image image = {
    .flags = 0x80021,
    .usage = 0x4011,
    .type = 2,
    .width = 8192,
    .height = 4100,
    .depth = 4200,
    .format = {189, {4, 3, 2, 5}},
    .mip_levels = 13,
    .layers = 1030,
    .samples = 32,
    .fragments = 8,
    .tiling = 2,
    .tiling_goal = 1,
    .metadata_mode = 2,
    .base_alignment = 1 << 17,
    .presentable = true,
    .size = 0x80000001,
    .metadata_offset = 0x80000003,
    .metadata_size = 0x80000005,
    .metadata_header_offset = 0x80000007,
    .metadata_header_size = 0x80000009,
    .alignment = 1 << 19,
    .metadata_alignment = 1 << 21,
    .metadata_header_alignment = 1 << 23,
    .fullscreen = true,
};

static void test_image(void **state)
{
    struct rmt_resource_create create = {.type = RMT_RESOURCE_IMAGE, .image = image};

    create.image.width = 16384;
    check_resource(create, 0, 39,
                   FIELDS({0, 0x80021}, {20, 0x4011}, {35, 2}, {37, 16383}, {51, 4099}, {65, 4199},
                          {79, 4}, {82, 3}, {85, 2}, {88, 5}, {91, 189}, {99, 13}, {103, 1029},
                          {114, 5}, {117, 3}, {119, 2}, {121, 1}, {123, 2}, {125, 17}, {130, 1},
                          {131, 0x80000001}, {163, 0x80000003}, {195, 0x80000005},
                          {227, 0x80000007}, {259, 0x80000009}, {291, 19}, {296, 21}, {301, 23},
                          {306, 1}));
}

static void test_older_versions(void **state)
{
    uint8_t bytes[128] = {0}, allocate[128] = {0};
    struct rmt_token token;

    spell(bytes, 0, FIELDS({0, 13}, {8, ID}));
    spell(bytes, 56,
          FIELDS({0, 0x80021}, {20, 0x4011}, {35, 2}, {37, 8191}, {50, 4099}, {63, 4199}, {76, 4},
                 {79, 3}, {82, 2}, {85, 5}, {88, 189}, {96, 13}, {100, 1029}, {111, 5}, {114, 3},
                 {116, 2}, {118, 1}, {120, 2}, {122, 17}, {127, 1}, {128, 0x80000001},
                 {160, 0x80000003}, {192, 0x80000005}, {224, 0x80000007}, {256, 0x80000009},
                 {288, 19}, {293, 21}, {298, 23}, {303, 1}));
    assert_int_equal(rmt_token_size(bytes, 15), 7 + 38);
    assert_true(rmt_decode(&token, bytes, 15, NULL));
    assert_same_token(&token, TOKEN(0, RESOURCE_CREATE, resource_create, ID, .image = image));

    spell(allocate, 0, FIELDS({0, 12}, {93, 1}));
    rmt_decode(&token, allocate, 15, NULL);
    assert_int_equal(token.virtual_allocate.heap_count, 4);
    rmt_decode(&token, allocate, 17, NULL);
    assert_int_equal(token.virtual_allocate.heap_count, 0);
    assert_false(token.virtual_allocate.external);
}

static void test_other_resources(void **state)
{
    const struct rmt_pool_size sizes[] = {{15, 0x8001}, {9, 3}};

    check_resource(RESOURCE(BUFFER, buffer, WIDE, 0x91, 0xa001), 1, 11,
                   FIELDS({0, 0x91}, {8, 0xa001}, {24, WIDE}));
    check_resource(RESOURCE(GPU_EVENT, gpu_event, 1), 2, 1, FIELDS({0, 1}));
    check_resource(RESOURCE(BORDER_COLOR_PALETTE, border_color_palette, 201), 3, 1,
                   FIELDS({0, 201}));
    check_resource(BARE(INDIRECT_COMMAND_GENERATOR), 4, 0, NULL, 0);
    check_resource(BARE(MOTION_ESTIMATOR), 5, 0, NULL, 0);
    check_resource(RESOURCE(PERF_EXPERIMENT, perf_experiment, ID, ID + 1, ID + 2), 6, 12,
                   FIELDS({0, ID}, {32, ID + 1}, {64, ID + 2}));
    check_resource(RESOURCE(QUERY_HEAP, query_heap, RMT_QUERY_STREAM_OUT, true), 7, 1,
                   FIELDS({0, 2}, {2, 1}));
    check_resource(RESOURCE(VIDEO_DECODER, video_decoder, 8, 11, 3840, 2160), 8, 4,
                   FIELDS({0, 8}, {4, 11}, {8, 3839}, {20, 2159}));
    check_resource(RESOURCE(VIDEO_ENCODER, video_encoder, 9, 1, 3840, 2160, {101, {2, 3, 4, 5}}), 9,
                   6,
                   FIELDS({0, 9}, {4, 1}, {5, 3839}, {17, 2159}, {29, 2}, {32, 3}, {35, 4}, {38, 5},
                          {41, 101}));
    check_resource(BARE(TIMESTAMP), 10, 0, NULL, 0);
    check_resource(RESOURCE(HEAP, heap_resource, WIDE, 0x11, RMT_PAGE_2M, 9), 11, 10,
                   FIELDS({0, 0x11}, {5, WIDE}, {69, 5}, {74, 9}));
    check_resource(RESOURCE(PIPELINE, pipeline, WIDE, WIDE + 2, 0x83, 0x89, true), 12, 19,
                   FIELDS({0, 0x83}, {8, WIDE}, {72, WIDE + 2}, {136, 0x89}, {144, 1}));
    check_resource(RESOURCE(DESCRIPTOR_HEAP, descriptor_heap, 9, 0x81, 0x8003, true), 13, 4,
                   FIELDS({0, 9}, {4, 1}, {5, 0x81}, {13, 0x8003}));
    check_resource(RESOURCE(DESCRIPTOR_POOL, descriptor_pool, 0x8005, 2, sizes), 14, 3 + 8,
                   FIELDS({0, 0x8005}, {16, 2}, {24, 15}, {40, 0x8001}, {56, 9}, {72, 3}));
    check_resource(RESOURCE(COMMAND_ALLOCATOR, command_allocator,
                            {WIDE >> 8, 11, RMT_HEAP_INVISIBLE}, {13, WIDE >> 8, RMT_HEAP_SYSTEM},
                            {15, WIDE >> 8, RMT_HEAP_NONE}, 5),
                   15, 44,
                   FIELDS({0, 5}, {4, 1}, {8, WIDE >> 8}, {64, 11}, {120, 2}, {124, 13},
                          {180, WIDE >> 8}, {236, 3}, {240, 15}, {296, WIDE >> 8}));
    check_resource(RESOURCE(MISC_INTERNAL, misc_internal, 0x81), 16, 1, FIELDS({0, 0x81}));
    check_resource(RESOURCE(WORK_GRAPH, work_graph, WIDE, WIDE + 2, 0x81), 17, 17,
                   FIELDS({0, 0x81}, {8, WIDE}, {72, WIDE + 2}));
}

#define BYTES(text) (const uint8_t[128]){text}, sizeof(text) - 1
#define USERDATA(KIND, ...) TOKEN(0, USERDATA, userdata, RMT_USERDATA_##KIND, __VA_ARGS__)

static void test_userdata(void **state)
{
    check(NAME(0, ID, "hi"), BYTES("\x04\x70\0\0hi\0\xd4\xc3\xb2\xa1"));
    check(USERDATA(SNAPSHOT, .data = "s", .size = 1), BYTES("\x04\x11\0\0s"));
    check(USERDATA(BINARY, .data = "\0\xff", .size = 2), BYTES("\x04\x22\0\0\0\xff"));
    check(USERDATA(CORRELATION, 1, 2), BYTES("\x04\x84\0\0\1\0\0\0\2\0\0\0"));
    check(USERDATA(IMPLICIT, 7), BYTES("\x04\x45\0\0\7\0\0\0"));
    check(USERDATA(NAME_V2, 7, .delay = 5, .data = "x", .size = 1),
          BYTES("\x04\xe6\0\0x\0\7\0\0\0\5\0\0\0\0\0\0\0"));
    check(USERDATA(IMPLICIT_V2, 7, .delay = 5), BYTES("\x04\xc7\0\0\7\0\0\0\5\0\0\0\0\0\0\0"));
    check(USERDATA(IMPLICIT_V2, 7, .implicit_type = RMT_IMPLICIT_HEAP),
          BYTES("\x04\xd7\0\0\7\0\0\0\0\0\0\0\0\0\0\0\1"));
}

static void test_time_tokens(void **state)
{
    static const char expected[] = "\0\0\0\0\0\0\0\0\x40\x42\x0f\0" /* 0 at 1 MHz */
                                   "\x1e\x5e"                       /* 94 units */
                                   "\xf5\x03"                       /* 15 more, in the token */
                                   "\x1e\x10\x05\x03"               /* 16 do not fit there */
                                   "\x1e\x01\x0f\x09\0\0\0"         /* a destroy carries none */
                                   "\x3e\0\0\x01"
                                   "\xf0\x07\x10\0\0\0\0\0\x40\x42\x0f\0";
    struct rmt_writer *writer = start(RMT_CONTAINER_LEGACY);

    put(writer, TOKEN(15 * 32, MISC, misc, RMT_MISC_PRESENT));
    put(writer, TOKEN(31 * 32, MISC, misc, RMT_MISC_PRESENT));
    put(writer, TOKEN(32 * 32, RESOURCE_DESTROY, resource_destroy, 9));
    put(writer, &((struct rmt_token){(32 + 65536) * 32, RMT_TOKEN_TIME_DELTA}));
    put(writer, TOKEN((33 + 65536) * 32, TIMESTAMP, timestamp, 1));
    finish(writer);
    assert_int_equal(file.size, LEGACY_TOKENS_OFFSET + sizeof expected - 1);
    assert_memory_equal(file.bytes + LEGACY_TOKENS_OFFSET, expected, sizeof expected - 1);
}

/* Random, but such that the writer has nothing to object to. `live` is the allocation, or 0. */
static struct rmt_token sound_token(uint64_t *seed, uint64_t *time, uint64_t *live)
{
    struct rmt_token token = random_token(seed, false);
    struct rmt_page_table_update *update = &token.page_table_update;

    if (!*live) {
        token = *TOKEN(0, VIRTUAL_ALLOCATE, virtual_allocate, *live = random_bits(seed, 47) + 1,
                       64 * GIB);
    } else if (token.type == RMT_TOKEN_VIRTUAL_ALLOCATE || token.type == RMT_TOKEN_VIRTUAL_FREE) {
        token = *TOKEN(0, VIRTUAL_FREE, virtual_free, *live);
        *live = 0;
    } else if (token.type == RMT_TOKEN_CPU_MAP) {
        token.cpu_map.address = *live;
    } else if (token.type == RMT_TOKEN_RESOURCE_BIND) {
        token.resource_bind.address = *live + random_bits(seed, 35);
        token.resource_bind.size >>= 9;
    } else if (token.type == RMT_TOKEN_PAGE_TABLE_UPDATE) {
        update->virtual_address = random_bits(seed, 20) * RMT_PAGE_BYTES;
        update->physical_address = random_bits(seed, 20) * RMT_PAGE_BYTES;
        update->page_count = update->page_count % 100 + 1;
        update->page_size = update->page_size ? update->page_size : RMT_PAGE_4K;
        update->unmap &= update->kind != RMT_PAGES_UPDATE;
    }
    token.time = *time += random_bits(seed, 1 + random_bits(seed, 4));
    return token;
}

static void round_trip(enum rmt_container container, bool uncompressed)
{
    enum {
        COUNT = 100000
    }; /* Enough for several chunks. */
    struct rmt_writer_options options = usual_options(container);
    uint64_t seed = 1, time = 0, live = 0;
    bool heaps_kept = false;

    options.uncompressed = uncompressed;
    options.parallel = true;
    struct rmt_writer *writer = start_with(&options);
    for (int i = 0; i < COUNT; i++) {
        struct rmt_token token = sound_token(&seed, &time, &live);
        put(writer, &token);
    }
    struct rmt_writer_stats stats = finish(writer);
    assert_int_equal(stats.clamped, 0);
    assert_true(stats.stream_bytes > MIB);

    struct rmt_reader *reader = open_file();
    assert_int_equal(rmt_reader_file(reader)->streams[0].size, stats.stream_bytes);
    seed = 1, time = live = 0;
    for (int i = 0; i < COUNT; i++) {
        struct rmt_token wanted = sound_token(&seed, &time, &live);

        if (!heaps_kept && (heaps_kept = wanted.type == RMT_TOKEN_RESOURCE_CREATE &&
                                         wanted.resource_create.type == RMT_RESOURCE_HEAP))
            assert_int_equal(next(reader).userdata.id, UINT32_MAX);

        struct rmt_token found = next(reader);
        assert_same_token(&found, &wanted);
        assert_int_equal(found.time, wanted.time / 32 * 32 + RMT_LEAD_IN_TICKS);
    }
    expect_end(reader);
}

static void test_seeded_round_trips(void **state)
{
    round_trip(RMT_CONTAINER_RDF, false);
    round_trip(RMT_CONTAINER_RDF, true);
    round_trip(RMT_CONTAINER_LEGACY, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_plain_tokens),       cmocka_unit_test(test_image),
        cmocka_unit_test(test_older_versions),     cmocka_unit_test(test_other_resources),
        cmocka_unit_test(test_userdata),           cmocka_unit_test(test_time_tokens),
        cmocka_unit_test(test_seeded_round_trips),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
