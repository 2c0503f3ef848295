/* vkrmv trigger: has a running program write its capture so far. */
#include <stdlib.h>
#include <string.h>

#include "base/program/message.h"
#include "cli/commands/commands.h"
#include "cli/input/process.h"
#include "trace/journal/journal.h"

static int run(const struct arguments *arguments)
{
    const char *name = arguments->operands[1];
    if (name && strlen(name) >= TRACE_REQUEST_NAME_SIZE)
        return usage_error(arguments->command, "NAME may have %d bytes at most",
                           TRACE_REQUEST_NAME_SIZE - 1);

    struct process_journals journals;
    if (!process_journals_open(&journals, arguments->operands[0]))
        return STATUS_NO_VERDICT;
    int status = STATUS_OK;
    for (size_t i = 0; i < journals.count; i++) {
        struct error error;
        char *path = process_journal_trigger(&journals.at[i], name, &error);
        if (path)
            print_path(path);
        else
            status = say_error("process %d: %s", journals.at[i].pid, error.message);
        free(path);
    }
    process_journals_close(&journals);
    return status;
}

const struct command trigger_command = {
    .name = "trigger",
    .operands = "PID [NAME]",
    .summary = "Make a running program write its capture so far",
    .details = "Waits until the file is written and prints its path, one for each GPU. Recording\n"
               "goes on, and the moment is a snapshot called NAME in this and every later file.\n"
               "PID may also be that of a launcher or of 'vkrmv run'.",
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};
