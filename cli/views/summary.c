/* The few lines with which a report opens, and which `run` prints by themselves. */
#include "cli/util/units.h"
#include "cli/views/report.h"
#include "cli/views/words.h"

static struct phrase describe_run(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct phrase run = phrase("%s", show_duration(analysis_duration(analysis)).text);
    if (totals->now.frame)
        phrase_append(&run, counted(totals->now.frame, "frame").text);
    else if (totals->submits)
        phrase_append(&run, counted(totals->submits, "submit").text);
    phrase_append(&run, counted(totals->now.position, "event").text);
    return run;
}

static struct phrase list_kinds(const struct trace_tally *by_kind)
{
    struct phrase list = {""};
    for (enum trace_kind kind = 0; kind <= TRACE_KIND_IMAGE; kind++) {
        if (by_kind[kind].count)
            phrase_append(&list, counted(by_kind[kind].count, trace_kind_name(kind)).text);
    }
    return list;
}

static void add(struct headlines *rows, enum tone tone, const char *title, const char *figure,
                const char *remark)
{
    rows->at[rows->count++] =
        (struct headline){tone, title, phrase("%s", figure), phrase("%s", remark)};
}

static void add_peak(struct headlines *rows, const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct phrase remark = phrase("no memory was allocated");
    if (totals->peak_bytes)
        remark = phrase("allocated %s, with %s bound",
                        when(analysis, totals->peak.time, totals->peak.frame).text,
                        show_bytes(totals->peak_bound).text);
    add(rows, TONE_STRONG, "Peak", show_bytes(totals->peak_bytes).text, remark.text);
}

static void add_remains(struct headlines *rows, const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct phrase leaked = list_kinds(totals->leaked), live = list_kinds(totals->live);

    if (leaked.text[0])
        add(rows, TONE_BAD, "Leaked", show_bytes(analysis_leaked_bytes(analysis)).text,
            phrase("%s outlived the device", leaked.text).text);
    else if (totals->devices_destroyed || (!live.text[0] && !analysis_is_foreign(analysis)))
        add(rows, live.text[0] ? TONE_PLAIN : TONE_GOOD, "Leaked", "none", "");
    else
        add(rows, TONE_PLAIN, "Leaked", "unknown",
            analysis_is_foreign(analysis) ? "the file does not record devices"
                                          : "no device was destroyed");
    if (live.text[0])
        add(rows, TONE_WARNING, "Live", show_bytes(analysis_live_bytes(analysis)).text,
            phrase("%s at the end", live.text).text);
}

static void add_growth(struct headlines *rows, const struct growth *growth)
{
    struct phrase steps = counted(growth->steps, growth->unit);
    if (growth->rate)
        add(rows, TONE_BAD, "Growth", show_bytes(growth->rate).text,
            phrase("per %s after warm-up, over %s", growth->unit, steps.text).text);
    else if (growth->known)
        add(rows, TONE_GOOD, "Growth", "none", phrase("over %s", steps.text).text);
}

struct headlines report_headlines(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct headlines rows = {0};
    add_peak(&rows, analysis);
    add_remains(&rows, analysis);
    add_growth(&rows, &analysis->growth);
    if (totals->failures)
        add(&rows, TONE_BAD, "Failed", show_count(totals->failures).text,
            totals->failures == 1 ? "allocation" : "allocations");
    if (totals->sample_max.evicted_vram)
        add(&rows, TONE_WARNING, "Evicted", show_bytes(totals->sample_max.evicted_vram).text,
            "of VRAM at the worst sample");
    return rows;
}

void report_heading(struct page *page, const struct analysis *analysis)
{
    const struct trace_info *info = &analysis->capture->info;
    page_title(page, "%s%s on %s", info->process.name[0] ? info->process.name : "A program",
               info->process.pid ? phrase(" (pid %u)", info->process.pid).text : "",
               info->gpu.name[0] ? info->gpu.name : "an unknown GPU");
    page_paragraph(page, TONE_FAINT, "%s: %s", analysis->input->path, describe_run(analysis).text);
    for (size_t i = 0; i < analysis->warning_count; i++)
        page_paragraph(page, TONE_WARNING, "%s", analysis->notes[i]);
}

void report_summary(struct page *page, const struct analysis *analysis)
{
    report_heading(page, analysis);
    page_gap(page);

    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    struct headlines rows = report_headlines(analysis);
    for (const struct headline *row = rows.at; row < rows.at + rows.count; row++)
        TABLE_ADD(&table, row->tone, row->title, row->figure.text, row->remark.text);
    page_table(page, &table);
}
