/* The named moments of the run. */
#include <inttypes.h>
#include <string.h>

#include "analysis/findings/report.h"
#include "base/containers/arithmetic.h"

#define MOST_SERIES 3 /* On the first screen. */
#define MOST_IN_A_SERIES 6

/* Without the one at exit, which is the same as "end". */
static size_t count_snapshots(const struct trace_ledger *ledger)
{
    const size_t count = ledger->snapshot_count;
    return count - (count && ledger->snapshots[count - 1]->trigger == TRACE_TRIGGER_EXIT);
}

static const struct snapshot_level *level_of(const struct view *view, size_t index)
{
    const struct analysis *analysis = view->analysis;
    return trends_level(analysis->trends, analysis->ledger->snapshots[index]->place.position);
}

static void write_list(const struct view *view, struct document *document)
{
    const size_t count = count_snapshots(view->analysis->ledger);
    struct table table = {{{"Time", COLUMN_FIGURE},
                           {"Frame", COLUMN_FIGURE, true},
                           {"Allocated", COLUMN_FIGURE},
                           {"Used", COLUMN_FIGURE},
                           {"Name", COLUMN_CODE}}};
    for (size_t i = 0; i < count && i < view->top; i++) {
        const struct trace_named_moment *snapshot = view->analysis->ledger->snapshots[i];
        const struct snapshot_level *level = level_of(view, i);
        TABLE_ADD(&table, TONE_PLAIN, show_duration(snapshot->place.time).text,
                  view->totals->now.frame ? phrase("%" PRIu64, snapshot->place.frame).text : NULL,
                  level ? show_bytes(level->allocated).text : "folded",
                  level ? show_bytes(level->used).text : NULL, snapshot->name);
    }
    if (table.count)
        document_heading(document, "Snapshots, for --at");
    document_table(document, &table);
    document_more(document, view->top, count);
}

/* Snapshots with similar names, which are taken for visits to one place. */
struct series_of_snapshots {
    char *mask;
    const char *first_name;
    size_t count;
    struct phrase allocated; /* The sizes, with each repeat left out. */
    uint64_t last, shown, least_used, most_used;
};

static void add_to_series(struct series_of_snapshots *series, const struct snapshot_level *level)
{
    if (!series->count++)
        series->least_used = level->used;
    if (series->count == 1 || level->allocated != series->last) {
        if (series->shown < MOST_IN_A_SERIES)
            phrase_append(&series->allocated, show_bytes(level->allocated).text);
        else if (series->shown == MOST_IN_A_SERIES)
            phrase_append(&series->allocated, "...");
        series->shown++;
    }
    series->last = level->allocated;
    series->least_used = smaller(level->used, series->least_used);
    series->most_used = larger(level->used, series->most_used);
}

static void add_series_row(struct table *table, const struct series_of_snapshots *series)
{
    const struct numeral least = show_bytes(series->least_used),
                         most = show_bytes(series->most_used);
    const bool is_range = strcmp(least.text, most.text) != 0;
    TABLE_ADD(table, TONE_PLAIN, series->count > 1 ? series->mask : series->first_name,
              series->count > 1 ? show_count(series->count).text : "",
              is_range ? phrase("%s to %s", least.text, most.text).text : most.text,
              series->allocated.text);
}

static void write_series(const struct view *view, struct document *document)
{
    struct series_of_snapshots all[MOST_SERIES] = {0};
    size_t count = 0, others = 0;
    for (size_t i = 0; i < count_snapshots(view->analysis->ledger); i++) {
        const struct trace_named_moment *snapshot = view->analysis->ledger->snapshots[i];
        if (!level_of(view, i) || snapshot->trigger == TRACE_TRIGGER_FAILED_ALLOCATION)
            continue;
        char *mask = mask_numbers(snapshot->name);
        size_t place = 0;
        while (place < count && strcmp(all[place].mask, mask) != 0)
            place++;
        if (place == count && count < MOST_SERIES)
            all[count++] = (struct series_of_snapshots){new_text("%s", mask), snapshot->name};
        if (place < count)
            add_to_series(&all[place], level_of(view, i));
        others += place == count;
        free(mask);
    }

    struct table table = {{{"Snapshots", COLUMN_CODE},
                           {"Count", COLUMN_FIGURE},
                           {"Used", COLUMN_FIGURE},
                           {"Allocated"}}};
    for (size_t i = 0; i < count; i++) {
        add_series_row(&table, &all[i]);
        free(all[i].mask);
    }
    if (count)
        document_gap(document);
    document_table(document, &table);
    document_more(document, 0, others);
}

static void write_section(const struct view *view, struct document *document)
{
    (view->lines ? write_series : write_list)(view, document);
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
        const struct snapshot_level *level = level_of(view, i);
        if (level) {
            fact_number(record, "allocated_bytes", level->allocated);
            fact_number(record, "used_bytes", level->used);
        }
    }
}

static const struct section sections[] = {
    {"snapshots", 130, SECTION_OVERVIEW, write_section},
    {0},
};

const struct finding snapshots_finding = {
    .sections = sections,
    .facts = add_facts,
};
