/* The names of large-file functions lead to their 64-bit forms, which are what the layer calls. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tests/shims/faults/faults.h"

#define PAGE 4096

static int fail(int code)
{
    errno = code;
    return -1;
}

static bool is_flagged(const char *variable)
{
    const char *flag = getenv(variable);
    return flag && !access(flag, F_OK);
}

static bool has_no_room(int file, off_t end)
{
    struct stat status;
    return is_flagged("FAULT_FULL") && !fstat(file, &status) && end > status.st_size;
}

static void stall(void)
{
    const char *path = getenv("FAULT_STALL");
    const int file = path ? open(path, O_RDONLY) : -1;
    if (file >= 0) {
        flock(file, LOCK_SH);
        close(file);
    }
}

static bool is_last_step(const char *phase)
{
    static atomic_long steps;
    const char *when = getenv("FAULT_KILL");
    const size_t length = strlen(phase);
    return when && !strncmp(when, phase, length) && ++steps == strtol(when + length + 1, NULL, 10);
}

static const char *phase_of_write(int file)
{
    char link[64], path[PAGE] = "", thread[17] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    prctl(PR_GET_NAME, thread);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/.vkrmv-"))
        return "file";
    return !strcmp(thread, "vkrmv-worker")    ? "drain"
           : !strcmp(thread, "vkrmv-convert") ? "fold"
                                              : "other";
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    if (!FROM_LAYER())
        return REAL(pwrite64)(file, data, size, offset);
    if (getenv("FAULT_STALL") && strcmp(phase_of_write(file), "other") != 0)
        stall();
    if (has_no_room(file, offset + (off_t)size))
        return fail(ENOSPC);
    const size_t first_page = PAGE - offset % PAGE;
    const char *phase = getenv("FAULT_KILL") ? phase_of_write(file) : "none";
    if (is_last_step(phase) ||
        (!strcmp(phase, "drain") && size > first_page && is_last_step("tear"))) {
        REAL(pwrite64)(file, data, size < first_page ? size : first_page, offset);
        kill(getpid(), SIGKILL);
    }
    return REAL(pwrite64)(file, data, size, offset);
}

int fallocate(int file, int mode, off_t offset, off_t size)
{
    if (FROM_LAYER() && is_flagged("FAULT_EXIT"))
        exit(0);
    const char *flag = getenv("FAULT_SIGNAL");
    if (FROM_LAYER() && flag && !remove(flag))
        raise(SIGUSR2);
    if (FROM_LAYER() && has_no_room(file, offset + size))
        return fail(ENOSPC);
    return REAL(fallocate64)(file, mode, offset, size);
}

int rename(const char *from, const char *to)
{
    if (FROM_LAYER() && is_last_step("file"))
        kill(getpid(), SIGKILL);
    if (FROM_LAYER())
        leave_mark("FAULT_COUNT");
    return REAL(rename)(from, to);
}

int link(const char *from, const char *to)
{
    if (FROM_LAYER())
        leave_mark("FAULT_COUNT");
    else
        stall();
    return REAL(link)(from, to);
}

int unlink(const char *path)
{
    if (FROM_LAYER() && is_last_step("file"))
        kill(getpid(), SIGKILL);
    return REAL(unlink)(path);
}

int fstatfs(int file, struct statfs *disk)
{
    const int result = REAL(fstatfs64)(file, (struct statfs64 *)disk);
    if (!result && getenv("FAULT_COPY_ON_WRITE") && FROM_LAYER())
        disk->f_type = BTRFS_SUPER_MAGIC;
    return result;
}

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (getenv("FAULT_NO_SHM") && strstr(path, "/dev/shm/") == path && FROM_LAYER())
        return fail(EACCES);
    return REAL(open64)(path, flags, mode);
}
