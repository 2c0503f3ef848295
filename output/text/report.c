/* A report as text or Markdown: a heading, the headlines, and the sections of the findings. */
#include "analysis/model/provenance.h"
#include "base/program/columns.h"
#include "output/text/text.h"

#define TERSE_COLUMNS 98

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

/* Whole, or cut to about one line. */
static void add_text(struct document *document, enum element_type type, enum tone tone, char *text,
                     bool is_terse)
{
    char *printable = printable_copy(text);
    if (is_terse)
        text_fit(printable, TERSE_COLUMNS);
    document_add(document, type, tone, "%s", is_terse ? printable : text);
    free(printable);
    free(text);
}

static void write_heading(struct document *document, const struct analysis *analysis, bool is_terse)
{
    const struct trace_info *info = &analysis->capture->info;
    const struct phrase translators = analysis_translators(analysis);
    add_text(document, ELEMENT_TITLE, TONE_STRONG,
             new_text("%s%s on %s%s%s", *analysis->name ? analysis->name : "A program",
                      info->process.pid ? phrase(" (pid %u)", info->process.pid).text : "",
                      info->gpu.name[0] ? info->gpu.name : "an unknown GPU",
                      translators.text[0] ? ", through " : "", translators.text),
             is_terse);
    add_text(document, ELEMENT_PARAGRAPH, TONE_FAINT,
             new_text("%s: %s", analysis->path, describe_run(analysis).text), is_terse);
    for (size_t i = 0; i < analysis->warning_count; i++)
        add_text(document, ELEMENT_PARAGRAPH, TONE_WARNING, new_text("%s", analysis->notes[i]),
                 is_terse);
}

void report_heading(struct document *document, const struct report *report)
{
    write_heading(document, &report->analysis, false);
}

struct phrase headline_text(const struct figure *figure)
{
    return figure->tone == TONE_GOOD && !figure->most ? phrase("none") : figure_text(figure);
}

void report_headlines(struct document *document, struct report *report, bool is_terse)
{
    struct table table = {
        {{""}, {"", COLUMN_FIGURE}, {"", is_terse ? COLUMN_WORDS : COLUMN_PROSE}}};
    foreach_figure_type (type, index) {
        const struct figure *figure = report_figure(report, index);
        if (figure_is_headline(figure))
            TABLE_ADD(&table, figure->tone, type->title, headline_text(figure).text,
                      figure->remark);
    }
    enum tone tone;
    char *sentence = report_sentence(report, &tone);
    write_heading(document, &report->analysis, is_terse);
    document_gap(document);
    add_text(document, ELEMENT_PARAGRAPH, tone, sentence, is_terse);
    document_table(document, &table);
}

void report_document(struct document *document, struct report *report,
                     const struct report_options *options, uint64_t sections)
{
    report_headlines(document, report, false);
    for (size_t place = 0; section_at(place); place++) {
        if (sections >> place & 1)
            report_section(report, place, options, document);
    }
}
