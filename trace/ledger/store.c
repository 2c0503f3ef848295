/* Storage for objects, in slabs, and their index by handle. Of objects that share a handle, only
 * the newest is in the index. The others are linked from it by `older`, which keeps searches
 * short. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/array.h"
#include "base/containers/hash.h"
#include "base/containers/sort.h"
#include "base/system/huge_pages.h"
#include "trace/ledger/private.h"

#define SLAB_OBJECTS 256
#define SMALL_INDEX_SLOTS 65536

struct store_slab {
    struct trace_object *objects;
    /* The range of its live objects' devices. Destroying any other device skips the slab. */
    uint32_t least_device, most_device;
};

/* The hash is stored so that searching and growing need not read the objects themselves. */
struct store_slot {
    uint32_t hash; /* 0 in an unused slot. */
    uint32_t number;
};

static const uint8_t handle_kinds[TRACE_KIND_COUNT] = {
#define X(constant, name, handles) TRACE_KIND_##handles,
    TRACE_KINDS(X)
#undef X
};

static int add_states(struct trace_consumer *consumer, size_t slab)
{
    const size_t size = SLAB_OBJECTS * consumer->state_size;
    if (!size)
        return 0;
    char *states = array_try_grow(consumer->states, slab, size);
    if (!states)
        return -ENOMEM;
    consumer->states = states;
    memset(states + slab * size, 0, size);
    return 0;
}

int store_add_consumer(struct trace_store *store, struct trace_consumer *consumer)
{
    int result = 0;
    consumer->next = store->consumers;
    store->consumers = consumer;
    for (size_t slab = 0; !result && slab < store->slab_count; slab++)
        result = add_states(consumer, slab);
    return result;
}

/* Slabs 0 and 1 have an allocation each. Later ones share theirs, which doubles each time. */
static bool starts_allocation(size_t slab)
{
    return !(slab & (slab - 1));
}

static struct trace_object *memory_for_slab(size_t slab, struct trace_object *previous)
{
    if (!starts_allocation(slab))
        return previous + SLAB_OBJECTS;
    const size_t count = (slab ? slab : 1) * SLAB_OBJECTS;
    struct trace_object *objects = calloc(count, sizeof *objects);
    if (objects)
        prefer_huge_pages(objects, count * sizeof *objects);
    return objects;
}

static int add_slab(struct trace_store *store)
{
    if (store->slab_count >= TRACE_MAX_OBJECTS / SLAB_OBJECTS)
        return -E2BIG;
    for (struct trace_consumer *consumer = store->consumers; consumer; consumer = consumer->next) {
        if (add_states(consumer, store->slab_count))
            return -ENOMEM;
    }
    struct trace_object *previous =
        store->slab_count ? store->slabs[store->slab_count - 1].objects : NULL;
    struct store_slab *slabs = array_try_grow(store->slabs, store->slab_count, sizeof *slabs);
    if (!slabs)
        return -ENOMEM;
    store->slabs = slabs;
    struct trace_object *slab = memory_for_slab(store->slab_count, previous);
    if (!slab)
        return -ENOMEM;
    for (size_t i = 0; i < SLAB_OBJECTS; i++) {
        slab[i].number = (uint32_t)(store->slab_count * SLAB_OBJECTS + i);
        slab[i].older = i + 1 < SLAB_OBJECTS ? &slab[i + 1] : NULL;
    }
    slabs[store->slab_count++] = (struct store_slab){slab, UINT32_MAX, 0};
    store->unused = slab;
    return 0;
}

int store_allocate(struct trace_store *store, struct trace_object **out)
{
    int result;
    if (!store->unused && (result = add_slab(store)))
        return result;
    *out = store->unused;
    store->unused = (*out)->older;
    (*out)->older = NULL;
    return 0;
}

void store_release(struct trace_store *store, struct trace_object *object)
{
    for (struct trace_consumer *consumer = store->consumers; consumer; consumer = consumer->next) {
        if (consumer->state_size)
            memset(trace_consumer_state(consumer, object), 0, consumer->state_size);
    }
    /* The links are already clear, as nothing may point to or from a dead object. */
    object->id = object->offset = 0;
    object->name = NULL;
    object->older = store->unused;
    store->unused = object;
}

static struct trace_object *object_at(const struct trace_store *store, size_t number)
{
    return &store->slabs[number / SLAB_OBJECTS].objects[number % SLAB_OBJECTS];
}

static void note_device(struct store_slab *slab, uint32_t device)
{
    slab->least_device = smaller(device, slab->least_device);
    slab->most_device = larger(device, slab->most_device);
}

static bool may_have_device(const struct store_slab *slab, uint32_t device)
{
    return slab->least_device <= device && device <= slab->most_device;
}

static bool is_live(const struct trace_object *object)
{
    return object->id && !trace_object_leaked(object);
}

struct trace_object *store_next_of(const struct trace_store *store, uint32_t device, size_t *cursor)
{
    while (*cursor < store->slab_count * SLAB_OBJECTS) {
        if (!may_have_device(&store->slabs[*cursor / SLAB_OBJECTS], device)) {
            *cursor += SLAB_OBJECTS;
            continue;
        }
        struct trace_object *object = object_at(store, (*cursor)++);
        if (is_live(object) && object->device == device)
            return object;
    }
    return NULL;
}

void store_forget_device(struct trace_store *store, uint32_t device)
{
    for (struct store_slab *slab = store->slabs; slab < store->slabs + store->slab_count; slab++) {
        if (!may_have_device(slab, device))
            continue;
        *slab = (struct store_slab){slab->objects, UINT32_MAX, 0};
        for (size_t i = 0; i < SLAB_OBJECTS; i++) {
            if (is_live(&slab->objects[i]))
                note_device(slab, slab->objects[i].device);
        }
    }
}

struct key {
    uint64_t handle;
    uint32_t space;
};

static struct key key_for(uint32_t device, uint32_t kind, uint64_t handle)
{
    _Static_assert(TRACE_KIND_COUNT <= 256 && TRACE_MAX_DEVICE < 1 << 24, "both fit a word");
    return (struct key){handle, device << 8 | handle_kinds[kind]};
}

static struct key key_of(const struct trace_object *object)
{
    return (struct key){object->as.created.handle, object->space};
}

static bool has_key(const struct trace_object *object, struct key key)
{
    return object->as.created.handle == key.handle && object->space == key.space;
}

static uint32_t hash_of(struct key key)
{
    return (uint32_t)hash_word(key.handle + ((uint64_t)key.space << 32)) | 1u << 31;
}

/* The slot of the newest object with this key, or the unused one where it would go. */
static inline struct store_slot *slot_for(const struct trace_store *store, struct key key)
{
    const uint32_t hash = hash_of(key);
    for (size_t i = hash;; i++) {
        struct store_slot *slot = &store->slots[i & (store->slot_count - 1)];
        if (!slot->hash || (slot->hash == hash && has_key(object_at(store, slot->number), key)))
            return slot;
    }
}

/* A small index stays sparse, so that nearly every search ends at its first slot. */
static bool is_index_full(const struct trace_store *store)
{
    return store->indexed >= store->slot_count / (store->slot_count < SMALL_INDEX_SLOTS ? 8 : 2);
}

static int grow_index(struct trace_store *store)
{
    const size_t count = store->slot_count ? store->slot_count * 2 : 2048;
    struct store_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return -ENOMEM;
    prefer_huge_pages(slots, count * sizeof *slots);
    for (size_t from = 0; from < store->slot_count; from++) {
        size_t to = store->slots[from].hash;
        if (!to)
            continue;
        while (slots[to & (count - 1)].hash)
            to++;
        slots[to & (count - 1)] = store->slots[from];
    }
    free(store->slots);
    store->slots = slots;
    store->slot_count = count;
    return 0;
}

int store_add(struct trace_store *store, const union trace_creation *creation, uint32_t device,
              struct trace_object **out)
{
    if (is_index_full(store) && grow_index(store))
        return -ENOMEM;
    const int result = store_allocate(store, out);
    if (result)
        return result;

    struct trace_object *object = *out;
    const struct key key = key_for(device, creation->created.kind, creation->created.handle);
    object->as = *creation;
    object->device = device;
    object->space = key.space;
    struct store_slot *slot = slot_for(store, key);
    object->older = slot->hash ? object_at(store, slot->number) : NULL;
    *slot = (struct store_slot){hash_of(key), object->number};
    note_device(&store->slabs[object->number / SLAB_OBJECTS], object->device);
    store->indexed++;
    store->last_created = object;
    return 0;
}

/* Moves back each later entry that could not be found across the gap. */
static void remove_slot(struct trace_store *store, size_t gap)
{
    const size_t mask = store->slot_count - 1;
    for (size_t i = (gap + 1) & mask; store->slots[i].hash; i = (i + 1) & mask) {
        if (((i - store->slots[i].hash) & mask) >= ((i - gap) & mask)) {
            store->slots[gap] = store->slots[i];
            gap = i;
        }
    }
    store->slots[gap].hash = 0;
}

void store_unindex(struct trace_store *store, struct trace_object *object)
{
    struct store_slot *slot = slot_for(store, key_of(object));
    store->indexed--;
    if (store->last_created == object)
        store->last_created = NULL;

    if (slot->number != object->number) {
        struct trace_object *newer = object_at(store, slot->number);
        while (newer->older != object)
            newer = newer->older;
        newer->older = object->older;
    } else if (object->older) {
        slot->number = object->older->number;
    } else {
        remove_slot(store, slot - store->slots);
    }
}

void store_clear(struct trace_store *store)
{
    for (size_t i = store->slab_count; i--;) {
        for (size_t j = 0; j < SLAB_OBJECTS; j++) {
            parts_clear(&store->slabs[i].objects[j]);
            sets_clear(&store->slabs[i].objects[j]);
        }
        if (starts_allocation(i))
            free(store->slabs[i].objects);
    }
    free(store->slabs);
    free(store->slots);
}

struct trace_object *trace_ledger_find(const struct trace_ledger *ledger, uint32_t device,
                                       uint32_t kind, uint64_t handle)
{
    const struct trace_store *store = &ledger->store;
    if (!store->indexed || kind >= TRACE_KIND_COUNT)
        return NULL;
    const struct key key = key_for(device, kind, handle);
    if (store->last_created && has_key(store->last_created, key)) /* As for nearly every bind. */
        return store->last_created;
    const struct store_slot *slot = slot_for(store, key);
    return slot->hash ? object_at(store, slot->number) : NULL;
}

void trace_ledger_prefetch(const struct trace_ledger *ledger, const struct trace_event *event)
{
    const struct trace_store *store = &ledger->store;
    const struct trace_created *created = &event->as.created;
    if (event->type > TRACE_EVENT_CREATE_POOL || created->kind >= TRACE_KIND_COUNT)
        return;
    const uint32_t hash = hash_of(key_for(event->device, created->kind, created->handle));
    __builtin_prefetch(&store->slots[hash & (store->slot_count - 1)]);
}

struct trace_object *trace_ledger_next(const struct trace_ledger *ledger, size_t *cursor)
{
    const struct trace_store *store = &ledger->store;
    while (*cursor < store->slab_count * SLAB_OBJECTS) {
        struct trace_object *object = object_at(store, (*cursor)++);
        if (object->id)
            return object;
    }
    return NULL;
}

static uint64_t id_of(const void *element)
{
    return (*(struct trace_object *const *)element)->id;
}

struct trace_object **trace_ledger_list(const struct trace_ledger *ledger, size_t *count)
{
    struct trace_object **list = malloc((ledger->store.indexed + 1) * sizeof *list);
    *count = 0;
    if (!list)
        return NULL;
    for (size_t cursor = 0; (list[*count] = trace_ledger_next(ledger, &cursor));)
        ++*count;
    if (try_sort_by_key(list, *count, sizeof *list, id_of))
        return list;
    free(list);
    return NULL;
}
