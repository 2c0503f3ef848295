/* A capture as an .rmv file: the RMT stream that RMV reads, and private chunks that hold our info,
 * extent, three sections (source.h) and symbols without loss. */
#pragma once

#include <stdatomic.h>

#include "base/system/file.h"
#include "rmt/rmt.h"
#include "trace/ledger/ledger.h"
#include "trace/replay/capture.h"

#define TRACE_RDF_MAGIC "AMD_RDF " /* Also begins the files of AMD's other tools. */

/* RMV's memory and load time grow with both, so the RMT stream holds only the last so many events
 * and hours, and opens with whatever was live at that point. The private chunks hold everything.
 * Events of trace_event_is_plain() are neither in the stream nor counted. */
#define TRACE_RMT_MAX_EVENTS 5000000
#define TRACE_RMT_MAX_HOURS 12

/* The program waits while the layer converts. So there the stream has only so many events for each
 * second of the run, which take about a hundredth of a second to write. The command has no such
 * limit. */
#define TRACE_RMT_EVENTS_PER_SECOND 200000

/* Zeros are good defaults. */
struct trace_rmv_options {
    bool legacy; /* The container of RMV before 1.6. */
    /* Names an unnamed resource in RMV after its creation stack. The result, which may be NULL, is
     * used before the next call. Without it the name is the innermost frame as module+offset. */
    const char *(*site_name)(void *data, const struct trace_call_stack *stack);
    void *data; /* For that and the next. */
    /* Gives symbols to store in place of the capture's, which the writer frees. */
    void *(*make_symbols)(void *data, const struct trace_ledger *end, size_t *size);
    /* Polled often. Once it is true the write fails with error->code ECANCELED. */
    const atomic_bool *cancel;
    /* Lets a large capture be decoded and compressed on up to three more threads, if they can be
     * had. They inherit the caller's signal mask. */
    bool parallel;
    bool in_layer; /* See TRACE_RMT_EVENTS_PER_SECOND. */
};

struct trace_rmv_result {
    struct rmt_writer_stats rmt; /* What RMT could not hold. The private chunks have it all. */
};

/* Writes the capture to an empty file. `options` and `result` may be NULL. Returns 0, or -1 with
 * `error` set. Runs inside the layer. Beyond the ledger it needs a few MiB, up to 20 more
 * with `parallel`, and a few bytes for each live allocation. */
int trace_rmv_write(struct trace_capture *capture, struct file *file,
                    const struct trace_rmv_options *options, struct trace_rmv_result *result,
                    struct error *error);

/* For trace_capture_open(). Takes over `file`, also on failure. Damage among the events is found by
 * the replay. Our own files open at once; another producer's is read through once. */
int trace_rmv_open(struct trace_capture **out, struct file *file, struct error *error);
