/* What is at a path to which a capture is to be written. */
#pragma once

#include "trace/replay/capture.h"

enum trace_occupant_kind {
    TRACE_OCCUPANT_NONE,    /* Nothing, an empty file, or a link to either. */
    TRACE_OCCUPANT_CAPTURE, /* An .rmv file of any producer, or a link to one. */
    TRACE_OCCUPANT_OTHER,   /* Anything else, journals too. No capture may replace it. */
};

struct trace_occupant {
    enum trace_occupant_kind kind;
    bool exists;
    /* Zero unless it is a capture that can be read. */
    struct trace_info info;
    struct trace_extent extent;
};

/* A file that cannot be read is OTHER. A damaged one is a capture if it both begins like one and is
 * named *.rmv. */
void trace_occupant_find(struct trace_occupant *occupant, const char *path);

/* Whether the kind is OTHER. */
bool trace_occupant_is_other(const char *path);
