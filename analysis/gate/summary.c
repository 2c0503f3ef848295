#include "analysis/gate/summary.h"

#include <string.h>

#include "base/containers/ranking.h"
#include "base/text/slice.h"

#define NAMED_FAULTS 3

struct summary_row *summary_add(struct summary *summary, const struct verdict *verdict)
{
    const struct analysis *analysis = &verdict->report.analysis;
    struct summary_row *row = APPEND(summary->rows, summary->count);
    *row = (struct summary_row){
        .name = *analysis->name ? analysis->name : basename(analysis->path),
        .path = analysis->path,
        .info = &analysis->capture->info,
        .index = summary->count - 1,
        .complete = analysis->end && !analysis->error.code && analysis_is_complete(analysis),
        .killed = analysis->capture->extent.ended == TRACE_ENDED_KILLED,
        .tone = TONE_WARNING,
        .status = verdict->status,
        .limits = verdict->count,
    };
    if (!row->complete) {
        row->sentence = new_text("No verdict: %s.", verdict->reason);
        return row;
    }

    row->sentence = new_text("%s", report_sentence(&verdict->report, &row->tone).text);
    row->peak = analysis_totals(analysis)->peak_bytes;
    row->leaked = analysis->end->leaked_bytes;
    row->may_leak = *report_headline(&verdict->report, FINDING_leaks).doubt.text;
    row->growth = analysis->growth.rate;
    for (const struct measurement *at = verdict->measurements;
         at < verdict->measurements + verdict->count; at++) {
        row->met += at->status == STATUS_OK && !at->passed_over;
        if (!at->selection && !at->reason)
            row->figures[limit_index(at->type->key)] = (struct summary_figure){
                true, at->value, at->most > at->value ? at->most : at->value, at->per, at->uneven};
    }
    return row;
}

static int rank_of(const struct summary_row *row, bool judged)
{
    if (judged)
        return row->status == STATUS_EXCEEDED ? 2 : row->status == STATUS_NO_VERDICT;
    return row->tone == TONE_BAD ? 2 : !row->complete;
}

static int compare_rows(const void *left, const void *right, void *judged)
{
    const struct summary_row *a = left, *b = right;
    const uint64_t keys[][2] = {
        {rank_of(a, *(bool *)judged), rank_of(b, *(bool *)judged)},
        {a->growth, b->growth},
        {a->leaked, b->leaked},
        {a->peak, b->peak},
    };
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return GREATER_FIRST(keys[i][0], keys[i][1]);
    }
    return GREATER_FIRST(b->index, a->index);
}

void summary_sort(struct summary *summary, bool judged)
{
    summary->worst_first = true;
    if (summary->count)
        qsort_r(summary->rows, summary->count, sizeof *summary->rows, compare_rows, &judged);
}

const struct summary_figure *summary_figure(const struct summary_row *row, const char *key)
{
    const struct summary_figure *figure = &row->figures[limit_index(key)];
    if (row->may_leak && !figure->most && starts_with(key, "leaked"))
        return NULL;
    return figure->answered && figure->least == figure->most ? figure : NULL;
}

struct phrase summary_sentence(const struct summary *summary, enum tone *tone)
{
    struct phrase names = {""};
    size_t faults = 0, doubts = 0;
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_row *row = &summary->rows[i];
        doubts += row->tone == TONE_WARNING;
        if (row->tone == TONE_BAD && faults++ < NAMED_FAULTS)
            phrase_append(&names, phrase("%.80s", row->name).text);
    }
    const struct phrase all = counted(summary->count, "capture");
    *tone = faults ? TONE_BAD : doubts ? TONE_WARNING : TONE_GOOD;
    if (faults)
        return phrase("Faults in %s of %s: %s%s.", show_count(faults).text, all.text, names.text,
                      faults > NAMED_FAULTS ? " and others" : "");
    return phrase(
        "No faults found in %s%s.", all.text,
        doubts ? phrase(", though %s could not be judged in full", show_count(doubts).text).text
               : "");
}

size_t summary_folder_length(const struct summary *summary)
{
    const char *first = summary->count ? summary->rows[0].path : "";
    size_t length = strlen(first);
    for (size_t i = 0; i < summary->count; i++) {
        while (length &&
               (first[length - 1] != '/' || strncmp(first, summary->rows[i].path, length) != 0))
            length--;
    }
    return length;
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < summary->count; i++) {
        free(summary->rows[i].sentence);
        free(summary->rows[i].offence);
    }
    free(summary->rows);
    *summary = (struct summary){0};
}
