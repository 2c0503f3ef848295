#include "simulator/node/node.h"

#include <stdlib.h>

static void *checked(void *memory)
{
    if (!memory) {
        perror("vkrmv: the simulated GPU");
        abort();
    }
    return memory;
}

void *handles_add(struct handles *handles, size_t size, uint32_t *handle)
{
    uint32_t index = handles->first_free;

    while (index < handles->capacity && handles->items[index])
        index++;
    if (index == handles->capacity) {
        handles->capacity = 2 * handles->capacity + 64;
        handles->items = checked(realloc(handles->items, handles->capacity * sizeof(void *)));
        for (uint32_t i = index; i < handles->capacity; i++)
            handles->items[i] = NULL;
    }
    handles->items[index] = checked(calloc(1, size));
    *handle = handles->first_free = index + 1;
    return handles->items[index];
}

void *handles_find(const struct handles *handles, uint32_t handle)
{
    return handle >= 1 && handle <= handles->capacity ? handles->items[handle - 1] : NULL;
}

void handles_remove(struct handles *handles, uint32_t handle)
{
    uint32_t index = handle - 1;

    if (!handles_find(handles, handle))
        return;
    free(handles->items[index]);
    handles->items[index] = NULL;
    if (index < handles->first_free)
        handles->first_free = index;
}
