/* What the kernel knows of the pages of a shared mapping: whether each has been used since it was
 * last unmapped, and whether it was written. Unmapping a shared page keeps its contents. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum access {
    ACCESS_NONE,
    ACCESS_READ,
    ACCESS_WRITE, /* It may have been read too. */
};

struct pages {
    struct file *map; /* /proc/self/pagemap */
    size_t size;      /* Of one page. */
    int faults;       /* A userfaultfd with asynchronous write protection, or -1. */
    ino_t faults_inode;
};

/* Returns false if the page map cannot be read. */
bool pages_open(struct pages *pages);
void pages_close(struct pages *pages);

/* Whether the program has closed the userfaultfd. No page may be read or reset after that. */
bool pages_have_lost_faults(const struct pages *pages);

/* Starts to watch whole pages, with none of them accessed. Returns whether that is exact. If not,
 * every access looks like a write, and a read also shows on the pages around it. */
bool pages_watch(const struct pages *pages, char *start, size_t count);

/* Sets an enum access for each page. Returns false if the kernel does not tell. */
bool pages_read(const struct pages *pages, const char *start, size_t count, bool is_exact,
                uint8_t *accesses);

/* Makes the pages count as not accessed. */
void pages_reset(const struct pages *pages, char *start, size_t count, bool is_exact);
