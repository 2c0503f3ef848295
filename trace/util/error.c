#include "trace/util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int trace_fail(struct trace_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    return -1;
}

int trace_fail_errno(struct trace_error *error, int code, const char *format, ...)
{
    char what[sizeof error->message - 100]; /* However long a path is, the cause still shows. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return trace_fail(error, code, "%s: %s", what, strerror(code));
}

int trace_fail_memory(struct trace_error *error)
{
    return trace_fail(error, ENOMEM, "out of memory");
}
