/* Compresses one batch at a time into a Zstandard frame, on a thread of its own if asked. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The most that is compressed at once. In RDF, a batch of tokens becomes one chunk. */
#define RMT_BATCH_BYTES (512u << 10)

struct rmt_compressor;

/* Returns NULL when out of memory. */
struct rmt_compressor *rmt_compressor_create(void);

/* `data` is not used after the call. Even with `background`, it may use no thread. */
void rmt_compressor_start(struct rmt_compressor *compressor, const void *data, size_t size,
                          bool background);

/* Waits for the frame, which is valid until the next start. Returns NULL when out of memory. */
const void *rmt_compressor_result(struct rmt_compressor *compressor, size_t *size);

/* Accepts NULL. */
void rmt_compressor_destroy(struct rmt_compressor *compressor);
