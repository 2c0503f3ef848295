/* From the bytes of one token to its fields. */
#include "rmt/bytes.h"
#include "rmt/codec.h"

#define INLINE static inline __attribute__((always_inline))

INLINE uint64_t get_number(const uint8_t *from, unsigned low, unsigned width)
{
    uint64_t value = rmt_load64(from + low / 8) >> low % 8;

    if (low % 8 + width > 64)
        value |= (uint64_t)from[low / 8 + 8] << (64 - low % 8);
    return value & UINT64_MAX >> (64 - width);
}

/* How a field's bits become the member's value. */
#define FROM_number(bits) (bits)
#define FROM_flags(bits) (bits)
#define FROM_levels(bits) (bits)
#define FROM_address(bits) (bits)
#define FROM_extent(bits) ((bits) + 1)
#define FROM_power(bits) (UINT32_C(1) << (bits))
#define FROM_page(bits) (RMT_PAGE_BYTES * (bits))
#define FROM_pages(bits) (RMT_PAGE_BYTES * ((bits) + 1))

#define FIELD(coding, member, low, width) to->member = FROM_##coding(get_number(from, low, width));
#define ENUM(member, low, width, last) FIELD(number, member, low, width)
#define NAMED_DECODER(TYPE, name, tag)                                   \
    static void decode_##name(struct rmt_##tag *to, const uint8_t *from) \
    {                                                                    \
        RMT_FIELDS_##TYPE(FIELD, ENUM)                                   \
    }
#define DECODER(TYPE, member, bytes) NAMED_DECODER(TYPE, member, member)
RMT_PLAIN_TOKENS(DECODER)
RMT_DESCRIBED_RESOURCES(DECODER)
NAMED_DECODER(RESOURCE_CREATE, resource_create, resource_create)
NAMED_DECODER(NARROW_IMAGE, narrow_image, image)
NAMED_DECODER(POOL_SIZE, pool_size, pool_size)

static size_t resource_size(const uint8_t *from, unsigned version)
{
#define ROW(TYPE, member, bytes) [RMT_RESOURCE_##TYPE] = bytes,
    static const uint8_t sizes[RMT_RESOURCE_TYPE_COUNT] = {RMT_DESCRIBED_RESOURCES(ROW)};
#undef ROW
    /* The two bits above the type must be zero, so the whole byte is looked at. */
    unsigned type = from[RMT_RESOURCE_HEADER_BYTES - 1];

    if (type >= RMT_RESOURCE_TYPE_COUNT)
        return 0;

    size_t size = RMT_RESOURCE_HEADER_BYTES + sizes[type];
    if (type == RMT_RESOURCE_DESCRIPTOR_POOL)
        return size + RMT_POOL_SIZE_BYTES * from[size - 1];
    return size - (type == RMT_RESOURCE_IMAGE && version < RMT_VERSION_WIDE_IMAGES);
}

size_t rmt_token_size(const uint8_t *from, unsigned version)
{
#define ROW(TYPE, member, bytes) [RMT_TOKEN_##TYPE] = bytes,
    static const uint8_t sizes[16] = {RMT_TIMESTAMP_BYTES, RMT_PLAIN_TOKENS(ROW)};
#undef ROW

    switch (from[0] & 15) {
    case RMT_TOKEN_TIME_DELTA:
        return 1 + (from[0] >> 4 & 7);
    case RMT_TOKEN_USERDATA:
        return RMT_USERDATA_HEADER_BYTES + (rmt_load32(from) >> 12);
    case RMT_TOKEN_RESOURCE_CREATE:
        return resource_size(from, version);
    default:
        return sizes[from[0] & 15];
    }
}

uint64_t rmt_token_time(const uint8_t *from, uint64_t before)
{
    unsigned type = from[0] & 15, nibble = from[0] >> 4;

    if (type == RMT_TOKEN_TIMESTAMP)
        return (rmt_load64(from) >> 4) * RMT_UNIT_TICKS;
    if (type == RMT_TOKEN_TIME_DELTA)
        return before + (nibble & 7 ? get_number(from, 8, 8 * (nibble & 7)) * RMT_UNIT_TICKS : 0);
    return before + (rmt_ignores_delta(type) ? 0 : nibble * RMT_UNIT_TICKS);
}

static void decode_resource(struct rmt_resource_create *to, const uint8_t *from, unsigned version,
                            struct rmt_pool_sizes *pool)
{
    decode_resource_create(to, from);
    from += RMT_RESOURCE_HEADER_BYTES;
    if (to->type == RMT_RESOURCE_IMAGE && version < RMT_VERSION_WIDE_IMAGES) {
        decode_narrow_image(&to->image, from);
        return;
    }

    switch (to->type) {
#define CASE(TYPE, member, bytes)           \
    case RMT_RESOURCE_##TYPE:               \
        decode_##member(&to->member, from); \
        from += bytes;                      \
        break;
        RMT_DESCRIBED_RESOURCES(CASE)
#undef CASE
    default:
        break;
    }

    if (to->type == RMT_RESOURCE_DESCRIPTOR_POOL) {
        for (uint32_t i = 0; i < to->descriptor_pool.size_count; i++)
            decode_pool_size(&pool->entries[i], from + i * RMT_POOL_SIZE_BYTES);
        to->descriptor_pool.sizes = pool->entries;
    }
}

static bool decode_userdata(struct rmt_userdata *to, const uint8_t *from)
{
    static const uint8_t least[16] = {
        [RMT_USERDATA_NAME] = 5,     [RMT_USERDATA_CORRELATION] = 8,  [RMT_USERDATA_IMPLICIT] = 4,
        [RMT_USERDATA_NAME_V2] = 13, [RMT_USERDATA_IMPLICIT_V2] = 12,
    };
    const uint8_t *payload = from + RMT_USERDATA_HEADER_BYTES;
    size_t size = rmt_load32(from) >> 12;

    *to = (struct rmt_userdata){.kind = from[1] & 15};
    if (size < least[to->kind])
        return false;

    switch (to->kind) {
    case RMT_USERDATA_NAME_V2:
        size -= 8;
        to->delay = rmt_load64(payload + size);
        /* fall through */
    case RMT_USERDATA_NAME:
        to->id = rmt_load32(payload + size - 4);
        to->data = payload;
        to->size = strnlen(to->data, size - 4);
        break;
    case RMT_USERDATA_CORRELATION:
        to->id = rmt_load32(payload);
        to->correlation_id = rmt_load32(payload + 4);
        break;
    case RMT_USERDATA_IMPLICIT:
        to->id = rmt_load32(payload + size - 4);
        break;
    case RMT_USERDATA_IMPLICIT_V2:
        to->id = rmt_load32(payload);
        to->delay = rmt_load64(payload + 4);
        if (size > 12 && payload[12] <= RMT_IMPLICIT_RESOURCE)
            to->implicit_type = payload[12];
        break;
    default:
        to->data = payload;
        to->size = size;
    }
    return true;
}

bool rmt_decode(struct rmt_token *token, const uint8_t *from, unsigned version,
                struct rmt_pool_sizes *pool)
{
    token->type = from[0] & 15;
    switch (token->type) {
#define CASE(TYPE, member, bytes)              \
    case RMT_TOKEN_##TYPE:                     \
        decode_##member(&token->member, from); \
        break;
        RMT_PLAIN_TOKENS(CASE)
#undef CASE
    case RMT_TOKEN_TIMESTAMP:
        token->timestamp.frequency = rmt_load32(from + 8);
        break;
    case RMT_TOKEN_RESOURCE_CREATE:
        decode_resource(&token->resource_create, from, version, pool);
        break;
    case RMT_TOKEN_USERDATA:
        return decode_userdata(&token->userdata, from);
    case RMT_TOKEN_TIME_DELTA:
        break;
    }

    if (token->type == RMT_TOKEN_VIRTUAL_ALLOCATE) {
        if (version < RMT_VERSION_WIDE_IMAGES || token->virtual_allocate.heap_count > 4)
            token->virtual_allocate.heap_count = 4;
        if (version < RMT_VERSION_EXTERNAL)
            token->virtual_allocate.external = false;
    }
    return true;
}
