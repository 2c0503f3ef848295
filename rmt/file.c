#include "rmt/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define SUFFIX_BYTES sizeof ".4294967295-4294967295.tmp"
#define NAME_ATTEMPTS 1000
#define MAX_LINKS 40

struct rmt_path {
    int fd;
    char *temporary; /* Points into `names` while that file exists. */
    char names[];    /* The final name, then the temporary one. */
};

static int transfer(int fd, char *data, size_t size, uint64_t offset, bool writing)
{
    while (size) {
        ssize_t done =
            writing ? pwrite(fd, data, size, (off_t)offset) : pread(fd, data, size, (off_t)offset);

        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return done ? -errno : -EIO;
        data += done;
        size -= done;
        offset += done;
    }
    return 0;
}

static int read_file(void *context, void *data, size_t size, uint64_t offset)
{
    return transfer(((struct rmt_path *)context)->fd, data, size, offset, false);
}

static int write_file(void *context, const void *data, size_t size, uint64_t offset)
{
    return transfer(((struct rmt_path *)context)->fd, (char *)data, size, offset, true);
}

struct rmt_io rmt_path_io(struct rmt_path *file)
{
    return (struct rmt_io){read_file, write_file, file};
}

int rmt_path_open(struct rmt_path **out, const char *path, uint64_t *size)
{
    struct rmt_path *file = calloc(1, sizeof *file);
    struct stat status;
    int error = 0;

    if (!file)
        return -ENOMEM;
    /* Without O_NONBLOCK, opening a pipe by mistake would hang. */
    file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0 || fstat(file->fd, &status))
        error = -errno;
    else if (!S_ISREG(status.st_mode))
        error = S_ISDIR(status.st_mode) ? -EISDIR : -ESPIPE;
    else
        *size = status.st_size;

    if (error)
        rmt_path_close(file);
    else
        *out = file;
    return error;
}

/* Whether `path` leads to a device, pipe or socket, or to a descriptor as /dev/stdout does. */
static bool is_stream(const char *path)
{
    char at[PATH_MAX], target[PATH_MAX];
    struct stat status;
    struct statfs disk;

    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return !S_ISDIR(status.st_mode);
    snprintf(at, sizeof at, "%s", path);
    for (int links = 0; links < MAX_LINKS; links++) {
        ssize_t length = readlink(at, target, sizeof target);
        char *slash = strrchr(at, '/'), *name = slash ? slash + 1 : at;

        *name = 0;
        if ((length > 0 || links) && !statfs(slash ? at : ".", &disk) &&
            disk.f_type == PROC_SUPER_MAGIC)
            return true;
        if (length <= 0)
            break;
        name = *target == '/' ? at : name;
        snprintf(name, at + sizeof at - name, "%.*s", (int)length, target);
    }
    return false;
}

int rmt_path_create(struct rmt_path **out, const char *path)
{
    if (is_stream(path))
        return -ESPIPE;

    size_t length = strlen(path);
    struct rmt_path *file = calloc(1, sizeof *file + 2 * length + 1 + SUFFIX_BYTES);
    int error = -EEXIST;

    if (!file)
        return -ENOMEM;
    file->temporary = stpcpy(file->names, path) + 1;
    /* Unlike mkstemp(), this leaves the permissions to the umask. O_EXCL follows no link. */
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS && error == -EEXIST; attempt++) {
        snprintf(file->temporary, length + SUFFIX_BYTES, "%s.%u-%u.tmp", path, (unsigned)getpid(),
                 attempt);
        file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        error = file->fd < 0 ? -errno : 0;
    }

    if (error)
        free(file);
    else
        *out = file;
    return error;
}

int rmt_path_commit(struct rmt_path *file)
{
    /* Some file systems report a failed write only here. */
    int failed = close(file->fd);

    file->fd = -1;
    if (failed || rename(file->temporary, file->names))
        return -errno;
    file->temporary = NULL;
    return 0;
}

void rmt_path_close(struct rmt_path *file)
{
    if (!file)
        return;
    if (file->fd >= 0)
        close(file->fd);
    if (file->temporary)
        unlink(file->temporary);
    free(file);
}
