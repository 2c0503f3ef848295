#include "cli/gate/starter.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/gate/verdict.h"
#include "cli/util/message.h"
#include "cli/util/output.h"
#include "cli/util/units.h"
#include "cli/views/page.h"

#define KIB 1024ull

/* The most that any capture has of each, and whether one of them could not tell. */
struct figures {
    uint64_t most[LIMIT_COUNT];
    bool unanswered[LIMIT_COUNT];
};

/* Measures as `check` itself does, against limits that nothing exceeds. */
static bool measure(struct figures *figures, const struct input *input,
                    const struct symbol_options *symbols)
{
    struct budget budget = {0};
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++)
        budget.limits[kind] = (struct limit){true, {UINT64_MAX}};

    struct verdict verdict;
    if (verdict_reach(&verdict, input, &budget, symbols) && verdict.reason)
        say_error("%s: no budget can be made: %s", input->path, verdict.reason);
    for (size_t i = 0; i < verdict.count; i++) {
        const struct finding *finding = &verdict.findings[i];
        figures->unanswered[finding->kind] |= finding->reason != NULL;
        if (finding->actual > figures->most[finding->kind])
            figures->most[finding->kind] = finding->actual;
    }
    bool measured = !verdict.reason;
    verdict_free(&verdict);
    return measured;
}

/* Exact for a leak, so that the smallest new one fails. Otherwise rounded up by at most 1%. */
static struct phrase spell(enum limit_kind kind, uint64_t value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    if (kind == LIMIT_ALLOCATIONS || !value)
        return phrase("%" PRIu64, value);
    bool exact = kind == LIMIT_LEAKED || kind == LIMIT_GROWTH;
    size_t unit = 0;
    for (; unit < 3 && (value % KIB == 0 || (!exact && value >= 100 * KIB)); unit++)
        value = (value - 1) / KIB + 1;
    return phrase("%" PRIu64 " %s", value, units[unit]);
}

static void write_budget(FILE *stream, const struct figures *figures)
{
    static const char *const explanations[] = {
#define X(constant, key, form, value, help) help,
        LIMITS(X)
#undef X
    };
    int heaps = 0;
    for (enum limit_kind kind = LIMIT_PEAK_LOCAL; kind <= LIMIT_PEAK_SYSTEM; kind++)
        heaps += !figures->unanswered[kind];

    fputs(
        "# A GPU memory budget for `vkrmv check --budget` and `vkrmv run --budget`.\n\n[limits]\n",
        stream);
    for (enum limit_kind kind = 0; kind < LIMIT_COUNT; kind++) {
        bool is_heap = kind >= LIMIT_PEAK_LOCAL && kind <= LIMIT_PEAK_SYSTEM;
        if (figures->unanswered[kind] || (is_heap && heaps < 2))
            continue;
        /* Slack rises when a resource shrinks, which is no regression, so it starts switched off.
         */
        struct phrase entry = phrase("%s%s = %s", kind == LIMIT_SLACK ? "# " : "", limit_key(kind),
                                     spell(kind, figures->most[kind]).text);
        fprintf(stream, "%-28s # %s\n", entry.text, explanations[kind]);
    }
    fprintf(stream, "%-28s # Widens every limit but leaked and growth\n", "tolerance = 10%");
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
    if (figures.most[LIMIT_LEAKED])
        say_warning("this run leaked %s, and the budget allows it",
                    show_bytes(figures.most[LIMIT_LEAKED]).text);
    if (figures.most[LIMIT_GROWTH])
        say_warning("this run grew by %s a frame or submit, and the budget allows it",
                    show_bytes(figures.most[LIMIT_GROWTH]).text);
    if (path)
        say("wrote %s", path);
    return STATUS_OK;
}
