/* The implementation of cli/gate/gate.h. */
#include "cli/gate/gate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "cli/input/report.h"
#include "output/junit/junit.h"
#include "output/text/text.h"

static const struct command_option other_options[] = {
    {"tolerance", 0, "SIZE|PERCENT", "Widen every limit but those on leaks, growth and failures"},
    {"budget", 0, "FILE", "Read limits and known leaks from an INI file; flags override it"},
    {"junit", 0, "FILE", "Also write the verdict as JUnit XML"},
    {0},
};

struct command_option limit_option_table[MAX_LIMITS + LENGTH(other_options)];

/* The limits come first, in their order. */
void limit_options_prepare(void)
{
    static const char *const values[] = {[AMOUNT_SIZE] = "SIZE",
                                         [AMOUNT_COUNT] = "COUNT",
                                         [AMOUNT_SIZE_OR_PERCENT] = "SIZE|PERCENT"};
    static struct phrase flags[MAX_LIMITS];
    const struct limit_type *type;
    size_t i = 0;
    for (; (type = limit_type_at(i, NULL)); i++) {
        flags[i] = phrase("max-%s", type->key);
        limit_option_table[i] =
            (struct command_option){flags[i].text, 0, values[type->form], type->help};
    }
    memcpy(&limit_option_table[i], other_options, sizeof other_options);
}

struct gate {
    struct budget budget;
    struct symbol_options symbols;
    struct junit junit;
    const char *junit_path;
    bool refused;
};

static int read_limits(struct gate *gate, const struct arguments *arguments, struct error *error)
{
    struct budget *budget = &gate->budget;
    const char *path = argument(arguments, "budget");
    size_t budgets = 0;
    for (size_t i = 0; i < arguments->option_count; i++)
        budgets += strcmp(arguments->options[i].option->name, "budget") == 0;
    if (budgets > 1)
        return error_set(error, EINVAL, "--budget is given twice; join the files into one");
    if (path && budget_read(budget, path, error))
        return -1;

    for (size_t i = 0; !i || limit_type_at(i - 1, NULL);
         i++) { /* The tolerance follows the last. */
        const struct limit_type *type = limit_type_at(i, NULL);
        const char *flag = limit_option_table[i].name, *value = argument(arguments, flag);
        const char *problem = !value ? NULL
                              : type ? limit_parse(&budget->limits[i], type, value)
                                     : tolerance_parse(&budget->tolerance, value);
        if (problem)
            return error_set(error, EINVAL, "--%s \"%s\": %s", flag, value, problem);
    }

    if (!gate_has_limits(gate) && path)
        return error_set(error, EINVAL, "%s has no limits, so nothing would be checked", path);
    if (!gate_has_limits(gate) && (gate->junit_path || budget->tolerance.given))
        return error_set(error, EINVAL,
                         "no limits were given, so nothing would be checked; add --budget FILE or "
                         "a flag such as --max-peak");
    return 0;
}

struct gate *gate_open(const struct arguments *arguments)
{
    struct gate *gate = new_array(1, sizeof *gate);
    struct error error;
    gate->junit_path = argument(arguments, "junit");
    if (read_limits(gate, arguments, &error))
        gate_refuse(gate, error.message);
    else if (!symbol_options_parse(&gate->symbols, arguments))
        gate_refuse(gate, "nothing was checked");
    for (size_t i = 0; i < gate->budget.allocator_count; i++)
        *APPEND(gate->symbols.allocators, gate->symbols.allocator_count) =
            gate->budget.allocators[i];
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
    struct document document = {0};
    (summarise ? report_summary : report_heading)(&verdict->report, &document);
    if (!gate_has_limits(gate))
        report_brief(&verdict->report, &document);
    page_flush(page, &document);
    if (!gate_has_limits(gate))
        return;

    verdict_write(page, verdict);
    fflush(page->stream);
    const char *path = verdict->report.analysis.path;
    if (verdict->reason)
        say_error("%s: no verdict: %s", path, verdict->reason);
    for (const struct measurement *at = verdict->measurements;
         at < verdict->measurements + verdict->count; at++) {
        if (at->reason)
            say_error("%s: no verdict on %s: %s", path, at->title, at->reason);
    }
    for (size_t i = 0; i < verdict->count; i++) {
        if (verdict->measurements[i].warning)
            say_warning("%s: %s", path, verdict->measurements[i].warning);
    }
}

static void warn_of_idle_patterns(const struct budget *budget)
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
            say_warning("the budget's suppression %s = %s matches nothing that is leaked or live",
                        selector_kind(selector), selector->pattern);
    }
}

static void write_conclusion(struct page *page, const struct junit *junit, enum status status)
{
    const size_t exceeded = junit->cases[STATUS_EXCEEDED], passed = junit->cases[STATUS_OK];
    struct phrase sentence = {"No verdict."};
    if (status == STATUS_OK)
        sentence = phrase("Passed: %s met.", counted(passed, "limit").text);
    else if (status == STATUS_EXCEEDED)
        sentence = phrase("Failed: %zu of %s exceeded.", exceeded,
                          counted(exceeded + passed, "limit").text);
    else if (exceeded)
        sentence =
            phrase("No verdict on the whole, and %s exceeded.", counted(exceeded, "limit").text);

    struct document document = {0};
    document_gap(&document);
    document_paragraph(&document, status_tone(status), "%s", sentence.text);
    page_flush(page, &document);
}

int gate_judge(struct gate *gate, const struct inputs *inputs, FILE *stream, bool summarise)
{
    bool judging = gate_has_limits(gate), any_judged = false;
    if (!inputs->count && judging && !gate->refused)
        return gate_refuse(gate, "there is no capture to judge");

    struct page page = page_open(stream, false);
    enum status status = gate->refused ? STATUS_NO_VERDICT : STATUS_OK;
    for (size_t i = 0; i < inputs->count; i++) {
        struct verdict verdict = {0};
        input_open_report(&verdict.report, &inputs->at[i], &gate->symbols);
        const bool read = verdict_reach(&verdict, &gate->budget) == 0;
        if (read)
            write_verdict(gate, &page, &verdict, summarise);
        else
            input_error(&inputs->at[i], &verdict.report.analysis.error);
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
