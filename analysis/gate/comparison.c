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

static uint64_t excess_of(const struct judgement *judgement)
{
    const uint64_t growth = judgement->new > judgement->old ? judgement->new - judgement->old : 0;
    return growth > judgement->allowed ? growth - judgement->allowed : 0;
}

void comparison_make(struct comparison *comparison, const struct report *old_report,
                     const struct report *new_report, const struct amount *const tolerances[2])
{
    const struct analysis *old = &old_report->analysis, *new = &new_report->analysis;
    *comparison = (struct comparison){
        .old = old,
        .new = new,
        .totals = report_compare(old_report, new_report),
        .changes =
            changes_find(old->at, new->at, analysis_has_stacks(old) && analysis_has_stacks(new)),
        .judgements = {{"allocated", old->at->occupancy.size, new->at->occupancy.size},
                       {"used", old->at->occupancy.used, new->at->occupancy.used}},
    };
    comparison->merged = changes_merge_numbered(&comparison->changes);
    write_notes(comparison);

    for (size_t i = 0; i < LENGTH(comparison->judgements); i++) {
        struct judgement *judgement = &comparison->judgements[i];
        if (!tolerances[i])
            continue;
        comparison->judged = judgement->judged = true;
        judgement->allowed = amount_of(tolerances[i], judgement->old);
        if (!analysis_is_complete(old) || !analysis_is_complete(new))
            comparison->status = STATUS_NO_VERDICT;
        else if (excess_of(judgement))
            comparison->status = STATUS_EXCEEDED;
    }
}

bool judgement_exceeds(const struct judgement *judgement)
{
    return judgement->judged && excess_of(judgement);
}

bool comparison_is_notable(const struct comparison *comparison)
{
    bool notable = comparison->status != STATUS_OK || comparison->changes.count;
    for (size_t i = 0; i < comparison->totals.count; i++) {
        const struct total *total = &comparison->totals.at[i];
        notable |= total->old != total->new || total->unknown[0] != total->unknown[1];
    }
    return notable;
}

bool comparison_shows(const struct comparison *comparison, const struct total *total)
{
    const bool of_one_run = memcmp(&comparison->old->capture->info, &comparison->new->capture->info,
                                   sizeof(struct trace_info)) == 0;
    return (total->old || total->new || total->tone != TONE_PLAIN) &&
           !(total->of_the_run && of_one_run);
}

struct figure total_side(const struct total *total, bool is_new)
{
    if (total->unknown[is_new])
        return (struct figure){"unknown"};
    return (total->is_count ? show_count : show_bytes)(is_new ? total->new : total->old);
}

struct phrase total_change(const struct total *total)
{
    const uint64_t old = total->old, new = total->new;
    if (total->unknown[0] || total->unknown[1])
        return phrase("?");
    if (old == new)
        return phrase("same");
    return total->is_count ? phrase("%c%s", new > old ? '+' : '-',
                                    show_count(new > old ? new - old : old - new).text)
                           : signed_bytes(old, new);
}

struct phrase comparison_verdict(const struct comparison *comparison)
{
    if (comparison->status == STATUS_NO_VERDICT)
        return phrase("No verdict: a capture is incomplete.");

    struct phrase parts = {""};
    for (const struct judgement *at = comparison->judgements;
         at <= &comparison->judgements[JUDGE_USED]; at++) {
        if (at->judged)
            parts = phrase("%s%s%s bytes changed by %s, %s the tolerance of %s", parts.text,
                           parts.text[0] ? "; " : "", at->what, signed_bytes(at->old, at->new).text,
                           excess_of(at)
                               ? phrase("which is %s past", show_bytes(excess_of(at)).text).text
                               : "within",
                           show_bytes(at->allowed).text);
    }
    return phrase("%s: %s.", comparison->status == STATUS_OK ? "Passed" : "Failed", parts.text);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i]);
    free(comparison->notes);
    free(comparison->totals.at);
    changes_free(&comparison->changes);
    changes_free(&comparison->merged);
    *comparison = (struct comparison){0};
}
