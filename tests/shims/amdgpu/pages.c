/* Page tables, which exist only as the trace events that the kernel emits when it writes them. */
#include "tests/shims/amdgpu/node.h"

#define ENTRIES_PER_TABLE 512
#define LARGE_PAGE_BYTES ((uint64_t)PAGE_BYTES * ENTRIES_PER_TABLE)
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* There is an event for each table. System memory is scattered, so it gets no large pages. */
void pages_write(const struct client *client, struct pte_run all)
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
