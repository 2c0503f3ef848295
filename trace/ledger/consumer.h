/* A consumer follows a replay: it hears of events, and of the changes that the ledger makes.
 * Any number may follow one replay. Embed it as the first member of a structure of your own, which
 * the callbacks get as `self`, and pass it to trace_replay_attach(). */
#pragma once

#include "trace/ledger/ledger.h"

/* A dying object gets DESTROYED and no UNBOUND. Before that its parts die and its tenants get
 * UNBOUND. With a device, resources die before memory, and those that leak have
 * TRACE_FLAG_LEAKED and stay bound to each other. */
enum trace_change {
    TRACE_CHANGE_CREATED,
    TRACE_CHANGE_BOUND,     /* It has just been given a host. Ranges are only bound and unbound. */
    TRACE_CHANGE_UNBOUND,   /* It is about to lose its host, which may be about to die. */
    TRACE_CHANGE_NAMED,     /* Its name has changed, possibly to NULL. */
    TRACE_CHANGE_MAPPED,    /* TRACE_FLAG_MAPPED has been set or cleared. */
    TRACE_CHANGE_UPDATED,   /* Its size, counted size, count, priority or owner is new, or it is
                             * exported or opaque. */
    TRACE_CHANGE_DESTROYED, /* It is about to go, with host, tenants and parts still in place. */
    TRACE_CHANGE_USE,       /* It has a new bit of use, or went active or idle. */
    TRACE_CHANGE_DETACHED,  /* After UNBOUND: the resource has lost its host, or that range. */
    TRACE_CHANGE_SETS,      /* The number of descriptor sets has changed, last in this pool. */
};

#define TRACE_CHANGE_BIT(constant) (1u << TRACE_CHANGE_##constant)
#define TRACE_OBJECT_CHANGES (~TRACE_CHANGE_BIT(SETS)) /* SETS only reports a count. */
#define TRACE_USUAL_CHANGES \
    (TRACE_OBJECT_CHANGES & ~(TRACE_CHANGE_BIT(USE) | TRACE_CHANGE_BIT(DETACHED)))
#define TRACE_EVENT_BIT(constant) (UINT64_C(1) << TRACE_EVENT_##constant)

/* Each callback may be NULL. */
struct trace_consumer {
    /* Hears first of what is already live, as in a folded capture: all CREATED, oldest first, and
     * then for each BOUND, NAMED and MAPPED as they apply. Their use so far is not announced. */
    void (*change)(void *self, enum trace_change change, const struct trace_object *object);
    void (*start)(void *self); /* After that, and before the first event. */
    void (*before)(void *self, const struct trace_event *event); /* It is not yet applied. */
    void (*after)(void *self, const struct trace_event *event);
    void (*finish)(void *self); /* There are no more events. Each further step says so again. */
    /* The ledger has a new snapshot. Unlike the events, these are as edited in RMV. */
    void (*snapshot)(void *self, const struct trace_named_moment *snapshot);

    uint64_t events;   /* TRACE_EVENT_BIT()s for `before` and `after`. 0 means all. */
    size_t state_size; /* What it keeps for each object and range. */
    unsigned changes;  /* TRACE_CHANGE_BIT()s for `change`. 0 means TRACE_USUAL_CHANGES. */
    /* CREATED may come late for a group of descriptor sets. Without this, it does not come at all
     * for one that a reset ends within a few frames. */
    bool wants_young_sets;

    /* Set when it is attached. */
    const struct trace_ledger *ledger;
    char *states; /* By the object's number. */
    struct trace_consumer *next;
};

/* The consumer's own state for an object, which starts as zeros. Valid until the callback ends. */
static inline void *trace_consumer_state(const struct trace_consumer *consumer,
                                         const struct trace_object *object)
{
    return consumer->states + object->number * consumer->state_size;
}

/* For the replay: `change` is called from now on. Returns 0 or -ENOMEM. */
int trace_ledger_attach(struct trace_ledger *ledger, struct trace_consumer *consumer);

/* Detaches all consumers, and frees their states. */
void trace_ledger_detach(struct trace_ledger *ledger);
