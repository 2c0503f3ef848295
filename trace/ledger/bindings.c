/* What lies where: whole resources, ranges of them, and tiles of sparse images. */
#include "trace/ledger/private.h"

/* How far a bind looks among objects with one handle for one that is still unbound. */
#define MAX_OLDER_SEARCHED 4096
/* Tiles have no offset in their image, so they are numbered and placed from here on. */
#define TILE_SPACE (UINT64_C(1) << 62)
/* A bind of all of an image of 16384 texels a side, in the smallest standard tiles, has so many. */
#define MAX_TILE_ROWS (1 << 20)

uint64_t bytes_bound_by(const struct trace_object *tenant)
{
    const bool counts = tenant->host->as.created.kind == TRACE_KIND_ALLOCATION &&
                        tenant->as.created.kind != TRACE_KIND_RMT_HEAP;
    return counts ? tenant->as.created.size : 0;
}

static bool spans(const struct trace_object *tenant, const struct trace_object *host)
{
    return tenant->offset == 0 && tenant->as.created.size >= host->as.created.size;
}

bool trace_object_is_opaque(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_BUFFER && object->host &&
           object->host->as.created.flags & TRACE_FLAG_SHARED && spans(object, object->host);
}

/* An allocation stays shared when the smaller resources go, unless it is emptied and then filled by
 * one. Call before the tenant is added. */
static void note_sharing(struct trace_ledger *ledger, const struct trace_object *tenant,
                         struct trace_object *host)
{
    uint16_t *flags = &host->as.created.flags;
    if (host->as.created.kind != TRACE_KIND_ALLOCATION ||
        tenant->as.created.kind == TRACE_KIND_RMT_HEAP)
        return;
    if (spans(tenant, host) && !host->first_tenant && !ledger->restoring) {
        *flags &= ~TRACE_FLAG_SHARED;
    } else if (!spans(tenant, host) && !(*flags & TRACE_FLAG_SHARED)) {
        *flags |= TRACE_FLAG_SHARED;
        trace_foreach_tenant (other, host)
            notify(ledger, TRACE_CHANGE_UPDATED, other);
    }
}

static void attach(struct trace_ledger *ledger, struct trace_object *tenant,
                   struct trace_object *host, uint64_t offset)
{
    tenant->host = host;
    tenant->offset = offset;
    note_sharing(ledger, tenant, host);
    tenant->next_tenant = host->first_tenant;
    if (host->first_tenant)
        host->first_tenant->previous_tenant = tenant;
    host->first_tenant = tenant;
    struct trace_object *resource = trace_object_is_range(tenant) ? tenant->owner : tenant;
    resource->as.created.flags |= TRACE_FLAG_EVER_BOUND;
    ledger->totals.bound += bytes_bound_by(tenant);
    notify(ledger, TRACE_CHANGE_BOUND, tenant);
    use_inherit(ledger, tenant);
}

void tenant_detach(struct trace_ledger *ledger, struct trace_object *tenant)
{
    ledger->totals.bound -= bytes_bound_by(tenant);
    if (tenant->previous_tenant)
        tenant->previous_tenant->next_tenant = tenant->next_tenant;
    else
        tenant->host->first_tenant = tenant->next_tenant;
    if (tenant->next_tenant)
        tenant->next_tenant->previous_tenant = tenant->previous_tenant;
    tenant->host = tenant->next_tenant = tenant->previous_tenant = NULL;
    tenant->offset = 0;
}

void tenant_unbind(struct trace_ledger *ledger, struct trace_object *tenant)
{
    const struct trace_object *resource = trace_tenant_resource(tenant);
    notify(ledger, TRACE_CHANGE_UNBOUND, tenant);
    tenant_detach(ledger, tenant);
    if (trace_object_is_range(tenant)) {
        tenant->owner->range_bytes -= tenant->as.created.size;
        parts_remove(tenant);
        store_release(&ledger->store, tenant);
    }
    notify(ledger, TRACE_CHANGE_DETACHED, resource);
}

static bool may_hold(uint32_t host, uint32_t tenant)
{
    if (host == TRACE_KIND_BUFFER)
        return tenant == TRACE_KIND_ACCELERATION_STRUCTURE || tenant == TRACE_KIND_MICROMAP;
    return trace_kind_is_memory(host) && tenant != TRACE_KIND_SWAPCHAIN &&
           !trace_kind_is_plain(tenant);
}

static struct trace_object *find_resource(struct trace_ledger *ledger, uint32_t device,
                                          uint64_t kind, uint64_t handle)
{
    struct trace_object *resource = object_find(ledger, device, kind, handle);
    return resource && !trace_kind_is_memory(resource->as.created.kind) ? resource : NULL;
}

static struct trace_object *prefer_unbound(struct trace_object *newest)
{
    struct trace_object *older = newest;
    for (int i = 0; older && i < MAX_OLDER_SEARCHED; i++, older = older->older) {
        if (!older->host && !trace_object_leaked(older))
            return older;
    }
    return newest;
}

static struct trace_object *swapchain_image(const struct trace_object *swapchain, uint64_t index)
{
    trace_foreach_part (part, swapchain) {
        if (part->as.created.kind == TRACE_KIND_SWAPCHAIN_IMAGE && !index--)
            return part;
    }
    return NULL;
}

int bind_whole(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_bind *bind = &event->as.bind;
    struct trace_object *resource = find_resource(ledger, event->device, bind->kind, bind->handle);
    struct trace_object *host = object_find(ledger, event->device, bind->host_kind, bind->host);
    uint64_t offset = bind->offset;
    if (!resource)
        return 0;
    if (resource->host && !ledger->restoring)
        resource = prefer_unbound(resource);

    if (host && host->as.created.kind == TRACE_KIND_SWAPCHAIN) {
        const struct trace_object *image = swapchain_image(host, offset);
        host = image ? image->host : NULL;
        offset = image ? image->offset : 0;
    }
    if (resource->host)
        tenant_unbind(ledger, resource);
    if (bind->size)
        object_resize(ledger, resource, bind->size);
    if (host && may_hold(host->as.created.kind, resource->as.created.kind))
        attach(ledger, resource, host, offset);
    return 0;
}

/* Bytes `start` to `end` of a resource, and where the first of them lies. */
struct piece {
    uint64_t start, end;
    struct trace_object *memory;
    uint64_t offset;
};

static int add_piece(struct trace_ledger *ledger, struct trace_object *resource, struct piece piece)
{
    struct trace_object *range;
    if (!piece.memory || piece.start >= piece.end)
        return 0;
    int result = store_allocate(&ledger->store, &range);
    if (result)
        return result;
    range->as.created = (struct trace_created){
        .kind = TRACE_KIND_RANGE,
        .size = piece.end - piece.start,
    };
    range->as.range.resource_offset = piece.start;
    range->device = resource->device;
    if ((result = parts_add(resource, range)))
        return result;
    resource->range_bytes += range->as.created.size;
    attach(ledger, range, piece.memory, piece.offset);
    return 0;
}

static int replace_piece(struct trace_ledger *ledger, struct trace_object *resource,
                         struct piece piece)
{
    if (piece.end <= piece.start)
        return 0;

    /* Overlapped ranges go from the last to the first; only those two can leave a remainder. */
    struct piece before = {0}, after = {0};
    for (struct trace_object *range; (range = parts_last_up_to(resource, piece.end - 1));) {
        const uint64_t start = range->as.range.resource_offset,
                       end = start + range->as.created.size;
        if (end <= piece.start)
            break;
        if (end > piece.end)
            after = (struct piece){piece.end, end, range->host, range->offset + piece.end - start};
        if (start < piece.start)
            before = (struct piece){start, piece.start, range->host, range->offset};
        tenant_unbind(ledger, range);
    }

    int result = add_piece(ledger, resource, before);
    if (!result)
        result = add_piece(ledger, resource, piece);
    return result ? result : add_piece(ledger, resource, after);
}

static bool may_have_ranges(const struct trace_object *resource)
{
    const uint32_t kind = resource->as.created.kind;
    return kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_IMAGE ||
           kind == TRACE_KIND_VIDEO_SESSION || kind == TRACE_KIND_DATA_GRAPH_SESSION ||
           kind == TRACE_KIND_TENSOR || kind == TRACE_KIND_ACCELERATION_STRUCTURE_NV;
}

int bind_range(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_bind_range *bind = &event->as.bind_range;
    struct trace_object *resource = find_resource(ledger, event->device, bind->kind, bind->handle);
    if (!resource || !may_have_ranges(resource))
        return 0;
    const struct piece piece = {
        .start = bind->resource_offset,
        .end = bind->resource_offset + bind->size,
        .memory = object_find(ledger, event->device, TRACE_KIND_ALLOCATION, bind->memory),
        .offset = bind->offset,
    };
    return replace_piece(ledger, resource, piece);
}

static uint64_t tiles_in(uint64_t texels, uint32_t tile)
{
    return (texels + tile - 1) / tile;
}

int bind_tiles(struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_bind_tiles *bind = &event->as.bind_tiles;
    struct trace_object *resource =
        object_find(ledger, event->device, TRACE_KIND_IMAGE, bind->handle);
    if (!resource || !may_have_ranges(resource))
        return 0;
    const struct trace_create_image *image = &resource->as.image;
    if (!image->tile_width || !image->tile_height || !image->tile_depth || !bind->aspect)
        return 0;

    /* Every level is numbered as if it were as large as the first. */
    const uint64_t columns = tiles_in(image->width, image->tile_width);
    const uint64_t rows = tiles_in(image->height, image->tile_height);
    const uint64_t slices = tiles_in(image->depth, image->tile_depth);
    const uint64_t level =
        ((uint64_t)__builtin_ctz(bind->aspect) * image->layers + bind->layer) * image->mips +
        bind->mip;
    const uint64_t row_bytes = tiles_in(bind->width, image->tile_width) * image->alignment;
    const uint64_t height = tiles_in(bind->height, image->tile_height);
    const uint64_t depth = tiles_in(bind->depth, image->tile_depth);
    if (height * depth > MAX_TILE_ROWS)
        return 0;

    struct piece piece = {
        .memory = object_find(ledger, event->device, TRACE_KIND_ALLOCATION, bind->memory),
        .offset = bind->offset,
    };
    for (uint64_t i = 0; i < height * depth; i++, piece.offset += row_bytes) {
        const uint64_t z = bind->z / image->tile_depth + i / height;
        const uint64_t y = bind->y / image->tile_height + i % height;
        const uint64_t tile =
            ((level * slices + z) * rows + y) * columns + bind->x / image->tile_width;
        piece.start = TILE_SPACE + tile * image->alignment;
        piece.end = piece.start + row_bytes;
        const int result = replace_piece(ledger, resource, piece);
        if (result)
            return result;
    }
    return 0;
}

const struct trace_object *trace_object_memory(const struct trace_object *object)
{
    while (object && !trace_kind_is_memory(object->as.created.kind)) {
        const bool has_ranges = object->parts && may_have_ranges(object);
        object = !object->host && has_ranges ? trace_first_part(object) : object->host;
    }
    return object;
}
