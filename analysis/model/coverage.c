#include "analysis/model/coverage.h"

#include "analysis/model/category.h"
#include "analysis/model/contents.h"
#include "base/containers/arithmetic.h"
#include "base/program/maps.h"

enum counting {
    UNCOUNTED,
    AS_USED,
    AS_OPAQUE,
};

/* What resources cover of an allocation, or of a source that several allocations may share. */
struct filling {
    struct intervals used;
    uint32_t opaque_count; /* Of its opaque buffers. */
};

/* The spans are offsets in the source. */
struct source_cover {
    struct filling filling;
    struct intervals held; /* Its selected allocations, and all that is counted in it. */
    uint64_t own_size;     /* Of the allocation that was exported as it, while that lives. */
};

/* Kept for each object. */
struct cover {
    struct filling filling; /* Of an allocation without a source. */
    bool has_source;        /* Of an allocation: its source's cover is used instead. */
    bool had_aliases;       /* Of an allocation. */
    uint8_t counting;       /* Of a resource or range: enum counting. */
    bool selected;
};

static struct cover *cover_of(const struct coverage *coverage, const struct trace_object *object)
{
    return trace_consumer_state(&coverage->consumer, object);
}

static const char *find_source(const struct coverage *coverage, const struct trace_object *memory)
{
    const struct trace_memory_source source = trace_memory_source(&memory->as.memory);
    return intern_find(&coverage->sources, &source, sizeof source);
}

/* NULL if the allocation is counted by itself. */
static struct source_cover *source_of(const struct coverage *coverage,
                                      const struct trace_object *memory)
{
    return cover_of(coverage, memory)->has_source ? intern_value(find_source(coverage, memory))
                                                  : NULL;
}

static uint64_t size_unless_imported(const struct trace_object *memory)
{
    return memory->as.created.flags & TRACE_FLAG_IMPORTED ? 0 : memory->as.created.size;
}

/* Adds or takes away an allocation, or the whole of its source. */
static inline void add_to_totals(struct coverage *coverage, const struct trace_object *memory,
                                 int sign)
{
    const struct cover *cover = cover_of(coverage, memory);
    const struct source_cover *source = source_of(coverage, memory);
    const struct filling *filling = source ? &source->filling : &cover->filling;
    const uint64_t used = filling->used.covered;
    const uint64_t own_size = source ? source->own_size : size_unless_imported(memory);
    const uint64_t own_used = smaller(used, own_size);
    coverage->used += sign * used;
    coverage->used_in_imports += sign * (used - own_used);
    coverage->opaque += filling->opaque_count ? sign * (own_size - own_used) : 0;
    if (source)
        coverage->held += sign * source->held.covered;
    else
        coverage->held +=
            sign * (cover->selected || filling->opaque_count ? memory->as.created.size : used);
}

static void hold(struct coverage *coverage, struct source_cover *source, struct span span,
                 bool was_held, bool is_held)
{
    if (is_held && !was_held)
        intervals_add(&coverage->pool, &source->held, span.start, span.end);
    if (was_held && !is_held)
        intervals_remove(&coverage->pool, &source->held, span.start, span.end);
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

    const struct trace_object *host = tenant->host;
    struct cover *memory = cover_of(coverage, host);
    struct source_cover *source = source_of(coverage, host);
    struct filling *filling = source ? &source->filling : &memory->filling;
    struct span span = covered_span(tenant->offset, tenant->as.created.size, host->as.created.size);
    add_to_totals(coverage, host, -1);
    if (source) {
        const uint64_t start = trace_memory_source_span(&host->as.memory).start;
        span = (struct span){start + span.start, start + span.end};
        hold(coverage, source, span, before != UNCOUNTED, counting != UNCOUNTED);
    }
    if (before == AS_USED)
        intervals_remove(&coverage->pool, &filling->used, span.start, span.end);
    if (counting == AS_USED) {
        const uint64_t without_overlap = filling->used.covered + (span.end - span.start);
        intervals_add(&coverage->pool, &filling->used, span.start, span.end);
        memory->had_aliases |= filling->used.covered != without_overlap;
    }
    filling->opaque_count += (counting == AS_OPAQUE) - (before == AS_OPAQUE);
    add_to_totals(coverage, host, 1);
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

static bool is_in_part(const struct coverage *coverage, const struct trace_object *object)
{
    struct lifetime_use use;
    struct lifetime row = {.as = object->as};
    if (coverage->consumer.ledger->records_use && trace_object_has_use(object))
        row.use = &use;
    lifetime_refresh(&row, object, coverage->consumer.ledger);
    return part_includes(coverage->selector->part, &row, coverage->selector->vagueness);
}

static bool matches(const struct coverage *coverage, const struct trace_object *object)
{
    struct selector *selector = coverage->selector;
    if (selector->part.type != PART_NONE)
        return !trace_object_leaked(object) && is_in_part(coverage, object);
    const struct symbol_stack *stack =
        selector->by_site ? symbols_of(coverage->symbols, coverage->consumer.ledger, object) : NULL;
    return object->as.created.kind != TRACE_KIND_RMT_HEAP && !trace_object_leaked(object) &&
           selector_match(selector, object->name, stack) >= coverage->least;
}

static void select_object(struct coverage *coverage, const struct trace_object *object,
                          bool selected)
{
    struct cover *cover = cover_of(coverage, object);
    struct source_cover *source = source_of(coverage, object);
    const bool is_allocation = object->as.created.kind == TRACE_KIND_ALLOCATION;
    if (is_allocation)
        add_to_totals(coverage, object, -1);
    if (source)
        hold(coverage, source, trace_memory_source_span(&object->as.memory), cover->selected,
             selected);
    if (!is_allocation && trace_kind_is_memory(object->as.created.kind) && coverage->selector &&
        part_is_beside(coverage->selector->part))
        coverage->held += (selected - cover->selected) * object->as.created.size;
    cover->selected = selected;
    if (is_allocation)
        add_to_totals(coverage, object, 1);
}

static void add_own_size(struct coverage *coverage, const struct trace_object *memory, int sign)
{
    add_to_totals(coverage, memory, -1);
    source_of(coverage, memory)->own_size += sign * size_unless_imported(memory);
    add_to_totals(coverage, memory, 1);
}

/* From now on the allocation counts as part of its source. One that has just been exported may have
 * resources already, which move there with it. */
static void join_source(struct coverage *coverage, const struct trace_object *memory)
{
    struct cover *cover = cover_of(coverage, memory);
    const bool selected = cover->selected;
    if (cover->has_source)
        return;
    select_object(coverage, memory, false);
    trace_foreach_tenant (tenant, memory)
        count_as(coverage, tenant, UNCOUNTED);

    const struct trace_memory_source source = trace_memory_source(&memory->as.memory);
    intern(&coverage->sources, &source, sizeof source, sizeof(struct source_cover));
    cover->has_source = true;
    add_own_size(coverage, memory, 1);
    select_object(coverage, memory, selected);
    trace_foreach_tenant (tenant, memory)
        count_as(coverage, tenant, counting_of(coverage, tenant));
}

/* For an allocation that is no longer selected, and in which nothing is counted. */
static void leave_source(struct coverage *coverage, const struct trace_object *memory)
{
    add_own_size(coverage, memory, -1);
    cover_of(coverage, memory)->has_source = false;
    intern_release(&coverage->sources, find_source(coverage, memory));
}

void coverage_follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct coverage *coverage = self;
    const bool goes = change == TRACE_CHANGE_UNBOUND || change == TRACE_CHANGE_DESTROYED;
    const bool of_all_ranges = change == TRACE_CHANGE_NAMED || change == TRACE_CHANGE_DESTROYED;
    const struct trace_object *memory = change == TRACE_CHANGE_BOUND ? object->host : object;
    const bool has_source = trace_object_has_source(memory);
    if (has_source)
        join_source(coverage, memory);
    if (coverage->selector && (of_all_ranges || change == TRACE_CHANGE_CREATED))
        select_object(coverage, object, !goes && matches(coverage, object));

    if (change != TRACE_CHANGE_CREATED)
        count_as(coverage, object, goes ? UNCOUNTED : counting_of(coverage, object));
    if (of_all_ranges) {
        trace_foreach_range (range, object)
            count_as(coverage, range, goes ? UNCOUNTED : counting_of(coverage, range));
    }
    if (has_source && goes)
        leave_source(coverage, memory);
    peak_raise(&coverage->most_held, coverage->held, coverage->consumer.ledger);
}

/* The part that a resource is in depends on its memory and its use, so any change can move it. */
static void follow_part(void *self, enum trace_change change, const struct trace_object *object)
{
    struct coverage *coverage = self;
    const struct trace_object *resource = trace_tenant_resource(object);
    if (trace_kind_is_plain(resource->as.created.kind))
        return;
    if (object->as.created.kind == TRACE_KIND_IMAGE && change == TRACE_CHANGE_CREATED)
        coverage->selector->vagueness += category_vagueness(&(struct lifetime){.as = object->as});
    if (change == TRACE_CHANGE_BOUND || change == TRACE_CHANGE_UPDATED ||
        change == TRACE_CHANGE_USE)
        select_object(coverage, resource, matches(coverage, resource));
    coverage_follow(self, change, object);
}

/* The changes that announced what is live have been counted. But a follower of a journal starts
 * again when folding overtakes it, so this counts everything afresh. */
void coverage_start(void *self)
{
    struct coverage *coverage = self;
    const struct trace_ledger *ledger = coverage->consumer.ledger;
    const struct trace_object *memory;
    coverage_free(coverage);
    coverage->used = coverage->used_in_imports = coverage->opaque = coverage->held = 0;
    for (size_t cursor = 0; (memory = trace_ledger_next(ledger, &cursor));) {
        struct cover *cover = cover_of(coverage, memory);
        if (memory->as.created.kind != TRACE_KIND_ALLOCATION) {
            if (cover->selected && part_is_beside(coverage->selector->part))
                coverage->held += memory->as.created.size;
            continue;
        }
        *cover = (struct cover){.selected = cover->selected};
        add_to_totals(coverage, memory, 1);
        trace_foreach_tenant (tenant, memory)
            cover_of(coverage, tenant)->counting = UNCOUNTED;
        if (trace_object_has_source(memory) && !trace_object_leaked(memory))
            join_source(coverage, memory);
        trace_foreach_tenant (tenant, memory)
            count_as(coverage, tenant, counting_of(coverage, tenant));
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
    if (selector->part.type == PART_NONE) {
        coverage.consumer.changes |= TRACE_CHANGE_BIT(NAMED);
    } else {
        coverage.consumer.change = follow_part;
        coverage.consumer.changes |=
            selector->part.type == PART_CATEGORY ? TRACE_CHANGE_BIT(USE) : 0;
    }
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
    intern_clear(&coverage->sources);
}
