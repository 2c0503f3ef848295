/* Judging captures against limits: what `check` does, and `run` after its command. */
#pragma once

#include "cli/input/input.h"
#include "cli/options/symbols.h"

/* --max-peak and the other limits, --tolerance, --budget and --junit, once limit_options_prepare()
 * has been called. */
extern struct command_option limit_option_table[];
void limit_options_prepare(void);

struct gate;

/* Reads the options of that table, the budget file, and the options of symbol_option_table if the
 * command has them. Returns NULL after saying why. `arguments` must outlive the gate. */
struct gate *gate_open(const struct arguments *arguments);

/* Accepts NULL. */
void gate_close(struct gate **gate);

bool gate_has_limits(const struct gate *gate);

/* Those of the command line and of the budget together. */
const struct symbol_options *gate_symbol_options(const struct gate *gate);

/* For each capture prints a summary of a few lines if `summarise`, and then its verdict if there
 * are limits. Writes the JUnit file if one was asked for. Returns the exit status: without limits,
 * STATUS_OK unless a capture cannot be read. */
int gate_judge(struct gate *gate, const struct inputs *inputs, FILE *stream, bool summarise);

/* For when there is nothing to judge, or something is missing from what will be: says `why` as an
 * error, and puts it in the JUnit file, so that an older file cannot pass for this run's. Returns
 * STATUS_NO_VERDICT, as does any gate_judge() after it. */
int gate_refuse(struct gate *gate, const char *why);

/* For `check --init`: writes a budget that the captures pass to `path`, which must not exist, or to
 * stdout if that is NULL. Returns the exit status. */
int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path);
