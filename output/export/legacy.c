/* An .rmv file in the container that Radeon Memory Visualizer read before 1.6. */
#include "analysis/symbols/rewrite.h"
#include "output/export/export.h"

int export_legacy(struct export_job *job)
{
    return symbols_write_rmv(job->capture, job->path, true, job->symbol_options,
                             &job->analysis->error);
}
