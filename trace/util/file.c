#include "trace/util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A program that closes our descriptor gets the lowest free numbers next, so a high one is unlikely
 * to be reused between our check and our write. It stays under 64, since growing the descriptor
 * table stalls a threaded process for milliseconds. */
#define LEAST_DESCRIPTOR 48

struct trace_file {
    atomic_int descriptor;
    int flags;
    bool temporary;
    dev_t device;
    ino_t inode;
    char path[PATH_MAX];
};

static int open_high(const char *path, int flags, mode_t mode)
{
    /* O_NONBLOCK: a FIFO in the file's place must not hang us. */
    const int low = open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, mode);
    if (low < 0)
        return -errno;
    const int high = low < LEAST_DESCRIPTOR ? fcntl(low, F_DUPFD_CLOEXEC, LEAST_DESCRIPTOR) : -1;
    if (high < 0)
        return low;
    close(low);
    return high;
}

static bool is_file(const struct trace_file *file, const struct stat *status)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

static bool leads_to(int descriptor, const struct trace_file *file)
{
    struct stat status;
    return !fstat(descriptor, &status) && is_file(file, &status);
}

static int open_file(struct trace_file **out, const char *path, int flags, mode_t mode)
{
    *out = NULL;
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    struct trace_file *file = calloc(1, sizeof *file);
    if (!file)
        return -ENOMEM;

    struct stat status;
    const int descriptor = open_high(path, flags, mode);
    int result = descriptor < 0 ? descriptor : 0;
    if (!result && fstat(descriptor, &status))
        result = -errno;
    else if (!result && !S_ISREG(status.st_mode))
        result = S_ISDIR(status.st_mode) ? -EISDIR : -ESPIPE;
    else if (!result) {
        atomic_init(&file->descriptor, descriptor);
        file->flags = flags & ~(O_CREAT | O_EXCL);
        file->device = status.st_dev;
        file->inode = status.st_ino;
        memcpy(file->path, path, strlen(path) + 1);
        *out = file;
        return 0;
    }
    if (descriptor >= 0)
        close(descriptor);
    free(file);
    return result;
}

int trace_file_open(struct trace_file **out, const char *path, int flags)
{
    return open_file(out, path, flags, 0);
}

int trace_file_create(struct trace_file **out, const char *path, mode_t mode)
{
    return open_file(out, path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, mode);
}

bool trace_file_temporary_path(char temporary[static PATH_MAX], const char *path, uint64_t id)
{
    const char *slash = strrchr(path, '/');
    const int folder = slash ? (int)(slash + 1 - path) : 0;
    return snprintf(temporary, PATH_MAX, "%.*s.vkrmv-%016" PRIx64 ".tmp", folder, path, id) <
           PATH_MAX;
}

int trace_file_create_temporary(struct trace_file **out, const char *path, uint64_t id)
{
    char temporary[PATH_MAX];
    *out = NULL;
    if (!trace_file_temporary_path(temporary, path, id))
        return -ENAMETOOLONG;
    unlink(temporary);
    const int result = trace_file_create(out, temporary, 0644);
    if (*out)
        (*out)->temporary = true;
    return result;
}

int trace_file_publish(struct trace_file *file, const char *path)
{
    struct stat status;
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    if (!lstat(path, &status) && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST;
    if (lstat(file->path, &status) || !is_file(file, &status))
        return -ESTALE;
    if (rename(file->path, path))
        return -errno;
    memcpy(file->path, path, strlen(path) + 1);
    file->temporary = false;
    return 0;
}

void trace_file_disown(struct trace_file *file)
{
    const int descriptor = atomic_exchange(&file->descriptor, -1);
    if (descriptor >= 0 && leads_to(descriptor, file))
        close(descriptor);
}

void trace_file_close(struct trace_file **file)
{
    if (!*file)
        return;
    if ((*file)->temporary)
        trace_file_unlink(*file);
    trace_file_disown(*file);
    free(*file);
    *file = NULL;
}

int trace_file_descriptor(struct trace_file *file)
{
    int descriptor = atomic_load(&file->descriptor);
    if (leads_to(descriptor, file))
        return descriptor;

    const int reopened = open_high(file->path, file->flags, 0);
    if (reopened < 0)
        return reopened;
    if (!leads_to(reopened, file)) {
        close(reopened);
        return -ESTALE;
    }
    if (atomic_compare_exchange_strong(&file->descriptor, &descriptor, reopened))
        return reopened;
    close(reopened); /* Another thread was quicker. */
    return descriptor;
}

uint64_t trace_file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX
                                                                              : limit.rlim_cur;
}

static int transfer(struct trace_file *file, char *data, size_t size, uint64_t offset, bool writing)
{
    if (offset > (uint64_t)INT64_MAX - size)
        return writing ? -EFBIG : -ENODATA;
    for (int retries = 0; size;) {
        const int descriptor = trace_file_descriptor(file);
        if (descriptor < 0)
            return descriptor;
        const ssize_t done = writing ? pwrite(descriptor, data, size, (off_t)offset)
                                     : pread(descriptor, data, size, (off_t)offset);
        if (done < 0 && (errno == EINTR || (errno == EBADF && retries++ < 100)))
            continue;
        if (done <= 0)
            return done < 0 ? -errno : writing ? -EIO : -ENODATA;
        data += done;
        size -= done;
        offset += done;
    }
    return 0;
}

int trace_file_read(struct trace_file *file, void *data, size_t size, uint64_t offset)
{
    return transfer(file, data, size, offset, false);
}

int trace_file_write(struct trace_file *file, const void *data, size_t size, uint64_t offset)
{
    if (offset + size > trace_file_size_limit())
        return -EFBIG;
    return transfer(file, (void *)data, size, offset, true);
}

int trace_file_size(struct trace_file *file, uint64_t *size)
{
    struct stat status;
    const int descriptor = trace_file_descriptor(file);
    if (descriptor < 0)
        return descriptor;
    if (fstat(descriptor, &status))
        return -errno;
    *size = status.st_size;
    return 0;
}

int trace_file_reserve(struct trace_file *file, uint64_t size)
{
    if (size > trace_file_size_limit())
        return -EFBIG;
    const int descriptor = trace_file_descriptor(file);
    if (descriptor < 0)
        return descriptor;
    while (fallocate(descriptor, 0, 0, (off_t)size)) {
        if (errno != EINTR)
            return -errno;
    }
    return 0;
}

const char *trace_file_path(const struct trace_file *file)
{
    return file->path;
}

void trace_file_unlink(struct trace_file *file)
{
    struct stat status;
    if (!lstat(file->path, &status) && is_file(file, &status))
        unlink(file->path);
}

int trace_make_folders(const char *path)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s", path) >= (int)sizeof folder)
        return -ENAMETOOLONG;
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (access(folder, F_OK) && mkdir(folder, 0777) && errno != EEXIST)
            return -errno;
        *slash = '/';
    }
    return 0;
}
