#include "analysis/model/trends.h"

#include <string.h>

#define LONG_PAUSE 100 /* Submits between two frames. */

/* A level lasts if it holds for a tenth of the steps, within these bounds. */
#define LASTING_LEAST RISE_MIN_STEPS
#define LASTING_MOST 600

static inline uint64_t value_of(const struct trends *trends, size_t quantity)
{
    const struct trace_totals *totals = &trends->coverage.consumer.ledger->totals;
    const uint64_t allocated = totals->live[TRACE_KIND_ALLOCATION].bytes;
    switch (quantity) {
    case QUANTITY_ALLOCATED:
        return allocated;
    case QUANTITY_USED:
        return trends->coverage.used;
    case QUANTITY_SLACK:
        return allocated - trends->coverage.used - trends->coverage.opaque;
    case QUANTITY_SLACK_OR_OPAQUE:
        return allocated - trends->coverage.used;
    default:
        return totals->live[quantity - QUANTITY_OBJECTS].count;
    }
}

#define BYTES ((UINT64_C(1) << QUANTITY_OBJECTS) - 1)
#define ALL_QUANTITIES (UINT64_MAX >> (64 - QUANTITY_COUNT))

/* Takes the lowest quantity out of a set. */
static inline size_t take_from(uint64_t *set)
{
    const size_t quantity = (size_t)__builtin_ctzll(*set);
    *set &= *set - 1;
    return quantity;
}

/* Catching up changes nothing that a reader can see, so it counts as reading. */
static const struct series *series_of(const struct clock *clock, size_t quantity)
{
    struct clock *own = (struct clock *)clock;
    series_hold_through(&own->of[quantity], &clock->ticks);
    own->begun |= UINT64_C(1) << quantity;
    return &clock->of[quantity];
}

static void restart_overruns(struct trends *trends)
{
    for (uint64_t left = trends->unsettled; left;) {
        const size_t quantity = take_from(&left);
        const uint64_t value = value_of(trends, quantity);
        struct overrun *overrun = &trends->overruns[quantity];
        *overrun = (struct overrun){overrun->highest > value ? overrun->highest : value, value};
        if (overrun->usual == value)
            trends->unsettled &= ~(UINT64_C(1) << quantity);
    }
}

/* `counts` is false for a tick that cannot yet measure anything. */
static void tick(struct trends *trends, struct clock *clock, bool counts)
{
    const uint64_t position = trends->coverage.consumer.ledger->totals.now.position;
    trends->frames.stirred |= trends->stirred;
    trends->submits.stirred |= trends->stirred;
    trends->unsettled |= trends->stirred;
    trends->stirred = BYTES;

    while (clock->stirred) {
        const size_t quantity = take_from(&clock->stirred);
        const struct point point = {value_of(trends, quantity), clock->steps, position};
        struct series *series = &clock->of[quantity];
        if (!clock->steps)
            series->last.bytes = point.bytes;
        if (point.bytes != series->last.bytes) {
            series_of(clock, quantity);
            series_add(series, point);
        }
    }
    series_add(&clock->ticks, (struct point){0, clock->steps++, position});
    if (counts)
        restart_overruns(trends);
}

/* Each series keeps its last value. */
static void rewind_clock(struct clock *clock)
{
    while (clock->begun) {
        struct series *series = &clock->of[take_from(&clock->begun)];
        series->count = series->shift = 0;
    }
    clock->ticks.count = clock->ticks.shift = clock->steps = 0;
}

static uint64_t gain_of(const struct rise *rise)
{
    return rise->to.bytes - rise->from.bytes;
}

/* Keeps the largest rise during a pause in the frames that a later frame finds undone. */
static void follow_pauses(struct trends *trends)
{
    struct rise *pause = &trends->pause;
    if (trends->submits.steps >= LONG_PAUSE && trends->frames.steps) {
        const struct series *series = series_of(&trends->submits, QUANTITY_ALLOCATED);
        const uint64_t rate = rise_find(series).rate;
        if (rate)
            *pause = (struct rise){rate, series->at[0].low, series->last};
    }
    if (pause->rate &&
        value_of(trends, QUANTITY_ALLOCATED) <= pause->from.bytes / 2 + pause->to.bytes / 2 &&
        pause->to.bytes > pause->from.bytes && gain_of(pause) > gain_of(&trends->undone_pause))
        trends->undone_pause = *pause;
}

static void follow_swapchains(struct trends *trends, uint64_t swapchain)
{
    size_t gap = 0;
    while (gap + 1 < TRENDS_RECENT_PRESENTS && trends->presented[gap] != swapchain)
        gap++;
    trends->gaps[gap] += trends->presented[gap] == swapchain;
    memmove(trends->presented + 1, trends->presented, gap * sizeof swapchain);
    trends->presented[0] = swapchain;
}

static void follow_overrun(struct trends *trends, size_t quantity)
{
    struct overrun *overrun = &trends->overruns[quantity];
    const uint64_t value = value_of(trends, quantity);
    if (value > overrun->highest) {
        overrun->highest = value;
        overrun->rises += value > overrun->usual;
    }
}

static void follow(void *self, const struct trace_event *event)
{
    struct trends *trends = self;
    if (event->type == TRACE_EVENT_FRAME) {
        follow_pauses(trends);
        if (event->as.frame.swapchain)
            follow_swapchains(trends, event->as.frame.swapchain);
        rewind_clock(&trends->submits);
        tick(trends, &trends->frames, true);
    } else {
        tick(trends, &trends->submits, trends->submits.steps + 1 >= RISE_MIN_STEPS);
    }
}

static void follow_change(void *self, enum trace_change change, const struct trace_object *object)
{
    const uint32_t kind = object->as.created.kind;
    ((struct trends *)self)->stirred |= UINT64_C(1) << (QUANTITY_OBJECTS + kind);
    if (change != TRACE_CHANGE_CREATED)
        coverage_follow(self, change, object);
    if (change == TRACE_CHANGE_BOUND)
        follow_overrun(self, QUANTITY_USED);
    if (change == TRACE_CHANGE_CREATED && kind == TRACE_KIND_ALLOCATION)
        follow_overrun(self, QUANTITY_ALLOCATED);
    if (change == TRACE_CHANGE_CREATED || change == TRACE_CHANGE_UPDATED)
        follow_overrun(self, QUANTITY_OBJECTS + kind);
}

/* A follower starts again when folding overtakes it. */
static void start(void *self)
{
    struct trends *trends = self;
    coverage_start(self);
    trends->stirred = ALL_QUANTITIES;
    rewind_clock(&trends->frames);
    rewind_clock(&trends->submits);
}

void trends_open(struct trends *trends)
{
    *trends = (struct trends){coverage_make(NULL, SURELY), {"frame"}, {"submit"}, .stirred = BYTES};
    struct trace_consumer *consumer = &trends->coverage.consumer;
    consumer->change = follow_change;
    consumer->changes =
        ~(TRACE_CHANGE_BIT(NAMED) | TRACE_CHANGE_BIT(MAPPED) | TRACE_CHANGE_BIT(USE));
    consumer->start = start;
    consumer->after = follow;
    consumer->events = TRACE_EVENT_BIT(FRAME) | TRACE_EVENT_BIT(SUBMIT);
}

void trends_close(struct trends *trends)
{
    for (size_t quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        series_free(&trends->frames.of[quantity]);
        series_free(&trends->submits.of[quantity]);
    }
    series_free(&trends->frames.ticks);
    series_free(&trends->submits.ticks);
    coverage_free(&trends->coverage);
}

static struct growth growth_on(const struct trends *trends, const struct clock *clock, size_t first,
                               size_t count)
{
    struct growth growth = {clock->steps >= RISE_MIN_STEPS, clock,
                            clock == &trends->submits && trends->frames.steps};
    for (size_t i = 0; i < count; i++) {
        const struct overrun *overrun = &trends->overruns[first + i];
        growth.rises[i] = rise_find(series_of(clock, first + i));
        if (growth.rises[i].rate > growth.rate)
            growth.rate = growth.rises[i].rate;
        if (overrun->rises >= RISE_MIN_STEPS && overrun->highest - overrun->usual > growth.overrun)
            growth.overrun = overrun->highest - overrun->usual;
    }
    return growth;
}

/* Frames are the clock, unless there are too few or the rise by later submits is steeper. */
static struct growth growth_of(const struct trends *trends, size_t first, size_t count)
{
    const struct growth frames = growth_on(trends, &trends->frames, first, count);
    const struct growth submits = growth_on(trends, &trends->submits, first, count);
    return !trends->frames.steps || (!frames.known && submits.known) || submits.rate > frames.rate
               ? submits
               : frames;
}

struct growth trends_growth(const struct trends *trends)
{
    return growth_of(trends, QUANTITY_ALLOCATED, 2);
}

struct growth trends_object_growth(const struct trends *trends, enum trace_kind kind)
{
    return growth_of(trends, QUANTITY_OBJECTS + kind, trace_kind_is_own(kind));
}

struct rise trends_undone_rise(const struct trends *trends, const char **unit)
{
    const struct clock *clock = trends_growth(trends).clock;
    struct rise largest = trends->undone_pause;
    *unit = trends->submits.unit;
    for (size_t quantity = QUANTITY_ALLOCATED; quantity <= QUANTITY_USED; quantity++) {
        const struct rise rise = rise_find_undone(series_of(clock, quantity));
        if (rise.rate && gain_of(&rise) > gain_of(&largest)) {
            largest = rise;
            *unit = clock->unit;
        }
    }
    return largest;
}

struct plateau trends_plateau(const struct trends *trends, enum quantity quantity,
                              const struct clock **clock)
{
    const struct clock *const clocks[] = {&trends->frames, &trends->submits};
    struct plateau best = {0};
    *clock = NULL;
    for (size_t i = 0; i < 2; i++) {
        const uint64_t total = clocks[i]->steps, tenth = total / 10;
        const uint64_t lasting = tenth < LASTING_LEAST  ? LASTING_LEAST
                                 : tenth > LASTING_MOST ? LASTING_MOST
                                                        : tenth;
        const struct plateau plateau = plateau_find(series_of(clocks[i], quantity), lasting, total);
        if (plateau.steps && (!*clock || plateau.lowest.bytes > best.lowest.bytes)) {
            best = plateau;
            *clock = clocks[i];
        }
    }
    return best;
}

unsigned trends_swapchains(const struct trends *trends)
{
    size_t usual = 0;
    for (size_t gap = 1; gap < TRENDS_RECENT_PRESENTS; gap++)
        usual = trends->gaps[gap] > trends->gaps[usual] ? gap : usual;
    return trends->gaps[usual] ? usual + 1 : 0;
}
