/* Allocations, buffers and images that are destroyed soon after they were created, in the history
 * that has not been folded. */
#include "analysis/findings/report.h"
#include "base/containers/ranking.h"

#define WORTH_SHOWING 50 /* Short-lived objects. Every program has a few. */

struct churn {
    struct tree tree; /* By kind, and then by stack. */
    struct trace_tally kinds[TRACE_CORE_KINDS];
    const struct group **sites; /* Most objects first. */
    size_t site_count;
};

static int compare_sites(const void *first, const void *second)
{
    const struct group *a = *(struct group *const *)first, *b = *(struct group *const *)second;
    if (group_tally(a).count != group_tally(b).count)
        return GREATER_FIRST(group_tally(a).count, group_tally(b).count);
    if (group_tally(a).bytes != group_tally(b).bytes)
        return GREATER_FIRST(group_tally(a).bytes, group_tally(b).bytes);
    if (lifetime_kind(a->largest) != lifetime_kind(b->largest))
        return GREATER_FIRST(lifetime_kind(b->largest), lifetime_kind(a->largest));
    return GREATER_FIRST(b->largest->as.created.stack, a->largest->as.created.stack);
}

static const struct churn *find_churn(const struct view *view)
{
    struct churn *churn = view->data;
    if (churn->tree.keys[0])
        return churn;
    churn->tree = (struct tree){{key_by_kind, key_by_stack}};
    life_sums_foreach (sum, analysis_ended(view->analysis)) {
        if (!sum->churn.count || !trace_kind_is_core(lifetime_kind(&sum->example)))
            continue;
        lifetime_find_stack(&sum->example, view->analysis->ledger, view->analysis->symbols);
        tree_add_tally(&churn->tree, &sum->example, sum->churn);
    }
    for (size_t i = 0; i < churn->tree.root.count; i++) {
        const struct group *kind = churn->tree.root.children[i];
        churn->kinds[lifetime_kind(kind->largest)] = group_tally(kind);
        for (size_t j = 0; j < kind->count; j++) {
            if (kind->children[j]->largest->as.created.stack)
                *APPEND(churn->sites, churn->site_count) = kind->children[j];
        }
    }
    if (churn->sites)
        qsort(churn->sites, churn->site_count, sizeof *churn->sites, compare_sites);
    return churn;
}

static void release(void *self)
{
    struct churn *churn = self;
    tree_clear(&churn->tree);
    free(churn->sites);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct churn *churn = find_churn(view);
    const struct clock *clock = analysis_clock(view->analysis);
    const uint64_t objects = churn->tree.root.allocations.count + churn->tree.root.resources.count;
    struct phrase list = {""}, rate = {""};
    if (objects < WORTH_SHOWING)
        return;
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++) {
        if (churn->kinds[kind].count)
            phrase_append(&list, tallied(churn->kinds[kind], trace_kind_name(kind)).text);
    }
    if (clock->steps)
        rate = phrase(": %.1f objects per %s", (double)objects / (double)clock->steps, clock->unit);

    document_heading(document, "Churn: objects destroyed soon after they were created");
    document_line(document, TONE_PLAIN, "%s%s.", list.text, rate.text);
    for (size_t i = 0; i < churn->site_count && i < view->few; i++) {
        const struct group *site = churn->sites[i];
        document_entry(document, show_bytes(group_tally(site).bytes).text, "%s",
                       counted(group_tally(site).count, lifetime_kind_name(site->largest)).text);
        document_stack(document, site->largest->stack, view->depth / 2);
        document->elements[document->count - 1].example = site->largest;
    }
    document_more(document, view->few, churn->site_count);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct churn *churn = find_churn(view);
    struct fact *sites = fact_list(fact_kinds(capture, "churn", churn->kinds), "sites");
    for (size_t i = 0; i < churn->site_count && i < view->top; i++) {
        struct fact *site = fact_record(sites, NULL);
        fact_text(site, "kind", lifetime_kind_name(churn->sites[i]->largest));
        fact_tally(site, NULL, group_tally(churn->sites[i]));
        fact_stack(site, NULL, churn->sites[i]->largest->stack);
    }
}

static const struct section sections[] = {
    {"churn", 100, SECTION_DETAIL, write_section},
    {0},
};

const struct finding churn_finding = {
    .sections = sections,
    .facts = add_facts,
    .data_size = sizeof(struct churn),
    .release = release,
};
