#include "trace/rmv/convert.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "trace/rmv/describe.h"

/* Invented addresses lie where no driver puts its own. Those that will never be committed are kept
 * apart, so that they do not spread the others out. */
#define BACKED_START (UINT64_C(16) << 40)
#define UNBACKED_START (UINT64_C(48) << 40)
#define UNBACKED_END (UINT64_C(80) << 40)

/* RMV visits every page that is committed or released, on every pass: about 6 s for this much. Past
 * it, an allocation is committed only if it lives to a snapshot or to the end. */
#define COMMIT_BUDGET (UINT64_C(1) << 40)

/* For each name, RMV copies all that the id has had before, so 20000 names take it half a minute.
 * An object that is renamed this often gets a fresh id. Ids are never reused, for the same reason.
 */
#define NAMES_PER_RESOURCE 32

#define ID_BITS 25
#define MAX_ID ((UINT32_C(1) << ID_BITS) - 1)
_Static_assert(MAX_ID <= RMT_MAX_DISTINCT_ID, "RMV must tell all ids apart");

/* What RMV has been told of an object. */
struct rmt_state {
    uint64_t id : ID_BITS; /* Of its resource, or of the heap that names it, or 0. */
    uint64_t page : 36;    /* Where its own allocation starts, or 0. */
    uint64_t bound : 1;    /* A range with this and no id is bound as its owner's resource. */
    uint64_t committed : 1;
    uint64_t named : 1;
};

struct trace_leak {
    struct rmt_state state;
    uint64_t size;
};

static struct rmt_state *state_of(const struct trace_converter *converter,
                                  const struct trace_object *object)
{
    return trace_consumer_state(&converter->consumer, object);
}

static uint64_t address_of(const struct rmt_state *state)
{
    return (uint64_t)state->page * RMT_PAGE_BYTES;
}

/* As much of an allocation as RMT holds. */
static uint64_t rmt_size_of(const struct trace_object *object)
{
    uint64_t size = object->as.created.size;

    return size > RMT_MAX_ALLOCATION_BYTES ? RMT_MAX_ALLOCATION_BYTES : size ? size : 1;
}

static enum rmt_heap heap_of(const struct trace_object *object)
{
    _Static_assert((int)TRACE_HEAP_NONE == (int)RMT_HEAP_NONE, "the heaps are the same");
    bool known =
        trace_kind_is_memory(object->as.created.kind) && object->as.memory.heap < TRACE_HEAP_NONE;

    return known ? (enum rmt_heap)object->as.memory.heap : RMT_HEAP_NONE;
}

static int check(struct trace_converter *converter, int result)
{
    if (result < 0 && !converter->error)
        converter->error = result;
    return result;
}

static uint64_t ticks_at(const struct trace_converter *converter, uint64_t time)
{
    return time > converter->start_time ? (time - converter->start_time) / 1000 : 0;
}

static uint64_t now(const struct trace_converter *converter)
{
    return ticks_at(converter, converter->replay->ledger->totals.now.time);
}

static int put(struct trace_converter *converter, enum rmt_token_type type, struct rmt_token *token)
{
    token->time = now(converter);
    token->type = type;
    return check(converter, rmt_writer_put(converter->writer, token));
}

/* Sets one member only: clearing the whole token would cost as much as writing it. */
#define PUT(converter, TYPE, member, ...)                  \
    do {                                                   \
        struct rmt_token token;                            \
        token.member = (struct rmt_##member){__VA_ARGS__}; \
        put(converter, RMT_TOKEN_##TYPE, &token);          \
    } while (0)

/* ---- Names ---------------------------------------------------------------------------------- */

static char *make_site_name(const struct trace_rmv_options *options,
                            const struct trace_call_stack *stack)
{
    const char *given =
        options->site_name ? options->site_name(options->site_name_data, stack) : NULL;
    const struct trace_code_module *module = stack->depth ? stack->frames[0].module : NULL;
    char *name;

    if (given || !module)
        return strdup(given ? given : "");

    const char *slash = strrchr(module->path, '/');
    int length = asprintf(&name, "%s+%#" PRIx64, slash ? slash + 1 : module->path,
                          stack->frames[0].address - module->segment.bias);
    return length < 0 ? NULL : name;
}

/* Its name, else its kind of memory, else where it was created, else "". */
static const char *name_of(struct trace_converter *converter, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;

    if (object->name)
        return object->name;
    if (created->kind == TRACE_KIND_DRIVER_MEMORY)
        return "Driver memory";
    if (created->kind == TRACE_KIND_SWAPCHAIN_MEMORY)
        return "Swapchain memory";
    /* Without a name of its own, RMV calls a dedicated allocation after its resource. */
    if (!created->stack || created->flags & TRACE_FLAG_DEDICATED)
        return "";

    char *name = map_get(&converter->site_names, created->stack);
    if (name)
        return name;

    const struct trace_call_stack *stack =
        trace_ledger_stack(converter->replay->ledger, created->stack);
    if (!stack)
        return "";
    name = make_site_name(converter->options, stack);
    if (name && map_try_put(&converter->site_names, created->stack, name))
        return name;
    free(name);
    check(converter, -ENOMEM);
    return "";
}

static void put_name(struct trace_converter *converter, uint32_t id, const char *name)
{
    PUT(converter, USERDATA, userdata, .kind = RMT_USERDATA_NAME, .id = id, .data = name,
        .size = strlen(name));
}

static void put_part_name(struct trace_converter *converter, uint32_t id, const char *owner_name)
{
    char name[RMT_MAX_NAME_BYTES + 1];
    static const char suffix[] = " (part)";
    size_t length = rmt_copy_text(name, sizeof name - strlen(suffix), owner_name, SIZE_MAX);

    memcpy(name + length, suffix, sizeof suffix);
    put_name(converter, id, length ? name : "");
}

/* ---- Resources ------------------------------------------------------------------------------ */

static bool takes_name(enum rmt_resource_type type)
{
    return type == RMT_RESOURCE_BUFFER || type == RMT_RESOURCE_IMAGE || type == RMT_RESOURCE_HEAP;
}

/* Gives the object a fresh, unbound resource. */
static void create_resource(struct trace_converter *converter, const struct trace_object *object)
{
    struct rmt_pool_size sizes[RMT_MAX_POOL_SIZES];
    struct rmt_state *state = state_of(converter, object);
    struct rmt_token token;

    trace_object_to_rmt(object, &token.resource_create, sizes);
    /* The writer drops, and counts, what has id 0. */
    state->id = token.resource_create.id = converter->last_id < MAX_ID ? ++converter->last_id : 0;
    state->bound = false;
    put(converter, RMT_TOKEN_RESOURCE_CREATE, &token);

    const struct trace_object *named = trace_tenant_resource(object);
    const char *name = takes_name(token.resource_create.type) ? name_of(converter, named) : "";
    if (*name && named == object)
        put_name(converter, state->id, name);
    else if (*name)
        put_part_name(converter, state->id, name);
}

static void destroy_resource(struct trace_converter *converter, const struct rmt_state *state)
{
    if (state->id)
        PUT(converter, RESOURCE_DESTROY, resource_destroy, state->id);
}

/* RMV takes one bind for a resource, so moving or unbinding it takes a new one. */
static void renew_resource(struct trace_converter *converter, const struct trace_object *object)
{
    destroy_resource(converter, state_of(converter, object));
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
    enum trace_event_type cause = converter->replay->event.type;
    struct rmt_state *state = state_of(converter, object);

    if (!state->bound || state->page)
        return;

    /* RMV has a state for a resource whose memory was freed under it: orphaned. */
    bool orphaned = (cause == TRACE_EVENT_DESTROY || cause == TRACE_EVENT_DESTROY_DEVICE) &&
                    trace_kind_is_memory(object->host->as.created.kind);
    if (resource != object && state->id)
        destroy_resource(converter, state);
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

/* An allocation gets the heap that carries its name only when it has one. */
static void name_memory(struct trace_converter *converter, const struct trace_object *memory)
{
    if (state_of(converter, memory)->page && !converter->foreign && *name_of(converter, memory))
        bind_over_allocation(converter, memory);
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
    if (!state_of(converter, object)->id) {
        if (trace_kind_is_memory(object->as.created.kind))
            name_memory(converter, object);
        return;
    }
    if (!takes_name(trace_kind_to_rmt(object->as.created.kind)))
        return;

    uintptr_t count = count_naming(converter, object);
    const char *name = name_of(converter, object);
    if (!count || count % NAMES_PER_RESOURCE || !replace_resource(converter, object))
        put_name(converter, state_of(converter, object)->id, name);

    for (uint32_t i = 0; count < NAMES_PER_RESOURCE && object->parts && i < object->parts->count;
         i++) {
        const struct trace_object *part = object->parts->at[i];

        if (trace_object_is_range(part) && state_of(converter, part)->id)
            put_part_name(converter, state_of(converter, part)->id, name);
    }
}

/* ---- Allocations ---------------------------------------------------------------------------- */

static void commit(struct trace_converter *converter, const struct trace_object *memory)
{
    struct rmt_state *state = state_of(converter, memory);

    if (!state->page || state->committed || heap_of(memory) == RMT_HEAP_NONE)
        return;
    check(converter, rmt_writer_commit(converter->writer, now(converter), address_of(state),
                                       rmt_size_of(memory), heap_of(memory)));
    converter->committed_bytes += rmt_size_of(memory);
    state->committed = true;
}

static void commit_deferred(struct trace_converter *converter)
{
    const struct trace_object *object;
    size_t cursor = 0;

    while (converter->commits_deferred &&
           (object = trace_ledger_next(converter->replay->ledger, &cursor)))
        commit(converter, object);
    converter->commits_deferred = false;
}

static bool allocate_at(struct trace_converter *converter, const struct trace_object *object,
                        uint64_t address)
{
    const struct trace_created *created = &object->as.created;
    enum rmt_heap heap = heap_of(object);
    bool by_driver =
        created->kind == TRACE_KIND_DRIVER_MEMORY || created->kind == TRACE_KIND_SWAPCHAIN_MEMORY;
    struct rmt_token token;

    token.virtual_allocate = (struct rmt_virtual_allocate){
        .address = address,
        .size = created->size,
        .heaps = {heap, heap, heap, heap},
        .heap_count = heap != RMT_HEAP_NONE,
        .owner = by_driver ? RMT_OWNER_CLIENT_DRIVER : RMT_OWNER_APPLICATION,
        .external = created->flags & TRACE_FLAG_IMPORTED,
    };
    if (put(converter, RMT_TOKEN_VIRTUAL_ALLOCATE, &token))
        return false;
    state_of(converter, object)->page = address / RMT_PAGE_BYTES;
    return true;
}

/* At the driver's address if that can be, as when it does not overlap a live allocation. */
static bool allocate(struct trace_converter *converter, const struct trace_object *object)
{
    uint64_t address = object->as.created.address & RMT_ADDRESS_MASK;
    bool usable = address && address % RMT_PAGE_BYTES == 0 &&
                  (address + rmt_size_of(object) <= BACKED_START || address >= UNBACKED_END);

    if (usable && allocate_at(converter, object, address))
        return true;

    struct trace_address_space *space =
        heap_of(object) == RMT_HEAP_NONE ? &converter->unbacked : &converter->backed;
    int error = trace_address_take(space, rmt_size_of(object), &address);
    if (!error && allocate_at(converter, object, address))
        return true;
    if (!error)
        trace_address_release(space, address);
    else if (error != -ENOSPC)
        check(converter, error);
    return false;
}

static void release(struct trace_converter *converter, const struct rmt_state *state, uint64_t size)
{
    uint64_t address = address_of(state);

    destroy_resource(converter, state);
    if (!address)
        return;
    if (state->committed)
        check(converter,
              rmt_writer_commit(converter->writer, now(converter), address, size, RMT_HEAP_NONE));
    PUT(converter, VIRTUAL_FREE, virtual_free, address);
    trace_address_release(address < UNBACKED_START ? &converter->backed : &converter->unbacked,
                          address);
}

/* ---- Creation and destruction --------------------------------------------------------------- */

/* What a device leaked stays, so that RMV shows it at the end. It goes when memory is next
 * allocated, or it would add to a peak that never was. */
static void keep_leak(struct trace_converter *converter, const struct trace_object *object)
{
    struct trace_leak *leaks =
        array_try_grow(converter->leaks, converter->leak_count, sizeof *leaks);

    if (!leaks) {
        check(converter, -ENOMEM);
        return;
    }
    converter->leaks = leaks;
    leaks[converter->leak_count++] =
        (struct trace_leak){*state_of(converter, object), rmt_size_of(object)};
    *state_of(converter, object) = (struct rmt_state){0};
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
        allocate(converter, object);
        if (converter->committed_bytes < COMMIT_BUDGET)
            commit(converter, object);
        else
            converter->commits_deferred = true;
        name_memory(converter, object);
    } else if (created->flags & TRACE_FLAG_SPARSE && allocate(converter, object)) {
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
    if (!trace_object_leaked(object)) {
        release(converter, state_of(converter, object), rmt_size_of(object));
        return;
    }

    commit(converter, object);
    for (size_t i = 0; i < trace_object_range_count(object); i++)
        keep_leak(converter, object->parts->at[i]);
    keep_leak(converter, object);
}

static void on_change(void *data, enum trace_change change, const struct trace_object *object)
{
    struct trace_converter *converter = data;

    switch (change) {
    case TRACE_CHANGE_CREATED:
        on_created(converter, object);
        break;
    case TRACE_CHANGE_BOUND:
        on_bound(converter, object);
        break;
    case TRACE_CHANGE_UNBOUND:
        on_unbound(converter, object);
        break;
    case TRACE_CHANGE_NAMED:
        /* What was live at the start has been created with its name. */
        if (converter->started)
            on_named(converter, object);
        break;
    case TRACE_CHANGE_MAPPED:
        if (state_of(converter, object)->page)
            PUT(converter, CPU_MAP, cpu_map, address_of(state_of(converter, object)),
                !(object->as.created.flags & TRACE_FLAG_MAPPED));
        break;
    case TRACE_CHANGE_UPDATED:
    case TRACE_CHANGE_USE:
        break;
    case TRACE_CHANGE_DESTROYED:
        on_destroyed(converter, object);
    }
}

/* ---- The stream ----------------------------------------------------------------------------- */

static void put_snapshot(struct trace_converter *converter, const char *name)
{
    commit_deferred(converter);
    check(converter, rmt_writer_snapshot(converter->writer, now(converter), name));
}

static void on_event(void *self, const struct trace_event *event)
{
    struct trace_converter *converter = self;
    const struct trace_ledger *ledger = converter->replay->ledger;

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
    case TRACE_EVENT_SNAPSHOT:
        put_snapshot(converter, ledger->snapshots[ledger->snapshot_count - 1]->name);
        break;
    default:
        break;
    }
}

int trace_converter_start(struct trace_converter *converter, uint64_t time, struct error *error)
{
    converter->consumer = (struct trace_consumer){on_change, .after = on_event,
                                                  .state_size = sizeof(struct rmt_state)};
    converter->start_time = time;
    converter->backed.start = BACKED_START;
    converter->backed.end = converter->unbacked.start = UNBACKED_START;
    converter->unbacked.end = UNBACKED_END;
    if (trace_replay_attach(converter->replay, &converter->consumer, error))
        return -1;
    converter->started = true;

    if (time) {
        char name[80];

        snprintf(name, sizeof name, "vkrmv: this timeline starts %" PRIu64 ".%03u s into the run",
                 time / 1000000000, (unsigned)(time / 1000000 % 1000));
        put_snapshot(converter, name);
    }
    return 0;
}

void trace_converter_end(struct trace_converter *converter, uint64_t time)
{
    struct rmt_token token = {ticks_at(converter, time), RMT_TOKEN_TIME_DELTA};

    commit_deferred(converter);
    check(converter, rmt_writer_put(converter->writer, &token));
}

void trace_converter_free(struct trace_converter *converter)
{
    trace_address_space_free(&converter->backed);
    trace_address_space_free(&converter->unbacked);
    map_clear(&converter->site_names, free);
    map_clear(&converter->renames, NULL);
    free(converter->leaks);
}
