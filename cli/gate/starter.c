/* `check --init`: a first budget, from one or more runs of one or more tests. */
#include "cli/gate/gate.h"

#include <inttypes.h>
#include <string.h>

#include "base/program/message.h"
#include "base/program/output.h"

#define KIB 1024ull
#define TOLERANCE_PERCENT 10
#define NOISE_PERCENT 8 /* More room for noisy runs. With both, a rise of 20% still fails. */

/* The tolerance adds little to a count below SMALL_COUNT, so that gets COUNT_HEADROOM more. */
#define SMALL_COUNT 30
#define COUNT_HEADROOM 3

/* Some rows of a summary: the captures with one label or program, or all. */
struct runs {
    const struct summary_row *rows;
    size_t count;
};

/* What they measured for one limit. */
struct range {
    size_t answers;
    uint64_t least, most;
    bool uneven;
};

/* A line of the budget. */
struct choice {
    bool written, if_known;
    uint64_t value;
    struct phrase unsteady; /* If set, the line is commented out with this reason. */
};

static const struct trace_info *info_of(const struct summary_row *row)
{
    return &row->identity.capture->info;
}

static struct range range_of(struct runs runs, size_t limit)
{
    struct range range = {.least = UINT64_MAX};
    for (size_t i = 0; i < runs.count; i++) {
        const struct figure *figure = summary_figure(&runs.rows[i], limit);
        if (figure->most == UNBOUNDED)
            continue;
        const uint64_t passing = figure->most ? figure->most : figure->is_not_none;
        range.answers++;
        range.least = passing < range.least ? passing : range.least;
        range.most = passing > range.most ? passing : range.most;
        range.uneven |= figure->uneven;
    }
    return range;
}

/* Whether they are runs of the same thing, so that their differences are noise. */
static bool are_reruns(struct runs runs)
{
    const struct trace_info *first = info_of(runs.rows);
    for (size_t i = 1; i < runs.count; i++) {
        const struct trace_info *info = info_of(&runs.rows[i]);
        if (strcmp(info->process.name, first->process.name) != 0 ||
            info->process.rank != first->process.rank || info->gpu.index != first->gpu.index ||
            (!*info->identity.label && !trace_same_arguments(info, first)))
            return false;
    }
    return true;
}

/* Rounded up by at most 1%, unless even the smallest rise is to fail. */
static struct phrase limit_text(const struct figure_type *type, uint64_t value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    if (type->form == AMOUNT_COUNT || !value)
        return phrase("%" PRIu64, value);

    const bool exact = type->traits & FIGURE_FAULT;
    size_t unit = 0;
    for (; unit < 3 && (value % KIB == 0 || (!exact && value >= 100 * KIB)); unit++)
        value = (value - 1) / KIB + 1;
    return phrase("%" PRIu64 " %s", value, units[unit]);
}

static bool any_killed(struct runs runs)
{
    bool killed = false;
    for (size_t i = 0; i < runs.count; i++)
        killed |= runs.rows[i].identity.capture->extent.ended == TRACE_ENDED_KILLED;
    return killed;
}

/* Whether timing plays a part in the figures, so that the next run may be unlike any of these. */
static bool are_noisy(struct runs runs)
{
    bool noisy = any_killed(runs);
    foreach_limit_type (type, i)
        noisy |= range_of(runs, i).least < range_of(runs, i).most;
    return noisy;
}

static struct phrase why_unsteady(const struct figure_type *type, struct runs runs,
                                  struct range range, bool reruns, bool noisy)
{
    const uint64_t spread = range.most - range.least;
    const bool too_wide =
        type->traits & FIGURE_FAULT
            ? spread != 0
            : type->form != AMOUNT_COUNT && spread > range.most / 100 * TOLERANCE_PERCENT;
    if (reruns && too_wide && !(type->traits & FIGURE_ESSENTIAL))
        return phrase("from %s to %s in %s", limit_text(type, range.least).text,
                      limit_text(type, range.most).text, counted(range.answers, "run").text);
    if (range.uneven && (range.answers == 1 || spread))
        return phrase("the rise is uneven, and may be only loading");
    if (noisy && any_killed(runs) && type->traits & FIGURE_AT_END)
        return phrase("the process was killed, so timing decides what is left");
    if (noisy && type->traits & FIGURE_LASTING)
        return phrase("timing plays a part in these runs, and decides what lasts");
    return phrase("%s",
                  type->traits & FIGURE_UNSTEADY ? "it also rises when a resource shrinks" : "");
}

static uint64_t with_headroom(const struct figure_type *type, struct range range, bool noisy)
{
    if (type->traits & FIGURE_FAULT)
        return range.most;
    if (type->form == AMOUNT_COUNT)
        return range.most + (noisy ? range.most - range.least : 0) +
               (range.most < SMALL_COUNT ? COUNT_HEADROOM : 0);
    const uint64_t roomy = range.least + range.least / 100 * NOISE_PERCENT;
    return noisy && roomy > range.most ? roomy : range.most;
}

static void choose(struct choice choices[MAX_FIGURES], struct runs runs, bool reruns)
{
    unsigned parts = 0;
    foreach_limit_type (type, index)
        parts += type->traits & FIGURE_PART && range_of(runs, index).answers;

    const bool noisy = reruns && are_noisy(runs);
    foreach_figure_type (type, index) {
        const struct range range = range_of(runs, index);
        choices[index] = (struct choice){0};
        if (range.answers && !(type->traits & FIGURE_PART && parts < 2))
            choices[index] =
                (struct choice){true, range.answers < runs.count, with_headroom(type, range, noisy),
                                why_unsteady(type, runs, range, reruns, noisy)};
    }

    /* A fault was measured as if its companion had a limit. Without one, it may be unknown. */
    foreach_limit_type (type, index) {
        if (type->traits & FIGURE_FAULT && type->companion)
            choices[index].if_known |= *choices[figure_index(type->companion)].unsteady.text != 0;
    }
}

static void write_limit(FILE *stream, const struct figure_type *type, const struct choice *choice,
                        const char *remark)
{
    const bool unsteady = *choice->unsteady.text;
    const struct phrase entry =
        phrase("%s%s = %s%s", unsteady ? "# " : "", type->key, limit_text(type, choice->value).text,
               choice->if_known ? " " LIMIT_IF_KNOWN : "");
    if (unsteady)
        fprintf(stream, "%-28s # Unsteady: %s\n", entry.text, choice->unsteady.text);
    else if (remark)
        fprintf(stream, "%-28s # %s\n", entry.text, remark);
    else
        fprintf(stream, "%s\n", entry.text);
}

/* A new test may be as large as any, but may not leak or grow, and may be short. */
static void choose_for_new_tests(struct choice choices[MAX_FIGURES], struct runs all)
{
    choose(choices, all, false);
    foreach_limit_type (type, index) {
        if (type->traits & FIGURE_RATE)
            choices[index] = (struct choice){true, true};
        else if (type->traits & FIGURE_FAULT)
            choices[index].value = 0;
        else if (type->traits & FIGURE_LASTING)
            choices[index].if_known = true;
    }
}

static void write_section(FILE *stream, struct runs runs, const struct choice general[MAX_FIGURES])
{
    struct choice choices[MAX_FIGURES] = {0};
    char *pattern = budget_pattern_of(trace_info_name(info_of(runs.rows)));
    fprintf(stream, "\n[process %s]\n", pattern);
    free(pattern);
    choose(choices, runs, are_reruns(runs));
    foreach_limit_type (type, i) {
        const struct choice *own = &choices[i];
        const bool inherited = type->traits & FIGURE_FAULT && !own->value && !*own->unsteady.text &&
                               general[i].if_known >= own->if_known;
        if (!own->written || inherited || type->traits & FIGURE_UNSTEADY)
            continue;
        write_limit(stream, type, own, NULL);
        if (*own->unsteady.text)
            fprintf(stream, "%s = " LIMIT_NONE "\n", type->key);
    }
}

static int by_name(const void *left, const void *right)
{
    const struct summary_row *a = left, *b = right;
    return strverscmp(trace_info_name(info_of(a)), trace_info_name(info_of(b)));
}

/* Those at the start that have one name. */
static struct runs first_runs(struct runs rest)
{
    struct runs runs = {rest.rows, 1};
    while (runs.count < rest.count && !by_name(rest.rows, &rest.rows[runs.count]))
        runs.count++;
    return runs;
}

static void write_budget(FILE *stream, struct runs all)
{
    const bool is_suite = first_runs(all).count < all.count;
    struct choice choices[MAX_FIGURES] = {0};
    if (is_suite)
        choose_for_new_tests(choices, all);
    else
        choose(choices, all, are_reruns(all));

    fprintf(stream,
            "# A GPU memory budget for `vkrmv check --budget` and `vkrmv run "
            "--budget`.\n\n[limits]%s\n",
            is_suite
                ? "                     # For new tests, and what a [process] section leaves out"
                : "");
    foreach_limit_type (type, i) {
        if (choices[i].written)
            write_limit(stream, type, &choices[i], type->help);
    }
    fprintf(stream, "%-28s # Widens every limit but those on leaks, growth and failures\n",
            phrase("tolerance = %d%%", TOLERANCE_PERCENT).text);
    for (struct runs rest = all; is_suite && rest.count;) {
        const struct runs runs = first_runs(rest);
        if (*trace_info_name(info_of(runs.rows)))
            write_section(stream, runs, choices);
        rest = (struct runs){rest.rows + runs.count, rest.count - runs.count};
    }
    fputs("\n# Limits for the objects with a certain name, or made in a certain function:\n"
          "# [name texture*]\n# peak = 200 MiB\n# [site load_level]\n# peak = 1 GiB\n"
          "\n# Known leaks:\n# [suppress]\n# name = font atlas\n# site = create_cache\n",
          stream);
}

static void warn_of_faults(struct runs all)
{
    foreach_limit_type (type, i) {
        const struct summary_row *worst = NULL;
        size_t count = 0;
        for (const struct summary_row *row = all.rows; row < all.rows + all.count; row++) {
            const struct figure *figure = summary_figure(row, i);
            if (!(type->traits & FIGURE_FAULT) || !figure->value || figure->most == UNBOUNDED)
                continue;
            if (!count++ || figure->value >= summary_figure(worst, i)->value)
                worst = row;
        }
        if (!worst)
            continue;
        const struct phrase others =
            phrase("; likewise %s", counted(count - 1, "other capture").text);
        say_warning("%s has %s, and the budget allows it%s",
                    all.count > 1 ? worst->name : "this run",
                    figure_statement(summary_figure(worst, i)).text, count > 1 ? others.text : "");
    }
    const struct runs first = first_runs(all);
    if (first.count == all.count && !are_reruns(all))
        say_warning("these captures differ but have one name, so each is held to the largest; "
                    "to give each test its own limits, set VKRMV_LABEL");
}

static int write_file(struct runs all, const char *path)
{
    for (size_t i = 0; i < all.count; i++) {
        const struct summary_row *row = &all.rows[i];
        if (!row->complete)
            return say_error("%s: no budget can be made. %s", row->identity.path, row->sentence);
        if (row->identity.capture->extent.ended == TRACE_ENDED_RUNNING)
            return say_error("%s: no budget can be made while its process is still running",
                             row->identity.path);
    }
    struct output output;
    if (!output_open(&output, path))
        return STATUS_NO_VERDICT;
    write_budget(output.stream, all);
    if (!output_finish(&output))
        return STATUS_NO_VERDICT;
    warn_of_faults(all);
    if (path && strcmp(path, "-") != 0)
        say("wrote %s", path);
    return STATUS_OK;
}

int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path)
{
    if (output_replaces_content(path))
        return say_error("%s exists, and --init would lose what is in it; remove it first", path);

    struct summary summary = {0};
    summary_measure(&summary, inputs, symbols, SUMMARY_AS_CHECKED);
    inputs_warn_of_lookalikes(inputs);
    qsort(summary.rows, summary.count, sizeof *summary.rows, by_name);
    const int status = write_file((struct runs){summary.rows, summary.count}, path);
    summary_free(&summary);
    return status;
}
