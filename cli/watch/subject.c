#include "cli/watch/subject.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/model/never_freed.h"
#include "base/program/memory.h"
#include "base/system/clock.h"

#define EVENTS_AT_A_TIME 65536

static void start_over(void *self)
{
    struct subject *subject = self;
    trend_start(&subject->trend, subject_totals(subject));
    memset(&subject->growth, 0, sizeof subject->growth);
}

static void follow(void *self, const struct trace_event *event)
{
    struct subject *subject = self;
    trend_add(&subject->trend, subject_totals(subject));
    growth_track(&subject->growth, event, subject_totals(subject));
}

struct subject *subject_open(const struct process_journal *journal,
                             const struct symbol_options *options, struct error *error)
{
    struct subject *subject = new_array(1, sizeof *subject);
    subject->consumer = (struct trace_consumer){.start = start_over, .after = follow};
    if (trace_follower_open(&subject->follower, journal->path, &subject->consumer, error)) {
        free(subject);
        return NULL;
    }
    subject->journal = (struct process_journal){journal->pid, new_text("%s", journal->path)};
    subject->capture.info = subject->follower->info;
    subject->symbols = symbols_open(&subject->capture, options);
    subject->behind = true;
    return subject;
}

void subject_close(struct subject *subject)
{
    leaders_free(&subject->names);
    leaders_free(&subject->sites);
    state_free(&subject->state);
    symbols_close(&subject->symbols);
    trace_follower_close(&subject->follower);
    free(subject->journal.path);
    free(subject);
}

void subject_update(struct subject *subject, uint64_t deadline)
{
    struct trace_follower *follower = subject->follower;
    if (subject_is_over(subject))
        return;
    struct error error;
    int result;
    do {
        result = trace_follower_poll(follower, EVENTS_AT_A_TIME, &error);
    } while (result > 0 && clock_ns(CLOCK_MONOTONIC) < deadline);

    subject->behind = result > 0;
    if (result < 0)
        subject->error = error;
    trend_advance(&subject->trend, subject_totals(subject)->now.time);
    if (result)
        return;
    /* A program that does nothing writes nothing, but its time passes. */
    const uint64_t now = clock_ns(CLOCK_MONOTONIC);
    const uint64_t start = follower->info.process.start_monotonic;
    trend_advance(&subject->trend, subject_is_over(subject) || now < start
                                       ? follower->extent.end_time
                                       : now - start);
}

void subject_rank(struct subject *subject, struct ranking ranking)
{
    const bool is_stale = !subject->state || subject->state->totals.now.position !=
                                                 subject_totals(subject)->now.position;
    if (is_stale) {
        state_free(&subject->state);
        subject->state = state_take(subject->follower->ledger, subject->symbols);
    }
    if (!subject->state->resources.count)
        ranking.role = ROLE_ALLOCATION;
    if (!is_stale && subject->has_baseline && subject->ranking.role == ranking.role &&
        subject->ranking.by_change == ranking.by_change)
        return;

    if (!subject->has_baseline) {
        leaders_set_baseline(&subject->names, subject->state, GROUP_BY_NAME);
        leaders_set_baseline(&subject->sites, subject->state, GROUP_BY_SITE);
        subject->baseline_time = subject->trend.time;
        subject->has_baseline = !subject->behind;
    }
    subject->ranking = ranking;
    leaders_find(&subject->names, subject->state, GROUP_BY_NAME, ranking);
    leaders_find(&subject->sites, subject->state, GROUP_BY_SITE, ranking);
}

struct growth subject_growth(const struct subject *subject)
{
    struct growth growth = growth_estimate(&subject->growth);
    never_freed_add_growth(&growth, subject->follower->ledger);
    return growth;
}

const char *subject_trouble(const struct subject *subject)
{
    const uint32_t loss = subject->follower->extent.loss;
    if (subject->error.message[0])
        return subject->error.message;
    return loss && !subject->behind ? trace_loss_explanation(loss) : NULL;
}

bool subject_is_over(const struct subject *subject)
{
    return subject_trouble(subject) ||
           (!subject->behind && subject->follower->extent.ended != TRACE_ENDED_RUNNING);
}
