#include "analysis/gate/range.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/containers/arithmetic.h"

#define KIB UINT64_C(1024)
#define STEADY_PERCENT 3      /* Room for a figure that is the same in every run. */
#define SINGLE_RUN_PERCENT 15 /* A rise of a fifth still fails. */
#define LEAST_COUNT_ROOM 2
#define LOOSE_BYTES (UINT64_C(16) << 20) /* Less room than this is never called too much. */

/* Only runs of the same thing differ by mere noise. */
static enum kinship find_kinship(const struct trace_info *a, const struct trace_info *b)
{
    if (strcmp(a->process.name, b->process.name) != 0 || a->process.rank != b->process.rank ||
        a->gpu.index != b->gpu.index || strcmp(a->identity.label, b->identity.label) != 0)
        return RUNS_OF_SEVERAL_TESTS;
    if (*a->identity.label || trace_same_arguments(a, b))
        return RUNS_OF_ONE_TEST;
    return trace_arguments_may_match(a, b) ? RUNS_THAT_LOOK_ALIKE : RUNS_OF_SEVERAL_TESTS;
}

static void add_steps(struct range *range, const struct figure *figure, uint64_t value)
{
    const double rate = (double)value / (double)figure->steps;
    if (!range->fewest_steps || rate < range->least_rate)
        range->least_rate = rate;
    if (!range->fewest_steps || figure->steps < range->fewest_steps)
        range->fewest_steps = figure->steps;
    range->most_rate = rate > range->most_rate ? rate : range->most_rate;
    range->step_unit = figure->step_unit;
}

static void add_answer(struct range *range, const struct check *check)
{
    const struct figure *figure = &check->figure;
    const uint64_t passing = figure->most ? figure->most : figure->is_not_none;
    if (!range->answers || passing < range->least)
        range->least = passing;
    if (!range->answers++ || check->allowed < range->allowed)
        range->allowed = check->allowed;
    if (!range->worst.type || figure->value > range->worst.value)
        range->worst =
            (struct figure){figure->type, figure->value, figure->most, .per = figure->per};
    range->most = larger(passing, range->most);
    range->noise = larger(figure->noise, range->noise);
    range->is_exceeded |= check->status != STATUS_OK || passing > check->allowed;
    range->matters |= !figure->is_minor;
    range->uneven |= figure->uneven;
    if (figure->steps)
        add_steps(range, figure, passing);
}

void ranges_add(struct ranges *ranges, struct verdict *verdict, const struct trace_info *info)
{
    const struct trace_capture *capture = verdict->report.analysis.capture;
    if (!ranges->runs++)
        ranges->first = info;
    else if (find_kinship(ranges->first, info) > ranges->kinship)
        ranges->kinship = find_kinship(ranges->first, info);
    ranges->any_short |= analysis_clock(&verdict->report.analysis)->steps < SHORT_RUN;
    ranges->any_killed |= capture->extent.ended == TRACE_ENDED_KILLED;

    for (struct check *check = verdict->checks; check < verdict->checks + verdict->count; check++) {
        if (!check->limit.line)
            continue;
        while (ranges->count <= check->limit.line)
            APPEND(ranges->at, ranges->count);
        struct range *range = &ranges->at[check->limit.line];
        range->type = check->figure.type;
        range->part = check->part;
        range->is_of_pattern = check->selection && check->part.type == PART_NONE;
        range->limit = check->limit;
        range->tolerance = verdict->tolerance;
        range->runs++;
        if (check->figure.most == UNBOUNDED)
            continue;
        verdict_assess(verdict, check);
        add_answer(range, check);
    }
}

void ranges_free(struct ranges *ranges)
{
    free(ranges->at);
    *ranges = (struct ranges){0};
}

bool ranges_are_noisy(const struct ranges *ranges)
{
    bool noisy = ranges->any_killed;
    for (size_t i = 0; i < ranges->count; i++)
        noisy |= ranges->at[i].least < ranges->at[i].most;
    return noisy && ranges->kinship != RUNS_OF_SEVERAL_TESTS;
}

/* The fewer the runs, the less of their true spread they show. */
static uint64_t room_for_spread(uint64_t spread, size_t runs)
{
    return spread * (runs >= 6 ? 1 : runs >= 3 ? 2 : 3);
}

uint64_t range_limit(const struct range *range, const struct ranges *all)
{
    uint64_t most = range->most, spread = range->most - range->least;
    if (range->type->traits & FIGURE_FAULT)
        return most;

    /* Such a count may go with the length of the run, or may not. */
    if (range->fewest_steps) {
        const double steps = (double)range->fewest_steps;
        const uint64_t by_rate = (uint64_t)((range->most_rate - range->least_rate) * steps);
        most = (uint64_t)ceil(range->most_rate * steps * (1 - 1e-12));
        spread = smaller(by_rate, spread);
    }

    const bool is_alone = range->answers == 1 || all->kinship == RUNS_OF_SEVERAL_TESTS;
    uint64_t room = most / 100 * (is_alone ? SINGLE_RUN_PERCENT : STEADY_PERCENT);
    if (range->type->form == AMOUNT_COUNT)
        room =
            larger(most * (is_alone ? SINGLE_RUN_PERCENT : STEADY_PERCENT) / 100, LEAST_COUNT_ROOM);
    if (is_alone || ranges_are_noisy(all) || !most) /* A share of nothing is no room. */
        room = larger(room, range->noise);
    if (all->kinship == RUNS_THAT_LOOK_ALIKE && spread > most / 4) /* It may not be noise. */
        spread = most / 4;
    if (!is_alone)
        room += room_for_spread(spread, range->answers);
    return __builtin_add_overflow(most, room, &most) ? UINT64_MAX : most;
}

struct phrase range_limit_text(const struct range *range, uint64_t value)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    if (range->fewest_steps)
        return phrase("%" PRIu64 " in %" PRIu64 " %s", value, range->fewest_steps,
                      plural(2, range->step_unit).text);
    if (range->type->form == AMOUNT_COUNT || !value)
        return phrase("%" PRIu64, value);

    size_t unit = 0;
    for (; unit < 3 && value % KIB == 0; unit++)
        value /= KIB;
    if (range->type->traits & FIGURE_FAULT || value < KIB)
        return phrase("%" PRIu64 " %s", value, units[unit]);

    /* Three digits. */
    double amount = (double)value;
    for (; unit < 3 && amount >= KIB; unit++)
        amount /= KIB;
    const int decimals = amount < 10 ? 2 : amount < 100 ? 1 : 0;
    const double scale = pow(10, decimals);
    return phrase("%.*f %s", decimals, ceil(amount * scale) / scale, units[unit]);
}

bool limit_is_loose(uint64_t allowed, uint64_t value, uint64_t noise)
{
    return allowed / 2 > value + noise && allowed - value > LOOSE_BYTES;
}
