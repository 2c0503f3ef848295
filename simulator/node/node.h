/* A simulated amdgpu render node: a preloaded library that stands in for the kernel beneath the
 * real libdrm and the real RADV. Buffers are counted and can be mapped; no GPU command runs.
 *
 *   interpose.c  the libc functions that are replaced
 *   files.c      what lies under /dev/dri, /sys and /proc/self
 *   client.c     open descriptors, and the table of ioctls
 *   info.c       what the kernel says about the GPU
 *   buffers.c    buffer objects, their addresses, their eviction and their totals
 *   sync.c       contexts, submissions and sync objects
 *   choice.c     which GPU it is
 *   handles.c    a table of numbered objects
 *   hooks.c      where the tests add faults and page tables
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include <amdgpu_drm.h>

#include "base/containers/array.h"
#include "simulator/profiles.h"

#define PAGE_BYTES 4096

#define NODE_MAJOR 226
#define NODE_PRIMARY_MINOR 0
#define NODE_RENDER_MINOR 128
#define NODE_PCI_SLOT "0000:03:00.0"

const struct profile *profile_current(void);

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
    uint64_t evicted; /* Of `vram`, the bytes that are in GTT. */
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
    bool has_moved; /* Some buffer has, since the last submit. */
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
/* Before a submit: brings back what fits in VRAM. */
void buffers_validate(struct client *client);

enum file_kind {
    FILE_REAL, /* Not simulated: the call goes on to libc. */
    FILE_MISSING,
    FILE_FOLDER,
    FILE_NODE,
    FILE_LINK,
    FILE_TEXT,
    FILE_FDINFO,
    FILE_ELSEWHERE, /* Opening it opens a real file in its place. */
};

struct node_file {
    enum file_kind kind;
    unsigned minor;        /* FILE_NODE */
    int open_error;        /* If not 0, opening it fails with this errno. */
    char text[256];        /* FILE_LINK, FILE_TEXT; for FILE_ELSEWHERE, the real path. */
    struct client *client; /* FILE_FDINFO */
};

/* What is simulated at `path`, which may be NULL. */
struct node_file node_file_find(const char *path);
/* Returns a descriptor for a simulated file, or -1 with errno set. */
int node_file_open(const struct node_file *file, int flags);

/* A range of the GPU's addresses that has been mapped or unmapped, or whose buffer has moved. */
struct mapping {
    uint64_t address, size;
    enum place {
        PLACE_UNMAPPED,
        PLACE_SPARSE, /* Mapped to no memory. */
        PLACE_VISIBLE_VRAM,
        PLACE_INVISIBLE_VRAM,
        PLACE_GTT,
    } place;
    bool is_request_for_buffer; /* Neither a move, nor part of a sparse range. */
};

/* The tests link the node with these functions of their own. */
void hook_file(const char *path, struct node_file *file); /* May change what has been found. */
int hook_ioctl(struct client *client, unsigned long request, void *argument); /* After a success. */
void hook_mapping(const struct client *client, const struct mapping *mapping);
uint64_t hook_vram_to_use(uint64_t vram);
