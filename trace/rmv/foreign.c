/* Tokens are taken as RMV takes them, quirks included, so that the ledger gives RMV's figures. All
 * events are on one device. An allocation's handle is its address, and a resource's is its id. */
#include "trace/rmv/foreign.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/map.h"
#include "base/system/clock.h"
#include "rmt/ranges.h"
#include "trace/rmv/describe.h"

#define DEVICE 1
#define PRESENT ((void *)1) /* The value in a map that is used as a set. */

struct foreign_capture {
    struct trace_capture capture;
    struct file *file;
    uint32_t frequency;
    /* The numbers of the tokens that make the allocations of sparse images. Those are in no heap,
     * but the stream says so only later, by the bind. */
    struct map sparse;
};

struct resource {
    uint64_t allocation; /* The address of the one it was bound into, or 0. */
    char *name;          /* Of a heap, kept for the allocation until it is bound. */
    uint32_t id, correlation_id;
    uint16_t kind;
    bool bound, shareable;
};

struct token_cursor {
    const struct foreign_capture *capture;
    struct rmt_reader *reader; /* NULL for the sections that are empty. */
    uint64_t token_number, time;
    int error;

    struct rmt_snapshot snapshots[RMT_MAX_SNAPSHOTS]; /* In order of time. */
    size_t snapshot_count, next_snapshot;
    struct rmt_token token;
    bool token_waits; /* For the snapshots before it. */

    struct rmt_ranges allocations;
    struct map resources;    /* struct resource, by id. */
    struct map heaps;        /* The same, by the address of the allocation that they name. */
    struct map correlations; /* The same, by the id that Direct3D's names use. */

    /* The events of one token, of which those from `sent` on are still to be given. */
    struct trace_event events[2];
    size_t event_count, sent;
    char text[RMT_MAX_NAME_BYTES + 1];
};

static uint64_t to_nanoseconds(const struct foreign_capture *capture, uint64_t ticks)
{
    uint64_t seconds = ticks / capture->frequency, rest = ticks % capture->frequency;

    if (seconds >= INT64_MAX / NS_PER_SECOND)
        return INT64_MAX;
    return seconds * NS_PER_SECOND + rest * NS_PER_SECOND / capture->frequency;
}

/* ---- Tokens to events ----------------------------------------------------------------------- */

static struct trace_event *add(struct token_cursor *cursor, enum trace_event_type type)
{
    struct trace_event *event = &cursor->events[cursor->event_count++];

    *event = (struct trace_event){.type = type, .device = DEVICE, .time = cursor->time};
    return event;
}

static void add_destroy(struct token_cursor *cursor, uint64_t handle, uint32_t kind)
{
    add(cursor, TRACE_EVENT_DESTROY)->as.destroy = (struct trace_destroy){handle, kind};
}

/* The event borrows cursor->text. */
static struct trace_event *add_text(struct token_cursor *cursor, enum trace_event_type type,
                                    const void *text, size_t size)
{
    struct trace_event *event = add(cursor, type);

    event->tail = cursor->text;
    event->tail_size = rmt_copy_text(cursor->text, sizeof cursor->text, text, size);
    return event;
}

static void add_name(struct token_cursor *cursor, uint64_t handle, uint32_t kind, const void *text,
                     size_t size)
{
    add_text(cursor, TRACE_EVENT_NAME, text, size)->as.name = (struct trace_name){handle, kind};
}

static void remember(struct token_cursor *cursor, struct map *map, uint64_t key, void *value)
{
    if (!map_try_put(map, key, value))
        cursor->error = -ENOMEM;
}

static void forget(struct map *map, uint64_t key, const void *value)
{
    if (map_get(map, key) == value)
        map_remove(map, key);
}

static void allocate(struct token_cursor *cursor, uint64_t address, uint64_t size, uint32_t heap)
{
    const struct rmt_range range = {address, address + size};
    /* RMV drops one that starts inside another. One that reaches over another counts, so it is
     * entered here by its first byte alone. */
    int error = rmt_ranges_add(&cursor->allocations, range);

    if (error == -EEXIST)
        error = rmt_ranges_add(&cursor->allocations, (struct rmt_range){address, address + 1});
    if (error) {
        cursor->error = error == -EEXIST ? 0 : error;
        return;
    }
    add(cursor, TRACE_EVENT_CREATE_MEMORY)->as.create_memory = (struct trace_create_memory){
        address, size, address, .kind = TRACE_KIND_ALLOCATION, .heap = heap};
}

static void on_allocate(struct token_cursor *cursor, const struct rmt_virtual_allocate *token)
{
    uint32_t heap = token->heaps[0] < RMT_HEAP_SYSTEM ? token->heaps[0] : TRACE_HEAP_SYSTEM;

    if (!token->heap_count || map_get(&cursor->capture->sparse, cursor->token_number))
        heap = TRACE_HEAP_NONE;
    else if (heap == TRACE_HEAP_INVISIBLE && !cursor->capture->capture.info.gpu.heap_size[heap])
        heap = TRACE_HEAP_LOCAL;
    allocate(cursor, token->address, token->size, heap);
}

static void on_free(struct token_cursor *cursor, uint64_t address)
{
    if (!rmt_ranges_remove(&cursor->allocations, address))
        return;
    map_remove(&cursor->heaps, address);
    add_destroy(cursor, address, TRACE_KIND_ALLOCATION);
}

static void on_cpu_map(struct token_cursor *cursor, const struct rmt_cpu_map *token)
{
    const struct rmt_range *home = rmt_ranges_find(&cursor->allocations, token->address);

    if (home && token->unmap)
        add(cursor, TRACE_EVENT_UNMAP)->as.unmap_memory =
            (struct trace_unmap_memory){home->start, TRACE_KIND_ALLOCATION};
    else if (home)
        add(cursor, TRACE_EVENT_MAP)->as.map_memory =
            (struct trace_map_memory){home->start, 0, UINT64_MAX};
}

static void free_resource(void *resource)
{
    free(((struct resource *)resource)->name);
    free(resource);
}

static void destroy_resource(struct token_cursor *cursor, struct resource *resource)
{
    if (!resource)
        return;
    add_destroy(cursor, resource->id, resource->kind);
    map_remove(&cursor->resources, resource->id);
    forget(&cursor->heaps, resource->allocation, resource);
    forget(&cursor->correlations, resource->correlation_id, resource);
    free_resource(resource);
}

static void on_create(struct token_cursor *cursor, const struct rmt_resource_create *token)
{
    struct resource *resource = malloc(sizeof *resource);

    destroy_resource(cursor, map_get(&cursor->resources, token->id));
    if (!resource || !map_try_put(&cursor->resources, token->id, resource)) {
        free(resource);
        cursor->error = -ENOMEM;
        return;
    }

    struct trace_event *event = add(cursor, TRACE_EVENT_CREATE_OBJECT);
    trace_event_from_rmt(token, event);
    *resource = (struct resource){
        .id = token->id,
        .kind = event->as.created.kind,
        .shareable = token->type == RMT_RESOURCE_IMAGE && token->image.flags & RMT_IMAGE_SHAREABLE,
    };
}

static void on_bind(struct token_cursor *cursor, const struct rmt_resource_bind *token)
{
    struct resource *resource = map_get(&cursor->resources, token->id);
    const struct rmt_range *home = rmt_ranges_find(&cursor->allocations, token->address);

    if (!resource ||
        (resource->bound && resource->kind != TRACE_KIND_BUFFER &&
         resource->kind != TRACE_KIND_RMT_HEAP && resource->kind != TRACE_KIND_COMMAND_POOL))
        return; /* Only those three can be moved. */

    forget(&cursor->heaps, resource->allocation, resource);
    resource->bound = home;
    resource->allocation = home ? home->start : 0;
    add(cursor, TRACE_EVENT_BIND)->as.bind = (struct trace_bind){
        token->id,   resource->allocation, home ? token->address - home->start : 0,
        token->size, resource->kind,       TRACE_KIND_ALLOCATION};

    /* An image that is shared from another process stands for memory of its own. */
    if (!home && resource->shareable && token->size >= RMT_PAGE_BYTES)
        allocate(cursor, token->address, token->size / RMT_PAGE_BYTES * RMT_PAGE_BYTES,
                 TRACE_HEAP_LOCAL);

    if (resource->bound && resource->kind == TRACE_KIND_RMT_HEAP) {
        remember(cursor, &cursor->heaps, resource->allocation, resource);
        if (resource->name)
            add_name(cursor, resource->allocation, TRACE_KIND_ALLOCATION, resource->name, SIZE_MAX);
    }
}

static void on_name(struct token_cursor *cursor, struct resource *resource,
                    const struct rmt_userdata *token)
{
    add_name(cursor, resource->id, resource->kind, token->data, token->size);
    if (resource->kind != TRACE_KIND_RMT_HEAP)
        return;
    if (map_get(&cursor->heaps, resource->allocation) == resource) {
        add_name(cursor, resource->allocation, TRACE_KIND_ALLOCATION, token->data, token->size);
        return;
    }
    free(resource->name);
    if (!(resource->name = strdup(cursor->text)))
        cursor->error = -ENOMEM;
}

static void on_userdata(struct token_cursor *cursor, const struct rmt_userdata *token)
{
    struct resource *resource = map_get(&cursor->resources, token->id);
    struct resource *correlated = map_get(&cursor->correlations, token->id);

    if (token->kind == RMT_USERDATA_CORRELATION && resource) {
        forget(&cursor->correlations, resource->correlation_id, resource);
        resource->correlation_id = token->correlation_id;
        remember(cursor, &cursor->correlations, token->correlation_id, resource);
        return;
    }
    if (!(resource = correlated ? correlated : resource))
        return;

    if (token->kind == RMT_USERDATA_NAME || token->kind == RMT_USERDATA_NAME_V2)
        on_name(cursor, resource, token);
    /* RMV hides these. Here they end as soon as they are marked. */
    else if (token->implicit_type == RMT_IMPLICIT_HEAP)
        destroy_resource(cursor, map_get(&cursor->heaps, resource->allocation));
    else if (token->kind == RMT_USERDATA_IMPLICIT || token->kind == RMT_USERDATA_IMPLICIT_V2)
        destroy_resource(cursor, resource);
}

static void on_misc(struct token_cursor *cursor, enum rmt_misc_kind kind)
{
    if (kind <= RMT_MISC_SUBMIT_COPY)
        add(cursor, TRACE_EVENT_SUBMIT)->as.submit = (struct trace_submit){.engine = kind, 1};
    else if (kind == RMT_MISC_PRESENT)
        add(cursor, TRACE_EVENT_FRAME)->as.frame.count = 1;
}

static void translate(struct token_cursor *cursor, const struct rmt_token *token)
{
    switch (token->type) {
    case RMT_TOKEN_VIRTUAL_ALLOCATE:
        on_allocate(cursor, &token->virtual_allocate);
        break;
    case RMT_TOKEN_VIRTUAL_FREE:
        on_free(cursor, token->virtual_free.address);
        break;
    case RMT_TOKEN_CPU_MAP:
        on_cpu_map(cursor, &token->cpu_map);
        break;
    case RMT_TOKEN_RESOURCE_CREATE:
        on_create(cursor, &token->resource_create);
        break;
    case RMT_TOKEN_RESOURCE_BIND:
        on_bind(cursor, &token->resource_bind);
        break;
    case RMT_TOKEN_RESOURCE_DESTROY:
        destroy_resource(cursor, map_get(&cursor->resources, token->resource_destroy.id));
        break;
    case RMT_TOKEN_USERDATA:
        on_userdata(cursor, &token->userdata);
        break;
    case RMT_TOKEN_MISC:
        on_misc(cursor, token->misc.kind);
        break;
    default:
        break;
    }
    cursor->token_number++;
}

/* ---- The source ----------------------------------------------------------------------------- */

static void set_time(struct token_cursor *cursor, uint64_t ticks)
{
    uint64_t time = to_nanoseconds(cursor->capture, ticks);

    cursor->time = larger(time, cursor->time);
}

/* Makes the events of the next snapshot or token. Returns 1, 0 at the end, or -1. */
static int advance(struct token_cursor *cursor, struct error *error)
{
    const struct rmt_snapshot *snapshot = &cursor->snapshots[cursor->next_snapshot];
    struct rmt_error detail;

    cursor->event_count = cursor->sent = 0;
    if (!cursor->token_waits) {
        int result = rmt_reader_next(cursor->reader, &cursor->token, &detail);

        if (result < 0)
            return trace_rmv_fail_read(error, result, &detail);
        cursor->token_waits = result;
    }

    if (cursor->next_snapshot < cursor->snapshot_count &&
        (!cursor->token_waits || snapshot->time < cursor->token.time)) {
        set_time(cursor, snapshot->time);
        add_text(cursor, TRACE_EVENT_SNAPSHOT, snapshot->name, SIZE_MAX);
        cursor->next_snapshot++;
        return 1;
    }
    if (!cursor->token_waits)
        return 0;
    cursor->token_waits = false;
    set_time(cursor, cursor->token.time);
    translate(cursor, &cursor->token);
    return cursor->error ? error_set_memory(error) : 1;
}

static int next_event(void *handle, struct trace_event *event, struct error *error)
{
    struct token_cursor *cursor = handle;
    int result = cursor->reader != NULL;

    while (result > 0 && cursor->sent == cursor->event_count)
        result = advance(cursor, error);
    if (result > 0)
        *event = cursor->events[cursor->sent++];
    return result;
}

static void close_cursor(void *handle)
{
    struct token_cursor *cursor = handle;

    rmt_reader_close(&cursor->reader);
    rmt_ranges_free(&cursor->allocations);
    map_clear(&cursor->resources, free_resource);
    map_clear(&cursor->heaps, NULL);
    map_clear(&cursor->correlations, NULL);
    free(cursor);
}

/* By insertion, so that those of one time keep their order. */
static void sort_snapshots(struct token_cursor *cursor, const struct rmt_file *file)
{
    for (; cursor->snapshot_count < file->snapshot_count; cursor->snapshot_count++) {
        const struct rmt_snapshot *added = &file->snapshots[cursor->snapshot_count];
        struct rmt_snapshot *slot = &cursor->snapshots[cursor->snapshot_count];

        for (; slot > cursor->snapshots && slot[-1].time > added->time; slot--)
            slot[0] = slot[-1];
        *slot = *added;
    }
}

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    struct token_cursor *cursor = calloc(1, sizeof *cursor);

    if (!cursor) {
        error_set_memory(error);
        return NULL;
    }
    cursor->capture = (const struct foreign_capture *)capture;
    if (section != TRACE_SECTION_HISTORY)
        return cursor;
    if (trace_rmv_open_reader(&cursor->reader, cursor->capture->file, error)) {
        close_cursor(cursor);
        return NULL;
    }
    sort_snapshots(cursor, rmt_reader_file(cursor->reader));
    add(cursor, TRACE_EVENT_CREATE_DEVICE)->as.create_device.real_addresses = true;
    return cursor;
}

static void destroy(struct trace_capture *capture)
{
    struct foreign_capture *foreign = (struct foreign_capture *)capture;

    map_clear(&foreign->sparse, NULL);
    file_close(&foreign->file);
    free(foreign);
}

static const struct trace_source source = {open_cursor, NULL, close_cursor, destroy, next_event};

/* Finds the end and the sparse allocations. Damage is left for the replay to report. */
static bool scan_ahead(struct foreign_capture *foreign, struct rmt_reader *reader)
{
    const struct rmt_file *file = rmt_reader_file(reader);
    struct map allocations = {0}, images = {0};
    struct rmt_token token;
    uint64_t end = 0;
    bool fits = true;

    for (uintptr_t number = 0; fits && rmt_reader_next(reader, &token, NULL) > 0; number++) {
        const struct rmt_resource_create *create = &token.resource_create;
        void *found;

        end = larger(token.time, end);
        /* A stream opens with a timestamp, so an allocation's number is never NULL. */
        if (token.type == RMT_TOKEN_VIRTUAL_ALLOCATE)
            fits = map_try_put(&allocations, token.virtual_allocate.address, (void *)number);
        else if (token.type == RMT_TOKEN_VIRTUAL_FREE)
            map_remove(&allocations, token.virtual_free.address);
        else if (token.type == RMT_TOKEN_RESOURCE_DESTROY)
            map_remove(&images, token.resource_destroy.id);
        else if (token.type == RMT_TOKEN_RESOURCE_CREATE && create->type == RMT_RESOURCE_IMAGE &&
                 create->image.flags & RMT_IMAGE_SPARSE)
            fits = map_try_put(&images, create->id, PRESENT);
        else if (token.type == RMT_TOKEN_RESOURCE_BIND &&
                 map_remove(&images, token.resource_bind.id) &&
                 (found = map_get(&allocations, token.resource_bind.address)))
            fits = map_try_put(&foreign->sparse, (uintptr_t)found, PRESENT);
    }
    for (size_t i = 0; i < file->snapshot_count; i++)
        end = larger(file->snapshots[i].time, end);
    foreign->capture.extent.end_time = to_nanoseconds(foreign, end);
    map_clear(&allocations, NULL);
    map_clear(&images, NULL);
    return fits;
}

int trace_foreign_open(struct trace_capture **out, struct file *file, struct rmt_reader *reader,
                       struct error *error)
{
    const struct rmt_file *contents = rmt_reader_file(reader);
    struct foreign_capture *foreign = calloc(1, sizeof *foreign);

    if (!foreign)
        return error_set_memory(error);
    foreign->capture.source = &source;
    foreign->capture.origin = TRACE_FROM_FOREIGN_RMV;
    foreign->frequency = contents->frequency ? contents->frequency : 1000000;
    trace_info_from_rmt(contents, &foreign->capture.info);

    struct trace_gpu *gpu = &foreign->capture.info.gpu;
    if (gpu->family == RMT_FAMILY_MERGED_HEAPS) {
        gpu->heap_size[TRACE_HEAP_LOCAL] += gpu->heap_size[TRACE_HEAP_INVISIBLE];
        gpu->heap_size[TRACE_HEAP_INVISIBLE] = 0;
    }
    if (!scan_ahead(foreign, reader)) {
        destroy(&foreign->capture);
        return error_set_memory(error);
    }
    foreign->file = file;
    *out = &foreign->capture;
    return 0;
}
