/* What the run created in all, and what the capture lacks or assumes. */
#include "analysis/findings/report.h"

static void write_command(const struct trace_info *info, struct document *document)
{
    const struct trace_identity *identity = &info->identity;
    char line[sizeof identity->command] = "";
    for (size_t i = 0; i + 1 < identity->command_size; i++)
        line[i] = identity->command[i] ? identity->command[i] : ' ';
    if (*line)
        document_line(document, TONE_PLAIN, "Command: %s%s", line,
                      identity->command_cut ? "..." : "");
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

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct trace_totals *totals = view->totals;
    json_add_kinds(capture, "created", totals->created);
    json_put_tally(capture, "imported", totals->imported);
    json_put_texts(capture, "notes", view->analysis->notes, view->analysis->note_count);

    json_object *others = json_add_object(capture, "other_kinds");
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++) {
        if (!totals->created[kind].count)
            continue;
        json_object *object = json_add_object(others, trace_kind_name(kind));
        json_put_tally(object, "created", totals->created[kind]);
        json_put_tally(object, "leaked", totals->leaked[kind]);
        json_put_tally(object, "live", totals->live[kind]);
    }
}

const struct finding about_finding = {
    .section = write_section,
    .fields = write_fields,
};
