#include "analysis/gate/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"

#define NOTE(...) (*APPEND(comparison->notes, comparison->note_count) = new_text(__VA_ARGS__))

static void note_difference(struct comparison *comparison, const char *what, const char *old,
                            const char *new, const char *consequence)
{
    if (strcmp(old, new) != 0)
        NOTE("The %s differ: %s, then %s.%s", what, *old ? old : "unknown", *new ? new : "unknown",
             consequence);
}

static void write_notes(struct comparison *comparison)
{
    const struct analysis *old = comparison->old, *new = comparison->new;
    const struct trace_info *before = &old->capture->info, *after = &new->capture->info;

    for (size_t i = 0; i < old->warning_count; i++)
        NOTE("Old: %s", old->notes[i]);
    for (size_t i = 0; i < new->warning_count; i++)
        NOTE("New: %s", new->notes[i]);
    note_difference(comparison, "programs", before->process.name, after->process.name, "");
    note_difference(comparison, "GPUs", before->gpu.name, after->gpu.name,
                    " Heaps and image sizes depend on the GPU.");
    note_difference(comparison, "drivers", before->gpu.driver, after->gpu.driver,
                    " Image sizes depend on the driver.");
    if (analysis_is_foreign(old) != analysis_is_foreign(new))
        NOTE("Another tool wrote the %s file, and counts the driver's memory among allocations.",
             analysis_is_foreign(old) ? "old" : "new");
    else if (analysis_has_stacks(old) != analysis_has_stacks(new))
        NOTE("The %s capture has no stacks, so unnamed objects are matched by kind and format.",
             analysis_has_stacks(old) ? "new" : "old");
}

void comparison_make(struct comparison *comparison, const struct report *old_report,
                     const struct report *new_report, const struct amount *tolerance)
{
    const struct analysis *old = &old_report->analysis, *new = &new_report->analysis;
    *comparison = (struct comparison){
        .old = old,
        .new = new,
        .totals = report_compare(old_report, new_report),
        .changes =
            changes_find(old->at, new->at, analysis_has_stacks(old) && analysis_has_stacks(new)),
        .old_bytes = old->at->occupancy.size,
        .new_bytes = new->at->occupancy.size,
        .judged = tolerance != NULL,
    };
    write_notes(comparison);
    if (!tolerance)
        return;
    comparison->allowed = amount_of(tolerance, comparison->old_bytes);
    if (!analysis_is_complete(old) || !analysis_is_complete(new))
        comparison->status = STATUS_NO_VERDICT;
    else if (comparison->new_bytes > comparison->old_bytes &&
             comparison->new_bytes - comparison->old_bytes > comparison->allowed)
        comparison->status = STATUS_EXCEEDED;
}

bool comparison_shows(const struct comparison *comparison, const struct total *total)
{
    const bool of_one_run = memcmp(&comparison->old->capture->info, &comparison->new->capture->info,
                                   sizeof(struct trace_info)) == 0;
    return (total->old || total->new || total->tone != TONE_PLAIN) &&
           !(total->of_the_run && of_one_run);
}

struct phrase comparison_verdict(const struct comparison *comparison)
{
    struct phrase change = signed_bytes(comparison->old_bytes, comparison->new_bytes);
    struct figure allowed = show_bytes(comparison->allowed);
    if (comparison->status == STATUS_NO_VERDICT)
        return phrase("No verdict: a capture is incomplete.");
    if (comparison->status == STATUS_OK)
        return phrase("Passed: allocated bytes changed by %s, within the tolerance of %s.",
                      change.text, allowed.text);
    return phrase(
        "Failed: allocated bytes changed by %s, which is %s past the tolerance of %s.", change.text,
        show_bytes(comparison->new_bytes - comparison->old_bytes - comparison->allowed).text,
        allowed.text);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i]);
    free(comparison->notes);
    free(comparison->totals.at);
    free(comparison->changes.at);
    *comparison = (struct comparison){0};
}
