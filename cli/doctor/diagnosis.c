#include "cli/doctor/diagnosis.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/text/slice.h"

#define LINE_SIZE 8192

static unsigned problems;

void diagnosis_section(const char *title)
{
    static bool follows_another;

    printf("%s%s\n", follows_another ? "\n" : "", title);
    follows_another = true;
}

void diagnose(enum diagnosis kind, const char *format, ...)
{
    static const char *const tags[] = {
        [DIAGNOSIS_FINE] = "ok      ",    [DIAGNOSIS_NOTE] = "note    ",
        [DIAGNOSIS_PROBLEM] = "PROBLEM ", [DIAGNOSIS_DETAIL] = "        ",
        [DIAGNOSIS_FIX] = "        -> ",
    };
    char line[LINE_SIZE], safe[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    printf("  %s%s\n", tags[kind], slice_printable(slice_of(line), safe, sizeof(safe)));
    problems += kind == DIAGNOSIS_PROBLEM;
}

unsigned diagnosis_problems(void)
{
    return problems;
}
