/* A simulated amdgpu render node: a preloaded library that stands in for the kernel beneath the
 * real libdrm and the real RADV. Buffers are counted and can be mapped; no GPU command runs.
 *
 *   interpose.c  the libc functions that are replaced
 *   files.c      what lies under /dev/dri, /sys and /proc/self
 *   client.c     open descriptors, and the table of ioctls
 *   info.c       what the kernel says about the GPU
 *   buffers.c    buffer objects, their addresses, their eviction and their totals
 *   pages.c      page tables
 *   ftrace.c     tracefs, and the events of those tables
 *   sync.c       contexts, submissions and sync objects
 *   profile.c    the GPUs and the faults to choose from
 *   handles.c    a table of numbered objects
 *
 * scripts/with-amdgpu configures it through these variables:
 *
 *   AMDGPU_NODE_PROFILE  the GPU
 *   AMDGPU_NODE_FAULT    what goes wrong, if anything
 *   AMDGPU_NODE_LOG      a file that gets a line for each GPU mapping made or removed
 *   AMDGPU_NODE_TRACEFS  the folder that stands for tracefs, if any
 *   AMDGPU_NODE_DRI      the folder that is listed in place of /dev/dri
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include <amdgpu_drm.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define PAGE_BYTES 4096

#define NODE_MAJOR 226
#define NODE_PRIMARY_MINOR 0
#define NODE_RENDER_MINOR 128
#define NODE_PCI_SLOT "0000:03:00.0"

struct profile {
    const char *name;
    int drm_minor; /* Stands for the kernel's age. */
    uint32_t family, device_id, pci_revision, external_revision;
    uint32_t gfx_version; /* A byte each for major, minor and revision. */
    uint32_t engines, units_per_array;
    uint32_t min_engine_mhz, max_engine_mhz, min_memory_mhz, max_memory_mhz;
    uint32_t vram_type, bus_bits;
    uint64_t vram, visible_vram, gtt; /* Bytes. */
    bool apu;
};

const struct profile *profile_current(void);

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

/* Items of one size under handles from 1 up. Zero-initialised, it is empty. */
struct handles {
    void **items;
    uint32_t capacity;
    uint32_t first_free; /* No lower index is free. */
};

/* Returns a new, zeroed item. Ends the process if memory runs out. */
void *handles_add(struct handles *handles, size_t size, uint32_t *handle);
/* Returns NULL for a handle that is not in use. */
void *handles_find(const struct handles *handles, uint32_t handle);
void handles_remove(struct handles *handles, uint32_t handle);

/* Bytes in buffer objects, by where they were asked to be. */
struct usage {
    uint64_t vram, visible_vram, gtt;
};

/* One open of the node. Its descriptor is a huge sparse memfd, in which each buffer has a range,
 * so mmap needs no replacement. It is known by its inode, because libdrm duplicates it. */
struct client {
    struct client *next;
    dev_t device;
    ino_t inode;
    unsigned id, minor;
    struct handles buffers, syncobjs;
    struct usage usage;
    uint64_t evicted; /* Of usage.vram, the bytes that are in GTT. */
    uint64_t next_offset;
    uint64_t submissions;
};

/* Returns a new descriptor for a minor of the node, or -1 with errno set. */
int client_open(unsigned minor, int flags);
/* Returns NULL if `fd` is not the node's. */
struct client *client_find(int fd);
/* Returns 0 or -errno. */
int client_ioctl(struct client *client, int fd, unsigned long request, void *argument);
void client_print_fdinfo(struct client *client, FILE *out);

extern pthread_mutex_t node_lock;

/* The answer to one ioctl: 0 or -errno. Runs with node_lock held. */
typedef int ioctl_handler(struct client *client, int fd, void *argument);

ioctl_handler info_version, info_capability, info_query;
ioctl_handler buffer_create, buffer_from_pointer, buffer_close, buffer_mmap, buffer_address,
    buffer_describe, buffer_metadata, buffer_export, buffer_import;
ioctl_handler sync_context, sync_submit, sync_create, sync_destroy, sync_signal, sync_signal_points,
    sync_reset, sync_wait, sync_wait_points, sync_query, sync_transfer, sync_export, sync_import;

/* The sum over all clients. */
struct usage buffers_total(void);
void buffers_print_fdinfo(const struct client *client, FILE *out);
/* Before a submit: brings back what fits in VRAM, and rewrites the pages of all that has moved. */
void buffers_validate(struct client *client);

#define PTE_VALID (UINT64_C(1) << 0)
#define PTE_SYSTEM (UINT64_C(1) << 1)
#define PTE_PRT (UINT64_C(1) << 51)

/* Page-table entries that are alike. All in bytes; `address` and `size` are whole pages. */
struct pte_run {
    uint64_t address, size, physical, flags;
    uint64_t step; /* What one entry covers. */
};

/* Chooses `step` itself. */
void pages_write(const struct client *client, struct pte_run all);

void ftrace_update_ptes(const struct client *client, const struct pte_run *run);
void ftrace_flush(void); /* Hands the events so far to every instance that wants them. */
bool ftrace_is_instance(const char *path);
void ftrace_fill_instance(const char *instance);
int ftrace_remove_instance(const char *instance); /* Returns as rmdir() does. */

enum file_kind {
    FILE_REAL, /* Not simulated: the call goes on to libc. */
    FILE_MISSING,
    FILE_FOLDER,
    FILE_NODE,
    FILE_LINK,
    FILE_TEXT,
    FILE_FDINFO,
    FILE_PIPE, /* Of RADV's ftrace instance. */
};

struct file {
    enum file_kind kind;
    unsigned minor;        /* FILE_NODE */
    char text[64];         /* FILE_LINK, FILE_TEXT; for FILE_PIPE, its name in the instance. */
    struct client *client; /* FILE_FDINFO */
};

/* What is simulated at `path`, which may be NULL. */
struct file file_find(const char *path);
/* Returns a descriptor for a simulated file, or -1 with errno set. */
int file_open(const struct file *file, int flags);
