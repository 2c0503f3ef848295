/* vkrmv diff: pairs the captures of two sides, and compares each pair. */
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/input/pairs.h"
#include "cli/input/report.h"
#include "cli/options/earlier.h"
#include "cli/options/symbols.h"
#include "cli/options/view.h"
#include "output/html/html.h"
#include "output/json/json.h"
#include "output/junit/junit.h"
#include "output/text/page.h"
#include "output/text/text.h"

static const struct command_option options[] = {
    {"tolerance", 0, "SIZE|PERCENT", "Exit with 1 if allocated bytes grew by more than this"},
    {"used-tolerance", 0, "SIZE|PERCENT", "The same for the bytes that resources cover"},
    {"at", 0, "MOMENT", "The moment of each side that names none (default: peak)"},
    {"junit", 0, "FILE", "Also write the verdict as JUnit XML", .writes = WRITES_JUNIT},
    VIEW_FORMAT_OPTION("text|json|markdown|html"),
    VIEW_OUTPUT_OPTION,
    VIEW_TOP_OPTION,
    {0},
};

enum side {
    OLD,
    NEW,
    SIDES,
};

struct diff {
    struct view_options view;
    struct amount amounts[2];
    const struct amount *tolerances[2]; /* Those of `amounts` that were given. */
    bool judged;
    const char *at;
    struct inputs sides[SIDES];
    struct junit junit;

    /* By pair: */
    const struct input *(*pairs)[SIDES];
    struct report (*reports)[SIDES];
    struct comparison *comparisons;
    size_t count;

    char **unpaired; /* Borrowed paths. */
    size_t unpaired_count;
};

static void add_pair(struct diff *diff, const struct input *old, const struct input *new)
{
    diff->pairs[diff->count][OLD] = old;
    diff->pairs[diff->count++][NEW] = new;
}

static bool pair_captures(struct diff *diff)
{
    if (diff->sides[OLD].count == 1 && diff->sides[NEW].count == 1) {
        add_pair(diff, diff->sides[OLD].at, diff->sides[NEW].at);
        return true;
    }
    const struct input **partners[SIDES];
    const bool clear = inputs_pair(diff->sides, partners);
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t i = 0; clear && i < diff->sides[side].count; i++) {
            const struct input *input = &diff->sides[side].at[i];
            if (!partners[side][i])
                *APPEND(diff->unpaired, diff->unpaired_count) = input->path;
            else if (side == OLD)
                add_pair(diff, input, partners[side][i]);
        }
        free(partners[side]);
    }
    if (clear && !diff->count)
        say_error("the two sides have no program in common with the same label, arguments or file "
                  "name; name one file on each side");
    return diff->count;
}

static bool compare_pair(struct diff *diff, size_t pair)
{
    struct report *reports = diff->reports[pair];
    for (enum side side = OLD; side < SIDES; side++) {
        const char *moment = diff->sides[side].moment;
        struct report *report = &reports[side];
        input_open_report(report, diff->pairs[pair][side], &diff->view.symbols);
        if (report_read_at(report, moment ? moment : diff->at) ||
            analysis_replay(&report->analysis, "revisiting")) {
            input_error(diff->pairs[pair][side], &report->analysis.error);
            return false;
        }
    }
    comparison_make(&diff->comparisons[pair], &reports[OLD], &reports[NEW], diff->tolerances);

    struct comparison *comparison = &diff->comparisons[pair];
    for (size_t i = 0; !pair && i < diff->unpaired_count; i++)
        *APPEND(comparison->notes, comparison->note_count) =
            new_text("%s has no counterpart on the other side%s.", diff->unpaired[i],
                     diff->judged ? ", so there is no verdict on the whole" : "");
    return true;
}

/* Of many pairs, only those that changed are shown; the first also has the notes on what is
 * unpaired. A log is read from its end, and a comment from its start. */
static void write_pages(const struct diff *diff, FILE *stream)
{
    struct page page = page_open(stream, diff->view.format == VIEW_MARKDOWN);
    struct document document = {0};
    if (diff->count > 1 && page.markdown)
        diff_overview(&document, diff->comparisons, diff->count);
    for (size_t i = 0; i < diff->count; i++) {
        const struct comparison *comparison = &diff->comparisons[i];
        if (diff->count == 1 || comparison_is_notable(comparison) || (!i && diff->unpaired_count))
            diff_document(&document, comparison, diff->view.top);
    }
    if (diff->count > 1 && !page.markdown)
        diff_overview(&document, diff->comparisons, diff->count);
    page_hold(&page);
    page_flush(&page, &document);
    page_release(&page, diff->view.fit);
}

/* A tolerance is a gate, so whatever could not be compared leaves no verdict. */
static enum status status_of(const struct diff *diff)
{
    enum status status = STATUS_OK;
    if ((diff->judged && diff->unpaired_count) || inputs_damaged(&diff->sides[OLD]) ||
        inputs_damaged(&diff->sides[NEW]))
        status = STATUS_NO_VERDICT;
    for (size_t i = 0; i < diff->count && status != STATUS_NO_VERDICT; i++) {
        if (diff->comparisons[i].status != STATUS_OK)
            status = diff->comparisons[i].status;
    }
    return status;
}

static bool write_diff(const struct diff *diff)
{
    struct output output;
    if (!output_open(&output, diff->view.path))
        return false;
    if (diff->view.format == VIEW_JSON) {
        json_write_diff(output.stream, diff->comparisons, diff->count, diff->unpaired,
                        diff->unpaired_count, diff->view.top);
    } else if (diff->view.format == VIEW_HTML) {
        struct html *html = html_open("diff", diff->count);
        for (size_t i = 0; i < diff->count; i++)
            html_add_comparison(html, &diff->comparisons[i], status_of(diff));
        html_write(html, output.stream);
        html_close(html);
    } else {
        write_pages(diff, output.stream);
    }
    return output_finish(&output);
}

static int conclude(struct diff *diff)
{
    for (size_t i = 0; i < diff->count; i++) {
        const struct comparison *comparison = &diff->comparisons[i];
        if (diff->judged)
            junit_add_comparison(&diff->junit, comparison, diff->view.top);
        if (comparison->status == STATUS_NO_VERDICT)
            say_error(
                "no verdict: %s is incomplete",
                (analysis_is_complete(comparison->old) ? comparison->new : comparison->old)->path);
    }
    for (size_t i = 0; i < diff->unpaired_count; i++) {
        char *why =
            new_text("the other side has no capture of the program in %s", diff->unpaired[i]);
        junit_add_remark(&diff->junit, STATUS_NO_VERDICT, why);
        if (diff->judged)
            say_error("no verdict: %s", why);
        else
            say_warning("%s", why);
        free(why);
    }
    return status_of(diff);
}

static int compare_sides(struct diff *diff)
{
    size_t most = diff->sides[OLD].count;
    diff->pairs = new_array(most, sizeof *diff->pairs);
    diff->reports = new_array(most, sizeof *diff->reports);
    diff->comparisons = new_array(most, sizeof *diff->comparisons);

    bool fine = pair_captures(diff);
    for (size_t i = 0; fine && i < diff->count; i++)
        fine = compare_pair(diff, i);
    int status = fine && write_diff(diff) ? conclude(diff) : STATUS_NO_VERDICT;

    for (size_t i = 0; i < diff->count; i++) {
        comparison_free(&diff->comparisons[i]);
        report_close(&diff->reports[i][OLD]);
        report_close(&diff->reports[i][NEW]);
    }
    free(diff->pairs);
    free(diff->reports);
    free(diff->comparisons);
    free(diff->unpaired);
    return status;
}

static int run_diff(const struct arguments *arguments)
{
    struct diff diff = {.at = argument(arguments, "at")};
    for (size_t i = 0; i < LENGTH(diff.tolerances); i++) { /* They are the first options. */
        const char *text = argument(arguments, options[i].name);
        const char *problem =
            text ? amount_parse(text, AMOUNT_SIZE_OR_PERCENT, &diff.amounts[i]) : NULL;
        if (problem)
            return usage_error(arguments->command, "--%s \"%s\": %s", options[i].name, text,
                               problem);
        diff.tolerances[i] = text ? &diff.amounts[i] : NULL;
        diff.judged |= text != NULL;
    }

    const char *junit = argument(arguments, "junit");
    int status = STATUS_NO_VERDICT;
    if (junit && !diff.judged)
        usage_error(arguments->command, "--junit needs --tolerance or --used-tolerance");
    else if (view_options_parse(&diff.view, arguments, VIEW_HTML) &&
             symbol_options_parse(&diff.view.symbols, arguments) &&
             inputs_open(&diff.sides[OLD], arguments->operands[OLD])) {
        if (inputs_open(&diff.sides[NEW], arguments->operands[NEW])) {
            status = compare_sides(&diff);
            inputs_close(&diff.sides[NEW]);
        }
        inputs_close(&diff.sides[OLD]);
    }
    if (status == STATUS_NO_VERDICT && !diff.junit.cases[STATUS_NO_VERDICT])
        junit_add_remark(&diff.junit, status, JUNIT_SEE_MESSAGES);
    if (junit && (status != STATUS_NO_VERDICT || failure_may_be_written(junit)) &&
        !junit_write(&diff.junit, junit)) {
        status = STATUS_NO_VERDICT;
        earlier_result_withdraw(diff.view.path); /* It was written first, and may say "Passed". */
    }
    junit_free(&diff.junit);
    symbol_options_free(&diff.view.symbols);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD[@MOMENT] NEW[@MOMENT]",
    .summary = "Compare two runs, or two moments of one",
    .details = "Objects are matched by name and then by creation site, never by address, so a\n"
               "comparison holds across rebuilds. Captures in folders are paired by label,\n"
               "then by command line, file name or program.\n"
               "A MOMENT is spelt as for `vkrmv report --at`.",
    .min_operands = 2,
    .max_operands = 2,
    .options = {options, symbol_option_table},
    .run = run_diff,
};
