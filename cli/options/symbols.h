/* The options that say how stacks are read. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "cli/options/command.h"

/* --allocator, --no-default-allocators, --site-depth, --symbol-folder and --debuginfod. */
extern const struct command_option symbol_option_table[];

/* Adds what was given from that table to `options`. Returns false after saying why. */
bool symbol_options_parse(struct symbol_options *options, const struct arguments *arguments);

void symbol_options_free(struct symbol_options *options);
