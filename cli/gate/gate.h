/* Judging captures against limits: what `check` does, and `run` after its command. */
#pragma once

#include "analysis/gate/summary.h"
#include "cli/input/input.h"
#include "cli/options/view.h"

/* --max-peak and the other limits, --tolerance, --budget, --baseline and so on, once
 * limit_options_prepare() has been called. */
extern struct command_option limit_option_table[];
void limit_options_prepare(void);

#define GATE_NO_LIMITS                                                                        \
    "no limits were given, so nothing would be checked; add --budget FILE or a flag such as " \
    "--max-peak"

struct gate;

/* Reads the options of that table, the budget file, and the options of symbol_option_table if the
 * command has them. Returns NULL after saying why. `view` says where `check` writes; with NULL the
 * gate writes text to stderr, and sums up each capture too. Both must outlive the gate. */
struct gate *gate_open(const struct arguments *arguments, const struct view_options *view);

/* Accepts NULL. If a refusal is all that came of it, JSON and Markdown are written with that. */
void gate_close(struct gate **gate);

bool gate_has_limits(const struct gate *gate);

/* Those of the command line and of the budget together. */
const struct symbol_options *gate_symbol_options(const struct gate *gate);

/* Writes the verdict of one capture; or of several, a table, the failures and the list of those.
 * Writes the JUnit file if one was asked for. Returns the exit status: without limits, STATUS_OK
 * unless a capture cannot be read. */
int gate_judge(struct gate *gate, const struct inputs *inputs);

/* For when there is nothing to judge and that is allowed: says `why`, and has JUnit skip the run.
 * Returns the exit status. */
int gate_skip(struct gate *gate, const char *why);

/* For when there is nothing to judge, or something is missing from what will be: says `why` as an
 * error, and puts it in the JUnit file, so that an older file cannot pass for this run's. Returns
 * STATUS_NO_VERDICT, as does any gate_judge() after it. */
int gate_refuse(struct gate *gate, const char *why);

/* For `check --update`: has the gate's budget, which is at `path`, accept the captures. Returns
 * the exit status. */
int gate_update(struct gate *gate, const struct inputs *inputs, const char *path);
