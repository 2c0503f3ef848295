#include "tests/unit/rmt/support.h"

#include <errno.h>
#include <string.h>

#include "rmt/codec.h"

struct test_file file;

static int read_bytes(void *context, void *data, size_t size, uint64_t offset)
{
    assert_true(offset <= file.size && size <= file.size - offset);
    memcpy(data, file.bytes + offset, size);
    return file.calls_left-- ? 0 : -EIO;
}

static int write_bytes(void *context, const void *data, size_t size, uint64_t offset)
{
    assert_true(offset + size <= sizeof file.bytes);
    memcpy(file.bytes + offset, data, size);
    file.size = offset + size > file.size ? offset + size : file.size;
    return file.calls_left-- ? 0 : -EIO;
}

const struct rmt_io file_io = {read_bytes, write_bytes};

struct rmt_writer_options usual_options(enum rmt_container container)
{
    return (struct rmt_writer_options){
        .container = container,
        .system.segments = {{0, 256 * MIB}, {0, 16 * GIB}, {0, 8 * GIB}},
        .process_id = 4242,
    };
}

void empty_file(void)
{
    memset(file.bytes, 0, file.size);
    file.size = 0;
    file.calls_left = SIZE_MAX;
}

struct rmt_writer *start_with(const struct rmt_writer_options *options)
{
    struct rmt_writer *writer;

    empty_file();
    assert_int_equal(rmt_writer_open(&writer, &file_io, options), 0);
    return writer;
}

struct rmt_writer *start(enum rmt_container container)
{
    struct rmt_writer_options options = usual_options(container);

    return start_with(&options);
}

struct rmt_writer_stats finish(struct rmt_writer *writer)
{
    assert_int_equal(rmt_writer_finish(writer), 0);

    struct rmt_writer_stats stats = rmt_writer_get_stats(writer);
    rmt_writer_close(&writer);
    return stats;
}

struct rmt_reader *open_file(void)
{
    struct rmt_reader *reader;
    struct rmt_error error;

    if (rmt_reader_open(&reader, &file_io, file.size, &error))
        fail_msg("%s", error.message);
    return reader;
}

static int skip_time(struct rmt_reader *reader, struct rmt_token *token)
{
    int result;

    do
        result = rmt_reader_next(reader, token, NULL);
    while (result > 0 &&
           (token->type == RMT_TOKEN_TIMESTAMP || token->type == RMT_TOKEN_TIME_DELTA));
    return result;
}

struct rmt_token next(struct rmt_reader *reader)
{
    struct rmt_token token;

    assert_int_equal(skip_time(reader, &token), 1);
    return token;
}

void expect_end(struct rmt_reader *reader)
{
    struct rmt_token token;

    assert_int_equal(skip_time(reader, &token), 0);
    rmt_reader_close(&reader);
}

int read_everything(struct rmt_error *error)
{
    uint8_t data[RMT_MAX_CHUNK_HEADER_BYTES];
    struct rmt_reader *reader;
    struct rmt_token token;
    int64_t result = rmt_reader_open(&reader, &file_io, file.size, error);

    while (reader && (result = rmt_reader_next(reader, &token, error)) > 0)
        continue;
    for (size_t i = 0; !result && i < rmt_reader_file(reader)->chunk_count; i++) {
        if ((result = rmt_reader_chunk_header(reader, i, data, error)) ||
            (result = rmt_reader_open_chunk(reader, i, error)))
            break;
        while ((result = rmt_reader_read_chunk(reader, data, sizeof data, error)) > 0)
            continue;
    }
    rmt_reader_close(&reader);
    return (int)result;
}

uint64_t random_bits(uint64_t *seed, unsigned width)
{
    uint64_t value = *seed += 0x9e3779b97f4a7c15;

    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return (value ^ value >> 31) >> (64 - width);
}

/* Of any magnitude. */
static uint64_t random_wild(uint64_t *seed)
{
    return random_bits(seed, 1 + random_bits(seed, 6));
}

static uint64_t random_field(uint64_t *seed, const char *coding, unsigned width)
{
    uint64_t bits = random_bits(seed, width);

    if (!strcmp(coding, "extent"))
        return bits + 1;
    if (!strcmp(coding, "levels"))
        return bits ? bits : 1;
    if (!strcmp(coding, "power"))
        return UINT64_C(1) << bits;
    if (!strncmp(coding, "page", 4))
        return (bits + !strcmp(coding, "pages")) * RMT_PAGE_BYTES;
    return bits;
}

static void random_userdata(uint64_t *seed, bool wild, struct rmt_userdata *to)
{
    static char text[RMT_MAX_USERDATA_BYTES + 64];

    to->kind = random_bits(seed, 1) ? RMT_USERDATA_NAME : random_bits(seed, 4 + wild);
    bool name = rmt_is_name(to->kind);
    bool fixed =
        !name && to->kind >= RMT_USERDATA_CORRELATION && to->kind <= RMT_USERDATA_IMPLICIT_V2;
    if (name || fixed)
        to->id = random_bits(seed, 32);
    if (to->kind == RMT_USERDATA_CORRELATION)
        to->correlation_id = random_bits(seed, 32);
    if (to->kind == RMT_USERDATA_NAME_V2 || to->kind == RMT_USERDATA_IMPLICIT_V2)
        to->delay = wild ? random_wild(seed) : random_bits(seed, 11);
    if (to->kind == RMT_USERDATA_IMPLICIT_V2)
        to->implicit_type = random_bits(seed, 8) % 3;
    if (fixed)
        return;
    to->size = random_bits(seed, 1 + random_bits(seed, 8) % (wild ? 15 : 9));
    to->data = text;
    for (size_t i = 0; i < to->size; i++)
        text[i] = (char)(wild || !name ? random_bits(seed, 8) : 'A' + random_bits(seed, 5));
}

#define FIELD(coding, member, low, width) \
    to->member = wild ? random_wild(seed) : random_field(seed, #coding, width);
#define ENUM(member, low, width, last) \
    to->member = random_bits(seed, 16) % ((last) + (wild ? 3 : 1));
#define FILL(TYPE, member, base)          \
    {                                     \
        __auto_type to = &(base)->member; \
        RMT_FIELDS_##TYPE(FIELD, ENUM)    \
    }

static void random_resource(uint64_t *seed, bool wild, struct rmt_token *token)
{
    static struct rmt_pool_size sizes[64];
    struct rmt_resource_create *create = &token->resource_create;

    FILL(RESOURCE_CREATE, resource_create, token)
    create->type = random_bits(seed, 16) % (RMT_RESOURCE_TYPE_COUNT + wild);
#define X(TYPE, member, bytes)               \
    if (create->type == RMT_RESOURCE_##TYPE) \
    FILL(TYPE, member, create)
    RMT_DESCRIBED_RESOURCES(X)
#undef X
    if (create->type != RMT_RESOURCE_DESCRIPTOR_POOL)
        return;
    create->descriptor_pool.sizes = sizes;
    create->descriptor_pool.size_count %= wild ? COUNT_OF(sizes) : RMT_MAX_POOL_SIZES + 1;
    for (struct rmt_pool_size *to = sizes; to < sizes + create->descriptor_pool.size_count; to++) {
        RMT_FIELDS_POOL_SIZE(FIELD, ENUM)
    }
}

struct rmt_token random_token(uint64_t *seed, bool wild)
{
    struct rmt_token token;

    memset(&token, 0, sizeof token);
    do
        token.type = random_bits(seed, 2) ? random_bits(seed, 4) : RMT_TOKEN_RESOURCE_CREATE;
    while (!wild && (!rmt_token_type_name(token.type) || token.type == RMT_TOKEN_TIMESTAMP ||
                     token.type == RMT_TOKEN_TIME_DELTA));

#define X(TYPE, member, bytes)          \
    if (token.type == RMT_TOKEN_##TYPE) \
    FILL(TYPE, member, &token)
    RMT_PLAIN_TOKENS(X)
#undef X
    if (token.type == RMT_TOKEN_RESOURCE_CREATE)
        random_resource(seed, wild, &token);
    if (token.type == RMT_TOKEN_USERDATA)
        random_userdata(seed, wild, &token.userdata);
    return token;
}

#define SAME(coding, member, low, width) assert_int_equal(x->member, y->member);
#define SAME_ENUM(member, low, width, last) assert_int_equal(x->member, y->member);
#define COMPARE(TYPE, member)              \
    {                                      \
        __auto_type x = &a->member;        \
        __auto_type y = &b->member;        \
        RMT_FIELDS_##TYPE(SAME, SAME_ENUM) \
    }

static void assert_same_resource(const struct rmt_resource_create *a,
                                 const struct rmt_resource_create *b)
{
#define X(TYPE, member, bytes)          \
    if (a->type == RMT_RESOURCE_##TYPE) \
    COMPARE(TYPE, member)
    RMT_DESCRIBED_RESOURCES(X)
#undef X
    if (a->type == RMT_RESOURCE_DESCRIPTOR_POOL)
        assert_memory_equal(a->descriptor_pool.sizes, b->descriptor_pool.sizes,
                            a->descriptor_pool.size_count * sizeof(struct rmt_pool_size));
}

static void assert_same_userdata(const struct rmt_userdata *a, const struct rmt_userdata *b)
{
    assert_int_equal(a->kind, b->kind);
    assert_int_equal(a->id, b->id);
    assert_int_equal(a->correlation_id, b->correlation_id);
    assert_int_equal(a->implicit_type, b->implicit_type);
    assert_int_equal(a->delay, b->delay);
    assert_int_equal(a->size, b->size);
    if (a->size)
        assert_memory_equal(a->data, b->data, a->size);
}

void assert_same_token(const struct rmt_token *a, const struct rmt_token *b)
{
    assert_int_equal(a->type, b->type);
#define X(TYPE, member, bytes)       \
    if (a->type == RMT_TOKEN_##TYPE) \
    COMPARE(TYPE, member)
    RMT_PLAIN_TOKENS(X)
    X(RESOURCE_CREATE, resource_create, 0)
#undef X
    if (a->type == RMT_TOKEN_RESOURCE_CREATE)
        assert_same_resource(&a->resource_create, &b->resource_create);
    if (a->type == RMT_TOKEN_USERDATA)
        assert_same_userdata(&a->userdata, &b->userdata);
}
