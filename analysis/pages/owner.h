/* Which of the kernel's address spaces are a capture's.
 *
 * The events' own `pid` cannot tell. It is a thread's in some kernels, 0 until the first submit,
 * and the same for all of a process's GPUs. But memory is mapped inside the call that allocates it.
 * So a device's address space is the one in which its threads mapped its addresses just before. */
#pragma once

#include "analysis/pages/log.h"
#include "base/containers/map.h"
#include "trace/ledger/consumer.h"

/* Set `log` and `start_time`, zero the rest, and call page_owner_see() for each memory object. */
struct page_owner {
    const struct page_log *log;
    uint64_t start_time; /* The capture's, on the log's clock. */

    /* Private. */
    size_t passed;
    struct map latest; /* By thread, its last mapping among the updates passed. */
    struct map devices;
};

/* In order of creation. */
void page_owner_see(struct page_owner *owner, const struct trace_object *memory);

/* Returns the address spaces as the keys of a map, for the caller to clear. Frees the rest. */
struct map page_owner_finish(struct page_owner *owner);
