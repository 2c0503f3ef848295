/* A growing buffer of little-endian fields without padding. A zeroed one is empty. */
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

/* Writes the buffer and empties it. */
void bytes_drain(struct bytes *bytes, FILE *stream);
