#include "output/export/export.h"

int export_legacy(struct export_job *job)
{
    return symbols_write_legacy_rmv(job->capture, job->path, job->symbol_options,
                                    &job->analysis->error);
}
