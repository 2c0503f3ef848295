/* Running the command as if `vkrmv run` were not there: it shares our terminal and process group,
 * inherits our signal dispositions, and gets the signals that are sent to us. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "base/text/phrase.h"
#include "cli/run/log.h"

/* Which of the processes that outlive the command to wait for; as --wait lists them. */
enum child_wait {
    CHILD_WAIT_RECORDING,
    CHILD_WAIT_ALL,
    CHILD_WAIT_NONE,
};

struct child_options {
    char **command;
    enum child_wait wait;
    int trigger_signal; /* Goes to the processes that record, since it would kill a launcher. */
    const struct symbol_options *symbols; /* For the captures that are finished meanwhile. */
};

struct child_result {
    int status;      /* As a shell gives it: 128 + the signal, or 126 or 127 if it did not start. */
    int signal;      /* That ended it, or 0. */
    int start_error; /* An errno value, or 0. */
    bool left_some;  /* Descendants are still running. */
};

/* Returns when there is nothing more to wait for. From then on, the first signal that would end
 * this process only draws a message, so that it can finish the captures. */
struct child_result child_run(const struct child_options *options, struct run_log *log);

/* The program, for messages. A whole command line or a VARIABLE=VALUE that was given in its place
 * by mistake is cut short, as it may hold a secret. */
struct phrase child_command_name(const struct child_options *options);
