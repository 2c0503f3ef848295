/* Hashes for tables and for detecting damage. Journals store trace_hash_bytes(), so it is fixed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One to one, and every input bit reaches the low bits. */
static inline uint64_t trace_hash_word(uint64_t word)
{
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15;
    return word ^ word >> 29;
}

static inline uint64_t trace_hash_bytes(uint64_t seed, const void *data, size_t size)
{
    const unsigned char *at = data;
    uint64_t hash = trace_hash_word(seed + size + 1), word;
    for (; size >= 8; size -= 8, at += 8) {
        memcpy(&word, at, 8);
        hash = trace_hash_word(hash + word);
    }
    word = 0;
    for (size_t i = 0; i < size; i++)
        word |= (uint64_t)at[i] << 8 * i;
    return trace_hash_word(trace_hash_word(hash + word));
}
