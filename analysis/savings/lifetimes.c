#include "analysis/savings/lifetimes.h"

#include <stdlib.h>

#include "analysis/model/coverage.h"
#include "base/program/maps.h"
#include "base/program/memory.h"

/* Kept for each object. */
struct tracking {
    size_t index;         /* 1 + that of its lifetime, or of an allocation's block; or 0. */
    uint64_t born_submit; /* UINT64_MAX if that is folded. */
    struct instant idle_since;
};

static struct instant now(const struct lifetimes *lifetimes)
{
    const struct trace_totals *totals = &lifetimes->consumer.ledger->totals;
    return (struct instant){totals->now.position, totals->now.frame, totals->submits};
}

static bool may_be_long(struct instant from, struct instant to)
{
    return to.frame - from.frame >= LONG_MIN_STEPS || to.submit - from.submit >= LONG_MIN_STEPS;
}

static size_t block_of(struct lifetimes *lifetimes, const struct trace_object *allocation)
{
    struct tracking *tracking = trace_consumer_state(&lifetimes->consumer, allocation);
    if (!tracking->index) {
        *APPEND(lifetimes->blocks, lifetimes->block_count) = (struct block_use){0};
        tracking->index = lifetimes->block_count;
    }
    lifetimes->blocks[tracking->index - 1].mapped |=
        (allocation->as.created.flags & TRACE_FLAG_EVER_MAPPED) != 0;
    return tracking->index - 1;
}

static void note_use(struct lifetimes *lifetimes, const struct trace_object *resource,
                     struct tracking *tracking)
{
    const struct trace_object_use use = trace_object_use(lifetimes->consumer.ledger, resource);
    if (!use.active) {
        tracking->idle_since = (struct instant){use.last.position, use.last.frame, use.last_submit};
        return;
    }
    if (tracking->idle_since.position && may_be_long(tracking->idle_since, now(lifetimes)))
        *APPEND(lifetimes->stretches, lifetimes->stretch_count) =
            (struct idle_stretch){tracking->index - 1, tracking->idle_since, now(lifetimes)};
    tracking->idle_since.position = 0;
}

static void begin(struct lifetimes *lifetimes, const struct trace_object *tenant,
                  struct tracking *tracking)
{
    struct lifetime *lifetime = APPEND(lifetimes->at, lifetimes->count);
    *lifetime = (struct lifetime){.from = now(lifetimes).position,
                                  .to = UINT64_MAX,
                                  .block = (uint32_t)block_of(lifetimes, tenant->host),
                                  .touched = true};
    tenant_interval(tenant, &lifetime->start, &lifetime->end);
    tracking->index = lifetimes->count;
    if (!lifetimes->started)
        note_use(lifetimes, tenant, tracking);
}

static void keep_use(struct lifetimes *lifetimes, struct lifetime *lifetime,
                     const struct trace_object *resource, uint64_t born_submit)
{
    const struct trace_ledger *ledger = lifetimes->consumer.ledger;
    const struct trace_object_use use = trace_object_use(ledger, resource);
    const struct instant born = {lifetime->from, resource->frame, born_submit};
    if (use.unknown)
        return;

    lifetime->touched = trace_use_is_submitted(&use);
    /* It is read and nothing filled it, so an earlier resource must have. */
    if (use.how & TRACE_USE_READ && !(use.how & (TRACE_USE_WRITTEN | TRACE_USE_HOST)))
        lifetimes->blocks[lifetime->block].passes_contents = true;
    if (trace_use_classify(&use) == TRACE_USE_CLASS_NEEDED && !(use.how & TRACE_USE_ATTACHMENT) &&
        born_submit != UINT64_MAX && !may_be_long(born, now(lifetimes)))
        return;

    lifetime->known = new_array(1, sizeof *lifetime->known);
    *lifetime->known = (struct known_use){
        item_of(resource, ledger, lifetimes->symbols),
        born,
        {use.first.position, use.first.frame, use.first_submit},
        {use.last.position, use.last.frame, use.last_submit},
        now(lifetimes),
        trace_host_can_read(resource),
    };
    lifetime->known->item.name = intern_text(&lifetimes->names, resource->name);
}

static void end(struct lifetimes *lifetimes, const struct trace_object *tenant, uint64_t position)
{
    struct tracking *tracking = trace_consumer_state(&lifetimes->consumer, tenant);
    if (!tracking->index || tenant->as.created.kind == TRACE_KIND_ALLOCATION)
        return;
    struct lifetime *lifetime = &lifetimes->at[tracking->index - 1];
    tracking->index = 0;
    lifetime->to = position;
    if (trace_object_is_opaque(tenant)) /* It neither uses bytes nor is an alias. */
        lifetime->end = lifetime->start;
    else if (trace_object_has_use(tenant))
        keep_use(lifetimes, lifetime, tenant, tracking->born_submit);
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct lifetimes *lifetimes = self;
    struct tracking *tracking = trace_consumer_state(self, object);
    if (change == TRACE_CHANGE_CREATED) {
        tracking->born_submit = lifetimes->started ? now(lifetimes).submit : UINT64_MAX;
    } else if (object->as.created.kind == TRACE_KIND_ALLOCATION) {
        block_of(lifetimes, object);
    } else if (change == TRACE_CHANGE_BOUND) {
        if (object->host->as.created.kind == TRACE_KIND_ALLOCATION)
            begin(lifetimes, object, tracking);
    } else if (change == TRACE_CHANGE_USE && tracking->index) {
        note_use(lifetimes, object, tracking);
    } else if (change == TRACE_CHANGE_UNBOUND || change == TRACE_CHANGE_DESTROYED) {
        end(lifetimes, object, now(lifetimes).position);
        trace_foreach_range (range, object) /* A leak keeps them. */
            end(lifetimes, range, now(lifetimes).position);
    }
}

static void start(void *self)
{
    ((struct lifetimes *)self)->started = true;
}

static void finish(void *self)
{
    const struct trace_ledger *ledger = ((struct lifetimes *)self)->consumer.ledger;
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));)
        end(self, object, UINT64_MAX);
}

struct lifetimes lifetimes_make(struct symbols *symbols)
{
    return (struct lifetimes){{follow, start, .finish = finish,
                               .state_size = sizeof(struct tracking), .changes = TRACE_ALL_CHANGES},
                              .symbols = symbols};
}

void lifetimes_free(struct lifetimes *lifetimes)
{
    for (size_t i = 0; i < lifetimes->count; i++)
        free(lifetimes->at[i].known);
    free(lifetimes->at);
    free(lifetimes->stretches);
    free(lifetimes->blocks);
    intern_clear(&lifetimes->names);
}
