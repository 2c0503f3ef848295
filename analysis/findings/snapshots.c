/* The named moments of the run. */
#include <inttypes.h>

#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    const struct trace_ledger *ledger = view->analysis->ledger;
    struct table table = {
        {{"Time", COLUMN_FIGURE}, {"Frame", COLUMN_FIGURE, true}, {"Name", COLUMN_CODE}, {""}}};
    size_t count = ledger->snapshot_count;
    if (count && ledger->snapshots[count - 1]->trigger == TRACE_TRIGGER_EXIT)
        count--; /* It is the same as "end". */
    for (size_t i = 0; i < count && i < view->top; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        TABLE_ADD(&table, TONE_PLAIN, show_duration(snapshot->place.time).text,
                  view->totals->now.frame ? phrase("%" PRIu64, snapshot->place.frame).text : NULL,
                  snapshot->name,
                  snapshot->place.position < view->analysis->start.position ? "folded" : NULL);
    }
    if (table.count)
        document_heading(document, "Snapshots, for --at");
    document_table(document, &table);
    document_more(document, view->top, count);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct analysis *analysis = view->analysis;
    json_object *array = json_add_array(capture, "snapshots");
    for (size_t i = 0; i < analysis->ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = analysis->ledger->snapshots[i];
        json_object *object = json_add_object(array, NULL);
        json_put_text(object, "name", snapshot->name);
        json_put_text(object, "trigger", trace_trigger_name(snapshot->trigger));
        json_set_place(object, &snapshot->place);
        json_put_bool(object, "folded", snapshot->place.position < analysis->start.position);
    }
}

const struct finding snapshots_finding = {
    .section = write_section,
    .fields = write_fields,
};
