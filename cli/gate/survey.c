#include "cli/gate/survey.h"

#include "base/program/message.h"
#include "cli/input/report.h"

bool survey_capture(struct input *input, struct budget *budget,
                    const struct symbol_options *symbols, struct ranges *ranges,
                    struct ranges *also)
{
    struct verdict verdict = {0};
    input_open_report(&verdict.report, input, symbols);
    verdict_reach(&verdict, budget);
    const bool is_judged = !verdict.reason;
    if (is_judged)
        ranges_add(ranges, &verdict, &input->capture->info);
    else
        say_error("%s: no budget can be made: %s", verdict.report.analysis.path, verdict.reason);
    if (is_judged && also)
        ranges_add(also, &verdict, &input->capture->info);
    verdict_free(&verdict);
    return is_judged;
}

void survey_warn_of_fault(const struct range *range, const char *who, size_t others)
{
    if (!range->type || !(range->type->traits & FIGURE_FAULT) || !range->worst.value)
        return;
    say_warning("%s has %s, and the budget allows it%s", who, figure_statement(&range->worst).text,
                others ? phrase("; likewise %s", counted(others, "other test").text).text : "");
}

void survey_advise(size_t runs)
{
    if (runs == 1)
        say("one run does not show how much its figures vary, so the limits are generous; three "
            "runs give a better budget");
}
