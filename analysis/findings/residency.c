/* Where memory really was, in a capture that has the kernel's page tables: what was meant for VRAM
 * and mapped in system memory, and whether fdinfo's totals say the same. */
#include "analysis/findings/report.h"
#include "analysis/pages/displaced.h"
#include "analysis/pages/fdinfo_check.h"

#define BRIEF_ENTRIES 3

struct residency {
    struct trace_consumer unused;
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

static struct headline make_headline(const struct view *view)
{
    const struct displacement *all = &((const struct residency *)view->data)->displacement;
    const char *doubt = find_doubt(view);
    if (source_of(view->analysis) == TRACE_RESIDENCY_ASSUMED || analysis_is_of_apu(view->analysis))
        return (struct headline){0};
    if (!all->most_bytes && doubt)
        return (struct headline){TONE_WARNING, "Not in VRAM", {"unknown"}, phrase("%s", doubt)};
    if (!all->most_bytes)
        return (struct headline){TONE_GOOD, "Not in VRAM", {"none"}, {"of what was meant for it"}};
    return (struct headline){TONE_WARNING, "Not in VRAM",
                             phrase("%s", show_bytes(all->most_bytes).text),
                             phrase("meant for it was in system memory %s%s%s",
                                    when(view->analysis, all->worst.time, all->worst.frame).text,
                                    doubt ? "; " : "", doubt ? doubt : "")};
}

/* Allocations are listed only for want of resources, as they would say the same again. */
static bool is_listed(const struct displacement *all, const struct displaced *record)
{
    return (record->item.role == ROLE_ALLOCATION) == !all->resources.count;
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
        const struct trace_tally one = {1, record->item.bytes};
        char *origin = describe_origin(one, &record->item);
        document_entry(
            document, show_bytes(record->most_bytes).text, "%s%s for %s%s, first %s",
            record->most_bytes < record->item.bytes ? "of " : "", origin,
            show_duration(record->duration).text,
            record->stays > 1 ? phrase(" in %s", counted(record->stays, "stay").text).text : "",
            when(view->analysis, record->first.time, record->first.frame).text);
        document_stack(document, record->item.stack, depth);
        free(origin);
        shown++;
    }
    document_more(document, shown,
                  all->resources.count ? all->resources.count : all->allocations.count);
}

static void write_brief(const struct view *view, struct document *document)
{
    if (!((const struct residency *)view->data)->displacement.count ||
        analysis_is_of_apu(view->analysis))
        return;
    document_gap(document);
    document_paragraph(document, TONE_PLAIN, "Meant for VRAM, and mapped in system memory:");
    write_list(view, document, BRIEF_ENTRIES, 1);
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

static void put_displaced(json_object *array, const struct displaced *record)
{
    json_object *object = json_add_object(array, NULL);
    json_put_item(object, "object", &record->item);
    json_put_text(object, "class", displaced_class_name(record->class));
    json_put_number(object, "bytes", record->most_bytes);
    json_put_number(object, "duration_ns", record->duration);
    json_put_number(object, "stays", record->stays);
    json_set_place(json_add_object(object, "first"), &record->first);
}

static void put_fdinfo(json_object *parent, const struct fdinfo_check *fdinfo)
{
    const struct disagreement *worst = &fdinfo->worst;
    json_put_null(parent, "fdinfo");
    if (!fdinfo->samples)
        return;
    json_object *object = json_add_object(parent, "fdinfo");
    json_put_bool(object, "agrees", !worst->bytes);
    if (!worst->bytes)
        return;
    json_set_place(json_add_object(object, "worst"), &worst->place);
    json_put_number(object, "resident_vram_bytes", worst->sampled[POOL_VRAM]);
    json_put_number(object, "resident_gtt_bytes", worst->sampled[POOL_GTT]);
    json_put_number(object, "mapped_vram_bytes", worst->mapped[POOL_VRAM]);
    json_put_number(object, "mapped_gtt_bytes", worst->mapped[POOL_GTT]);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct residency *residency = view->data;
    const struct displacement *all = &residency->displacement;
    json_object *object = json_add_object(capture, "residency");
    json_put_text(object, "source", trace_residency_name(source_of(view->analysis)));
    if (source_of(view->analysis) == TRACE_RESIDENCY_ASSUMED)
        return;

    json_object *displaced = json_add_object(object, "displaced");
    json_put_number(displaced, "peak_bytes", all->most_bytes);
    json_put_tally(displaced, "allocations", all->allocations);
    json_put_tally(displaced, "resources", all->resources);
    json_object *array = json_add_array(displaced, "list");
    for (size_t i = 0; i < all->count && json_object_array_length(array) < view->top; i++) {
        if (is_listed(all, &all->list[i]))
            put_displaced(array, &all->list[i]);
    }
    json_put_tally(object, "never_mapped", all->unmapped);
    put_fdinfo(object, &residency->fdinfo);
}

const struct finding residency_finding = {
    .data_size = sizeof(struct residency),
    .release = release,
    .prepare = prepare,
    .headline = make_headline,
    .brief = write_brief,
    .section = write_section,
    .fields = write_fields,
};
