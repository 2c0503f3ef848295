/* Buffers and images that never had memory. */
#include "analysis/findings/report.h"

/* Those that were destroyed, and those that are live or leaked at the end. */
static struct trace_tally never_bound(const struct view *view, enum trace_kind kind)
{
    const struct trace_tally parts[] = {view->totals->never_bound[kind],
                                        analysis_end(view->analysis)->unbound[kind],
                                        analysis_leaks(view->analysis)->unbound[kind]};
    struct trace_tally sum = {0};
    for (size_t i = 0; i < LENGTH(parts); i++) {
        sum.count += parts[i].count;
        sum.bytes += parts[i].bytes;
    }
    return sum;
}

static void write_section(const struct view *view, struct document *document)
{
    struct phrase list = {""};
    for (enum trace_kind kind = TRACE_KIND_BUFFER; kind < TRACE_CORE_KINDS; kind++) {
        struct trace_tally tally = never_bound(view, kind);
        if (tally.count)
            phrase_append(&list, tallied(tally, trace_kind_name(kind)).text);
    }
    if (!list.text[0])
        return;
    const struct groups origins = origins_of(view->at, is_unbound, view->few);
    document_heading(document, "Never bound to memory");
    document_line(document, TONE_PLAIN, "Over the run: %s.%s", list.text,
                  origins.count ? phrase(" Not yet bound at %s:", view->moment).text : "");
    document_groups(document, view->analysis, origins, 2);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    struct fact *record = fact_record(capture, "never_bound");
    fact_tally(record, "buffers", never_bound(view, TRACE_KIND_BUFFER));
    fact_tally(record, "images", never_bound(view, TRACE_KIND_IMAGE));
    fact_largest(at, "unbound", view->at, is_unbound, view->top);
}

static const struct section sections[] = {
    {"unbound", 90, SECTION_DETAIL, write_section},
    {0},
};

const struct finding unbound_finding = {
    .sections = sections,
    .facts = add_facts,
};
