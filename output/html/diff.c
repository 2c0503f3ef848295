/* The part for a comparison, which page/diff.js shows. */
#include "analysis/gate/baseline.h"
#include "base/program/maps.h"
#include "output/html/writers.h"

#define MOST_CHANGES 50000 /* In one part. */
#define MOST_CULPRITS 1000 /* Of one fault. */

static void write_side(struct part_of_page *part, const struct analysis *analysis)
{
    char *moment = moment_title(&analysis->moment);
    part_add(part, "sides",
             CELLS(TEXT(part, "file", analysis->path), TEXT(part, "moment", moment)));
    free(moment);
}

static void write_totals(struct part_of_page *part, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->total_count; i++) {
        const struct total *total = &comparison->totals[i];
        const unsigned traits = total->new.type->traits;
        if (comparison_shows(comparison, total))
            part_add(part, "totals",
                     CELLS(TEXT(part, "title", total->title.text), {"before", total->old.value},
                           {"after", total->new.value}, {"isCount", figure_is_count(&total->new)},
                           {"isComparable", total_is_comparable(total)},
                           {"isFault", (traits & FIGURE_FAULT) != 0},
                           {"isMain", total->is_main || (!total->of_the_run && total->key) ||
                                          traits & FIGURE_TOTAL},
                           TEXT(part, "change", total_change(total).text),
                           TEXT(part, "old", figure_text(&total->old).text),
                           TEXT(part, "now", figure_text(&total->new).text)));
    }
}

/* ---- Faults that are new or worse ----------------------------------------------------------- */

static struct document list_culprits(struct report *report, size_t index)
{
    struct document culprits = {0};
    struct view view = report_figure_view(report, index);
    const struct figure *figure = report_figure(report, index);
    view.top = MOST_CULPRITS;
    if (figure->value || figure->is_not_none)
        figure->type->explain(&view, figure, &culprits);
    return culprits;
}

/* The sums of one origin's entries on the two sides, or NULL if the entry is of no objects. */
static struct trace_tally *sums_of(struct interner *origins, const struct element *entry,
                                   bool has_stacks)
{
    if (!entry->example)
        return NULL;
    char *label = lasting_label(entry->example, has_stacks);
    struct trace_tally *sums = intern_entry(origins, label, strlen(label), 2 * sizeof *sums);
    free(label);
    return sums;
}

/* Lists the culprits of the new side, but for origins that the old has as much of. `listed` has
 * the examples of earlier figures, since those of bytes and of objects have the same culprits. */
static void write_fault(struct part_of_page *part, struct report *const reports[2], size_t index,
                        struct interner *listed)
{
    const bool has_stacks =
        analysis_has_stacks(&reports[0]->analysis) && analysis_has_stacks(&reports[1]->analysis);
    struct document sides[] = {list_culprits(reports[0], index), list_culprits(reports[1], index)};
    struct interner origins = {0};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < sides[side].count; i++) {
            const struct element *entry = &sides[side].elements[i];
            struct trace_tally *sums = sums_of(&origins, entry, has_stacks);
            if (sums)
                sums[side] = (struct trace_tally){sums[side].count + entry->tally.count,
                                                  sums[side].bytes + entry->tally.bytes};
        }
    }

    for (size_t i = 0; i < sides[1].count; i++) {
        const struct element *entry = &sides[1].elements[i];
        const struct trace_tally *sums = sums_of(&origins, entry, has_stacks);
        if (entry->type != ELEMENT_ENTRY ||
            (sums && sums[1].bytes <= sums[0].bytes && sums[1].count <= sums[0].count))
            continue;
        const uint64_t key[] = {sums ? entry->example->id : 0,
                                figure_type_at(index)->traits & FIGURE_RATE};
        if (sums && (*(size_t *)intern_entry(listed, key, sizeof key, sizeof(size_t)))++)
            continue;
        part_add(part, "faults",
                 CELLS(TEXT(part, "title", figure_type_at(index)->title),
                       {"isNew", sums ? !sums[0].count : !sides[0].count},
                       TEXT(part, "lead", entry->lead.text), TEXT(part, "text", entry->text),
                       {"stack", part_stack(part, sums ? entry->example->stack : entry->stack)}));
    }
    intern_clear(&origins);
    document_free(&sides[0]);
    document_free(&sides[1]);
}

/* Those that are measured at a moment would need a replay to be explained, and are only stated. */
static struct phrase write_faults(struct part_of_page *part, struct report *const reports[2])
{
    struct phrase statements = {""};
    struct interner listed = {0};
    foreach_figure_type (type, index) {
        if (!(type->traits & FIGURE_FAULT))
            continue;
        const struct figure *earlier = report_figure(reports[0], index);
        const struct figure *later = report_figure(reports[1], index);
        if (later->value > earlier->value && later->tone == TONE_BAD)
            phrase_append(&statements, figure_statement(later).text);
        if (type->explain && !(type->traits & FIGURE_AT_A_PEAK) &&
            (later->value > earlier->value ||
             !(type->traits & FIGURE_RATE || type->form == AMOUNT_COUNT)))
            write_fault(part, reports, index, &listed);
    }
    intern_clear(&listed);
    return statements;
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void write_change(struct part_of_page *part, const struct comparison *comparison,
                         const struct change *change)
{
    const struct lifetime *example = change_example(change);
    const struct symbol_stack *stack = example->stack;
    const struct analysis *side =
        example == change->new_example ? comparison->new : comparison->old;
    const struct symbol_frame *line = change_bytes(change) > 0 ? change->new_line : NULL;
    part_add(part, "changes",
             CELLS(TEXT(part, "match", grouping_name(change->match)),
                   TEXT(part, "key", change_key(change)),

                   {"shape", part_shape(part, example, side->ledger)},
                   {"stack", part_stack(part, stack)},
                   TEXT(part, "newFile", line ? line->file : NULL),
                   {"newLine", line ? line->line : 0}, {"oldCount", change->old.count},
                   {"oldBytes", change->old.bytes}, {"newCount", change->new.count},
                   {"newBytes", change->new.bytes}));
}

/* The greatest changes are at both ends. */
static void write_changes(struct part_of_page *part, const struct comparison *comparison)
{
    const struct changes *changes = &comparison->merged;
    size_t first = 0, end = changes->count;
    for (size_t count = 0; first < end && count < MOST_CHANGES; count++) {
        const bool gain = change_bytes(&changes->at[first]) >= -change_bytes(&changes->at[end - 1]);
        write_change(part, comparison, &changes->at[gain ? first++ : --end]);
    }

    uint64_t gained = 0, lost = 0;
    for (size_t i = first; i < end; i++) {
        const int64_t bytes = change_bytes(&changes->at[i]);
        gained += bytes > 0 ? bytes : 0;
        lost -= bytes < 0 ? bytes : 0;
    }
    part_add(part, "rest",
             CELLS({"count", end - first}, {"gained", gained}, {"lost", lost},
                   {"unchanged", changes->unchanged.count},
                   {"isTreeSteady", comparison->is_of_steady_states}));
}

/* ---- The whole ------------------------------------------------------------------------------ */

static struct phrase describe_change(const struct judgement *judgement)
{
    return judgement->old == judgement->new
               ? phrase("did not change")
               : phrase("changed by %s", signed_bytes(judgement->old, judgement->new).text);
}

/* For the caller to free. */
static char *find_verdict(const struct comparison *comparison, const char *faults, enum tone *tone)
{
    *tone = comparison->judged ? status_tone(comparison->status) : *faults ? TONE_BAD : TONE_PLAIN;
    if (comparison->obstacle)
        return new_text("No verdict: %s.", comparison->obstacle);
    const struct phrase sentence =
        comparison->judged ? comparison_verdict(comparison)
        : comparison_is_notable(comparison)
            ? phrase("Allocated bytes %s, and used bytes %s.",
                     describe_change(&comparison->judgements[JUDGE_ALLOCATED]).text,
                     describe_change(&comparison->judgements[JUDGE_USED]).text)
            : phrase("Nothing changed.");
    return new_text(*faults ? "%s Worse than before: %s." : "%s%s", sentence.text, faults);
}

void html_add_comparison(struct html *html, const struct comparison *comparison, struct report *old,
                         struct report *new)
{
    struct part_of_page *part = part_open();
    write_side(part, comparison->old);
    write_side(part, comparison->new);
    for (size_t i = 0; i < comparison->note_count; i++)
        part_add(part, "notes",
                 CELLS({"isWarning", true}, TEXT(part, "text", comparison->notes[i])));
    write_totals(part, comparison);
    write_changes(part, comparison);
    const struct phrase faults = write_faults(part, (struct report *[]){old, new});
    if (comparison->breakdown)
        breakdown_write(part, comparison->breakdown, comparison->new->ledger);

    struct part_heading heading = {"diff", comparison->new->name, comparison->new->path,
                                   .status = comparison->status};
    char *verdict = find_verdict(comparison, faults.text, &heading.tone);
    heading.verdict = verdict;
    json_object *json = html_add_part(html, part, heading);
    json_put_bool(json, "hasChanged", comparison_is_notable(comparison));
    for (size_t i = 0; i < LENGTH(comparison->judgements); i++) {
        json_object *sides = json_add_array(json, comparison->judgements[i].what);
        json_put_number(sides, NULL, comparison->judgements[i].old);
        json_put_number(sides, NULL, comparison->judgements[i].new);
    }
    free(verdict);
}

void html_conclude_comparisons(struct html *html, enum status whole, bool judged)
{
    const struct phrase unjudged = html_names_with(html, STATUS_NO_VERDICT);
    const struct phrase failed = html_names_with(html, STATUS_EXCEEDED);
    const struct phrase failure =
        failed.text[0] ? phrase("Failed: %s grew past the tolerance.", failed.text) : failed;
    if (whole != STATUS_NO_VERDICT) {
        if (judged)
            html_set_verdict(html, status_tone(whole),
                             whole == STATUS_OK ? "Passed: all is within the tolerance."
                                                : failure.text);
        return;
    }
    char *text = unjudged.text[0] ? new_text("No verdict on %s. %s", unjudged.text, failure.text)
                                  : new_text("No verdict: a capture is damaged or out of date. %s",
                                             failure.text);
    html_set_verdict(html, TONE_WARNING, text);
    free(text);
}
