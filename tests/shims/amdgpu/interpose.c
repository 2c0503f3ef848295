/* The libc functions that libdrm, Mesa and the layer reach the kernel's files through. Each passes
 * on whatever is not simulated. Only 64-bit programs are served: there `stat` and `stat64` agree.
 */

/* These would rename or inline the very functions defined here. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include "tests/shims/amdgpu/node.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#pragma GCC visibility push(default)

/* What fortified callers use. glibc declares them only for those. */
int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
char *__realpath_chk(const char *path, char *resolved, size_t size);
ssize_t __readlink_chk(const char *path, char *buffer, size_t size, size_t capacity);

/* The function that `name` hides. Looked up on first use, which may be before any constructor. */
#define NEXT(name)                          \
    __extension__({                         \
        static void *_Atomic next;          \
        if (!next)                          \
            next = dlsym(RTLD_NEXT, #name); \
        (__typeof__(&(name)))next;          \
    })

static int fail(int error)
{
    errno = error;
    return -1;
}

int open(const char *path, int flags, ...)
{
    struct file file = file_find(path);
    mode_t mode = 0;

    if (file.kind != FILE_REAL)
        return file_open(&file, flags);
    if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
        va_list arguments;

        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t);
        va_end(arguments);
    }
    return NEXT(open)(path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int __open_2(const char *path, int flags)
{
    return open(path, flags, 0);
}

int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

FILE *fopen(const char *path, const char *mode)
{
    struct file file = file_find(path);

    if (file.kind == FILE_REAL)
        return NEXT(fopen)(path, mode);

    int fd = file_open(&file, O_CLOEXEC);

    return fd < 0 ? NULL : fdopen(fd, mode);
}

FILE *fopen64(const char *path, const char *mode) __attribute__((alias("fopen")));

/* The only folders that anyone lists hold the two nodes. */
DIR *opendir(const char *path)
{
    const char *listing = getenv("AMDGPU_NODE_DRI");
    enum file_kind kind = file_find(path).kind;

    if (kind == FILE_REAL)
        return NEXT(opendir)(path);
    if (kind == FILE_FOLDER && listing)
        return NEXT(opendir)(listing);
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
    struct file file = file_find(path);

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
    enum file_kind kind = file_find(path).kind;

    if (kind == FILE_REAL)
        return NEXT(access)(path, mode);
    return kind == FILE_MISSING ? fail(ENOENT) : 0;
}

ssize_t readlink(const char *path, char *buffer, size_t size)
{
    struct file file = file_find(path);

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
    enum file_kind kind = file_find(path).kind;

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

int mkdir(const char *path, mode_t mode)
{
    if (file_find(path).kind != FILE_REAL)
        return fail(EACCES);
    if (NEXT(mkdir)(path, mode))
        return -1;
    if (ftrace_is_instance(path))
        ftrace_fill_instance(path);
    return 0;
}

int rmdir(const char *path)
{
    if (file_find(path).kind != FILE_REAL)
        return fail(EACCES);
    return ftrace_is_instance(path) ? ftrace_remove_instance(path) : NEXT(rmdir)(path);
}

int ioctl(int fd, unsigned long request, ...)
{
    struct client *client = client_find(fd);
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    if (!client)
        return NEXT(ioctl)(fd, request, argument);

    int result = client_ioctl(client, fd, request, argument);

    return result < 0 ? fail(-result) : 0;
}
