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

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct analysis *analysis = view->analysis;
    struct fact *list = fact_list(capture, "snapshots");
    for (size_t i = 0; i < analysis->ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = analysis->ledger->snapshots[i];
        struct fact *record = fact_record(list, NULL);
        fact_text(record, "name", snapshot->name);
        fact_text(record, "trigger", trace_trigger_name(snapshot->trigger));
        fact_place(record, NULL, snapshot->place);
        fact_flag(record, "folded", snapshot->place.position < analysis->start.position);
    }
}

static const struct section sections[] = {
    {"snapshots", 130, SECTION_LISTING, write_section},
    {0},
};

const struct finding snapshots_finding = {
    .sections = sections,
    .facts = add_facts,
};
