/* From the fields of one token to its bytes. */
#include "rmt/bytes.h"
#include "rmt/codec.h"

/* Positions are constants, so inlining turns a list of fields into shifts on registers. */
#define INLINE static inline __attribute__((always_inline))

/* The longest name, with its NUL, is followed by an id and a delay. */
#define NAME_TRAILER_BYTES 12

struct bits {
    uint64_t words[6];
    uint64_t clamped;
};

INLINE uint64_t ones(unsigned width)
{
    return UINT64_MAX >> (64 - width);
}

/* Stores `kept`, which is what fits of `wanted`. */
INLINE void put(struct bits *bits, uint64_t kept, uint64_t wanted, unsigned low, unsigned width)
{
    bits->clamped += kept != wanted;
    bits->words[low / 64] |= kept << low % 64;
    if (low % 64 + width > 64)
        bits->words[low / 64 + 1] |= kept >> (64 - low % 64);
}

INLINE void put_number(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put(bits, rmt_min(value, ones(width)), value, low, width);
}

INLINE void put_flags(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put(bits, value & ones(width), value, low, width);
}

INLINE void put_enum(struct bits *bits, uint64_t value, unsigned low, unsigned width, uint64_t last)
{
    put(bits, value <= last ? value : 0, value, low, width);
}

INLINE void put_extent(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put_number(bits, value ? value - 1 : 0, low, width);
}

INLINE void put_levels(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put_number(bits, value ? value : 1, low, width);
}

INLINE void put_power(struct bits *bits, uint32_t value, unsigned low, unsigned width)
{
    uint64_t exponent = rmt_min(31 - __builtin_clz(value | 1), ones(width));

    bits->clamped += value && value != UINT32_C(1) << exponent;
    put_number(bits, exponent, low, width);
}

/* GPUs sign-extend their 48-bit addresses, so losing the top bits is no loss. */
INLINE void put_address(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put_number(bits, value & RMT_ADDRESS_MASK, low, width);
}

INLINE void put_page(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put_number(bits, (value & RMT_ADDRESS_MASK) / RMT_PAGE_BYTES, low, width);
}

INLINE void put_pages(struct bits *bits, uint64_t value, unsigned low, unsigned width)
{
    put_number(bits, value ? (value - 1) / RMT_PAGE_BYTES : 0, low, width);
}

INLINE size_t store(uint8_t *to, const struct bits *bits, size_t size, uint64_t *clamped)
{
#pragma GCC unroll 6
    for (size_t i = 0; i * 8 < size; i++)
        rmt_store64(to + i * 8, bits->words[i]);
    *clamped += bits->clamped;
    return size;
}

#define FIELD(coding, member, low, width) put_##coding(&bits, from->member, low, width);
#define ENUM(member, low, width, last) put_enum(&bits, from->member, low, width, last);
#define ENCODER(TYPE, name, first_word, bytes)                                                 \
    static size_t encode_##name(uint8_t *to, const struct rmt_##name *from, uint64_t *clamped) \
    {                                                                                          \
        struct bits bits = {{first_word}};                                                     \
        RMT_FIELDS_##TYPE(FIELD, ENUM) return store(to, &bits, bytes, clamped);                \
    }

#define TOKEN_ENCODER(TYPE, member, bytes) ENCODER(TYPE, member, RMT_TOKEN_##TYPE, bytes)
#define DESCRIPTION_ENCODER(TYPE, member, bytes) ENCODER(TYPE, member, 0, bytes)
RMT_PLAIN_TOKENS(TOKEN_ENCODER)
RMT_DESCRIBED_RESOURCES(DESCRIPTION_ENCODER)
TOKEN_ENCODER(RESOURCE_CREATE, resource_create, RMT_RESOURCE_HEADER_BYTES)
DESCRIPTION_ENCODER(POOL_SIZE, pool_size, RMT_POOL_SIZE_BYTES)

/* Adds up the sizes by type and keeps the largest: RMV overruns an array if given more. */
static uint32_t merge_pool_sizes(struct rmt_pool_size *to, const struct rmt_descriptor_pool *pool)
{
    uint64_t totals[RMT_DESCRIPTOR_TYPE_COUNT] = {0};
    uint32_t count = 0;

    for (uint32_t i = 0; i < pool->size_count; i++) {
        if (pool->sizes[i].type < RMT_DESCRIPTOR_TYPE_COUNT)
            totals[pool->sizes[i].type] += pool->sizes[i].count;
    }
    while (count < RMT_MAX_POOL_SIZES) {
        uint32_t largest = 0;

        for (uint32_t type = 1; type < RMT_DESCRIPTOR_TYPE_COUNT; type++)
            largest = totals[type] > totals[largest] ? type : largest;
        if (!totals[largest])
            break;
        to[count++] = (struct rmt_pool_size){largest, rmt_min(totals[largest], UINT32_MAX)};
        totals[largest] = 0;
    }
    return count;
}

static size_t encode_pool(uint8_t *to, struct rmt_descriptor_pool pool, uint64_t *clamped)
{
    struct rmt_pool_size merged[RMT_MAX_POOL_SIZES];

    if (pool.size_count > RMT_MAX_POOL_SIZES) {
        pool.size_count = merge_pool_sizes(merged, &pool);
        pool.sizes = merged;
        ++*clamped;
    }
    size_t size = encode_descriptor_pool(to, &pool, clamped);
    for (uint32_t i = 0; i < pool.size_count; i++)
        size += encode_pool_size(to + size, &pool.sizes[i], clamped);
    return size;
}

static size_t encode_resource(uint8_t *to, const struct rmt_resource_create *from,
                              uint64_t *clamped)
{
    if ((unsigned)from->type >= RMT_RESOURCE_TYPE_COUNT)
        return 0;

    size_t size = encode_resource_create(to, from, clamped);
    if (from->type == RMT_RESOURCE_DESCRIPTOR_POOL)
        return size + encode_pool(to + size, from->descriptor_pool, clamped);

    switch (from->type) {
#define CASE(TYPE, member, bytes) \
    case RMT_RESOURCE_##TYPE:     \
        return size + encode_##member(to + size, &from->member, clamped);
        RMT_DESCRIBED_RESOURCES(CASE)
#undef CASE
    default:
        return size;
    }
}

size_t rmt_encode(uint8_t *to, const struct rmt_token *token, uint64_t *clamped)
{
    switch (token->type) {
#define CASE(TYPE, member, bytes) \
    case RMT_TOKEN_##TYPE:        \
        return encode_##member(to, &token->member, clamped);
        RMT_PLAIN_TOKENS(CASE)
#undef CASE
    case RMT_TOKEN_RESOURCE_CREATE:
        return encode_resource(to, &token->resource_create, clamped);
    default:
        return 0;
    }
}

size_t rmt_userdata_bound(const struct rmt_userdata *userdata)
{
    switch (userdata->kind) {
    case RMT_USERDATA_NAME:
    case RMT_USERDATA_NAME_V2:
        /* A bad byte grows to three. */
        return rmt_min(3 * rmt_min(userdata->size, RMT_MAX_NAME_BYTES), RMT_MAX_NAME_BYTES) + 1 +
               NAME_TRAILER_BYTES;
    case RMT_USERDATA_CORRELATION:
    case RMT_USERDATA_IMPLICIT:
    case RMT_USERDATA_IMPLICIT_V2:
        return 13;
    default:
        return userdata->size;
    }
}

static size_t encode_name(uint8_t *to, const struct rmt_userdata *name, uint64_t *clamped)
{
    size_t size = rmt_copy_text((char *)to, RMT_MAX_NAME_BYTES + 1, name->data, name->size);

    /* Repairs make a name longer, so one of the same length is intact unless it was also cut. */
    if (size != name->size || size + 4 > RMT_MAX_NAME_BYTES)
        *clamped += size != strnlen(name->data, name->size) || memcmp(to, name->data, size) != 0;
    rmt_store32(to + size + 1, name->id);
    if (name->kind == RMT_USERDATA_NAME)
        return size + 5;
    rmt_store64(to + size + 5, name->delay);
    return size + 1 + NAME_TRAILER_BYTES;
}

static size_t encode_payload(uint8_t *to, const struct rmt_userdata *from, uint64_t *clamped)
{
    switch (from->kind) {
    case RMT_USERDATA_NAME:
    case RMT_USERDATA_NAME_V2:
        return encode_name(to, from, clamped);
    case RMT_USERDATA_CORRELATION:
        rmt_store32(to, from->id);
        rmt_store32(to + 4, from->correlation_id);
        return 8;
    case RMT_USERDATA_IMPLICIT:
        rmt_store32(to, from->id);
        return 4;
    case RMT_USERDATA_IMPLICIT_V2:
        rmt_store32(to, from->id);
        rmt_store64(to + 4, from->delay);
        to[12] =
            from->implicit_type == RMT_IMPLICIT_HEAP ? RMT_IMPLICIT_HEAP : RMT_IMPLICIT_RESOURCE;
        return from->implicit_type == RMT_IMPLICIT_UNSTATED ? 12 : 13;
    default:
        if (from->size)
            memcpy(to, from->data, from->size);
        return from->size;
    }
}

size_t rmt_encode_userdata(uint8_t *to, const struct rmt_userdata *userdata, uint64_t *clamped)
{
    size_t size = encode_payload(to + RMT_USERDATA_HEADER_BYTES, userdata, clamped);

    rmt_store32(to, RMT_TOKEN_USERDATA | (uint32_t)userdata->kind << 8 | (uint32_t)size << 12);
    return RMT_USERDATA_HEADER_BYTES + size;
}

size_t rmt_encode_timestamp(uint8_t *to, uint64_t units, uint32_t frequency)
{
    rmt_store64(to, RMT_TOKEN_TIMESTAMP | units << 4);
    rmt_store32(to + 8, frequency);
    return RMT_TIMESTAMP_BYTES;
}

size_t rmt_encode_time_delta(uint8_t *to, uint64_t units)
{
    unsigned bytes = units ? (71 - __builtin_clzll(units)) / 8 : 0;

    rmt_store64(to, RMT_TOKEN_TIME_DELTA | bytes << 4 | units << 8);
    return 1 + bytes;
}
