/* The life of a device's scanner, and when it scans. */
#include <stdlib.h>

#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/process/sandbox.h"
#include "layer/touch/private.h"
#include "trace/event/use.h"

#define MAX_STEP ((UINT32_C(1) << 29) - 1)

/* Scans may take a third of the run. The allowance lets a short program be scanned at each step.
 * A scan that is put off loses no access, as a page stays mapped until one has seen it. */
#define ALLOWANCE_NS (250 * NS_PER_MS)
#define FAULT_NS 3000 /* To map a page again after it has been reset. */

PER_PROCESS static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, scanner) scanners;
    bool scans_at_exit;
} all;

const char *touch_obstacle(const struct trace_gpu *gpu)
{
    struct pages pages;
    if (gpu->device_type != VK_PHYSICAL_DEVICE_TYPE_CPU)
        return "touch needs a CPU driver such as lavapipe (choose one with VK_DRIVER_FILES, or set "
               "use instead), as the kernel cannot tell which pages a GPU reads";
    if (!pages_open(&pages))
        return "touch needs /proc/self/pagemap, which this kernel or sandbox does not give";
    pages_close(&pages);
    return NULL;
}

/* No wait is ever given up: a thread that went on could free pages that another then resets. */
struct scanner *scanner_lock(const struct device *device)
{
    struct scanner *scanner = device->touch;
    if (device->recorder->parents_first)
        return NULL;
    const struct guest guest = guest_enter();
    pthread_mutex_lock(&scanner->lock);
    scanner->holder = guest;
    return scanner;
}

void scanner_unlock(struct scanner *scanner)
{
    const struct guest guest = scanner->holder;
    pthread_mutex_unlock(&scanner->lock);
    guest_leave(guest);
}

#define foreach_memory(memory, scanner)                                           \
    for (struct map_slot *slot = (scanner)->memories.slots;                       \
         slot < (scanner)->memories.slots + (scanner)->memories.capacity; slot++) \
        for (struct watched_memory *memory = slot->value; memory; memory = NULL)

static void stop_scanning(struct scanner *scanner, const char *why)
{
    const struct watched_resource *resource;
    scanner->has_stopped = true;
    foreach_memory(memory, scanner)
    {
        LIST_FOREACH(resource, &memory->resources, link)
        resource_record_unknown(scanner, resource);
    }
    log_message(LOG_LEVEL_WARNING, "touches are unknown from here on: %s", why);
}

bool scanner_is_running(struct scanner *scanner)
{
    if (!scanner->has_stopped && !sandbox_allows_open())
        stop_scanning(scanner, "the program's seccomp filter might kill it for a scan");
    if (!scanner->has_stopped && pages_have_lost_faults(&scanner->pages))
        stop_scanning(scanner, "the program has closed the layer's userfaultfd");
    return !scanner->has_stopped;
}

/* ---- Scans ---------------------------------------------------------------------------------- */

/* Only pages that this scan has seen accessed are reset, so a first access is never lost to one
 * that the driver makes meanwhile. */
static void reset_flagged(struct scanner *scanner, struct watched_memory *memory, size_t first,
                          size_t end)
{
    for (size_t from = first; from < end; from++) {
        size_t to = from;
        while (to < end && memory->to_reset[to])
            to++;
        if (to > from)
            pages_reset(&scanner->pages, memory->drivers + from * scanner->pages.size, to - from,
                        memory->is_exact);
        scanner->spent_ns += (to - from) * FAULT_NS;
        from = to;
    }
}

/* Returns how many of the pages had been accessed. */
static size_t scan(struct scanner *scanner, struct watched_memory *memory, size_t first,
                   size_t count, bool resets_all)
{
    if (!pages_read(&scanner->pages, memory->drivers + first * scanner->pages.size, count,
                    memory->is_exact, memory->accesses + first)) {
        stop_scanning(scanner, "/proc/self/pagemap can no longer be read");
        return 0;
    }
    size_t accessed = 0;
    for (size_t i = first; i < first + count; i++) {
        accessed += memory->accesses[i] != ACCESS_NONE;
        memory->to_reset[i] = resets_all && memory->accesses[i] != ACCESS_NONE;
    }
    if (!accessed)
        return 0;
    struct watched_resource *resource;
    LIST_FOREACH(resource, &memory->resources, link)
    resource_note_scan(scanner, resource, first, count);
    reset_flagged(scanner, memory, first, first + count);
    return accessed;
}

void scan_pages(struct scanner *scanner, struct watched_memory *memory, size_t first, size_t count,
                bool resets_all)
{
    if (scanner_is_running(scanner))
        scan(scanner, memory, first, count, resets_all);
}

static bool can_afford(const struct scanner *scanner, uint64_t cost_ns, uint64_t allowance_ns)
{
    const uint64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC) - scanner->start_ns;
    return scanner->spent_ns + cost_ns <= allowance_ns + elapsed_ns / 3;
}

/* A touched page is reset only to learn when it is last touched, so only with time to spare. */
static void scan_all(struct scanner *scanner, bool ends_loading)
{
    const uint64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const bool resets_all =
        ends_loading || can_afford(scanner, scanner->pages_in_use * FAULT_NS, ALLOWANCE_NS / 2);
    struct watched_resource *resource;
    if (!scanner_is_running(scanner))
        return;
    scanner->pages_in_use = 0;
    foreach_memory(memory, scanner)
    {
        if (!scanner->has_stopped && !LIST_EMPTY(&memory->resources))
            scanner->pages_in_use += scan(scanner, memory, 0, memory->page_count, resets_all);
        LIST_FOREACH(resource, &memory->resources, link)
        {
            if (ends_loading)
                resource_end_loading(resource);
            resource_end_scan(scanner, resource);
        }
    }
    scanner->spent_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
}

static void end_step(struct scanner *scanner, bool ends_loading)
{
    if (ends_loading || can_afford(scanner, 0, ALLOWANCE_NS))
        scan_all(scanner, ends_loading);
    scanner->step += scanner->step < MAX_STEP;
    scanner->submits_in_step = 0;
}

void touch_before_submit(const struct device *device)
{
    WITH_SCANNER(scanner, device)
    {
        if (scanner->submits_in_step >= (scanner->has_frames ? TRACE_USE_SUBMITS_IN_STEP : 1))
            end_step(scanner, false);
        scanner->submits_in_step++;
    }
}

void touch_after_frame(const struct device *device)
{
    WITH_SCANNER(scanner, device)
    {
        end_step(scanner, !scanner->has_frames);
        scanner->has_frames = true;
    }
}

/* ---- Its life ------------------------------------------------------------------------------- */

/* The exit may come from a signal handler, on a thread that holds one of these locks. */
static void scan_at_exit(void)
{
    struct scanner *scanner;
    const struct guest guest = guest_enter();
    if (guest_lock(&all.lock, GUEST_BRIEF_WAIT_MS)) {
        LIST_FOREACH(scanner, &all.scanners, link)
        {
            if (!guest_lock(&scanner->lock, GUEST_BRIEF_WAIT_MS))
                continue;
            scan_all(scanner, false);
            pthread_mutex_unlock(&scanner->lock);
        }
        pthread_mutex_unlock(&all.lock);
    }
    guest_leave(guest);
}

void touch_start(struct device *device)
{
    struct scanner *scanner = calloc(1, sizeof *scanner);
    if (!scanner || !sandbox_allows_open() || !pages_open(&scanner->pages)) {
        free(scanner);
        return;
    }
    scanner->device = device;
    scanner->imports = driver_needs_imports(device->instance, device->access.physical);
    scanner->step = 1;
    scanner->start_ns = clock_ns(CLOCK_MONOTONIC);
    pthread_mutex_init(&scanner->lock, NULL);
    device->touch = scanner;

    pthread_mutex_lock(&all.lock);
    LIST_INSERT_HEAD(&all.scanners, scanner, link);
    all.scans_at_exit = all.scans_at_exit || !atexit(scan_at_exit);
    pthread_mutex_unlock(&all.lock);
}

/* No other call on the device is in progress. Memory that the program has leaked stays mapped, as
 * it would without us. */
void touch_stop(struct device *device)
{
    struct scanner *scanner = device->touch;
    device->touch = NULL;
    if (device->recorder->parents_first)
        return;
    pthread_mutex_lock(&all.lock);
    LIST_REMOVE(scanner, link);
    pthread_mutex_unlock(&all.lock);

    scan_all(scanner, false);
    map_clear(&scanner->buffers, resource_free);
    map_clear(&scanner->images, resource_free);
    map_clear(&scanner->memories, free);
    pages_close(&scanner->pages);
    pthread_mutex_destroy(&scanner->lock);
    free(scanner);
}
