#include "trace/event/event.h"

#include <string.h>

#include "base/containers/array.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "structures are stored as they stand");
_Static_assert(TRACE_EVENT_COUNT <= 64, "queue records and batches keep the type in six bits");

#define AS_SIZE(type, name, shown) +sizeof(type)
#define AS_FIELD(type, name, shown) {#name, TRACE_SHOWN_##shown, sizeof(type)},

#define X(constant, name, fields, tail)                                  \
    _Static_assert(sizeof(struct trace_##name) == (0 fields(AS_SIZE)) && \
                       sizeof(struct trace_##name) % 8 == 0,             \
                   #name " must be whole words without padding");        \
    static const struct trace_field name##_fields[] = {fields(AS_FIELD){0}};
TRACE_EVENTS(X)
#undef X

const struct trace_event_layout trace_event_layouts[TRACE_EVENT_COUNT] = {
#define X(constant, name, fields, tail) \
    {#name, name##_fields, sizeof(struct trace_##name), TRACE_TAIL_##tail},
    TRACE_EVENTS(X)
#undef X
};

uint64_t trace_field_value(const struct trace_event *event, const struct trace_field *field)
{
    const char *at = (const char *)&event->as;
    for (const struct trace_field *f = trace_event_layouts[event->type].fields; f < field; f++)
        at += f->size;

    uint64_t value = 0;
    if (field->size == sizeof value) /* Most are, and a copy of a known size needs no call. */
        memcpy(&value, at, sizeof value);
    else
        memcpy(&value, at, field->size);
    if (field->shown == TRACE_SHOWN_SIGNED)
        return (uint64_t)(int64_t)(int32_t)value;
    return value;
}

#define NAME_IN(names, index) ((index) < LENGTH(names) ? (names)[index] : "unknown")

const char *trace_kind_name(uint64_t kind)
{
#define X(constant, name, handles) name,
    static const char *const names[] = {TRACE_KINDS(X)};
#undef X
    return NAME_IN(names, kind);
}

const char *trace_heap_name(uint64_t heap)
{
    static const char *const names[] = {"local", "invisible", "system", "none"};
    return NAME_IN(names, heap);
}

const char *trace_trigger_name(uint64_t trigger)
{
#define X(constant, name) name,
    static const char *const names[] = {TRACE_TRIGGERS(X)};
#undef X
    return NAME_IN(names, trigger);
}

enum trace_event_type trace_kind_create_event(uint32_t kind)
{
    if (trace_kind_is_memory(kind))
        return TRACE_EVENT_CREATE_MEMORY;
    switch (kind) {
    case TRACE_KIND_BUFFER:
        return TRACE_EVENT_CREATE_BUFFER;
    case TRACE_KIND_IMAGE:
    case TRACE_KIND_SWAPCHAIN_IMAGE:
        return TRACE_EVENT_CREATE_IMAGE;
    case TRACE_KIND_DESCRIPTOR_POOL:
        return TRACE_EVENT_CREATE_POOL;
    default:
        return TRACE_EVENT_CREATE_OBJECT;
    }
}
