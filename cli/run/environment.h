/* The environment in which `run` starts its command. */
#pragma once

#include "cli/options/command.h"
#include "settings/settings.h"

/* A flag for each setting, once setting_options_prepare() has been called. */
extern struct command_option setting_option_table[SETTING_COUNT + 1];
void setting_options_prepare(void);

/* Switches the layer on in this process's environment, with the settings that were given as flags,
 * and gives all the settings that will apply. Returns false after saying why. */
bool environment_prepare(const struct arguments *arguments, struct settings *settings);
