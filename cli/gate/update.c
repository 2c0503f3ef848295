#include "cli/gate/update.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/gate/budget_edit.h"
#include "base/containers/ranking.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/gate/survey.h"

struct edits {
    struct budget_edit *at;
    size_t count;
    char **news; /* What to say of each, once the file is written. */
    size_t news_count;
};

/* The budget's tolerance is room too, so the limit needs that much less. */
static uint64_t without_tolerance(const struct range *range, uint64_t wanted)
{
    const struct amount *tolerance = &range->tolerance.amount;
    if (!range->tolerance.given || range->type->traits & FIGURE_FAULT ||
        (range->type->form == AMOUNT_COUNT && !tolerance->percent))
        return wanted;
    const uint64_t more = amount_of(tolerance, range->most);
    return wanted > more && wanted - more > range->most ? wanted - more : range->most;
}

/* A limit is raised if it is exceeded, or the spread of these runs would exceed it soon. It is
 * lowered only if the figure has clearly fallen, and never that on a fault. */
static bool needs_change(const struct range *range, uint64_t wanted)
{
    if (range->is_exceeded)
        return true;
    if (range->type->traits & (FIGURE_FAULT | FIGURE_OVER_STEPS) || range->limit.amount.percent)
        return false;
    return range->allowed - range->most < range->most - range->least ||
           range->allowed - range->allowed / 5 > wanted;
}

static void edit_limit(struct edits *edits, const struct range *range, const struct ranges *all,
                       const char *path)
{
    if (!range->answers)
        return;
    if (range->is_of_pattern) {
        if (range->is_exceeded)
            say_warning("%s:%u: this limit is still exceeded, as name and site sections are left "
                        "to you; these runs have %s",
                        path, range->limit.line, figure_text_per(&range->worst).text);
        return;
    }
    const uint64_t wanted = range_limit(range, all);
    if (!needs_change(range, wanted))
        return;
    const struct phrase text = range_limit_text(range, without_tolerance(range, wanted));
    *APPEND(edits->at, edits->count) = (struct budget_edit){
        range->limit.line,
        new_text("%s%s", text.text, range->limit.if_known ? " " LIMIT_IF_KNOWN : "")};
    *APPEND(edits->news, edits->news_count) = new_text(
        "%s:%u: %s%s%s is now %s, as these runs have %s", path, range->limit.line, range->type->key,
        range->part.type ? "-" : "", range->part.type ? part_name(range->part).text : "", text.text,
        figure_text_per(&range->worst).text);
    survey_warn_of_fault(range, all->runs > 1 ? "a run" : "this run", 0);
}

static void edit_made_on(struct edits *edits, const struct budget *budget,
                         const struct trace_info *info, const char *path)
{
    for (enum made_on_key origin = 0; origin < MADE_ON_KEYS; origin++) {
        if (budget_fits(budget, origin, info))
            continue;
        const unsigned line = budget_made_on(budget, origin)->line;
        *APPEND(edits->at, edits->count) =
            (struct budget_edit){line, budget_pattern_of(made_on_value(origin, info)), true};
        *APPEND(edits->news, edits->news_count) = new_text(
            "%s:%u: %s is now %s", path, line, made_on_name(origin), made_on_value(origin, info));
    }
}

static int compare_lines(const void *first, const void *second)
{
    return GREATER_FIRST(((const struct budget_edit *)second)->line,
                         ((const struct budget_edit *)first)->line);
}

/* A link stays one, and the file keeps its permissions. */
static bool write_edited(const struct budget *budget, struct edits *edits, const char *path)
{
    struct output output;
    struct stat status;
    char *target = realpath(path, NULL);
    const bool is_file = target && !stat(target, &status) && S_ISREG(status.st_mode);
    const bool is_open = is_file && output_open(&output, target);
    free(target);
    if (!is_file)
        say_error("%s is not a regular file, so it cannot be updated", path);
    if (!is_open)
        return false;

    qsort(edits->at, edits->count, sizeof *edits->at, compare_lines);
    char *text = budget_edited(budget, edits->at, edits->count);
    fputs(text, output.stream);
    free(text);
    fchmod(fileno(output.stream), status.st_mode & 0666);
    return output_finish(&output);
}

int update_budget(const struct inputs *inputs, struct budget *budget,
                  const struct symbol_options *symbols, const char *path)
{
    struct ranges ranges = {0};
    struct edits edits = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < inputs->count; i++)
        is_sound = survey_capture(&inputs->at[i], budget, symbols, &ranges, NULL);
    if (is_sound) {
        for (size_t line = 0; line < ranges.count; line++)
            edit_limit(&edits, &ranges.at[line], &ranges, path);
        edit_made_on(&edits, budget, ranges.first, path);
        if (!edits.count) {
            say("%s needs no change", path);
        } else if ((is_sound = write_edited(budget, &edits, path))) {
            for (size_t i = 0; i < edits.news_count; i++)
                say("%s", edits.news[i]);
            survey_advise(inputs->count);
        }
    }
    while (edits.count)
        free(edits.at[--edits.count].value);
    while (edits.news_count)
        free(edits.news[--edits.news_count]);
    free(edits.at);
    free(edits.news);
    ranges_free(&ranges);
    return is_sound ? STATUS_OK : STATUS_NO_VERDICT;
}
