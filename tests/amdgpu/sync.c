/* Work is done the moment it is submitted, and every wait returns at once. All that is left to keep
 * is the value of each timeline. */
#include "tests/amdgpu/node.h"

#include <errno.h>
#include <sys/eventfd.h>

struct syncobj {
    uint64_t value;
};

static void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static void advance(struct client *client, uint32_t handle, uint64_t value)
{
    struct syncobj *syncobj = handles_find(&client->syncobjs, handle);

    if (syncobj && value > syncobj->value)
        syncobj->value = value;
}

int sync_context(struct client *client, int fd, void *argument)
{
    union drm_amdgpu_ctx *context = argument;
    bool allocates = context->in.op == AMDGPU_CTX_OP_ALLOC_CTX;

    *context = (union drm_amdgpu_ctx){0};
    if (allocates)
        context->out.alloc.ctx_id = 1;
    return 0;
}

int sync_submit(struct client *client, int fd, void *argument)
{
    union drm_amdgpu_cs *submission = argument;
    const uint64_t *chunks = pointer(submission->in.chunks);

    for (uint32_t i = 0; i < submission->in.num_chunks; i++) {
        const struct drm_amdgpu_cs_chunk *chunk = pointer(chunks[i]);
        const struct drm_amdgpu_cs_chunk_syncobj *signals = pointer(chunk->chunk_data);

        if (chunk->chunk_id != AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL)
            continue;
        for (size_t j = 0; j < chunk->length_dw * sizeof(uint32_t) / sizeof(*signals); j++)
            advance(client, signals[j].handle, signals[j].point);
    }
    submission->out.handle = ++client->submissions;
    return 0;
}

int sync_create(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_create *create = argument;

    handles_add(&client->syncobjs, sizeof(struct syncobj), &create->handle);
    return 0;
}

int sync_destroy(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_destroy *destroy = argument;

    handles_remove(&client->syncobjs, destroy->handle);
    return 0;
}

int sync_signal(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_timeline_array *array = argument;
    const uint32_t *handles = pointer(array->handles);
    const uint64_t *points = pointer(array->points);

    for (uint32_t i = 0; i < array->count_handles; i++)
        advance(client, handles[i], points[i]);
    return 0;
}

int sync_query(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_timeline_array *array = argument;
    const uint32_t *handles = pointer(array->handles);
    uint64_t *points = pointer(array->points);

    for (uint32_t i = 0; i < array->count_handles; i++) {
        const struct syncobj *syncobj = handles_find(&client->syncobjs, handles[i]);

        if (!syncobj)
            return -ENOENT;
        points[i] = syncobj->value;
    }
    return 0;
}

int sync_transfer(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_transfer *transfer = argument;

    advance(client, transfer->dst_handle, transfer->dst_point);
    return 0;
}

/* To poll, a readable eventfd looks like a sync file that has signalled. */
int sync_export(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_handle *export = argument;

    export->fd = eventfd(1, EFD_CLOEXEC);
    return export->fd < 0 ? -errno : 0;
}

int sync_import(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_handle *import = argument;

    if (!(import->flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE))
        handles_add(&client->syncobjs, sizeof(struct syncobj), &import->handle);
    return 0;
}
