#include "layer/sampler.h"

#include <pthread.h>
#include <stdlib.h>

#include "layer/threads.h"

/* Held across the budget query, which calls nothing back. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct device *devices;
static atomic_bool stopped;

void sampler_stop(void)
{
    if (!atomic_exchange(&stopped, true))
        threads_await_lock(&lock);
}

static const struct device *find_locked(const struct recorder *recorder)
{
    const struct device *device = devices;
    while (device && device->recorder != recorder)
        device = device->next_sampled;
    return device;
}

void sampler_add(struct device *device)
{
    pthread_mutex_lock(&lock);
    /* Exit handlers run last to first, so this one runs before those the driver has by now. While
     * the GPU had no device, its driver may have been unloaded and loaded again. */
    if (!find_locked(device->recorder) && atexit(sampler_stop))
        stopped = true;
    device->next_sampled = devices;
    devices = device;
    pthread_mutex_unlock(&lock);
}

static bool read_locked(const struct device *device, struct trace_sample *sample)
{
    *sample = (struct trace_sample){0};
    if (device && !stopped)
        gpu_sample(&device->recorder->gpu, &device->access, sample);
    return sample->present != 0;
}

void sampler_remove(struct device *device)
{
    struct trace_sample sample = {0};
    pthread_mutex_lock(&lock);
    struct device **link = &devices;
    while (*link && *link != device)
        link = &(*link)->next_sampled;
    if (*link) {
        *link = device->next_sampled;
        read_locked(device, &sample); /* So that even the shortest run has one. */
    }
    pthread_mutex_unlock(&lock);
    if (sample.present)
        recorder_append(device->recorder, TRACE_EVENT_SAMPLE, 0, &sample, NULL, 0);
}

void sampler_remove_instance(const struct instance *instance)
{
    pthread_mutex_lock(&lock);
    for (struct device **link = &devices; *link;) {
        if ((*link)->instance == instance)
            *link = (*link)->next_sampled;
        else
            link = &(*link)->next_sampled;
    }
    pthread_mutex_unlock(&lock);
}

bool sampler_read(struct recorder *recorder, struct trace_sample *sample)
{
    if (pthread_mutex_trylock(&lock)) /* Draining matters more than one sample. */
        return false;
    const bool read = read_locked(find_locked(recorder), sample);
    pthread_mutex_unlock(&lock);
    return read;
}

void sampler_before_fork(void)
{
    pthread_mutex_lock(&lock);
}

void sampler_after_fork(void)
{
    pthread_mutex_unlock(&lock);
}

void sampler_forget(void)
{
    devices = NULL;
}
