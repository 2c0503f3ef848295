#include "base/program/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/columns.h"
#include "base/program/status.h"
#include "base/text/log_command.h"
#include "base/text/utf8.h"

static void __attribute__((format(printf, 2, 0)))
print_line(const char *prefix, const char *format, va_list arguments)
{
    char raw[8192], safe[sizeof raw];
    vsnprintf(raw, sizeof raw, format, arguments);
    text_printable(safe, sizeof safe, raw, sizeof raw);
    fflush(stdout);
    fprintf(stderr, "vkrmv: %s%s\n", prefix, safe);
}

#define PRINT_LINE(prefix, format)             \
    do {                                       \
        va_list arguments;                     \
        va_start(arguments, format);           \
        print_line(prefix, format, arguments); \
        va_end(arguments);                     \
    } while (0)

void say(const char *format, ...)
{
    PRINT_LINE("", format);
}

void say_warning(const char *format, ...)
{
    PRINT_LINE("warning: ", format);
}

int say_error(const char *format, ...)
{
    PRINT_LINE("error: ", format);
    return STATUS_NO_VERDICT;
}

void print_path(const char *path)
{
    char *printable = printable_copy(path);
    printf("%s%s\n", log_command_colon(printable, strlen(printable)) ? "./" : "",
           log_command_is_in(path) ? printable : path);
    free(printable);
}
