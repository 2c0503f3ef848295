#include "trace/rmv/convert.h"

#include <errno.h>
#include <stdlib.h>

#include "base/containers/array.h"
#include "trace/rmv/describe.h"
#include "trace/rmv/tokens.h"

/* For each name, RMV copies all that the id has had before, so 20000 names take it half a minute.
 * An object that is renamed this often gets a fresh id. Ids are never reused, for the same
 * reason. */
#define NAMES_PER_RESOURCE 32

struct trace_leak {
    struct rmt_state state;
    uint64_t size;
};

/* ---- Resources ------------------------------------------------------------------------------ */

static bool takes_name(enum rmt_resource_type type)
{
    return type == RMT_RESOURCE_BUFFER || type == RMT_RESOURCE_IMAGE || type == RMT_RESOURCE_HEAP;
}

/* The writer drops, and counts, what has id 0. */
static uint32_t new_id(struct trace_converter *converter)
{
    return converter->last_id < MAX_ID ? ++converter->last_id : 0;
}

/* Gives the object a fresh, unbound resource. */
static void create_resource(struct trace_converter *converter, const struct trace_object *object)
{
    struct rmt_pool_size sizes[RMT_MAX_POOL_SIZES];
    struct rmt_state *state = state_of(converter, object);
    struct rmt_token token;

    trace_object_to_rmt(object, &token.resource_create, sizes);
    state->id = token.resource_create.id = new_id(converter);
    state->bound = false;
    put(converter, RMT_TOKEN_RESOURCE_CREATE, &token);

    const struct trace_object *named = trace_tenant_resource(object);
    const char *name =
        takes_name(token.resource_create.type) ? converter_name_of(converter, named) : "";
    if (*name && named == object)
        converter_put_name(converter, state->id, name);
    else if (*name)
        converter_put_part_name(converter, state->id, name);
}

static void destroy_resource(struct trace_converter *converter, struct rmt_state state)
{
    if (state.id)
        PUT(converter, RESOURCE_DESTROY, resource_destroy, state.id);
}

/* RMV takes one bind for a resource, so moving or unbinding it takes a new one. */
static void renew_resource(struct trace_converter *converter, const struct trace_object *object)
{
    destroy_resource(converter, *state_of(converter, object));
    create_resource(converter, object);
}

static void bind_resource(struct trace_converter *converter, const struct trace_object *object,
                          uint64_t address, uint64_t size)
{
    if (!state_of(converter, object)->id || state_of(converter, object)->bound)
        renew_resource(converter, object);

    struct rmt_state *state = state_of(converter, object);
    state->bound = true;
    PUT(converter, RESOURCE_BIND, resource_bind, address, size, state->id);
}

/* What the driver keeps in its blocks is not known, and RMV would count it as unbound. So an
 * internal resource fills each until something is bound there. */
static void add_filler(struct trace_converter *converter, const struct trace_object *memory)
{
    const uint32_t id = new_id(converter);

    PUT(converter, RESOURCE_CREATE, resource_create, .id = id, .type = RMT_RESOURCE_MISC_INTERNAL,
        .owner = RMT_OWNER_CLIENT_DRIVER);
    PUT(converter, RESOURCE_BIND, resource_bind, address_of(state_of(converter, memory)),
        rmt_size_of(memory), id);
    if (id && !map_try_put(&converter->fillers, memory->id, (void *)(uintptr_t)id))
        check(converter, -ENOMEM);
}

/* Gives up the object's filler, if it has one. */
static struct rmt_state take_filler(struct trace_converter *converter,
                                    const struct trace_object *object)
{
    return (struct rmt_state){
        is_drivers(object) ? (uintptr_t)map_remove(&converter->fillers, object->id) : 0};
}

/* Where a bound object starts, or 0 if that is in no allocation that RMV has. */
static uint64_t locate(const struct trace_converter *converter, const struct trace_object *object)
{
    uint64_t offset = object->offset;
    const struct trace_object *host = object->host;

    /* Through a buffer, unless that is sparse and has addresses of its own. */
    if (!state_of(converter, host)->page && host->host &&
        !__builtin_add_overflow(offset, host->offset, &offset))
        host = host->host;
    return state_of(converter, host)->page && offset < rmt_size_of(host)
               ? address_of(state_of(converter, host)) + offset
               : 0;
}

static void on_bound(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_object *resource = trace_tenant_resource(object);
    uint64_t address = state_of(converter, object)->page ? 0 : locate(converter, object);

    if (!address)
        return;
    destroy_resource(converter, take_filler(converter, object->host));
    /* The first plane of an image stands for the image. Any other range is a resource itself. */
    if (resource != object && !state_of(converter, resource)->bound &&
        !(resource->as.created.flags & TRACE_FLAG_SPARSE))
        state_of(converter, object)->bound = true;
    else
        resource = object;
    bind_resource(converter, resource, address, object->as.created.size);
}

static void on_unbound(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_object *resource = trace_tenant_resource(object);
    enum trace_event_type cause = converter->replay->event->type;
    struct rmt_state *state = state_of(converter, object);

    if (!state->bound || state->page)
        return;

    /* RMV has a state for a resource whose memory was freed under it: orphaned. */
    bool orphaned = (cause == TRACE_EVENT_DESTROY || cause == TRACE_EVENT_DESTROY_DEVICE) &&
                    trace_kind_is_memory(object->host->as.created.kind);
    if (resource != object && state->id)
        destroy_resource(converter, *state);
    else if (!orphaned)
        renew_resource(converter, resource);
    if (resource != object)
        *state = (struct rmt_state){0};
}

/* Binds a fresh resource over the whole of the object's own allocation. */
static void bind_over_allocation(struct trace_converter *converter,
                                 const struct trace_object *object)
{
    bind_resource(converter, object, address_of(state_of(converter, object)), rmt_size_of(object));
}

/* How many times the object has been named before. */
static uintptr_t count_naming(struct trace_converter *converter, const struct trace_object *object)
{
    struct rmt_state *state = state_of(converter, object);
    uintptr_t count = state->named ? (uintptr_t)map_get(&converter->renames, object->id) + 1 : 0;

    if (count && !map_try_put(&converter->renames, object->id, (void *)count))
        check(converter, -ENOMEM);
    state->named = true;
    return count;
}

/* Replaces the resource with one in the same place. False if it has no place of its own. */
static bool replace_resource(struct trace_converter *converter, const struct trace_object *object)
{
    if (state_of(converter, object)->page)
        bind_over_allocation(converter, object);
    else if (!state_of(converter, object)->bound)
        renew_resource(converter, object);
    else if (object->host && locate(converter, object))
        on_bound(converter, object);
    else
        return false;
    return true;
}

static void on_named(struct trace_converter *converter, const struct trace_object *object)
{
    if (!state_of(converter, object)->id || !takes_name(trace_kind_to_rmt(object->as.created.kind)))
        return;

    uintptr_t count = count_naming(converter, object);
    const char *name = converter_name_of(converter, object);
    if (!count || count % NAMES_PER_RESOURCE || !replace_resource(converter, object))
        converter_put_name(converter, state_of(converter, object)->id, name);

    if (count >= NAMES_PER_RESOURCE)
        return;
    trace_foreach_range (range, object) {
        if (state_of(converter, range)->id)
            converter_put_part_name(converter, state_of(converter, range)->id, name);
    }
}

/* Passes a resource's name on to the allocation that it fills, or takes an earlier one's back. */
static void name_host(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_object *host = object->host;

    if (host && !host->name && host->first_tenant == object && !object->next_tenant &&
        (state_of(converter, host)->named || converter_name_of(converter, host) == object->name))
        on_named(converter, host);
}

/* ---- Creation and destruction --------------------------------------------------------------- */

static void release(struct trace_converter *converter, const struct rmt_state *state, uint64_t size)
{
    destroy_resource(converter, *state);
    converter_release(converter, state, size);
}

/* What a device leaked stays, so that RMV shows it at the end. It goes when memory is next
 * allocated, or it would add to a peak that never was. */
static void keep_leak(struct trace_converter *converter, struct rmt_state *state, uint64_t size)
{
    struct trace_leak *leaks =
        array_try_grow(converter->leaks, converter->leak_count, sizeof *leaks);

    if (!leaks) {
        check(converter, -ENOMEM);
        return;
    }
    converter->leaks = leaks;
    leaks[converter->leak_count++] = (struct trace_leak){*state, size};
    *state = (struct rmt_state){0};
}

static void release_leaks(struct trace_converter *converter)
{
    for (size_t i = 0; i < converter->leak_count; i++)
        release(converter, &converter->leaks[i].state, converter->leaks[i].size);
    converter->leak_count = 0;
}

static void on_created(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;

    if (trace_kind_is_memory(created->kind)) {
        release_leaks(converter);
        converter_allocate(converter, object);
        converter_commit_or_defer(converter, object);
        if (!state_of(converter, object)->page || converter->foreign)
            return;
        /* The heap carries its name. And RMV refuses to show a snapshot without any resource. */
        bind_over_allocation(converter, object);
        if (is_drivers(object))
            add_filler(converter, object);
    } else if (created->flags & TRACE_FLAG_SPARSE && converter_allocate(converter, object)) {
        /* Bound into memory, a sparse image would take all of that out of its heap. */
        bind_over_allocation(converter, object);
    } else if (trace_kind_is_rmt_resource(created->kind)) {
        create_resource(converter, object);
    }
}

static void on_destroyed(struct trace_converter *converter, const struct trace_object *object)
{
    if (state_of(converter, object)->named && converter->renames.count)
        map_remove(&converter->renames, object->id);

    struct rmt_state filler = take_filler(converter, object);
    if (!trace_object_leaked(object)) {
        destroy_resource(converter, filler);
        release(converter, state_of(converter, object), rmt_size_of(object));
        return;
    }

    converter_commit(converter, object);
    trace_foreach_range (range, object)
        keep_leak(converter, state_of(converter, range), 0);
    if (filler.id)
        keep_leak(converter, &filler, 0);
    keep_leak(converter, state_of(converter, object), rmt_size_of(object));
}

static void on_change(void *data, enum trace_change change, const struct trace_object *object)
{
    struct trace_converter *converter = data;

    trace_snapshots_before(converter->snapshots,
                           change == TRACE_CHANGE_UNBOUND || change == TRACE_CHANGE_DESTROYED);
    switch (change) {
    case TRACE_CHANGE_CREATED:
        on_created(converter, object);
        break;
    case TRACE_CHANGE_BOUND:
        on_bound(converter, object);
        if (converter->started)
            name_host(converter, object);
        break;
    case TRACE_CHANGE_UNBOUND:
        on_unbound(converter, object);
        break;
    case TRACE_CHANGE_NAMED:
        /* What was live at the start has been created with its name. */
        if (converter->started) {
            on_named(converter, object);
            name_host(converter, object);
        }
        break;
    case TRACE_CHANGE_MAPPED:
        if (state_of(converter, object)->page)
            PUT(converter, CPU_MAP, cpu_map, address_of(state_of(converter, object)),
                !(object->as.created.flags & TRACE_FLAG_MAPPED));
        break;
    case TRACE_CHANGE_UPDATED:
    case TRACE_CHANGE_USE:
    case TRACE_CHANGE_DETACHED:
    case TRACE_CHANGE_SETS:
        break;
    case TRACE_CHANGE_DESTROYED:
        on_destroyed(converter, object);
    }
}

/* ---- The stream ----------------------------------------------------------------------------- */

static void on_snapshot(void *self, const struct trace_named_moment *snapshot)
{
    struct trace_converter *converter = self;

    trace_snapshots_before(converter->snapshots, true);
    converter_commit_deferred(converter);
    trace_snapshots_add(converter->snapshots, snapshot);
}

static void on_event(void *self, const struct trace_event *event)
{
    struct trace_converter *converter = self;

    trace_snapshots_before(converter->snapshots, false);
    _Static_assert((int)TRACE_ENGINE_COPY == (int)RMT_MISC_SUBMIT_COPY, "engines are the same");
    switch (event->type) {
    case TRACE_EVENT_SUBMIT:
        PUT(converter, MISC, misc,
            event->as.submit.engine <= TRACE_ENGINE_COPY ? event->as.submit.engine : 0);
        break;
    case TRACE_EVENT_FRAME:
        PUT(converter, MISC, misc, RMT_MISC_PRESENT);
        break;
    case TRACE_EVENT_FLUSH:
        PUT(converter, MISC, misc, RMT_MISC_FLUSH_RANGES);
        break;
    case TRACE_EVENT_INVALIDATE:
        PUT(converter, MISC, misc, RMT_MISC_INVALIDATE_RANGES);
        break;
    case TRACE_EVENT_TRIM:
        PUT(converter, MISC, misc, RMT_MISC_TRIM);
        break;
    case TRACE_EVENT_PAGE_TABLE:
        if (has_page_tables(converter))
            converter_update_pages(converter, &event->as.page_table);
        break;
    default:
        break;
    }
    trace_snapshots_after(converter->snapshots, event);
}

int trace_converter_start(struct trace_converter *converter, uint64_t time, struct error *error)
{
    converter->consumer = (struct trace_consumer){
        on_change, .after = on_event, .snapshot = on_snapshot,
        .events = ~TRACE_EVENT_BIT(ALLOCATE_SET), .state_size = sizeof(struct rmt_state)};
    converter->start_time = time;
    converter_set_up_addresses(converter);
    if (!(converter->snapshots =
              trace_snapshots_create(converter->writer, converter->replay, time)))
        return error_set_memory(error);
    if (trace_replay_attach(converter->replay, &converter->consumer, error))
        return -1;
    converter->started = true;
    if (has_page_tables(converter))
        converter_start_pages(converter);
    converter_commit_deferred(converter);
    trace_snapshots_start(converter->snapshots);
    return 0;
}

void trace_converter_end(struct trace_converter *converter, uint64_t time)
{
    struct rmt_token token = {trace_ticks_at(converter->start_time, time), RMT_TOKEN_TIME_DELTA};

    trace_snapshots_before(converter->snapshots, true);
    converter_commit_deferred(converter);
    check(converter, rmt_writer_put(converter->writer, &token));
    check(converter, trace_snapshots_write(converter->snapshots));
}

void trace_converter_free(struct trace_converter *converter)
{
    trace_address_space_free(&converter->backed);
    trace_address_space_free(&converter->unbacked);
    spans_clear(&converter->stale_pages);
    map_clear(&converter->site_names, free);
    map_clear(&converter->renames, NULL);
    map_clear(&converter->fillers, NULL);
    free(converter->snapshots);
    free(converter->leaks);
}
