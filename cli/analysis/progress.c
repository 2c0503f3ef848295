#include "cli/analysis/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/util/units.h"

#define ERASE_LINE "\r\033[K"

void progress_show(struct progress *progress, uint64_t position)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    uint64_t done = position - progress->first;
    fprintf(stderr, ERASE_LINE "vkrmv: %s: %s events", progress->verb, show_count(done).text);
    if (progress->last >= position)
        fprintf(stderr, " (%.0f%%)",
                100 * (double)done / (double)(progress->last - progress->first));
    progress->shown = true;
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
