#include "analysis/model/coverage.h"

#include "analysis/model/contents.h"

enum counting {
    UNCOUNTED,
    AS_USED,
    AS_OPAQUE,
};

/* Kept for each object. */
struct cover {
    struct intervals used; /* Of an allocation: what its resources cover. */
    uint32_t opaque_count; /* Of an allocation: its opaque buffers. */
    bool had_aliases;      /* Of an allocation. */
    uint8_t counting;      /* Of a resource or range: enum counting. */
    bool selected;
};

static struct cover *cover_of(const struct coverage *coverage, const struct trace_object *object)
{
    return trace_consumer_state(&coverage->consumer, object);
}

static void add_to_totals(struct coverage *coverage, const struct trace_object *memory, int sign)
{
    const struct cover *cover = cover_of(coverage, memory);
    const uint64_t used = cover->used.covered, size = memory->as.created.size;
    coverage->used += sign * used;
    coverage->opaque += cover->opaque_count ? sign * (size - used) : 0;
    coverage->held += sign * (cover->selected || cover->opaque_count ? size : used);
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
    const struct span span =
        covered_span(tenant->offset, tenant->as.created.size, tenant->host->as.created.size);
    add_to_totals(coverage, tenant->host, -1);
    if (before == AS_USED)
        intervals_remove(&coverage->pool, &memory->used, span.start, span.end);
    if (counting == AS_USED) {
        const uint64_t without_overlap = memory->used.covered + (span.end - span.start);
        intervals_add(&coverage->pool, &memory->used, span.start, span.end);
        memory->had_aliases |= memory->used.covered != without_overlap;
    }
    memory->opaque_count += (counting == AS_OPAQUE) - (before == AS_OPAQUE);
    add_to_totals(coverage, tenant->host, 1);
    cover_of(coverage, tenant)->counting = counting;
}

static enum counting counting_of(struct coverage *coverage, const struct trace_object *tenant)
{
    const struct trace_object *resource = trace_tenant_resource(tenant);
    if (!tenant->host || tenant->host->as.created.kind != TRACE_KIND_ALLOCATION ||
        tenant->as.created.kind == TRACE_KIND_RMT_HEAP || trace_object_leaked(resource) ||
        (coverage->selector && !cover_of(coverage, resource)->selected))
        return UNCOUNTED;
    return trace_object_is_opaque(tenant) ? AS_OPAQUE : AS_USED;
}

static bool matches(const struct coverage *coverage, const struct trace_object *object)
{
    struct selector *selector = coverage->selector;
    const struct symbol_stack *stack =
        selector->by_site ? symbols_of(coverage->symbols, coverage->consumer.ledger, object) : NULL;
    return object->as.created.kind != TRACE_KIND_RMT_HEAP && !trace_object_leaked(object) &&
           selector_match(selector, object->name, stack) >= coverage->least;
}

static void select_object(struct coverage *coverage, const struct trace_object *object,
                          bool selected)
{
    const bool is_allocation = object->as.created.kind == TRACE_KIND_ALLOCATION;
    if (is_allocation)
        add_to_totals(coverage, object, -1);
    cover_of(coverage, object)->selected = selected;
    if (is_allocation)
        add_to_totals(coverage, object, 1);
}

void coverage_follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct coverage *coverage = self;
    const bool goes = change == TRACE_CHANGE_UNBOUND || change == TRACE_CHANGE_DESTROYED;
    const bool of_all_ranges = change == TRACE_CHANGE_NAMED || change == TRACE_CHANGE_DESTROYED;
    if (coverage->selector && (of_all_ranges || change == TRACE_CHANGE_CREATED))
        select_object(coverage, object, !goes && matches(coverage, object));

    if (change != TRACE_CHANGE_CREATED)
        count_as(coverage, object, goes ? UNCOUNTED : counting_of(coverage, object));
    if (of_all_ranges) {
        trace_foreach_range (range, object)
            count_as(coverage, range, goes ? UNCOUNTED : counting_of(coverage, range));
    }
    peak_raise(&coverage->most_held, coverage->held, coverage->consumer.ledger);
}

/* The changes that announced what is live have been counted. But a follower of a journal starts
 * again when folding overtakes it, so this counts everything afresh. */
void coverage_start(void *self)
{
    struct coverage *coverage = self;
    const struct trace_ledger *ledger = coverage->consumer.ledger;
    const struct trace_object *memory;
    interval_pool_free(&coverage->pool);
    coverage->used = coverage->opaque = coverage->held = 0;
    for (size_t cursor = 0; (memory = trace_ledger_next(ledger, &cursor));) {
        if (memory->as.created.kind != TRACE_KIND_ALLOCATION)
            continue;
        struct cover *cover = cover_of(coverage, memory);
        *cover = (struct cover){.selected = cover->selected};
        add_to_totals(coverage, memory, 1);
        trace_foreach_tenant (tenant, memory) {
            cover_of(coverage, tenant)->counting = UNCOUNTED;
            count_as(coverage, tenant, counting_of(coverage, tenant));
        }
    }
}

struct coverage coverage_make(void)
{
    const unsigned ignored = TRACE_CHANGE_BIT(NAMED) | TRACE_CHANGE_BIT(MAPPED);
    return (struct coverage){{coverage_follow, coverage_start, .state_size = sizeof(struct cover),
                              .changes = TRACE_USUAL_CHANGES & ~ignored}};
}

struct coverage coverage_make_selective(struct selector *selector, enum match_answer least,
                                        struct symbols *symbols)
{
    struct coverage coverage = coverage_make();
    coverage.consumer.changes |= TRACE_CHANGE_BIT(NAMED);
    coverage.selector = selector;
    coverage.least = least;
    coverage.symbols = symbols;
    return coverage;
}

bool coverage_had_aliases(const struct coverage *coverage, const struct trace_object *allocation)
{
    return cover_of(coverage, allocation)->had_aliases;
}

void coverage_free(struct coverage *coverage)
{
    interval_pool_free(&coverage->pool);
}
