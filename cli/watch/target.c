#include "cli/watch/target.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/model/never_freed.h"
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

struct target *target_open(const struct process_journal *journal,
                           const struct symbol_options *options, struct error *error)
{
    struct target *target = new_array(1, sizeof *target);
    target->consumer = (struct trace_consumer){.start = start_over, .after = follow};
    trends_open(&target->trends);
    target->consumers[0] = &target->consumer;
    target->consumers[1] = &target->trends.coverage.consumer;
    if (trace_follower_open(&target->follower, journal->path, target->consumers, error)) {
        chart_free(&target->chart);
        trends_close(&target->trends);
        free(target);
        return NULL;
    }
    target->journal = (struct process_journal){journal->pid, new_text("%s", journal->path)};
    target->capture.info = target->follower->info;
    target->symbols = symbols_open(&target->capture, options);
    target->names.by = GROUP_BY_NAME;
    target->sites.by = GROUP_BY_SITE;
    target->behind = true;
    return target;
}

void target_close(struct target *target)
{
    top_list_free(&target->names);
    top_list_free(&target->sites);
    state_free(&target->state);
    symbols_close(&target->symbols);
    trace_follower_close(&target->follower);
    chart_free(&target->chart);
    trends_close(&target->trends);
    free(target->journal.path);
    free(target);
}

void target_update(struct target *target, uint64_t deadline)
{
    struct trace_follower *follower = target->follower;
    struct error error;
    int result;
    do {
        result = trace_follower_poll(follower, EVENTS_AT_A_TIME, &error);
    } while (result > 0 && clock_ns(CLOCK_MONOTONIC) < deadline);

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

void target_rank(struct target *target, struct ranking ranking)
{
    const bool is_stale =
        !target->state || target->state->totals.now.position != target_totals(target)->now.position;
    if (is_stale) {
        state_free(&target->state);
        target->state = state_take(target->follower->ledger, target->symbols);
    }
    if (!target->state->resources.count)
        ranking.role = ROLE_ALLOCATION;
    if (!is_stale && target->has_baseline && target->ranking.role == ranking.role &&
        target->ranking.by_change == ranking.by_change)
        return;

    if (!target->has_baseline) {
        top_list_set_baseline(&target->names, target->state);
        top_list_set_baseline(&target->sites, target->state);
        target->baseline_time = target->chart.time;
        target->has_baseline = !target->behind;
    }
    target->ranking = ranking;
    top_list_find(&target->names, target->state, ranking);
    top_list_find(&target->sites, target->state, ranking);
}

struct growth target_growth(const struct target *target)
{
    return growth_with_never_freed(&target->trends, target->follower->ledger);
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
