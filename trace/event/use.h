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

/* Unlike those, these bits describe the present, and may be cleared. Older captures have none. */
enum {
    TRACE_TRAIT_READ_FIRST = 1 << 0,     /* Work may have read bytes that none had written. */
    TRACE_TRAIT_NEVER_LOADED = 1 << 1,   /* Only ever an attachment, which no pass loads. */
    TRACE_TRAIT_STENCIL_UNUSED = 1 << 2, /* Of an image with depth and stencil. */
    /* An idle resource has one of these two: */
    TRACE_TRAIT_PENDING = 1 << 3,  /* The program has not yet seen its last work finish. */
    TRACE_TRAIT_FINISHED = 1 << 4, /* It had seen that by the latest `use_wait`. */
};

/* How well the pages of a `touch` event are known. */
enum {
    TRACE_TOUCH_EXACT = 1,
    TRACE_TOUCH_COARSE = 2, /* Reads look like writes, and spread to the 64 KiB around them. */
};

/* A buffer is measured in units, and an image in layers. Either is divided into at most 64 parts of
 * equal length, of which the last may be shorter. A mask has a bit for each. */
#define TRACE_USE_UNIT 256 /* Bytes. */
#define TRACE_USE_PARTS 64
#define TRACE_USE_WINDOW 4 /* Steps. It covers the frames that are in flight together. */

/* A step ends after so many submits, as a program that has presented may stop doing so. */
#define TRACE_USE_SUBMITS_IN_STEP 256

static inline uint64_t trace_use_units(uint64_t bytes)
{
    return bytes / TRACE_USE_UNIT + (bytes % TRACE_USE_UNIT != 0);
}

static inline uint64_t trace_use_part_length(uint64_t length)
{
    return length / TRACE_USE_PARTS + (length % TRACE_USE_PARTS != 0);
}

/* X(constant, phrase): why a resource may be used unseen. */
#define TRACE_USE_UNKNOWNS(X)                                                \
    X(DEVICE_ADDRESS, "it can be reached by its device address")             \
    X(DESCRIPTOR_BUFFER, "it is in a descriptor buffer or heap")             \
    X(EXTERNAL, "its memory is shared outside the device")                   \
    X(EXTENSION, "the program can call commands that vkrmv does not follow") \
    X(COMMAND, "video or other work that vkrmv does not follow may use it")  \
    X(SHARED_HANDLE, "the driver gave two objects one handle")               \
    X(GAVE_UP, "the layer ran out of memory or time to follow use")

enum {
#define X(constant, phrase) TRACE_UNKNOWN_INDEX_##constant,
    TRACE_USE_UNKNOWNS(X)
#undef X
};

enum {
#define X(constant, phrase) TRACE_UNKNOWN_##constant = 1 << TRACE_UNKNOWN_INDEX_##constant,
    TRACE_USE_UNKNOWNS(X)
#undef X
};

/* The phrase for the lowest of these TRACE_UNKNOWN_ bits. */
const char *trace_use_unknown_reason(uint32_t bits);
