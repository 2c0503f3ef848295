/* Bytes that are gathered in one order and written in another. All but the latest wait in a
 * nameless file in TMPDIR. A zeroed spool is empty. */
#pragma once

#include <stdbool.h>

#include "base/program/bytes.h"

struct spool {
    struct bytes tail; /* Append here, then call spool_end_item(). */
    uint64_t items;
    uint64_t filed; /* Bytes before the tail. */
    int descriptor; /* Once `filed` is not 0. */
    int error;      /* The first errno value. Afterwards, what is read is meaningless. */
};

void spool_end_item(struct spool *spool);

/* The bytes must lie within one item. */
void spool_overwrite(struct spool *spool, const void *data, size_t size, uint64_t offset);

/* Passes everything to `consume` in pieces, and frees the spool. Returns 0 or an errno value. */
int spool_drain(struct spool *spool, void (*consume)(void *data, const void *bytes, size_t size),
                void *data);
