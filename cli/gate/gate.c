/* The implementation of cli/check.h. */
#include "cli/check.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gate/junit.h"
#include "cli/gate/verdict_page.h"
#include "cli/util/memory.h"
#include "cli/util/message.h"
#include "cli/util/units.h"
#include "cli/views/report.h"
#include "cli/views/words.h"

#define SUMMARY_LEAKS 3

/* The limits come first, in their order. */
const struct command_option limit_option_table[] = {
#define X(constant, key, form, value, help) {"max-" key, 0, value, help},
    LIMITS(X)
#undef X
        {"tolerance", 0, "SIZE|PERCENT", "Widen every limit but leaked and growth by this much"},
    {"budget", 0, "FILE", "Read limits and known leaks from an INI file; flags override it"},
    {"junit", 0, "FILE", "Also write the verdict as JUnit XML"},
    {0},
};

struct gate {
    struct budget budget;
    struct symbol_options symbols;
    struct junit junit;
    const char *junit_path;
    bool refused;
};

static int read_limits(struct gate *gate, const struct arguments *arguments,
                       struct trace_error *error)
{
    struct budget *budget = &gate->budget;
    const char *path = argument(arguments, "budget");
    size_t budgets = 0;
    for (size_t i = 0; i < arguments->option_count; i++)
        budgets += strcmp(arguments->options[i].option->name, "budget") == 0;
    if (budgets > 1)
        return trace_fail(error, EINVAL, "--budget is given twice; join the files into one");
    if (path && budget_read(budget, path, error))
        return -1;

    for (enum limit_kind kind = 0; kind <= LIMIT_COUNT; kind++) {
        const char *flag = limit_option_table[kind].name, *value = argument(arguments, flag);
        const char *problem = !value               ? NULL
                              : kind < LIMIT_COUNT ? limit_parse(&budget->limits[kind], kind, value)
                                                   : tolerance_parse(&budget->tolerance, value);
        if (problem)
            return trace_fail(error, EINVAL, "--%s \"%s\": %s", flag, value, problem);
    }
    if (!gate_has_limits(gate) && path)
        return trace_fail(error, EINVAL, "%s has no limits, so nothing would be checked", path);
    if (!gate_has_limits(gate) && (gate->junit_path || budget->tolerance.given))
        return trace_fail(error, EINVAL,
                          "no limits were given, so nothing would be checked; add --budget FILE or "
                          "a flag such as --max-peak");
    return 0;
}

struct gate *gate_open(const struct arguments *arguments)
{
    struct gate *gate = new_array(1, sizeof *gate);
    struct trace_error error;
    gate->junit_path = argument(arguments, "junit");
    if (read_limits(gate, arguments, &error))
        gate_refuse(gate, error.message);
    else if (!symbol_options_parse(&gate->symbols, arguments))
        gate_refuse(gate, "nothing was checked");
    for (size_t i = 0; i < gate->budget.allocator_count; i++)
        symbol_options_add_allocator(&gate->symbols, gate->budget.allocators[i]);
    if (gate->refused)
        gate_close(&gate);
    return gate;
}

void gate_close(struct gate **gate)
{
    if (!*gate)
        return;
    symbol_options_free(&(*gate)->symbols);
    budget_free(&(*gate)->budget);
    junit_free(&(*gate)->junit);
    free(*gate);
    *gate = NULL;
}

bool gate_has_limits(const struct gate *gate)
{
    return limits_any(gate->budget.limits) || gate->budget.group_count;
}

const struct symbol_options *gate_symbol_options(const struct gate *gate)
{
    return &gate->symbols;
}

int gate_refuse(struct gate *gate, const char *why)
{
    gate->refused = true;
    junit_add_refusal(&gate->junit, why);
    say_error("%s", why);
    if (gate->junit_path)
        junit_write(&gate->junit, gate->junit_path);
    return STATUS_NO_VERDICT;
}

static void write_verdict(struct gate *gate, struct page *page, const struct verdict *verdict,
                          bool summarise)
{
    const struct analysis *analysis = &verdict->analysis;
    if (summarise)
        report_summary(page, analysis);
    else
        report_heading(page, analysis);
    if (!gate_has_limits(gate)) {
        if (analysis_leaked_bytes(analysis))
            page_gap(page);
        page_origins(page, analysis,
                     &(struct origin_list){analysis->end, item_is_leaked, NULL, SUMMARY_LEAKS,
                                           STACK_DEPTH / 2});
        return;
    }
    verdict_page(page, verdict);

    fflush(page->stream);
    const char *path = analysis->input->path;
    if (verdict->reason)
        say_error("%s: no verdict: %s", path, verdict->reason);
    for (size_t i = 0; i < verdict->count; i++) {
        const struct finding *finding = &verdict->findings[i];
        if (finding->reason)
            say_error("%s: no verdict on %s: %s", path, finding->title, finding->reason);
    }
    const struct limit *limits = gate->budget.limits;
    if (limits[LIMIT_LIVE].given && !limits[LIMIT_LEAKED].given && analysis_leaked_bytes(analysis))
        say_warning("%s: %s leaked, which is not counted as live; limit it with --max-leaked", path,
                    show_bytes(analysis_leaked_bytes(analysis)).text);
}

static void warn_of_idle_patterns(const struct budget *budget)
{
    for (size_t i = 0; i < budget->group_count; i++) {
        const struct selector *selector = &budget->groups[i].selector;
        if (!selector->matched)
            say_warning("the budget's [%s %s] matches nothing", selector_kind(selector),
                        selector->pattern);
    }
    for (size_t i = 0; i < budget->suppression_count; i++) {
        const struct selector *selector = &budget->suppressions[i];
        if (!selector->matched)
            say_warning("the budget's suppression %s = %s matches nothing that is leaked or live",
                        selector_kind(selector), selector->pattern);
    }
}

static void write_conclusion(struct page *page, const struct junit *junit, enum status status)
{
    size_t exceeded = junit->cases[STATUS_EXCEEDED], passed = junit->cases[STATUS_OK];
    page_gap(page);
    if (status == STATUS_OK)
        page_paragraph(page, TONE_GOOD, "Passed: %s met.", counted(passed, "limit").text);
    else if (status == STATUS_EXCEEDED)
        page_paragraph(page, TONE_BAD, "Failed: %zu of %s exceeded.", exceeded,
                       counted(exceeded + passed, "limit").text);
    else
        page_paragraph(
            page, TONE_WARNING, "No verdict%s.",
            exceeded
                ? phrase(" on the whole, and %s exceeded", counted(exceeded, "limit").text).text
                : "");
}

int gate_judge(struct gate *gate, const struct inputs *inputs, FILE *stream, bool summarise)
{
    bool judging = gate_has_limits(gate), any_judged = false;
    if (!inputs->count && judging && !gate->refused)
        return gate_refuse(gate, "there is no capture to judge");

    struct page page = page_open(stream, false);
    enum status status = gate->refused ? STATUS_NO_VERDICT : STATUS_OK;
    for (size_t i = 0; i < inputs->count; i++) {
        struct verdict verdict;
        bool read = verdict_reach(&verdict, &inputs->at[i], &gate->budget, &gate->symbols);
        if (read)
            write_verdict(gate, &page, &verdict, summarise);
        if (judging || !read)
            status = worse_status(status, verdict.status);
        any_judged |= !verdict.reason;
        junit_add(&gate->junit, &verdict);
        verdict_free(&verdict);
    }
    if (any_judged)
        warn_of_idle_patterns(&gate->budget);
    if (gate->junit_path && !junit_write(&gate->junit, gate->junit_path))
        status = STATUS_NO_VERDICT;
    if (judging)
        write_conclusion(&page, &gate->junit, status);
    return status;
}
