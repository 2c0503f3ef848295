#include "base/system/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int error_set(struct error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    return -1;
}

int error_set_errno(struct error *error, int code, const char *format, ...)
{
    char what[sizeof error->message - 100]; /* However long a path is, the cause still shows. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return error_set(error, code, "%s: %s", what, strerror(code));
}

int error_set_memory(struct error *error)
{
    return error_set(error, ENOMEM, "out of memory");
}

int error_set_damage(struct error *error, uint64_t offset, const char *what)
{
    return error_set(error, EBADMSG, "damaged at offset %" PRIu64 ": %s", offset, what);
}
