#include "cli/analysis/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "cli/util/memory.h"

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

void comparison_make(struct comparison *comparison, const struct analysis *old,
                     const struct analysis *new, const struct amount *tolerance)
{
    *comparison = (struct comparison){
        .old = old,
        .new = new,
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

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i]);
    free(comparison->notes);
    free(comparison->changes.at);
    *comparison = (struct comparison){0};
}
