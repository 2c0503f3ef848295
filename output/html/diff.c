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

static void write_verdict(struct html *html, const struct comparison *comparison, enum status whole)
{
    const struct judgement *allocated = &comparison->judgements[JUDGE_ALLOCATED];
    const struct phrase change = signed_bytes(allocated->old, allocated->new);
    struct phrase verdict = allocated->old == allocated->new
                                ? phrase("Allocated bytes did not change.")
                                : phrase("Allocated bytes changed by %s.", change.text);
    if (comparison->judged)
        verdict = comparison_verdict(comparison);
    const enum tone own = comparison->judged ? status_tone(comparison->status) : TONE_PLAIN;
    const bool differs = whole != comparison->status;
    if (differs) {
        add_warning(html, phrase("Of this pair alone: %s", verdict.text).text);
        verdict =
            whole == STATUS_EXCEEDED
                ? phrase("Failed: another pair in the menu above is past the tolerance.")
                : phrase("No verdict: a capture is unpaired, incomplete, damaged or out of date.");
    }
    data_add(html, "verdict",
             CELLS({"tone", differs ? status_tone(whole) : own}, {"ownTone", own},
                   TEXT(html, "text", verdict.text)));
    for (size_t i = 0; i < comparison->note_count; i++)
        add_warning(html, comparison->notes[i]);
}

static void write_totals(struct html *html, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->totals.count; i++) {
        const struct total *total = &comparison->totals.at[i];
        if (comparison_shows(comparison, total))
            data_add(
                html, "totals",
                CELLS(TEXT(html, "title", total->title.text), {"before", total->old},
                      {"after", total->new},
                      {"isBytes", !total->is_count && !total->unknown[0] && !total->unknown[1]},
                      TEXT(html, "change", total_change(total).text),
                      TEXT(html, "old", total_side(total, false).text),
                      TEXT(html, "now", total_side(total, true).text)));
    }
}

static void write_change(struct html *html, const struct comparison *comparison,
                         const struct change *change)
{
    const struct analysis *side =
        change_item(change) == change->new_item ? comparison->new : comparison->old;
    data_add_object(html, "changes", change_item(change), side->ledger,
                    CELLS(TEXT(html, "match", grouping_name(change->match)),
                          TEXT(html, "key", change_key(change)), {"oldCount", change->old.count},
                          {"oldBytes", change->old.bytes}, {"newCount", change->new.count},
                          {"newBytes", change->new.bytes}));
}

void html_add_comparison(struct html *html, const struct comparison *comparison, enum status whole)
{
    const struct changes *changes = &comparison->merged;
    data_begin_part(html);
    write_side(html, comparison->old);
    write_side(html, comparison->new);
    write_verdict(html, comparison, whole);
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
