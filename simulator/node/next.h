/* For files that replace functions of libc. Include it first. */
#pragma once

/* These would rename or inline the very functions that are defined. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>

/* The function that `name` hides. Looked up on first use, which may be before any constructor. */
#define NEXT(name)                          \
    __extension__({                         \
        static void *_Atomic next;          \
        if (!next)                          \
            next = dlsym(RTLD_NEXT, #name); \
        (__typeof__(&(name)))next;          \
    })

static inline int fail(int error)
{
    errno = error;
    return -1;
}
