#include "layer/writer/sampler.h"

#include <stdlib.h>

#include "base/system/futex.h"
#include "layer/process/guest.h"
#include "layer/process/process.h"

/* Alive at once. Any more are recorded, but not sampled. */
#define MAX_DEVICES 256

PER_PROCESS static struct {
    struct slot {
        _Atomic(const struct instance *) instance; /* NULL while the slot is free. */
        _Atomic(const struct device *) device;
    } slots[MAX_DEVICES];
    atomic_uint pauses;
    atomic_bool stopped;
    atomic_uint reads; /* Odd while the worker is in sampler_read(). */
} sampler;

/* Waits for the read that is under way. The next will see whatever the caller has changed. */
static void await_read(uint64_t limit_ms)
{
    const unsigned seen = sampler.reads;
    for (uint64_t waited_ns = 0;
         seen % 2 && sampler.reads == seen && waited_ns / NS_PER_MS < limit_ms;)
        waited_ns += futex_wait(&sampler.reads, seen, 10);
}

void sampler_stop(void)
{
    if (!atomic_exchange(&sampler.stopped, true))
        await_read(GUEST_BRIEF_WAIT_MS);
}

void sampler_pause(void)
{
    sampler.pauses++;
    await_read(GUEST_BRIEF_WAIT_MS);
}

void sampler_resume(void)
{
    sampler.pauses--;
}

static const struct device *device_on(const struct recorder *recorder)
{
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        const struct device *device = sampler.slots[i].device;
        if (device && device->recorder == recorder)
            return device;
    }
    return NULL;
}

void sampler_add(struct device *device, bool first_on_gpu)
{
    if (!process_settings()->sampling)
        return;
    /* Exit handlers run last to first, so this one runs before those the driver has by now. While
     * the GPU had no device, its driver may have been unloaded and loaded again. */
    if (first_on_gpu && atexit(sampler_stop))
        sampler.stopped = true;
    for (struct slot *slot = sampler.slots; slot < sampler.slots + MAX_DEVICES; slot++) {
        const struct instance *none = NULL;
        if (atomic_compare_exchange_strong(&slot->instance, &none, device->instance)) {
            slot->device = device;
            return;
        }
    }
}

static void free_slot(struct slot *slot)
{
    slot->device = NULL;
    slot->instance = NULL;
}

static bool read_sample(const struct device *device, struct gpu_sample *sample)
{
    struct recorder *recorder = device ? device->recorder : NULL;
    if (!recorder || sampler.stopped || atomic_exchange(&recorder->sampling, true))
        return false;
    gpu_sample(&recorder->gpu, &device->access, sample);
    recorder->sampling = false;
    return sample->totals.present != 0;
}

void sampler_remove(struct device *device)
{
    struct gpu_sample sample;
    struct slot *slot = sampler.slots;
    while (slot->device != device) {
        if (++slot == sampler.slots + MAX_DEVICES)
            return;
    }
    free_slot(slot);
    await_read(GUEST_CALL_WAIT_MS);    /* Giving up is safe: a read needs only the instance. */
    if (!read_sample(device, &sample)) /* So that even the shortest run has one. */
        return;
    recorder_append(device->recorder, TRACE_EVENT_SAMPLE, 0, &sample.totals, NULL, 0);
    for (size_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++) {
        if (sample.heaps[i].budget)
            recorder_append(device->recorder, TRACE_EVENT_HEAP_SAMPLE, 0, &sample.heaps[i], NULL,
                            0);
    }
}

void sampler_remove_instance(const struct instance *instance)
{
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        if (sampler.slots[i].instance == instance)
            free_slot(&sampler.slots[i]);
    }
    await_read(UINT64_MAX); /* The driver is about to be unloaded. */
}

struct trace_heap_sample sampler_read_budget(const struct device *device, uint32_t memory_type)
{
    if (device->recorder == &recorder_none || !process_settings()->sampling || sampler.stopped)
        return (struct trace_heap_sample){0};
    const struct guest guest = guest_enter();
    const struct trace_heap_sample heap =
        gpu_budget_of_type(&device->recorder->gpu, &device->access, memory_type);
    guest_leave(guest);
    return heap;
}

bool sampler_read(struct recorder *recorder, struct gpu_sample *sample)
{
    sampler.reads++;
    const bool read = !sampler.pauses && read_sample(device_on(recorder), sample);
    futex_wake(&sampler.reads);
    return read;
}
