/* Buffers and images that never had memory. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    struct phrase list = {""};
    for (enum trace_kind kind = TRACE_KIND_BUFFER; kind < TRACE_CORE_KINDS; kind++) {
        struct trace_tally tally = view->analysis->end->never_bound[kind];
        if (tally.count)
            phrase_append(&list, tallied(tally, trace_kind_name(kind)).text);
    }
    if (!list.text[0])
        return;
    document_heading(document, "Never bound to memory");
    document_line(document, TONE_PLAIN, "Over the run: %s.%s", list.text,
                  view->at->unbound.count ? phrase(" Not yet bound at %s:", view->moment).text
                                          : "");
    document_groups(document, view->analysis, origins_of(view->at, item_is_unbound, view->few), 2);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_object *object = json_add_object(capture, "never_bound");
    json_put_tally(object, "buffers", view->analysis->end->never_bound[TRACE_KIND_BUFFER]);
    json_put_tally(object, "images", view->analysis->end->never_bound[TRACE_KIND_IMAGE]);
    json_put_items(at, "unbound", view->at, item_is_unbound, view->top);
}

const struct finding unbound_finding = {
    .section = write_section,
    .fields = write_fields,
};
