/* The part for one capture: its heading, heaps and marks, around the findings and the history. */
#include "analysis/model/provenance.h"
#include "analysis/report/failure.h"
#include "output/html/writers.h"

#define ROOM_FOR_A_MARK 600 /* So a single capture marks 1,000 snapshots, and as many failures. */

/* A named moment. `key` is as --at spells it, and `title` follows "at" in a sentence. */
struct mark {
    uint64_t position;
    const char *type;
    struct phrase key, title, label;
};

struct marks {
    struct mark *at;
    size_t count;
    uint64_t unmarked_snapshots, unmarked_failures;
};

static void add_mark(struct marks *marks, struct mark mark)
{
    *APPEND(marks->at, marks->count) = mark;
}

/* Of too many, the first are kept. */
static void find_failures(struct marks *marks, const struct analysis *analysis, size_t most)
{
    marks->unmarked_failures = analysis_totals(analysis)->failures;
    for (size_t i = 0; i < analysis->ledger->failure_count && most; i++) {
        const struct trace_failure *failure = analysis->ledger->failures[i];
        if (failure->place.position < analysis->start.position)
            continue;
        marks->unmarked_failures -= failure->state.calls;
        if (failure_is_undecided(analysis, failure))
            continue;
        add_mark(marks,
                 (struct mark){failure->place.position, "failure", phrase("failure:%zu", i + 1),
                               phrase("failed allocation %zu", i + 1),
                               phrase("%s failed", failure_amount(failure).text)});
        most--;
    }
}

/* Of too many, the last are kept. */
static void find_snapshots(struct marks *marks, const struct analysis *analysis, size_t most)
{
    const struct trace_ledger *ledger = analysis->ledger;
    for (size_t i = 0; i < ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        const struct phrase name = shortened(snapshot->name, 200);
        if (snapshot->trigger == TRACE_TRIGGER_EXIT ||
            snapshot->trigger == TRACE_TRIGGER_FAILED_ALLOCATION)
            continue;
        if (i + most < ledger->snapshot_count ||
            snapshot->place.position < analysis->start.position)
            marks->unmarked_snapshots++;
        else
            add_mark(marks, (struct mark){snapshot->place.position, "snapshot",
                                          phrase("snapshot:%s", name.text),
                                          phrase("snapshot \"%s\"", name.text),
                                          name.text[0] ? name : phrase("snapshot")});
    }
}

/* The first of crowded marks gets its label. */
static struct marks find_marks(const struct analysis *analysis, size_t most)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct marks marks = {0};
    struct steady_sample steady;
    add_mark(&marks,
             (struct mark){totals->peak.position, "peak", {"peak"}, {"the peak"}, {"peak"}});
    if (analysis_steady(analysis, &steady) && steady.allocated)
        add_mark(
            &marks,
            (struct mark){steady.position, "steady", {"steady"}, {"the steady state"}, {"steady"}});
    add_mark(&marks, (struct mark){totals->now.position, "end", {"end"}, {"the end"}});
    find_failures(&marks, analysis, most);
    find_snapshots(&marks, analysis, most);
    return marks;
}

static void add_note(struct part_of_page *part, bool is_warning, const char *text)
{
    part_add(part, "notes", CELLS({"isWarning", is_warning}, TEXT(part, "text", text)));
}

static void write_marks(struct part_of_page *part, const struct marks *marks,
                        const struct history *history)
{
    for (const struct mark *mark = marks->at; mark < marks->at + marks->count; mark++)
        part_add(part, "marks",
                 CELLS({"tick", history_tick_at(history, mark->position)},
                       TEXT(part, "type", mark->type), TEXT(part, "key", mark->key.text),
                       TEXT(part, "title", mark->title.text),
                       TEXT(part, "label", mark->label.text)));
    if (marks->unmarked_failures)
        add_note(part, false,
                 phrase("The timeline leaves out %s.",
                        counted(marks->unmarked_failures, "failed allocation").text)
                     .text);
    if (marks->unmarked_snapshots)
        add_note(part, false,
                 phrase("The timeline leaves out the first %s.",
                        counted(marks->unmarked_snapshots, "snapshot").text)
                     .text);
}

static void write_about(struct part_of_page *part, const struct history *history)
{
    const struct analysis *analysis = history->analysis;
    const struct trace_info *info = &analysis->capture->info;
    const struct trace_totals *totals = analysis_totals(analysis);
    const uint64_t asked = analysis->moment.is_asked
                               ? history_tick_at(history, analysis->at->place.position)
                               : NO_INDEX;
    part_add(part, "about",
             CELLS({"pid", info->process.pid}, TEXT(part, "gpu", info->gpu.name),

                   TEXT(part, "translators", analysis_translators(analysis).text),
                   {"duration", analysis_duration(analysis)},
                   TEXT(part, "step", history->by_submits ? "submit" : "frame"),
                   {"steps", history->by_submits ? totals->submits : totals->now.frame},
                   {"events", totals->now.position}, {"firstTick", history->first_tick},
                   {"askedTick", asked}, {"hasStacks", analysis_has_stacks(analysis)},
                   {"hasUse", analysis->ledger->records_use}));
    for (size_t i = 0; i < analysis->warning_count; i++) /* A section has the other notes. */
        add_note(part, true, analysis->notes[i]);
}

static void add_heap(struct part_of_page *part, uint64_t index, const char *title, uint64_t size)
{
    part_add(part, "heaps",
             CELLS({"index", index}, TEXT(part, "title", title), {"capacity", size}));
}

/* Vulkan's heaps; or else RMV's, which do not tell how full the GPU is. */
static void write_heaps(struct part_of_page *part, const struct trace_ledger *ledger)
{
    trace_foreach_heap (heap, ledger)
        add_heap(part, heap->is.index, heap_title(heap).text, heap->is.size);
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT && !ledger->memory.heap_count; heap++) {
        if (ledger->totals.heap_peak[heap])
            add_heap(part, heap, heap_word(heap), 0);
    }
}

static void write_report(struct html *html, struct report *report, const struct history *history,
                         const struct marks *marks)
{
    const struct analysis *analysis = &report->analysis;
    struct part_of_page *part = part_open();
    json_object *lead = must(json_object_new_object());
    history_write(part, history);
    write_about(part, history);
    write_marks(part, marks, history);
    write_heaps(part, analysis->ledger);
    findings_write(part, report, history, lead);

    struct part_heading heading = {"report", analysis->name, analysis->path};
    char *sentence = report_sentence(report, &heading.tone);
    heading.verdict = sentence;
    json_put(html_add_part(html, part, heading), "lead", lead);
    free(sentence);
}

int html_add_report(struct html *html, struct report *report)
{
    const size_t room = html_room(html);
    const struct marks marks = find_marks(&report->analysis, room / ROOM_FOR_A_MARK);
    uint64_t *pins = new_array(marks.count, sizeof *pins);
    for (size_t i = 0; i < marks.count; i++)
        pins[i] = marks.at[i].position;

    struct history history;
    history_follow(&history, &report->analysis, room, pins, marks.count);
    const int result = report_explain(report, false);
    if (!result)
        write_report(html, report, &history, &marks);
    history_free(&history);
    free(pins);
    free(marks.at);
    return result;
}
