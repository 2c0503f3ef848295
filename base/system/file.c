#include "base/system/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A program that closes our descriptor gets the lowest free numbers next, so a high one is unlikely
 * to be reused between our check and our write. It stays under 64, since growing the descriptor
 * table stalls a threaded process for milliseconds. */
#define LEAST_DESCRIPTOR 48

#define TEMPORARY_NAMES 1000 /* For each id. */
#define MAX_LINKS 40         /* In a row, as in the kernel. */

struct file {
    atomic_int descriptor;
    int flags;
    bool temporary;
    bool opened_for_each_use;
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

static bool is_file(const struct file *file, const struct stat *status)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

static bool leads_to(int descriptor, const struct file *file)
{
    struct stat status;
    return !fstat(descriptor, &status) && is_file(file, &status);
}

static int open_file(struct file **out, const char *path, int flags, mode_t mode)
{
    *out = NULL;
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    struct file *file = calloc(1, sizeof *file);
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

static bool descriptors_are_scarce(int latest)
{
    struct rlimit limit;
    return !getrlimit(RLIMIT_NOFILE, &limit) && (rlim_t)latest >= limit.rlim_cur / 2;
}

int file_open(struct file **out, const char *path, int flags)
{
    const int result = open_file(out, path, flags, 0);
    if (*out && (flags & O_ACCMODE) == O_RDONLY && descriptors_are_scarce((*out)->descriptor)) {
        file_disown(*out);
        (*out)->opened_for_each_use = true;
    }
    return result;
}

int file_create(struct file **out, const char *path, mode_t mode)
{
    return open_file(out, path, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW, mode);
}

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static bool name_temporary(char temporary[static PATH_MAX], const char *path, uint64_t id)
{
    return snprintf(temporary, PATH_MAX, "%.*s" FILE_TEMPORARY_PREFIX "%016" PRIx64 ".tmp",
                    folder_length(path), path, id) < PATH_MAX;
}

int file_create_temporary_with_mode(struct file **out, const char *path, uint64_t id, mode_t mode)
{
    char temporary[PATH_MAX];
    int result = -EEXIST;
    *out = NULL;
    for (unsigned i = 0; i < TEMPORARY_NAMES && result == -EEXIST; i++)
        result = name_temporary(temporary, path, id + i) ? file_create(out, temporary, mode)
                                                         : -ENAMETOOLONG;
    if (*out) {
        (*out)->temporary = true;
        file_lock(*out, 0); /* Says that it is not abandoned. */
    }
    return result;
}

int file_create_temporary(struct file **out, const char *path, uint64_t id)
{
    return file_create_temporary_with_mode(out, path, id, 0644);
}

void file_remove_temporaries(const char *path, uint64_t id)
{
    char temporary[PATH_MAX];
    for (unsigned i = 0; i < TEMPORARY_NAMES && name_temporary(temporary, path, id + i); i++) {
        struct file *file;
        file_open(&file, temporary, O_RDONLY | O_NOFOLLOW);
        if (file && file_is_locked(file, 0) <= 0)
            file_unlink(file);
        file_close(&file);
    }
}

static bool is_in_proc(const char *path)
{
    char folder[PATH_MAX + 1];
    struct statfs disk;
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    return statfs(folder, &disk) ? !strncmp(path, "/proc/", 6) : disk.f_type == PROC_SUPER_MAGIC;
}

bool path_is_special(const char *path)
{
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return true;

    /* A descriptor's link may lead to a regular file, or be missing because it is closed. */
    char at[PATH_MAX], target[PATH_MAX];
    snprintf(at, sizeof at, "%s", path);
    for (int links = 0; links < MAX_LINKS; links++) {
        const ssize_t length = readlink(at, target, sizeof target);
        if ((length > 0 || links) && is_in_proc(at))
            return true;
        if (length <= 0)
            break;
        const int kept = *target == '/' ? 0 : folder_length(at);
        snprintf(at + kept, sizeof at - kept, "%.*s", (int)length, target);
    }
    return false;
}

static int publish(struct file *file, const char *path, bool replace)
{
    struct stat status;
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    if (path_is_special(path))
        return !stat(path, &status) && S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST;
    if (lstat(file->path, &status) || !is_file(file, &status))
        return -ESTALE;
    /* A file system without hard links gets the plain rename. */
    if (!replace && !link(file->path, path))
        unlink(file->path);
    else if ((!replace && errno == EEXIST) || rename(file->path, path))
        return -errno;
    memcpy(file->path, path, strlen(path) + 1);
    file->temporary = false;
    return 0;
}

int file_publish(struct file *file, const char *path)
{
    return publish(file, path, true);
}

int file_publish_new(struct file *file, const char *path)
{
    return publish(file, path, false);
}

void file_disown(struct file *file)
{
    const int descriptor = atomic_exchange(&file->descriptor, -1);
    if (descriptor >= 0 && leads_to(descriptor, file))
        close(descriptor);
}

void file_close(struct file **file)
{
    if (!*file)
        return;
    if ((*file)->temporary)
        file_unlink(*file);
    file_disown(*file);
    free(*file);
    *file = NULL;
}

static int reopen(const struct file *file)
{
    const int descriptor = open_high(file->path, file->flags, 0);
    if (descriptor < 0 || leads_to(descriptor, file))
        return descriptor;
    close(descriptor);
    return -ESTALE;
}

int file_descriptor(struct file *file)
{
    int descriptor = atomic_load(&file->descriptor);
    if (leads_to(descriptor, file))
        return descriptor;

    const int reopened = reopen(file);
    if (reopened < 0 || atomic_compare_exchange_strong(&file->descriptor, &descriptor, reopened))
        return reopened;
    close(reopened); /* Another thread was quicker. */
    return descriptor;
}

/* The descriptor for one system call, or -errno. */
static int begin_use(struct file *file)
{
    return file->opened_for_each_use ? reopen(file) : file_descriptor(file);
}

/* Takes what that call returned, and gives it back with -errno in place of -1. */
static ssize_t end_use(const struct file *file, int descriptor, ssize_t returned)
{
    const ssize_t result = returned < 0 ? -errno : returned;
    if (file->opened_for_each_use)
        close(descriptor);
    return result;
}

uint64_t file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur == RLIM_INFINITY ? UINT64_MAX
                                                                              : limit.rlim_cur;
}

static int transfer(struct file *file, char *data, size_t size, uint64_t offset, bool writing)
{
    if (offset > (uint64_t)INT64_MAX - size)
        return writing ? -EFBIG : -ENODATA;
    for (int retries = 0; size;) {
        const int descriptor = begin_use(file);
        if (descriptor < 0)
            return descriptor;
        const ssize_t done = end_use(file, descriptor,
                                     writing ? pwrite(descriptor, data, size, (off_t)offset)
                                             : pread(descriptor, data, size, (off_t)offset));
        if (done == -EINTR || (done == -EBADF && retries++ < 100))
            continue;
        if (done <= 0)
            return done < 0 ? (int)done : writing ? -EIO : -ENODATA;
        data += done;
        size -= done;
        offset += done;
    }
    return 0;
}

int file_read(struct file *file, void *data, size_t size, uint64_t offset)
{
    return transfer(file, data, size, offset, false);
}

int file_write(struct file *file, const void *data, size_t size, uint64_t offset)
{
    if (offset + size > file_size_limit())
        return -EFBIG;
    return transfer(file, (void *)data, size, offset, true);
}

int file_size(struct file *file, uint64_t *size)
{
    struct stat status;
    const int descriptor = begin_use(file);
    if (descriptor < 0)
        return descriptor;
    const int result = (int)end_use(file, descriptor, fstat(descriptor, &status));
    if (!result)
        *size = status.st_size;
    return result;
}

static int lock_call(struct file *file, int command, struct flock *lock)
{
    const int descriptor = begin_use(file);
    if (descriptor < 0)
        return descriptor;
    return (int)end_use(file, descriptor, fcntl(descriptor, command, lock));
}

int file_lock(struct file *file, unsigned byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    const int result = lock_call(file, F_OFD_SETLK, &lock);
    return result == -EACCES ? -EAGAIN : result;
}

int file_is_locked(struct file *file, unsigned byte)
{
    struct flock lock = {.l_type = F_RDLCK, .l_start = byte, .l_len = 1};
    const int result = lock_call(file, F_OFD_GETLK, &lock);
    return result ? result : lock.l_type != F_UNLCK;
}

int file_reserve(struct file *file, uint64_t size)
{
    if (size > file_size_limit())
        return -EFBIG;
    const int descriptor = file_descriptor(file);
    if (descriptor < 0)
        return descriptor;
    while (fallocate(descriptor, 0, 0, (off_t)size)) {
        if (errno != EINTR)
            return -errno;
    }
    return 0;
}

const char *file_path(const struct file *file)
{
    return file->path;
}

void file_unlink(struct file *file)
{
    struct stat status;
    if (!lstat(file->path, &status) && is_file(file, &status))
        unlink(file->path);
}

int file_make_folders(const char *path)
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
