/* The libc functions that libdrm, Mesa and the layer reach the kernel's files through. Each passes
 * on whatever is not simulated. Only 64-bit programs are served: there `stat` and `stat64`
 * agree. */
#include "simulator/node/next.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "simulator/node/node.h"

#pragma GCC visibility push(default)

/* What fortified callers use. glibc declares them only for those. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
char *__realpath_chk(const char *path, char *resolved, size_t size);
ssize_t __readlink_chk(const char *path, char *buffer, size_t size, size_t capacity);

static bool needs_mode(int flags)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
}

int open(const char *path, int flags, ...)
{
    struct node_file file = node_file_find(path);
    va_list arguments;

    va_start(arguments, flags);
    const mode_t mode = needs_mode(flags) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return file.kind == FILE_REAL ? NEXT(open)(path, flags, mode) : node_file_open(&file, flags);
}

/* Simulated paths are absolute, so the folder plays no part in them. */
int openat(int folder, const char *path, int flags, ...)
{
    struct node_file file = node_file_find(path);
    va_list arguments;

    va_start(arguments, flags);
    const mode_t mode = needs_mode(flags) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return file.kind == FILE_REAL ? NEXT(openat)(folder, path, flags, mode)
                                  : node_file_open(&file, flags);
}

int openat64(int folder, const char *path, int flags, ...) __attribute__((alias("openat")));
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}

int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

FILE *fopen(const char *path, const char *mode)
{
    struct node_file file = node_file_find(path);

    if (file.kind == FILE_REAL)
        return NEXT(fopen)(path, mode);

    int fd = node_file_open(&file, O_CLOEXEC);

    return fd < 0 ? NULL : fdopen(fd, mode);
}

FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

/* A real folder beside this library has an entry for each of the two nodes. */
static DIR *list_nodes(void)
{
    char path[PATH_MAX];
    Dl_info self;

    if (!dladdr(&node_lock, &self))
        return NULL;
    const char *slash = strrchr(self.dli_fname, '/');
    snprintf(path, sizeof(path), "%.*ssimulated-dri", slash ? (int)(slash + 1 - self.dli_fname) : 0,
             self.dli_fname);
    return NEXT(opendir)(path);
}

/* The only simulated folders that anyone lists hold the two nodes. */
DIR *opendir(const char *path)
{
    enum file_kind kind = node_file_find(path).kind;

    if (kind == FILE_REAL)
        return NEXT(opendir)(path);
    if (kind == FILE_FOLDER)
        return list_nodes();
    errno = ENOENT;
    return NULL;
}

static int describe_node(unsigned minor, struct stat *status)
{
    *status = (struct stat){.st_mode = S_IFCHR | 0666, .st_rdev = makedev(NODE_MAJOR, minor)};
    return 0;
}

int stat(const char *path, struct stat *status)
{
    struct node_file file = node_file_find(path);

    switch (file.kind) {
    case FILE_REAL:
        return NEXT(stat)(path, status);
    case FILE_MISSING:
        return fail(ENOENT);
    case FILE_NODE:
        return describe_node(file.minor, status);
    case FILE_FOLDER:
    case FILE_LINK:
        *status = (struct stat){.st_mode = S_IFDIR | 0755};
        return 0;
    default:
        *status = (struct stat){.st_mode = S_IFREG | 0644};
        return 0;
    }
}

int stat64(const char *path, struct stat64 *status)
{
    return stat(path, (struct stat *)status);
}

int fstat(int fd, struct stat *status)
{
    const struct client *client = client_find(fd);

    return client ? describe_node(client->minor, status) : NEXT(fstat)(fd, status);
}

int fstat64(int fd, struct stat64 *status)
{
    return fstat(fd, (struct stat *)status);
}

int access(const char *path, int mode)
{
    enum file_kind kind = node_file_find(path).kind;

    if (kind == FILE_REAL)
        return NEXT(access)(path, mode);
    return kind == FILE_MISSING ? fail(ENOENT) : 0;
}

ssize_t readlink(const char *path, char *buffer, size_t size)
{
    struct node_file file = node_file_find(path);

    if (file.kind == FILE_REAL)
        return NEXT(readlink)(path, buffer, size);
    if (file.kind != FILE_LINK)
        return fail(file.kind == FILE_MISSING ? ENOENT : EINVAL);

    size_t length = strnlen(file.text, size);

    memcpy(buffer, file.text, length);
    return (ssize_t)length;
}

ssize_t __readlink_chk(const char *path, char *buffer, size_t size, size_t capacity)
{
    return readlink(path, buffer, size);
}

/* A simulated path is its own real path. */
char *realpath(const char *path, char *resolved)
{
    enum file_kind kind = node_file_find(path).kind;

    if (kind == FILE_REAL)
        return NEXT(realpath)(path, resolved);
    if (kind == FILE_MISSING) {
        errno = ENOENT;
        return NULL;
    }
    if (!resolved)
        return strdup(path);
    snprintf(resolved, PATH_MAX, "%s", path);
    return resolved;
}

char *__realpath_chk(const char *path, char *resolved, size_t size)
{
    return realpath(path, resolved);
}

static bool is_real_gpu(int fd, unsigned long request)
{
    struct stat status;

    return _IOC_TYPE(request) == DRM_IOCTL_BASE && NEXT(fstat)(fd, &status) == 0 &&
           S_ISCHR(status.st_mode);
}

int ioctl(int fd, unsigned long request, ...)
{
    struct client *client = client_find(fd);
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    /* A real GPU's descriptor can still come from a display server, or by another path. */
    if (!client && is_real_gpu(fd, request))
        return fail(ENODEV);
    if (!client)
        return NEXT(ioctl)(fd, request, argument);

    int result = client_ioctl(client, fd, request, argument);

    return result < 0 ? fail(-result) : 0;
}
