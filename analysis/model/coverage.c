#include "analysis/model/coverage.h"

/* Kept for each object. */
struct cover {
    struct intervals used; /* Of an allocation... */
    uint32_t opaque_count; /* ...and how many opaque buffers it has. */
    enum counting {
        UNCOUNTED,
        AS_USED,
        AS_OPAQUE,
    } counting; /* Of a tenant. */
};

static struct cover *cover_of(struct coverage *coverage, const struct trace_object *object)
{
    return trace_consumer_state(&coverage->consumer, object);
}

struct peak coverage_peak(const struct coverage *coverage)
{
    return coverage->used > coverage->peak.value ? (struct peak){coverage->used, coverage->rose_at}
                                                 : coverage->peak;
}

static void add_to_totals(struct coverage *coverage, const struct trace_object *memory, int sign)
{
    const struct cover *cover = cover_of(coverage, memory);
    const uint64_t used = cover->used.covered;
    coverage->used += sign * used;
    coverage->opaque += cover->opaque_count ? sign * (memory->as.created.size - used) : 0;
}

static void count_as(struct coverage *coverage, const struct trace_object *tenant,
                     enum counting counting)
{
    const enum counting before = cover_of(coverage, tenant)->counting;
    if (counting == before)
        return;

    /* A buffer that turns out to be opaque never was used, so only a real fall ends a peak. */
    if (counting == UNCOUNTED)
        coverage->peak = coverage_peak(coverage);
    else
        coverage->rose_at = coverage->consumer.ledger->totals.now.position;

    struct cover *memory = cover_of(coverage, tenant->host);
    uint64_t start, end;
    tenant_interval(tenant, &start, &end);
    add_to_totals(coverage, tenant->host, -1);
    if (before == AS_USED)
        intervals_remove(&coverage->pool, &memory->used, start, end);
    if (counting == AS_USED)
        intervals_add(&coverage->pool, &memory->used, start, end);
    memory->opaque_count += (counting == AS_OPAQUE) - (before == AS_OPAQUE);
    add_to_totals(coverage, tenant->host, 1);
    cover_of(coverage, tenant)->counting = counting;
}

static enum counting counting_of(struct coverage *coverage, const struct trace_object *tenant)
{
    const struct trace_object *resource = trace_tenant_resource(tenant);
    if (!tenant->host || tenant->host->as.created.kind != TRACE_KIND_ALLOCATION ||
        tenant->as.created.kind == TRACE_KIND_RMT_HEAP || trace_object_leaked(resource) ||
        (coverage->selection && !selection_matches(coverage->selection, coverage->consumer.ledger,
                                                   resource, coverage->certainty)))
        return UNCOUNTED;
    return trace_object_is_opaque(tenant) ? AS_OPAQUE : AS_USED;
}

void coverage_follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct coverage *coverage = self;
    const bool goes = change == TRACE_CHANGE_UNBOUND || change == TRACE_CHANGE_DESTROYED;
    if (change == TRACE_CHANGE_CREATED || change == TRACE_CHANGE_MAPPED ||
        (change == TRACE_CHANGE_NAMED && !coverage->selection))
        return;

    count_as(coverage, object, goes ? UNCOUNTED : counting_of(coverage, object));
    if (change != TRACE_CHANGE_NAMED && change != TRACE_CHANGE_DESTROYED)
        return;
    trace_foreach_range (range, object)
        count_as(coverage, range, goes ? UNCOUNTED : counting_of(coverage, range));
}

/* A follower starts again when folding overtakes it, so this counts everything afresh. */
void coverage_start(void *self)
{
    struct coverage *coverage = self;
    const struct trace_ledger *ledger = coverage->consumer.ledger;
    const struct trace_object *memory;
    interval_pool_free(&coverage->pool);
    coverage->used = coverage->opaque = 0;
    for (size_t cursor = 0; (memory = trace_ledger_next(ledger, &cursor));) {
        if (memory->as.created.kind != TRACE_KIND_ALLOCATION)
            continue;
        *cover_of(coverage, memory) = (struct cover){0};
        trace_foreach_tenant (tenant, memory) {
            cover_of(coverage, tenant)->counting = UNCOUNTED;
            count_as(coverage, tenant, counting_of(coverage, tenant));
        }
    }
}

struct coverage coverage_make(struct selection *selection, enum certainty certainty)
{
    return (struct coverage){{coverage_follow, coverage_start, .state_size = sizeof(struct cover)},
                             .selection = selection,
                             .certainty = certainty};
}

void coverage_free(struct coverage *coverage)
{
    interval_pool_free(&coverage->pool);
}
