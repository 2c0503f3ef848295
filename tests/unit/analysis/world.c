#include "tests/unit/analysis/world.h"

#define MOST_BYTES_IN_A_BUFFER 40

static void create(struct world *world, int index, uint64_t *seed)
{
    const bool is_large = index < WORLD_SLOTS && !world->may_span;
    const uint64_t size = 1 + random_below(seed, MOST_BYTES_IN_A_BUFFER);
    struct world_slot *slot = &world->slots[index];
    *slot = (struct world_slot){is_large ? size + 2 * MOST_BYTES_IN_A_BUFFER : size,
                                ++world->created, .host = -1};
    if (index < WORLD_SLOTS)
        play_allocate(index + 1, slot->size, TRACE_HEAP_LOCAL);
    else
        play_buffer(index + 1, slot->size, 0);
}

void world_change(struct world *world, uint64_t *seed)
{
    const int index = (int)random_below(seed, LENGTH(world->slots));
    const int host = (int)random_below(seed, WORLD_SLOTS / 2);
    const enum trace_kind kind = index < WORLD_SLOTS ? TRACE_KIND_ALLOCATION : TRACE_KIND_BUFFER;
    const uint64_t action = random_below(seed, 5);
    struct world_slot *slot = &world->slots[index];

    if (!slot->size) {
        create(world, index, seed);
    } else if (action == 0) {
        play_destroy(kind, index + 1);
        slot->size = 0;
        for (int i = WORLD_SLOTS; i < 2 * WORLD_SLOTS; i++)
            world->slots[i].host = world->slots[i].host == index ? -1 : world->slots[i].host;
    } else if (action == 1) {
        slot->matches = !slot->matches;
        play_name(kind, index + 1, slot->matches ? "texture 7" : "mesh");
    } else if (kind == TRACE_KIND_BUFFER && !slot->was_bound && world->slots[host].size) {
        slot->offset = world->may_span ? 0 : 4 * random_below(seed, MOST_BYTES_IN_A_BUFFER / 4);
        slot->was_bound = true;
        slot->host = host;
        play_bind(index + 1, host + 1, slot->offset);
    }
}

bool world_covers(const struct world *world, int buffer, int memory, uint64_t byte)
{
    const struct world_slot *slot = &world->slots[buffer];
    return slot->size && slot->host == memory && slot->offset <= byte &&
           byte < slot->offset + slot->size;
}
