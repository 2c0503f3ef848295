/* The installed node has no faults and keeps no page tables. */
#include "simulator/node/node.h"

void hook_file(const char *path, struct node_file *file)
{
}

int hook_ioctl(struct client *client, unsigned long request, void *argument)
{
    return 0;
}

void hook_mapping(const struct client *client, const struct mapping *mapping)
{
}

uint64_t hook_vram_to_use(uint64_t vram)
{
    return vram;
}
