/* Page tables, which exist only as the trace events that the kernel emits when it writes them. */
#include "tests/shims/amdgpu/extras.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIRMWARE_BYTES (2 << 20) /* At the start of VRAM. */
#define SOME_DMA_ADDRESS (UINT64_C(1) << 32)
#define ENTRIES_PER_TABLE 512
#define LARGE_PAGE_BYTES ((uint64_t)PAGE_BYTES * ENTRIES_PER_TABLE)
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* There is an event for each table. System memory is scattered, so it gets no large pages. */
static void write_pages(const struct client *client, struct pte_run all)
{
    all.address &= ADDRESS_MASK;
    while (all.size) {
        struct pte_run run = all;
        bool large = !(all.flags & PTE_SYSTEM) && all.address % LARGE_PAGE_BYTES == 0 &&
                     all.size >= LARGE_PAGE_BYTES;

        run.step = large ? LARGE_PAGE_BYTES : PAGE_BYTES;

        uint64_t table = run.step * ENTRIES_PER_TABLE, room = table - all.address % table;

        run.size = all.size < room ? all.size - all.size % run.step : room;
        ftrace_update_ptes(client, &run);
        all.address += run.size;
        all.physical += all.flags & PTE_VALID ? run.size : 0;
        all.size -= run.size;
    }
    ftrace_flush();
}

/* Nothing is stored there, so all buffers start at the same place in their part of VRAM. */
static struct pte_run pages_of(const struct mapping *mapping)
{
    const struct pte_run by_place[] = {
        [PLACE_UNMAPPED] = {0},
        [PLACE_SPARSE] = {.flags = PTE_PRT},
        [PLACE_VISIBLE_VRAM] = {.physical = FIRMWARE_BYTES, .flags = PTE_VALID},
        [PLACE_INVISIBLE_VRAM] = {.physical = profile_current()->visible_vram, .flags = PTE_VALID},
        [PLACE_GTT] = {.physical = SOME_DMA_ADDRESS, .flags = PTE_VALID | PTE_SYSTEM},
    };
    struct pte_run run = by_place[mapping->place];

    run.address = mapping->address;
    run.size = mapping->size;
    return run;
}

/* The log's lines are `map ADDRESS BYTES` and `unmap ADDRESS BYTES`. */
static void log_mapping(const struct mapping *mapping)
{
    const char *path = getenv("AMDGPU_NODE_LOG");

    if (!path || !*path)
        return;
    FILE *log = fopen(path, "ae");
    if (!log) {
        perror(path);
        abort();
    }
    fprintf(log, "%s %#" PRIx64 " %" PRIu64 "\n",
            mapping->place == PLACE_UNMAPPED ? "unmap" : "map", mapping->address, mapping->size);
    fclose(log);
}

void hook_mapping(const struct client *client, const struct mapping *mapping)
{
    write_pages(client, pages_of(mapping));
    if (mapping->is_request_for_buffer)
        log_mapping(mapping);
}
