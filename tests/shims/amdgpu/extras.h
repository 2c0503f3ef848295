/* What the tests add to the simulated node of simulator/node, in place of its hooks.c:
 *
 *   faults.c   what can be made to go wrong
 *   files.c    the files that RADV's tracer wants, and the making of ftrace instances
 *   pages.c    page tables, and the log of mappings
 *   ftrace.c   tracefs, and the events of those tables
 *
 * scripts/with-amdgpu configures it through these variables:
 *
 *   AMDGPU_NODE_FAULT    what goes wrong, if anything
 *   AMDGPU_NODE_LOG      a file that gets a line for each GPU mapping made or removed
 *   AMDGPU_NODE_TRACEFS  the folder that stands for tracefs, if any
 */
#pragma once

#include "simulator/node/node.h"

enum fault {
    FAULT_NO_NODE,       /* /dev/dri is missing. */
    FAULT_NO_PERMISSION, /* The node cannot be opened. */
    FAULT_OTHER_DRIVER,  /* The kernel driver is not amdgpu. */
    FAULT_DEVICE_QUERY,  /* AMDGPU_INFO_DEV_INFO fails. */
    FAULT_MEMORY_QUERY,  /* AMDGPU_INFO_MEMORY fails. */
    FAULT_NO_FDINFO,     /* fdinfo has no DRM keys. */
    FAULT_CROWDED,       /* Other programs hold all but 512 MiB of VRAM. */
    FAULT_NO_EVENT,      /* ftrace does not have amdgpu's events. */
    FAULT_LOST_EVENTS,   /* It drops those that map 2 MiB of system memory. */
    FAULT_MOVED_FIELDS,  /* Their fields lie elsewhere, as they may in another kernel. */
};

/* Whether the current call is to suffer `fault`. RADV's own calls never do: there would be no
 * Vulkan device left to test on. */
bool fault_strikes(enum fault fault);
/* For the faults from FAULT_CROWDED on, which do RADV no harm. */
bool fault_is_chosen(enum fault fault);

#define PTE_VALID (UINT64_C(1) << 0)
#define PTE_SYSTEM (UINT64_C(1) << 1)
#define PTE_PRT (UINT64_C(1) << 51)

/* Page-table entries that are alike. All in bytes; `address` and `size` are whole pages. */
struct pte_run {
    uint64_t address, size, physical, flags;
    uint64_t step; /* What one entry covers. */
};

void ftrace_update_ptes(const struct client *client, const struct pte_run *run);
void ftrace_flush(void); /* Hands the events so far to every instance that wants them. */
bool ftrace_is_instance(const char *path);
void ftrace_fill_instance(const char *instance);
int ftrace_remove_instance(const char *instance); /* Returns as rmdir() does. */
