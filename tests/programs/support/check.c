#include "tests/programs/support/check.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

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

void check_child(pid_t child)
{
    int status;

    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* LeakSanitizer asks this. Real drivers leak by themselves, and are unloaded before a suppression
 * could name them, so the layer's leaks are looked for on the mock driver. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    const char *driver = getenv("VK_ICD_FILENAMES");

    return !driver || !strstr(driver, "mock_driver");
}
