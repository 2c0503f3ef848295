/* The inside of the ledger, shared by the files of this folder. Functions that return int give 0
 * or -errno. */
#pragma once

#include "trace/ledger/consumer.h"

static inline void tell(struct trace_consumer *to, enum trace_change change,
                        const struct trace_object *object)
{
    if (to->changes >> change & 1)
        to->change(to, change, object);
}

static inline void notify(struct trace_ledger *ledger, enum trace_change change,
                          const struct trace_object *object)
{
    /* After the DESTROYED that reports a leak, consumers get no more changes of that object. */
    if (change != TRACE_CHANGE_DESTROYED && trace_object_leaked(trace_tenant_resource(object)))
        return;
    for (struct trace_consumer *to = ledger->store.consumers; to; to = to->next)
        tell(to, change, object);
}

static inline void raise_to(uint64_t *maximum, uint64_t value)
{
    if (value > *maximum)
        *maximum = value;
}

/* store.c */
int store_allocate(struct trace_store *store,
                   struct trace_object **out); /* Unlinked and unnamed. */
void store_release(struct trace_store *store, struct trace_object *object);
/* Also indexes it. The caller gives it its id and its birth. */
int store_add(struct trace_store *store, const union trace_creation *creation, uint32_t device,
              struct trace_object **out);
void store_unindex(struct trace_store *store, struct trace_object *object);
int store_add_consumer(struct trace_store *store, struct trace_consumer *consumer);
/* Like trace_ledger_next(), for the live objects of one device. */
struct trace_object *store_next_of(const struct trace_store *store, uint32_t device,
                                   size_t *cursor);
void store_forget_device(struct trace_store *store, uint32_t device); /* Once it has none. */
void store_clear(struct trace_store *store);

/* objects.c */
struct trace_object *object_find(struct trace_ledger *ledger, uint32_t device, uint64_t kind,
                                 uint64_t handle);
int object_create(struct trace_ledger *ledger, const struct trace_event *event);
void object_end_parts(struct trace_ledger *ledger, struct trace_object *object);
void object_destroy(struct trace_ledger *ledger, struct trace_object *object);
void object_resize(struct trace_ledger *ledger, struct trace_object *object, uint64_t size);
int object_adopt(struct trace_ledger *ledger, const struct trace_event *event);
int object_rename(struct trace_ledger *ledger, struct trace_object *object,
                  const struct trace_event *event);
int object_update(struct trace_ledger *ledger, const struct trace_event *event);
void objects_destroy_device(struct trace_ledger *ledger, uint32_t device);

/* sets.c */
struct trace_set_member {
    uint64_t handle;
    struct trace_object *group;
    struct trace_set_member *same_handle;     /* Another, of any group. */
    struct trace_set_member *previous, *next; /* In its group. */
};
int set_add_member(struct trace_ledger *ledger, struct trace_object *group, uint64_t handle);
int set_allocate(struct trace_ledger *ledger, const struct trace_event *event);
int set_name(struct trace_ledger *ledger, const struct trace_event *event);
int set_free(struct trace_ledger *ledger, const struct trace_event *event);
int sets_reset(struct trace_ledger *ledger, const struct trace_event *event);
void sets_forget(struct trace_ledger *ledger, struct trace_object *object); /* As it ends. */
void sets_clear(struct trace_object *object); /* As the ledger does. */

/* young_sets.c. The ledger must be settled before a pool is destroyed. */
int young_sets_add(struct trace_ledger *ledger, struct trace_object *pool, uint32_t thread,
                   const struct trace_allocate_set *set);
int young_sets_reset(struct trace_ledger *ledger, struct trace_object *pool);
int young_sets_reopen(struct trace_object *group);       /* For one from a checkpoint. */
void young_sets_close(const struct trace_object *group); /* Its last set is about to go. */
void young_sets_free(struct trace_object *pool);

/* Consumers hear of new sets once, after the last of several in a row. */
static inline void young_sets_announce(struct trace_ledger *ledger)
{
    if (ledger->unannounced_pool)
        notify(ledger, TRACE_CHANGE_SETS, ledger->unannounced_pool);
    ledger->unannounced_pool = NULL;
}

/* parts.c. Parts are sorted by key: a range's offset in its owner, or any other part's id. */
struct trace_object *parts_last_up_to(const struct trace_object *owner,
                                      uint64_t key); /* Or NULL. */
int parts_add(struct trace_object *owner, struct trace_object *part);
void parts_remove(struct trace_object *part);
void parts_clear(struct trace_object *owner); /* Frees only the list. */

/* bindings.c */
uint64_t bytes_bound_by(const struct trace_object *tenant);
void tenant_detach(struct trace_ledger *ledger,
                   struct trace_object *tenant); /* Tells no consumer. */
void tenant_unbind(struct trace_ledger *ledger, struct trace_object *tenant); /* Frees a range. */
int bind_whole(struct trace_ledger *ledger, const struct trace_event *event);
int bind_range(struct trace_ledger *ledger, const struct trace_event *event);
int bind_tiles(struct trace_ledger *ledger, const struct trace_event *event);

/* sharing.c, for live allocations that have a source. Adding one sets its `shared`, and leaves it
 * to the caller to count it; the totals follow what changes for the others. */
int sharing_add(struct trace_ledger *ledger, struct trace_object *object);
void sharing_remove(struct trace_ledger *ledger, const struct trace_object *object);
/* The last in order of the allocations that have the same source and device. */
struct trace_object *sharing_last_on_device(const struct trace_ledger *ledger,
                                            const struct trace_object *object);
/* For one that is about to leak: it now counts what it shared only with other devices. */
void sharing_confine_to_device(struct trace_ledger *ledger, struct trace_object *object);
/* Gives an allocation the exported file as its source, unless it has one. */
int sharing_export(struct trace_ledger *ledger, struct trace_object *object,
                   const struct trace_export_memory *export);
void sharing_clear(struct trace_ledger *ledger);

/* memory.c: keeps ledger->memory, and what is live in each of RMV's heaps. */
int memory_add_heap(struct trace_ledger *ledger, const struct trace_vulkan_heap *heap);
int memory_add_type(struct trace_ledger *ledger, const struct trace_memory_type *type);
int memory_restore(struct trace_ledger *ledger, const struct trace_event *event);
void memory_allocate(struct trace_ledger *ledger, const struct trace_create_memory *allocation);
void memory_free(struct trace_ledger *ledger, const struct trace_create_memory *allocation);
/* Changes the live bytes of an allocation's heaps and type. To take some away, negate them. */
void memory_add_bytes(struct trace_ledger *ledger, const struct trace_create_memory *allocation,
                      uint64_t bytes);
void memory_raise_peaks(struct trace_ledger *ledger, const struct trace_create_memory *allocation);
void memory_fail(struct trace_ledger *ledger, uint32_t type);
void memory_sample(struct trace_ledger *ledger, const struct trace_heap_sample *sample);

/* use.c */
int use_apply(struct trace_ledger *ledger, const struct trace_event *event);
int use_apply_amounts(struct trace_ledger *ledger, const struct trace_event *event);
int use_apply_touch(struct trace_ledger *ledger, const struct trace_event *event);
void use_note_wait(struct trace_ledger *ledger, const struct trace_event *event);
int use_note_mapping(struct trace_ledger *ledger, const struct trace_object *memory,
                     const struct trace_map_memory *range);
int use_restore(struct trace_ledger *ledger, const struct trace_event *event);
void use_note_work(struct trace_ledger *ledger);
/* What lies in mapped or external memory is flagged so: at its bind, or when the memory is. */
void use_inherit(struct trace_ledger *ledger, struct trace_object *tenant);
void use_flag_memory(struct trace_ledger *ledger, struct trace_object *memory, uint16_t flag);
void use_end(struct trace_ledger *ledger, const struct trace_object *object);

/* failures.c. failures_follow() sees each event while some failure is open. */
int failure_add(struct trace_ledger *ledger, const struct trace_event *event);
int failure_restore(struct trace_ledger *ledger, const struct trace_event *event);
void failures_follow(struct trace_ledger *ledger, const struct trace_event *event);
void failures_clear(struct trace_ledger *ledger);

/* failure_state.c: fills in what explains a failure that has just happened. Returns the name of its
 * subject, or NULL. */
const char *failure_measure(struct trace_ledger *ledger, struct trace_failure *failure);

/* notes.c: everything else that is not an object. */
int note_module(struct trace_ledger *ledger, const struct trace_event *event);
int note_stack(struct trace_ledger *ledger, const struct trace_event *event);
int note_thread(struct trace_ledger *ledger, const struct trace_event *event);
int note_snapshot(struct trace_ledger *ledger, const struct trace_event *event);
void note_sample(struct trace_ledger *ledger, const struct trace_sample *sample);
void notes_clear(struct trace_ledger *ledger);
