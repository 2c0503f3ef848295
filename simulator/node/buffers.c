#include "simulator/node/node.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRM_MINOR_WITH_COMMON_FDINFO 60
#define DRM_MINOR_OF_LINUX_6_14 61
#define SMALLEST_EVICTED (1 << 20) /* So the driver's own buffers stay. */

struct buffer {
    struct drm_amdgpu_gem_create_in request;
    struct drm_amdgpu_gem_metadata metadata;
    uint64_t offset; /* In the client's memfd. */
    bool cpu_mapped;
    ino_t exported_as;
    bool evicted;
    bool moved;               /* Since its pages were written. */
    uint64_t address, mapped; /* Its own range of the GPU's addresses, in bytes. */
};

static struct usage total;

struct usage buffers_total(void)
{
    return total;
}

static uint64_t whole_pages(uint64_t bytes)
{
    return (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

static void count(struct usage *usage, const struct drm_amdgpu_gem_create_in *request, int sign)
{
    uint64_t bytes = sign * (int64_t)request->bo_size;

    if (request->domains & AMDGPU_GEM_DOMAIN_VRAM) {
        usage->vram += bytes;
        if (request->domain_flags & AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED)
            usage->visible_vram += bytes;
    } else if (request->domains & AMDGPU_GEM_DOMAIN_GTT) {
        usage->gtt += bytes;
    }
}

static bool wants_vram(const struct buffer *buffer)
{
    return buffer->request.domains & AMDGPU_GEM_DOMAIN_VRAM;
}

static uint64_t vram_to_use(void)
{
    return hook_vram_to_use(profile_current()->vram);
}

static bool fits_in_vram(const struct client *client, uint64_t more)
{
    return client->usage.vram - client->usage.evicted + more <= vram_to_use();
}

static void move(struct client *client, struct buffer *buffer, bool to_gtt)
{
    const uint64_t change = to_gtt ? buffer->request.bo_size : -buffer->request.bo_size;

    client->usage.evicted += change;
    total.evicted += change;
    buffer->evicted = to_gtt;
    buffer->moved = client->has_moved = true;
}

/* Evicts whole buffers, lowest handle first, until the new one fits. */
static void make_room(struct client *client, struct buffer *newest)
{
    if (wants_vram(newest) && newest->request.bo_size >= vram_to_use())
        move(client, newest, true);
    for (uint32_t handle = 1; !fits_in_vram(client, 0) && handle <= client->buffers.capacity;
         handle++) {
        struct buffer *buffer = handles_find(&client->buffers, handle);

        if (buffer && buffer != newest && wants_vram(buffer) && !buffer->evicted &&
            buffer->request.bo_size >= SMALLEST_EVICTED)
            move(client, buffer, true);
    }
}

static enum place place_of(const struct buffer *buffer)
{
    const struct profile *gpu = profile_current();

    if (!wants_vram(buffer) || buffer->evicted)
        return PLACE_GTT;
    if (gpu->visible_vram == gpu->vram ||
        buffer->request.domain_flags & AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED)
        return PLACE_VISIBLE_VRAM;
    return PLACE_INVISIBLE_VRAM;
}

void buffers_validate(struct client *client)
{
    if (!client->usage.evicted && !client->has_moved)
        return;
    for (uint32_t handle = 1; handle <= client->buffers.capacity; handle++) {
        struct buffer *buffer = handles_find(&client->buffers, handle);

        if (buffer && buffer->evicted && fits_in_vram(client, buffer->request.bo_size))
            move(client, buffer, false);
        if (buffer && buffer->moved) {
            hook_mapping(client,
                         &(struct mapping){buffer->address, buffer->mapped, place_of(buffer)});
            buffer->moved = false;
        }
    }
    client->has_moved = false;
}

static int add_buffer(struct client *client, struct drm_amdgpu_gem_create_in request,
                      uint32_t *handle)
{
    const struct profile *gpu = profile_current();

    if (request.bo_size > gpu->vram + gpu->gtt - total.vram - total.gtt)
        return -ENOMEM;
    request.bo_size = whole_pages(request.bo_size);

    struct buffer *buffer = handles_add(&client->buffers, sizeof(*buffer), handle);

    buffer->request = request;
    buffer->offset = client->next_offset;
    client->next_offset += request.bo_size;
    count(&client->usage, &request, +1);
    count(&total, &request, +1);
    make_room(client, buffer);
    return 0;
}

static int add_system_buffer(struct client *client, uint64_t size, uint32_t *handle)
{
    struct drm_amdgpu_gem_create_in request = {.bo_size = size, .domains = AMDGPU_GEM_DOMAIN_GTT};

    return add_buffer(client, request, handle);
}

int buffer_create(struct client *client, int fd, void *argument)
{
    union drm_amdgpu_gem_create *create = argument;

    return add_buffer(client, create->in, &create->out.handle);
}

int buffer_from_pointer(struct client *client, int fd, void *argument)
{
    struct drm_amdgpu_gem_userptr *pointer = argument;

    return add_system_buffer(client, pointer->size, &pointer->handle);
}

int buffer_close(struct client *client, int fd, void *argument)
{
    const struct drm_gem_close *closing = argument;
    struct buffer *buffer = handles_find(&client->buffers, closing->handle);

    if (!buffer)
        return -EINVAL;
    if (buffer->cpu_mapped && fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                                        (off_t)buffer->offset, (off_t)buffer->request.bo_size))
        return -errno;
    if (buffer->evicted)
        move(client, buffer, false);
    count(&client->usage, &buffer->request, -1);
    count(&total, &buffer->request, -1);
    handles_remove(&client->buffers, closing->handle);
    return 0;
}

int buffer_mmap(struct client *client, int fd, void *argument)
{
    union drm_amdgpu_gem_mmap *map = argument;
    struct buffer *buffer = handles_find(&client->buffers, map->in.handle);

    if (!buffer)
        return -ENOENT;
    if (buffer->request.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
        return -EPERM;
    buffer->cpu_mapped = true;
    map->out.addr_ptr = buffer->offset;
    return 0;
}

int buffer_address(struct client *client, int fd, void *argument)
{
    const struct drm_amdgpu_gem_va *va = argument;
    struct buffer *buffer = handles_find(&client->buffers, va->handle);
    const bool maps = va->operation == AMDGPU_VA_OP_MAP || va->operation == AMDGPU_VA_OP_REPLACE;
    struct mapping mapping = {va->va_address, whole_pages(va->map_size), PLACE_UNMAPPED};

    if (maps)
        mapping.place = buffer ? place_of(buffer) : PLACE_SPARSE;
    if (buffer && (va->operation == AMDGPU_VA_OP_MAP || va->operation == AMDGPU_VA_OP_UNMAP)) {
        buffer->address = mapping.address;
        buffer->mapped = maps ? mapping.size : 0;
        buffer->moved = false;
        mapping.is_request_for_buffer = true;
    }
    hook_mapping(client, &mapping);
    return 0;
}

int buffer_describe(struct client *client, int fd, void *argument)
{
    const struct drm_amdgpu_gem_op *op = argument;
    const struct buffer *buffer = handles_find(&client->buffers, op->handle);

    if (!buffer || op->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
        return -EINVAL;
    *(struct drm_amdgpu_gem_create_in *)(uintptr_t)op->value = buffer->request;
    return 0;
}

int buffer_metadata(struct client *client, int fd, void *argument)
{
    struct drm_amdgpu_gem_metadata *metadata = argument;
    struct buffer *buffer = handles_find(&client->buffers, metadata->handle);

    if (!buffer)
        return -ENOENT;
    if (metadata->op == AMDGPU_GEM_METADATA_OP_SET_METADATA)
        buffer->metadata = *metadata;
    else
        metadata->data = buffer->metadata.data;
    return 0;
}

/* A dma-buf is a memfd of the buffer's size. It has no contents but the buffer's identity, which is
 * the inode of its first export. */
int buffer_export(struct client *client, int fd, void *argument)
{
    struct drm_prime_handle *prime = argument;
    struct buffer *buffer = handles_find(&client->buffers, prime->handle);
    struct stat status;

    if (!buffer)
        return -ENOENT;
    prime->fd = memfd_create("dmabuf", MFD_CLOEXEC);
    if (prime->fd < 0)
        return -errno;
    if (!buffer->exported_as && !fstat(prime->fd, &status))
        buffer->exported_as = status.st_ino;
    if (!buffer->exported_as || ftruncate(prime->fd, (off_t)buffer->request.bo_size) ||
        pwrite(prime->fd, &buffer->exported_as, sizeof buffer->exported_as, 0) < 0) {
        close(prime->fd);
        return -ENOMEM;
    }
    return 0;
}

int buffer_import(struct client *client, int fd, void *argument)
{
    struct drm_prime_handle *prime = argument;
    struct stat status;
    ino_t identity = 0;

    if (fstat(prime->fd, &status) || status.st_size == 0 ||
        pread(prime->fd, &identity, sizeof identity, 0) < 0)
        return -EBADF;
    for (prime->handle = 1; prime->handle <= client->buffers.capacity; prime->handle++) {
        const struct buffer *buffer = handles_find(&client->buffers, prime->handle);

        if (buffer && identity && buffer->exported_as == identity)
            return 0;
    }
    return add_system_buffer(client, status.st_size, &prime->handle);
}

static void print_kib(FILE *out, const char *key, uint64_t bytes)
{
    fprintf(out, "%s:\t%" PRIu64 " KiB\n", key, bytes / 1024);
}

/* The keys common to all drivers take the largest unit that keeps the number whole. */
static void print_scaled(FILE *out, const char *key, uint64_t bytes)
{
    static const char *const units[] = {"", " KiB", " MiB"};
    size_t unit = 0;

    for (; unit + 1 < LENGTH(units) && bytes && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    fprintf(out, "%s:\t%" PRIu64 "%s\n", key, bytes, units[unit]);
}

/* Up to Linux 6.13 a buffer is evicted if it prefers VRAM and is elsewhere. From 6.14 it must be in
 * none of the domains that it prefers. */
static uint64_t reported_as_evicted(const struct client *client)
{
    const bool gtt_counts = profile_current()->drm_minor >= DRM_MINOR_OF_LINUX_6_14;
    uint64_t bytes = 0;

    for (uint32_t handle = 1; handle <= client->buffers.capacity; handle++) {
        const struct buffer *buffer = handles_find(&client->buffers, handle);

        if (buffer && buffer->evicted &&
            !(gtt_counts && buffer->request.domains & AMDGPU_GEM_DOMAIN_GTT))
            bytes += buffer->request.bo_size;
    }
    return bytes;
}

void buffers_print_fdinfo(const struct client *client, FILE *out)
{
    const struct profile *gpu = profile_current();
    const struct usage *usage = &client->usage;
    uint64_t evicted = client->usage.evicted;

    if (gpu->drm_minor >= DRM_MINOR_WITH_COMMON_FDINFO) {
        print_scaled(out, "drm-total-gtt", usage->gtt);
        print_scaled(out, "drm-resident-gtt", usage->gtt + evicted);
        print_scaled(out, "drm-total-vram", usage->vram);
        print_scaled(out, "drm-resident-vram", usage->vram - evicted);
    }
    print_kib(out, "drm-memory-vram", usage->vram - evicted);
    print_kib(out, "drm-memory-gtt", usage->gtt + evicted);
    print_kib(out, "drm-memory-cpu", 0);
    print_kib(out, "amd-evicted-vram", reported_as_evicted(client));
    print_kib(out, "amd-requested-vram", usage->vram);
    print_kib(out, "amd-requested-gtt", usage->gtt);
}
