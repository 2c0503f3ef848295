/* Which files a capture gets, so that it overwrites no other process, GPU or test, and nothing that
 * is not a capture. The names to choose from are those of settings/output.h. */
#pragma once

#include "layer/process/recorder.h"

/* Sets recorder->output, and creates its empty journal. Returns 0, or -1 with `error` set. */
int naming_claim(struct recorder *recorder, const struct trace_info *info, struct file **journal,
                 struct error *error);

/* The file of the trigger with this number. Returns false if the path is too long. */
bool naming_trigger_path(char path[static PATH_MAX], const struct recorder *recorder,
                         unsigned number);

/* Gives a finished temporary file the name in `path`. If a file there must be kept, changes `path`
 * to a free name and uses that; an interim file is given up instead. Returns 0 or -errno. */
int naming_publish(const struct recorder *recorder, struct file *file, enum trace_ending ended,
                   char path[static PATH_MAX]);

/* Deletes recorder->output if that is still this recorder's interim file. */
void naming_remove_output(const struct recorder *recorder);
