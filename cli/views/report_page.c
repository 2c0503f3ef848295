/* The report as text or Markdown: a function for each section, in the order they appear. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/util/memory.h"
#include "cli/util/units.h"
#include "cli/views/report.h"
#include "cli/views/words.h"

#define CHURN_WORTH_SHOWING 50 /* Short-lived objects. Every program has a few. */

struct view {
    struct page *page;
    const struct analysis *analysis;
    const struct trace_totals *totals; /* At the end. */
    const struct state *at;
    char *moment;
    unsigned groupings;
    size_t top, depth;
    size_t few; /* Entries in lists of lesser interest. */
};

static struct figure bytes_or_blank(uint64_t bytes)
{
    return bytes ? show_bytes(bytes) : (struct figure){""};
}

static struct figure count_or_blank(uint64_t count)
{
    return count ? show_count(count) : (struct figure){""};
}

static const char *heap_or_blank(uint64_t heap)
{
    return heap < TRACE_HEAP_NONE ? trace_heap_name(heap) : NULL;
}

static bool has_any(const struct trace_tally *by_kind)
{
    return by_kind[TRACE_KIND_ALLOCATION].count || by_kind[TRACE_KIND_BUFFER].count ||
           by_kind[TRACE_KIND_IMAGE].count;
}

static void write_rest(const struct view *view, const struct item_list *list, const char *noun)
{
    struct trace_tally rest = {list->all.count - list->count, list->all.bytes};
    for (size_t i = 0; i < list->count; i++)
        rest.bytes -= list->at[i]->bytes;
    if (rest.count)
        page_line(view->page, TONE_FAINT, "and %s", tallied(rest, noun).text);
}

static void write_leaks(const struct view *view)
{
    struct phrase others = {""};
    for (enum trace_kind kind = TRACE_KIND_IMAGE + 1; kind < TRACE_KIND_COUNT; kind++) {
        uint64_t count = view->totals->leaked[kind].count;
        if (count && !trace_kind_is_memory(kind))
            phrase_append(&others, counted(count, trace_kind_name(kind)).text);
    }
    if (!has_any(view->totals->leaked) && !others.text[0])
        return;
    page_heading(view->page, "Leaked: still alive when the device was destroyed");
    page_origins(
        view->page, view->analysis,
        &(struct origin_list){view->analysis->end, item_is_leaked, NULL, view->top, view->depth});
    if (others.text[0])
        page_line(view->page, TONE_PLAIN, "Not counted in the figure above: %s.", others.text);
}

static void write_growth(const struct view *view)
{
    const struct growth *growth = &view->analysis->growth;
    if (!growth->rate)
        return;
    page_heading(view->page, "Growing: %s allocated and %s bound per %s",
                 show_bytes(growth->rates[GROWTH_ALLOCATED]).text,
                 show_bytes(growth->rates[GROWTH_BOUND]).text, growth->unit);
    page_growing(view->page, view->analysis, view->few, view->depth);
}

static void write_failures(const struct view *view)
{
    const struct analysis *analysis = view->analysis;
    const struct trace_ledger *ledger = analysis->ledger;
    if (!view->totals->failures)
        return;
    page_heading(view->page, "Failed allocations");
    size_t shown = 0;
    for (; shown < ledger->failure_count && shown < view->few; shown++) {
        const struct trace_failed_allocation *failure = ledger->failures[shown];
        page_entry(view->page, show_bytes(failure->request.size).text,
                   "%s in the %s heap (type %u) %s, with %s allocated",
                   failure_result_name(failure->request.result),
                   trace_heap_name(failure->request.heap), failure->request.memory_type,
                   when(analysis, failure->place.time, failure->place.frame).text,
                   show_bytes(failure->allocated).text);
        page_stack(view->page, analysis_failure_stack(analysis, failure), view->depth);
    }
    if (view->totals->failures > shown)
        page_line(view->page, TONE_FAINT, "and %s more",
                  show_count(view->totals->failures - shown).text);

    if (!analysis->at_failure || !has_any(analysis->at_failure->totals.live))
        return;
    page_heading(view->page, "Live when the allocation of %s failed",
                 show_bytes(analysis->failure->request.size).text);
    page_origins(view->page, analysis,
                 &(struct origin_list){analysis->at_failure, item_is_live, NULL, view->few, 2});
}

static void write_resources(const struct view *view)
{
    struct item_list list = state_largest(view->at, item_is_live_resource, NULL, view->top);
    struct table table = {
        {{"Size", COLUMN_FIGURE},
         {"Kind"},
         {"Heap", .optional = true},
         {"Details"},
         {analysis_has_stacks(view->analysis) ? "Name or site" : "Name", COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct item *item = list.at[i];
        TABLE_ADD(&table, TONE_PLAIN, show_bytes(item->bytes).text, item_kind_name(item),
                  item->memory ? trace_heap_name(item->heap) : "unbound", item_describe(item).text,
                  item_label(item));
    }
    if (list.count)
        page_heading(view->page, "Largest resources at %s", view->moment);
    page_table(view->page, &table);
    write_rest(view, &list, "more resource");
    free(list.at);
}

static void write_heaps(const struct view *view)
{
    struct table table = {{{"Heap"},
                           {"Allocated", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Used", COLUMN_FIGURE},
                           {"Own peak", COLUMN_FIGURE, true},
                           {"Heap size", COLUMN_FIGURE, true},
                           {"Full", COLUMN_FIGURE, true},
                           {"", COLUMN_BAR, true}}};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        const struct occupancy *occupancy = &view->at->heaps[heap];
        uint64_t size = analysis_heap_size(view->analysis, heap);
        if (size || view->totals->heap_peak[heap])
            TABLE_ADD(&table, TONE_PLAIN, trace_heap_name(heap), show_bytes(occupancy->size).text,
                      show_count(view->at->totals.heap_live[heap].count).text,
                      show_bytes(occupancy->used).text,
                      show_bytes(view->totals->heap_peak[heap]).text, bytes_or_blank(size).text,
                      percent(occupancy->size, size).text,
                      page_bar(view->page, occupancy->size, size).text);
    }
    if (table.count)
        page_heading(view->page, "Heaps at %s", view->moment);
    page_table(view->page, &table);
}

static void write_live(const struct view *view)
{
    if (!has_any(view->totals->live))
        return;
    page_heading(view->page, "Live at the end%s",
                 analysis_is_foreign(view->analysis) ? "" : ", on a device that was not destroyed");
    page_origins(
        view->page, view->analysis,
        &(struct origin_list){view->analysis->end, item_is_live, NULL, view->few, view->depth / 2});
}

static void write_grouping(const struct view *view, enum grouping by)
{
    static const char *const titles[GROUPING_COUNT] = {"Name", "Site", "Kind", "Format", "Heap"};
    struct groups groups = groups_find(view->at, by, item_is_live, NULL, view->top);
    struct table table = {{{"Resources", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Allocations", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {titles[by], COLUMN_CODE}}};
    struct phrase none = phrase("(no %s)", grouping_name(by));
    struct phrase more = phrase("(%s more)", show_count(groups.omitted).text);
    for (size_t i = 0; i < groups.count + (groups.omitted != 0); i++) {
        const struct group *group = i < groups.count ? &groups.at[i] : &groups.rest;
        TABLE_ADD(&table, TONE_PLAIN, bytes_or_blank(group->resources.bytes).text,
                  count_or_blank(group->resources.count).text,
                  bytes_or_blank(group->allocations.bytes).text,
                  count_or_blank(group->allocations.count).text,
                  group->key         ? group->key
                  : i < groups.count ? none.text
                                     : more.text);
    }
    if (table.count)
        page_heading(view->page, "By %s at %s", grouping_name(by), view->moment);
    page_table(view->page, &table);
    free(groups.at);
}

static void write_groupings(const struct view *view)
{
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        if (view->groupings & 1u << by)
            write_grouping(view, by);
    }
    if (view->groupings || view->at->resources.count <= view->top)
        return;
    /* Without stacks, names that differ only in their digits are the best sign of a purpose. */
    if (analysis_has_stacks(view->analysis)) {
        write_grouping(view, GROUP_BY_SITE);
    } else {
        page_heading(view->page, "Similar resources together, at %s", view->moment);
        page_origins(view->page, view->analysis,
                     &(struct origin_list){view->at, item_is_live_resource, NULL, view->top, 0});
    }
}

/* An allocation without a name is best known by the one resource it holds. */
static const char *allocation_label(const struct item *item)
{
    const char *tenant = item->layout->count == 1 ? item->layout->at[0].resource->name : NULL;
    return !item->name && tenant ? tenant : item_label(item);
}

static void write_allocations(const struct view *view)
{
    const struct state *at = view->at;
    struct item_list list = state_largest(at, item_is_live_allocation, NULL, view->few);
    struct table table = {
        {{"Reserved", COLUMN_FIGURE},
         {"Used", COLUMN_FIGURE},
         {"Holds", COLUMN_FIGURE, true},
         {"Fragmented", COLUMN_FIGURE, true},
         {"Aliased", COLUMN_FIGURE, true},
         {"Heap", .optional = true},
         {"Details", .optional = true},
         {analysis_has_stacks(view->analysis) ? "Name or site" : "Name", COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct item *item = list.at[i];
        const struct occupancy *occupancy = &item->layout->occupancy;
        uint64_t unused = occupancy->size - occupancy->used;
        TABLE_ADD(&table, TONE_PLAIN, show_bytes(item->bytes).text,
                  percent(occupancy->used, item->bytes).text, show_count(item->layout->count).text,
                  occupancy->gaps > 1 ? percent(unused - occupancy->largest_gap, unused).text
                                      : NULL,
                  bytes_or_blank(occupancy->aliased).text, heap_or_blank(item->heap),
                  item_describe(item).text, allocation_label(item));
    }
    if (list.count) {
        uint64_t unused = at->occupancy.size - at->occupancy.used;
        struct phrase summary =
            phrase("%s used", percent(at->occupancy.used, at->occupancy.size).text);
        if (unused)
            phrase_append(&summary, phrase("%s of slack in %s", show_bytes(unused).text,
                                           counted(at->occupancy.gaps, "gap").text)
                                        .text);
        if (at->occupancy.aliased)
            phrase_append(&summary,
                          phrase("%s aliased", show_bytes(at->occupancy.aliased).text).text);
        page_heading(view->page, "Allocations at %s: %s", view->moment, summary.text);
    }
    page_table(view->page, &table);
    write_rest(view, &list, "more allocation");
    if (at->empty.count)
        page_line(view->page, TONE_PLAIN, "Nothing is bound to %s.",
                  tallied(at->empty, "allocation").text);
    if (at->imported.count)
        page_line(view->page, TONE_PLAIN, "Imported, and counted like the rest: %s.",
                  tallied(at->imported, "allocation").text);
    free(list.at);
}

static void write_unbound(const struct view *view)
{
    struct phrase list = {""};
    for (enum trace_kind kind = TRACE_KIND_BUFFER; kind <= TRACE_KIND_IMAGE; kind++) {
        struct trace_tally tally = analysis_never_bound(view->analysis, kind);
        if (tally.count)
            phrase_append(&list, tallied(tally, trace_kind_name(kind)).text);
    }
    if (!list.text[0])
        return;
    page_heading(view->page, "Never bound to memory");
    page_line(view->page, TONE_PLAIN, "Over the run: %s.%s", list.text,
              view->at->unbound.count ? phrase(" Not yet bound at %s:", view->moment).text : "");
    page_origins(view->page, view->analysis,
                 &(struct origin_list){view->at, item_is_unbound, NULL, view->few, 2});
}

static void write_churn(const struct view *view)
{
    const struct churn *churn = &view->analysis->churn;
    const struct growth *growth = &view->analysis->growth;
    struct phrase list = {""};
    uint64_t objects = 0;
    for (enum trace_kind kind = 0; kind <= TRACE_KIND_IMAGE; kind++) {
        objects += churn->kinds[kind].count;
        if (churn->kinds[kind].count)
            phrase_append(&list, tallied(churn->kinds[kind], trace_kind_name(kind)).text);
    }
    if (objects < CHURN_WORTH_SHOWING)
        return;
    page_heading(view->page, "Churn: objects destroyed soon after they were created");
    page_line(view->page, TONE_PLAIN, "%s%s.", list.text,
              growth->steps ? phrase(": %.1f objects per %s",
                                     (double)objects / (double)growth->steps, growth->unit)
                                  .text
                            : "");
    for (size_t i = 0; i < churn->site_count && i < view->few; i++) {
        const struct churn_site *site = &churn->sites[i];
        page_entry(view->page, show_bytes(site->tally.bytes).text, "%s",
                   counted(site->tally.count, trace_kind_name(site->kind)).text);
        page_stack(view->page, site->stack, view->depth / 2);
    }
}

static void write_apart(const struct view *view)
{
    static const struct {
        enum trace_kind kind;
        const char *title, *noun;
    } rows[] = {{TRACE_KIND_SWAPCHAIN_MEMORY, "Swapchain memory", "block"},
                {TRACE_KIND_SWAPCHAIN_IMAGE, "Swapchain images", "image"},
                {TRACE_KIND_DRIVER_MEMORY, "Driver memory", "block"}};
    struct table table = {{{""}, {"", COLUMN_FIGURE}, {"", COLUMN_PROSE}}};
    for (size_t i = 0; i < LENGTH(rows) && !analysis_is_foreign(view->analysis); i++) {
        struct trace_tally now = view->at->totals.live[rows[i].kind];
        struct trace_tally ever = view->totals->created[rows[i].kind];
        if (ever.count)
            TABLE_ADD(&table, TONE_PLAIN, rows[i].title, show_bytes(now.bytes).text,
                      phrase("in %s; %s over the run", counted(now.count, rows[i].noun).text,
                             tallied(ever, rows[i].noun).text)
                          .text);
    }
    if (table.count)
        page_heading(view->page, "Not the program's own, and in no figure above, at %s",
                     view->moment);
    page_table(view->page, &table);
}

static void write_samples(const struct view *view)
{
    const struct trace_sample *most = &view->totals->sample_max;
    if (!view->totals->sample.present)
        return;
    page_heading(view->page, "Sampled from the driver, for the whole process");
    struct table table = {{{"Heap"},
                           {"Highest usage", COLUMN_FIGURE},
                           {"Lowest budget", COLUMN_FIGURE},
                           {"Samples over budget", COLUMN_FIGURE, true}}};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        const struct heap_budget *budget = &view->analysis->budgets[heap];
        if (budget->samples)
            TABLE_ADD(&table, budget->samples_over ? TONE_BAD : TONE_PLAIN, trace_heap_name(heap),
                      show_bytes(sample_usage(most, heap)).text, show_bytes(budget->lowest).text,
                      phrase("%s of %s", show_count(budget->samples_over).text,
                             show_count(budget->samples).text)
                          .text);
    }
    page_table(view->page, &table);
    if (most->present & TRACE_SAMPLE_RESIDENT)
        page_line(view->page, TONE_PLAIN, "Resident at most: %s in VRAM, %s in GTT.",
                  show_bytes(most->resident_vram).text, show_bytes(most->resident_gtt).text);
    if (most->present & TRACE_SAMPLE_EVICTED)
        page_line(view->page, most->evicted_vram ? TONE_WARNING : TONE_PLAIN,
                  "Evicted from VRAM at most: %s.", show_bytes(most->evicted_vram).text);
}

static void write_snapshots(const struct view *view)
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
        page_heading(view->page, "Snapshots, for --at");
    page_table(view->page, &table);
    if (count > view->top)
        page_line(view->page, TONE_FAINT, "and %s more", show_count(count - view->top).text);
}

static void write_notes(const struct view *view)
{
    const struct analysis *analysis = view->analysis;
    struct phrase created = {""};
    for (enum trace_kind kind = 0; kind <= TRACE_KIND_IMAGE; kind++)
        phrase_append(&created, tallied(view->totals->created[kind], trace_kind_name(kind)).text);

    page_heading(view->page, "About this capture");
    page_line(view->page, TONE_PLAIN, "Created: %s.", created.text);
    if (view->totals->imported.count)
        page_line(view->page, TONE_PLAIN, "Of those, imported: %s.",
                  tallied(view->totals->imported, "allocation").text);
    if (analysis->capture->info.gpu.driver[0])
        page_line(view->page, TONE_PLAIN, "Driver: %s.", analysis->capture->info.gpu.driver);
    for (size_t i = analysis->warning_count; i < analysis->note_count; i++)
        page_line(view->page, TONE_FAINT, "%s", analysis->notes[i]);
}

void report_page(struct page *page, const struct analysis *analysis,
                 const struct report_options *options)
{
    static void (*const sections[])(const struct view *view) = {
        write_leaks,     write_growth,      write_failures,  write_resources, write_heaps,
        write_groupings, write_allocations, write_live,      write_unbound,   write_churn,
        write_apart,     write_samples,     write_snapshots, write_notes};
    bool everything = options->top == SIZE_MAX;
    struct view view = {
        .page = page,
        .analysis = analysis,
        .totals = analysis_totals(analysis),
        .at = analysis->at,
        .moment = analysis_moment_title(analysis),
        .groupings = options->groupings,
        .top = options->top,
        .few = options->top > REPORT_TOP ? options->top : (options->top + 1) / 2,
        .depth = everything ? SIZE_MAX : STACK_DEPTH,
    };
    report_summary(page, analysis);
    for (size_t i = 0; i < LENGTH(sections); i++)
        sections[i](&view);
    free(view.moment);
}
