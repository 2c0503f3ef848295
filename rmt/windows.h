/* What RMV's page table will have spent on the updates so far.
 *
 * It takes one leaf for each MiB of addresses that an update touches, mapping or unmapping, and one
 * directory for each 256 MiB. Neither is ever released, and running out fails the load. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RMT_WINDOW_PAGES 256u

/* Zeros make an empty table. */
struct rmt_windows {
    struct rmt_directory *directories; /* Sorted. For the owner to free. */
    size_t directory_count, leaf_count;
};

/* Looks at `*count` pages from `page` on, and cuts the count down to those that get the same
 * answer: 1 if RMV has leaves for them, or 0 if not. With `claim`, leaves are taken while there are
 * any. May return -ENOMEM. */
int rmt_windows_admit(struct rmt_windows *table, uint64_t page, uint64_t *count, bool claim);
