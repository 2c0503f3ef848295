#include "cli/gate/gate.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "analysis/gate/verdict.h"
#include "base/program/message.h"
#include "base/program/output.h"
#include "cli/input/report.h"

#define KIB 1024ull

/* For each limit: the most that any capture has, and whether one of them could not tell. */
struct figures {
    uint64_t most[MAX_LIMITS];
    bool unanswered[MAX_LIMITS];
};

/* Measures as `check` itself does, against limits that nothing exceeds. */
static bool measure(struct figures *figures, const struct input *input,
                    const struct symbol_options *symbols)
{
    struct budget budget = {0};
    for (size_t i = 0; i < MAX_LIMITS; i++)
        budget.limits[i] = (struct limit){true, {UINT64_MAX}};

    struct verdict verdict = {0};
    input_open_report(&verdict.report, input, symbols);
    if (verdict_reach(&verdict, &budget))
        input_error(input, &verdict.report.analysis.error);
    else if (verdict.reason)
        say_error("%s: no budget can be made: %s", input->path, verdict.reason);
    for (size_t i = 0; i < verdict.count; i++) {
        figures->unanswered[i] |= verdict.measurements[i].reason != NULL;
        const struct measurement *measurement = &verdict.measurements[i];
        const uint64_t most =
            measurement->most > measurement->value ? measurement->most : measurement->value;
        figures->most[i] = most > figures->most[i] ? most : figures->most[i];
    }
    bool measured = !verdict.reason;
    verdict_free(&verdict);
    return measured;
}

/* Rounded up by at most 1%, unless even the smallest rise is to fail. */
static struct phrase limit_text(const struct limit_type *type, uint64_t value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    if (type->form == AMOUNT_COUNT || !value)
        return phrase("%" PRIu64, value);

    const bool exact = type->traits & LIMIT_EXACT;
    size_t unit = 0;
    for (; unit < 3 && (value % KIB == 0 || (!exact && value >= 100 * KIB)); unit++)
        value = (value - 1) / KIB + 1;
    return phrase("%" PRIu64 " %s", value, units[unit]);
}

static void write_budget(FILE *stream, const struct figures *figures)
{
    const struct limit_type *type;
    enum finding_id finding;
    unsigned parts[FINDING_COUNT] = {0};
    for (size_t i = 0; (type = limit_type_at(i, &finding)); i++)
        parts[finding] += type->traits & LIMIT_PART && !figures->unanswered[i];

    fputs(
        "# A GPU memory budget for `vkrmv check --budget` and `vkrmv run --budget`.\n\n[limits]\n",
        stream);
    for (size_t i = 0; (type = limit_type_at(i, &finding)); i++) {
        if (figures->unanswered[i] || (type->traits & LIMIT_PART && parts[finding] < 2))
            continue;
        struct phrase entry = phrase("%s%s = %s", type->traits & LIMIT_UNSTEADY ? "# " : "",
                                     type->key, limit_text(type, figures->most[i]).text);
        fprintf(stream, "%-28s # %s\n", entry.text, type->help);
    }
    fprintf(stream, "%-28s # Widens every limit but those on leaks, growth and failures\n",
            "tolerance = 10%");
    fputs("\n# Limits for the objects with a certain name, or made in a certain function:\n"
          "# [name texture*]\n# peak = 200 MiB\n# [site load_level]\n# peak = 1 GiB\n"
          "\n# Known leaks:\n# [suppress]\n# name = font atlas\n# site = create_cache\n",
          stream);
}

int starter_write(const struct inputs *inputs, const struct symbol_options *symbols,
                  const char *path)
{
    struct stat existing;
    if (path && stat(path, &existing) == 0 && S_ISREG(existing.st_mode) && existing.st_size)
        return say_error("%s exists, and --init would lose what is in it; remove it first", path);
    struct figures figures = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        if (!measure(&figures, &inputs->at[i], symbols))
            return STATUS_NO_VERDICT;
    }

    struct output output;
    if (!output_open(&output, path))
        return STATUS_NO_VERDICT;
    write_budget(output.stream, &figures);
    if (!output_finish(&output))
        return STATUS_NO_VERDICT;
    const struct limit_type *type;
    for (size_t i = 0; (type = limit_type_at(i, NULL)); i++) {
        if (figures.most[i] && type->describe)
            say_warning("this run %s, and the budget allows it",
                        type->describe(figures.most[i]).text);
    }
    if (path)
        say("wrote %s", path);
    return STATUS_OK;
}
