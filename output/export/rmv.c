/* An .rmv file with symbols and the longest timeline, in the container that Radeon Memory
 * Visualizer reads now or in the one that it read before 1.6. */
#include "analysis/symbols/rewrite.h"
#include "output/export/export.h"

static int write_rmv(struct export_job *job, bool legacy)
{
    return symbols_write_rmv(job->capture, job->path, legacy, job->symbol_options,
                             &job->analysis->error);
}

int export_rmv(struct export_job *job)
{
    return write_rmv(job, false);
}

int export_legacy(struct export_job *job)
{
    return write_rmv(job, true);
}
