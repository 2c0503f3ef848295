/* The gate itself: reading the limits, judging each capture, and writing the verdict. */
#include "cli/gate/gate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/stale.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/gate/baselines.h"
#include "cli/gate/update.h"
#include "cli/input/report.h"
#include "cli/options/earlier.h"
#include "output/github/annotations.h"
#include "output/json/json.h"
#include "output/junit/junit.h"
#include "output/text/text.h"

#define MOST_DETAILED 10 /* Of several captures, so many of each status are explained. */
#define HIGHLIGHTS_AFTER_RUN 4
#define MARKDOWN_OFFENDERS 100

static const struct command_option other_options[] = {
    {"tolerance", 0, "SIZE|PERCENT",
     "Widen every limit but those on leaks, growth, spill and failures; only a percentage widens a "
     "count"},
    {"budget", 0, "FILE", "Read limits and known leaks from an INI file; flags override it"},
    {"baseline", 0, "CAPTURE...", "Explain each failure by what differs from these good captures",
     .takes_captures = true},
    {"annotate", 0, NULL, "Also print each failure to stdout as an annotation for GitHub Actions"},
    {"junit", 0, "FILE", "Also write the verdict as JUnit XML", .writes = WRITES_JUNIT},
    {0},
};

struct command_option limit_option_table[MAX_FIGURES + LENGTH(other_options)];

static struct phrase flag_of(const struct figure_type *type)
{
    return phrase("max-%s", type->key);
}

void limit_options_prepare(void)
{
    static const char *const values[] = {[AMOUNT_SIZE] = "SIZE",
                                         [AMOUNT_COUNT] = "COUNT",
                                         [AMOUNT_SIZE_OR_PERCENT] = "SIZE|PERCENT"};
    static struct phrase flags[MAX_FIGURES];
    struct command_option *option = limit_option_table;
    foreach_limit_type (type, index) {
        flags[index] = flag_of(type);
        *option++ = (struct command_option){flags[index].text, 0, values[type->form], type->help};
    }
    memcpy(option, other_options, sizeof other_options);
}

struct gate {
    struct budget budget;
    struct symbol_options symbols;
    struct junit junit;
    const char *junit_path;
    struct inputs baselines;
    bool annotates;
    char *annotated_path; /* The budget's, from the top of the repository; or NULL. */
    const struct view_options *view;
    char **refusals;
    size_t refusal_count;
    bool written;
};

/* What has come of the captures so far. */
struct judging {
    struct summary summary;
    struct page details;       /* Held. */
    struct json_list captures; /* Written to the stream of `details`. */
    size_t by_status[STATUS_NO_VERDICT + 1];
    struct staleness staleness;
    char **warnings; /* Why the budget is stale. */
    size_t failures, warning_count;
    bool any_judged;
    enum status status;
};

/* A flag overrides the budget, also in its [process] sections. */
static int read_limit_flags(struct budget *budget, const struct arguments *arguments,
                            struct error *error)
{
    foreach_limit_type (type, index) {
        const struct phrase flag = flag_of(type);
        const char *value = argument(arguments, flag.text);
        if (!value)
            continue;
        const char *problem = limit_parse(&budget->limits[index], type, value);
        if (problem)
            return error_set(error, EINVAL, "--%s \"%s\": %s", flag.text, value, problem);
        for (size_t i = 0; i < budget->process_count; i++)
            budget->processes[i].limits[index].given = false;
    }
    return 0;
}

static int read_tolerance_flag(struct budget *budget, const struct arguments *arguments,
                               struct error *error)
{
    const char *value = argument(arguments, "tolerance");
    if (!value)
        return 0;
    const char *problem = tolerance_parse(&budget->tolerance, value);
    if (problem)
        return error_set(error, EINVAL, "--tolerance \"%s\": %s", value, problem);
    for (size_t i = 0; i < budget->process_count; i++)
        budget->processes[i].tolerance.given = false;
    return 0;
}

static int read_limits(struct gate *gate, const struct arguments *arguments, struct error *error)
{
    struct budget *budget = &gate->budget;
    const char *path = argument(arguments, "budget");
    if (argument_count(arguments, "budget") > 1)
        return error_set(error, EINVAL, "--budget is given twice; join the files into one");
    if (path && budget_read(budget, path, error))
        return -1;

    if (read_limit_flags(budget, arguments, error) || read_tolerance_flag(budget, arguments, error))
        return -1;

    if (!gate_has_limits(gate) && path)
        return error_set(error, EINVAL, "%s has no limits, so nothing would be checked", path);
    if (!gate_has_limits(gate) &&
        (gate->junit_path || budget->tolerance.given || argument(arguments, "baseline")))
        return error_set(error, EINVAL, GATE_NO_LIMITS);
    return 0;
}

/* GitHub puts an annotation on a file by its path from the top of the checkout. */
static char *path_in_checkout(const char *path)
{
    const char *workspace = getenv("GITHUB_WORKSPACE");
    char *whole = realpath(path, NULL), *top = workspace ? realpath(workspace, NULL) : NULL;
    const bool is_inside = whole && top && starts_with(whole, top) && whole[strlen(top)] == '/';
    char *relative = new_text("%s", is_inside ? whole + strlen(top) + 1 : path);
    free(whole);
    free(top);
    return relative;
}

/* Whether something else would be printed amid the JSON. */
static bool shares_stdout(const struct gate *gate)
{
    const struct view_options *view = gate->view;
    return view && view->format == VIEW_JSON && output_means_stdout(view->path) &&
           (gate->annotates || (gate->junit_path && output_means_stdout(gate->junit_path)));
}

struct gate *gate_open(const struct arguments *arguments, const struct view_options *view)
{
    struct gate *gate = new_array(1, sizeof *gate);
    struct error error;
    gate->view = view;
    gate->junit_path = argument(arguments, "junit");
    gate->annotates = argument(arguments, "annotate");
    if (shares_stdout(gate))
        gate_refuse(gate, "--annotate and --junit - print to stdout, so the JSON needs -o FILE");
    else if (read_limits(gate, arguments, &error))
        gate_refuse(gate, error.message);
    else if (!symbol_options_parse(&gate->symbols, arguments) ||
             !baselines_open(&gate->baselines, arguments))
        gate_refuse(gate, "nothing was checked");
    if (gate->annotates && argument(arguments, "budget"))
        gate->annotated_path = path_in_checkout(argument(arguments, "budget"));
    for (size_t i = 0; i < gate->budget.allocator_count; i++)
        *APPEND(gate->symbols.allocators, gate->symbols.allocator_count) =
            gate->budget.allocators[i];
    if (gate->refusal_count)
        gate_close(&gate);
    return gate;
}

void gate_close(struct gate **gate)
{
    if (!*gate)
        return;
    if ((*gate)->refusal_count && !(*gate)->written && (*gate)->view &&
        (*gate)->view->format != VIEW_TEXT && failure_may_be_written((*gate)->view->path))
        gate_judge(*gate, &(struct inputs){0});
    for (size_t i = 0; i < (*gate)->refusal_count; i++)
        free((*gate)->refusals[i]);
    free((*gate)->refusals);
    free((*gate)->annotated_path);
    inputs_close(&(*gate)->baselines);
    symbol_options_free(&(*gate)->symbols);
    budget_free(&(*gate)->budget);
    junit_free(&(*gate)->junit);
    free(*gate);
    *gate = NULL;
}

bool gate_has_limits(const struct gate *gate)
{
    return budget_binds(&gate->budget);
}

int gate_update(struct gate *gate, const struct inputs *inputs, const char *path)
{
    return update_budget(inputs, &gate->budget, &gate->symbols, path);
}

const struct symbol_options *gate_symbol_options(const struct gate *gate)
{
    return &gate->symbols;
}

int gate_refuse(struct gate *gate, const char *why)
{
    *APPEND(gate->refusals, gate->refusal_count) = new_text("%s", why);
    junit_add_remark(&gate->junit, STATUS_NO_VERDICT, why);
    say_error("%s", why);
    if (gate->junit_path && failure_may_be_written(gate->junit_path))
        junit_write(&gate->junit, gate->junit_path);
    return STATUS_NO_VERDICT;
}

int gate_skip(struct gate *gate, const char *why)
{
    junit_add_remark(&gate->junit, JUNIT_SKIPPED, why);
    say("%s", why);
    return !gate->junit_path || junit_write(&gate->junit, gate->junit_path) ? STATUS_OK
                                                                            : STATUS_NO_VERDICT;
}

static void say_doubts(const struct verdict *verdict)
{
    const char *path = verdict->report.analysis.path;
    if (verdict->reason)
        say_error("%s: no verdict: %s", path, verdict->reason);
    for (size_t i = 0; i < verdict->count; i++) {
        const struct check *at = &verdict->checks[i];
        if (at->status == STATUS_NO_VERDICT)
            say_error("%s: no verdict on %s: %s", path, at->title, at->reason);
        if (at->figure.warning)
            say_warning("%s: %s", path, at->figure.warning);
    }
}

static void write_details(const struct gate *gate, struct page *page, struct verdict *verdict,
                          bool alone)
{
    const bool limited = gate_has_limits(gate);
    struct document document = {0};
    if (!gate->view && (alone || !limited))
        report_headlines(&document, &verdict->report, false);
    else
        report_heading(&document, &verdict->report);
    if (!limited && !report_explain(&verdict->report, false)) {
        struct highlights highlights = report_highlights(&verdict->report);
        if (highlights_choose(&highlights, HIGHLIGHTS_AFTER_RUN))
            document_gap(&document);
        document_highlights(&document, &highlights);
        highlights_free(&highlights);
    }
    page_flush(page, &document);
    if (limited)
        verdict_write(page, verdict, !alone);
}

/* Whether a capture among several deserves more than its row. */
static bool has_failed(const struct gate *gate, const struct verdict *verdict,
                       const struct summary_row *row)
{
    if (!gate_has_limits(gate))
        return row->tone == TONE_BAD || !row->complete;
    return verdict_has_excess(verdict);
}

static void judge_capture(struct gate *gate, struct judging *judging, const struct inputs *inputs,
                          struct input *input)
{
    const bool limited = gate_has_limits(gate), alone = inputs->count == 1;
    struct verdict verdict = {0};
    input_open_report(&verdict.report, input, &gate->symbols);
    const bool read = verdict_reach(&verdict, &gate->budget) == 0;
    staleness_add(&judging->staleness, &verdict);
    baselines_explain(&gate->baselines, inputs, input, &verdict, &gate->symbols);
    if (gate->annotates && limited)
        annotations_write(stdout, &verdict, gate->annotated_path);
    struct summary_row *row = summary_add(&judging->summary, &verdict.report, SUMMARY_COLUMNS);
    summary_set_verdict(row, &verdict);
    if (limited || !read) {
        row->offence = describe_offence(&verdict);
        judging->status = worse_status(judging->status, verdict.status);
    }

    const bool json = gate->view && gate->view->format == VIEW_JSON;
    if (!read)
        input_error(input, &verdict.report.analysis.error);
    else if (!json &&
             (alone || (has_failed(gate, &verdict, row) && judging->failures++ < MOST_DETAILED)))
        write_details(gate, &judging->details, &verdict, alone);
    if (read && limited && judging->by_status[verdict.status]++ < MOST_DETAILED)
        say_doubts(&verdict);
    judging->any_judged |= !verdict.reason;
    junit_add(&gate->junit, &verdict);
    if (json)
        json_add_verdict(&judging->captures, &verdict);
    verdict_free(&verdict);
}

/* When one test of a suite is checked alone, the sections of the others rightly match nothing. */
static void warn_of_unmatched_processes(const struct budget *budget, size_t captures)
{
    const char *example = NULL;
    size_t unmatched = 0;
    for (size_t i = 0; i < budget->process_count; i++) {
        if (!budget->processes[i].matched && !unmatched++)
            example = budget->processes[i].pattern;
    }
    if (unmatched && (captures > 1 || unmatched == budget->process_count))
        say_warning("the budget's [process %s] matches nothing%s", example,
                    unmatched > 1
                        ? phrase(", and neither do %s more", show_count(unmatched - 1).text).text
                        : "");
}

static void warn_of_unmatched_patterns(const struct budget *budget)
{
    for (size_t i = 0; i < budget->group_count; i++) {
        const struct selector *selector = &budget->groups[i].selector;
        if (!selector->matched)
            say_warning("the budget's [%s %s] matches nothing", selector_kind(selector),
                        selector->pattern);
    }
    for (size_t i = 0; i < budget->suppressions.count; i++) {
        const struct selector *selector = &budget->suppressions.at[i];
        if (!selector->matched)
            say_warning("the budget's suppression %s = %s matches nothing that could be suppressed",
                        selector_kind(selector), selector->pattern);
    }
}

static void warn_if_stale(const struct gate *gate, struct judging *judging)
{
    staleness_explain(&judging->staleness, &gate->budget, &judging->warnings,
                      &judging->warning_count);
    for (size_t i = 0; i < judging->warning_count; i++) {
        say_warning("%s", judging->warnings[i]);
        if (gate->annotates)
            annotations_warn(stdout, judging->warnings[i], gate->annotated_path);
    }
}

static void add_conclusion(struct document *document, const struct gate *gate,
                           const struct judging *judging)
{
    const size_t *cases = gate->junit.cases, captures = judging->summary.count;
    const size_t exceeded = cases[STATUS_EXCEEDED], passed = cases[STATUS_OK];
    const struct phrase all = counted(captures, "capture");
    struct phrase sentence = {"No verdict"};
    if (judging->status == STATUS_OK)
        sentence = phrase("Passed: %s met%s%s", counted(passed, "limit").text,
                          captures > 1 ? " in " : "", captures > 1 ? all.text : "");
    else if (judging->status == STATUS_EXCEEDED)
        sentence = phrase("Failed: %zu of %s exceeded", exceeded,
                          counted(exceeded + passed, "limit").text);
    else if (exceeded)
        sentence =
            phrase("No verdict on the whole, and %s exceeded", counted(exceeded, "limit").text);
    if (exceeded && captures > 1)
        sentence =
            phrase("%s, in %s of %s", sentence.text, show_count(judging->failures).text, all.text);
    if (cases[JUNIT_SKIPPED])
        sentence = phrase("%s. %s passed over as unknown", sentence.text,
                          counted(cases[JUNIT_SKIPPED], "limit").text);

    document_gap(document);
    document_paragraph(document, status_tone(judging->status), "%s.", sentence.text);
}

/* Text has the verdict last, where a CI log is read. Markdown for several captures has it first,
 * where a pull request's comment is read. */
static void write_pages(const struct gate *gate, struct judging *judging, struct page *page)
{
    const struct summary *summary = &judging->summary;
    const bool limited = gate_has_limits(gate) || gate->view, several = summary->count > 1;
    const bool verdict_first = several && page->markdown;
    struct document before = {0}, after = {0};
    if (several)
        summary_title(&before, summary);
    if (verdict_first)
        add_conclusion(&before, gate, judging);
    for (size_t i = 0; page->markdown && i < gate->refusal_count; i++)
        document_paragraph(several ? &before : &after, TONE_WARNING, "%s", gate->refusals[i]);
    for (size_t i = 0; page->markdown && i < judging->warning_count; i++)
        document_paragraph(several ? &before : &after, TONE_WARNING, "Warning: %s.",
                           judging->warnings[i]);
    if (verdict_first)
        summary_offenders(&before, summary, MARKDOWN_OFFENDERS);
    if (several)
        summary_short_table(&before, summary, limited);

    if (judging->failures > MOST_DETAILED) {
        document_gap(&after);
        document_paragraph(
            &after, TONE_FAINT, "For the details of %s more, give a capture's file to 'vkrmv %s'.",
            show_count(judging->failures - MOST_DETAILED).text, limited ? "check" : "report");
    }
    if (several && !verdict_first)
        summary_offenders(&after, summary, SIZE_MAX);
    if (limited && !verdict_first) {
        add_conclusion(&after, gate, judging);
    } else if (several && !limited) {
        enum tone tone;
        const struct phrase sentence = summary_sentence(summary, &tone);
        document_gap(&after);
        document_paragraph(&after, tone, "%s", sentence.text);
    }

    page_flush(page, &before);
    page_release(&judging->details, false);
    page->started = true;
    page_flush(page, &after);
}

static void judge_all(struct gate *gate, struct judging *judging, const struct inputs *inputs,
                      FILE *stream)
{
    const enum view_format format = gate->view ? gate->view->format : VIEW_TEXT;
    struct page page = page_open(stream, format == VIEW_MARKDOWN);
    page_hold(&page);
    judging->details = page;
    judging->details.started = inputs->count > 1;
    page_hold(&judging->details);
    judging->captures.stream = judging->details.stream;
    inputs_warn_of_lookalikes(inputs);

    for (size_t i = 0; i < inputs->count; i++)
        judge_capture(gate, judging, inputs, &inputs->at[i]);
    warn_if_stale(gate, judging);
    if (judging->any_judged) {
        warn_of_unmatched_patterns(&gate->budget);
        warn_of_unmatched_processes(&gate->budget, inputs->count);
    }
    if (inputs->count && gate->junit_path && !junit_write(&gate->junit, gate->junit_path))
        judging->status = STATUS_NO_VERDICT;

    summary_sort(&judging->summary, gate_has_limits(gate));
    if (format == VIEW_JSON) {
        char *captures = page_take(&judging->details);
        json_write_check(page.stream, judging->status, captures, gate->refusals,
                         gate->refusal_count, judging->warnings, judging->warning_count);
        free(captures);
    } else {
        write_pages(gate, judging, &page);
    }
    page_release(&page, true);
}

int gate_judge(struct gate *gate, const struct inputs *inputs)
{
    struct output output = {stderr};
    gate->written = true;
    if (gate->view && !output_open(&output, gate->view->path))
        return gate_refuse(gate, "no verdict, as the output cannot be written");

    struct judging judging = {.status = gate->refusal_count ? STATUS_NO_VERDICT : STATUS_OK};
    judge_all(gate, &judging, inputs, output.stream);
    summary_free(&judging.summary);
    staleness_free(&judging.staleness);
    while (judging.warning_count)
        free(judging.warnings[--judging.warning_count]);
    free(judging.warnings);
    if (gate->view && !output_finish(&output))
        return gate_refuse(gate, "no verdict, as the output cannot be written");
    return (int)judging.status;
}
