#include "layer/dispatch.h"

#include <stdlib.h>

#include "layer/process.h"

#define RESERVE 16

struct dispatch_table instance_table, device_table;

static void *new_entry_locked(size_t size)
{
    static union {
        struct instance instance;
        struct device device;
    } reserve[RESERVE];
    static unsigned reserve_used;

    void *entry = calloc(1, size);
    return entry || reserve_used == RESERVE ? entry : &reserve[reserve_used++];
}

static void *add(struct dispatch_table *table, const void *handle, size_t size)
{
    void *key = *(void *const *)handle;
    _Atomic(struct entry *) *bucket = dispatch_bucket(table, key);

    process_lock();
    /* An entry is left behind if a layer above fails the creation without destroying. */
    struct entry *entry = dispatch_find(table, handle);
    for (struct entry *unused = atomic_load(bucket); !entry && unused; unused = unused->next) {
        if (!atomic_load(&unused->key))
            entry = unused;
    }
    if (entry) {
        memset(entry + 1, 0, size - sizeof *entry);
    } else if ((entry = new_entry_locked(size))) {
        entry->next = atomic_load(bucket);
        atomic_store(bucket, entry);
    }
    if (entry)
        atomic_store(&entry->key, key);
    process_unlock();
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
