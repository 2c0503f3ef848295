/* Making ready the place that the command's captures go to. */
#pragma once

#include "cli/run/log.h"
#include "settings/settings.h"

/* Returns false, after saying why, if the output names a file that no capture may replace. */
bool destination_check(const struct settings *settings, const char *command);

/* Makes the folders of the output and the trigger file, keeps other runs from replacing this one's
 * captures, and has Steam's container share the files by which the layer and `run` reach each
 * other. */
void destination_prepare(const struct settings *settings, const struct run_log *log);
