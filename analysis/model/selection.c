#include "analysis/model/selection.h"

/* Kept for each object. */
struct matches {
    bool by[CERTAINTY_COUNT];
};

static struct matches *matches_of(struct selection *selection, const struct trace_object *object)
{
    return trace_consumer_state(&selection->consumer, object);
}

/* If `object` matches and `host`, which may be NULL, does not. */
static void count(struct selection *selection, const struct trace_object *object,
                  const struct trace_object *host, uint64_t bytes, bool adding)
{
    for (enum certainty how = SURELY; how < CERTAINTY_COUNT; how++) {
        if (!matches_of(selection, object)->by[how] ||
            (host && matches_of(selection, host)->by[how]))
            continue;
        selection->bytes[how] += adding ? bytes : -bytes;
        peak_raise(&selection->peaks[how], selection->bytes[how], selection->consumer.ledger);
    }
}

/* `tenant` is a resource or one of its ranges. */
static void count_tenant(struct selection *selection, const struct trace_object *tenant,
                         bool adding)
{
    const struct trace_object *host = tenant->host;
    if (host && host->as.created.kind == TRACE_KIND_ALLOCATION)
        count(selection, trace_tenant_resource(tenant), host, tenant->as.created.size, adding);
}

static void count_own(struct selection *selection, const struct trace_object *object, bool adding)
{
    if (object->as.created.kind == TRACE_KIND_ALLOCATION)
        count(selection, object, NULL, object->as.created.size, adding);
}

/* Every figure that depends on whether the object matches. */
static void count_all(struct selection *selection, const struct trace_object *object, bool adding)
{
    count_own(selection, object, adding);
    count_tenant(selection, object, adding);
    trace_foreach_tenant (tenant, object)
        count_tenant(selection, tenant, adding);
    for (size_t i = 0; i < trace_object_range_count(object); i++)
        count_tenant(selection, object->parts->at[i], adding);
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
    struct matches *matches = matches_of(selection, object);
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
    return (struct selection){{follow, .state_size = sizeof(struct matches)}, selector, symbols};
}
