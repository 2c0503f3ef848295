/* Lets the worker ask the driver for totals only while that is safe: while a device exists on the
 * GPU, and before the driver's own exit handlers have run. */
#pragma once

#include "layer/dispatch.h"

void sampler_add(struct device *device);

/* Returns once the worker is no longer using the device. */
void sampler_remove(struct device *device);

/* The same for devices that the program leaves alive when it destroys their instance. */
void sampler_remove_instance(const struct instance *instance);

/* Returns false if there is nothing to be had. */
bool sampler_read(struct recorder *recorder, struct trace_sample *sample);

void sampler_stop(void);

/* The worker must not be inside the driver at a fork. The child also forgets. */
void sampler_before_fork(void);
void sampler_after_fork(void);
void sampler_forget(void);
