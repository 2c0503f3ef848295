/* Lets the worker ask the driver for totals only while that is safe: while a device exists on the
 * GPU, and before the driver's own exit handlers have run. There is no lock, so the program's
 * threads wait only for the worker, and never for one another. */
#pragma once

#include "layer/loader/dispatch.h"

/* Does nothing if the `sampling` setting is off. */
void sampler_add(struct device *device, bool first_on_gpu);

/* Returns once the worker is no longer using the device. */
void sampler_remove(struct device *device);

/* The same for an instance, and any devices that the program leaves alive when it destroys it. */
void sampler_remove_instance(const struct instance *instance);

/* For the worker. Returns false if there is nothing to be had. */
bool sampler_read(struct recorder *recorder, struct gpu_sample *sample);

/* For a hook whose allocation has failed: as gpu_budget_of_type(), or zeros if sampling is off. */
struct trace_heap_sample sampler_read_budget(const struct device *device, uint32_t memory_type);

/* Keep the worker out of the driver: for good, or during a fork. */
void sampler_stop(void);
void sampler_pause(void);
void sampler_resume(void);
