/* A growing buffer of little-endian fields without padding, or of text. A zeroed one is empty. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct bytes {
    unsigned char *at; /* For the owner to free. */
    size_t size, capacity;
};

void bytes_reserve(struct bytes *bytes, size_t more);

static inline void put_bytes(struct bytes *bytes, const void *data, size_t size)
{
    if (size == 0)
        return;
    if (size > bytes->capacity - bytes->size)
        bytes_reserve(bytes, size);
    memcpy(bytes->at + bytes->size, data, size);
    bytes->size += size;
}

/* The low `size` bytes of the value. */
static inline void put_number(struct bytes *bytes, uint64_t value, size_t size)
{
    put_bytes(bytes, &value, size);
}

static inline void put_word(struct bytes *bytes, uint64_t value)
{
    put_number(bytes, value, 8);
}

/* With its NUL. NULL is an empty text. */
void put_text(struct bytes *bytes, const char *text);
void put_zeros(struct bytes *bytes, size_t count);
void put_varint(struct bytes *bytes, uint64_t value); /* As LEB128. */

/* For millions of lines, where printf() would take most of the time. None adds a NUL. */
static inline void put_char(struct bytes *bytes, char character)
{
    put_bytes(bytes, &character, 1);
}

static inline void put_chars(struct bytes *bytes, const char *text)
{
    put_bytes(bytes, text, strlen(text));
}

void put_decimal(struct bytes *bytes, uint64_t value, size_t least_digits);
void put_hex(struct bytes *bytes, uint64_t value); /* With 0x. */

/* Writes the buffer and empties it. */
void bytes_drain(struct bytes *bytes, FILE *stream);
