/* Where memory really was, in a capture that has the kernel's page tables: what was meant for VRAM
 * and mapped in system memory, and whether fdinfo's totals say the same. */
#include "analysis/findings/report.h"
#include "analysis/pages/displaced.h"
#include "analysis/pages/fdinfo_check.h"

struct residency {
    struct displacement displacement;
    struct fdinfo_check fdinfo;
};

static uint32_t source_of(const struct analysis *analysis)
{
    return analysis->capture->info.process.residency;
}

static void prepare(void *data, struct analysis *analysis)
{
    struct residency *residency = data;
    if (source_of(analysis) == TRACE_RESIDENCY_ASSUMED)
        return;
    displacement_attach(&residency->displacement, analysis);
    fdinfo_check_open(&residency->fdinfo);
    analysis_attach(analysis, &residency->fdinfo.consumer);
}

static void release(void *data)
{
    displacement_free(&((struct residency *)data)->displacement);
}

/* Why more may have been in system memory than is shown, or NULL. */
static const char *find_doubt(const struct view *view)
{
    const struct residency *residency = view->data;
    if (source_of(view->analysis) != TRACE_RESIDENCY_MEASURED)
        return "page-table events were dropped";
    if (residency->fdinfo.worst.bytes)
        return "the page tables and fdinfo disagree";
    if (residency->displacement.unmapped.count)
        return "some allocations were never seen mapped";
    if (!analysis_is_complete(view->analysis))
        return "the capture is incomplete";
    return analysis_is_folded(view->analysis) ? "the start of the run is folded" : NULL;
}

static void measure(const struct view *view, struct figure *figure)
{
    const struct displacement *all = &((const struct residency *)view->data)->displacement;
    if (source_of(view->analysis) == TRACE_RESIDENCY_ASSUMED) {
        figure_at_least(figure, "residency was not measured; record with vkrmv run --page-tables");
        return;
    }
    const char *doubt = find_doubt(view);
    figure->value = all->most_bytes;
    if (doubt)
        figure_at_least(figure, "%s", doubt);

    if (analysis_is_of_apu(view->analysis))
        return;
    if (figure->value)
        figure_announce(figure, TONE_WARNING, "was meant for VRAM and lay in system memory %s%s%s",
                        when(view->analysis, all->worst.time, all->worst.frame).text,
                        doubt ? "; " : "", doubt ? doubt : "");
    else if (doubt)
        figure_announce(figure, TONE_WARNING, "%s", doubt);
    else
        figure_announce(figure, TONE_GOOD, "of what was meant for it");
}

/* Allocations are listed only for want of resources, as they would say the same again. */
static bool is_listed(const struct displacement *all, const struct displaced *record)
{
    return (record->row.role == ROLE_ALLOCATION) == !all->resources.count;
}

static void write_list(const struct view *view, struct document *document, size_t limit,
                       size_t depth)
{
    const struct displacement *all = &((const struct residency *)view->data)->displacement;
    size_t shown = 0;
    for (size_t i = 0; i < all->count && shown < limit; i++) {
        const struct displaced *record = &all->list[i];
        if (!is_listed(all, record))
            continue;
        const struct trace_tally one = {1, record->row.bytes};
        char *origin = describe_origin(one, &record->row);
        document_entry(
            document, show_bytes(record->most_bytes).text, "%s%s for %s%s, first %s",
            record->most_bytes < record->row.bytes ? "of " : "", origin,
            show_duration(record->duration).text,
            record->stays > 1 ? phrase(" in %s", counted(record->stays, "stay").text).text : "",
            when(view->analysis, record->first.time, record->first.frame).text);
        document_stack_of(document, &record->row, depth);
        document_id(document, record->row.id);
        free(origin);
        shown++;
    }
    document_more(document, shown,
                  all->resources.count ? all->resources.count : all->allocations.count);
}

/* Each entry weighs as much as all that was displaced, so that attachments stay first. */
static void offer(const struct view *view, struct highlights *highlights)
{
    struct document entries = {0};
    if (!analysis_is_of_apu(view->analysis))
        write_list(view, &entries, view->top, 1);
    for (size_t i = 0; i < entries.count; i++)
        entries.elements[i].tally.bytes = view_figure(view, 0)->value;
    highlights_offer(highlights, "residency", "Not in VRAM", URGENCY_SURE, &entries);
}

static void write_fdinfo(const struct view *view, struct document *document)
{
    const struct fdinfo_check *fdinfo = &((const struct residency *)view->data)->fdinfo;
    const struct disagreement *worst = &fdinfo->worst;
    if (!fdinfo->samples)
        document_line(document, TONE_FAINT, "There are no fdinfo totals to check this against.");
    else if (!worst->bytes)
        document_line(document, TONE_FAINT, "The totals of fdinfo agree with the page tables.");
    else
        document_line(
            document, TONE_WARNING,
            "The totals of fdinfo disagree, most %s: %s in VRAM and %s in GTT, where the page "
            "tables had %s and %s. Memory that the kernel has moved keeps its old pages until the "
            "next submit.",
            when(view->analysis, worst->place.time, worst->place.frame).text,
            show_bytes(worst->sampled[POOL_VRAM]).text, show_bytes(worst->sampled[POOL_GTT]).text,
            show_bytes(worst->mapped[POOL_VRAM]).text, show_bytes(worst->mapped[POOL_GTT]).text);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct displacement *all = &((const struct residency *)view->data)->displacement;
    if (source_of(view->analysis) == TRACE_RESIDENCY_ASSUMED)
        return;
    document_heading(document, "Meant for VRAM, and mapped in system memory");
    if (!all->most_bytes)
        document_line(document, TONE_PLAIN, "%s",
                      find_doubt(view) ? phrase("None was seen, but %s.", find_doubt(view)).text
                                       : "None.");
    else if (analysis_is_of_apu(view->analysis))
        document_line(document, TONE_PLAIN, "Up to %s, as is meant on an APU.",
                      show_bytes(all->most_bytes).text);
    else
        document_line(document, TONE_PLAIN, "Up to %s at one time. Over the run: %s in %s.",
                      show_bytes(all->most_bytes).text,
                      counted(all->resources.count, "resource").text,
                      counted(all->allocations.count, "allocation").text);
    if (!analysis_is_of_apu(view->analysis))
        write_list(view, document, view->top, view->depth / 2);
    if (all->unmapped.count)
        document_line(document, TONE_WARNING, "Never seen mapped, so in an unknown place: %s.",
                      tallied(all->unmapped, "allocation").text);
    write_fdinfo(view, document);
}

static void add_displaced(struct fact *list, const struct displaced *displaced)
{
    struct fact *record = fact_record(list, NULL);
    fact_object(record, "object", &displaced->row, NULL);
    fact_text(record, "class", displaced_class_name(displaced->class));
    fact_number(record, "bytes", displaced->most_bytes);
    fact_number(record, "duration_ns", displaced->duration);
    fact_number(record, "stays", displaced->stays);
    fact_place(record, "first", displaced->first);
}

static void add_fdinfo(struct fact *parent, const struct fdinfo_check *fdinfo)
{
    const struct disagreement *worst = &fdinfo->worst;
    if (!fdinfo->samples) {
        fact_nothing(parent, "fdinfo");
        return;
    }
    struct fact *record = fact_record(parent, "fdinfo");
    fact_flag(record, "agrees", !worst->bytes);
    if (!worst->bytes)
        return;
    fact_place(record, "worst", worst->place);
    fact_number(record, "resident_vram_bytes", worst->sampled[POOL_VRAM]);
    fact_number(record, "resident_gtt_bytes", worst->sampled[POOL_GTT]);
    fact_number(record, "mapped_vram_bytes", worst->mapped[POOL_VRAM]);
    fact_number(record, "mapped_gtt_bytes", worst->mapped[POOL_GTT]);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct residency *residency = view->data;
    const struct displacement *all = &residency->displacement;
    struct fact *record = fact_record(capture, "residency");
    fact_text(record, "source", trace_residency_name(source_of(view->analysis)));
    if (source_of(view->analysis) == TRACE_RESIDENCY_ASSUMED)
        return;

    struct fact *displaced = fact_record(record, "displaced");
    fact_number(displaced, "peak_bytes", view_figure(view, 0)->value);
    fact_tally(displaced, "allocations", all->allocations);
    fact_tally(displaced, "resources", all->resources);
    struct fact *list = fact_list(displaced, "list");
    for (size_t i = 0; i < all->count && list->as.members.count < view->top; i++) {
        if (is_listed(all, &all->list[i]))
            add_displaced(list, &all->list[i]);
    }
    fact_tally(record, "never_mapped", all->unmapped);
    add_fdinfo(record, &residency->fdinfo);
}

static const struct figure_type figures[] = {
    {"not-in-vram", "Not in VRAM", NULL, AMOUNT_SIZE, 0, measure},
    {0},
};

static const struct section sections[] = {
    {"residency", 32, SECTION_DETAIL, write_section},
    {0},
};

const struct finding residency_finding = {
    .data_size = sizeof(struct residency),
    .release = release,
    .prepare = prepare,
    .highlights = offer,
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
};
