/* Reading the program's structures and extending copies of them. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

/* A non-dispatchable handle is a pointer in 64-bit builds and an integer in 32-bit ones. */
#define HANDLE(handle) ((uint64_t)(handle))

/* The first structure of a type in a pNext chain, or NULL. */
static inline const void *chain_find(const void *chain, uint32_t type)
{
    const VkBaseInStructure *structure = chain;
    while (structure && (uint32_t)structure->sType != type)
        structure = structure->pNext;
    return structure;
}

/* A list of extension names that may have been added to. */
struct extension_list {
    const char *const *names;
    uint32_t count;
    const char **owned; /* For the caller to free. */
};

bool extension_list_has(const struct extension_list *list, const char *name);

/* Adds the name unless it is there. Returns false, changing nothing, if memory has run out. */
bool extension_list_add(struct extension_list *list, const char *name);

/* Whether a function is that of this layer, or of another copy of it. */
bool is_our_layer(PFN_vkGetInstanceProcAddr function);
