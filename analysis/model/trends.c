#include "analysis/model/trends.h"

#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define LONG_PAUSE 100 /* Submits between two frames. */
#define MOST_LONG_STEPS 600

static const struct trace_totals *totals_of(const struct trends *trends)
{
    return &trends->coverage.consumer.ledger->totals;
}

static inline uint64_t value_of(const struct trends *trends, size_t quantity)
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

static void begin_following(struct trends *trends, size_t quantity)
{
    trends->is_followed[quantity] = true;
    trends->followed[trends->followed_count++] = (uint8_t)quantity;
}

/* `measures` is false for the first few submits, which are too few to show a rate. */
static void end_step(struct trends *trends, struct clock *clock, bool measures)
{
    const uint64_t position = totals_of(trends)->now.position;
    const bool has_changed = trends->steps_unchanged < 2;
    for (enum quantity quantity = 0; quantity < QUANTITY_OBJECTS; quantity++)
        series_add(&clock->of[quantity],
                   (struct point){value_of(trends, quantity), clock->steps, position});
    for (size_t i = 0; measures && has_changed && i < trends->followed_count; i++) {
        const uint64_t value = value_of(trends, trends->followed[i]);
        struct late_rise *late = &trends->late_rises[trends->followed[i]];
        *late = (struct late_rise){larger(late->highest, value), value};
    }
    trends->steps_unchanged += measures && has_changed;
    clock->steps++;
}

static void rewind_clock(struct clock *clock)
{
    for (enum quantity quantity = 0; quantity < QUANTITY_OBJECTS; quantity++)
        clock->of[quantity].count = clock->of[quantity].shift = 0;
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
        const struct rise rise = rise_to_top(&trends->submits.of[QUANTITY_ALLOCATED]);
        if (rise.rate)
            *pause = rise;
    }
    if (pause->rate && rise_is_undone(pause, value_of(trends, QUANTITY_ALLOCATED)) &&
        gain_of(pause) > gain_of(&trends->freed_pause))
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
    census_take(&trends->census, clock->steps, totals_of(trends));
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
        rewind_clock(&trends->submits);
        sample_step(trends, &trends->frames);
        end_step(trends, &trends->frames, true);
    } else {
        if (!totals_of(trends)->now.frame)
            sample_step(trends, &trends->submits);
        end_step(trends, &trends->submits, trends->submits.steps + 1 >= LEAST_STEPS);
    }
}

static void note_possible_rise(struct trends *trends, size_t quantity)
{
    struct late_rise *late = &trends->late_rises[quantity];
    const uint64_t value = value_of(trends, quantity);
    if (value <= late->highest)
        return;
    const uint64_t rise = excess_over(value, larger(late->highest, late->usual));
    late->new_highs += quantity >= QUANTITY_OBJECTS ? rise : rise != 0; /* One for each object. */
    late->highest = value;
}

static void note_count(struct trends *trends, uint32_t kind)
{
    if (!trends->is_followed[QUANTITY_OBJECTS + kind])
        begin_following(trends, QUANTITY_OBJECTS + kind);
    note_possible_rise(trends, QUANTITY_OBJECTS + kind);
    peak_raise(&trends->most_alive[kind], value_of(trends, QUANTITY_OBJECTS + kind),
               trends->coverage.consumer.ledger);
}

static void note_allocation(struct trends *trends, enum trace_heap heap)
{
    const struct trace_ledger *ledger = trends->coverage.consumer.ledger;
    note_possible_rise(trends, QUANTITY_ALLOCATED);
    peak_raise(&trends->heap_peaks[heap], ledger->totals.heap_live[heap].bytes, ledger);
}

static void note_memory(struct trends *trends, const struct trace_object *memory, int sign)
{
    const struct trace_ledger *ledger = trends->coverage.consumer.ledger;
    const enum memory_side side = side_of_heap(memory->as.memory.heap);
    if (memory->as.created.kind != TRACE_KIND_ALLOCATION)
        trends->sides[side].not_allocated += sign * memory->as.created.size;

    if (sign > 0)
        peak_raise(&trends->most_driver_memory, ledger->totals.live[TRACE_KIND_DRIVER_MEMORY].bytes,
                   ledger);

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
    trends->steps_unchanged = 0;
    if (change == TRACE_CHANGE_SETS)
        note_count(trends, TRACE_KIND_DESCRIPTOR_SET);
    else if (trace_kind_is_plain(kind) && change != TRACE_CHANGE_DESTROYED)
        note_count(trends, kind);
    if (change == TRACE_CHANGE_SETS || trace_kind_is_plain(kind))
        return;

    if (change != TRACE_CHANGE_CREATED)
        coverage_follow(self, change, object);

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
    if (change == TRACE_CHANGE_CREATED)
        resizes_follow(&trends->resizes, object);
    note_count(trends, kind);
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
    trends->steady.count = trends->resizes.count = 0;
    rewind_clock(&trends->frames);
    rewind_clock(&trends->submits);
}

void trends_open(struct trends *trends)
{
    *trends = (struct trends){coverage_make(), {"frame"}, {"submit"}};
    for (enum quantity quantity = 0; quantity < QUANTITY_OBJECTS; quantity++)
        begin_following(trends, quantity);

    struct trace_consumer *consumer = &trends->coverage.consumer;
    consumer->change = follow_change;
    consumer->changes |= TRACE_CHANGE_BIT(SETS);
    consumer->start = start;
    consumer->snapshot = note_snapshot;
    consumer->after = follow_step;
    consumer->events = TRACE_EVENT_BIT(FRAME) | TRACE_EVENT_BIT(SUBMIT);
}

void trends_close(struct trends *trends)
{
    for (size_t quantity = 0; quantity < QUANTITY_OBJECTS; quantity++) {
        series_free(&trends->frames.of[quantity]);
        series_free(&trends->submits.of[quantity]);
    }
    free(trends->steady.at);
    free(trends->census.at);
    free(trends->levels);
    free(trends->resizes.at);
    coverage_free(&trends->coverage);
}

uint64_t trends_late_gain(const struct trends *trends, enum quantity quantity)
{
    const struct late_rise *late = &trends->late_rises[quantity];
    return late->new_highs >= LEAST_STEPS ? late->highest - late->usual : 0;
}

struct rise trends_freed_rise(const struct trends *trends, const char **unit)
{
    const struct clock *const clocks[] = {&trends->frames, &trends->submits};
    struct rise largest = trends->freed_pause;
    *unit = trends->submits.unit;
    for (size_t i = 0; i < 2; i++) {
        for (size_t quantity = QUANTITY_ALLOCATED; quantity <= QUANTITY_USED; quantity++) {
            const struct series *series = &clocks[i]->of[quantity];
            const struct rise rise = rise_to_top(series);
            if (rise.rate && rise_is_undone(&rise, series->last.value) &&
                gain_of(&rise) > gain_of(&largest)) {
                largest = rise;
                *unit = clocks[i]->unit;
            }
        }
    }
    return largest;
}

uint64_t long_steps(uint64_t steps)
{
    const uint64_t tenth = steps / 10;
    if (tenth < LEAST_STEPS)
        return LEAST_STEPS;
    return smaller(tenth, MOST_LONG_STEPS);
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
