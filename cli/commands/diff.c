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
    {"used-tolerance", 0, "SIZE|PERCENT",
     "Exit with 1 if the bytes that resources cover grew by more than this"},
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
    const char *junit_path;
    struct junit junit;

    struct input *(*pairs)[SIDES];
    size_t count;

    char **unpaired; /* Borrowed paths. */
    size_t unpaired_count;

    /* What has come of the pairs so far. Only one pair is open at a time. */
    enum status status;
    struct comparison_row *changed;
    size_t changed_count;
    struct html *html;
    struct json_list json;
    struct page page; /* In Markdown it is held, as the overview goes before it. */
};

static void add_pair(struct diff *diff, struct input *old, struct input *new)
{
    diff->pairs[diff->count][OLD] = old;
    diff->pairs[diff->count++][NEW] = new;
}

static bool pair_captures(struct diff *diff)
{
    if (diff->sides[OLD].count + diff->sides[OLD].unreadable_count == 1 &&
        diff->sides[NEW].count + diff->sides[NEW].unreadable_count == 1) {
        add_pair(diff, diff->sides[OLD].at, diff->sides[NEW].at);
        return true;
    }
    const struct input **partners[SIDES];
    const bool clear = inputs_pair(diff->sides, partners);
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t i = 0; clear && i < diff->sides[side].count; i++) {
            struct input *input = &diff->sides[side].at[i];
            if (!partners[side][i])
                *APPEND(diff->unpaired, diff->unpaired_count) = input->path;
            else if (side == OLD)
                add_pair(diff, input, (struct input *)partners[side][i]);
        }
        free(partners[side]);
    }
    if (clear && !diff->count)
        say_error("the two sides have no program in common with the same label, arguments or file "
                  "name; name one file on each side");
    return diff->count;
}

/* Of many pairs, only those that changed are shown, and the first if it has the notes on what is
 * unpaired. */
static void write_pair(struct diff *diff, const struct comparison *comparison, bool is_first)
{
    if (diff->view.format == VIEW_JSON) {
        json_add_comparison(&diff->json, comparison, diff->view.top);
    } else if (diff->count == 1 || comparison_is_notable(comparison) ||
               (is_first && diff->unpaired_count)) {
        struct document document = {0};
        diff_document(&document, comparison, diff->view.top);
        page_flush(&diff->page, &document);
    }
}

static void compare_reports(struct diff *diff, struct report reports[SIDES], bool is_first)
{
    struct comparison comparison;
    comparison_make(&comparison, &reports[OLD], &reports[NEW], diff->tolerances);
    for (size_t i = 0; is_first && !diff->html && i < diff->unpaired_count; i++)
        *APPEND(comparison.notes, comparison.note_count) =
            new_text("%s has no counterpart on the other side%s.", diff->unpaired[i],
                     diff->judged ? ", so there is no verdict on the whole" : "");
    if (diff->view.format != VIEW_JSON && comparison_is_notable(&comparison))
        comparison_break_down(&comparison, &reports[OLD], &reports[NEW]);
    if (diff->html)
        html_add_comparison(diff->html, &comparison, &reports[OLD], &reports[NEW]);
    else
        write_pair(diff, &comparison, is_first);

    diff->status = worse_status(diff->status, comparison.status);
    if (comparison_is_notable(&comparison))
        *APPEND(diff->changed, diff->changed_count) = comparison_row(&comparison);
    if (diff->junit_path)
        junit_add_comparison(&diff->junit, &comparison, diff->view.top);
    if (comparison.obstacle)
        say_error("no verdict: %s", comparison.obstacle);
    comparison_free(&comparison);
}

/* A page of several pairs goes on without this one. Returns whether it does. */
static bool pass_over(struct diff *diff, const struct input *input, const struct error *error)
{
    input_error(input, error);
    if (!diff->html || diff->count == 1)
        return false;
    html_add_absence(diff->html, input->name, input->path, error->message, STATUS_NO_VERDICT);
    diff->status = STATUS_NO_VERDICT;
    return true;
}

static bool compare_pair(struct diff *diff, size_t pair)
{
    struct report reports[SIDES] = {0};
    bool fine = true, goes_on = true;
    for (enum side side = OLD; fine && side < SIDES; side++) {
        const char *moment = diff->sides[side].moment;
        struct report *report = &reports[side];
        input_open_report(report, diff->pairs[pair][side], &diff->view.symbols);
        fine = !report_read_at(report, moment ? moment : diff->at) &&
               !analysis_replay(&report->analysis, "revisiting");
        if (!fine)
            goes_on = pass_over(diff, diff->pairs[pair][side], &report->analysis.error);
    }
    if (fine)
        compare_reports(diff, reports, pair == 0);
    report_close(&reports[OLD]);
    report_close(&reports[NEW]);
    return goes_on;
}

/* A tolerance is a gate, so whatever could not be compared leaves no verdict. */
static void judge_the_rest(struct diff *diff)
{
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
    if ((diff->judged && (diff->unpaired_count || diff->sides[NEW].outdated)) ||
        inputs_damaged(&diff->sides[OLD]) || inputs_damaged(&diff->sides[NEW]))
        diff->status = STATUS_NO_VERDICT;
}

/* Text has the overview last, where a CI log is read. Markdown has it first, where a pull request's
 * comment is read. */
static void finish_pages(struct diff *diff, FILE *stream)
{
    struct document overview = {0};
    if (diff->count > 1)
        diff_overview(&overview, diff->changed, diff->changed_count, diff->count);
    if (!diff->page.markdown) {
        page_flush(&diff->page, &overview);
        return;
    }
    char *pairs = page_take(&diff->page);
    struct page page = page_open(stream, true);
    page_hold(&page);
    page_flush(&page, &overview);
    fprintf(page.stream, "%s%s", page.started && *pairs ? "\n" : "", pairs);
    page_release(&page, diff->view.fit);
    free(pairs);
}

static void finish_web_page(struct diff *diff, FILE *stream)
{
    for (size_t i = 0; i < diff->unpaired_count; i++)
        html_add_absence(diff->html, diff->unpaired[i], diff->unpaired[i],
                         "it has no counterpart on the other side",
                         diff->judged ? STATUS_NO_VERDICT : STATUS_OK);
    add_unreadable_inputs(diff->html, &diff->sides[OLD]);
    add_unreadable_inputs(diff->html, &diff->sides[NEW]);
    html_conclude_comparisons(diff->html, diff->status, diff->judged);
    html_write(diff->html, stream);
}

static void finish_output(struct diff *diff, FILE *stream)
{
    if (diff->view.format == VIEW_JSON) {
        json_finish_diff(&diff->json, diff->unpaired, diff->unpaired_count);
    } else if (diff->html) {
        finish_web_page(diff, stream);
    } else {
        finish_pages(diff, stream);
    }
}

static int compare_pairs(struct diff *diff)
{
    struct output output;
    if (!output_open(&output, diff->view.path))
        return STATUS_NO_VERDICT;
    diff->html = diff->view.format == VIEW_HTML ? html_open("diff", 0) : NULL;
    diff->json.stream = output.stream;
    diff->page = page_open(output.stream, diff->view.format == VIEW_MARKDOWN);
    if (diff->page.markdown)
        page_hold(&diff->page);

    bool fine = true;
    for (size_t i = 0; fine && i < diff->count; i++)
        fine = compare_pair(diff, i);
    if (fine) {
        judge_the_rest(diff);
        finish_output(diff, output.stream);
        fine = output_finish(&output);
    } else {
        free(diff->page.markdown ? page_take(&diff->page) : NULL);
        output_abandon(&output);
    }
    html_close(diff->html);
    return fine ? (int)diff->status : STATUS_NO_VERDICT;
}

static int compare_sides(struct diff *diff)
{
    diff->pairs = new_array(diff->sides[OLD].count, sizeof *diff->pairs);
    const int status = pair_captures(diff) ? compare_pairs(diff) : STATUS_NO_VERDICT;
    free(diff->pairs);
    free(diff->changed);
    free(diff->unpaired);
    return status;
}

static bool open_side(struct diff *diff, enum side side, const struct arguments *arguments)
{
    return inputs_open_some(&diff->sides[side], (char *[]){arguments->operands[side], NULL},
                            diff->view.format == VIEW_HTML);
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

    const char *junit = diff.junit_path = argument(arguments, "junit");
    int status = STATUS_NO_VERDICT;
    if (junit && !diff.judged)
        usage_error(arguments->command, "--junit needs --tolerance or --used-tolerance");
    else if (view_options_parse(&diff.view, arguments, VIEW_HTML) &&
             symbol_options_parse(&diff.view.symbols, arguments) &&
             open_side(&diff, OLD, arguments)) {
        if (open_side(&diff, NEW, arguments)) {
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
