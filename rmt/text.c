/* Copying names into a file as valid UTF-8, cut at a character. */
#include "rmt/bytes.h"
#include "rmt/layout.h"

/* The length of the well-formed multi-byte character at `from`, or 0. */
static size_t character_size(const uint8_t *from, size_t left)
{
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t size = from[0] >= 0xf0 ? 4 : from[0] >= 0xe0 ? 3 : 2;
    uint32_t code = from[0] & 0x7f >> size;

    if (from[0] < 0xc0 || from[0] > 0xf4 || size > left)
        return 0;
    for (size_t i = 1; i < size; i++) {
        if ((from[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (from[i] & 0x3f);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[size] && code <= 0x10ffff && !surrogate ? size : 0;
}

static bool is_ascii(uint64_t word)
{
    return !(word & UINT64_C(0x8080808080808080));
}

size_t rmt_copy_text(char *to, size_t capacity, const void *from, size_t size)
{
    static const uint8_t replacement[] = {0xef, 0xbf, 0xbd};
    const uint8_t *text = from;
    size_t length = 0;

    /* A caller may give a generous size for a shorter string, so nothing past its NUL is read. */
    size = size ? strnlen(from, rmt_min(size, capacity + 3)) : 0;
    while (length + 8 <= size && length + 8 < capacity && is_ascii(rmt_load64(text + length))) {
        memcpy(to + length, text + length, 8);
        length += 8;
    }
    for (size_t at = length; at < size;) {
        size_t valid = text[at] < 0x80 ? 1 : character_size(text + at, size - at);
        const uint8_t *character = valid ? text + at : replacement;
        size_t needed = valid ? valid : sizeof replacement;

        if (length + needed >= capacity)
            break;
        while (needed--)
            to[length++] = (char)*character++;
        at += valid ? valid : 1;
    }
    to[length] = '\0';
    return length;
}

#define NAME_IN(names, index) ((size_t)(index) < RMT_COUNT_OF(names) ? names[index] : NULL)

const char *rmt_token_type_name(enum rmt_token_type type)
{
#define ROW(TYPE, member, bytes) [RMT_TOKEN_##TYPE] = #member,
    static const char *const names[] = {[RMT_TOKEN_TIMESTAMP] = "timestamp",
                                        [RMT_TOKEN_USERDATA] = "userdata",
                                        [RMT_TOKEN_RESOURCE_CREATE] = "resource_create",
                                        [RMT_TOKEN_TIME_DELTA] = "time_delta",
                                        RMT_PLAIN_TOKENS(ROW)};
#undef ROW
    return NAME_IN(names, type);
}

const char *rmt_resource_type_name(enum rmt_resource_type type)
{
    static const char *const names[RMT_RESOURCE_TYPE_COUNT] = {
        "image",
        "buffer",
        "gpu_event",
        "border_color_palette",
        "indirect_command_generator",
        "motion_estimator",
        "perf_experiment",
        "query_heap",
        "video_decoder",
        "video_encoder",
        "timestamp",
        "heap",
        "pipeline",
        "descriptor_heap",
        "descriptor_pool",
        "command_allocator",
        "misc_internal",
        "work_graph",
    };
    return NAME_IN(names, type);
}

const char *rmt_memory_type_name(enum rmt_memory_type type)
{
    static const char *const names[RMT_MEMORY_TYPE_COUNT] = {
        "Unknown", "DDR2", "DDR3", "DDR4",   "GDDR5",  "GDDR6",
        "HBM",     "HBM2", "HBM3", "LPDDR4", "LPDDR5", "DDR5",
    };
    return NAME_IN(names, type);
}
