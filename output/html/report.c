/* The data of a report's page: its heading and the marks of its timeline, around the findings and
 * the history. */
#include "output/html/report.h"

#include "analysis/report/failure.h"

#define ROOM_PER_SLICE 4000 /* Bytes. Leaves most of the room to objects. */

struct page_part {
    struct html *html;
    struct analysis *analysis;
    const struct trace_totals *totals;
    struct positions stops;
    struct history history;
    /* The marks that are shown: the snapshots from one on, and the failures in a range. */
    size_t first_snapshot, first_failure, failure_end;
};

static void add_note(const struct page_part *part, enum tone tone, const char *text)
{
    data_add(part->html, "notes", CELLS({"tone", tone}, TEXT(part->html, "text", text)));
}

static void write_about(const struct page_part *part)
{
    struct html *html = part->html;
    struct analysis *analysis = part->analysis;
    const struct trace_info *info = &analysis->capture->info;
    data_add(html, "about",
             CELLS(TEXT(html, "program", analysis->name), {"pid", info->process.pid},
                   TEXT(html, "gpu", info->gpu.name), TEXT(html, "driver", info->gpu.driver),
                   TEXT(html, "file", analysis->path), {"duration", analysis_duration(analysis)},
                   {"hasStacks", analysis_has_stacks(analysis)},
                   {"resourcesGrow", analysis_accumulation(analysis)->bound > 0}));
    for (size_t i = 0; i < analysis->note_count; i++)
        add_note(part, i < analysis->warning_count ? TONE_WARNING : TONE_FAINT, analysis->notes[i]);
}

static void require_stop(struct page_part *part, uint64_t position)
{
    *APPEND(part->stops.at, part->stops.count) = position;
}

/* Of too many, the last snapshots and the first failures are kept. */
static void choose_marks(struct page_part *part, size_t most)
{
    const struct trace_ledger *ledger = part->analysis->ledger;
    const uint64_t start = part->analysis->start.position;
    require_stop(part, part->totals->peak.position);
    if (part->analysis->moment.position != UINT64_MAX)
        require_stop(part, part->analysis->moment.position);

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
static void add_mark(const struct page_part *part, const char *type, uint64_t position,
                     const char *title, const char *label)
{
    data_add(part->html, "marks",
             CELLS({"index", history_find(&part->history, position)},
                   TEXT(part->html, "type", type), TEXT(part->html, "title", title),
                   TEXT(part->html, "label", label)));
}

static void write_failure(const struct page_part *part, const struct trace_failure *failure,
                          size_t number)
{
    const struct analysis *analysis = part->analysis;
    const struct phrase amount = failure_amount(failure);
    struct phrase reason = failure_reason(analysis, failure).text;
    phrase_append(&reason, failure_subject(failure).text);
    add_mark(part, "failure", failure->place.position, phrase("failed allocation %zu", number).text,
             phrase("%s failed", amount.text).text);
    data_add(part->html, "failures",
             CELLS({"index", history_find(&part->history, failure->place.position)},
                   {"bytes", failure->size}, {"heap", failure->allocation.heap},
                   {"is_allocation", trace_failure_is_allocation(failure)},
                   TEXT(part->html, "command", failure->command),
                   TEXT(part->html, "amount", amount.text),
                   TEXT(part->html, "result", failure_result_name(failure->result)),
                   TEXT(part->html, "reason", reason.text),
                   {"stack", data_stack(part->html, analysis_failure_stack(analysis, failure))}));
}

static void write_failures(const struct page_part *part)
{
    uint64_t unmarked = part->totals->failures;
    for (size_t i = part->first_failure; i < part->failure_end; i++) {
        const struct trace_failure *failure = part->analysis->ledger->failures[i];
        if (!failure_is_undecided(part->analysis, failure))
            write_failure(part, failure, i + 1);
        unmarked -= failure->state.calls;
    }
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
static void write_marks(const struct page_part *part)
{
    const struct analysis *analysis = part->analysis;
    const struct trace_ledger *ledger = analysis->ledger;
    char *asked = analysis_moment_title(analysis);
    add_mark(part, "asked", analysis->at->place.position, asked, NULL);
    free(asked);
    add_mark(part, "peak", part->totals->peak.position, "the peak",
             phrase("peak %s", show_bytes(part->totals->peak_bytes).text).text);
    write_failures(part);
    for (size_t i = part->first_snapshot; i < ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        const struct phrase name = shortened(snapshot->name, 200);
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

int html_add_report(struct html *html, struct report *report, const char *moment)
{
    struct analysis *analysis = &report->analysis;
    struct page_part part = {html, analysis};
    data_begin_part(html);
    size_t resolution = data_room(html) / ROOM_PER_SLICE + 1;
    if (resolution > TIMELINE_RESOLUTION)
        resolution = TIMELINE_RESOLUTION;

    struct timeline *timeline = timeline_open();
    analysis_attach(analysis, &timeline->consumer);
    int result = report_read_at(report, moment);
    if (!result) {
        part.totals = analysis_totals(analysis);
        choose_marks(&part, resolution / 2);
        timeline_choose(timeline, resolution, &part.stops);
        history_follow(&part.history, analysis, part.stops);
        result = report_explain(report, false);
    }
    if (!result) {
        history_finish(&part.history);
        write_about(&part);
        write_marks(&part);
        findings_write(html, report);
        history_write(html, &part.history, analysis);
    }
    timeline_close(timeline);
    history_free(&part.history);
    return result;
}
