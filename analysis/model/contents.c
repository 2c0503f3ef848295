#include "analysis/model/contents.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

/* How a tenant was used. A reader and a hidden one also count as touched. */
enum former {
    FORMER_TOUCHED,
    FORMER_READER,
    FORMER_HIDDEN,
    FORMER_COUNT,
};

/* Most allocations never need these. */
struct claims {
    struct spans of[CLAIM_COUNT];       /* From the position in `tag` to that in `value`. */
    struct spans vacated[FORMER_COUNT]; /* `value` is when such a tenant last left. */
    uint64_t most_mapped;
};

struct contents {
    uint32_t references, tenants;
    uint64_t first_unbind; /* A position, or 0. */
    struct vacancy vacancy;
    struct claims *claims; /* Or NULL. */
};

struct contents *contents_new(struct instant now)
{
    struct contents *contents = new_array(1, sizeof *contents);
    contents->references = 1;
    contents->vacancy.since = now;
    return contents;
}

struct contents *contents_share(struct contents *contents)
{
    if (contents)
        contents->references++;
    return contents;
}

void contents_release(struct contents *contents)
{
    if (!contents || --contents->references)
        return;
    for (size_t i = 0; contents->claims && i < CLAIM_COUNT; i++)
        spans_clear(&contents->claims->of[i]);
    for (size_t i = 0; contents->claims && i < FORMER_COUNT; i++)
        spans_clear(&contents->claims->vacated[i]);
    free(contents->claims);
    free(contents);
}

/* ---- Vacancies ------------------------------------------------------------------------------ */

static struct instant measure_vacancy(struct vacancy *vacancy, struct instant now)
{
    const struct instant length = {.frame = now.frame - vacancy->since.frame,
                                   .submit = now.submit - vacancy->since.submit};
    if (length.frame > vacancy->longest.frame)
        vacancy->longest.frame = length.frame;
    if (length.submit > vacancy->longest.submit)
        vacancy->longest.submit = length.submit;
    return length;
}

void contents_note_bind(struct contents *contents, struct instant now)
{
    if (!contents->tenants++)
        measure_vacancy(&contents->vacancy, now);
    contents->vacancy.since = (struct instant){0};
    contents->vacancy.latest_bind = now.position;
}

void contents_note_unbind(struct contents *contents, struct instant now)
{
    if (!contents->first_unbind)
        contents->first_unbind = now.position;
    if (contents->tenants && !--contents->tenants)
        contents->vacancy.since = now;
}

void contents_note_end(struct contents *contents, struct instant now)
{
    if (!contents->tenants)
        contents->vacancy.last = measure_vacancy(&contents->vacancy, now);
}

const struct vacancy *contents_vacancy(const struct contents *contents)
{
    return &contents->vacancy;
}

/* ---- Claims --------------------------------------------------------------------------------- */

static struct claims *claims_of(struct contents *contents)
{
    if (!contents->claims)
        contents->claims = new_array(1, sizeof *contents->claims);
    return contents->claims;
}

static void put_span(struct spans *spans, struct span bytes, uint64_t from, uint64_t to)
{
    if (bytes.start < bytes.end &&
        !spans_put(spans, (struct span){bytes.start, bytes.end, from, to}))
        must(NULL);
}

static void add_claim(struct contents *contents, enum claim claim, struct span bytes, uint64_t from,
                      uint64_t to)
{
    struct spans *spans = &claims_of(contents)->of[claim];
    spans_foreach (earlier, spans, bytes.start, bytes.end) {
        from = smaller(earlier.tag, from);
        to = larger(earlier.value, to);
    }
    put_span(spans, bytes, from, to);
}

/* Claims the bytes that former tenants of one kind left after this one was bound. */
static void claim_overlaps(struct contents *contents, enum former former, enum claim claim,
                           struct span bytes, uint64_t bound)
{
    spans_foreach (other, &claims_of(contents)->vacated[former], bytes.start, bytes.end) {
        if (other.value > bound)
            add_claim(contents, claim, other, bound, other.value);
    }
}

bool lifetime_can_pass_contents(const struct lifetime *resource)
{
    return trace_host_can_read(&resource->as) ||
           resource->as.image.create_flags & VK_IMAGE_CREATE_ALIAS_BIT;
}

/* How a resource is used is known only at its end. So of two that overlap, the second to end finds
 * the first among the former tenants. */
void contents_note_use(struct contents *contents, const struct lifetime *tenant, struct span bytes,
                       bool may_alias, bool is_mapped, uint64_t ended)
{
    const enum use_state state = lifetime_use_state(tenant);
    if (state == USE_NOT_YET)
        return;
    const struct trace_object_use seen =
        tenant->use ? tenant->use->seen : (struct trace_object_use){0};
    const bool is_read = seen.how & TRACE_USE_READ, is_hidden = state <= USE_UNKNOWN;
    const bool reads_first = seen.extent.traits & TRACE_TRAIT_READ_FIRST ||
                             ((is_read || is_hidden) && !(seen.how & TRACE_USE_WRITTEN));
    /* The claim of a mapping covers what came before. */
    if (reads_first && !is_mapped && contents->first_unbind &&
        contents->first_unbind <= tenant->bound && lifetime_can_pass_contents(tenant))
        add_claim(contents, CLAIM_HEIR, bytes, 0, tenant->bound);
    if (tenant->opaque)
        add_claim(contents,
                  is_read     ? CLAIM_OPAQUE
                  : is_hidden ? CLAIM_HIDDEN_OPAQUE
                              : CLAIM_OPAQUE_WRITER,
                  bytes, tenant->bound, ended);
    if (tenant->opaque || !may_alias)
        return;

    claim_overlaps(contents, is_read ? FORMER_TOUCHED : FORMER_READER, CLAIM_ALIAS, bytes,
                   tenant->bound);
    claim_overlaps(contents, is_hidden ? FORMER_TOUCHED : FORMER_HIDDEN, CLAIM_HIDDEN_ALIAS, bytes,
                   tenant->bound);
    const bool is[FORMER_COUNT] = {true, is_read, is_hidden};
    for (size_t i = 0; i < FORMER_COUNT; i++) {
        if (is[i])
            put_span(&contents->claims->vacated[i], bytes, 0, ended);
    }
}

void contents_note_mapping(struct contents *contents, struct span bytes, uint64_t until)
{
    struct claims *claims = claims_of(contents);
    put_span(&claims->of[CLAIM_MAPPING], bytes, 0, until);
    if (bytes.end - bytes.start > claims->most_mapped)
        claims->most_mapped = bytes.end - bytes.start;
}

uint64_t contents_claimed(const struct contents *contents, enum claim claim, struct span bytes,
                          uint64_t from, uint64_t to)
{
    uint64_t claimed = 0;
    if (!contents->claims || !contents->claims->of[claim].count)
        return 0;
    spans_foreach (each, &contents->claims->of[claim], bytes.start, bytes.end) {
        if (each.value > from && each.tag < to)
            claimed += each.end - each.start;
    }
    return claimed;
}

uint64_t contents_most_mapped(const struct contents *contents)
{
    return contents->claims ? contents->claims->most_mapped : 0;
}
