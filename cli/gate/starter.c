/* `check --init`: a first budget, from one or more runs of one or more tests. The captures are
 * judged by a probe, a budget with every limit that there is, and each of its lines is then kept
 * or dropped by the traits of its figure. */
#include "cli/gate/gate.h"

#include <string.h>

#include "base/program/maps.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/gate/survey.h"

#define COMMENT_COLUMN 28

/* A line of the budget. */
struct choice {
    const struct range *range;
    bool written, if_known;
    uint64_t value;
    struct phrase unsteady; /* If set, the line is commented out with this reason. */
};

/* The runs of one test, or of all, with a choice for each line of the probe. */
struct plan {
    struct ranges ranges;
    struct choice *choices;
};

static const struct trace_info *info_of(const struct input *input)
{
    return &input->capture->info;
}

/* The figures of the whole run have the first lines, in the order of their indices. */
static unsigned line_of(size_t index)
{
    return (unsigned)index + 1;
}

/* A kind gets a line for each of its figures, and any other part for its essential one. */
static struct budget make_probe(void)
{
    struct budget probe = {0};
    struct limit limit = {.given = true, .amount = {INT64_MAX}, .if_known = true};
    foreach_limit_type (type, index) {
        limit.line = line_of(index);
        probe.limits[index] = limit;
    }
    limit.line = line_of(MAX_FIGURES);
    for (struct part part = {0}; part_next(&part);) {
        foreach_any_figure_type (type, index) {
            if (part_has_figure(part, type) && type->traits & (FIGURE_BY_KIND | FIGURE_ESSENTIAL)) {
                *part_limits_entry(&probe.parts, part, index) = limit;
                limit.line++;
            }
        }
    }
    return probe;
}

/* ---- Choosing ------------------------------------------------------------------------------- */

static struct phrase why_unsteady(const struct choice *choice, const struct ranges *all)
{
    const struct range *range = choice->range;
    const unsigned traits = range->type->traits;
    const bool varies = range->least < range->most, noisy = ranges_are_noisy(all);
    const bool too_wide = traits & FIGURE_FAULT
                              ? varies
                              : range->type->form != AMOUNT_COUNT &&
                                    limit_is_loose(choice->value, range->least, range->noise);
    if (all->kinship == RUNS_OF_ONE_TEST && too_wide &&
        !(traits & FIGURE_ESSENTIAL && !range->part.type))
        return phrase("from %s to %s in %s", range_limit_text(range, range->least).text,
                      range_limit_text(range, range->most).text,
                      counted(range->answers, "run").text);
    if (range->uneven && (range->answers == 1 || varies))
        return phrase("the rise is uneven, and may be only loading");
    if (noisy && all->any_killed && traits & FIGURE_AT_END)
        return phrase("the process was killed, so timing decides what is left");
    if (noisy && all->any_short && traits & FIGURE_AFTER_WARM_UP)
        return phrase("these runs are too short to have warmed up");
    if (noisy && traits & FIGURE_LASTING)
        return phrase("timing plays a part in these runs, and decides what lasts");
    return phrase("%s", traits & FIGURE_UNSTEADY ? "it also rises when a resource shrinks" : "");
}

static const struct choice *companion_of(const struct plan *plan, const struct range *range)
{
    for (size_t line = 0; line < plan->ranges.count; line++) {
        const struct range *other = &plan->ranges.at[line];
        if (other->type && strcmp(other->type->key, range->type->companion) == 0 &&
            parts_are_equal(other->part, range->part))
            return &plan->choices[line];
    }
    abort();
}

static void choose(struct plan *plan)
{
    const struct ranges *all = &plan->ranges;
    unsigned parts = 0;
    for (const struct range *range = all->at; range < all->at + all->count; range++)
        parts += range->answers && range->type->traits & FIGURE_PART;

    plan->choices = new_array(all->count + 1, sizeof *plan->choices);
    for (size_t line = 0; line < all->count; line++) {
        const struct range *range = &all->at[line];
        struct choice *choice = &plan->choices[line];
        choice->range = range;
        if (!range->answers || !range->matters || (range->type->traits & FIGURE_PART && parts < 2))
            continue;
        *choice =
            (struct choice){range, true, range->answers < range->runs, range_limit(range, all)};
        choice->unsteady = why_unsteady(choice, all);
    }

    /* A fault was measured as if its companion had a limit. Without one, it may be unknown. */
    for (struct choice *choice = plan->choices; choice < plan->choices + all->count; choice++) {
        const struct figure_type *type = choice->range->type;
        if (!choice->written || !type->companion)
            continue;
        const struct choice *companion = companion_of(plan, choice->range);
        if (type->traits & FIGURE_FAULT)
            choice->if_known |= *companion->unsteady.text != 0;
        if (type->traits & FIGURE_BELOW_COMPANION)
            choice->written = choice->value < companion->value / 2;
    }

    /* Lines for kinds that would be commented out are many, and say little. */
    for (struct choice *choice = plan->choices; choice < plan->choices + all->count; choice++)
        choice->written &= choice->range->part.type != PART_KIND || !*choice->unsteady.text;
}

/* A new test may be as large as any, but may not leak or grow, and may be short. */
static void loosen_for_new_tests(struct plan *plan)
{
    for (struct choice *choice = plan->choices; choice < plan->choices + plan->ranges.count;
         choice++) {
        const struct figure_type *type = choice->range->type;
        if (!type || choice->range->part.type)
            choice->written = false;
        else if (type->traits & FIGURE_RATE)
            *choice = (struct choice){choice->range, true, true};
        else if (type->traits & FIGURE_FAULT)
            choice->value = 0;
        else if (type->traits & FIGURE_AFTER_WARM_UP)
            choice->if_known = true;
    }
}

static void plan_free(struct plan *plan)
{
    ranges_free(&plan->ranges);
    free(plan->choices);
}

/* ---- Writing -------------------------------------------------------------------------------- */

static struct phrase key_of(const struct range *range)
{
    if (!range->part.type)
        return phrase("%s", range->type->key);
    return phrase("%s-%s", range->type->key, part_name(range->part).text);
}

static void write_limit(FILE *stream, const char *key, const struct choice *choice,
                        const char *remark)
{
    const bool unsteady = *choice->unsteady.text;
    const struct phrase entry = phrase("%s%s = %s%s", unsteady ? "# " : "", key,
                                       range_limit_text(choice->range, choice->value).text,
                                       choice->if_known ? " " LIMIT_IF_KNOWN : "");
    if (unsteady)
        fprintf(stream, "%-*s # Unsteady: %s\n", COMMENT_COLUMN, entry.text, choice->unsteady.text);
    else if (remark)
        fprintf(stream, "%-*s # %s\n", COMMENT_COLUMN, entry.text, remark);
    else
        fprintf(stream, "%s\n", entry.text);
}

/* `heading` may be NULL. */
static void write_parts(FILE *stream, const struct plan *plan, enum part_type type,
                        const char *heading)
{
    for (const struct choice *choice = plan->choices; choice < plan->choices + plan->ranges.count;
         choice++) {
        if (!choice->written || choice->range->part.type != type)
            continue;
        if (heading)
            fprintf(stream, "\n# %s\n", heading);
        heading = NULL;
        write_limit(stream, key_of(choice->range).text, choice,
                    type ? NULL : choice->range->type->help);
    }
}

static void write_categories(FILE *stream, const struct plan *plan)
{
    for (const struct choice *choice = plan->choices; choice < plan->choices + plan->ranges.count;
         choice++) {
        if (!choice->written || choice->range->part.type != PART_CATEGORY)
            continue;
        fprintf(stream, "\n%s[category %s]\n", *choice->unsteady.text ? "# " : "",
                part_name(choice->range->part).text);
        write_limit(stream, choice->range->type->key, choice, NULL);
    }
}

/* What [limits] has for every test is not repeated. */
static void write_test(FILE *stream, const struct plan *plan, const struct plan *general)
{
    char *pattern = budget_pattern_of(trace_info_name(plan->ranges.first));
    fprintf(stream, "\n[process %s]\n", pattern);
    free(pattern);
    for (size_t line = 0; line < plan->ranges.count; line++) {
        const struct choice *own = &plan->choices[line];
        if (!own->written || own->range->type->traits & FIGURE_UNSTEADY)
            continue;
        if (own->range->type->traits & FIGURE_FAULT && !own->value && !*own->unsteady.text &&
            general->choices[line].if_known >= own->if_known)
            continue;
        write_limit(stream, key_of(own->range).text, own, NULL);
        if (*own->unsteady.text && general->choices[line].written)
            fprintf(stream, "%s = " LIMIT_NONE "\n", key_of(own->range).text);
    }

    /* Nor may a limit for new tests apply to one that cannot answer it. */
    for (size_t line = 0; line < plan->ranges.count; line++) {
        const struct choice *inherited = &general->choices[line];
        if (inherited->written && !inherited->if_known && !*inherited->unsteady.text &&
            !plan->ranges.at[line].answers)
            fprintf(stream, "%s = " LIMIT_NONE "\n", key_of(inherited->range).text);
    }
}

static void write_made_on(FILE *stream, const struct inputs *inputs)
{
    struct interner seen = {0};
    fputs("\n# A capture from anywhere else draws a warning, as sizes depend on both.\n[" MADE_ON
          "]\n",
          stream);
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++) {
        for (size_t i = 0; i < inputs->count; i++) {
            const char *text = origin_of(origin, info_of(&inputs->at[i]));
            if (!*text || intern_find(&seen, text, strlen(text)))
                continue;
            intern_text(&seen, text);
            char *pattern = budget_pattern_of(text);
            fprintf(stream, "%s = %s\n", origin_key(origin), pattern);
            free(pattern);
        }
        intern_clear(&seen);
    }
}

static void write_budget(FILE *stream, const struct plan *all, const struct plan *tests,
                         size_t test_count, const struct inputs *inputs)
{
    fprintf(stream,
            "# A GPU memory budget for `vkrmv check --budget` and `vkrmv run --budget`.\n"
            "# `vkrmv check --update` accepts a change that was meant.\n\n[limits]%s\n",
            test_count > 1
                ? "                     # For new tests, and what a [process] section leaves out"
                : "");
    write_parts(stream, all, PART_NONE, NULL);
    write_parts(stream, all, PART_MEMORY,
                "The most bytes of resources in each sort of memory type");
    write_parts(
        stream, all, PART_KIND,
        "Objects: the most that are alive, how many usually are, and those made after warm-up");
    write_categories(stream, all);
    for (size_t i = 0; test_count > 1 && i < test_count; i++) {
        if (*trace_info_name(tests[i].ranges.first))
            write_test(stream, &tests[i], all);
    }
    write_made_on(stream, inputs);
    fputs("\n# Limits for the objects with a certain name, or made in a certain function:\n"
          "# [name texture*]\n# peak = 200 MiB\n# [site load_level]\n# peak = 1 GiB\n"
          "\n# Known leaks:\n# [suppress]\n# name = font atlas\n# site = create_cache\n",
          stream);
}

static void warn(const struct plan *tests, size_t test_count, size_t runs)
{
    foreach_limit_type (type, index) {
        const struct plan *worst = NULL;
        size_t count = 0;
        for (const struct plan *test = tests; test < tests + test_count; test++) {
            const uint64_t value = test->ranges.at[line_of(index)].worst.value;
            if (value && (!count++ || value >= worst->ranges.at[line_of(index)].worst.value))
                worst = test;
        }
        if (worst)
            survey_warn_of_fault(&worst->ranges.at[line_of(index)],
                                 runs > 1 ? trace_info_name(worst->ranges.first) : "this run",
                                 count - 1);
    }
    if (test_count == 1 && tests->ranges.kinship == RUNS_OF_SEVERAL_TESTS)
        say_warning("these captures differ but have one name, so each is held to the largest; "
                    "to give each test its own limits, set VKRMV_LABEL");
    if (test_count)
        survey_advise(runs / test_count);
}

/* ---- The command ---------------------------------------------------------------------------- */

static int by_name(const void *left, const void *right)
{
    struct input *const *a = left, *const *b = right;
    return strverscmp(trace_info_name(info_of(*a)), trace_info_name(info_of(*b)));
}

/* Makes a plan for each name among the captures. Returns false after saying why not. */
static bool survey(const struct inputs *inputs, const struct symbol_options *symbols,
                   struct plan *all, struct plan **tests, size_t *count)
{
    struct budget probe = make_probe();
    struct input **sorted = new_array(inputs->count, sizeof(struct input *));
    bool is_sound = true;
    for (size_t i = 0; i < inputs->count; i++)
        sorted[i] = &inputs->at[i];
    qsort(sorted, inputs->count, sizeof(struct input *), by_name);
    for (size_t i = 0; is_sound && i < inputs->count; i++) {
        if (!i || by_name(&sorted[i - 1], &sorted[i]))
            APPEND(*tests, *count);
        is_sound =
            survey_capture(sorted[i], &probe, symbols, &(*tests)[*count - 1].ranges, &all->ranges);
    }
    free(sorted);
    budget_free(&probe);
    return is_sound;
}

int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path)
{
    if (output_replaces_content(path))
        return say_error("%s exists, and --init would lose what is in it; remove it first, or "
                         "use --update",
                         path);

    struct plan all = {0}, *tests = NULL;
    struct output output;
    size_t count = 0;
    bool is_written = survey(inputs, symbols, &all, &tests, &count) && output_open(&output, path);
    if (is_written) {
        inputs_warn_of_lookalikes(inputs);
        choose(&all);
        for (size_t i = 0; i < count; i++)
            choose(&tests[i]);
        if (count > 1)
            loosen_for_new_tests(&all);
        write_budget(output.stream, &all, tests, count, inputs);
        is_written = output_finish(&output);
    }
    if (is_written)
        warn(tests, count, inputs->count);
    if (is_written && path && strcmp(path, "-") != 0)
        say("wrote %s", path);
    for (size_t i = 0; i < count; i++)
        plan_free(&tests[i]);
    free(tests);
    plan_free(&all);
    return is_written ? STATUS_OK : STATUS_NO_VERDICT;
}
