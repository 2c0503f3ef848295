#include "cli/gate/baselines.h"

#include <string.h>

#include "analysis/gate/baseline.h"
#include "base/program/message.h"
#include "cli/input/pairs.h"
#include "cli/input/report.h"

#define MOST_BASELINES 8 /* For one capture. */

bool baselines_open(struct inputs *baselines, const struct arguments *arguments)
{
    char **paths = new_array(arguments->option_count + 1, sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (strcmp(arguments->options[i].option->name, "baseline") == 0)
            paths[count++] = (char *)arguments->options[i].value;
    }
    *baselines = (struct inputs){0};
    const bool is_open = !count || inputs_open_all(baselines, paths);
    free(paths);
    if (is_open && baselines->moment)
        say_error("a baseline is a whole run, so leave the @MOMENT out");
    return is_open && !baselines->moment;
}

void baselines_explain(const struct inputs *baselines, const struct inputs *judged,
                       const struct input *input, struct verdict *verdict,
                       const struct symbol_options *symbols)
{
    const struct input *like[MOST_BASELINES];
    if (!baselines->count || !verdict_has_excess(verdict))
        return;
    const size_t count = inputs_find_like(baselines, judged, input, like, MOST_BASELINES);
    if (!count) {
        say_warning("%s: no capture of the baseline is of this test",
                    verdict->report.analysis.path);
        return;
    }

    struct baseline *baseline = baseline_open(verdict);
    for (size_t i = 0; i < count; i++) {
        struct verdict good = {0};
        input_open_report(&good.report, &baselines->at[like[i] - baselines->at], symbols);
        verdict_reach(&good, verdict->budget);
        if (good.reason || baseline_add(baseline, &good))
            say_warning("%s is left out of the baseline: %s", good.report.analysis.path,
                        good.reason ? good.reason : good.report.analysis.error.message);
        verdict_free(&good);
    }
    baseline_close(&baseline);
}
