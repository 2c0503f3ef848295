/* The data of a report's page: the summary that page/summary.js shows, the marks of the timeline
 * and the history. */
#include <stdlib.h>

#include "cli/html/history.h"
#include "cli/html/html.h"
#include "cli/util/units.h"
#include "cli/views/report.h"
#include "cli/views/words.h"

#define MOST_RESOLUTION 500
#define ROOM_PER_SLICE 4000 /* Bytes. Leaves most of the room to objects. */
#define PANEL_ROWS 8        /* Of the first panel; the others are shorter. */
#define SHORT_PANEL_ROWS 4

struct part {
    struct data *data;
    const struct analysis *analysis;
    const struct trace_totals *totals;
    struct stops stops;
    /* The marks that are shown: the snapshots from one on, and the failures in a range. */
    size_t first_snapshot, first_failure, failure_end;
};

static void add_note(const struct part *part, enum tone tone, const char *text)
{
    DATA_ROW(part->data, "notes", tone, data_text(part->data, text));
}

static void write_about(const struct part *part)
{
    struct data *data = part->data;
    const struct analysis *analysis = part->analysis;
    const struct trace_info *info = &analysis->capture->info;
    DATA_ROW(data, "about", data_text(data, info->process.name), info->process.pid,
             data_text(data, info->gpu.name), data_text(data, info->gpu.driver),
             data_text(data, analysis->input->path), analysis_duration(analysis),
             analysis_has_stacks(analysis));
    for (size_t i = 0; i < analysis->note_count; i++)
        add_note(part, i < analysis->warning_count ? TONE_WARNING : TONE_FAINT, analysis->notes[i]);
}

/* Why a run without a fault is still not called clean. May be empty. */
static struct phrase find_doubt(const struct analysis *analysis)
{
    const uint64_t live = analysis_live_bytes(analysis);
    uint64_t leaked = 0;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        leaked += analysis_totals(analysis)->leaked[kind].count;

    if (!analysis_is_complete(analysis))
        return phrase("No verdict: the capture is incomplete");
    if (analysis_is_foreign(analysis))
        return phrase("No verdict on leaks: this file cannot tell leaked from live");
    if (live)
        return phrase("No verdict on leaks: %s was still live when the capture ended",
                      show_bytes(live).text);
    if (leaked)
        return phrase("No allocation, buffer or image leaked, but %s did",
                      counted(leaked, "other object").text);
    return (struct phrase){""};
}

static void write_verdict(const struct part *part)
{
    const struct analysis *analysis = part->analysis;
    const struct growth *growth = &analysis->growth;
    const uint64_t leaked = analysis_leaked_bytes(analysis);
    struct phrase faults = {""};
    if (leaked)
        phrase_append(&faults, phrase("%s leaked", show_bytes(leaked).text).text);
    if (growth->rate)
        phrase_append(
            &faults,
            phrase("%s of growth per %s", show_bytes(growth->rate).text, growth->unit).text);
    if (part->totals->failures)
        phrase_append(&faults, counted(part->totals->failures, "failed allocation").text);

    const struct phrase doubt = find_doubt(analysis);
    struct phrase verdict =
        phrase("No leaks%s and no failed allocations.", growth->known ? ", no growth" : "");
    if (faults.text[0] || doubt.text[0])
        verdict = phrase("%s.", faults.text[0] ? faults.text : doubt.text);
    DATA_ROW(part->data, "verdict",
             faults.text[0]  ? TONE_BAD
             : doubt.text[0] ? TONE_WARNING
                             : TONE_GOOD,
             data_text(part->data, verdict.text));
}

static void write_figures(const struct part *part)
{
    struct data *data = part->data;
    const struct headlines rows = report_headlines(part->analysis);
    for (const struct headline *row = rows.at; row < rows.at + rows.count; row++)
        DATA_ROW(data, "headlines", row->tone, data_text(data, row->title),
                 data_text(data, row->figure.text), data_text(data, row->remark.text));

    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        const struct occupancy *occupancy = &part->analysis->at->heaps[heap];
        DATA_ROW(data, "heaps", occupancy->size, occupancy->used, part->totals->heap_peak[heap],
                 analysis_heap_size(part->analysis, heap));
    }
}

/* A row of a panel: so many objects like the example. */
static void add_finding(const struct part *part, const char *panel, const struct item *example,
                        struct trace_tally tally)
{
    const struct sketch sketch = data_sketch(part->data, example, part->analysis->ledger);
    DATA_OBJECT_ROW(part->data, panel, &sketch, tally.count, tally.bytes);
}

/* Returns how many there are in all. */
static size_t write_origins(const struct part *part, const char *panel, item_filter *filter)
{
    struct groups groups =
        groups_find(part->analysis->end, GROUP_BY_ORIGIN, filter, NULL, SHORT_PANEL_ROWS);
    for (size_t i = 0; i < groups.count && data_room(part->data); i++)
        add_finding(part, panel, groups.at[i].largest, group_tally(&groups.at[i]));
    free(groups.at);
    return groups.count + groups.omitted;
}

static void write_panels(const struct part *part)
{
    const struct analysis *analysis = part->analysis;
    struct item_list largest = state_largest(analysis->at, item_is_live_resource, NULL, PANEL_ROWS);
    for (size_t i = 0; i < largest.count && data_room(part->data); i++)
        add_finding(part, "largest", largest.at[i], (struct trace_tally){1, largest.at[i]->bytes});
    free(largest.at);

    const struct changes *growing = &analysis->growing;
    for (size_t i = 0; i < growing->count && i < SHORT_PANEL_ROWS && data_room(part->data); i++) {
        const struct change *change = &growing->at[i];
        const uint64_t rate = growth_share(&analysis->growth, change_bytes(change));
        add_finding(part, "growing", change->new_item,
                    (struct trace_tally){change->new.count, rate});
    }
    const size_t leaks = write_origins(part, "leaks", item_is_leaked);
    const size_t live = write_origins(part, "live", item_is_live);
    DATA_ROW(part->data, "panels", largest.all.count, growing->count, leaks, live,
             data_text(part->data, analysis->growth.unit));
}

static void require_stop(struct part *part, uint64_t position)
{
    *APPEND(part->stops.at, part->stops.count) = position;
}

/* Of too many, the last snapshots and the first failures are kept. */
static void choose_marks(struct part *part, size_t most)
{
    const struct trace_ledger *ledger = part->analysis->ledger;
    const uint64_t start = part->analysis->start.position;
    require_stop(part, part->totals->peak.position);
    require_stop(part, part->analysis->at->totals.now.position);

    size_t i = ledger->snapshot_count;
    for (; i && ledger->snapshot_count - i < most; i--) {
        if (ledger->snapshots[i - 1]->place.position < start)
            break;
        require_stop(part, ledger->snapshots[i - 1]->place.position);
    }
    part->first_snapshot = i;

    for (i = 0; i < ledger->failure_count && ledger->failures[i]->place.position < start;)
        i++;
    for (part->first_failure = i; i < ledger->failure_count && i - part->first_failure < most; i++)
        require_stop(part, ledger->failures[i]->place.position);
    part->failure_end = i;
}

/* `title` follows "at" in a sentence. Without a `label`, the mark is not drawn. */
static void add_mark(const struct part *part, const char *type, uint64_t position,
                     const char *title, const char *label)
{
    struct data *data = part->data;
    DATA_ROW(data, "marks", stops_find(&part->stops, position), data_text(data, type),
             data_text(data, title), data_text(data, label));
}

static void write_failures(const struct part *part)
{
    struct data *data = part->data;
    for (size_t i = part->first_failure; i < part->failure_end; i++) {
        const struct trace_failed_allocation *failure = part->analysis->ledger->failures[i];
        add_mark(part, "failure", failure->place.position,
                 phrase("failed allocation %zu", i + 1).text,
                 phrase("%s failed", show_bytes(failure->request.size).text).text);
        DATA_ROW(data, "failures", stops_find(&part->stops, failure->place.position),
                 failure->request.size, failure->request.heap,
                 data_text(data, failure_result_name(failure->request.result)),
                 data_stack(data, analysis_failure_stack(part->analysis, failure)));
    }
    const uint64_t unmarked = part->totals->failures - (part->failure_end - part->first_failure);
    if (unmarked)
        add_note(part, TONE_PLAIN,
                 phrase("The timeline leaves out %s.", counted(unmarked, "failed allocation").text)
                     .text);
}

static bool is_marked_otherwise(const struct trace_named_moment *snapshot)
{
    return snapshot->trigger == TRACE_TRIGGER_EXIT ||
           snapshot->trigger == TRACE_TRIGGER_FAILED_ALLOCATION;
}

/* The first mark of a stop names it, and the first of crowded marks gets its label. */
static void write_marks(const struct part *part)
{
    const struct analysis *analysis = part->analysis;
    const struct trace_ledger *ledger = analysis->ledger;
    char *asked = analysis_moment_title(analysis);
    add_mark(part, "asked", analysis->at->totals.now.position, asked, NULL);
    free(asked);
    add_mark(part, "peak", part->totals->peak.position, "the peak",
             phrase("peak %s", show_bytes(part->totals->peak_bytes).text).text);
    write_failures(part);
    for (size_t i = part->first_snapshot; i < ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        const struct phrase name = phrase("%.200s", snapshot->name);
        if (!is_marked_otherwise(snapshot))
            add_mark(part, "snapshot", snapshot->place.position,
                     phrase("snapshot \"%s\"", name.text).text,
                     name.text[0] ? name.text : "snapshot");
    }
    add_mark(part, "end", part->totals->now.position, "the end", NULL);
    if (part->first_snapshot)
        add_note(part, TONE_PLAIN,
                 phrase("The timeline leaves out the first %s.",
                        counted(part->first_snapshot, "snapshot").text)
                     .text);
}

static bool fill_part(struct data *data, const void *analyses, size_t index)
{
    const struct analysis *analysis = (const struct analysis *)analyses + index;
    struct part part = {data, analysis, analysis_totals(analysis)};
    uint64_t resolution = data_room(data) / ROOM_PER_SLICE + 1;
    if (resolution > MOST_RESOLUTION)
        resolution = MOST_RESOLUTION;
    choose_marks(&part, resolution / 2);

    struct history history = {0};
    struct trace_error error;
    const bool fine = !stops_choose(&part.stops, analysis, resolution, &error) &&
                      !history_take(&history, data, analysis, &part.stops, &error);
    if (fine) {
        write_about(&part);
        write_verdict(&part);
        write_figures(&part);
        write_marks(&part);
        write_panels(&part);
        DATA_ROW(data, "history", history.peak, history.asked,
                 part.stops.at[0] < analysis->start.position);
        history_write(&history, data);
    } else {
        input_error(analysis->input, &error);
    }
    history_free(&history);
    free(part.stops.at);
    return fine;
}

bool html_write_report(FILE *stream, const struct analysis *analyses, size_t count)
{
    return data_write_page(stream, "report", count, fill_part, analyses);
}
