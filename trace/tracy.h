/* What Tracy is shown of a ledger: the same pools and plots, in an exported file and live. */
#pragma once

#include "trace/ledger/ledger.h"

/* Tracy keeps times and sizes in 48 bits, with a sign. */
#define TRACY_LIMIT (UINT64_C(1) << 47)

/* The first ones are the heaps of enum trace_heap. */
enum tracy_pool_index {
    POOL_RESOURCES = TRACE_HEAP_COUNT,
    POOL_DRIVER,
    POOL_COUNT
};

/* X(name, the field of `sample` it shows, the bit that says it was read) */
#define TRACY_SAMPLE_PLOTS(X)                                     \
    X("Budget: local", budget_local, TRACE_SAMPLE_BUDGET)         \
    X("Budget: invisible", budget_invisible, TRACE_SAMPLE_BUDGET) \
    X("Budget: system", budget_system, TRACE_SAMPLE_BUDGET)       \
    X("Usage: local", usage_local, TRACE_SAMPLE_BUDGET)           \
    X("Usage: invisible", usage_invisible, TRACE_SAMPLE_BUDGET)   \
    X("Usage: system", usage_system, TRACE_SAMPLE_BUDGET)         \
    X("Resident in VRAM", resident_vram, TRACE_SAMPLE_RESIDENT)   \
    X("Resident in GTT", resident_gtt, TRACE_SAMPLE_RESIDENT)     \
    X("Evicted from VRAM", evicted_vram, TRACE_SAMPLE_EVICTED)

enum tracy_plot_index {
    PLOT_ALLOCATED,
    PLOT_BOUND,
#define X(name, field, bit) PLOT_##field,
    TRACY_SAMPLE_PLOTS(X)
#undef X
    PLOT_COUNT
};

#define TRACY_PLOT_OF_BYTES 1 /* The format of every plot. */

/* Of the pools, and then of the plots. */
extern const char *const tracy_names[POOL_COUNT + PLOT_COUNT];

/* POOL_COUNT for what is not shown. */
unsigned tracy_pool_of(const struct trace_object *object);
