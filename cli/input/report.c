#include "cli/input/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

void progress_show(const char *verb, uint64_t done, uint64_t total)
{
    static bool shown;
    const char *terminal = getenv("TERM");
    if ((!verb && !shown) || !isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;

    fputs(ERASE_LINE, stderr);
    shown = verb;
    if (verb)
        fprintf(stderr, "vkrmv: %s: %s events", verb, show_count(done).text);
    if (total)
        fprintf(stderr, " (%.0f%%)", 100 * (double)done / (double)total);
}

static void unload(void *input)
{
    input_unload(input);
}

void input_open_report(struct report *report, struct input *input,
                       const struct symbol_options *symbols)
{
    struct error error;
    const bool loaded = !input_load(input, &error);
    report_open(report, input->path, input->capture,
                &(struct analysis_options){symbols, progress_show, input->name,
                                           loaded ? unload : NULL, input});
    if (!loaded)
        report->analysis.error = error;
}

void add_unreadable_inputs(struct html *html, const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->unreadable_count; i++)
        html_add_absence(html, inputs->unreadable[i].path, inputs->unreadable[i].path,
                         inputs->unreadable[i].reason, STATUS_NO_VERDICT);
}
