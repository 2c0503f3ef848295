#include "base/program/memory.h"

#include <stdio.h>
#include <string.h>

#include "base/containers/sort.h"
#include "base/program/message.h"
#include "base/system/huge_pages.h"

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

char *new_text_from(const char *format, va_list arguments)
{
    char *text;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *new_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = new_text_from(format, arguments);
    va_end(arguments);
    return text;
}

void *grow_array(void *array, size_t count, size_t size)
{
    char *grown = must(array_try_grow(array, count, size));
    if (!(count & (count - 1))) /* It has just doubled. */
        prefer_huge_pages(grown, 2 * count * size);
    memset(grown + count * size, 0, size);
    return grown;
}

void sort_by_key(void *array, size_t count, size_t size, uint64_t (*key_of)(const void *element))
{
    if (!try_sort_by_key(array, count, size, key_of))
        must(NULL);
}
