/* The steady state: the end of the step whose used bytes are the median, with loading and shutting
 * down left out. A long run is sampled at even steps, so memory is bounded. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STEADY_SAMPLES 4096

struct steady_sample {
    uint64_t step, position;
    uint64_t allocated, used;
};

/* A zeroed one is empty. */
struct steady_samples {
    struct steady_sample *at; /* For the owner to free. */
    size_t count;
    unsigned shift; /* One step in 2^shift is sampled. */
};

/* `sample.step` counts from 0, and step 0 starts afresh. */
void steady_add(struct steady_samples *samples, struct steady_sample sample);

/* Returns false if there is no step. */
bool steady_find(const struct steady_samples *samples, struct steady_sample *steady);

/* The first step that is not left out as loading. */
uint64_t steady_start(const struct steady_samples *samples);
