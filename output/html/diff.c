/* The data of a comparison's page, which page/diff.js shows. */
#include "output/html/data.h"

static void write_side(struct html *html, const struct analysis *analysis)
{
    char *moment = analysis_moment_title(analysis);
    data_add(html, "sides",
             CELLS(TEXT(html, "program", analysis->name), TEXT(html, "file", analysis->path),
                   TEXT(html, "moment", moment)));
    free(moment);
}

static void add_warning(struct html *html, const char *text)
{
    data_add(html, "notes", CELLS({"tone", TONE_WARNING}, TEXT(html, "text", text)));
}

static void write_verdict(struct html *html, const struct comparison *comparison)
{
    const struct judgement *allocated = &comparison->judgements[JUDGE_ALLOCATED];
    const struct phrase change = signed_bytes(allocated->old, allocated->new);
    struct phrase verdict = allocated->old == allocated->new
                                ? phrase("Allocated bytes did not change.")
                                : phrase("Allocated bytes changed by %s.", change.text);
    if (comparison->judged)
        verdict = comparison_verdict(comparison);
    const enum tone tone = comparison->judged ? status_tone(comparison->status) : TONE_PLAIN;
    data_add(
        html, "verdict",
        CELLS({"tone", tone}, {"status", comparison->status}, TEXT(html, "text", verdict.text)));
    for (size_t i = 0; i < comparison->note_count; i++)
        add_warning(html, comparison->notes[i]);
}

void html_conclude_comparisons(struct html *html, enum status whole)
{
    static const char *const texts[] = {
        [STATUS_OK] = "",
        [STATUS_EXCEEDED] = "Failed: another pair in the menu above is past the tolerance.",
        [STATUS_NO_VERDICT] =
            "No verdict: a capture is unpaired, incomplete, damaged or out of date.",
    };
    json_object *verdict = data_add_to_page(html, "whole");
    json_put_number(verdict, "tone", status_tone(whole));
    json_put_number(verdict, "status", whole);
    json_put_text(verdict, "text", texts[whole]);
}

static void write_totals(struct html *html, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->total_count; i++) {
        const struct total *total = &comparison->totals[i];
        if (comparison_shows(comparison, total))
            data_add(html, "totals",
                     CELLS(TEXT(html, "title", total->title.text), {"before", total->old.value},
                           {"after", total->new.value},
                           {"isBytes", !figure_is_count(&total->new) && total_is_comparable(total)},
                           TEXT(html, "change", total_change(total).text),
                           TEXT(html, "old", figure_text(&total->old).text),
                           TEXT(html, "now", figure_text(&total->new).text)));
    }
}

static void write_change(struct html *html, const struct comparison *comparison,
                         const struct change *change)
{
    const struct analysis *side =
        change_example(change) == change->new_example ? comparison->new : comparison->old;
    data_add_object(html, "changes", change_example(change), side->ledger,
                    CELLS(TEXT(html, "match", grouping_name(change->match)),
                          TEXT(html, "key", change_key(change)), {"oldCount", change->old.count},
                          {"oldBytes", change->old.bytes}, {"newCount", change->new.count},
                          {"newBytes", change->new.bytes}));
}

void html_add_comparison(struct html *html, const struct comparison *comparison)
{
    const struct changes *changes = &comparison->merged;
    data_begin_part(html);
    write_side(html, comparison->old);
    write_side(html, comparison->new);
    write_verdict(html, comparison);
    write_totals(html, comparison);

    /* The greatest changes are at both ends. */
    size_t first = 0, end = changes->count;
    while (first < end && data_room(html)) {
        const bool gain = change_bytes(&changes->at[first]) >= -change_bytes(&changes->at[end - 1]);
        write_change(html, comparison, &changes->at[gain ? first++ : --end]);
    }

    uint64_t gained = 0, lost = 0;
    for (size_t i = first; i < end; i++) {
        const int64_t bytes = change_bytes(&changes->at[i]);
        gained += bytes > 0 ? bytes : 0;
        lost -= bytes < 0 ? bytes : 0;
    }
    data_add(html, "rest",
             CELLS({"count", end - first}, {"gained", gained}, {"lost", lost},
                   {"unchanged", changes->unchanged.count}));
}
