/* A capture with more events in its history than its file has. */
#pragma once

#include "trace/replay/source.h"

/* Events to add, in order of time. None may be earlier than the start of the history. */
struct trace_additions {
    size_t count;
    /* Fills in a zeroed event. May be called from several threads. */
    void (*get)(const void *data, size_t index, struct trace_event *event);
    const void *data;
};

/* Each addition goes after the events that are no later. Borrows both arguments; `base` must be one
 * of our own captures, not yet edited in RMV. Returns NULL when out of memory. */
struct trace_capture *trace_splice(struct trace_capture *base, struct trace_additions additions);
