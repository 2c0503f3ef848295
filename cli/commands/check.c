#include "cli/gate/gate.h"

#include <string.h>

#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/options/symbols.h"

static const struct command_option options[] = {
    {"init", 0, NULL, "Write a budget that this run passes, to --budget FILE or to stdout"},
    {0},
};

#define WHOLE_RUN "limits apply to the whole run, so leave the @MOMENT out"
#define OUTDATED "the capture is not of the latest run; name that run's journal, or the folder"

static int run_init(const struct arguments *arguments)
{
    for (const struct command_option *option = limit_option_table; option->name; option++) {
        if (strcmp(option->name, "budget") != 0 && argument(arguments, option->name))
            return usage_error(arguments->command,
                               "--init checks nothing, so --%s would be ignored", option->name);
    }
    struct symbol_options symbols = {0};
    struct inputs inputs;
    int status = STATUS_NO_VERDICT;
    if (symbol_options_parse(&symbols, arguments) && inputs_open(&inputs, arguments->operands[0])) {
        if (inputs.moment)
            usage_error(arguments->command, WHOLE_RUN);
        else if (inputs.outdated)
            say_error("no budget can be made: " OUTDATED);
        else
            status = starter_write(&inputs, &symbols, argument(arguments, "budget"));
        inputs_close(&inputs);
    }
    symbol_options_free(&symbols);
    return status;
}

static int judge(struct gate *gate, const char *operand)
{
    struct inputs inputs;
    struct output output;
    if (!gate_has_limits(gate))
        return gate_refuse(gate, "no limits were given, so nothing would be checked; add --budget "
                                 "FILE or a flag such as --max-peak. --init writes a budget");
    if (!inputs_open(&inputs, operand))
        return gate_refuse(gate, "no verdict: there is no capture that can be read");

    int status = STATUS_NO_VERDICT;
    if (inputs.moment) {
        gate_refuse(gate, WHOLE_RUN);
    } else if (inputs.outdated) {
        gate_refuse(gate, "no verdict: " OUTDATED);
    } else if (output_open(&output, NULL)) {
        status = gate_judge(gate, &inputs, output.stream, false);
        if (!output_finish(&output))
            status = STATUS_NO_VERDICT;
    }
    inputs_close(&inputs);
    return status;
}

static int run_check(const struct arguments *arguments)
{
    if (argument(arguments, "init"))
        return run_init(arguments);
    struct gate *gate = gate_open(arguments);
    int status = gate ? judge(gate, arguments->operands[0]) : STATUS_NO_VERDICT;
    gate_close(&gate);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "CAPTURE",
    .summary = "Judge a capture against limits on peak, leaks and growth",
    .details = "CAPTURE is an .rmv file from any producer, a journal, or a folder of them, where\n"
               "the limits apply to each. A SIZE is written like 4096, 512MiB or 1.5GB.\n"
               "\n"
               "The exit status is 0 if every limit is met, 1 if one is exceeded, and 2 if\n"
               "there is no verdict: no limits, no capture, an incomplete one, or a limit that\n"
               "the capture cannot answer.",
    .min_operands = 1,
    .max_operands = 1,
    .options = {limit_option_table, options, symbol_option_table},
    .prepare = limit_options_prepare,
    .run = run_check,
};
