/* Hashes for tables and for detecting damage. Journals store hash_bytes(), so it is fixed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One to one, and every input bit reaches the low bits. */
static inline uint64_t hash_word(uint64_t word)
{
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15;
    return word ^ word >> 29;
}

static inline uint64_t hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const unsigned char *at = data;
    uint64_t hash = hash_word(seed + size + 1), word;
    for (; size >= 8; size -= 8, at += 8) {
        memcpy(&word, at, 8);
        hash = hash_word(hash + word);
    }
    word = 0;
    if (at != data) { /* The rest is the top of the last eight bytes. */
        memcpy(&word, at + size - 8, 8);
        word = word >> (63 - 8 * size) >> 1;
    } else {
        for (size_t i = 0; i < size; i++)
            word |= (uint64_t)at[i] << 8 * i;
    }
    return hash_word(hash_word(hash + word));
}
