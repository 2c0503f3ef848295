#include "analysis/gate/summary.h"

#include <string.h>

#include "base/containers/ranking.h"

#define NAMED_FAULTS 3

/* Only the numbers are kept. */
static struct figure measure(struct report *report, size_t index)
{
    const struct figure *figure = report_figure(report, index);
    return (struct figure){figure->type, figure->value, figure->most,
                           .is_not_none = figure->is_not_none, .per = figure->per};
}

struct summary_row *summary_add(struct summary *summary, struct report *report,
                                enum summary_detail detail)
{
    const struct analysis *analysis = &report->analysis;
    struct summary_row *row = APPEND(summary->rows, summary->count);
    *row = (struct summary_row){
        .identity = analysis_identity(analysis),
        .name = *analysis->name ? analysis->name : basename(analysis->path),
        .index = summary->count - 1,
        .complete = !analysis->error.code && analysis_is_complete(analysis),
        .figures = new_array(figure_type_count(), sizeof *row->figures),
        .tone = TONE_WARNING,
    };
    foreach_figure_type (type, index) {
        const bool wanted =
            detail == SUMMARY_COLUMNS ? type->traits & FIGURE_SUMMARY : type->help != NULL;
        row->figures[index] =
            row->complete && wanted ? measure(report, index) : (struct figure){type, 0, UNBOUNDED};
    }

    if (row->complete) {
        row->sentence = report_sentence(report, &row->tone);
    } else {
        char *why = analysis->error.code ? NULL : verdict_obstacle(analysis);
        row->sentence = new_text("No verdict: %s.", why ? why : analysis->error.message);
        free(why);
    }
    return row;
}

void summary_set_verdict(struct summary_row *row, const struct verdict *verdict)
{
    row->status = verdict->status;
    row->limits = verdict->count;
    for (size_t i = 0; i < verdict->count; i++)
        row->met += verdict->checks[i].status == STATUS_OK && !verdict->checks[i].passed_over;
}

const struct figure *summary_peak(const struct summary_row *row)
{
    return summary_figure(row, figure_index("peak"));
}

bool summary_gives_value(const struct figure *figure)
{
    return figure_is_exact(figure) || (figure->type->traits & FIGURE_FAULT && figure->value);
}

const char *summary_step(const struct summary_row *row)
{
    foreach_figure_type (type, index) {
        const struct figure *figure = summary_figure(row, index);
        if (type->traits & FIGURE_SUMMARY && figure->per && summary_gives_value(figure))
            return figure->per;
    }
    return NULL;
}

/* The first column that has these traits and is not 0. */
static uint64_t first_value(const struct summary_row *row, unsigned traits)
{
    traits |= FIGURE_SUMMARY;
    foreach_figure_type (type, index) {
        if ((type->traits & traits) == traits && summary_figure(row, index)->value)
            return summary_figure(row, index)->value;
    }
    return 0;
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
        {first_value(a, FIGURE_RATE), first_value(b, FIGURE_RATE)},
        {first_value(a, FIGURE_FAULT), first_value(b, FIGURE_FAULT)},
        {summary_peak(a)->value, summary_peak(b)->value},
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

struct phrase summary_captures(const struct summary *summary)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->count; i++) {
        const struct trace_capture *capture = summary->rows[i].identity.capture;
        count += capture && capture->info.gpu.simulated;
    }
    const struct phrase all = counted(summary->count, "capture");
    if (count == summary->count && count)
        return phrase("%s from a simulated GPU", all.text);
    return count ? phrase("%s (%s simulated)", all.text, show_count(count).text) : all;
}

struct phrase summary_sentence(const struct summary *summary, enum tone *tone)
{
    struct phrase names = {""};
    size_t faults = 0, doubts = 0;
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_row *row = &summary->rows[i];
        doubts += row->tone == TONE_WARNING;
        if (row->tone == TONE_BAD && faults++ < NAMED_FAULTS)
            phrase_append(&names, shortened(row->name, 80).text);
    }
    const struct phrase all = summary_captures(summary);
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
    const char *first = summary->count ? summary->rows[0].identity.path : "";
    size_t length = strlen(first);
    for (size_t i = 0; i < summary->count; i++) {
        while (length && (first[length - 1] != '/' ||
                          strncmp(first, summary->rows[i].identity.path, length) != 0))
            length--;
    }
    return length;
}

void summary_free(struct summary *summary)
{
    for (size_t i = 0; i < summary->count; i++) {
        free(summary->rows[i].figures);
        free(summary->rows[i].sentence);
        free(summary->rows[i].offence);
    }
    free(summary->rows);
    *summary = (struct summary){0};
}
