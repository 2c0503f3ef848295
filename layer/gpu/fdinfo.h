/* How much of the process's memory is resident on a GPU, as the kernel tells it in
 * /proc/self/fdinfo for each descriptor that the driver holds. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "trace/event/event.h"

#define FDINFO_MAX_DESCRIPTORS 64

/* Set the device numbers and zero the rest. Holds nothing that needs releasing. */
struct fdinfo_reader {
    dev_t render, primary; /* The GPU's nodes; 0 if unknown. */

    int descriptors[FDINFO_MAX_DESCRIPTORS];
    unsigned count; /* Found by the last search, which may be more than were stored. */
    unsigned reads_until_search;
};

/* Adds to the sample's resident and evicted bytes, and to `present`, if the kernel reports them. */
void fdinfo_read(struct fdinfo_reader *reader, struct trace_sample *sample);

/* One open of a node. Duplicated descriptors show the same client. */
struct fdinfo_client {
    uint64_t id;
    uint64_t present; /* TRACE_SAMPLE_RESIDENT and TRACE_SAMPLE_EVICTED */
    uint64_t resident_vram, resident_gtt, evicted_vram;
};

/* Returns false if the text does not say which client it is about. */
bool fdinfo_parse(FILE *text, struct fdinfo_client *client);
