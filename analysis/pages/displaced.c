/* A state that lasts no time is not counted: events with one time are in no sure order. */
#include "analysis/pages/displaced.h"

#include <vulkan/vulkan_core.h>

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* Kept for each allocation, and for each resource or range that lies in one. */
struct piece {
    uint64_t bytes;   /* In system memory, and not meant to be. */
    uint64_t submits; /* Before an allocation. */
    bool awaits_pages;
};

const char *displaced_class_name(enum displaced_class class)
{
    return (const char *[]){"attachment", "storage", "other", "memory"}[class];
}

static enum displaced_class classify(const struct lifetime *row)
{
    const uint64_t usage = lifetime_usage(row);
    if (row->opaque || row->role == ROLE_ALLOCATION)
        return DISPLACED_MEMORY;
    if (lifetime_is_image(row) &&
        usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT))
        return DISPLACED_ATTACHMENT;
    const uint64_t storage = lifetime_is_image(row) ? VK_IMAGE_USAGE_STORAGE_BIT
                                                    : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                          VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT;
    return usage & storage ? DISPLACED_STORAGE : DISPLACED_OTHER;
}

/* ---- The list ------------------------------------------------------------------------------- */

static int compare(const void *first, const void *second)
{
    const struct displaced *a = first, *b = second;
    if (a->class != b->class)
        return GREATER_FIRST(b->class, a->class);
    const double weights[] = {(double)a->most_bytes * (double)a->duration,
                              (double)b->most_bytes * (double)b->duration};
    return weights[0] != weights[1] ? GREATER_FIRST(weights[0], weights[1])
                                    : GREATER_FIRST(b->row.id, a->row.id);
}

static void keep_first(struct displacement *all, size_t limit)
{
    if (all->count)
        qsort(all->list, all->count, sizeof *all->list, compare);
    while (all->count > limit)
        lifetime_release(&all->list[--all->count].row);
}

static void free_record(void *record)
{
    lifetime_release(&((struct displaced *)record)->row);
    free(record);
}

static void close_record(struct displacement *all, const struct trace_object *object)
{
    struct displaced *record = map_remove(&all->open, object->id);
    if (record && record->duration) {
        tally_add(record->row.role == ROLE_ALLOCATION ? &all->allocations : &all->resources,
                  record->most_bytes);
        if (all->count == 2 * (size_t)DISPLACED_KEPT)
            keep_first(all, DISPLACED_KEPT);
        *APPEND(all->list, all->count) = *record;
        record->row = (struct lifetime){0};
    }
    if (record)
        free_record(record);
}

/* ---- Bytes over time ------------------------------------------------------------------------ */

static void describe(struct displacement *all, struct displaced *record,
                     const struct trace_object *object)
{
    lifetime_release(&record->row);
    lifetime_init(&record->row, object, all->consumer.ledger);
    lifetime_own_name(&record->row);
    lifetime_find_stack(&record->row, all->consumer.ledger, all->analysis->symbols);
    record->class = classify(&record->row);
}

/* Accounts for the time since the last change, and then adds `difference`. */
static void change_record(struct displacement *all, const struct trace_object *object,
                          uint64_t difference, struct trace_place now)
{
    struct displaced *record = map_entry(&all->open, object->id, sizeof *record);
    if (record->bytes && now.time > record->since) {
        record->duration += now.time - record->since;
        record->stays += !record->stay_counted;
        record->stay_counted = true;
        if (record->bytes > record->most_bytes)
            record->most_bytes = record->bytes;
    } else if (!record->bytes && !record->duration) {
        record->first = now;
    }
    record->since = now.time;
    if (!(record->bytes += difference)) {
        record->stay_counted = false;
        describe(all, record, object);
    }
}

static void set_bytes(struct displacement *all, const struct trace_object *piece, uint64_t bytes,
                      struct trace_place now)
{
    struct piece *state = trace_consumer_state(&all->consumer, piece);
    const uint64_t difference = bytes - state->bytes; /* Wraps if it is a fall. */
    if (!difference)
        return;
    state->bytes = bytes;
    change_record(all, trace_tenant_resource(piece), difference, now);
    if (piece->as.created.kind != TRACE_KIND_ALLOCATION)
        return;
    if (now.time > all->changed.time && all->bytes > all->most_bytes) {
        all->most_bytes = all->bytes;
        all->worst = all->changed;
    }
    all->bytes += difference;
    all->changed = now;
}

/* ---- Following the replay ------------------------------------------------------------------- */

static bool is_meant_for_vram(const struct trace_object *object)
{
    return object && object->as.created.kind == TRACE_KIND_ALLOCATION &&
           object->as.memory.heap <= TRACE_HEAP_INVISIBLE &&
           !(object->as.created.flags & TRACE_FLAG_IMPORTED);
}

/* The addresses of an allocation or of its tenant, as far as they are within `limits`. */
static struct span addresses_of(const struct trace_object *piece, struct span limits)
{
    struct span span = trace_pages_of(&(piece->host ? piece->host : piece)->as.created);
    if (piece->host) {
        span.start += smaller(piece->offset, span.end - span.start);
        if (piece->as.created.size < span.end - span.start)
            span.end = span.start + piece->as.created.size;
    }
    span.start = larger(span.start, limits.start);
    span.end = smaller(span.end, limits.end);
    return span.start < span.end ? span : (struct span){0};
}

static uint64_t system_bytes(const struct displacement *all, struct span span)
{
    return trace_pages_in(&all->consumer.ledger->pages, span.start, span.end, TRACE_HEAP_SYSTEM);
}

static void begin_piece(struct displacement *all, const struct trace_object *piece)
{
    set_bytes(all, piece,
              system_bytes(all, addresses_of(piece, (struct span){0, TRACE_ADDRESS_END})),
              all->consumer.ledger->totals.now);
}

static void begin_allocation(struct displacement *all, const struct trace_object *memory)
{
    const struct trace_ledger *ledger = all->consumer.ledger;
    struct piece *state = trace_consumer_state(&all->consumer, memory);
    struct span span = trace_pages_of(&memory->as.created);
    state->submits = ledger->totals.submits;
    state->awaits_pages =
        !spans_first(&ledger->pages.mapped, span.start, span.end, &(struct span){0});
    span.value = (uintptr_t)memory;
    if (!spans_put(&all->memory, span))
        must(NULL);
    begin_piece(all, memory);
}

static void end_object(struct displacement *all, const struct trace_object *object,
                       struct trace_place now)
{
    const struct piece *state = trace_consumer_state(&all->consumer, object);
    if (state->awaits_pages && state->submits != all->consumer.ledger->totals.submits &&
        now.time > object->time)
        tally_add(&all->unmapped, object->as.created.size);
    trace_foreach_range (range, object)
        set_bytes(all, range, 0, now);
    set_bytes(all, object, 0, now);
    close_record(all, object);
    if (!is_meant_for_vram(object))
        return;

    const struct span span = trace_pages_of(&object->as.created);
    if (!spans_erase(&all->memory, span.start, span.end))
        must(NULL);
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct displacement *all = self;
    if (change == TRACE_CHANGE_CREATED && is_meant_for_vram(object))
        begin_allocation(all, object);
    else if (change == TRACE_CHANGE_BOUND && is_meant_for_vram(object->host))
        begin_piece(all, object);
    else if (change == TRACE_CHANGE_UNBOUND)
        set_bytes(all, object, 0, all->consumer.ledger->totals.now);
    else if (change == TRACE_CHANGE_DESTROYED)
        end_object(all, object, all->consumer.ledger->totals.now);
}

static void update_piece(struct displacement *all, const struct trace_object *piece,
                         struct span changed, const struct trace_event *event)
{
    const struct piece *state = trace_consumer_state(&all->consumer, piece);
    const struct span span = addresses_of(piece, changed);
    const uint64_t after =
        event->as.page_table.heap == TRACE_HEAP_SYSTEM ? span.end - span.start : 0;
    struct trace_place now = all->consumer.ledger->totals.now;
    now.position++;
    now.time = event->time;
    set_bytes(all, piece, state->bytes - system_bytes(all, span) + after, now);
}

/* The ledger still has the pages as they were. */
static void before_update(void *self, const struct trace_event *event)
{
    struct displacement *all = self;
    const struct trace_page_table *update = &event->as.page_table;
    spans_foreach (span, &all->memory, update->address, update->address + update->size) {
        const struct trace_object *memory = (const struct trace_object *)(uintptr_t)span.value;
        struct piece *state = trace_consumer_state(self, memory);
        state->awaits_pages = state->awaits_pages && update->heap == TRACE_HEAP_NONE;
        if (!state->bytes && update->heap != TRACE_HEAP_SYSTEM)
            continue;
        update_piece(all, memory, span, event);

        /* An eviction comes in pieces of 2 MiB, and each misses most tenants. */
        const uint64_t base = trace_pages_of(&memory->as.created).start;
        trace_foreach_tenant (tenant, memory) {
            if (tenant->offset < span.end - base &&
                tenant->offset + tenant->as.created.size > span.start - base)
                update_piece(all, tenant, span, event);
        }
    }
}

static void finish(void *self)
{
    struct displacement *all = self;
    const struct trace_ledger *ledger = all->consumer.ledger;
    struct trace_place end = ledger->totals.now;
    const struct trace_object *object;
    end.time = capture_duration(all->analysis->capture, ledger);
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (!trace_object_leaked(object))
            end_object(all, object, end);
    }
    keep_first(all, DISPLACED_KEPT);
    all->consumer.finish = NULL;
}

void displacement_attach(struct displacement *all, struct analysis *analysis)
{
    all->analysis = analysis;
    all->consumer = (struct trace_consumer){follow, .before = before_update, .finish = finish,
                                            .events = TRACE_EVENT_BIT(PAGE_TABLE),
                                            .state_size = sizeof(struct piece)};
    analysis_attach(analysis, &all->consumer);
}

void displacement_free(struct displacement *all)
{
    keep_first(all, 0);
    free(all->list);
    spans_clear(&all->memory);
    map_clear(&all->open, free_record);
}
