/* Kinds of object of which very many are alive at once. Each costs the driver memory that no layer
 * can see, and some have a limit that is lower on other drivers. */
#include "analysis/findings/report.h"

#define BYTES_AT_STAKE (UINT64_C(64) << 20) /* Of a kind that has just reached its threshold. */

/* By kind, what was alive when there were the most. NULL unless they were very many. */
struct crowds {
    struct state *states[TRACE_KIND_COUNT];
};

/* Vulkan promises only 4,096 allocations and 4,000 samplers. */
static uint64_t very_many(enum trace_kind kind)
{
    switch (kind) {
    case TRACE_KIND_SWAPCHAIN:
        return 20;
    case TRACE_KIND_COMMAND_POOL:
    case TRACE_KIND_DESCRIPTOR_POOL:
    case TRACE_KIND_QUERY_POOL:
    case TRACE_KIND_COMMAND_BUFFER:
    case TRACE_KIND_FENCE:
    case TRACE_KIND_SEMAPHORE:
        return 1000;
    case TRACE_KIND_ALLOCATION:
    case TRACE_KIND_SAMPLER:
    case TRACE_KIND_FRAMEBUFFER:
    case TRACE_KIND_RENDER_PASS:
        return 2000;
    case TRACE_KIND_BUFFER:
    case TRACE_KIND_DESCRIPTOR_SET:
        return 50000;
    default:
        return trace_kind_is_own(kind) ? 10000 : UINT64_MAX;
    }
}

static struct peak most_alive(const struct view *view, enum trace_kind kind)
{
    return view->analysis->trends->most_alive[kind];
}

/* A crowd that is still whole at the peak of memory or at the end needs no second replay. */
static void revisit(const struct view *view)
{
    struct crowds *crowds = view->data;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        const struct peak most = most_alive(view, kind);
        if (most.value < very_many(kind))
            continue;
        if (view->totals->live[kind].count == most.value)
            crowds->states[kind] = analysis_end(view->analysis);
        else if (analysis_peak(view->analysis)->kinds[kind].count == most.value)
            crowds->states[kind] = analysis_peak(view->analysis);
        else
            analysis_want_state(view->analysis, moment_at_position(most.position),
                                &crowds->states[kind]);
    }
}

static bool is_of_kind(const struct lifetime *row, const void *kind)
{
    return lifetime_kind(row) == *(const enum trace_kind *)kind;
}

static void list_crowds(const struct view *view, struct document *document)
{
    const struct crowds *crowds = view->data;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (!crowds->states[kind])
            continue;
        const uint64_t count = most_alive(view, kind).value;
        const struct groups sites =
            groups_find(crowds->states[kind], is_of_kind, &kind, key_by_site, MOST_OBJECTS, 1);
        if (sites.count) {
            const struct lifetime *example = sites.at[0].largest;
            const struct phrase share = percent(group_tally(&sites.at[0]).count, count);
            document_entry(document, show_count(count).text, "%s are alive at once%s",
                           plural(count, trace_kind_name(kind)).text,
                           example->stack->site ? phrase(", %s from here", share.text).text : "");
            document_objects(document, example,
                             (struct trace_tally){count, count / very_many(kind) * BYTES_AT_STAKE},
                             view->depth);
            document_ids(document, &sites.at[0].ids);
            document->elements[document->count - 1].position = sites.state->place.position;
        }
        free(sites.at);
    }
}

static void write_section(const struct view *view, struct document *document)
{
    const struct crowds *crowds = view->data;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (crowds->states[kind]) {
            document_heading(document, "Very many objects");
            list_crowds(view, document);
            return;
        }
    }
}

static void offer(const struct view *view, struct highlights *highlights)
{
    struct document entries = {0};
    list_crowds(view, &entries);
    highlights_offer(highlights, "crowds", NULL, URGENCY_POSSIBLE, &entries);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    struct fact *record = fact_record(capture, "most_alive");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (trace_kind_is_own(kind) && most_alive(view, kind).value)
            fact_number(record, trace_kind_name(kind), most_alive(view, kind).value);
    }
}

static const struct section sections[] = {
    {"crowds", 36, SECTION_DETAIL, write_section},
    {0},
};

const struct finding crowds_finding = {
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
    .data_size = sizeof(struct crowds),
    .revisit = revisit,
};
