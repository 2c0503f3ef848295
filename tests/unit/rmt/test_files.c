/* Both containers: what they hold, what other producers put in them, damage and limits. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "rmt/bytes.h"
#include "rmt/container.h"
#include "tests/unit/rmt/support.h"

static const enum rmt_container containers[] = {RMT_CONTAINER_RDF, RMT_CONTAINER_LEGACY};

static void test_system_round_trips(void **state)
{
    const struct rmt_writer_options model = {
        .system = {{"GPU \"1\"\\\n€", 0x91, 2, 3, 4, 5, RMT_MEMORY_HBM2, 7, 8, 960000, 10, 11},
                   {"CPU", "OS", "driver", 12, 13, 14, 64 * GIB},
                   {{4096, MIB}, {GIB, 2 * GIB}, {0, 3 * GIB}}},
        .process_id = 77,
        .clock_mhz = 10,
    };

    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        struct rmt_writer_options options = model;

        options.container = containers[i];
        finish(start_with(&options));
        assert_true(rmt_recognize(file.bytes, 8));

        struct rmt_reader *reader = open_file();
        const struct rmt_file *found = rmt_reader_file(reader);
        if (containers[i] == RMT_CONTAINER_LEGACY)
            memset(&options.system.host, 0, sizeof options.system.host);
        assert_int_equal(found->container, containers[i]);
        assert_memory_equal(&found->system, &options.system, sizeof options.system);
        assert_int_equal(found->frequency, 10000000);
        assert_int_equal(found->stream_count, 1);
        assert_int_equal(found->streams[0].process_id, 77);
        expect_end(reader);
    }
}

static void check_private_chunks(enum rmt_container container)
{
    static uint8_t data[1200000], packed[sizeof data], found[sizeof data + 1];
    struct rmt_chunk chunk = {"sixteen letters.", 7, 3, sizeof data};
    struct rmt_writer *writer = start(container);
    uint64_t seed = 4;

    for (size_t i = 0; i < sizeof data; i++)
        data[i] = random_bits(&seed, 3);
    size_t packed_size = ZSTD_compress(packed, sizeof packed, data, sizeof data, 1);
    assert_int_equal(rmt_writer_chunk(writer, &chunk, "one", data, sizeof data, RMT_PACK_STORE), 0);
    put(writer, NAME(0, 1, "between"));
    assert_int_equal(rmt_writer_chunk(writer, &chunk, "two", data, sizeof data, RMT_PACK_COMPRESS),
                     0);
    assert_int_equal(rmt_writer_put(writer, NAME(0, 2, "after")),
                     container == RMT_CONTAINER_LEGACY ? RMT_DROP_STREAM_FULL : 0);
    assert_int_equal(
        rmt_writer_chunk(writer, &chunk, "six", packed, packed_size, RMT_PACK_COMPRESSED), 0);
    assert_int_equal(
        rmt_writer_chunk(writer, &(struct rmt_chunk){"empty"}, NULL, NULL, 0, RMT_PACK_COMPRESS),
        0);
    assert_int_equal(rmt_writer_chunk(writer, &(struct rmt_chunk){"RmtData"}, NULL, "x", 1, 0),
                     -EINVAL);
    assert_int_equal(rmt_writer_chunk(writer, &(struct rmt_chunk){""}, NULL, "x", 1, 0), -EINVAL);
    finish(writer);

    struct rmt_reader *reader = open_file();
    const struct rmt_chunk *chunks = rmt_reader_file(reader)->chunks;
    assert_int_equal(rmt_reader_file(reader)->chunk_count, 4);
    for (size_t i = 0; i < 3; i++) {
        assert_string_equal(chunks[i].name, chunk.name);
        assert_int_equal(chunks[i].version, 7);
        assert_int_equal(chunks[i].size, sizeof data);
        assert_int_equal(rmt_reader_chunk_header(reader, i, found, NULL), 0);
        assert_memory_equal(found, &"onetwosix"[3 * i], 3);
        assert_int_equal(rmt_reader_open_chunk(reader, i, NULL), 0);
        assert_int_equal(rmt_reader_read_chunk(reader, found, 1000, NULL), 1000);
        assert_int_equal(rmt_reader_rewind(reader, NULL), 0);
        assert_int_equal(next(reader).userdata.id, 1);
        assert_int_equal(rmt_reader_read_chunk(reader, found + 1000, sizeof found - 1000, NULL),
                         sizeof data - 1000);
        assert_memory_equal(found, data, sizeof data);
    }
    assert_int_equal(rmt_reader_open_chunk(reader, 3, NULL), 0);
    assert_int_equal(rmt_reader_read_chunk(reader, found, 1, NULL), 0);
    assert_int_equal(rmt_reader_open_chunk(reader, 4, NULL), -EINVAL);
    rmt_reader_close(&reader);
}

static void test_private_chunks(void **state)
{
    check_private_chunks(RMT_CONTAINER_RDF);
    check_private_chunks(RMT_CONTAINER_LEGACY);
}

static void test_path_appears_only_when_finished(void **state)
{
    char folder[] = "/tmp/rmt-test-XXXXXX", path[64];
    struct rmt_writer *writer;
    struct rmt_reader *reader;
    struct rmt_error error;

    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/a.rmv", folder);
    assert_int_equal(rmt_writer_open_path(&writer, path, NULL), 0);
    rmt_writer_close(&writer);
    assert_int_equal(rmt_writer_open_path(&writer, path, NULL), 0);
    assert_int_equal(rmt_reader_open_path(&reader, path, &error), -ENOENT);
    assert_string_equal(error.message, strerror(ENOENT));
    finish(writer);
    assert_int_equal(rmt_reader_open_path(&reader, path, NULL), 0);
    expect_end(reader);
    assert_int_equal(rmt_reader_open_path(&reader, folder, NULL), -EISDIR);
    assert_int_equal(unlink(path), 0);
    assert_int_equal(rmdir(folder), 0);
    assert_int_equal(rmt_writer_open_path(&writer, path, NULL), -ENOENT);
}

/* ---- Files made by hand --------------------------------------------------------------------- */

#define TEXT(text) text, sizeof(text) - 1
#define AT(units) units "\0\0\0\0\0\0\0\x40\x42\x0f\0" /* A TIMESTAMP, from its first byte. */

static struct rmt_entry entries[1100];
static size_t entry_count;

static uint64_t append(const void *data, size_t size)
{
    memcpy(file.bytes + file.size, data, size);
    return (file.size += size) - size;
}

static struct rmt_entry *add(const char *name, const void *data, size_t size)
{
    struct rmt_entry *entry = &entries[entry_count++];

    *entry = (struct rmt_entry){.offset = append(data, size), .stored_size = size};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return entry;
}

static struct rmt_entry *add_tokens(uint32_t stream, const void *data, size_t size)
{
    uint8_t header[24] = {[8] = 1, [20] = 1, [22] = 8};
    struct rmt_entry *entry = add("RmtData", data, size);

    rmt_store32(header + 16, stream);
    entry->header_offset = append(header, entry->header_size = sizeof header);
    return entry;
}

static void add_snapshot(const char *name, uint64_t time)
{
    uint8_t body[144] = {0};

    snprintf((char *)body, 128, "%s", name);
    rmt_store64(body + 128, time);
    add("RmvSnapshotData", body, sizeof body);
}

static void begin_rdf(const char *json)
{
    empty_file();
    entry_count = 0;
    append((char[32]){"AMD_RDF \3"}, 32);
    add("SystemInfo", json, strlen(json));
    add("GpuMemSegment", (char[72]){0}, 72);
}

static void end_rdf(void)
{
    rmt_store64(file.bytes + 16, file.size);
    rmt_store64(file.bytes + 24, entry_count * 64);
    for (size_t i = 0; i < entry_count; i++, file.size += 64)
        rmt_entry_store(file.bytes + file.size, &entries[i]);
}

static void test_streams_merge_in_rmv_s_order(void **state)
{
    static const struct {
        uint32_t stream, type, time;
    } order[] = {{1, 0, 0}, {1, 15, 0}, {0, 0, 0}, {0, 5, 32}, {0, 15, 32}, {1, 5, 32}, {1, 5, 64}};

    begin_rdf("{}");
    add_tokens(0, TEXT(AT("\x50") "\x15\x03\x0f\x01"));
    add_tokens(1, TEXT(AT("\x50") "\xff\x02\0\0\0\x15\x03\x15\x03"));
    add_tokens(0, TEXT("\0\0\0")); /* The rest of a token. */
    add_snapshot("deleted", 200);
    add_snapshot("kept", 200);
    add("RmvSnapshotIndex", TEXT("\0\0\1\0"));
    add("RmvSnapshotIndex", TEXT("\1\0"));
    end_rdf();

    struct rmt_reader *reader = open_file();
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct rmt_token token;

        assert_int_equal(rmt_reader_next(reader, &token, NULL), 1);
        assert_int_equal(token.stream, order[i].stream);
        assert_int_equal(token.type, order[i].type);
        assert_int_equal(token.time, order[i].time);
    }
    assert_int_equal(rmt_reader_file(reader)->snapshot_count, 1);
    assert_string_equal(rmt_reader_file(reader)->snapshots[0].name, "kept");
    assert_int_equal(rmt_reader_file(reader)->snapshots[0].time, 200 - 5 * 32);
    expect_end(reader);
}

static void test_system_info_of_other_producers(void **state)
{
    begin_rdf(
        " {\"x\": [1.5e3, null, {\"name\": \"}\\\"\"}], \"system\": {\"cpus\": [], \"gpus\": ["
        "{\"name\" : \"\\u00e9\\ud83d\\ude00\\t\xff\", \"memory\": {\"type\": \"Gddr6\"},"
        " \"asic\": {\"ids\": {\"family\": 143, \"device\": \"no\"}}}, {\"name\": \"B\"}]}}");
    add_tokens(0, TEXT(AT("\0")));
    end_rdf();

    struct rmt_reader *reader = open_file();
    const struct rmt_adapter wanted = {"é😀\t\ufffd", 143, .memory_type = RMT_MEMORY_GDDR6};
    assert_memory_equal(&rmt_reader_file(reader)->system.adapter, &wanted, sizeof wanted);
    expect_end(reader);
}

static void expect_refusal(int code, uint64_t offset, const char *words)
{
    struct rmt_error error;

    end_rdf();
    assert_int_equal(read_everything(&error), -code);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
    assert_int_equal(error.offset, offset);
}

static void expect_bad_token(const char *bytes, size_t size, const char *words)
{
    begin_rdf("{}");
    add_tokens(0, TEXT(AT("\x10")));
    expect_refusal(EBADMSG, add_tokens(0, bytes, size)->offset, words);
}

static void test_damage_is_located(void **state)
{
    char deep[200] = "";

    expect_bad_token(TEXT("\x02\0"), "unknown type");
    expect_bad_token(TEXT("\x0d\1\0\0\0\0\x12"), "unknown type");
    expect_bad_token(TEXT("\x07\0\0"), "past the end");
    expect_bad_token(TEXT("\x04\xf2\xff\xff"), "past the end");
    expect_bad_token(TEXT("\x04\x40\0\0\1\0\0\0"), "too short");
    expect_bad_token(TEXT(AT("\0")), "time");

    begin_rdf("{}");
    expect_refusal(EBADMSG, add_tokens(0, TEXT("\x05\x03"))->offset, "timestamp");
    begin_rdf("{\"a\":}");
    expect_refusal(EBADMSG, 32 + 5, "JSON");
    begin_rdf(memset(deep, '[', sizeof deep - 1));
    expect_refusal(EBADMSG, 32 + 65, "JSON");
    begin_rdf("{}");
    add_tokens(1, TEXT(AT("\0")));
    expect_refusal(EBADMSG, file.size + 3 * 64, "stream 0");
}

static void test_chunk_must_match_its_size(void **state)
{
    char packed[100];
    size_t size = ZSTD_compress(packed, sizeof packed, TEXT(AT("\0") "\x0e\x0e"), 1);
    const uint64_t claims[][2] = {{13, size}, {15, size}, {14, size - 1}};

    for (size_t i = 0; i < COUNT_OF(claims); i++) {
        begin_rdf("{}");
        struct rmt_entry *entry = add_tokens(0, packed, claims[i][1]);
        entry->compression = 1;
        entry->size = claims[i][0];
        expect_refusal(EBADMSG, entry->offset, "decompress");
    }
}

static void test_limits(void **state)
{
    begin_rdf("{}");
    expect_refusal(EFBIG, add_tokens(255, TEXT(AT("\0")))->header_offset, "255 streams");

    begin_rdf("{}");
    struct rmt_entry *entry = add_tokens(0, TEXT("bomb"));
    entry->compression = 1;
    entry->size = 2 * GIB + 1;
    expect_refusal(EFBIG, entry->header_offset, "bytes of tokens");

    begin_rdf("{}");
    entry = add_tokens(0, TEXT("\x28\xb5\x2f\xfd\0\x88\1\0\0")); /* A window of 128 MiB. */
    entry->compression = 1;
    entry->size = 100;
    expect_refusal(EFBIG, entry->offset, "too much memory");

    begin_rdf("{}");
    entries[0].compression = 1;
    entries[0].size = GIB;
    expect_refusal(EFBIG, 32, "SystemInfo");

    begin_rdf("{}");
    for (int i = 0; i < 1025; i++)
        add_snapshot("s", 0);
    expect_refusal(EFBIG, file.size - 144, "1024 snapshots");
}

static void write_varied_file(enum rmt_container container, bool uncompressed)
{
    struct rmt_writer_options options = usual_options(container);
    uint64_t seed = 5;

    options.uncompressed = uncompressed;
    struct rmt_writer *writer = start_with(&options);
    rmt_writer_chunk(writer, &(struct rmt_chunk){"mine", 1, 2}, "hd", TEXT("data"),
                     RMT_PACK_COMPRESS);
    for (int i = 0; i < 60; i++) {
        struct rmt_token token = random_token(&seed, false);
        if (token.type != RMT_TOKEN_PAGE_TABLE_UPDATE)
            rmt_writer_put(writer, &token);
    }
    if (container == RMT_CONTAINER_RDF)
        rmt_writer_snapshot(writer, 0, "now");
    finish(writer);
    assert_int_equal(read_everything(NULL), 0);
}

static void test_every_cut_is_noticed(void **state)
{
    for (size_t i = 0; i < COUNT_OF(containers); i++) {
        struct rmt_error error;

        write_varied_file(containers[i], false);
        while (file.size) {
            file.bytes[--file.size] = 0;
            assert_int_equal(read_everything(&error), -EBADMSG);
            assert_true(error.offset <= file.size);
        }
    }
}

static void test_corruption_is_survived(void **state)
{
    uint64_t seed = 6;

    for (int variant = 0; variant < 3; variant++) {
        size_t refused = 0;

        write_varied_file(containers[variant / 2], variant == 1);
        for (size_t i = 0; i < 2 * file.size; i++) {
            uint8_t change = i % 2 ? 1 << random_bits(&seed, 3) : 0xff;
            struct rmt_error error = {0};

            file.bytes[i / 2] ^= change;
            int result = read_everything(&error);
            file.bytes[i / 2] ^= change;
            refused += result != 0;
            assert_true(!result || ((result == -EBADMSG || result == -EFBIG) && error.message[0]));
            assert_true(error.offset <= file.size);
        }
        assert_true(refused > 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_system_round_trips),
        cmocka_unit_test(test_private_chunks),
        cmocka_unit_test(test_path_appears_only_when_finished),
        cmocka_unit_test(test_streams_merge_in_rmv_s_order),
        cmocka_unit_test(test_system_info_of_other_producers),
        cmocka_unit_test(test_damage_is_located),
        cmocka_unit_test(test_chunk_must_match_its_size),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_every_cut_is_noticed),
        cmocka_unit_test(test_corruption_is_survived),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
