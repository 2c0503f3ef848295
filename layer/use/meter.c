/* How much of a large buffer is named in each window of a few steps. A ring or a scratch buffer is
 * all used sooner or later, and only this shows that a smaller one would do. */
#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "layer/use/tracker.h"

#define CLASSES 12    /* Windows are counted by how often their bytes can be doubled to fit. */
#define FEW_WINDOWS 4 /* Fewer do not show what is usual. */

struct meter {
    struct resource *buffer;
    LIST_ENTRY(meter) link;
    bool listed;

    /* This window's. */
    bool written;
    uint32_t end;
    uint64_t parts;

    /* Descriptors in active sets. They name their parts in every window. */
    uint32_t holders[TRACE_USE_PARTS], holders_of_all, writing_holders;

    uint64_t windows;
    struct {
        uint64_t windows, most;
    } classes[CLASSES];
};

struct meter *meter_new(struct resource *buffer)
{
    struct meter *meter = calloc(1, sizeof *meter);
    if (meter)
        meter->buffer = buffer;
    return meter;
}

void meter_free(struct meter *meter)
{
    if (meter && meter->listed)
        LIST_REMOVE(meter, link);
    free(meter);
}

void buffer_record_amounts(const struct tracker *tracker, const struct resource *buffer)
{
    const struct trace_use_amounts *amounts = &buffer->amounts;
    const struct trace_use_buffer event = {buffer->object.handle, amounts->most, amounts->usual,
                                           amounts->refilled, amounts->uncompacted};
    recorder_append(tracker->device->recorder, TRACE_EVENT_USE_BUFFER, tracker->device->id, &event,
                    NULL, 0);
}

static uint64_t whole_bytes(const struct meter *meter)
{
    return (uint64_t)meter->buffer->extent.length * TRACE_USE_UNIT;
}

/* Of what this window has named, and of further parts that are held. */
static uint64_t window_bytes(const struct meter *meter, uint64_t held)
{
    const uint32_t length = meter->buffer->extent.length;
    const uint64_t part = trace_use_part_length(length);
    const uint64_t named = __builtin_popcountll(meter->parts) * part;
    const uint64_t units =
        smaller(named, meter->end) + __builtin_popcountll(held & ~meter->parts) * part;
    return smaller(units, length) * TRACE_USE_UNIT;
}

/* Returns whether it rose. It is recorded at once, as the buffer may not see the window end; and
 * with some room, so that it is recorded seldom. */
static bool raise_most(struct meter *meter, uint64_t bytes)
{
    struct trace_use_amounts *amounts = &meter->buffer->amounts;
    if (bytes <= amounts->most)
        return false;
    const uint64_t roomy = amounts->most + amounts->most / 4;
    amounts->most = larger(bytes, roomy);
    return true;
}

void meter_use(struct tracker *tracker, const struct reference *reference)
{
    struct meter *meter = reference->resource->meter;
    const uint64_t parts = extent_parts(&meter->buffer->extent, reference->range);
    if (!meter->listed)
        LIST_INSERT_HEAD(&tracker->meters, meter, link);
    meter->listed = true;
    meter->written |= reference->how & TRACE_USE_WRITTEN;
    if (!(parts & ~meter->parts) && reference->range.end <= meter->end)
        return;

    meter->parts |= parts;
    meter->end = larger(reference->range.end, meter->end);
    /* Most buffers are named whole from the start. Their `most` stays 0, and they get no event. */
    const uint64_t bytes = window_bytes(meter, 0);
    const bool has_most =
        meter->buffer->amounts.most || (!meter->windows && bytes < whole_bytes(meter));
    if (has_most && raise_most(meter, bytes))
        buffer_record_amounts(tracker, meter->buffer);
}

void meter_hold(const struct reference *descriptor, int change)
{
    struct meter *meter = descriptor->resource->meter;
    const struct range range = descriptor->range;
    meter->writing_holders += descriptor->how & TRACE_USE_WRITTEN ? change : 0;
    if (!range.start && range.end >= meter->buffer->extent.length) {
        meter->holders_of_all += change;
        return;
    }
    for (uint64_t parts = extent_parts(&meter->buffer->extent, range); parts; parts &= parts - 1)
        meter->holders[__builtin_ctzll(parts)] += change;
}

static uint64_t held_parts(const struct meter *meter)
{
    if (meter->holders_of_all)
        return extent_parts(&meter->buffer->extent, RANGE_ALL);
    uint64_t parts = 0;
    for (int i = 0; meter->buffer->holds && i < TRACE_USE_PARTS; i++)
        parts |= (uint64_t)(meter->holders[i] != 0) << i;
    return parts;
}

/* The bytes that four windows in five stay within, or 0 if that is over half of the buffer. */
static uint64_t usual_bytes(const struct meter *meter)
{
    uint64_t windows = 0;
    for (int i = CLASSES - 1; i > 0 && meter->windows >= FEW_WINDOWS; i--) {
        windows += meter->classes[i].windows;
        if (windows * 5 >= meter->windows * 4)
            return meter->classes[i].most;
    }
    return 0;
}

static void count_window(struct tracker *tracker, struct meter *meter, uint64_t bytes)
{
    struct trace_use_amounts *amounts = &meter->buffer->amounts;
    int doublings = 0;
    while (doublings < CLASSES - 1 && bytes << (doublings + 1) <= whole_bytes(meter))
        doublings++;
    meter->windows++;
    meter->classes[doublings].windows++;
    if (bytes > meter->classes[doublings].most)
        meter->classes[doublings].most = bytes;

    const uint64_t usual = usual_bytes(meter);
    const bool refilled = amounts->refilled || (doublings && meter->windows > 1 &&
                                                (meter->written || meter->writing_holders));
    const bool rose = amounts->most && raise_most(meter, bytes);
    if (!rose && usual == amounts->usual && refilled == amounts->refilled)
        return;
    amounts->usual = usual;
    amounts->refilled = refilled;
    buffer_record_amounts(tracker, meter->buffer);
}

void meters_end_window(struct tracker *tracker)
{
    for (struct meter *meter = LIST_FIRST(&tracker->meters), *next; meter; meter = next) {
        next = LIST_NEXT(meter, link);
        const uint64_t bytes = window_bytes(meter, held_parts(meter));
        if (bytes)
            count_window(tracker, meter, bytes);
        meter->parts = meter->end = 0;
        meter->written = false;
        meter->listed = meter->buffer->holds;
        if (!meter->listed)
            LIST_REMOVE(meter, link);
    }
}
