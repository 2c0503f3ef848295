/* `run --simulate`: the system's RADV over the node of simulator/, in place of any real GPU. */
#pragma once

#include "cli/options/command.h"
#include "settings/settings.h"

/* If the arguments ask for a simulated GPU, sets up this process's environment for it and tries it
 * in a process of its own. Returns false after saying why it cannot be had. */
bool simulation_prepare(const struct arguments *arguments, const struct settings *settings);
