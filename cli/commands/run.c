/* vkrmv run: captures a command and its children, finishes what they leave, and judges it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "cli/commands/commands.h"
#include "cli/options/symbols.h"
#include "cli/run/child.h"
#include "cli/run/collect.h"
#include "cli/run/destination.h"
#include "cli/run/environment.h"
#include "cli/run/simulation.h"
#include "cli/tracing/reader.h"

/* For a run in which no process began a journal. */
static char *why_nothing(const struct run_log *log, const struct settings *settings,
                         const char *command, const struct child_result *child)
{
    const struct run_entry *skipped = run_log_find(log, TRACE_RUN_SKIPPED, 0);
    const char *hint = child->left_some ? " (some are still running: see --wait)" : "";
    for (size_t i = 0; i < log->count; i++) {
        const struct run_entry *entry = &log->entries[i];
        if (entry->kind == TRACE_RUN_LOADED && !run_log_find(log, TRACE_RUN_SKIPPED, entry->pid))
            return new_text("nothing was captured: %s loaded the layer, but no process created a "
                            "Vulkan device%s",
                            entry->text, hint);
    }
    if (skipped)
        return new_text("nothing was captured: %s used Vulkan, but does not match the process "
                        "setting '%s'",
                        skipped->text, settings->process);
    return new_text("nothing was captured: the layer never loaded. Neither %s nor its children "
                    "created a Vulkan instance%s, or the loader did not find the layer: try "
                    "'vkrmv doctor'",
                    command, hint);
}

static int judge(struct run_log *log, const struct page_log *pages, const struct settings *settings,
                 struct gate *gate)
{
    struct inputs inputs = {0};
    bool whole = collect_captures(log, pages, settings->capture_at_exit, gate, &inputs);
    int status = STATUS_OK;
    inputs_name(&inputs);
    if (inputs.count)
        status = gate_judge(gate, &inputs);
    else if (whole)
        say("nothing was written: no trigger fired, and capture_at_exit is false");
    for (size_t i = 0; i < inputs.count; i++)
        whole = whole && !inputs.at[i].capture->extent.loss;
    inputs_close(&inputs);
    return whole ? status : STATUS_NO_VERDICT;
}

static int supervise(const struct child_options *options, const struct settings *settings,
                     struct gate *gate, const struct arguments *arguments)
{
    const bool allow_no_vulkan = argument(arguments, "allow-no-vulkan");
    const bool page_tables = argument(arguments, "page-tables");
    struct page_reader *reader = NULL;
    struct run_log log;
    if (!run_log_create(&log))
        return gate_refuse(gate, "the command was not started");
    if (page_tables && !(reader = page_reader_start())) {
        unlink(log.path);
        run_log_free(&log);
        return gate_refuse(gate, "the command was not started");
    }
    destination_prepare(settings, &log);
    const struct phrase shown = child_command_name(options);
    const char *command = shown.text;
    const struct child_result child = child_run(options, &log);
    const struct page_log pages = reader ? page_reader_stop(&reader) : (struct page_log){0};
    const int unread = -run_log_read(&log);
    unlink(log.path);
    if (child.signal)
        say("%s was ended by signal %d (%s)", command, child.signal, strsignal(child.signal));

    char *why = NULL;
    const bool began = run_log_find(&log, TRACE_RUN_JOURNAL, 0) ||
                       run_log_find(&log, TRACE_RUN_FAILED, 0) ||
                       run_log_find(&log, TRACE_RUN_UNLOGGED, 0);
    if (child.start_error)
        why = new_text("cannot run %s: %s", command, strerror(child.start_error));
    else if (unread)
        why = new_text("cannot tell what was captured: %s: %s", log.path, strerror(unread));
    else if (!began &&
             (!allow_no_vulkan || child.left_some || run_log_find(&log, TRACE_RUN_SKIPPED, 0)))
        why = why_nothing(&log, settings, command, &child);
    const int status = why     ? gate_refuse(gate, why)
                       : began ? judge(&log, page_tables ? &pages : NULL, settings, gate)
                               : gate_skip(gate, "no process was seen to create a Vulkan device, "
                                                 "which --allow-no-vulkan allows");
    free(why);
    free(pages.updates);
    free(pages.gaps);
    run_log_free(&log);
    return child.status ? child.status : status;
}

static int run(const struct arguments *arguments)
{
    static struct settings settings;
    const int wait = argument_choice(arguments, "wait");
    struct gate *gate = wait < 0 ? NULL : gate_open(arguments, NULL);
    if (!gate)
        return STATUS_NO_VERDICT;

    int status;
    if (!environment_prepare(arguments, &settings) || !simulation_prepare(arguments, &settings) ||
        !destination_check(&settings, arguments->operands[0]))
        status = gate_has_limits(gate) ? gate_refuse(gate, "the command was not started")
                                       : STATUS_NO_VERDICT;
    else if (gate_has_limits(gate) && !settings.capture_at_exit)
        status = gate_refuse(gate, "limits judge the whole run, which capture_at_exit=false does "
                                   "not keep; use 'vkrmv check' on what the triggers write");
    else
        status =
            supervise(&(struct child_options){arguments->operands, wait, settings.trigger_signal,
                                              gate_symbol_options(gate)},
                      &settings, gate, arguments);
    gate_close(&gate);
    return status;
}

static const struct command_option options[] = {
    {"wait", 0, "recording|all|none",
     "Which of the processes that outlive COMMAND to wait for (default: recording)"},
    {"allow-no-vulkan", 0, NULL, "Succeed if COMMAND creates no Vulkan device"},
    {"simulate", 0, "GPU", "Run on a simulated AMD GPU, such as steam-deck or rx-7600"},
    {"vram", 0, "SIZE", "Give the simulated GPU that much VRAM"},
    {"page-tables", 0, NULL, "Measure where memory is, from amdgpu's page tables (needs ftrace)"},
    {"d3d-names", 0, NULL, "Have DXVK and vkd3d-proton pass on debug names (can break games)"},
    {0},
};

static void prepare(void)
{
    setting_options_prepare();
    limit_options_prepare();
}

const struct command run_command = {
    .name = "run",
    .operands = "[--] COMMAND [ARGUMENT]...",
    .summary = "Record a command and its children, and check any limits",
    .details = "COMMAND keeps the terminal and gets the signals sent to vkrmv. However its\n"
               "processes end, their captures are finished and summarised on stderr.\n"
               "\n"
               "A trigger writes an extra capture of the run so far. In the output's name, %e\n"
               "is the program, %t the time, %p the pid and %l the label.\n"
               "\n"
               "The exit status is COMMAND's if that is not 0 (128 + the signal if it was\n"
               "killed). Otherwise it is 1 if a limit was exceeded, and 2 if nothing was\n"
               "captured or a capture is incomplete.",
    .min_operands = 1,
    .takes_command = true,
    .options = {setting_option_table, options, limit_option_table, symbol_option_table},
    .prepare = prepare,
    .run = run,
};
