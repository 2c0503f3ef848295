#include "base/program/bytes.h"

#include "base/program/memory.h"

void bytes_reserve(struct bytes *bytes, size_t more)
{
    while (bytes->capacity - bytes->size < more) {
        bytes->at = must(array_try_grow(bytes->at, bytes->capacity, 1));
        bytes->capacity = bytes->capacity ? 2 * bytes->capacity : 1;
    }
}

void put_text(struct bytes *bytes, const char *text)
{
    put_bytes(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

void put_zeros(struct bytes *bytes, size_t count)
{
    for (; count > 8; count -= 8)
        put_word(bytes, 0);
    put_number(bytes, 0, count);
}

void put_varint(struct bytes *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put_number(bytes, value | 0x80, 1);
    put_number(bytes, value, 1);
}

static inline void put_digits(struct bytes *bytes, uint64_t value, unsigned base, size_t least)
{
    char digits[20];
    size_t count = 0;
    for (; value || (count < least && count < sizeof digits); value /= base)
        digits[sizeof digits - ++count] = "0123456789abcdef"[value % base];
    put_bytes(bytes, digits + sizeof digits - count, count);
}

void put_decimal(struct bytes *bytes, uint64_t value, size_t least_digits)
{
    put_digits(bytes, value, 10, least_digits);
}

void put_hex(struct bytes *bytes, uint64_t value)
{
    put_chars(bytes, "0x");
    put_digits(bytes, value, 16, 1);
}

void bytes_drain(struct bytes *bytes, FILE *stream)
{
    if (bytes->size)
        fwrite(bytes->at, 1, bytes->size, stream);
    bytes->size = 0;
}
