#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/commands/commands.h"
#include "cli/input/report.h"
#include "cli/options/symbols.h"
#include "cli/options/view.h"
#include "output/html/html.h"
#include "output/json/json.h"
#include "output/text/page.h"
#include "output/text/text.h"

static const struct command_option options[] = {
    {"tolerance", 0, "SIZE|PERCENT", "Exit with 1 if allocated bytes grew by more than this"},
    {"used-tolerance", 0, "SIZE|PERCENT", "The same for the bytes that resources cover"},
    {"at", 0, "MOMENT", "The moment of each side that names none (default: peak)"},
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

    /* By pair: */
    const struct input *(*pairs)[SIDES];
    struct report (*reports)[SIDES];
    struct comparison *comparisons;
    size_t count;

    char **unpaired; /* Borrowed paths. */
    size_t unpaired_count;
};

/* Ranks of one MPI job, and the GPUs of one process, are told apart. */
static bool same_program(const struct input *first, const struct input *second)
{
    const struct trace_info *a = &first->capture->info, *b = &second->capture->info;
    return strcmp(a->process.name, b->process.name) == 0 && a->process.rank == b->process.rank &&
           a->gpu.index == b->gpu.index;
}

/* Sets `*found` to the capture of that program among `inputs`, or NULL. Several are an error. */
static bool find_partner(const struct input *input, const struct inputs *inputs,
                         const struct input **found)
{
    *found = NULL;
    for (const struct input *other = inputs->at; other < inputs->at + inputs->count; other++) {
        if (!same_program(input, other))
            continue;
        if (*found) {
            say_error("%s ran more than once, in %s and %s; name one file on each side",
                      input->capture->info.process.name, (*found)->path, other->path);
            return false;
        }
        *found = other;
    }
    return true;
}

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
    for (enum side side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < diff->sides[side].count; i++) {
            const struct input *input = &diff->sides[side].at[i], *partner;
            if (!find_partner(input, &diff->sides[!side], &partner))
                return false;
            if (!partner)
                *APPEND(diff->unpaired, diff->unpaired_count) = input->path;
            else if (side == OLD)
                add_pair(diff, input, partner);
        }
    }
    if (!diff->count)
        say_error("the two sides have no program in common; name one file on each side");
    return diff->count;
}

static bool compare_pair(struct diff *diff, size_t pair)
{
    struct report *reports = diff->reports[pair];
    for (enum side side = OLD; side < SIDES; side++) {
        const char *moment = diff->sides[side].moment;
        struct report *report = &reports[side];
        input_open_report(report, diff->pairs[pair][side], &diff->view.symbols);
        if (report_read(report) || report_look_at(report, moment ? moment : diff->at) ||
            analysis_replay(&report->analysis, "revisiting")) {
            input_error(diff->pairs[pair][side], &report->analysis.error);
            return false;
        }
    }
    comparison_make(&diff->comparisons[pair], &reports[OLD], &reports[NEW], diff->tolerances);

    struct comparison *comparison = &diff->comparisons[pair];
    for (size_t i = 0; i < diff->unpaired_count; i++)
        *APPEND(comparison->notes, comparison->note_count) =
            new_text("%s has no counterpart on the other side%s.", diff->unpaired[i],
                     diff->judged ? ", so there is no verdict on the whole" : "");
    return true;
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
            html_add_comparison(html, &diff->comparisons[i]);
        html_write(html, output.stream);
        html_close(html);
    } else {
        struct page page = page_open(output.stream, diff->view.format == VIEW_MARKDOWN);
        struct document document = {0};
        for (size_t i = 0; i < diff->count; i++)
            diff_document(&document, &diff->comparisons[i], diff->view.top);
        page_flush(&page, &document);
    }
    return output_finish(&output);
}

/* A tolerance is a gate, so whatever could not be compared leaves no verdict. */
static int conclude(const struct diff *diff)
{
    int status = STATUS_OK;
    for (size_t i = 0; i < diff->count; i++) {
        const struct comparison *comparison = &diff->comparisons[i];
        if (comparison->status == STATUS_NO_VERDICT)
            status = say_error(
                "no verdict: %s is incomplete",
                (analysis_is_complete(comparison->old) ? comparison->new : comparison->old)->path);
        else if (status == STATUS_OK)
            status = comparison->status;
    }
    for (size_t i = 0; i < diff->unpaired_count; i++) {
        if (diff->judged)
            status = say_error("no verdict: the other side has no capture of the program in %s",
                               diff->unpaired[i]);
        else
            say_warning("the other side has no capture of the program in %s", diff->unpaired[i]);
    }
    return inputs_damaged(&diff->sides[OLD]) || inputs_damaged(&diff->sides[NEW])
               ? STATUS_NO_VERDICT
               : status;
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

    int status = STATUS_NO_VERDICT;
    if (view_options_parse(&diff.view, arguments) &&
        inputs_open(&diff.sides[OLD], arguments->operands[OLD])) {
        if (inputs_open(&diff.sides[NEW], arguments->operands[NEW])) {
            status = compare_sides(&diff);
            inputs_close(&diff.sides[NEW]);
        }
        inputs_close(&diff.sides[OLD]);
    }
    symbol_options_free(&diff.view.symbols);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD[@MOMENT] NEW[@MOMENT]",
    .summary = "Compare two runs, or two moments of one",
    .details = "Objects are matched by name and then by creation site, never by address, so a\n"
               "comparison holds across rebuilds. Captures in folders are paired by program.\n"
               "A MOMENT is spelt as for `vkrmv report --at`.",
    .min_operands = 2,
    .max_operands = 2,
    .options = {options, view_option_table, symbol_option_table},
    .run = run_diff,
};
