/* vkrmv report: explains each capture, or sums up many. */
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/gate/summarise.h"
#include "cli/input/report.h"
#include "cli/options/symbols.h"
#include "cli/options/view.h"
#include "output/html/html.h"
#include "output/json/json.h"
#include "output/text/text.h"

static const struct command_option options[] = {
    {"full", 0, NULL, "Every section, and not just one screen; --top implies it"},
    {"section", 0, "NAME", "Only that section, such as savings or leaks; may be repeated"},
    {"tree", 0, "KEY,...",
     "Divide memory by these keys: category, name, site, source, heap, format (default: "
     "category,name)"},
    {"at", 0, "MOMENT", "peak, steady, end, a time, frame:N, failure:N or a snapshot's name"},
    {"group-by", 'g', "name|site|kind|format|heap",
     "Show only the sums of live objects by this key; may be repeated"},
    {"summary", 0, NULL, "One row for each of many captures"},
    {"order", 0, "worst|given",
     "The order of a summary (default: given for runs of one program, else worst)"},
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

/* What a report is to hold. */
struct contents {
    struct report_options options;
    uint64_t sections; /* A bit for each place. With none, it is the first screen. */
};

static bool add_section(const struct arguments *arguments, const char *name, uint64_t *sections)
{
    struct phrase names = {""};
    for (size_t place = 0; section_at(place); place++) {
        if (strcmp(section_at(place)->name, name) == 0) {
            *sections |= UINT64_C(1) << place;
            return true;
        }
        phrase_append(&names, section_at(place)->name);
    }
    usage_error(arguments->command, "there is no section \"%s\"; there are %s", name, names.text);
    return false;
}

static bool parse_contents(struct contents *contents, const struct arguments *arguments,
                           const struct view_options *view)
{
    const char *tree = argument(arguments, "tree");
    *contents = (struct contents){{view->top}};
    if (argument(arguments, "section") &&
        (view->format == VIEW_JSON || view->format == VIEW_HTML)) {
        usage_error(arguments->command,
                    "--section is for text and Markdown; JSON and the page have every section");
        return false;
    }
    if (!parse_groupings(arguments, &contents->options.groupings))
        return false;
    if (tree && !breakdown_keys_parse(&contents->options.tree, tree)) {
        usage_error(arguments->command,
                    "--tree takes some of category, name, site, source, heap and format, each once "
                    "and with commas between them, not \"%s\"",
                    tree);
        return false;
    }
    for (size_t i = 0; i < arguments->option_count; i++) {
        const struct arguments one = {arguments->command, &arguments->options[i], 1};
        const char *name = argument(&one, "section");
        if (name && !strcmp(name, "groups") && !contents->options.groupings) {
            usage_error(arguments->command, "--section groups needs --group-by");
            return false;
        }
        if (name && !add_section(arguments, name, &contents->sections))
            return false;
    }

    if (contents->options.groupings)
        add_section(arguments, "groups", &contents->sections);
    if (tree && (contents->sections || argument(arguments, "top")))
        add_section(arguments, "tree", &contents->sections);
    if (argument(arguments, "full") || (argument(arguments, "top") && !contents->sections))
        contents->sections = ALL_SECTIONS;
    return true;
}

/* The reports of all inputs, each written as soon as it is ready. */
struct writing {
    const struct view_options *view;
    struct contents contents;
    const char *moment;
    struct html *html;
    struct json_list json;
    struct page page;
};

/* Returns 0, or -1 with the reason in the analysis. */
static int add_report(struct writing *writing, struct report *report)
{
    const struct contents *contents = &writing->contents;
    const bool is_json = writing->view->format == VIEW_JSON;
    if (report_read_at(report, writing->moment))
        return -1;
    if (writing->html)
        return html_add_report(writing->html, report);
    if (report_explain(report, !is_json))
        return -1;

    struct document document = {0};
    if (is_json)
        json_add_report(&writing->json, report, &contents->options);
    else if (contents->sections)
        report_document(&document, report, &contents->options, contents->sections);
    else
        report_screen(&document, report, &contents->options);
    page_flush(&writing->page, &document);
    return 0;
}

/* Returns how many were written. Only a page goes on after one that fails, and says so. */
static size_t write_reports(struct writing *writing, const struct inputs *inputs)
{
    size_t count = 0;
    for (size_t i = 0; (count == i || writing->html) && i < inputs->count; i++) {
        struct input *input = &inputs->at[i];
        struct report report;
        input_open_report(&report, input, &writing->view->symbols);
        if (!add_report(writing, &report)) {
            count++;
        } else {
            input_error(input, &report.analysis.error);
            if (writing->html)
                html_add_absence(writing->html, input->name, input->path,
                                 report.analysis.error.message, STATUS_NO_VERDICT);
        }
        report_close(&report);
    }
    if (writing->html)
        add_unreadable_inputs(writing->html, inputs);
    return count;
}

static int report_inputs(const struct inputs *inputs, const char *moment,
                         const struct view_options *view, struct contents contents)
{
    struct output output;
    if (!output_open(&output, view->path))
        return STATUS_NO_VERDICT;
    struct writing writing = {
        .view = view,
        .contents = contents,
        .moment = moment,
        .html = view->format == VIEW_HTML ? html_open("report", inputs->count) : NULL,
        .json = {output.stream},
        .page = page_open(output.stream, view->format == VIEW_MARKDOWN),
    };
    if (writing.page.markdown)
        page_hold(&writing.page);

    const size_t count = write_reports(&writing, inputs);
    const bool is_whole = count == inputs->count, written = is_whole || (count && writing.html);
    if (writing.page.markdown)
        page_release(&writing.page, view->fit);
    else if (written && writing.html)
        html_write(writing.html, output.stream);
    else if (written && view->format == VIEW_JSON)
        json_finish_report(&writing.json);
    html_close(writing.html);

    if (!written)
        output_abandon(&output);
    return written && output_finish(&output) && is_whole && !inputs_damaged(inputs)
               ? STATUS_OK
               : STATUS_NO_VERDICT;
}

static int run_report(const struct arguments *arguments)
{
    const char *at = argument(arguments, "at");
    struct view_options view;
    struct inputs inputs;
    struct contents contents;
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
        symbol_options_parse(&view.symbols, arguments) &&
        parse_contents(&contents, arguments, &view) &&
        inputs_open_some(&inputs, arguments->operands, view.format == VIEW_HTML)) {
        status = at && inputs.moment
                     ? usage_error(arguments->command,
                                   "give the moment with --at or after '@', not both")
                     : report_inputs(&inputs, at ? at : inputs.moment, &view, contents);
        inputs_close(&inputs);
    }
    symbol_options_free(&view.symbols);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "CAPTURE[@MOMENT]...",
    .summary = "Explain a capture: where the memory goes, and what is wrong",
    .details = "CAPTURE is an .rmv file, a program's journal, or a folder of them.\n"
               "Leaks and growth cover the whole run. Unless you name a moment, the tree shows\n"
               "a typical frame (\"steady\") beside the peak, and other lists show the peak.\n"
               "\n"
               "An object's site is the code that created it. Slack is allocated memory that no\n"
               "buffer or image covers.\n"
               "\n"
               "--summary takes several captures. It lists a test suite worst first, or the runs\n"
               "of one program in order. CSV is only for summaries.",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = {options, symbol_option_table},
    .run = run_report,
};
