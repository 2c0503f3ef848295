/* What the formats of `vkrmv export` share. Each is a file or folder here, and a row below. */
#pragma once

#include <stdio.h>

#include "analysis/model/analysis.h"

enum {
    EXPORT_TEXT = 1 << 0,     /* May go to a terminal, and goes to stdout by default. */
    EXPORT_SEEKS = 1 << 1,    /* Cannot go to a pipe. */
    EXPORT_OWN_PATH = 1 << 2, /* Writes to `path` itself, and is given no stream. */
    EXPORT_MOMENT = 1 << 3,   /* Can show another moment than the end. */
};

/* X(identifier, name for --to, traits, what a folded capture lacks there or NULL) */
#define EXPORT_FORMATS(X)                                                                \
    X(ctf, "ctf", EXPORT_OWN_PATH, "the trace opens with what was live then")            \
    X(perf, "perf", EXPORT_SEEKS, "they are summed into one sample for each stack")      \
    X(tracy, "tracy", 0, "objects destroyed by then are left out")                       \
    X(pprof, "pprof", EXPORT_MOMENT, NULL)                                               \
    X(csv, "csv", EXPORT_TEXT | EXPORT_MOMENT, "objects destroyed by then are left out") \
    X(rmv, "rmv", EXPORT_OWN_PATH, "the timeline opens with what was live then")         \
    X(legacy, "rmv-legacy", EXPORT_OWN_PATH, "the timeline opens with what was live then")

struct export_job {
    struct analysis *analysis; /* It has been read. Its `error` says why a function returned -1. */
    struct trace_capture *capture;  /* Belongs to the analysis. */
    const struct trace_ledger *end; /* Its ledger: every stack, module and thread name. */
    const struct symbol_options *symbol_options;
    const struct moment *moment; /* NULL for the end. */
    const char *path;
    FILE *stream; /* Errors in writing to it are found afterwards. */

    struct placed_module {
        uint64_t shift; /* See export_address(). */
        bool repeat;    /* The same as an earlier one. */
    } * modules;        /* Parallel to end->modules. */
};

/* Each returns 0 or -1. */
#define X(identifier, name, traits, folded) int export_##identifier(struct export_job *job);
EXPORT_FORMATS(X)
#undef X

/* Fills in job->modules. */
void export_place_modules(struct export_job *job);

/* A frame's address at run time, unless another module was there before its own. Other tools take
 * an address to mean one thing, so such a module is moved to where no code can be. */
uint64_t export_address(const struct export_job *job, const struct symbol_frame *frame);

const struct symbol_stack *export_stack(struct export_job *job, uint32_t id);

/* The program's name stands in for a thread's that is not known. */
const char *export_thread_name(const struct export_job *job, uint32_t thread);

/* The heap of the memory that an object is or lies in. */
enum trace_heap export_heap(const struct trace_object *object);

/* "R8G8B8A8_SRGB" for an image, or NULL. */
const char *export_format_name(const struct trace_object *object);

/* Replays the whole history. Returns 0 or -1. */
int export_replay(struct export_job *job, struct trace_consumer *consumer);

typedef void export_visitor(void *data, const struct trace_object *object);

/* Visits the live and leaked objects, oldest first. */
void export_each(const struct trace_ledger *ledger, export_visitor *visit, void *data);

/* The same at a moment. Returns 0 or -1. */
int export_each_at(struct export_job *job, const struct moment *moment, export_visitor *visit,
                   void *data);
int export_each_at_peak(struct export_job *job, export_visitor *visit, void *data);

typedef void export_tally_visitor(void *data, uint32_t stack, uint32_t kind,
                                  struct trace_tally created);

/* Visits all that the ledger has seen created of the core kinds, by stack; 0 for the rest. */
void export_each_tally(const struct trace_ledger *ledger, export_tally_visitor *visit, void *data);
