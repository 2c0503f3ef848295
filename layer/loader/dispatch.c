#include "layer/loader/dispatch.h"

#include <stdlib.h>

#include "layer/process/guest.h"

#define RESERVE 16

struct dispatch_table instance_table, device_table;

static void *new_entry(size_t size)
{
    static union {
        struct instance instance;
        struct device device;
    } reserve[RESERVE];
    static atomic_uint reserve_used;

    void *entry = calloc(1, size);
    if (entry)
        return entry;
    const unsigned index = reserve_used++;
    return index < RESERVE ? &reserve[index] : NULL;
}

/* Nobody looks the handle up before its creation returns, so the key may be set first. */
static void *add(struct dispatch_table *table, const void *handle, size_t size)
{
    void *key = *(void *const *)handle;
    _Atomic(struct entry *) *bucket = dispatch_bucket(table, key);
    const struct guest guest = guest_enter();

    /* An entry is left behind if a layer above fails the creation without destroying. */
    struct entry *entry = dispatch_find(table, handle);
    for (struct entry *unused = atomic_load(bucket); !entry && unused; unused = unused->next) {
        if (atomic_compare_exchange_strong(&unused->key, &(void *){NULL}, key))
            entry = unused;
    }
    if (entry) {
        memset(entry + 1, 0, size - sizeof *entry);
    } else if ((entry = new_entry(size))) {
        atomic_store(&entry->key, key);
        while (!atomic_compare_exchange_weak(bucket, &entry->next, entry))
            continue; /* The failure has put the bucket's first entry in `next`. */
    }
    guest_leave(guest);
    return entry;
}

struct instance *instance_add(VkInstance handle)
{
    return add(&instance_table, handle, sizeof(struct instance));
}

struct device *device_add(VkDevice handle)
{
    return add(&device_table, handle, sizeof(struct device));
}

void dispatch_remove(struct entry *entry)
{
    atomic_store(&entry->key, NULL);
}
