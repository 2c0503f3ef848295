/* The queues that processes have left in /dev/shm. */
#pragma once

#include <limits.h>
#include <stdint.h>

enum trace_queue_state {
    TRACE_QUEUE_FILE_WAITING, /* Its journal is there, and needs it to be recovered. */
    TRACE_QUEUE_FILE_ORPHAN,  /* Its journal has been deleted or moved, or is out of our sight. */
    TRACE_QUEUE_FILE_UNKNOWN, /* It names no journal, and may even be in use. */
};

struct trace_queue_file {
    enum trace_queue_state state;
    const char *path;
    uint64_t size;
    char journal[PATH_MAX]; /* Where that was created. */
};

/* Visits each that this user can read, except those that are known to be in use. */
void trace_queue_files_visit(void (*visit)(void *data, const struct trace_queue_file *queue),
                             void *data);
