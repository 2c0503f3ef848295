/* Every allocating function that the layer imports. A test holds this list against the layer's. */
#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "tests/shims/faults/faults.h"

/* dlsym() may allocate, so it cannot be used to find these. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static bool is_chosen_thread(void)
{
    char name[17] = "";
    const char *chosen = getenv("FAULT_THREAD");
    return !chosen || (!prctl(PR_GET_NAME, name) && !strcmp(name, chosen));
}

static bool fails(const void *caller)
{
    static atomic_long made;
    const char *which = getenv("FAULT_ALLOCATION");
    if (!which || !is_layer_code(caller) || !is_chosen_thread())
        return false;
    const long number = ++made, first = strtol(which, NULL, 10);
    if (number < first || (number > first && !getenv("FAULT_PERSISTS")))
        return false;
    leave_mark("FAULT_REACHED");
    errno = ENOMEM;
    return true;
}

#define FAILS() fails(__builtin_return_address(0))

void *malloc(size_t size)
{
    return FAILS() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return FAILS() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
    return FAILS() ? NULL : __libc_realloc(old, size);
}

void *reallocarray(void *old, size_t count, size_t size)
{
    return FAILS() ? NULL : REAL(reallocarray)(old, count, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return FAILS() ? NULL : __libc_memalign(alignment, size);
}

char *strdup(const char *text)
{
    return FAILS() ? NULL : REAL(strdup)(text);
}

char *strndup(const char *text, size_t size)
{
    return FAILS() ? NULL : REAL(strndup)(text, size);
}

int asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = FAILS() ? -1 : vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return FAILS() ? MAP_FAILED : REAL(mmap64)(address, size, protection, flags, file, offset);
}
