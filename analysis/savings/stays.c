#include "analysis/savings/stays.h"

#include "base/program/maps.h"

static bool is_last_row(const struct lifetime *row, enum role role)
{
    return row->to && lifetime_ends_memory_life(row) &&
           (row->role == ROLE_ALLOCATION) == (role == ROLE_ALLOCATION);
}

struct stays stays_find(struct lifetime *rows, size_t count, const struct stays *known)
{
    struct stays stays = {.block_count = known ? known->block_count : 0};
    for (size_t i = 0; i < count; i++) {
        if (!is_last_row(&rows[i], ROLE_ALLOCATION))
            continue;
        struct stay *block = map_entry(&stays.blocks, rows[i].id, sizeof *block);
        *block = (struct stay){NULL, &rows[i], (uint32_t)stays.block_count++};
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_last_row(&rows[i], ROLE_RESOURCE))
            continue;
        const struct stay *block = map_get(&stays.blocks, rows[i].memory);
        if (!block && known)
            block = map_get(&known->blocks, rows[i].memory);
        if (block)
            *APPEND(stays.at, stays.count) =
                (struct stay){&rows[i], block->allocation, block->block};
    }
    return stays;
}

void stays_free(struct stays *stays)
{
    free(stays->at);
    map_clear(&stays->blocks, free);
}
