/* Everything that is known about one capture: the model that each view renders. It takes one
 * replay for the run as a whole, and at most one more for all the moments of interest. */
#pragma once

#include "cli/analysis/changes.h"
#include "cli/analysis/groups.h"
#include "cli/analysis/growth.h"
#include "cli/analysis/moment.h"
#include "cli/util/input.h"

/* An object is short-lived if at most this many frames end while it lives; or, before the first
 * frame, if at most this many submits are made, and within CHURN_TIME nanoseconds. */
#define CHURN_STEPS 3
#define CHURN_TIME 1000000000

/* Short-lived allocations, buffers or images from one creation stack. */
struct churn_site {
    const struct symbol_stack *stack;
    enum trace_kind kind;
    struct trace_tally tally;
};

/* Covers the history that has not been folded. */
struct churn {
    struct trace_tally kinds[TRACE_KIND_IMAGE + 1];
    struct churn_site *sites; /* Most objects first. */
    size_t site_count;
};

/* What VK_EXT_memory_budget said of a heap. */
struct heap_budget {
    uint64_t samples, samples_over; /* The second: those with more usage than budget. */
    uint64_t lowest;
};

struct analysis {
    const struct input *input; /* Borrowed. */
    struct trace_capture *capture;
    struct symbols *symbols;

    struct trace_ledger *ledger; /* At the end: totals, snapshots and failed allocations. */
    struct state *end;           /* What leaked, and what is still live. */
    struct trace_place start;    /* Of the history: zero unless some of it has been folded. */
    struct growth growth;
    struct churn churn;
    struct heap_budget budgets[TRACE_HEAP_NONE];

    /* The rest is filled in by analysis_explain(). */
    struct moment moment;
    struct state *at;         /* At `moment`. May be the same as `end`. */
    struct state *at_failure; /* At the first failed allocation that is not folded, or NULL. */
    const struct trace_failed_allocation *failure; /* That one. */
    struct changes growing; /* From growth.from to growth.to. Empty if nothing grows. */

    char **notes; /* Sentences on what the capture lacks, and on what is assumed. */
    size_t note_count;
    size_t warning_count; /* So many of the first notes bear on how far to trust the figures. */

    struct trace_error error; /* Why a function below returned false. */
    /* Private. */
    struct state **states;
    size_t state_count;
    struct origins origins[2];
};

/* Zeros are good defaults. */
struct analysis_options {
    const struct symbol_options *symbols;
    /* Follows the replay in place of the search for churn, and owns each object's `user`. The
     * analysis has its `symbols` and `ledger` by the first call. */
    trace_observer *observer;
    void *observer_data;
};

/* The first replay. Shows progress if stderr is a terminal and the work is long. `options` may be
 * NULL. Returns false after saying why. Either way, analysis_close() must follow. */
bool analysis_open(struct analysis *analysis, const struct input *input,
                   const struct analysis_options *options);

/* The second replay, made once, for `moment` as --at spells it (NULL is the peak), for what grows
 * and for the first failed allocation. Returns false after saying why. */
bool analysis_explain(struct analysis *analysis, const char *moment);

/* A moment, and where to put its state. That belongs to the analysis. */
struct stop {
    struct moment moment;
    struct state **state;
    struct origins *origins; /* If not NULL, only these are taken. */
};

/* In place of analysis_explain(): the same for the moment alone... */
bool analysis_look_at(struct analysis *analysis, const char *moment);

/* ...or for these stops, and if `find_growing` for what grows. */
bool analysis_revisit(struct analysis *analysis, const struct stop *stops, size_t count,
                      bool find_growing);

/* Accepts a zeroed analysis. */
void analysis_close(struct analysis *analysis);

static inline const struct trace_totals *analysis_totals(const struct analysis *analysis)
{
    return &analysis->ledger->totals;
}

static inline bool analysis_is_complete(const struct analysis *analysis)
{
    return analysis->capture->extent.loss == TRACE_LOSS_NONE;
}

static inline bool analysis_is_folded(const struct analysis *analysis)
{
    return analysis->capture->extent.first_position != 0;
}

static inline bool analysis_is_foreign(const struct analysis *analysis)
{
    return analysis->capture->origin == TRACE_FROM_FOREIGN_RMV;
}

static inline bool analysis_has_stacks(const struct analysis *analysis)
{
    return analysis->ledger->stack_count != 0;
}

static inline uint64_t analysis_heap_size(const struct analysis *analysis, enum trace_heap heap)
{
    return heap < TRACE_HEAP_NONE ? analysis->capture->info.gpu.heap_size[heap] : 0;
}

static inline uint64_t analysis_duration(const struct analysis *analysis)
{
    return capture_duration(analysis->capture, analysis->ledger);
}

static inline const struct symbol_stack *
analysis_failure_stack(const struct analysis *analysis,
                       const struct trace_failed_allocation *failure)
{
    return symbols_stack(analysis->symbols,
                         trace_ledger_stack(analysis->ledger, failure->request.stack));
}

static inline uint64_t sample_usage(const struct trace_sample *sample, enum trace_heap heap)
{
    return (uint64_t[]){sample->usage_local, sample->usage_invisible, sample->usage_system}[heap];
}

/* Buffers or images that never had memory in the whole run. */
struct trace_tally analysis_never_bound(const struct analysis *analysis, enum trace_kind kind);

/* Whether addresses are the driver's rather than invented. */
bool analysis_has_real_addresses(const struct analysis *analysis);

/* Leaked or live bytes at the end as limits count them: allocations, plus the buffers and images
 * whose memory is not itself counted. */
uint64_t analysis_leaked_bytes(const struct analysis *analysis);
uint64_t analysis_live_bytes(const struct analysis *analysis);

/* "the peak", "the end of frame 12", "snapshot \"menu\"". For the caller to free. */
char *analysis_moment_title(const struct analysis *analysis);

/* A static name such as "VK_ERROR_OUT_OF_DEVICE_MEMORY". */
const char *failure_result_name(int32_t result);
