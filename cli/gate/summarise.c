#include "cli/gate/summarise.h"

#include <string.h>

#include "base/program/output.h"
#include "cli/gate/summary_page.h"
#include "cli/input/report.h"
#include "cli/options/view.h"
#include "output/csv/summary.h"
#include "output/json/json.h"
#include "output/text/text.h"

#define SHORT_HASH 7

/* Adds a row for each capture. One that cannot be read gets an error too. */
static void measure_all(struct summary *summary, const struct inputs *inputs,
                        const struct symbol_options *symbols, enum summary_detail detail)
{
    for (struct input *input = inputs->at; input < inputs->at + inputs->count; input++) {
        struct report report;
        input_open_report(&report, input, symbols);
        if (report_read(&report))
            input_error(input, &report.analysis.error);
        summary_add(summary, &report, detail);
        report_close(&report);
    }
}

/* A hash of a commit, or a version such as "v1.2" or "1.2-5-gabc1234". */
static bool names_a_commit(const char *label)
{
    const size_t digits = strspn(label, "0123456789abcdef");
    const char *version = label + (*label == 'v');
    const size_t major = strspn(version, "0123456789");
    return (digits >= SHORT_HASH && !label[digits]) || (major && version[major] == '.');
}

/* Labels tell tests apart, unless they are those of commits. */
static bool are_one_test(const struct trace_info *a, const struct trace_info *b)
{
    const char *first = a->identity.label, *second = b->identity.label;
    return trace_same_arguments(a, b) &&
           (strcmp(first, second) == 0 || (names_a_commit(first) && names_a_commit(second)));
}

/* One program, whose captures were named one by one or are all known to be of one test. */
static bool is_series(const struct inputs *inputs, size_t operands)
{
    const struct trace_info *first = &inputs->at[0].capture->info;
    for (size_t i = 1; i < inputs->count; i++) {
        const struct trace_info *info = &inputs->at[i].capture->info;
        if (strcmp(info->process.name, first->process.name) != 0 ||
            (operands < inputs->count && !are_one_test(info, first)))
            return false;
    }
    return true;
}

static void write_summary(FILE *stream, struct summary *summary, const struct inputs *inputs,
                          const struct view_options *view, bool in_order)
{
    const bool all_figures = view->format == VIEW_JSON || view->format == VIEW_CSV;
    measure_all(summary, inputs, &view->symbols, all_figures ? SUMMARY_LIMITS : SUMMARY_COLUMNS);
    if (!in_order)
        summary_sort(summary, false);

    if (view->format == VIEW_JSON) {
        json_write_summary(stream, summary);
    } else if (view->format == VIEW_CSV) {
        csv_write_summary(stream, summary);
    } else {
        struct page page = page_open(stream, view->format == VIEW_MARKDOWN);
        struct document document = {0};
        summary_document(&document, summary, view->fit ? SIZE_MAX : view->top,
                         view->fit && page.markdown);
        page_hold(&page);
        page_flush(&page, &document);
        page_release(&page, view->fit);
    }
}

static int summarise(const struct inputs *inputs, const struct view_options *view, bool in_order)
{
    struct summary summary = {0};
    struct output output;
    if (!output_open(&output, view->path))
        return STATUS_NO_VERDICT;
    if (view->format == VIEW_HTML)
        summary_write_page(output.stream, &summary, inputs, &view->symbols, in_order);
    else
        write_summary(output.stream, &summary, inputs, view, in_order);

    bool fine = output_finish(&output) && !inputs_damaged(inputs);
    for (size_t i = 0; i < summary.count; i++)
        fine &= summary.rows[i].complete || inputs->at[summary.rows[i].index].capture->extent.loss;
    summary_free(&summary);
    return fine ? STATUS_OK : STATUS_NO_VERDICT;
}

int report_summarise(const struct arguments *arguments)
{
    const int order = argument_choice(arguments, "order");
    struct view_options view = {0};
    struct inputs inputs;
    int status = STATUS_NO_VERDICT;
    if (order >= 0 && view_options_parse(&view, arguments, VIEW_CSV) &&
        symbol_options_parse(&view.symbols, arguments) &&
        inputs_open_some(&inputs, arguments->operands, view.format == VIEW_HTML)) {
        if (inputs.moment || argument(arguments, "at") || argument(arguments, "group-by") ||
            argument(arguments, "tree") || argument(arguments, "section") ||
            argument(arguments, "full"))
            usage_error(arguments->command,
                        "a summary is of whole runs, so it has no moment, sections or groups");
        else
            status = summarise(&inputs, &view,
                               argument(arguments, "order")
                                   ? order
                                   : is_series(&inputs, arguments->operand_count));
        inputs_close(&inputs);
    }
    symbol_options_free(&view.symbols);
    return status;
}
