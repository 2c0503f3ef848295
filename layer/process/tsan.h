/* Living in a program that was built with ThreadSanitizer.
 *
 * The layer is not instrumented, so the sanitizer sees its calls to memcpy() and the like, but not
 * the atomic operations that order them. It is told to look away instead. Describing that order to
 * it would also order the program's own threads, and hide their races. */
#pragma once

#include <stdbool.h>

/* Null unless the sanitizer's runtime is in the process. */
__attribute__((weak)) void AnnotateIgnoreWritesBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreWritesEnd(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreSyncBegin(const char *file, int line);
__attribute__((weak)) void AnnotateIgnoreSyncEnd(const char *file, int line);

static inline bool tsan_is_present(void)
{
    return AnnotateIgnoreWritesBegin && AnnotateIgnoreSyncBegin;
}

/* A layer that is instrumented itself is there to be checked. */
#ifdef VKRMV_SANITIZED
#define TSAN_MUST_IGNORE false
#else
#define TSAN_MUST_IGNORE __builtin_expect(tsan_is_present(), 0)
#endif

/* Between these, the thread's reads, writes and locking do not count. They nest. */

static inline void tsan_ignore_begin(void)
{
    if (TSAN_MUST_IGNORE) {
        AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
        AnnotateIgnoreSyncBegin(__FILE__, __LINE__);
    }
}

static inline void tsan_ignore_end(void)
{
    if (TSAN_MUST_IGNORE) {
        AnnotateIgnoreSyncEnd(__FILE__, __LINE__);
        AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
    }
}
