/* The symbols stored in a capture, so that it can be read without its binaries. Little-endian:
 *
 *     header   "VKRMVSYM", u32 version (1), u32 record size (32), u32 records, u32 bytes of text,
 *              u64 hash_bytes() with seed 0 of all that follows
 *     records  u64 binary, u64 address in its ELF file, u32 function, u32 file, u32 line, u32 zero
 *     texts    UTF-8, each ending in NUL, the first empty
 *
 * Records are sorted by binary and address. Those of one address are its inline chain, innermost
 * first. Function and file are offsets into the texts, 0 if unknown. Records may grow at the end
 * without a new version. */
#pragma once

#include "analysis/symbols/place.h"
#include "analysis/symbols/symbols.h"

/* Names a binary by a hash of its build-id and path. The format stores nothing else of it, so two
 * binaries with equal hashes count as one. */
uint64_t stored_binary_key(const struct trace_code_module *module);

/* A view of checked bytes, which it borrows. A zeroed one is empty. */
struct stored_symbols {
    const unsigned char *records;
    const char *texts;
    size_t record_size, count;
};

/* Checks everything that a look-up relies on. Returns 0, or -1 with `error` set and `out` empty. */
int stored_symbols_parse(struct stored_symbols *out, const void *data, size_t size,
                         struct error *error);

/* Returns false if the address is not there. The chain's texts point into the stored bytes. */
bool stored_symbols_find(const struct stored_symbols *stored, uint64_t binary, uint64_t address,
                         struct inline_chain *chain);

/* The inline chain of one address. */
struct stored_entry {
    uint64_t binary;
    const struct symbol_frame *frames; /* From 1 to MAX_INLINE_DEPTH, with the same `offset`. */
    size_t count;
};

/* Sorts the entries, and returns their stored form for the caller to free. */
void *stored_symbols_build(struct stored_entry *entries, size_t count, size_t *size);
