/* Handles, and the little state behind them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/shims/mock/driver.h"

enum {
    CHUNK_OBJECTS = 4096,
    MAX_CHUNKS = 4096,
    FIRST_HANDLE = 0x1000,
    HANDLE_STEP = 16,
};

/* Objects never move, so finding one takes no lock. */
struct table {
    pthread_mutex_t lock;
    struct object *free, *chunks[MAX_CHUNKS];
    uint32_t count;
};

static struct table shared_table = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Where all handles are the same, a query is about the object that the thread created last. */
static _Thread_local struct object latest[KIND_COUNT];

static enum handle_mode handle_mode(void)
{
    static const char *const names[] = {
        [HANDLES_REUSED] = "reused", [HANDLES_PER_TYPE] = "per-type", [HANDLES_SAME] = "same"};
    const char *name = getenv("MOCK_HANDLES");

    for (size_t mode = 0; mode < COUNT_OF(names); mode++) {
        if (!name || strcmp(name, names[mode]) == 0)
            return mode;
    }
    misuse("unknown MOCK_HANDLES");
}

static void *allocate_zeroed(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory)
        misuse("out of memory");
    return memory;
}

void tables_create(struct device *device)
{
    device->handle_mode = handle_mode();
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        device->tables[kind] = &shared_table;
        if (device->handle_mode == HANDLES_PER_TYPE) {
            device->tables[kind] = allocate_zeroed(sizeof(struct table));
            pthread_mutex_init(&device->tables[kind]->lock, NULL);
        } else if (device->handle_mode == HANDLES_SAME && kind < KIND_STATEFUL) {
            device->tables[kind] = NULL;
        }
    }
}

void tables_destroy(struct device *device)
{
    for (int kind = 0; device->handle_mode == HANDLES_PER_TYPE && kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < MAX_CHUNKS; i++)
            free(device->tables[kind]->chunks[i]);
        free(device->tables[kind]);
    }
}

static struct object *grow_locked(struct table *table)
{
    uint32_t index = table->count++, chunk = index / CHUNK_OBJECTS;

    if (chunk == MAX_CHUNKS)
        misuse("too many live objects");
    if (!table->chunks[chunk])
        table->chunks[chunk] = allocate_zeroed(CHUNK_OBJECTS * sizeof(struct object));
    struct object *object = &table->chunks[chunk][index % CHUNK_OBJECTS];
    object->index = index;
    return object;
}

struct object *object_create(VkDevice device, enum kind kind)
{
    struct table *table = ((struct device *)device)->tables[kind];
    struct object *object = &latest[kind];

    if (table) {
        pthread_mutex_lock(&table->lock);
        object = table->free ? table->free : grow_locked(table);
        table->free = object->next;
        pthread_mutex_unlock(&table->lock);
    }
    uint32_t index = object->index;
    *object = (struct object){.index = index, .handle = FIRST_HANDLE + index * HANDLE_STEP};
    return object;
}

struct object *object_find(VkDevice device, enum kind kind, uint64_t handle)
{
    struct table *table = ((struct device *)device)->tables[kind];
    uint64_t index = (handle - FIRST_HANDLE) / HANDLE_STEP;

    if (!table)
        return &latest[kind];
    struct object *chunk =
        index / CHUNK_OBJECTS < MAX_CHUNKS ? table->chunks[index / CHUNK_OBJECTS] : NULL;
    if (!chunk || chunk[index % CHUNK_OBJECTS].handle != handle)
        misuse("a handle is not that of a live object");
    return &chunk[index % CHUNK_OBJECTS];
}

void object_destroy(VkDevice device, enum kind kind, uint64_t handle)
{
    struct table *table = ((struct device *)device)->tables[kind];

    if (!table || !handle)
        return;
    struct object *object = object_find(device, kind, handle);
    object->handle = 0;
    pthread_mutex_lock(&table->lock);
    object->next = table->free;
    table->free = object;
    pthread_mutex_unlock(&table->lock);
}
