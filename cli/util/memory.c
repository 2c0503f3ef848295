#include "cli/util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "cli/util/message.h"
#include "trace/util/array.h"

void *must(void *pointer)
{
    if (!pointer)
        exit(say_error("out of memory"));
    return pointer;
}

void *new_array(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size));
}

char *new_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

void *grow_array(void *array, size_t count, size_t size)
{
    char *grown = must(trace_array_grow(array, count, size));
    memset(grown + count * size, 0, size);
    return grown;
}
