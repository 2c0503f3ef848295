/* vkrmv export: hands a capture to another tool. */
#include "output/export/export.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/program/message.h"
#include "base/program/output.h"
#include "base/text/units.h"
#include "cli/commands/commands.h"
#include "cli/input/input.h"
#include "cli/input/report.h"
#include "cli/options/symbols.h"

static const struct export_format {
    const char *name;
    int (*write)(struct export_job *job);
    unsigned traits;
    const char *when_folded;
} formats[] = {
#define X(identifier, name, traits, folded) {name, export_##identifier, traits, folded},
    EXPORT_FORMATS(X)
#undef X
};

#define X(identifier, name, traits, folded) "|" name
static const char format_choices[] = EXPORT_FORMATS(X);
#undef X

static const struct command_option options[] = {
    {"to", 0, format_choices + 1, "The format to write"},
    {"output", 'o', "PATH", "A file, or a new or empty folder for ctf; csv defaults to stdout",
     .writes = WRITES_RESULT},
    {"at", 0, "MOMENT", "For pprof and csv: show what was in use then, not at the end"},
    {0},
};

static void say_what_is_missing(const struct export_job *job, const struct export_format *format)
{
    const struct trace_capture *capture = job->capture;

    if (analysis_is_foreign(job->analysis))
        say("another tool wrote this capture: it has no stacks or thread names, and the sizes "
            "of its allocations are whole pages");
    else if (!analysis_has_stacks(job->analysis) && !capture->info.process.stacks)
        say("the capture has no stacks; record with `vkrmv run` or VKRMV_STACKS=true to get them");
    if (capture->extent.first_position && format->when_folded && !job->moment)
        say("the first %s events were folded (see max_history): %s",
            show_count(capture->extent.first_position).text, format->when_folded);
    if (capture->extent.loss != TRACE_LOSS_NONE)
        say_warning("the capture stops before the program did: %s",
                    trace_loss_explanation(capture->extent.loss));
}

/* perf.data's offsets count from the start of the file. */
static bool can_rewind(FILE *stream)
{
    return lseek(fileno(stream), 0, SEEK_CUR) == 0 && !(fcntl(fileno(stream), F_GETFL) & O_APPEND);
}

static int write_stream(struct export_job *job, const struct export_format *format)
{
    struct output output;

    if (!output_open(&output, job->path))
        return STATUS_NO_VERDICT;
    job->stream = output.stream;
    if (!(format->traits & EXPORT_TEXT) && isatty(fileno(output.stream)))
        say_error("%s is a binary format; give -o a file", format->name);
    else if ((format->traits & EXPORT_SEEKS) && !can_rewind(output.stream))
        say_error("%s cannot be written to a pipe or a device, or appended; give -o a file",
                  format->name);
    else if (format->write(job) < 0)
        say_error("%s", job->analysis->error.message);
    else
        return output_finish(&output) ? STATUS_OK : STATUS_NO_VERDICT;
    output_abandon(&output);
    return STATUS_NO_VERDICT;
}

static int write_output(struct export_job *job, const struct export_format *format)
{
    int status = STATUS_OK;

    export_place_modules(job);
    if (!(format->traits & EXPORT_OWN_PATH))
        status = write_stream(job, format);
    else if (format->write(job) < 0)
        status = say_error("%s", job->analysis->error.message);
    if (status == STATUS_OK)
        say_what_is_missing(job, format);
    free(job->modules);
    return status;
}

static int export_input(struct export_job job, const struct export_format *format,
                        struct input *input, const char *at)
{
    if (at && !(format->traits & EXPORT_MOMENT))
        return usage_error(&export_command, "%s holds the whole run, not one moment", format->name);

    struct error error;
    if (input_load(input, &error))
        return input_error(input, &error);

    struct analysis analysis;
    const bool to_stdout = output_means_stdout(job.path);
    analysis_open(&analysis, input->path, input->capture,
                  &(struct analysis_options){job.symbol_options, to_stdout ? NULL : progress_show});
    if (at) /* The steady state is found in the model. */
        analysis_follow_model(&analysis);
    const bool read = !analysis_read(&analysis) && !(at && analysis_find_moment(&analysis, at));
    job.analysis = &analysis;
    job.capture = input->capture;
    job.end = analysis.ledger;
    job.moment = at ? &analysis.moment : NULL;
    const int status = read ? write_output(&job, format) : input_error(input, &analysis.error);
    analysis_close(&analysis);
    input_unload(input);
    return status;
}

static int run_export(const struct arguments *arguments)
{
    const char *path = argument(arguments, "output"), *at = argument(arguments, "at");
    int choice = argument_choice(arguments, "to");

    if (choice < 0)
        return STATUS_NO_VERDICT;
    if (!argument(arguments, "to"))
        return usage_error(&export_command, "give a format with --to %s", format_choices + 1);

    const struct export_format *format = &formats[choice];
    if (!path && (format->traits & EXPORT_TEXT))
        path = "-";
    if (!path || !path[0] || ((format->traits & EXPORT_OWN_PATH) && output_means_stdout(path)))
        return usage_error(&export_command, "give a path for the %s output with -o", format->name);

    struct symbol_options symbol_options = {0};
    struct export_job job = {.path = path, .symbol_options = &symbol_options};
    struct inputs inputs;
    int status = STATUS_NO_VERDICT;

    if (symbol_options_parse(&symbol_options, arguments) &&
        inputs_open_one(&inputs, arguments->operands[0])) {
        if (at && inputs.moment)
            usage_error(&export_command, "give the moment with --at or after '@', not both");
        else
            status = export_input(job, format, &inputs.at[0], at ? at : inputs.moment);
        if (inputs_damaged(&inputs))
            status = STATUS_NO_VERDICT;
        inputs_close(&inputs);
    }
    symbol_options_free(&symbol_options);
    return status;
}

const struct command export_command = {
    .name = "export",
    .operands = "CAPTURE",
    .summary = "Convert a capture for another tool",
    .details = "  ctf         babeltrace2 and Trace Compass: every event, in a stream per thread\n"
               "  perf        perf report and perf script: bytes by call chain\n"
               "  tracy       Tracy: memory pools, plots, frames and messages\n"
               "  pprof       pprof: allocated, in-use and peak space\n"
               "  csv         a row for each object\n"
               "  rmv         Radeon Memory Visualizer, with sites and the longest timeline\n"
               "  rmv-legacy  the same, for a version before 1.6",
    .min_operands = 1,
    .max_operands = 1,
    .options = {options, symbol_option_table},
    .run = run_export,
};
