/* The largest buffers and images at the moment. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    struct item_list list = state_largest(view->at, item_is_live_resource, NULL, view->top);
    struct table table = {{{"Size", COLUMN_FIGURE},
                           {"Kind"},
                           {"Heap", .optional = true},
                           {"Details"},
                           {"Last use", .optional = true},
                           {label_title(view->analysis), COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct item *item = list.at[i];
        TABLE_ADD(&table, TONE_PLAIN, show_bytes(item->bytes).text, item_kind_name(item),
                  item->memory ? trace_heap_name(item->heap) : "unbound", item_describe(item).text,
                  item_describe_use(item, !view->totals->now.frame).text, item_label(item));
    }
    if (list.count)
        document_heading(document, "Largest resources at %s", view->moment);
    document_table(document, &table);
    document_rest(document, &list, "more resource");
    free(list.at);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_add_kinds(at, "live", view->at->totals.live);
    json_put_items(at, "resources", view->at, item_is_live_resource, view->top);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct trace_tally *before = old->at->totals.live, *after = new->at->totals.live;
    TOTALS_ADD(totals, {"Buffers"}, before[TRACE_KIND_BUFFER].bytes,
               after[TRACE_KIND_BUFFER].bytes);
    TOTALS_ADD(totals, {"Images"}, before[TRACE_KIND_IMAGE].bytes, after[TRACE_KIND_IMAGE].bytes);
}

const struct finding resources_finding = {
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
};
