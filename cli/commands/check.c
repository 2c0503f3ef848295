/* vkrmv check: judges captures against limits, or writes a first budget. */
#include "cli/gate/gate.h"

#include <string.h>

#include "base/program/message.h"
#include "cli/commands/commands.h"
#include "cli/gate/starter.h"
#include "cli/options/symbols.h"

static const struct command_option options[] = {
    {"init", 0, NULL, "Write a budget that these runs pass, to --budget FILE or to stdout"},
    {"update", 0, NULL, "Change the values in --budget FILE so that these runs pass"},
    VIEW_FORMAT_OPTION("text|json|markdown"),
    VIEW_OUTPUT_OPTION,
    {0},
};

#define WHOLE_RUN "limits apply to the whole run, so leave the @MOMENT out"
#define OUTDATED "the capture is not of the latest run; name that run's journal, or the folder"

/* `verb` is "init" or "update". Returns -1 if no other option asks for a verdict. */
static int refuse_checking(const struct arguments *arguments, const char *verb)
{
    for (const struct command_option *option = limit_option_table; option->name; option++) {
        if (strcmp(option->name, "budget") != 0 && argument(arguments, option->name))
            return usage_error(arguments->command, "--%s checks nothing, so --%s would be ignored",
                               verb, option->name);
    }
    if (argument_count(arguments, "budget") > 1)
        return usage_error(arguments->command, "--%s writes one budget, so give --budget once",
                           verb);
    if (argument(arguments, "format") || argument(arguments, "output"))
        return usage_error(arguments->command, "--%s writes only a budget, to --budget FILE", verb);
    return -1;
}

static bool open_runs(struct inputs *inputs, const struct arguments *arguments)
{
    if (!inputs_open_all(inputs, arguments->operands))
        return false;
    if (!inputs->moment && !inputs->outdated)
        return true;
    if (inputs->moment)
        usage_error(arguments->command, WHOLE_RUN);
    else
        say_error("no budget can be made: " OUTDATED);
    inputs_close(inputs);
    return false;
}

static int run_init(const struct arguments *arguments)
{
    struct symbol_options symbols = {0};
    struct inputs inputs;
    int status = refuse_checking(arguments, "init");
    if (status >= 0)
        return status;
    status = STATUS_NO_VERDICT;
    if (symbol_options_parse(&symbols, arguments) && open_runs(&inputs, arguments)) {
        status = starter_write(&inputs, &symbols, argument(arguments, "budget"));
        inputs_close(&inputs);
    }
    symbol_options_free(&symbols);
    return status;
}

static int run_update(const struct arguments *arguments)
{
    struct inputs inputs;
    int status = refuse_checking(arguments, "update");
    if (status >= 0)
        return status;
    if (argument(arguments, "init") || !argument(arguments, "budget"))
        return usage_error(arguments->command, "--update needs --budget FILE, and no --init");
    status = STATUS_NO_VERDICT;
    struct gate *gate = gate_open(arguments, NULL);
    if (gate && open_runs(&inputs, arguments)) {
        status = gate_update(gate, &inputs, argument(arguments, "budget"));
        inputs_close(&inputs);
    }
    gate_close(&gate);
    return status;
}

static int judge(struct gate *gate, char *const *operands)
{
    struct inputs inputs;
    if (!gate_has_limits(gate))
        return gate_refuse(gate, GATE_NO_LIMITS ". --init writes a budget");
    if (!inputs_open_all(&inputs, operands))
        return gate_refuse(gate, "no verdict: there is no capture that can be read");

    const int status = inputs.moment     ? gate_refuse(gate, WHOLE_RUN)
                       : inputs.outdated ? gate_refuse(gate, "no verdict: " OUTDATED)
                                         : gate_judge(gate, &inputs);
    inputs_close(&inputs);
    return status;
}

static int run_check(const struct arguments *arguments)
{
    if (argument(arguments, "update"))
        return run_update(arguments);
    if (argument(arguments, "init"))
        return run_init(arguments);
    struct view_options view;
    struct gate *gate =
        view_options_parse(&view, arguments, VIEW_MARKDOWN) ? gate_open(arguments, &view) : NULL;
    const int status = gate ? judge(gate, arguments->operands) : STATUS_NO_VERDICT;
    gate_close(&gate);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "CAPTURE...",
    .summary = "Check captures against limits on peak, leaks and growth",
    .details = "CAPTURE is an .rmv file, a program's journal, or a folder of them. The\n"
               "limits apply to each. A SIZE is written like 4096, 512MiB or 1.5GB. A limit\n"
               "such as '0 if known' is passed over where a capture cannot answer it.\n"
               "\n"
               "The exit status is 0 if every limit is met, 1 if one is exceeded, and 2 if\n"
               "there is no verdict: no limits, no capture, an incomplete one, or a limit that\n"
               "the capture cannot answer.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {limit_option_table, options, symbol_option_table},
    .prepare = limit_options_prepare,
    .run = run_check,
};
