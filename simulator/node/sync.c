/* Work is done the moment it is submitted. Waits are real all the same: RADV submits some work from
 * a thread of its own, and frees what that thread uses once a wait has returned. */
#include "simulator/node/node.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <time.h>

struct syncobj {
    bool signalled;
    uint64_t value; /* Of a timeline. */
};

static pthread_cond_t advanced = PTHREAD_COND_INITIALIZER;

static void *pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static void advance(struct client *client, uint32_t handle, uint64_t value)
{
    struct syncobj *syncobj = handles_find(&client->syncobjs, handle);

    if (!syncobj)
        return;
    syncobj->signalled = true;
    if (value > syncobj->value)
        syncobj->value = value;
    pthread_cond_broadcast(&advanced);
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

    buffers_validate(client);
    for (uint32_t i = 0; i < submission->in.num_chunks; i++) {
        const struct drm_amdgpu_cs_chunk *chunk = pointer(chunks[i]);
        const struct drm_amdgpu_cs_chunk_syncobj *points = pointer(chunk->chunk_data);
        const struct drm_amdgpu_cs_chunk_sem *binaries = pointer(chunk->chunk_data);
        size_t bytes = chunk->length_dw * sizeof(uint32_t);

        if (chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL) {
            for (size_t j = 0; j < bytes / sizeof(*points); j++)
                advance(client, points[j].handle, points[j].point);
        } else if (chunk->chunk_id == AMDGPU_CHUNK_ID_SYNCOBJ_OUT) {
            for (size_t j = 0; j < bytes / sizeof(*binaries); j++)
                advance(client, binaries[j].handle, 0);
        }
    }
    submission->out.handle = ++client->submissions;
    return 0;
}

int sync_create(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_create *create = argument;

    handles_add(&client->syncobjs, sizeof(struct syncobj), &create->handle);
    if (create->flags & DRM_SYNCOBJ_CREATE_SIGNALED)
        advance(client, create->handle, 0);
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
    const struct drm_syncobj_array *array = argument;
    const uint32_t *handles = pointer(array->handles);

    for (uint32_t i = 0; i < array->count_handles; i++)
        advance(client, handles[i], 0);
    return 0;
}

int sync_signal_points(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_timeline_array *array = argument;
    const uint32_t *handles = pointer(array->handles);
    const uint64_t *points = pointer(array->points);

    for (uint32_t i = 0; i < array->count_handles; i++)
        advance(client, handles[i], points[i]);
    return 0;
}

int sync_reset(struct client *client, int fd, void *argument)
{
    const struct drm_syncobj_array *array = argument;
    const uint32_t *handles = pointer(array->handles);

    for (uint32_t i = 0; i < array->count_handles; i++) {
        struct syncobj *syncobj = handles_find(&client->syncobjs, handles[i]);

        if (!syncobj)
            return -ENOENT;
        *syncobj = (struct syncobj){0};
    }
    return 0;
}

/* Returns 0 if the wait is over, -EBUSY if it is not, or another error. */
static int check_wait(struct client *client, struct drm_syncobj_timeline_wait *wait)
{
    const uint32_t *handles = pointer(wait->handles);
    const uint64_t *points = pointer(wait->points);
    uint32_t reached = 0;

    for (uint32_t i = 0; i < wait->count_handles; i++) {
        const struct syncobj *syncobj = handles_find(&client->syncobjs, handles[i]);

        if (!syncobj)
            return -ENOENT;
        if (syncobj->signalled && (!points || syncobj->value >= points[i]) && reached++ == 0)
            wait->first_signaled = i;
    }

    uint32_t needed = wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? wait->count_handles : 1;

    return reached >= needed ? 0 : -EBUSY;
}

int sync_wait_points(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_timeline_wait *wait = argument;
    struct timespec deadline = {wait->timeout_nsec / 1000000000, wait->timeout_nsec % 1000000000};
    int result;

    while ((result = check_wait(client, wait)) == -EBUSY) {
        if (pthread_cond_clockwait(&advanced, &node_lock, CLOCK_MONOTONIC, &deadline))
            return -ETIME;
    }
    return result;
}

int sync_wait(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_wait *binary = argument;
    struct drm_syncobj_timeline_wait wait = {
        .handles = binary->handles,
        .timeout_nsec = binary->timeout_nsec,
        .count_handles = binary->count_handles,
        .flags = binary->flags,
    };
    int result = sync_wait_points(client, fd, &wait);

    binary->first_signaled = wait.first_signaled;
    return result;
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

/* Whatever is imported counts as signalled. */
int sync_import(struct client *client, int fd, void *argument)
{
    struct drm_syncobj_handle *import = argument;

    if (!(import->flags & DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE))
        handles_add(&client->syncobjs, sizeof(struct syncobj), &import->handle);
    advance(client, import->handle, 0);
    return 0;
}
