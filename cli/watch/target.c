#include "cli/watch/target.h"

#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/system/clock.h"

#define EVENTS_AT_A_TIME 65536

static void start_over(void *self)
{
    struct target *target = self;
    chart_free(&target->chart);
    chart_start(&target->chart, target_totals(target));
}

static void follow(void *self, const struct trace_event *event)
{
    struct target *target = self;
    chart_add(&target->chart, target_totals(target));
}

/* The report gets the follower's ledger. History begins where following did. */
static void resume_report(struct target *target)
{
    const struct trace_follower *follower = target->follower;
    target->capture.info = follower->info;
    target->capture.extent = follower->extent;
    target->capture.extent.first_position = target->report.analysis.lifetimes.start;
    report_follow(&target->report, follower->ledger);
}

struct target *target_open(const struct process_journal *journal,
                           const struct symbol_options *options, struct error *error)
{
    struct target *target = new_array(1, sizeof *target);
    struct analysis *analysis = &target->report.analysis;
    target->consumer = (struct trace_consumer){
        .start = start_over, .after = follow, .events = ~TRACE_EVENT_BIT(ALLOCATE_SET)};
    target->journal = (struct process_journal){journal->pid, new_text("%s", journal->path)};
    target->behind = true;

    report_open(&target->report, target->journal.path, &target->capture,
                &(struct analysis_options){options});
    analysis_attach(analysis, &target->consumer);
    analysis_attach(analysis, NULL); /* Ends the list. */
    if (trace_follower_open(&target->follower, journal->path, analysis->consumers, error)) {
        target_close(target);
        return NULL;
    }
    resume_report(target);
    return target;
}

void target_close(struct target *target)
{
    live_tree_clear(&target->tree);
    report_follow(&target->report, NULL);
    trace_follower_close(&target->follower);
    report_close(&target->report);
    chart_free(&target->chart);
    free(target->journal.path);
    free(target);
}

void target_update(struct target *target, uint64_t deadline)
{
    struct trace_follower *follower = target->follower;
    struct error error;
    int result;
    report_follow(&target->report, NULL);
    do {
        result = trace_follower_poll(follower, EVENTS_AT_A_TIME, &error);
    } while (result > 0 && clock_ns(CLOCK_MONOTONIC) < deadline);

    resume_report(target);
    target->behind = result > 0;
    if (result < 0)
        target->error = error;
    if (target_is_over(target))
        trace_follower_stop(follower);
    chart_advance(&target->chart, target_totals(target)->now.time);
    if (result)
        return;
    /* A program that does nothing writes nothing, but its time passes. */
    const uint64_t now = clock_ns(CLOCK_MONOTONIC);
    const uint64_t start = follower->info.process.start_monotonic;
    chart_advance(&target->chart,
                  target_is_over(target) || now < start ? follower->extent.end_time : now - start);
}

void target_refresh_tree(struct target *target, struct tree_request request)
{
    if (!target->tree.baseline && !target->behind) {
        live_tree_set_baseline(&target->tree, &target->report.analysis);
        target->baseline_time = target->chart.time;
    }
    live_tree_refresh(&target->tree, &target->report.analysis, request);
}

const char *target_why_incomplete(const struct target *target)
{
    const uint32_t loss = target->follower->extent.loss;
    if (target->error.message[0])
        return target->error.message;
    return loss && !target->behind ? trace_loss_explanation(loss) : NULL;
}

bool target_is_over(const struct target *target)
{
    return target_why_incomplete(target) ||
           (!target->behind && target->follower->extent.ended != TRACE_ENDED_RUNNING);
}
