/* Allocations, buffers and images that are destroyed soon after they were created, in the
 * history that has not been folded. */
#include "analysis/findings/report.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/system/clock.h"

/* An object is short-lived if at most this many frames end while it lives; or, before the first
 * frame, if at most this many submits are made, and within SHORT_TIME nanoseconds. */
#define SHORT_STEPS 3
#define SHORT_TIME NS_PER_SECOND
#define WORTH_SHOWING 50 /* Short-lived objects. Every program has a few. */

struct churn {
    struct trace_consumer consumer;
    bool started; /* Until then, it hears of folded objects. */
    struct trace_tally kinds[TRACE_CORE_KINDS];
    struct map stacks; /* From a stack's id to its own tallies by kind. */
};

/* Kept for each object. */
struct birth {
    bool seen;
    uint64_t submits; /* Before it. */
};

static bool is_short_lived(const struct trace_totals *totals, const struct trace_object *object,
                           const struct birth *birth)
{
    if (totals->now.frame)
        return totals->now.frame - object->frame <= SHORT_STEPS;
    return totals->submits - birth->submits <= SHORT_STEPS &&
           totals->now.time - object->time <= SHORT_TIME;
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct churn *churn = self;
    const struct trace_totals *totals = &churn->consumer.ledger->totals;
    const struct trace_created *created = &object->as.created;
    struct birth *birth = trace_consumer_state(self, object);
    if (change == TRACE_CHANGE_CREATED)
        *birth = (struct birth){churn->started, totals->submits};
    if (change != TRACE_CHANGE_DESTROYED || !trace_kind_is_core(created->kind) || !birth->seen ||
        trace_object_leaked(object) || !is_short_lived(totals, object, birth))
        return;

    tally_add(&churn->kinds[created->kind], created->size);
    if (created->stack) {
        struct trace_tally *kinds = map_entry(&churn->stacks, created->stack, sizeof churn->kinds);
        tally_add(&kinds[created->kind], created->size);
    }
}

static void start(void *self)
{
    ((struct churn *)self)->started = true;
}

static void release(void *self)
{
    map_clear(&((struct churn *)self)->stacks, free);
}

static int compare_sites(const void *first, const void *second)
{
    const struct group *a = *(struct group *const *)first, *b = *(struct group *const *)second;
    if (a->resources.count != b->resources.count)
        return GREATER_FIRST(a->resources.count, b->resources.count);
    if (a->resources.bytes != b->resources.bytes)
        return GREATER_FIRST(a->resources.bytes, b->resources.bytes);
    if (item_kind(a->largest) != item_kind(b->largest))
        return GREATER_FIRST(item_kind(b->largest), item_kind(a->largest));
    return GREATER_FIRST(b->largest->id, a->largest->id);
}

/* By stack and kind, most objects first. The objects are gone, so each group has a stand-in with
 * only those two, and all its objects count as resources. */
static struct grouper find_sites(const struct view *view)
{
    const struct churn *churn = view->data;
    const struct trace_ledger *ledger = view->analysis->ledger;
    struct grouper sites = {.copies_items = true};
    for (size_t i = 0; i < ledger->stack_count; i++) {
        const struct trace_tally *kinds = map_get(&churn->stacks, ledger->stacks[i]->id);
        for (enum trace_kind kind = 0; kinds && kind < TRACE_CORE_KINDS; kind++) {
            if (!kinds[kind].count)
                continue;
            const struct item item = {
                .as.created.kind = kind,
                .id = i,
                .count = kinds[kind].count,
                .role = ROLE_RESOURCE,
                .stack = symbols_stack(view->analysis->symbols, ledger->stacks[i])};
            grouper_add(&sites, group_key(&item, GROUP_BY_ORIGIN), &item, kinds[kind].bytes);
        }
    }
    if (sites.count)
        qsort(sites.at, sites.count, sizeof *sites.at, compare_sites);
    return sites;
}

static void write_section(const struct view *view, struct document *document)
{
    const struct churn *churn = view->data;
    const struct analysis *analysis = view->analysis;
    struct phrase list = {""}, rate = {""};
    uint64_t objects = 0;
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++) {
        objects += churn->kinds[kind].count;
        if (churn->kinds[kind].count)
            phrase_append(&list, tallied(churn->kinds[kind], trace_kind_name(kind)).text);
    }
    if (objects < WORTH_SHOWING)
        return;
    if (analysis_clock(analysis)->steps)
        rate = phrase(": %.1f objects per %s",
                      (double)objects / (double)analysis_clock(analysis)->steps,
                      analysis_clock(analysis)->unit);

    document_heading(document, "Churn: objects destroyed soon after they were created");
    document_line(document, TONE_PLAIN, "%s%s.", list.text, rate.text);
    struct grouper sites = find_sites(view);
    for (size_t i = 0; i < sites.count && i < view->few; i++) {
        const struct group *site = sites.at[i];
        document_entry(document, show_bytes(site->resources.bytes).text, "%s",
                       counted(site->resources.count, item_kind_name(site->largest)).text);
        document_stack(document, site->largest->stack, view->depth / 2);
    }
    grouper_clear(&sites);
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct churn *churn = view->data;
    json_object *array = json_add_array(json_add_kinds(capture, "churn", churn->kinds), "sites");
    struct grouper sites = find_sites(view);
    for (size_t i = 0; i < sites.count && i < view->top; i++) {
        json_object *site = json_add_object(array, NULL);
        json_put_text(site, "kind", item_kind_name(sites.at[i]->largest));
        json_put_number(site, "count", sites.at[i]->resources.count);
        json_put_number(site, "bytes", sites.at[i]->resources.bytes);
        json_set_stack(site, sites.at[i]->largest->stack);
    }
    grouper_clear(&sites);
}

const struct finding churn_finding = {
    .consumer = {follow, start, .state_size = sizeof(struct birth),
                 .changes = TRACE_CHANGE_BIT(CREATED) | TRACE_CHANGE_BIT(DESTROYED)},
    .data_size = sizeof(struct churn),
    .release = release,
    .section = write_section,
    .fields = write_fields,
};
