/* Keeps a history within its room. First go the ticks at which nothing changes. If that is not
 * enough, the run is cut into slices, by time and by events, of which only the notable ticks stay,
 * and the least notable lives are summed. Slices are then widened until the history fits. */
#include "analysis/model/history.h"

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define MOST_SLICES 2048
#define FEWEST_SLICES 16
#define SLICES_BEFORE_NAMES 256 /* Sums lose their names before there are fewer. */

/* The shares of the room, in percent: */
#define TICK_SHARE 40    /* for ticks, */
#define LASTING_SHARE 45 /* for single lives that cover a tick, */
#define PASSING_SHARE 5  /* for those that cover none, */
#define FIT_SHARE 75     /* and for all that is left after condensing. */

static size_t share_of_room(const struct history *history, size_t percent)
{
    return history->room / 100 * percent;
}

/* ---- Dropping ticks ------------------------------------------------------------------------- */

static uint64_t slice_of_tick(const struct history *history, size_t index, bool by_time,
                              size_t slices)
{
    const struct trace_place *first = &history->analysis->start;
    const struct trace_place *last = &analysis_totals(history->analysis)->now;
    const struct trace_place *place = &history->ticks[index].place;
    return by_time ? (place->time - first->time) / ((last->time - first->time) / slices + 1)
                   : (place->position - first->position) /
                         ((last->position - first->position) / slices + 1);
}

/* Of each slice: the highest, the lowest and the most used, so that no spike is lost; the last, so
 * that a quiet stretch after it is right; and the last end of a step. */
static void choose_in_slices(const struct history *history, bool by_time, size_t slices, bool *kept)
{
    const struct history_tick *ticks = history->ticks;
    for (size_t first = history->first_tick, end; first < history->tick_count; first = end) {
        const uint64_t slice = slice_of_tick(history, first, by_time, slices);
        size_t highest = first, lowest = first, most_used = first, step = SIZE_MAX;
        for (end = first;
             end < history->tick_count && slice_of_tick(history, end, by_time, slices) == slice;
             end++) {
            highest = ticks[end].allocated > ticks[highest].allocated ? end : highest;
            lowest = ticks[end].allocated <= ticks[lowest].allocated ? end : lowest;
            most_used = ticks[end].used > ticks[most_used].used ? end : most_used;
            step = ticks[end].ends_step ? end : step;
        }
        kept[highest] = kept[lowest] = kept[most_used] = kept[end - 1] = true;
        if (step != SIZE_MAX)
            kept[step] = true;
    }
}

/* `moved` has, for each old tick and for the one to come, the first new one from there on. */
static void move_life(struct history *history, struct history_life *life, const uint32_t *moved)
{
    life->born = moved[life->born];
    life->died = life->died == TICK_NEVER ? TICK_NEVER : moved[life->died];
    life->last.from = moved[life->last.from];
    life->last.to = moved[life->last.to];

    size_t count = 0;
    for (size_t i = 0; i < life->phase_count; i++) {
        struct phase phase = life->phases[i];
        phase.from = moved[phase.from];
        phase.to = moved[phase.to];
        struct phase *before = count ? &life->phases[count - 1] : NULL;
        if (before && before->to == phase.from && phases_are_alike(before, &phase))
            before->to = phase.to;
        else if (phase.from < phase.to)
            life->phases[count++] = phase;
    }
    history->phase_count -= life->phase_count - count;
    life->phase_count = (uint32_t)count;
    if (!count) {
        free(life->phases);
        life->phases = NULL;
    }
}

static void drop_ticks(struct history *history)
{
    const size_t old_count = history->tick_count;
    const size_t slices = history->slices ? history->slices : MOST_SLICES;
    bool *kept = new_array(old_count, sizeof *kept);
    uint32_t *moved = new_array(old_count + 1, sizeof *moved);
    choose_in_slices(history, true, slices, kept);
    choose_in_slices(history, false, slices, kept);

    history->tick_count = 0;
    bool has_changes = false;
    for (size_t i = 0; i < old_count; i++) {
        struct history_tick tick = history->ticks[i];
        moved[i] = (uint32_t)history->tick_count;
        tick.has_changes = has_changes |= tick.has_changes;
        if (kept[i] || tick.is_pinned || (has_changes && !history->slices)) {
            history->ticks[history->tick_count++] = tick;
            has_changes = false;
        } else {
            history->ticks[history->tick_count - 1].has_gap = true;
        }
    }
    moved[old_count] = (uint32_t)history->tick_count;
    for (size_t i = 0; i < history->life_count; i++)
        move_life(history, history->lives[i], moved);
    free(moved);
    free(kept);
}

/* ---- Summing lives -------------------------------------------------------------------------- */

static bool may_stay_single(const struct history_life *life)
{
    return life->id && !life->is_living;
}

static uint64_t sort_of(const struct history_life *life)
{
    return (uint64_t)life->stack << 32 | life->last.shape;
}

/* What is large, long-lived or rare is worth a row of its own. */
static double *weigh_lives(const struct history *history)
{
    struct map crowds = {0};
    double *weights = new_array(history->life_count + 1, sizeof *weights);
    for (size_t i = 0; i < history->life_count; i++)
        *(double *)map_entry(&crowds, sort_of(history->lives[i]), sizeof(double)) +=
            (double)history->lives[i]->last.count;
    for (size_t i = 0; i < history->life_count; i++) {
        const struct history_life *life = history->lives[i];
        const size_t end = life->died == TICK_NEVER ? history->tick_count : life->died;
        weights[i] = ((double)life->size + 1) * (double)(1 + end - life->born) /
                     *(double *)map_get(&crowds, sort_of(life));
    }
    map_clear(&crowds, free);
    return weights;
}

static int heavier_first(const void *a, const void *b)
{
    return GREATER_FIRST(*(const double *)a, *(const double *)b);
}

/* The weight that a life must exceed to stay single, among those that do or do not cover a tick. */
static double least_weight(const struct history *history, const double *weights, bool lasts)
{
    const size_t most = share_of_room(history, lasts ? LASTING_SHARE : PASSING_SHARE);
    double *rivals = new_array(history->life_count + 1, sizeof *rivals);
    size_t count = 0;
    for (size_t i = 0; i < history->life_count; i++) {
        if (may_stay_single(history->lives[i]) && !history->lives[i]->phase_count == !lasts)
            rivals[count++] = weights[i];
    }
    const double least = rank_first(rivals, count, sizeof *rivals, most + 1, heavier_first) > most
                             ? rivals[most]
                             : 0;
    free(rivals);
    return least;
}

/* What the phases of a sum have in common. */
static struct phase shared_part(const struct history *history, const struct phase *phase)
{
    return (struct phase){
        .from = phase->from,
        .to = phase->to,
        .name = history->drops_names ? NULL : history_similar_name(phase->name),
        .shape = phase->shape,
        .category = phase->category,
        .use = phase->use,
        .is_in_tree = phase->is_in_tree,
    };
}

static void add_amounts(struct phase *sum, const struct phase *more)
{
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->owned += more->owned;
}

struct summing {
    struct history *history;
    struct interner sums;   /* Each has its life. */
    struct interner phases; /* Each has 1 + its index in its sum. */
};

/* A new sum is appended to the lives, where there is room for it. */
static struct history_life *sum_for(struct summing *summing, const struct history_life *life)
{
    struct history *history = summing->history;
    struct {
        struct phase last;
        uint32_t stack, end, how, unknown;
    } key = {shared_part(history, &life->last), life->stack, life->end, life->how, life->unknown};
    key.last.from = life->born;
    key.last.to = life->died;

    struct history_life **sum = intern_entry(&summing->sums, &key, sizeof key, sizeof *sum);
    if (!*sum) {
        *sum = history->lives[history->life_count++] = must(malloc(sizeof **sum));
        **sum = (struct history_life){
            .last = key.last,
            .born = life->born,
            .died = life->died,
            .stack = life->stack,
            .end = life->end,
            .how = life->how,
            .unknown = life->unknown,
            .touched = UINT64_MAX,
        };
        (*sum)->last.to = life->born;
    }
    return *sum;
}

/* Frees the life. */
static void add_to_sum(struct summing *summing, struct history_life *life)
{
    struct history_life *sum = sum_for(summing, life);
    sum->size += life->size;
    add_amounts(&sum->last, &life->last);
    for (const struct phase *phase = life->phases; phase < life->phases + life->phase_count;
         phase++) {
        const struct {
            struct phase phase;
            const struct history_life *sum;
        } key = {shared_part(summing->history, phase), sum};
        uint32_t *number = intern_entry(&summing->phases, &key, sizeof key, sizeof *number);
        if (!*number) { /* Without a count it is not like the one before, so it is not joined. */
            history_add_phase(summing->history, sum, key.phase);
            *number = sum->phase_count;
        }
        add_amounts(&sum->phases[*number - 1], phase);
    }
    summing->history->phase_count -= life->phase_count;
    free(life->phases);
    free(life);
}

static void sum_lives(struct history *history)
{
    double *weights = weigh_lives(history);
    const double least[] = {least_weight(history, weights, false),
                            least_weight(history, weights, true)};
    struct summing summing = {history};
    const size_t old_count = history->life_count;
    history->life_count = 0;
    for (size_t i = 0; i < old_count; i++) {
        struct history_life *life = history->lives[i];
        if (life->is_living || (life->id && weights[i] > least[life->phase_count != 0]))
            history->lives[history->life_count++] = life;
        else
            add_to_sum(&summing, life);
    }
    intern_clear(&summing.sums);
    intern_clear(&summing.phases);
    free(weights);
}

/* ---- The whole ------------------------------------------------------------------------------ */

/* What is still alive cannot be summed yet, so it does not count. */
static bool fits(const struct history *history)
{
    size_t count = history->phase_count;
    for (size_t i = 0; i < history->life_count; i++)
        count += !history->lives[i]->is_living && !history->lives[i]->phase_count;
    return count <= share_of_room(history, FIT_SHARE) &&
           history->tick_count <= share_of_room(history, TICK_SHARE);
}

/* Returns false if there is nothing more to give up. */
static bool give_up_detail(struct history *history)
{
    if (history->slices <= SLICES_BEFORE_NAMES && !history->drops_names)
        return history->drops_names = true;
    if (history->slices <= FEWEST_SLICES)
        return false;
    history->slices /= 2;
    return true;
}

void history_condense(struct history *history, bool is_over)
{
    const size_t tick_room = share_of_room(history, TICK_SHARE);
    const bool is_full = history->phase_count > history->room + history->spare_phases;
    if (!is_full && history->tick_count <= tick_room + history->spare_ticks &&
        !(is_over && history->has_dropped_ticks))
        return;

    history->has_dropped_ticks = true;
    if (!is_full && !history->slices) {
        drop_ticks(history);
        if (history->tick_count <= tick_room) {
            history->spare_ticks = history->tick_count;
            return;
        }
    }
    history->slices = history->slices ? history->slices : MOST_SLICES;
    do {
        drop_ticks(history);
        sum_lives(history);
    } while (!fits(history) && give_up_detail(history));

    /* The next time must be far enough off for the cost to stay in proportion. */
    history->spare_phases = history->life_count;
    history->spare_ticks = history->tick_count + history->life_count;
}
