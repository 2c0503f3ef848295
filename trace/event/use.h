/* The values of a `use` event: what submitted work does with a buffer or image, and why that may
 * not be all. Stored on disk: new bits go at the end. */
#pragma once

#include <stdint.h>

enum {
    TRACE_USE_READ = 1 << 0, /* Its contents are, or may be, read by submitted work. */
    TRACE_USE_WRITTEN = 1 << 1,
    TRACE_USE_ATTACHMENT = 1 << 2,
    TRACE_USE_SAMPLED = 1 << 3, /* Through a read-only descriptor. */
    /* Any use other than as an attachment that is neither loaded nor stored. */
    TRACE_USE_BEYOND_PASS = 1 << 4,
    /* Kept by replay: it has lain in memory that was ever mapped, so the CPU may have used it. */
    TRACE_USE_HOST = 1 << 5,
};

/* X(constant, phrase): why a resource may be used unseen. */
#define TRACE_USE_UNKNOWNS(X)                                               \
    X(DEVICE_ADDRESS, "it can be reached by its device address")            \
    X(DESCRIPTOR_BUFFER, "it is in a descriptor buffer or heap")            \
    X(EXTERNAL, "its memory is shared outside the device")                  \
    X(EXTENSION, "the device has an extension that vkrmv does not follow")  \
    X(COMMAND, "video or other work that vkrmv does not follow may use it") \
    X(SHARED_HANDLE, "the driver gave two objects one handle")              \
    X(GAVE_UP, "the layer ran out of memory or time to follow use")

enum {
#define X(constant, phrase) TRACE_UNKNOWN_INDEX_##constant,
    TRACE_USE_UNKNOWNS(X)
#undef X
    TRACE_UNKNOWN_COUNT
};

enum {
#define X(constant, phrase) TRACE_UNKNOWN_##constant = 1 << TRACE_UNKNOWN_INDEX_##constant,
    TRACE_USE_UNKNOWNS(X)
#undef X
};

/* The phrase for the lowest of these TRACE_UNKNOWN_ bits. */
const char *trace_use_unknown_reason(uint32_t bits);
