/* Which files a capture gets, so that no two processes or GPUs overwrite one another. The names to
 * choose from are those of settings/output.h. */
#pragma once

#include "layer/process/recorder.h"

/* Sets recorder->output, and creates its empty journal. Returns 0, or -1 with `error` set. */
int naming_claim(struct recorder *recorder, struct file **journal, struct error *error);

/* The file of the trigger with this number. Returns false if the path is too long. */
bool naming_trigger_path(char path[static PATH_MAX], const struct recorder *recorder,
                         unsigned number);
