#include "cli/gate/starter.h"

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

/* A line that a test's section has, unless [limits] says the same. */
struct test_line {
    size_t line;
    char *text;
    bool if_known, is_unsteady;
    bool is_no_fault; /* It allows none of a fault. */
};

/* All that is kept of a test's plan, as there may be thousands of tests. */
struct test {
    const char *name;
    struct test_line *lines;
    bool *answers; /* For each line of the probe, whether any run could answer it. */
    size_t line_count, answer_count;
};

/* The test that has the most of a fault, and how many have any. */
struct offender {
    struct range range;
    const char *name;
    size_t count;
};

struct suite {
    struct plan all;
    struct test *tests;
    size_t test_count;
    struct offender offenders[MAX_FIGURES];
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
    struct limit limit = {.given = true, .amount = {INT64_MAX}, .if_known = true, .is_probe = true};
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
    plan->choices = NULL;
}

/* ---- Writing -------------------------------------------------------------------------------- */

static struct phrase key_of(const struct range *range)
{
    if (!range->part.type)
        return phrase("%s", range->type->key);
    return phrase("%s-%s", range->type->key, part_name(range->part).text);
}

/* For the caller to free. */
static char *limit_line(const char *key, const struct choice *choice, const char *remark)
{
    const bool unsteady = *choice->unsteady.text;
    const struct phrase entry = phrase("%s%s = %s%s", unsteady ? "# " : "", key,
                                       range_limit_text(choice->range, choice->value).text,
                                       choice->if_known ? " " LIMIT_IF_KNOWN : "");
    if (unsteady)
        return new_text("%-*s # Unsteady: %s", COMMENT_COLUMN, entry.text, choice->unsteady.text);
    return remark ? new_text("%-*s # %s", COMMENT_COLUMN, entry.text, remark)
                  : new_text("%s", entry.text);
}

static void write_limit(FILE *stream, const char *key, const struct choice *choice,
                        const char *remark)
{
    char *text = limit_line(key, choice, remark);
    fprintf(stream, "%s\n", text);
    free(text);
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
static void write_test(FILE *stream, const struct test *test, const struct plan *general)
{
    char *pattern = budget_pattern_of(test->name);
    fprintf(stream, "\n[process %s]\n", pattern);
    free(pattern);
    for (const struct test_line *own = test->lines; own < test->lines + test->line_count; own++) {
        const struct choice *inherited = &general->choices[own->line];
        if (own->is_no_fault && inherited->if_known >= own->if_known)
            continue;
        fprintf(stream, "%s\n", own->text);
        if (own->is_unsteady && inherited->written)
            fprintf(stream, "%s = " LIMIT_NONE "\n", key_of(inherited->range).text);
    }

    /* Nor may a limit for new tests apply to one that cannot answer it. */
    for (size_t line = 0; line < test->answer_count; line++) {
        const struct choice *inherited = &general->choices[line];
        if (inherited->written && !inherited->if_known && !*inherited->unsteady.text &&
            !test->answers[line])
            fprintf(stream, "%s = " LIMIT_NONE "\n", key_of(inherited->range).text);
    }
}

static void write_made_on(FILE *stream, const struct inputs *inputs)
{
    struct interner seen = {0};
    fputs("\n# A capture from anywhere else draws a warning, as sizes depend on both.\n[" MADE_ON
          "]\n",
          stream);
    for (enum made_on_key origin = 0; origin < MADE_ON_KEYS; origin++) {
        for (size_t i = 0; i < inputs->count; i++) {
            const char *text = made_on_value(origin, info_of(&inputs->at[i]));
            if (!*text || intern_find(&seen, text, strlen(text)))
                continue;
            intern_text(&seen, text);
            char *pattern = budget_pattern_of(text);
            fprintf(stream, "%s = %s\n", made_on_name(origin), pattern);
            free(pattern);
        }
        intern_clear(&seen);
    }
}

static void write_budget(FILE *stream, const struct suite *suite, const struct inputs *inputs)
{
    const struct plan *all = &suite->all;
    const size_t test_count = suite->test_count;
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
        if (*suite->tests[i].name)
            write_test(stream, &suite->tests[i], all);
    }
    write_made_on(stream, inputs);
    fputs("\n# Limits for the objects with a certain name, or made in a certain function:\n"
          "# [name texture*]\n# peak = 200 MiB\n# [site load_level]\n# peak = 1 GiB\n"
          "\n# Known leaks:\n# [suppress]\n# name = font atlas\n# site = create_cache\n",
          stream);
}

static void warn(const struct suite *suite, size_t runs)
{
    foreach_limit_type (type, index) {
        const struct offender *offender = &suite->offenders[index];
        if (offender->count)
            survey_warn_of_fault(&offender->range, runs > 1 ? offender->name : "this run",
                                 offender->count - 1);
    }
    if (suite->test_count == 1 && suite->all.ranges.kinship == RUNS_OF_SEVERAL_TESTS)
        say_warning("these captures differ but have one name, so each is held to the largest; "
                    "to give each test its own limits, set VKRMV_LABEL");
    if (suite->test_count)
        survey_advise(runs / suite->test_count);
}

/* ---- The command ---------------------------------------------------------------------------- */

static int by_name(const void *left, const void *right)
{
    struct input *const *a = left, *const *b = right;
    return strverscmp(trace_info_name(info_of(*a)), trace_info_name(info_of(*b)));
}

/* For the plan of a test whose runs have all been added. */
static void add_test(struct suite *suite, struct plan *plan)
{
    const struct ranges *ranges = &plan->ranges;
    struct test *test = APPEND(suite->tests, suite->test_count);
    test->name = trace_info_name(ranges->first);
    choose(plan);
    for (size_t line = 0; line < ranges->count; line++) {
        const struct choice *own = &plan->choices[line];
        *APPEND(test->answers, test->answer_count) = own->range->answers;
        if (!own->written || own->range->type->traits & FIGURE_UNSTEADY)
            continue;
        const bool is_unsteady = *own->unsteady.text;
        *APPEND(test->lines, test->line_count) = (struct test_line){
            .line = line,
            .text = limit_line(key_of(own->range).text, own, NULL),
            .if_known = own->if_known,
            .is_unsteady = is_unsteady,
            .is_no_fault = own->range->type->traits & FIGURE_FAULT && !own->value && !is_unsteady,
        };
    }

    foreach_limit_type (type, index) {
        const struct range *range = &ranges->at[line_of(index)];
        struct offender *offender = &suite->offenders[index];
        offender->count += range->worst.value != 0;
        if (range->worst.value && range->worst.value >= offender->range.worst.value)
            *offender = (struct offender){*range, test->name, offender->count};
    }
}

static void suite_free(struct suite *suite)
{
    for (struct test *test = suite->tests; test < suite->tests + suite->test_count; test++) {
        for (size_t i = 0; i < test->line_count; i++)
            free(test->lines[i].text);
        free(test->lines);
        free(test->answers);
    }
    free(suite->tests);
    plan_free(&suite->all);
}

/* Adds a test for each name among the captures. Returns false after saying why not. */
static bool survey(struct suite *suite, const struct inputs *inputs,
                   const struct symbol_options *symbols)
{
    struct budget probe = make_probe();
    struct input **sorted = new_array(inputs->count, sizeof(struct input *));
    struct plan plan = {0};
    bool is_sound = true;
    for (size_t i = 0; i < inputs->count; i++)
        sorted[i] = &inputs->at[i];
    qsort(sorted, inputs->count, sizeof(struct input *), by_name);
    for (size_t i = 0; is_sound && i < inputs->count; i++) {
        is_sound = survey_capture(sorted[i], &probe, symbols, &plan.ranges, &suite->all.ranges);
        if (is_sound && (i + 1 == inputs->count || by_name(&sorted[i], &sorted[i + 1]))) {
            add_test(suite, &plan);
            plan_free(&plan);
        }
    }
    plan_free(&plan);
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

    struct suite suite = {0};
    struct output output;
    bool is_written = survey(&suite, inputs, symbols) && output_open(&output, path);
    if (is_written) {
        inputs_warn_of_lookalikes(inputs);
        choose(&suite.all);
        if (suite.test_count > 1)
            loosen_for_new_tests(&suite.all);
        write_budget(output.stream, &suite, inputs);
        is_written = output_finish(&output);
    }
    if (is_written)
        warn(&suite, inputs->count);
    if (is_written && !output_means_stdout(path))
        say("wrote %s", path);
    suite_free(&suite);
    return is_written ? STATUS_OK : STATUS_NO_VERDICT;
}
