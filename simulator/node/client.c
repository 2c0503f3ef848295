#include "simulator/node/node.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_BYTES (INT64_C(1) << 62)

pthread_mutex_t node_lock = PTHREAD_MUTEX_INITIALIZER;

/* Only ever grows, at the front, so it is read without the lock: every fstat does that. */
static struct client *_Atomic clients;

/* fstatat is not among the replaced functions, so it tells the truth. */
static int stat_descriptor(int fd, struct stat *status)
{
    return fstatat(fd, "", status, AT_EMPTY_PATH);
}

int client_open(unsigned minor, int flags)
{
    struct stat status;
    struct client *client = NULL;
    int fd = memfd_create("amdgpu", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);

    if (fd < 0)
        return -1;
    if (ftruncate(fd, FILE_BYTES) || stat_descriptor(fd, &status) ||
        !(client = calloc(1, sizeof(*client)))) {
        close(fd);
        return -1;
    }
    client->device = status.st_dev;
    client->inode = status.st_ino;
    client->minor = minor;

    pthread_mutex_lock(&node_lock);
    client->next = clients;
    client->id = client->next ? client->next->id + 1 : 1;
    clients = client;
    pthread_mutex_unlock(&node_lock);
    return fd;
}

struct client *client_find(int fd)
{
    struct stat status;

    if (!clients || stat_descriptor(fd, &status))
        return NULL;
    for (struct client *client = clients; client; client = client->next) {
        if (client->inode == status.st_ino && client->device == status.st_dev)
            return client;
    }
    return NULL;
}

/* Nothing runs, so nothing is ever busy. Both kinds of wait answer with zeros. */
static int report_idle(struct client *client, int fd, void *argument)
{
    *(uint64_t *)argument = 0;
    return 0;
}

static const struct {
    unsigned long request;
    ioctl_handler *handler;
} ioctls[] = {
    {DRM_IOCTL_VERSION, info_version},
    {DRM_IOCTL_GET_CAP, info_capability},
    {DRM_IOCTL_AMDGPU_INFO, info_query},
    {DRM_IOCTL_AMDGPU_GEM_CREATE, buffer_create},
    {DRM_IOCTL_AMDGPU_GEM_USERPTR, buffer_from_pointer},
    {DRM_IOCTL_GEM_CLOSE, buffer_close},
    {DRM_IOCTL_AMDGPU_GEM_MMAP, buffer_mmap},
    {DRM_IOCTL_AMDGPU_GEM_VA, buffer_address},
    {DRM_IOCTL_AMDGPU_GEM_OP, buffer_describe},
    {DRM_IOCTL_AMDGPU_GEM_METADATA, buffer_metadata},
    {DRM_IOCTL_PRIME_HANDLE_TO_FD, buffer_export},
    {DRM_IOCTL_PRIME_FD_TO_HANDLE, buffer_import},
    {DRM_IOCTL_AMDGPU_GEM_WAIT_IDLE, report_idle},
    {DRM_IOCTL_AMDGPU_WAIT_CS, report_idle},
    {DRM_IOCTL_AMDGPU_CTX, sync_context},
    {DRM_IOCTL_AMDGPU_CS, sync_submit},
    {DRM_IOCTL_SYNCOBJ_CREATE, sync_create},
    {DRM_IOCTL_SYNCOBJ_DESTROY, sync_destroy},
    {DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, sync_signal_points},
    {DRM_IOCTL_SYNCOBJ_QUERY, sync_query},
    {DRM_IOCTL_SYNCOBJ_TRANSFER, sync_transfer},
    {DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, sync_export},
    {DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, sync_import},
    {DRM_IOCTL_SYNCOBJ_WAIT, sync_wait},
    {DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, sync_wait_points},
    {DRM_IOCTL_SYNCOBJ_RESET, sync_reset},
    {DRM_IOCTL_SYNCOBJ_SIGNAL, sync_signal},
};

int client_ioctl(struct client *client, int fd, unsigned long request, void *argument)
{
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
        return -ENOTTY;

    /* Like the kernel, go by the number alone: structures grow from one libdrm to the next. */
    for (size_t i = 0; i < LENGTH(ioctls); i++) {
        if (_IOC_NR(ioctls[i].request) == _IOC_NR(request)) {
            pthread_mutex_lock(&node_lock);
            int result = ioctls[i].handler(client, fd, argument);
            if (!result)
                result = hook_ioctl(client, ioctls[i].request, argument);
            pthread_mutex_unlock(&node_lock);
            return result;
        }
    }
    return -EINVAL;
}

void client_print_fdinfo(struct client *client, FILE *out)
{
    fprintf(out, "pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t1073\n");
    fprintf(out, "drm-driver:\tamdgpu\ndrm-client-id:\t%u\ndrm-pdev:\t%s\npasid:\t%u\n", client->id,
            NODE_PCI_SLOT, 32768 + client->id);
    pthread_mutex_lock(&node_lock);
    buffers_print_fdinfo(client, out);
    pthread_mutex_unlock(&node_lock);
}
