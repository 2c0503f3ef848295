/* What the files of this folder share. All of it is under the scanner's lock. */
#pragma once

#include <sys/queue.h>

#include "base/containers/map.h"
#include "layer/process/guest.h"
#include "layer/touch/pages.h"
#include "layer/touch/touch.h"

#define MAX_LEVELS 16

/* An allocation whose pages are watched. */
struct watched_memory {
    char *drivers, *programs; /* Two mappings of the same pages. */
    size_t page_count;
    bool is_ours;  /* The driver has imported its mapping from us. */
    bool is_exact; /* See pages_watch(). */
    bool was_mapped;
    LIST_HEAD(, watched_resource) resources;
    uint8_t *to_reset;  /* During a scan, a flag for each page. */
    uint8_t accesses[]; /* During a scan, an enum access for each page. */
};

/* A page is filled in the step that first writes it, and touched by any access in a later step. */
struct page_history {
    uint32_t filled_in : 29; /* That step, from 1; or 0. */
    uint32_t is_touched : 1, was_read : 1, was_written : 1;
};

struct watched_resource {
    uint64_t handle, size;
    enum trace_kind kind;
    uint32_t levels;
    uint64_t level_offsets[MAX_LEVELS]; /* Zeros if the driver's layout is not known. */

    /* Once it is bound to watched memory: */
    struct watched_memory *memory;
    LIST_ENTRY(watched_resource) link;
    uint64_t offset;
    size_t first_page, page_count;
    struct page_history *pages;
    uint32_t first_step;      /* The first whose work can use it. */
    uint32_t quiet, patience; /* It goes idle after `patience` scans without a touch. */
    bool is_active, has_news; /* `has_news`: it has changed since its latest event. */
};

struct scanner {
    struct device *device;
    LIST_ENTRY(scanner) link; /* Among those of the process. */
    struct pages pages;
    bool imports; /* The driver's own memory is private, so it is given ours. */

    pthread_mutex_t lock;
    struct guest holder;
    bool has_stopped;
    struct map memories, buffers, images; /* By handle. */

    /* A step is a frame, or a submit while there has been no frame. */
    uint32_t step, submits_in_step;
    bool has_frames;

    uint64_t start_ns, spent_ns; /* The second: on scans, and on the faults that they cause. */
    size_t pages_in_use;         /* That the latest whole scan found. */
};

/* scanner.c */

/* Returns NULL, and takes no lock, in a forked child. */
struct scanner *scanner_lock(const struct device *device);
void scanner_unlock(struct scanner *scanner);

/* Runs the statement that follows with `scanner` locked, or not at all. Do not jump out of it. */
#define WITH_SCANNER(scanner, device)                             \
    for (struct scanner *scanner = scanner_lock(device); scanner; \
         scanner_unlock(scanner), scanner = NULL)

/* Whether the kernel may be asked. If not, all touches have been recorded as unknown. */
bool scanner_is_running(struct scanner *scanner);

/* Tells the resources on these pages of their accesses. With `resets_all`, each of the pages then
 * counts as not accessed; otherwise only those that could still become touched. */
void scan_pages(struct scanner *scanner, struct watched_memory *memory, size_t first, size_t count,
                bool resets_all);

/* resource.c */

/* Takes in the accesses of a scan, and asks for the pages that it needs reset. */
void resource_note_scan(const struct scanner *scanner, struct watched_resource *resource,
                        size_t first, size_t count);
void resource_end_scan(const struct scanner *scanner, struct watched_resource *resource);

/* At the first frame: all that came before was loading, and so filled the pages. */
void resource_end_loading(struct watched_resource *resource);

void resource_record(const struct scanner *scanner, struct watched_resource *resource);
void resource_record_unknown(const struct scanner *scanner,
                             const struct watched_resource *resource);
void resource_unbind(struct watched_resource *resource);
void resource_free(void *resource);

/* memory.c */
bool driver_needs_imports(const struct instance *instance, VkPhysicalDevice physical);
