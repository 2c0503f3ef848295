/* The ids of the objects in a group or a finding, by which the page lists them. */
#pragma once

#include <stdbool.h>

#include "base/program/memory.h"

#define MOST_LISTED_IDS 262144

/* A zeroed one is empty. */
struct id_list {
    uint64_t *at; /* They may repeat. For the owner to free. */
    size_t count;
    bool is_cut; /* There are more objects than it holds. */
};

static inline void id_list_add(struct id_list *list, uint64_t id)
{
    if (list->count < MOST_LISTED_IDS)
        *APPEND(list->at, list->count) = id;
    else
        list->is_cut = true;
}
