/* An object's `user` has a bit for each group that matches it. */
#include "cli/gate/peaks.h"

#include "cli/util/maps.h"

static void raise_peak(const struct peaks *peaks, struct peak *peak, uint64_t value)
{
    if (value > peak->value)
        *peak = (struct peak){value, analysis_totals(peaks->analysis)->now.position};
}

static uint64_t groups_of(const struct peaks *peaks, enum certainty how,
                          const struct trace_object *object)
{
    bool doubtful = how == POSSIBLY && trace_map_get(&peaks->doubtful, (uintptr_t)object);
    return object->user | (doubtful ? peaks->site_groups : 0);
}

/* In the groups that `object` matches and `host`, which may be NULL, does not. */
static void count(struct peaks *peaks, const struct trace_object *object,
                  const struct trace_object *host, uint64_t bytes, bool adding)
{
    for (enum certainty how = SURELY; how < CERTAINTY_COUNT; how++) {
        uint64_t groups = groups_of(peaks, how, object) & ~(host ? groups_of(peaks, how, host) : 0);
        for (; groups; groups &= groups - 1) {
            int group = __builtin_ctzll(groups);
            peaks->group_bytes[how][group] += adding ? bytes : -bytes;
            raise_peak(peaks, &peaks->groups[how][group], peaks->group_bytes[how][group]);
        }
    }
}

/* `piece` is a resource or one of its ranges. */
static void count_piece(struct peaks *peaks, struct trace_object *piece, bool adding)
{
    const struct trace_object *host = piece->host;
    if (host && host->as.created.kind == TRACE_KIND_ALLOCATION)
        count(peaks, trace_tenant_resource(piece), host, piece->as.created.size, adding);
}

static void count_own(struct peaks *peaks, const struct trace_object *object, bool adding)
{
    if (object->as.created.kind == TRACE_KIND_ALLOCATION)
        count(peaks, object, NULL, object->as.created.size, adding);
}

/* Every figure that depends on what the object matches. */
static void count_all(struct peaks *peaks, struct trace_object *object, bool adding)
{
    count_own(peaks, object, adding);
    count_piece(peaks, object, adding);
    trace_foreach_tenant (tenant, object)
        count_piece(peaks, tenant, adding);
    for (uint32_t i = 0; object->parts && i < object->parts->count; i++) {
        if (object->parts->at[i]->as.created.kind == TRACE_KIND_RANGE)
            count_piece(peaks, object->parts->at[i], adding);
    }
}

static uint64_t matching_groups(struct peaks *peaks, const struct trace_object *object)
{
    const struct symbol_stack *stack = NULL;
    uint64_t groups = 0;
    if (object->as.created.kind == TRACE_KIND_RMT_HEAP)
        return 0;
    for (size_t i = 0; i < peaks->budget->group_count; i++) {
        struct selector *selector = &peaks->budget->groups[i].selector;
        peaks->site_groups |= (uint64_t)selector->by_site << i;
        if (selector->by_site && !stack)
            stack = symbols_of(peaks->analysis->symbols, peaks->analysis->ledger, object);
        groups |= (uint64_t)selector_matches(selector, object->name, stack) << i;
    }
    return groups;
}

static void follow_groups(struct peaks *peaks, enum trace_change change,
                          struct trace_object *object)
{
    uint64_t groups;
    switch (change) {
    case TRACE_CHANGE_CREATED:
        object->user = matching_groups(peaks, object);
        if (peaks->site_groups &&
            stack_is_doubtful(peaks->analysis->ledger, object->as.created.stack))
            map_put(&peaks->doubtful, (uintptr_t)object, object);
        count_own(peaks, object, true);
        break;
    case TRACE_CHANGE_BOUND:
    case TRACE_CHANGE_UNBOUND:
        count_piece(peaks, object, change == TRACE_CHANGE_BOUND);
        break;
    case TRACE_CHANGE_NAMED:
        if ((groups = matching_groups(peaks, object)) != object->user) {
            count_all(peaks, object, false);
            object->user = groups;
            count_all(peaks, object, true);
        }
        break;
    case TRACE_CHANGE_DESTROYED:
        count_all(peaks, object, false);
        object->user = 0; /* What leaks stays bound, and must not be taken off again. */
        trace_map_remove(&peaks->doubtful, (uintptr_t)object);
        break;
    case TRACE_CHANGE_MAPPED:
        break;
    }
}

void peaks_observe(void *data, enum trace_change change, struct trace_object *object)
{
    struct peaks *peaks = data;
    if (change == TRACE_CHANGE_CREATED && object->as.created.kind == TRACE_KIND_ALLOCATION) {
        const struct trace_totals *totals = analysis_totals(peaks->analysis);
        uint32_t heap = object->as.memory.heap;
        if (heap < TRACE_HEAP_COUNT)
            raise_peak(peaks, &peaks->heaps[heap], totals->heap_live[heap].bytes);
        raise_peak(peaks, &peaks->allocations, totals->live[TRACE_KIND_ALLOCATION].count);
    }
    if (peaks->budget->group_count)
        follow_groups(peaks, change, object);
}
