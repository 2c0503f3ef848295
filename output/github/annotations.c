#include "output/github/annotations.h"

#include <string.h>

#include "output/text/text.h"

#define BODY_WIDTH 100

/* The runner reads a command up to the end of its line. In a property, ':' and ',' end it too. */
static void write_escaped(FILE *stream, const char *text, bool is_property)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (strchr(is_property ? "%\r\n:," : "%\r\n", *at))
            fprintf(stream, "%%%02X", *at);
        else
            fputc(*at < ' ' || *at == 0x7f ? '?' : *at, stream);
    }
}

static void write_command(FILE *stream, const char *level, const char *budget, unsigned line,
                          const char *title, const char *message)
{
    fprintf(stream, "::%s ", level);
    if (budget) {
        fputs("file=", stream);
        write_escaped(stream, budget, true);
        fprintf(stream, ",line=%u,", line ? line : 1);
    }
    fputs("title=", stream);
    write_escaped(stream, title, true);
    fputs("::", stream);
    write_escaped(stream, message, false);
    fputc('\n', stream);
}

void annotations_write(FILE *stream, const struct verdict *verdict, const char *budget)
{
    const struct analysis *analysis = &verdict->report.analysis;
    const struct phrase name = shortened(*analysis->name ? analysis->name : analysis->path, 100);
    if (verdict->reason)
        write_command(stream, "error", NULL, 0, phrase("GPU memory of %s", name.text).text,
                      verdict->reason);
    for (const struct check *check = verdict->checks; check < verdict->checks + verdict->count;
         check++) {
        if (check->status == STATUS_OK)
            continue;
        char *culprits = page_text_of(&check->culprits, BODY_WIDTH);
        char *message = check->reason ? new_text("No verdict: %s", check->reason)
                                      : new_text("%s\n%s", describe_excess(check).text, culprits);
        write_command(
            stream, "error", check->limit.line ? budget : NULL, check->limit.line,
            phrase("GPU memory of %s: %s", name.text, shortened(check->title, 100).text).text,
            message);
        free(message);
        free(culprits);
    }
}

void annotations_warn(FILE *stream, const char *message, const char *budget)
{
    write_command(stream, "warning", budget, 0, "GPU memory budget", message);
}
