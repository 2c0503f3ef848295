#include "analysis/model/selection.h"

struct matches {
    bool by[CERTAINTY_COUNT];
};

/* Kept for each object. */
struct selected {
    struct matches matches;
    uint64_t inside[CERTAINTY_COUNT]; /* Of an allocation: the bytes of its matching tenants. */
};

static struct selected *selected_of(struct selection *selection, const struct trace_object *object)
{
    return trace_consumer_state(&selection->consumer, object);
}

static void count(struct selection *selection, enum certainty how, uint64_t bytes, bool adding)
{
    selection->bytes[how] += adding ? bytes : -bytes;
    peak_raise(&selection->peaks[how], selection->bytes[how], selection->consumer.ledger);
}

/* `tenant` is a resource or one of its ranges. */
static void count_tenant(struct selection *selection, const struct trace_object *tenant,
                         bool adding)
{
    const uint64_t bytes = tenant->as.created.size;
    if (!tenant->host || tenant->host->as.created.kind != TRACE_KIND_ALLOCATION)
        return;
    struct selected *host = selected_of(selection, tenant->host);
    for (enum certainty how = SURELY; how < CERTAINTY_COUNT; how++) {
        if (!selected_of(selection, trace_tenant_resource(tenant))->matches.by[how])
            continue;
        host->inside[how] += adding ? bytes : -bytes;
        if (!host->matches.by[how])
            count(selection, how, bytes, adding);
    }
}

static void count_own(struct selection *selection, const struct trace_object *object, bool adding)
{
    const struct selected *own = selected_of(selection, object);
    if (object->as.created.kind != TRACE_KIND_ALLOCATION)
        return;
    for (enum certainty how = SURELY; how < CERTAINTY_COUNT; how++)
        count(selection, how, own->matches.by[how] ? object->as.created.size : own->inside[how],
              adding);
}

/* Every figure that depends on whether the object matches. */
static void count_all(struct selection *selection, const struct trace_object *object, bool adding)
{
    count_own(selection, object, adding);
    count_tenant(selection, object, adding);
    trace_foreach_range (range, object)
        count_tenant(selection, range, adding);
}

bool selection_matches(const struct selection *selection, const struct trace_ledger *ledger,
                       const struct trace_object *object, enum certainty certainty)
{
    struct selector *selector = selection->selector;
    return (object->as.created.kind != TRACE_KIND_RMT_HEAP &&
            selector_matches(selector, object->name,
                             selector->by_site ? symbols_of(selection->symbols, ledger, object)
                                               : NULL)) ||
           (certainty == POSSIBLY &&
            selector_might_match(selector, ledger, object->as.created.stack));
}

static struct matches match(struct selection *selection, const struct trace_object *object)
{
    const struct trace_ledger *ledger = selection->consumer.ledger;
    const bool surely = selection_matches(selection, ledger, object, SURELY);
    return (struct matches){{surely, surely || selector_might_match(selection->selector, ledger,
                                                                    object->as.created.stack)}};
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct selection *selection = self;
    struct matches *matches = &selected_of(selection, object)->matches;
    if (change == TRACE_CHANGE_CREATED) {
        *matches = match(selection, object);
        count_own(selection, object, true);
    } else if (change == TRACE_CHANGE_BOUND || change == TRACE_CHANGE_UNBOUND) {
        count_tenant(selection, object, change == TRACE_CHANGE_BOUND);
    } else if (change == TRACE_CHANGE_NAMED && !selection->selector->by_site) {
        const struct matches renamed = match(selection, object);
        if (renamed.by[SURELY] == matches->by[SURELY])
            return;
        count_all(selection, object, false);
        *matches = renamed;
        count_all(selection, object, true);
    } else if (change == TRACE_CHANGE_DESTROYED) {
        count_all(selection, object, false);
        *matches = (struct matches){0}; /* What leaks stays bound, and is not taken off again. */
    }
}

struct selection selection_make(struct selector *selector, struct symbols *symbols)
{
    return (struct selection){{follow, .state_size = sizeof(struct selected)}, selector, symbols};
}
