/* Reads one capture for whoever wants to know something of it. The first replay goes through the
 * whole run, and fills the table of lifetimes. That has the peak and the end. For any other moment,
 * a second replay goes there, from a bookmark that the first has left. */
#pragma once

#include <vulkan/vulkan_core.h>

#include "analysis/model/accumulation.h"
#include "analysis/model/describe.h"
#include "analysis/model/moment.h"
#include "analysis/model/state.h"
#include "analysis/model/trends.h"

/* Zeros are good defaults. */
struct analysis_options {
    const struct symbol_options *symbols;
    /* Hears now and then how far a long replay has come; `total` is 0 if it is not
     * known. When the replay ends, `verb` is NULL. */
    void (*progress)(const char *verb, uint64_t done, uint64_t total);
    const char *name; /* What views call the capture. The default is trace_info_name(). */

    /* Called with `owner` once the analysis no longer needs the capture. */
    void (*release)(void *owner);
    void *owner;
};

/* The ledger is valid only during the call. */
typedef void ledger_visitor(void *data, const struct trace_ledger *ledger);

struct analysis {
    const char *path; /* Borrowed, as is the capture. */
    struct trace_capture *capture;
    struct symbols *symbols;
    const char *name;   /* Borrowed: see the options. May be empty. */
    struct error error; /* Why a function below returned -1. Once set, reading fails. */

    /* From analysis_read(). */
    struct trace_ledger *ledger; /* At the end: totals, snapshots and failed allocations. */
    struct trace_place start;    /* Of the history: zero unless some of it has been folded. */
    char **notes;                /* Sentences on what the capture lacks, and on what is assumed. */
    size_t note_count;
    size_t warning_count; /* So many of the first notes bear on how far to trust the figures. */

    /* The model, if analysis_follow_model() was called before that. */
    struct trends *trends;
    struct lifetimes lifetimes;

    struct moment moment; /* From analysis_look_at(). */
    struct state *at;     /* What is live there, after the next replay. */

    /* The consumers that are to follow the next replay. */
    struct trace_consumer **consumers;
    size_t consumer_count;

    /* Private. */
    struct analysis_options options;
    struct stop *stops;
    struct state **states;
    struct state *peak, *end, *leaks;
    struct trace_bookmark *bookmarks; /* In order. */
    size_t stop_count, state_count, bookmark_count;
    struct life_sums *ended;
    struct accumulation *accumulation;
};

/* Reads nothing yet. `options` may be NULL. */
void analysis_open(struct analysis *analysis, const char *path, struct trace_capture *capture,
                   const struct analysis_options *options);

/* The consumer will follow the next replay, from the start of the history to its end. */
void analysis_attach(struct analysis *analysis, struct trace_consumer *consumer);

/* Has the first replay fill in `trends` and `lifetimes`. The analysis must then not move. */
void analysis_follow_model(struct analysis *analysis);

/* The first replay. Returns 0 or -1. */
int analysis_read(struct analysis *analysis);

/* What is live at the peak, what is live at the end, and what has leaked. They need no replay, and
 * belong to the analysis. */
struct state *analysis_peak(struct analysis *analysis);
struct state *analysis_end(struct analysis *analysis);
struct state *analysis_leaks(struct analysis *analysis);

/* The same for lifetimes_sum_ended(), and for what accumulates. */
const struct life_sums *analysis_ended(struct analysis *analysis);
const struct accumulation *analysis_accumulation(struct analysis *analysis);

/* For a follower of a journal, whose model is about to change. */
void analysis_forget_states(struct analysis *analysis);

/* Each asks the next replay to stop at a moment: to call the visitor, or to set `*state` to one
 * that belongs to the analysis. */
void analysis_visit(struct analysis *analysis, struct moment moment, ledger_visitor *visit,
                    void *data);
void analysis_want_state(struct analysis *analysis, struct moment moment, struct state **state);

/* The steady state, with the number of its frame or submit in the whole run. Returns false if there
 * is none, or the model was not followed. */
bool analysis_steady(const struct analysis *analysis, struct steady_sample *steady);

/* Sets `moment` from the text of --at, where NULL is the peak. Returns 0 or -1. */
int analysis_find_moment(struct analysis *analysis, const char *text);

/* The same, and asks for `at`. */
int analysis_look_at(struct analysis *analysis, const char *text);

/* Replays as much as the consumers and stops since the last replay need, which may be nothing.
 * `verb` is for the progress line. Returns 0 or -1. */
int analysis_replay(struct analysis *analysis, const char *verb);

/* Accepts a zeroed analysis. */
void analysis_close(struct analysis *analysis);

/* For replays.c. The state then belongs to the analysis. */
struct state *analysis_keep_state(struct analysis *analysis, struct state *state);
void analysis_write_notes(struct analysis *analysis);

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

/* False for captures that lack views, samplers, fences and the like. */
static inline bool analysis_has_all_objects(const struct analysis *analysis)
{
    return analysis->capture->info.process.all_objects;
}

/* Frames, or submits if nothing presents. */
static inline const struct clock *analysis_clock(const struct analysis *analysis)
{
    return analysis_totals(analysis)->now.frame ? &analysis->trends->frames
                                                : &analysis->trends->submits;
}

static inline bool analysis_has_stacks(const struct analysis *analysis)
{
    return analysis->ledger->stack_count != 0;
}

/* An APU's VRAM is a small part of RAM, and what does not fit there is meant to go to the rest. */
static inline bool analysis_is_of_apu(const struct analysis *analysis)
{
    return analysis->capture->info.gpu.device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

static inline uint64_t analysis_heap_size(const struct analysis *analysis, enum trace_heap heap)
{
    return heap < TRACE_HEAP_NONE ? analysis->capture->info.gpu.heap_size[heap] : 0;
}

static inline uint64_t analysis_duration(const struct analysis *analysis)
{
    return capture_duration(analysis->capture, analysis->ledger);
}

static inline const struct symbol_stack *analysis_failure_stack(const struct analysis *analysis,
                                                                const struct trace_failure *failure)
{
    return symbols_stack(analysis->symbols, trace_ledger_stack(analysis->ledger, failure->stack));
}
