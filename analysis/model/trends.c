#include "analysis/model/trends.h"

#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define LONG_PAUSE 100 /* Submits between two frames. */
#define MOST_LONG_STEPS 600

static const struct trace_totals *totals_of(const struct trends *trends)
{
    return &trends->coverage.consumer.ledger->totals;
}

static uint64_t value_of(const struct trends *trends, size_t quantity)
{
    const uint64_t allocated = totals_of(trends)->live[TRACE_KIND_ALLOCATION].bytes;
    switch (quantity) {
    case QUANTITY_ALLOCATED:
        return allocated;
    case QUANTITY_USED:
        return trends->coverage.used;
    case QUANTITY_SLACK:
        return coverage_unused(&trends->coverage) - trends->coverage.opaque;
    case QUANTITY_SLACK_OR_OPAQUE:
        return coverage_unused(&trends->coverage);
    default:
        return totals_of(trends)->live[quantity - QUANTITY_OBJECTS].count;
    }
}

/* The quantity has been 0 at every step so far. */
static void begin_following(struct trends *trends, size_t quantity)
{
    struct clock *const clocks[] = {&trends->frames, &trends->submits};
    trends->is_followed[quantity] = true;
    trends->followed[trends->followed_count++] = (uint8_t)quantity;
    for (size_t i = 0; i < 2; i++) {
        if (!clocks[i]->steps)
            continue;
        const uint64_t position = clocks[i]->of[QUANTITY_ALLOCATED].last.position;
        clocks[i]->of[quantity].last = (struct point){0, 0, position};
        series_hold(&clocks[i]->of[quantity], clocks[i]->steps - 1);
    }
}

/* `measures` is false for the first few submits, which are too few to show a rate. */
static void end_step(struct trends *trends, struct clock *clock, bool measures)
{
    const uint64_t position = totals_of(trends)->now.position;
    for (size_t i = 0; i < trends->followed_count; i++) {
        const size_t quantity = trends->followed[i];
        const uint64_t value = value_of(trends, quantity);
        struct late_rise *late = &trends->late_rises[quantity];
        series_add(&clock->of[quantity], (struct point){value, clock->steps, position});
        if (measures)
            *late = (struct late_rise){late->highest > value ? late->highest : value, value};
    }
    clock->steps++;
}

static void rewind_clock(struct trends *trends, struct clock *clock)
{
    for (size_t i = 0; clock->steps && i < trends->followed_count; i++) {
        struct series *series = &clock->of[trends->followed[i]];
        series->count = series->shift = 0;
    }
    clock->steps = 0;
}

static uint64_t gain_of(const struct rise *rise)
{
    return rise->to.value - rise->from.value;
}

/* Keeps the largest rise during a pause in the frames that a later frame finds freed. */
static void follow_pauses(struct trends *trends)
{
    struct rise *pause = &trends->pause;
    if (trends->submits.steps >= LONG_PAUSE && trends->frames.steps) {
        const struct series *series = &trends->submits.of[QUANTITY_ALLOCATED];
        const uint64_t rate = rise_find(series).rate;
        if (rate)
            *pause = (struct rise){rate, series->at[0].low, series->last};
    }
    if (pause->rate &&
        value_of(trends, QUANTITY_ALLOCATED) <= pause->from.value / 2 + pause->to.value / 2 &&
        pause->to.value > pause->from.value && gain_of(pause) > gain_of(&trends->freed_pause))
        trends->freed_pause = *pause;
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

static void sample_step(struct trends *trends, const struct clock *clock)
{
    steady_add(&trends->steady,
               (struct steady_sample){clock->steps, totals_of(trends)->now.position,
                                      value_of(trends, QUANTITY_ALLOCATED),
                                      value_of(trends, QUANTITY_USED)});
}

static void note_snapshot(void *self, const struct trace_named_moment *snapshot)
{
    struct trends *trends = self;
    *APPEND(trends->levels, trends->level_count) =
        (struct snapshot_level){snapshot->place.position, value_of(trends, QUANTITY_ALLOCATED),
                                value_of(trends, QUANTITY_USED)};
}

static int compare_levels(const void *position, const void *level)
{
    return GREATER_FIRST(((const struct snapshot_level *)level)->position,
                         *(const uint64_t *)position);
}

const struct snapshot_level *trends_level(const struct trends *trends, uint64_t position)
{
    if (!trends->level_count)
        return NULL;
    return bsearch(&position, trends->levels, trends->level_count, sizeof *trends->levels,
                   compare_levels);
}

static void follow_step(void *self, const struct trace_event *event)
{
    struct trends *trends = self;
    if (event->type == TRACE_EVENT_FRAME) {
        follow_pauses(trends);
        if (event->as.frame.swapchain)
            follow_swapchains(trends, event->as.frame.swapchain);
        rewind_clock(trends, &trends->submits);
        sample_step(trends, &trends->frames);
        end_step(trends, &trends->frames, true);
    } else {
        if (!totals_of(trends)->now.frame)
            sample_step(trends, &trends->submits);
        end_step(trends, &trends->submits, trends->submits.steps + 1 >= RISE_MIN_STEPS);
    }
}

static void note_possible_rise(struct trends *trends, size_t quantity)
{
    struct late_rise *late = &trends->late_rises[quantity];
    const uint64_t value = value_of(trends, quantity);
    if (value > late->highest) {
        late->highest = value;
        late->new_highs += value > late->usual;
    }
}

static void note_allocation(struct trends *trends, enum trace_heap heap)
{
    const struct trace_ledger *ledger = trends->coverage.consumer.ledger;
    note_possible_rise(trends, QUANTITY_ALLOCATED);
    peak_raise(&trends->heap_peaks[heap], ledger->totals.heap_live[heap].bytes, ledger);
    peak_raise(&trends->most_allocations, ledger->totals.live[TRACE_KIND_ALLOCATION].count, ledger);
}

static void note_memory(struct trends *trends, const struct trace_object *memory, int sign)
{
    const struct trace_ledger *ledger = trends->coverage.consumer.ledger;
    const enum memory_side side = side_of_heap(memory->as.memory.heap);
    if (memory->as.created.kind != TRACE_KIND_ALLOCATION)
        trends->sides[side].not_allocated += sign * memory->as.created.size;

    uint64_t bytes = trends->sides[side].not_allocated;
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++)
        bytes += side_of_heap(heap) == side ? ledger->totals.heap_live[heap].bytes : 0;
    if (sign > 0)
        peak_raise(&trends->sides[side].most, bytes, ledger);
}

static void follow_change(void *self, enum trace_change change, const struct trace_object *object)
{
    struct trends *trends = self;
    const uint32_t kind = object->as.created.kind;
    if (change != TRACE_CHANGE_CREATED)
        coverage_follow(self, change, object);
    else if (!trends->is_followed[QUANTITY_OBJECTS + kind])
        begin_following(trends, QUANTITY_OBJECTS + kind);

    if (trace_kind_is_memory(kind) && change == TRACE_CHANGE_CREATED)
        note_memory(trends, object, 1);
    if (trace_kind_is_memory(kind) && change == TRACE_CHANGE_DESTROYED)
        note_memory(trends, object, -1);
    if (change == TRACE_CHANGE_BOUND)
        note_possible_rise(trends, QUANTITY_USED);
    if (change != TRACE_CHANGE_CREATED && change != TRACE_CHANGE_UPDATED)
        return;
    if (kind == TRACE_KIND_ALLOCATION)
        note_allocation(trends, object->as.memory.heap);
    note_possible_rise(trends, QUANTITY_OBJECTS + kind);
}

/* A follower of a journal starts again when folding overtakes it. */
static void start(void *self)
{
    struct trends *trends = self;
    const struct trace_object *object;
    coverage_start(self);
    memset(trends->sides, 0, sizeof trends->sides);
    for (size_t cursor = 0;
         (object = trace_ledger_next(trends->coverage.consumer.ledger, &cursor));) {
        if (trace_kind_is_memory(object->as.created.kind) && !trace_object_leaked(object))
            note_memory(trends, object, 1);
    }
    trends->steady.count = 0;
    rewind_clock(trends, &trends->frames);
    rewind_clock(trends, &trends->submits);
}

void trends_open(struct trends *trends)
{
    *trends = (struct trends){coverage_make(), {"frame"}, {"submit"}};
    for (enum quantity quantity = 0; quantity < QUANTITY_OBJECTS; quantity++)
        begin_following(trends, quantity);

    struct trace_consumer *consumer = &trends->coverage.consumer;
    consumer->change = follow_change;
    consumer->start = start;
    consumer->snapshot = note_snapshot;
    consumer->after = follow_step;
    consumer->events = TRACE_EVENT_BIT(FRAME) | TRACE_EVENT_BIT(SUBMIT);
}

void trends_close(struct trends *trends)
{
    for (size_t quantity = 0; quantity < QUANTITY_COUNT; quantity++) {
        series_free(&trends->frames.of[quantity]);
        series_free(&trends->submits.of[quantity]);
    }
    free(trends->steady.at);
    free(trends->levels);
    coverage_free(&trends->coverage);
}

static struct growth growth_on(const struct trends *trends, const struct clock *clock, size_t first,
                               size_t count)
{
    struct growth growth = {clock->steps >= RISE_MIN_STEPS, clock,
                            clock == &trends->submits && trends->frames.steps};
    for (size_t i = 0; i < count; i++) {
        const struct late_rise *late = &trends->late_rises[first + i];
        growth.rises[i] = rise_find(&clock->of[first + i]);
        if (growth.rises[i].rate > growth.rate)
            growth.rate = growth.rises[i].rate;
        if (late->new_highs >= RISE_MIN_STEPS && late->highest - late->usual > growth.late_gain)
            growth.late_gain = late->highest - late->usual;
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

struct rise trends_freed_rise(const struct trends *trends, const char **unit)
{
    const struct clock *clock = trends_growth(trends).clock;
    struct rise largest = trends->freed_pause;
    *unit = trends->submits.unit;
    for (size_t quantity = QUANTITY_ALLOCATED; quantity <= QUANTITY_USED; quantity++) {
        const struct rise rise = rise_find_freed(&clock->of[quantity]);
        if (rise.rate && gain_of(&rise) > gain_of(&largest)) {
            largest = rise;
            *unit = clock->unit;
        }
    }
    return largest;
}

uint64_t long_steps(uint64_t steps)
{
    const uint64_t tenth = steps / 10;
    if (tenth < RISE_MIN_STEPS)
        return RISE_MIN_STEPS;
    return tenth < MOST_LONG_STEPS ? tenth : MOST_LONG_STEPS;
}

struct lasting trends_lasting(const struct trends *trends, enum quantity quantity)
{
    const struct clock *const clocks[] = {&trends->frames, &trends->submits};
    struct lasting best = {0};
    for (size_t i = 0; i < 2; i++) {
        const uint64_t total = clocks[i]->steps;
        const struct plateau plateau =
            plateau_find(&clocks[i]->of[quantity], long_steps(total), total);
        if (plateau.steps && (!best.clock || plateau.lowest.value > best.plateau.lowest.value))
            best = (struct lasting){plateau, clocks[i]};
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
