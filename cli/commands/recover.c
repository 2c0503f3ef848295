/* vkrmv recover: turns the journals that crashes left into .rmv files. */
#include "cli/recover/recover.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/options/symbols.h"
#include "trace/run_log.h"

static int run(const struct arguments *arguments)
{
    struct symbol_options symbols = {0};
    const struct recovery recovery = {.output = argument(arguments, "output"),
                                      .keep = argument(arguments, "keep") != NULL,
                                      .run_logs = getenv(TRACE_RUN_LOG_VARIABLE),
                                      .symbols = &symbols};
    int status = STATUS_NO_VERDICT;
    const bool remove_orphans = argument(arguments, "remove-orphans") != NULL;
    if (remove_orphans && recovery.keep)
        usage_error(arguments->command,
                    "a kept journal needs its queue, so leave --remove-orphans out");
    else if (recovery.output && (!*recovery.output || output_means_stdout(recovery.output)))
        usage_error(arguments->command, "--output needs the name of a file or a folder");
    else if (symbol_options_parse(&symbols, arguments))
        status = recover_operand(arguments->operands[0], &recovery);
    if (status == STATUS_OK) /* Or else a journal that is left may be the one that was moved. */
        recover_orphans(remove_orphans);
    symbol_options_free(&symbols);
    return status;
}

static const struct command_option options[] = {
    {"output", 'o', "PATH", "Write to this file or folder, not beside the journal"},
    {"keep", 0, NULL, "Do not delete the journal"},
    {"remove-orphans", 0, NULL, "Then delete the queues in /dev/shm whose journals are gone"},
    {0},
};

const struct command recover_command = {
    .name = "recover",
    .operands = "CAPTURE",
    .summary = "Turn the journal that a crash left into an .rmv file",
    .details = "CAPTURE is a journal, or a folder of them. Each file's path is printed. Another\n"
               "capture is never overwritten, and a journal is deleted only once all of it has\n"
               "been converted. The exit status is 2 if a capture is incomplete.",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options, symbol_option_table},
    .run = run,
};
