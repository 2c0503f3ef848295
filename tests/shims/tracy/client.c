/* Stands in for the builds of Tracy's client that nobody packages: with TRACY_ON_DEMAND, and with
 * TRACY_MANUAL_LIFETIME. Its functions are those of 0.14, which have no `secure` flag.
 *
 * A session lasts while the file `session` exists, and each call adds a line to that file. Without
 * it, the first build has no viewer and the second is shut down, so that a call is fatal. */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Tracy's names are reserved ones in C. */
#ifdef ON_DEMAND
int has_session(void) __asm__("___tracy_connected");
char lua_state __asm__("_ZN5tracy15GetLuaZoneStateEv");
#else
int has_session(void) __asm__("___tracy_profiler_started");
#endif
void emit_alloc(void *, size_t, const char *) __asm__("___tracy_emit_memory_alloc_named");
void emit_free(void *, const char *) __asm__("___tracy_emit_memory_free_named");
void emit_plot(const char *, double) __asm__("___tracy_emit_plot");

static _Atomic int destroyed;

__attribute__((destructor)) static void destroy(void)
{
    destroyed = 1;
}

int has_session(void)
{
    return access("session", F_OK) == 0;
}

__attribute__((format(printf, 1, 2))) static void emit(const char *format, ...)
{
    const int session = open("session", O_WRONLY | O_APPEND);
#ifndef ON_DEMAND
    if (session < 0 || gettid() != getpid())
        abort();
#endif
    va_list arguments;
    va_start(arguments, format);
    vdprintf(session, format, arguments);
    va_end(arguments);
    close(session);
}

void emit_alloc(void *address, size_t size, const char *pool)
{
    emit("alloc\t%s\t%zu\t%zu\n", pool, (size_t)address, size);
}

void emit_free(void *address, const char *pool)
{
    emit("free\t%s\t%zu\n", pool, (size_t)address);
}

void emit_plot(const char *name, double value)
{
    if (destroyed) /* Tracy guards only the other two against this. */
        abort();
    emit("plot\t%s\t%.0f\n", name, value);
}
