#include "analysis/gate/stale.h"

#include "analysis/gate/range.h"

#define MOST_NAMED 3

/* A limit is loose only if it is for every capture that it applies to. */
struct loose_limit {
    bool is_tight;
    char *text; /* "peak is 100 MiB of 8.00 GiB", for the largest figure. */
    uint64_t most;
};

/* A run that fails is no measure of what good runs need. */
static bool is_loose(struct verdict *verdict, struct check *check)
{
    const struct figure *figure = &check->figure;
    if (!figure->type->assess || figure_is_count(figure) || verdict->status != STATUS_OK ||
        check->reason || !limit_is_loose(check->allowed, figure->most, 0))
        return false;
    verdict_assess(verdict, check);
    return limit_is_loose(check->allowed, figure->most, figure->noise);
}

void staleness_add(struct staleness *stale, struct verdict *verdict)
{
    const struct trace_info *info = &verdict->report.analysis.capture->info;
    for (enum made_on_key origin = 0; origin < MADE_ON_KEYS && !verdict->reason; origin++) {
        if (!stale->origins[origin] && !budget_fits(verdict->budget, origin, info))
            stale->origins[origin] = new_text("%s", made_on_value(origin, info));
    }
    for (struct check *check = verdict->checks; check < verdict->checks + verdict->count; check++) {
        while (stale->line_count <= check->limit.line)
            APPEND(stale->by_line, stale->line_count);
        struct loose_limit *line = &stale->by_line[check->limit.line];
        line->is_tight = line->is_tight || !check->limit.line || !is_loose(verdict, check);
        if (line->is_tight || (line->text && check->figure.value <= line->most))
            continue;
        free(line->text);
        line->most = check->figure.value;
        line->text = new_text("%s is %s of %s", shortened(check->title, 60).text,
                              figure_text(&check->figure).text, show_bytes(check->allowed).text);
    }
}

void staleness_explain(const struct staleness *stale, const struct budget *budget,
                       char ***sentences, size_t *count)
{
    for (enum made_on_key origin = 0; origin < MADE_ON_KEYS; origin++) {
        const struct made_on *made_on = budget_made_on(budget, origin);
        if (stale->origins[origin])
            *APPEND(*sentences, *count) = new_text(
                "the budget was made on another %s: \"%s\", and now \"%s\". Sizes depend "
                "on that; 'check --update' accepts it",
                origin == MADE_ON_GPU ? "GPU" : "driver", made_on->pattern, stale->origins[origin]);
    }

    struct phrase list = {""};
    size_t loose = 0;
    for (const struct loose_limit *line = stale->by_line;
         line && line < stale->by_line + stale->line_count; line++) {
        if (line->text && !line->is_tight && loose++ < MOST_NAMED)
            phrase_append(&list, line->text);
    }
    if (loose)
        *APPEND(*sentences, *count) =
            new_text("the budget is stale, as %s would let the program double: %s%s. 'check "
                     "--update' lowers %s",
                     counted(loose, "limit").text, list.text, loose > MOST_NAMED ? ", ..." : "",
                     loose > 1 ? "them" : "it");
}

void staleness_free(struct staleness *stale)
{
    for (size_t i = 0; i < stale->line_count; i++)
        free(stale->by_line[i].text);
    free(stale->by_line);
    for (enum made_on_key origin = 0; origin < MADE_ON_KEYS; origin++)
        free(stale->origins[origin]);
    *stale = (struct staleness){0};
}
