/* vkrmv report: explains each capture, or sums up many. */
#include <stdlib.h>

#include "base/program/memory.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/gate/gate.h"
#include "cli/input/report.h"
#include "cli/options/symbols.h"
#include "cli/options/view.h"
#include "output/html/html.h"
#include "output/json/json.h"
#include "output/text/page.h"

static const struct command_option options[] = {
    {"at", 0, "MOMENT", "peak (default), end, a time, frame:N, failure:N or a snapshot's name"},
    {"group-by", 'g', "name|site|kind|format|heap", "Sum what is live by that; may be repeated"},
    {"summary", 0, NULL, "One row for each of many captures"},
    {"order", 0, "worst|given",
     "Of those rows (default: given for one program's series, else worst)"},
    VIEW_FORMAT_OPTION("text|json|markdown|html|csv"),
    VIEW_OUTPUT_OPTION,
    VIEW_TOP_OPTION,
    {0},
};

static bool parse_groupings(const struct arguments *arguments, unsigned *groupings)
{
    for (size_t i = 0; i < arguments->option_count; i++) {
        struct arguments one = {arguments->command, &arguments->options[i], 1};
        if (!argument(&one, "group-by"))
            continue;
        int by = argument_choice(&one, "group-by");
        if (by < 0)
            return false;
        *groupings |= 1u << by;
    }
    return true;
}

static bool write_report(const struct report *reports, size_t count, const struct html *html,
                         const struct view_options *view, unsigned groupings)
{
    struct output output;
    if (!output_open(&output, view->path))
        return false;

    if (view->format == VIEW_JSON) {
        json_write_report(output.stream, reports, count, view->top);
    } else if (view->format == VIEW_HTML) {
        html_write(html, output.stream);
    } else {
        struct page page = page_open(output.stream, view->format == VIEW_MARKDOWN);
        page_hold(&page);
        for (size_t i = 0; i < count; i++) {
            struct document document = {0};
            report_document(&reports[i], &(struct report_options){view->top, groupings}, &document);
            page_flush(&page, &document);
        }
        page_release(&page, view->fit);
    }
    return output_finish(&output);
}

static int report_inputs(const struct inputs *inputs, const char *moment,
                         const struct view_options *view, unsigned groupings)
{
    struct report *reports = new_array(inputs->count, sizeof *reports);
    struct html *html = view->format == VIEW_HTML ? html_open("report", inputs->count) : NULL;
    bool fine = true;
    for (size_t i = 0; fine && i < inputs->count; i++) {
        input_open_report(&reports[i], &inputs->at[i], &view->symbols);
        fine = html ? !html_add_report(html, &reports[i], moment)
                    : !report_read_at(&reports[i], moment) && !report_explain(&reports[i]);
        if (!fine)
            input_error(&inputs->at[i], &reports[i].analysis.error);
    }
    fine = fine && write_report(reports, inputs->count, html, view, groupings);
    html_close(html);

    for (size_t i = 0; i < inputs->count; i++)
        report_close(&reports[i]);
    free(reports);
    return fine && !inputs_damaged(inputs) ? STATUS_OK : STATUS_NO_VERDICT;
}

static int run_report(const struct arguments *arguments)
{
    const char *at = argument(arguments, "at");
    struct view_options view;
    struct inputs inputs;
    unsigned groupings = 0;
    int status = STATUS_NO_VERDICT;

    if (argument(arguments, "summary"))
        return report_summarise(arguments);
    if (arguments->operand_count > 1)
        return usage_error(arguments->command,
                           "unexpected argument '%s'; several captures need --summary",
                           arguments->operands[1]);
    const int format = argument_choice(arguments, "format");
    if (format < 0)
        return STATUS_NO_VERDICT;
    if (argument(arguments, "order") || format == VIEW_CSV)
        return usage_error(arguments->command, "--order and --format csv need --summary");

    if (view_options_parse(&view, arguments, VIEW_HTML) &&
        symbol_options_parse(&view.symbols, arguments) && parse_groupings(arguments, &groupings) &&
        inputs_open(&inputs, arguments->operands[0])) {
        status =
            at && inputs.moment
                ? usage_error(arguments->command, "give the moment after @ or with --at, not both")
                : report_inputs(&inputs, at ? at : inputs.moment, &view, groupings);
        inputs_close(&inputs);
    }
    symbol_options_free(&view.symbols);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "CAPTURE[@MOMENT]...",
    .summary = "Explain a capture: peak, leaks, growth and largest resources",
    .details = "CAPTURE is an .rmv file from any producer, a journal, or a folder of them.\n"
               "Leaks and growth cover the whole run. Resources, heaps, groups and allocations\n"
               "are shown at one moment: the peak, unless another is named.\n"
               "\n"
               "--summary takes several, and lists a test suite worst first, or one program\n"
               "over many commits in order. Only it can write CSV.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {options, symbol_option_table},
    .run = run_report,
};
