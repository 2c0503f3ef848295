/* Writing an .rmv file: one replay makes its RMT stream, while the packer copies the events. */
#include <stdlib.h>

#include "base/containers/arithmetic.h"
#include "base/system/clock.h"
#include "trace/rmv/convert.h"
#include "trace/rmv/describe.h"
#include "trace/rmv/packer.h"

#define EVENTS_BETWEEN_POLLS 1024

struct write_job {
    struct trace_capture *capture;
    struct trace_packer *packer; /* NULL for another producer's capture: it stays one. */
    struct trace_converter converter;
    uint64_t short_timeline; /* As in a capture. */
    struct error *error;
};

/* Checks for failure and cancellation, and writes any chunk that is ready. */
static int poll_job(struct write_job *job)
{
    if (trace_rmv_check_write(job->error, job->converter.error) ||
        trace_rmv_check_cancel(job->converter.options, job->error))
        return -1;
    return job->packer ? trace_packer_poll(job->packer, job->error) : 0;
}

/* Takes at most so many steps. Returns as trace_replay_steps() does. */
static int advance(struct write_job *job, uint64_t most)
{
    if (poll_job(job))
        return -1;
    return trace_replay_steps(job->converter.replay, smaller(most, EVENTS_BETWEEN_POLLS),
                              job->error);
}

static uint64_t most_events(const struct write_job *job)
{
    const uint64_t seconds = job->capture->extent.end_time / NS_PER_SECOND + 1;
    return job->converter.options->in_layer
               ? smaller(seconds * TRACE_RMT_EVENTS_PER_SECOND, TRACE_RMT_MAX_EVENTS)
               : TRACE_RMT_MAX_EVENTS;
}

/* Replays what comes before the RMT stream, and gives the time at which that starts. */
static int skip_to_window(struct write_job *job, uint64_t *time)
{
    const struct trace_extent *extent = &job->capture->extent;
    const struct trace_totals *totals = &job->converter.replay->ledger->totals;
    const struct trace_place *now = &totals->now;
    const uint64_t shown = excess_over(extent->end_position, job->capture->plain_hint);
    const uint64_t room = most_events(job);
    const uint64_t surplus = excess_over(shown, room);
    const struct trace_event *next;
    int result = 1;

    if (room < TRACE_RMT_MAX_EVENTS && now->position - totals->plain_events < surplus)
        job->short_timeline = room;
    *time = excess_over(extent->end_time, TRACE_RMT_MAX_HOURS * 3600 * NS_PER_SECOND);
    while (result > 0 && now->position - totals->plain_events < surplus)
        result = advance(job, surplus - (now->position - totals->plain_events));
    while (result > 0 &&
           (result = trace_replay_peek(job->converter.replay, &next, job->error)) > 0 &&
           next->time < *time)
        result = advance(job, 1);
    if (now->position && now->time > *time)
        *time = now->time;
    return result < 0 ? -1 : 0;
}

static int convert(struct write_job *job)
{
    uint64_t start;
    int result;

    if (job->converter.options->parallel)
        trace_replay_read_ahead(job->converter.replay, TRACE_LEAD_LONG);
    if (skip_to_window(job, &start) || trace_converter_start(&job->converter, start, job->error))
        return -1;
    while ((result = advance(job, UINT64_MAX)) > 0)
        continue;
    if (result)
        return -1;
    trace_converter_end(&job->converter, job->capture->extent.end_time);
    return poll_job(job);
}

static int open_writer(struct write_job *job, struct file *file)
{
    const struct trace_info *info = &job->capture->info;
    struct rmt_io io = trace_rmv_io(file);
    struct rmt_writer_options options = {
        .container = job->converter.options->legacy ? RMT_CONTAINER_LEGACY : RMT_CONTAINER_RDF,
        .parallel = job->converter.options->parallel,
        .process_id = info->process.pid,
        .date = (int64_t)(info->process.start_realtime / NS_PER_SECOND),
    };

    trace_info_to_rmt(info, &options.system);
    return trace_rmv_check_write(job->error,
                                 rmt_writer_open(&job->converter.writer, &io, &options));
}

static int run(struct write_job *job, struct file *file)
{
    struct trace_converter *converter = &job->converter;

    if (open_writer(job, file) ||
        (!converter->foreign && trace_packer_open(&job->packer, job->capture, converter->options,
                                                  converter->writer, job->error)) ||
        trace_replay_open(&converter->replay, job->capture, job->error) || convert(job) ||
        (job->packer && trace_packer_finish(job->packer, converter->replay->ledger,
                                            job->short_timeline, job->error)))
        return -1;

    return trace_rmv_check_write(job->error, rmt_writer_finish(converter->writer));
}

int trace_rmv_write(struct trace_capture *capture, struct file *file,
                    const struct trace_rmv_options *options, struct trace_rmv_result *result,
                    struct error *error)
{
    static const struct trace_rmv_options defaults;
    struct write_job *job = calloc(1, sizeof *job);

    if (!job)
        return error_set_memory(error);
    job->capture = capture;
    job->error = error;
    job->converter.options = options ? options : &defaults;
    job->converter.foreign = capture->origin == TRACE_FROM_FOREIGN_RMV;

    int status = run(job, file);
    if (!status && result)
        result->rmt = rmt_writer_get_stats(job->converter.writer);
    trace_packer_close(&job->packer);
    trace_replay_close(&job->converter.replay);
    rmt_writer_close(&job->converter.writer);
    trace_converter_free(&job->converter);
    free(job);
    return status;
}
