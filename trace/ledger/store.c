/* Storage for objects, in slabs, and their index by handle. Objects that share a handle hang from
 * the newest by `twin`, so that they do not lengthen the search for others. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/ledger/private.h"
#include "trace/util/array.h"
#include "trace/util/hash.h"

#define SLAB_OBJECTS 256

static const uint8_t handle_kinds[TRACE_KIND_COUNT] = {
#define X(constant, name, handles) TRACE_KIND_##handles,
    TRACE_KINDS(X)
#undef X
};

static int add_slab(struct store *store)
{
    if (store->slab_count >= TRACE_MAX_OBJECTS / SLAB_OBJECTS)
        return -E2BIG;
    struct trace_object **slabs = trace_array_grow(store->slabs, store->slab_count, sizeof *slabs);
    if (!slabs)
        return -ENOMEM;
    store->slabs = slabs;
    struct trace_object *slab = calloc(SLAB_OBJECTS, sizeof *slab);
    if (!slab)
        return -ENOMEM;
    slabs[store->slab_count++] = slab;
    for (size_t i = 0; i + 1 < SLAB_OBJECTS; i++)
        slab[i].next_in_bucket = &slab[i + 1];
    store->unused = slab;
    return 0;
}

int store_take(struct store *store, struct trace_object **out)
{
    int result;
    if (!store->unused && (result = add_slab(store)))
        return result;
    *out = store->unused;
    store->unused = (*out)->next_in_bucket;
    (*out)->next_in_bucket = NULL;
    return 0;
}

void store_give_back(struct store *store, struct trace_object *object)
{
    /* The links are already clear, as nothing may point to or from a dead object. */
    object->id = object->user = object->offset = 0;
    object->name = NULL;
    object->twin = NULL;
    object->next_in_bucket = store->unused;
    store->unused = object;
}

/* The link that leads to the newest object with this key, or the empty one at the bucket's end. */
static struct trace_object **link_to(const struct store *store, uint32_t device, uint32_t kind,
                                     uint64_t handle)
{
    kind = handle_kinds[kind];
    const uint64_t hash = trace_hash_word(handle + ((uint64_t)device << 40 | (uint64_t)kind << 32));
    struct trace_object **link = &store->buckets[hash & (store->bucket_count - 1)];
    while (*link && ((*link)->as.created.handle != handle || (*link)->device != device ||
                     handle_kinds[(*link)->as.created.kind] != kind))
        link = &(*link)->next_in_bucket;
    return link;
}

static struct trace_object **link_for(const struct store *store, const struct trace_object *object)
{
    return link_to(store, object->device, object->as.created.kind, object->as.created.handle);
}

static int grow_index(struct store *store)
{
    struct store old = *store;
    const size_t count = old.bucket_count ? old.bucket_count * 2 : 1024;
    struct trace_object **buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return -ENOMEM;
    store->buckets = buckets;
    store->bucket_count = count;
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct trace_object *object = old.buckets[i], *next; object; object = next) {
            next = object->next_in_bucket;
            object->next_in_bucket = NULL;
            *link_for(store, object) = object;
        }
    }
    free(old.buckets);
    return 0;
}

int store_index(struct store *store, struct trace_object *object)
{
    if (store->indexed >= store->bucket_count && grow_index(store))
        return -ENOMEM;
    struct trace_object **link = link_for(store, object);
    object->twin = *link;
    object->next_in_bucket = *link ? (*link)->next_in_bucket : NULL;
    *link = object;
    store->indexed++;
    return 0;
}

void store_unindex(struct store *store, struct trace_object *object)
{
    struct trace_object **link = link_for(store, object);
    store->indexed--;
    if (*link != object) {
        while (*link && *link != object)
            link = &(*link)->twin;
        *link = object->twin;
    } else if (object->twin) {
        object->twin->next_in_bucket = object->next_in_bucket;
        *link = object->twin;
    } else {
        *link = object->next_in_bucket;
    }
}

void store_clear(struct store *store)
{
    for (size_t i = 0; i < store->slab_count; i++) {
        for (size_t j = 0; j < SLAB_OBJECTS; j++)
            free(store->slabs[i][j].parts);
        free(store->slabs[i]);
    }
    free(store->slabs);
    free(store->buckets);
}

struct trace_object *trace_ledger_find(const struct trace_ledger *ledger, uint32_t device,
                                       uint32_t kind, uint64_t handle)
{
    const struct store *store = &ledger_of(ledger)->store;
    return store->indexed && kind < TRACE_KIND_COUNT ? *link_to(store, device, kind, handle) : NULL;
}

struct trace_object *trace_ledger_next(const struct trace_ledger *ledger, size_t *cursor)
{
    const struct store *store = &ledger_of(ledger)->store;
    while (*cursor < store->slab_count * SLAB_OBJECTS) {
        struct trace_object *object = &store->slabs[*cursor / SLAB_OBJECTS][*cursor % SLAB_OBJECTS];
        ++*cursor;
        if (object->id)
            return object;
    }
    return NULL;
}

static int by_age(const void *a, const void *b)
{
    const uint64_t left = (*(struct trace_object *const *)a)->id;
    const uint64_t right = (*(struct trace_object *const *)b)->id;
    return (left > right) - (left < right);
}

struct trace_object **trace_ledger_list(const struct trace_ledger *ledger, size_t *count)
{
    struct trace_object **list = malloc((ledger_of(ledger)->store.indexed + 1) * sizeof *list);
    *count = 0;
    if (!list)
        return NULL;
    for (size_t cursor = 0; (list[*count] = trace_ledger_next(ledger, &cursor));)
        ++*count;
    qsort(list, *count, sizeof *list, by_age);
    return list;
}
