#include "layer/process/sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/system/file.h"

/* All but the first filter can be told only from a count in /proc, which is therefore kept open.
 * It is the first thread's count, and a forked child reads its parent's until it has its own. */
static _Atomic(struct file *) status;
static _Atomic pid_t status_pid;
static atomic_long accepted_count;

/* Set while that file is opened or read, since reading opens it again if the program closed it. */
static _Thread_local bool counting __attribute__((tls_model("initial-exec")));

static bool has_filter(void)
{
    return prctl(PR_GET_SECCOMP) > 0;
}

/* 0 if it cannot be told. */
static long count_filters(void)
{
    static const char key[] = "\nSeccomp_filters:";
    char text[4096] = "";
    counting = true;
    const int descriptor = status ? file_descriptor(status) : -1;
    counting = false;
    const char *line = pread(descriptor, text, sizeof text - 1, 0) > 0 ? strstr(text, key) : NULL;
    return line ? strtol(line + strlen(key), NULL, 10) : 0;
}

void sandbox_accept_filters(void)
{
    if (!has_filter())
        return;
    if (atomic_exchange(&status_pid, getpid()) != getpid()) {
        struct file *file;
        counting = true;
        file_open(&file, "/proc/self/status", O_RDONLY);
        counting = false;
        status = file;
    }
    accepted_count = count_filters();
}

bool sandbox_allows_open(void)
{
    const bool accepted_any = status_pid != 0;
    if (counting || !has_filter() || (accepted_any && count_filters() <= accepted_count))
        return true;
    errno = EPERM;
    return false;
}

/* The linker's --wrap gives these their names; see CMakeLists.txt. */
int real_open(const char *path, int flags, ...) __asm__("__real_open64");
FILE *real_fopen(const char *path, const char *mode) __asm__("__real_fopen64");
DIR *real_opendir(const char *path) __asm__("__real_opendir");
void *real_dlopen(const char *path, int flags) __asm__("__real_dlopen");
iconv_t real_iconv_open(const char *to, const char *from) __asm__("__real_iconv_open");
int checked_open(const char *path, int flags, ...) __asm__("__wrap_open64");
FILE *checked_fopen(const char *path, const char *mode) __asm__("__wrap_fopen64");
DIR *checked_opendir(const char *path) __asm__("__wrap_opendir");
void *checked_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");
iconv_t checked_iconv_open(const char *to, const char *from) __asm__("__wrap_iconv_open");

int checked_open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return sandbox_allows_open() ? real_open(path, flags, mode) : -1;
}

FILE *checked_fopen(const char *path, const char *mode)
{
    return sandbox_allows_open() ? real_fopen(path, mode) : NULL;
}

DIR *checked_opendir(const char *path)
{
    return sandbox_allows_open() ? real_opendir(path) : NULL;
}

void *checked_dlopen(const char *path, int flags)
{
    return sandbox_allows_open() ? real_dlopen(path, flags) : NULL;
}

iconv_t checked_iconv_open(const char *to, const char *from)
{
    return sandbox_allows_open() ? real_iconv_open(to, from) : (iconv_t)-1;
}
