/* A report as text or Markdown: a heading, the headlines, and the sections of the findings. */
#include "output/text/text.h"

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

void report_heading(struct document *document, const struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    const struct trace_info *info = &analysis->capture->info;
    const struct phrase translators = analysis_translators(analysis);
    document_title(document, "%s%s on %s%s%s", *analysis->name ? analysis->name : "A program",
                   info->process.pid ? phrase(" (pid %u)", info->process.pid).text : "",
                   info->gpu.name[0] ? info->gpu.name : "an unknown GPU",
                   translators.text[0] ? ", through " : "", translators.text);
    document_paragraph(document, TONE_FAINT, "%s: %s", analysis->path, describe_run(analysis).text);
    for (size_t i = 0; i < analysis->warning_count; i++)
        document_paragraph(document, TONE_WARNING, "%s", analysis->notes[i]);
}

struct phrase headline_text(const struct figure *figure)
{
    return figure->tone == TONE_GOOD && !figure->most ? phrase("none") : figure_text(figure);
}

void report_headlines(struct document *document, struct report *report)
{
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    foreach_figure_type (type, index) {
        const struct figure *figure = report_figure(report, index);
        if (figure->remark)
            TABLE_ADD(&table, figure->tone, type->title, headline_text(figure).text,
                      figure->remark);
    }
    report_heading(document, report);
    document_gap(document);
    document_table(document, &table);
}

void report_document(struct document *document, struct report *report,
                     const struct report_options *options)
{
    report_headlines(document, report);
    for (size_t place = 0; section_at(place); place++)
        report_section(report, place, options, document);
}
