/* What the run created in all, and what the capture lacks or assumes. */
#include "analysis/findings/report.h"

static void write_command(const struct trace_info *info, struct document *document)
{
    const struct trace_identity *identity = &info->identity;
    char line[sizeof identity->command] = "";
    for (size_t i = 0; i + 1 < identity->command_size; i++)
        line[i] = identity->command[i] ? identity->command[i] : ' ';
    const unsigned omitted = trace_info_omitted_arguments(info);
    const struct phrase rest = phrase(" (and %s not stored)", counted(omitted, "argument").text);
    if (*line)
        document_line(document, TONE_PLAIN, "Command: %s%s%s", line,
                      identity->command_cut ? "..." : "", omitted ? rest.text : "");
}

static void write_section(const struct view *view, struct document *document)
{
    const struct analysis *analysis = view->analysis;
    struct phrase created = {""};
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        phrase_append(&created, tallied(view->totals->created[kind], trace_kind_name(kind)).text);

    document_heading(document, "About this capture");
    write_command(&analysis->capture->info, document);
    document_line(document, TONE_PLAIN, "Created: %s.", created.text);
    if (view->totals->imported.count)
        document_line(document, TONE_PLAIN, "Of those, imported: %s.",
                      tallied(view->totals->imported, "allocation").text);
    if (analysis->capture->info.gpu.driver[0])
        document_line(document, TONE_PLAIN, "Driver: %s.", analysis->capture->info.gpu.driver);
    for (size_t i = analysis->warning_count; i < analysis->note_count; i++)
        document_line(document, TONE_FAINT, "%s", analysis->notes[i]);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct trace_totals *totals = view->totals;
    fact_kinds(capture, "created", totals->created);
    fact_tally(capture, "imported", totals->imported);
    struct fact *notes = fact_list(capture, "notes");
    for (size_t i = 0; i < view->analysis->note_count; i++)
        fact_text(notes, NULL, view->analysis->notes[i]);

    struct fact *others = fact_record(capture, "other_kinds");
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++) {
        if (!totals->created[kind].count)
            continue;
        struct fact *record = fact_record(others, trace_kind_name(kind));
        fact_tally(record, "created", totals->created[kind]);
        fact_tally(record, "leaked", totals->leaked[kind]);
        fact_tally(record, "live", totals->live[kind]);
    }
}

static const struct section sections[] = {
    {"about", 140, SECTION_DETAIL, write_section},
    {0},
};

const struct finding about_finding = {
    .sections = sections,
    .facts = add_facts,
};
