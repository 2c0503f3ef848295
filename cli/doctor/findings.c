#include "cli/doctor/findings.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "settings/text.h"

#define LINE_SIZE 8192

static unsigned problems;

void finding_section(const char *title)
{
    static bool follows_another;

    printf("%s%s\n", follows_another ? "\n" : "", title);
    follows_another = true;
}

void finding(enum finding kind, const char *format, ...)
{
    static const char *const tags[] = {
        [FINDING_FINE] = "ok      ",    [FINDING_NOTE] = "note    ",
        [FINDING_PROBLEM] = "PROBLEM ", [FINDING_DETAIL] = "        ",
        [FINDING_FIX] = "        -> ",
    };
    char line[LINE_SIZE], safe[LINE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    printf("  %s%s\n", tags[kind], span_printable(span_of(line), safe, sizeof(safe)));
    problems += kind == FINDING_PROBLEM;
}

unsigned finding_problems(void)
{
    return problems;
}
