/* The inside of the ledger, shared by the files of this folder. Functions that return int give 0
 * or -errno. */
#pragma once

#include "base/containers/intern.h"
#include "trace/ledger/consumer.h"

/* Where objects live, and the index from device, kind and handle to the newest of them. */
struct store {
    struct trace_object **slabs, *unused;
    struct store_slot *slots;
    size_t slab_count, slot_count, indexed;
    struct trace_object *newest;      /* While it lives. Most lookups are for this one. */
    struct trace_consumer *consumers; /* Their states grow with the slabs. */
};

struct ledger {
    struct trace_ledger public;
    struct store store;
    struct interner names;
    struct map stacks, threads;
    bool restoring; /* Inside a checkpoint. */
    struct trace_restore restore;
};

static inline const struct ledger *ledger_of(const struct trace_ledger *ledger)
{
    return (const struct ledger *)ledger;
}

static inline void notify(struct ledger *ledger, enum trace_change change,
                          const struct trace_object *object)
{
    /* Leaking is the last that is heard of an object. */
    if (change != TRACE_CHANGE_DESTROYED && trace_object_leaked(trace_tenant_resource(object)))
        return;
    for (struct trace_consumer *to = ledger->store.consumers; to; to = to->next) {
        if (to->change)
            to->change(to, change, object);
    }
}

static inline void tally_remove(struct trace_tally *tally, uint64_t bytes)
{
    tally->count--;
    tally->bytes -= bytes;
}

static inline void raise_to(uint64_t *maximum, uint64_t value)
{
    if (value > *maximum)
        *maximum = value;
}

/* store.c */
int store_take(struct store *store, struct trace_object **out); /* Unlinked and unnamed. */
void store_give_back(struct store *store, struct trace_object *object);
int store_index(struct store *store, struct trace_object *object);
void store_unindex(struct store *store, struct trace_object *object);
int store_add_consumer(struct store *store, struct trace_consumer *consumer);
void store_clear(struct store *store);

/* objects.c */
struct trace_object *object_find(struct ledger *ledger, uint32_t device, uint64_t kind,
                                 uint64_t handle);
int object_create(struct ledger *ledger, const struct trace_event *event);
void object_destroy(struct ledger *ledger, struct trace_object *object);
void object_resize(struct ledger *ledger, struct trace_object *object, uint64_t size);
int object_adopt(struct ledger *ledger, const struct trace_event *event);
int object_update(struct ledger *ledger, const struct trace_event *event);
void objects_lose_device(struct ledger *ledger, uint32_t device);

/* parts.c. Parts are sorted by key: a range's offset in its owner, or any other part's id. */
uint32_t parts_search(const struct trace_object *owner, uint64_t key); /* First not below it. */
int parts_add(struct trace_object *owner, struct trace_object *part);
void parts_remove(struct trace_object *part);

/* bindings.c */
uint64_t bytes_bound_by(const struct trace_object *tenant);
void tenant_detach(struct ledger *ledger, struct trace_object *tenant); /* Tells no consumer. */
void tenant_unbind(struct ledger *ledger, struct trace_object *tenant); /* Frees a range. */
int bind_whole(struct ledger *ledger, const struct trace_event *event);
int bind_range(struct ledger *ledger, const struct trace_event *event);
int bind_tiles(struct ledger *ledger, const struct trace_event *event);

/* notes.c: everything that is not an object. */
int note_module(struct ledger *ledger, const struct trace_event *event);
int note_stack(struct ledger *ledger, const struct trace_event *event);
int note_thread(struct ledger *ledger, const struct trace_event *event);
int note_snapshot(struct ledger *ledger, const struct trace_event *event);
int note_failure(struct ledger *ledger, const struct trace_event *event);
void note_sample(struct ledger *ledger, const struct trace_sample *sample);
void notes_clear(struct ledger *ledger);
