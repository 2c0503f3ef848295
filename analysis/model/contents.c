#include "analysis/model/contents.h"

#include "base/program/memory.h"

static bool is_read_but_never_filled(const struct lifetime *resource)
{
    const uint32_t how = resource->use ? resource->use->seen.how : 0;
    return lifetime_use_state(resource) != USE_UNKNOWN && how & TRACE_USE_READ &&
           !(how & (TRACE_USE_WRITTEN | TRACE_USE_HOST));
}

/* Whether a resource is touched is known only at its end. So `vacated` holds, for each byte, when a
 * touched resource last left it. Of two that overlap, the second to end finds the first there. */
void contents_note_end(struct lifetime *allocation, struct spans *vacated,
                       const struct lifetime *resource, uint64_t ended)
{
    struct span own = covered_span(resource->offset, resource->bytes, allocation->bytes);
    allocation->passes_contents |= is_read_but_never_filled(resource);
    if (allocation->passes_contents || lifetime_use_state(resource) == USE_NOT_YET ||
        own.start == own.end)
        return;

    spans_foreach (other, vacated, own.start, own.end)
        allocation->passes_contents |= other.value > resource->bound;
    own.value = ended;
    if (!spans_put(vacated, own))
        must(NULL);
}
