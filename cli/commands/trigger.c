/* vkrmv trigger: has a running program write its capture so far, or only mark the moment. */
#include <stdlib.h>
#include <string.h>

#include "base/program/message.h"
#include "cli/commands/commands.h"
#include "cli/input/process.h"
#include "trace/journal/journal.h"

static int write_file(const struct process_journal *journal, const char *name)
{
    struct error error;
    char *path = process_journal_trigger(journal, name, &error);
    if (!path)
        return say_error("process %d: %s", journal->pid, error.message);
    print_path(path);
    free(path);
    return STATUS_OK;
}

static int mark(const struct process_journal *journal, const char *name)
{
    struct error error;
    char *given = process_journal_mark(journal, name, &error);
    if (!given)
        return say_error("process %d: %s", journal->pid, error.message);
    say("marked \"%s\" in process %d (%s)", given, journal->pid, journal->path);
    free(given);
    return STATUS_OK;
}

static int run(const struct arguments *arguments)
{
    const char *name = argument(arguments, "name");
    if (name && arguments->operands[1])
        return usage_error(arguments->command, "give NAME or --name, not both");
    if (!name)
        name = arguments->operands[1];
    if (name && strlen(name) >= TRACE_REQUEST_NAME_SIZE)
        return usage_error(arguments->command, "NAME may have %d bytes at most",
                           TRACE_REQUEST_NAME_SIZE - 1);

    struct process_journals journals;
    if (!process_journals_open(&journals, arguments->operands[0]))
        return STATUS_NO_VERDICT;
    int status = STATUS_OK;
    for (size_t i = 0; i < journals.count; i++) {
        const int result = argument(arguments, "mark") ? mark(&journals.at[i], name)
                                                       : write_file(&journals.at[i], name);
        if (result != STATUS_OK)
            status = result;
    }
    process_journals_close(&journals);
    return status;
}

static const struct command_option options[] = {
    {"mark", 0, NULL, "Only take the snapshot, and write no file"},
    {"name", 0, "NAME", "The snapshot's name, in place of the operand"},
    {0},
};

const struct command trigger_command = {
    .name = "trigger",
    .operands = "PID [NAME]",
    .summary = "Make a running program write its capture so far",
    .details = "Waits until the file is written and prints its path, one for each GPU. Recording\n"
               "goes on, and the moment is a snapshot called NAME in this and every later file.\n"
               "PID may also be that of a launcher or of 'vkrmv run'.\n"
               "\n"
               "With --mark, the snapshot goes into the running capture, and no file is written.",
    .min_operands = 1,
    .max_operands = 2,
    .options = {options},
    .run = run,
};
