/* CTF 1.8: a folder with the text file `metadata` and a stream for each thread. Events and their
 * fields come from the table in trace/event/event.h. */
#pragma once

#include "base/containers/map.h"
#include "base/program/bytes.h"
#include "output/export/export.h"

#define CTF_THREAD_NAME_SIZE 16

/* What an event carries after its own fields, in this order, so that a line can be read alone. */
enum {
    CTF_SITE = 1 << 0,      /* The site and addresses of its `stack`. */
    CTF_TARGET = 1 << 1,    /* The name and size of the object that `handle` means. */
    CTF_ALLOCATED = 1 << 2, /* Bytes in live allocations afterwards. */
};

unsigned ctf_extras(enum trace_event_type type);

void ctf_write_metadata(const struct export_job *job, FILE *out);

/* The streams' files, none of which is kept open, with a bounded amount buffered for all. */
struct ctf_streams {
    const struct export_job *job;
    int error; /* The first errno value. */
    struct map by_thread;
    size_t buffered;
};

/* `payload` is emptied. Thread 0 has the layer's own events. */
void ctf_streams_add(struct ctf_streams *streams, const struct trace_event *event,
                     struct bytes *payload);
void ctf_streams_flush(struct ctf_streams *streams);
void ctf_streams_close(struct ctf_streams *streams, bool remove_files);
