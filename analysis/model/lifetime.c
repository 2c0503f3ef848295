#include "analysis/model/lifetime.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/model/contents.h"
#include "analysis/symbols/placeholder.h"
#include "base/program/memory.h"

static void refresh_range(struct lifetime *row, const struct trace_object *range)
{
    row->id = range->owner->id;
    row->memory = range->host->id;
    row->offset = range->offset;
    row->placed = true;
    row->in_allocation = range->host->as.created.kind == TRACE_KIND_ALLOCATION;
}

static void refresh_memory(struct lifetime *row, const struct trace_object *memory)
{
    row->as.memory = memory->as.memory;
    row->is_block = lifetime_has(row, TRACE_FLAG_SHARED);
    row->bytes = trace_object_counted_size(memory);
}

/* For an object that is not memory itself. `memory` is what it lies in, or NULL. */
static void refresh_place(struct lifetime *row, const struct trace_object *object,
                          const struct trace_object *memory)
{
    const uint32_t kind = lifetime_kind(row);
    const struct trace_object *piece = object->range_bytes ? trace_first_part(object) : object;
    if (object->host)
        piece = object;
    else if (lifetime_has(row, TRACE_FLAG_SPARSE) || !row->bytes)
        row->bytes = object->range_bytes;

    const struct trace_object *host = piece->host;
    const bool fills_memory = host && host == memory && kind != TRACE_KIND_RMT_HEAP;
    row->memory = memory ? memory->id : 0;
    row->in_allocation = memory && memory->as.created.kind == TRACE_KIND_ALLOCATION;
    row->opaque = host && trace_object_is_opaque(object);
    row->placed = fills_memory && piece == object && !row->opaque;
    if (memory && !object->owner)
        row->holder = memory->id;
    if (host)
        row->offset = piece->offset;
    if (host && host != memory) /* It lies in a buffer, which has an offset of its own. */
        row->offset += host->offset;
    if (!row->opaque && (trace_kind_is_core(kind) || (fills_memory && row->in_allocation)))
        row->role = ROLE_RESOURCE;
}

void lifetime_refresh(struct lifetime *row, const struct trace_object *object,
                      const struct trace_ledger *ledger)
{
    const uint32_t kind = object->as.created.kind;
    const struct trace_object *memory = trace_object_memory(object);
    row->as.created = object->as.created;
    row->bytes = object->as.created.size;
    row->count = (uint32_t)trace_object_count(object);
    row->name = object->name;
    row->role = kind == TRACE_KIND_ALLOCATION ? ROLE_ALLOCATION : ROLE_OTHER;
    row->heap = memory ? memory->as.memory.heap : TRACE_HEAP_NONE;
    row->properties = memory ? (uint8_t)memory->as.memory.properties : 0;
    row->in_import = memory && memory->as.created.flags & TRACE_FLAG_IMPORTED;
    row->lazy = memory && trace_memory_is_lazy(&memory->as.memory);
    if (kind == TRACE_KIND_RANGE)
        refresh_range(row, object);
    else if (memory != object)
        refresh_place(row, object, memory);
    else
        refresh_memory(row, object);
    if (object->owner && !row->holder)
        row->holder = object->owner->id;
    if (row->use)
        row->use->seen = trace_object_use(ledger, object);
}

void lifetime_init(struct lifetime *row, const struct trace_object *object,
                   const struct trace_ledger *ledger)
{
    const uint64_t now = ledger->totals.now.position;
    *row = (struct lifetime){
        .from = now,
        .to = POSITION_NEVER,
        .id = object->id,
        .as = object->as,
        .born = now,
        .bound = now,
        .time = object->time,
        .frame = object->frame,
        .submit = object->submit,
        .thread = object->thread,
        .device = object->device,
    };
    if (ledger->records_use && trace_object_has_use(object)) {
        row->use = must(malloc(sizeof *row->use)); /* Unlike calloc(), it has a fast path. */
        *row->use = (struct lifetime_use){.born_submit = object->submit};
    }
    lifetime_refresh(row, object, ledger);
}

void lifetime_own_name(struct lifetime *row)
{
    if (row->name && !row->owns_name)
        row->name = must(strdup(row->name));
    row->owns_name = true;
}

void lifetime_name_later(struct lifetime *row, const char *name)
{
    row->name = must(strdup(name));
    row->owns_name = row->named_later = true;
}

struct lifetime lifetime_copy(const struct lifetime *row)
{
    struct lifetime copy = *row;
    copy.owns_name = false;
    lifetime_own_name(&copy);
    contents_share(row->contents);
    if (row->use)
        copy.use = memcpy(must(malloc(sizeof *row->use)), row->use, sizeof *row->use);
    return copy;
}

void lifetime_release(struct lifetime *row)
{
    if (row->owns_name)
        free((char *)row->name);
    free(row->use);
    contents_release(row->contents);
}

const char *lifetime_name(const struct lifetime *row)
{
    return name_is_placeholder(row->name) && row->stack->site ? NULL : row->name;
}

enum use_state lifetime_use_state(const struct lifetime *row)
{
    if (!row->use)
        return USE_NOT_RECORDED;
    if (row->use->seen.unknown)
        return USE_UNKNOWN;
    if (!trace_use_is_submitted(&row->use->seen))
        return USE_NOT_YET;
    return row->use->seen.active ? USE_ACTIVE : USE_IDLE;
}

bool is_allocation(const struct lifetime *row, const void *data)
{
    return row->role == ROLE_ALLOCATION;
}

bool is_resource(const struct lifetime *row, const void *data)
{
    return row->role == ROLE_RESOURCE;
}

bool is_allocation_or_resource(const struct lifetime *row, const void *data)
{
    return row->role != ROLE_OTHER;
}

bool is_other_object(const struct lifetime *row, const void *data)
{
    return row->role == ROLE_OTHER;
}

bool is_unbound(const struct lifetime *row, const void *data)
{
    return row->role == ROLE_RESOURCE && !lifetime_has(row, TRACE_FLAG_EVER_BOUND);
}

bool is_programs_object(const struct lifetime *row, const void *data)
{
    return trace_kind_is_own(lifetime_kind(row));
}

bool is_any_object(const struct lifetime *row, const void *data)
{
    return true;
}
