/* The list of subcommands. */
#pragma once

#include "cli/options/command.h"

/* Each is defined as NAME_command in NAME.c. */
#define COMMANDS(X) \
    X(run) X(report) X(check) X(diff) X(export) X(watch) X(trigger) X(recover) X(dump) X(doctor)

#define X(name) extern const struct command name##_command;
COMMANDS(X)
#undef X
