#include "tests/programs/support/check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void die(const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s: ", program_invocation_short_name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

void check_result(VkResult expected, VkResult actual, const char *call, const char *file, int line)
{
    if (actual != expected)
        die("%s:%d: %s returned %d, not %d", file, line, call, actual, expected);
}
