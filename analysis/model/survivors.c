#include "analysis/model/survivors.h"

#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

/* At an age that is unusual, so many must live for one that dies. */
#define SURVIVORS_PER_DEATH 4

#define LEAST_RETURNS 3 /* To a place, after the first visit. */
#define RESIZE_LAG 2    /* Steps between a resize and what it leaves behind. */

/* One origin, as of one end of the run. */
struct trial {
    const struct run_outline *run;
    struct life_list origin;
    bool is_part;    /* See survivors_judge(). */
    uint64_t end;    /* What is alive at this step is a survivor. */
    uint64_t until;  /* Survivors born since are too young to tell. */
    uint64_t young;  /* Their number. */
    bool has_deaths; /* Any sibling has died. */
    bool is_in_use;  /* Use is recorded, and the GPU still uses the old survivors. */
    struct pile pile;
};

static bool survives(const struct trial *trial, const struct life *life)
{
    return life->died >= trial->end;
}

/* ---- Who has outlived their siblings -------------------------------------------------------- */

static uint64_t oldest_first(const void *element)
{
    return UINT64_MAX - life_age(*(struct life *const *)element);
}

/* Whether what died of the first generation died all at once, as a loading screen does. That says
 * nothing of the later ones. */
static bool founders_died_together(const struct trial *trial)
{
    const struct life_list *origin = &trial->origin;
    uint64_t died = 0;
    for (size_t i = 0; i < origin->count && origin->at[i]->born == origin->at[0]->born; i++) {
        if (survives(trial, origin->at[i]))
            continue;
        if (died && died != origin->at[i]->died)
            return false;
        died = origin->at[i]->died;
    }
    return true;
}

/* The greatest age at which deaths are common beside the survivors that have reached it. */
static uint64_t common_old_age(const struct trial *trial, struct life_list dead)
{
    const struct life_list *origin = &trial->origin;
    const uint64_t steps = trial->run->lives.axis.steps, first = origin->at[0]->born;
    const double unseen = (double)steps / (double)(steps - trial->run->history_start + 1);
    double older = 0, deaths = 0;
    for (size_t i = 0; i < origin->count; i++) {
        if (survives(trial, origin->at[i]) && origin->at[i]->born > first)
            older += origin->at[i]->row->count / 8.0; /* So a large pile bears a few strays. */
    }

    sort_by_key(dead.at, dead.count, sizeof *dead.at, oldest_first);
    for (size_t i = 0, next = 0; i < dead.count; i++) {
        const uint64_t age = life_age(dead.at[i]);
        for (; next < origin->count && origin->at[next]->born + age < trial->end; next++) {
            if (survives(trial, origin->at[next]) && origin->at[next]->born > first)
                older += origin->at[next]->row->count;
        }
        deaths += dead.at[i]->row->count * unseen;
        if (SURVIVORS_PER_DEATH * deaths > older)
            return age;
    }
    return 0;
}

/* How long the objects of the origin live if all is well. */
static uint64_t find_usual_life(struct trial *trial)
{
    const struct life_list *origin = &trial->origin;
    const bool skips_founders = founders_died_together(trial);
    struct life_list old = {0};
    uint64_t usual = 0;
    for (size_t i = 0; i < origin->count; i++) {
        struct life *life = origin->at[i];
        usual = larger(life->longest_short, usual);
        if (survives(trial, life))
            continue;
        trial->has_deaths = true;
        if (life_age(life) < trial->run->lives.axis.steps / OLD_SHARE)
            usual = larger(life_age(life), usual);
        else if (!skips_founders || life->born > origin->at[0]->born)
            *APPEND(old.at, old.count) = life;
    }
    const uint64_t old_age = old.count ? common_old_age(trial, old) : 0;
    free(old.at);
    trial->has_deaths |= usual != 0;
    return larger(old_age, usual);
}

void pile_count_generations(struct pile *pile)
{
    pile->generations.count = 0;
    for (size_t i = 0; i < pile->kept.count; i++) {
        const struct life *life = pile->kept.at[i];
        generations_add(&pile->generations,
                        (struct generation){life->born, life->born, life->row->count, life->bytes});
    }
    generations_join_bursts(&pile->generations);
}

static void drop_odd_generations(struct pile *pile)
{
    generations_drop_odd(&pile->generations);
    size_t count = 0, cursor = 0;
    for (size_t i = 0; i < pile->kept.count; i++) {
        if (generations_cover(&pile->generations, &cursor, pile->kept.at[i]->born))
            pile->kept.at[count++] = pile->kept.at[i];
    }
    pile->kept.count = count;
}

/* Returns false if no survivor has clearly outlived its siblings. */
static bool find_kept(struct trial *trial)
{
    struct pile *pile = &trial->pile;
    const uint64_t usual = find_usual_life(trial);
    if (2 * usual >= trial->end)
        return false;
    trial->until = trial->end - usual - usual / 4;
    for (size_t i = 0; i < trial->origin.count; i++) {
        struct life *life = trial->origin.at[i];
        if (!survives(trial, life) || life->replaces)
            continue;
        if (life->born < trial->until)
            *APPEND(pile->kept.at, pile->kept.count) = life;
        else
            trial->young += life->row->count;
    }
    if (!pile->kept.count || pile->kept.at[0]->born + 2 * usual >= trial->end)
        return false;
    pile_count_generations(pile);
    drop_odd_generations(pile);
    return true;
}

/* The last generation is left out, as it is the one that the program is meant to use. */
static void weigh_use(struct trial *trial)
{
    struct pile *pile = &trial->pile;
    const struct step_axis *axis = &trial->run->lives.axis;
    const uint64_t lately = trial->end - trial->end / OLD_SHARE;
    const uint64_t newest = pile->generations.at[pile->generations.count - 1].step;
    size_t count = 0, used = 0, unused = 0;
    for (; count < pile->kept.count && pile->kept.at[count]->born < newest; count++) {
        const struct lifetime *row = pile->kept.at[count]->row;
        const enum use_state state = lifetime_use_state(row);
        if (state == USE_NOT_RECORDED || state == USE_UNKNOWN)
            continue;
        const struct step_counts last = {row->use->seen.last.frame, row->use->seen.last_submit};
        const bool is_used =
            state == USE_ACTIVE || (state == USE_IDLE && axis_step(axis, last) >= lately);
        used += is_used;
        unused += !is_used;
    }
    pile->is_unused = count && 2 * unused > count;
    trial->is_in_use = count && 2 * used > count;
}

/* ---- Whether they keep coming --------------------------------------------------------------- */

/* The fewer the ways in which generations resemble each other, the more of them it takes. */
static size_t generations_needed(const struct trial *trial)
{
    const struct generations *generations = &trial->pile.generations;
    static const size_t needed[] = {12, 6, 4, 3};
    const bool is_regular = generations_are_regular(generations);
    const bool is_alike = generations_are_alike(generations) && !trial->is_in_use &&
                          generations_rate(generations).bytes;
    if (trial->is_part)
        return is_regular && generations_rate(generations).generations >= 6 ? 8 : SIZE_MAX;
    return needed[is_regular + is_alike + trial->pile.is_unused];
}

/* Those that will stay are among the young, so there must be enough of those. */
static enum pace pace_until(const struct trial *trial, uint64_t end)
{
    const struct generations *generations = &trial->pile.generations;
    const struct rate rate = generations_rate(generations);
    if (end <= trial->until)
        return generations_pace(generations, end);
    const double unseen = (double)(end - trial->until);
    if (unseen >= 6 * rate_period(&rate) && (double)trial->young < unseen * rate_count(&rate) * 0.6)
        return PACE_STOPPED;
    return generations_pace(generations, trial->until);
}

static enum pace find_pace(const struct trial *trial)
{
    const uint64_t last_load = trial->run->last_load;
    const enum pace pace = pace_until(trial, trial->end);

    /* What stops where the last level is unloaded has only lost its cause. */
    if (pace == PACE_STEADY || last_load >= trial->end || trial->is_in_use ||
        last_load <= trial->pile.generations.at[0].step)
        return pace;
    return pace_until(trial, last_load) == PACE_STEADY ? PACE_STEADY : pace;
}

/* A cache with long lives looks like a leak until the first of them end. */
static bool oldest_are_going(const struct trial *trial)
{
    const struct life *first = NULL;
    bool are_several = false;
    for (size_t i = 0; i < trial->origin.count; i++) {
        const struct life *life = trial->origin.at[i];
        if (survives(trial, life) || life_age(life) < trial->end / OLD_SHARE)
            continue;
        if (life_age(life) < trial->end / 2)
            return false;
        first = first ? first : life;
        are_several |= life->died != first->died;
    }
    return are_several;
}

/* What loading does not do, even in a run that is all loading. Pools of objects without
 * memory do fill evenly, but not from the first step to the last. */
static bool is_clockwork(const struct generations *generations, uint64_t steps)
{
    return generations_are_regular(generations) && generations_are_alike(generations) &&
           (generations_rate(generations).bytes || 4 * generations->count >= 3 * steps);
}

static void judge_by_steps(struct trial *trial)
{
    struct pile *pile = &trial->pile;
    const struct generations *generations = &pile->generations;
    const uint64_t steps = trial->run->lives.axis.steps;
    if (generations->count < 3 || generations_needed(trial) == SIZE_MAX)
        return;
    const enum pace pace = find_pace(trial);
    const size_t needed = generations_needed(trial);
    const size_t seen = generations->count + (trial->young && !trial->is_part);
    const unsigned spread =
        generations_spread(generations, steps) + (trial->young && !trial->is_part);
    const struct rate rate = generations_rate(generations);
    const double silence = (double)(trial->until - generations->at[generations->count - 1].step);

    if (pace == PACE_STEADY && steps < SHORT_RUN && !is_clockwork(generations, steps)) {
        pile->type = spread >= 3 ? PILE_FEW_GENERATIONS : PILE_NONE;
        pile->wanted = 2 * SHORT_RUN;
    } else if (pace == PACE_STEADY && seen >= needed &&
               spread >= (needed > 8   ? 6
                          : needed > 3 ? 4
                                       : 3)) {
        pile->type = oldest_are_going(trial) ? PILE_AGING : PILE_STEADY;
        pile->wanted = 2 * steps;
    } else if (pace == PACE_SLOWING && spread >= 4) {
        pile->type = PILE_SLOWING;
        pile->wanted = 2 * steps;
    } else if (pace == PACE_STEADY && seen >= needed && silence <= 2 * rate_period(&rate) + 1) {
        pile->type = PILE_FEW_GENERATIONS; /* They have only just begun. */
        pile->wanted = steps + steps / 2;
    } else if (pace == PACE_STEADY && spread >= 3) {
        const double more = (double)(seen < needed ? needed - seen + 1 : 1) * rate_period(&rate);
        pile->type = PILE_FEW_GENERATIONS;
        pile->wanted = steps + (more > (double)steps / 2 ? (uint64_t)more : steps / 2);
    }
}

/* How many objects stayed behind before each return to a place. The caller frees it. */
static uint64_t *count_by_return(const struct pile *pile, const struct place *place)
{
    uint64_t *counts = new_array(place->count, sizeof *counts);
    size_t visit = 0;
    for (size_t i = 0; i < pile->kept.count; i++) {
        const struct lifetime *row = pile->kept.at[i]->row;
        while (visit < place->count && !lifetime_precedes(row, place->visits[visit]))
            visit++;
        if (visit && visit < place->count)
            counts[visit - 1] += row->count;
    }
    return counts;
}

/* Something must stay behind at each return, and not less and less. */
static void judge_by_visits(struct trial *trial, const struct place *place)
{
    struct pile *pile = &trial->pile;
    if (place->count < 2 || !place_is_named(place) || trial->run->lives.axis.after_presents)
        return;
    uint64_t *counts = count_by_return(pile, place);
    size_t returns = place->count - 1, empty = 0;
    uint64_t middle = 0;
    if (!counts[returns - 1] && trial->young)
        returns--;
    for (size_t i = 0; i < returns; i++) {
        empty += !counts[i];
        middle += i && i + 1 < returns ? counts[i] : 0;
    }
    const uint64_t last = returns ? counts[returns - 1] : 0;
    free(counts);

    const bool by_frames = !trial->run->lives.axis.by_submits;
    const bool is_early =
        by_frames && place->visits[place->count - 1]->place.frame < trial->end / 2;
    if (!last || empty > returns / 4 || is_early || (returns == 1 && trial->has_deaths))
        return;
    enum pile_type type = returns == 1 ? PILE_ONE_RETURN : PILE_FEW_VISITS;
    if (returns >= LEAST_RETURNS)
        type = 4 * last * (returns - 2) >= 3 * middle ? PILE_AT_VISITS : PILE_NONE;
    if (type > pile->type) {
        pile->type = type;
        pile->place = place;
        pile->wanted = place->count + LEAST_RETURNS - returns;
    }
}

/* Nearly every resize must leave something behind, and nearly all of that must come from one. The
 * number must mostly be the same, which it is not in a cache of render targets. */
static void judge_by_resizes(struct trial *trial)
{
    const struct generations *resizes = &trial->run->resizes;
    const struct life_list *kept = &trial->pile.kept;
    size_t seen = 0, fruitful = 0, explained = 0, next = 0, repeats = 0, last_count = 0;
    const struct step_axis *axis = &trial->run->lives.axis;
    if (resizes->count < LEAST_RESIZES || trial->is_in_use ||
        (axis->by_submits && axis->steps < SHORT_RUN))
        return;
    while (next < kept->count && kept->at[next]->born + RESIZE_LAG < resizes->at[0].step)
        next++;
    const size_t later = kept->count - next;

    for (; seen < resizes->count && resizes->at[seen].step < trial->until; seen++) {
        const uint64_t step = resizes->at[seen].step;
        while (next < kept->count && kept->at[next]->born < step)
            next++;
        const uint64_t end = seen + 1 < resizes->count ? resizes->at[seen + 1].step : UINT64_MAX;
        const size_t first = next;
        while (next < kept->count && kept->at[next]->born <= step + RESIZE_LAG &&
               kept->at[next]->born < end)
            next++;
        fruitful += next > first;
        explained += next - first;
        repeats += next > first && next - first == last_count;
        last_count = next - first;
    }
    if (fruitful >= LEAST_RESIZES && 3 * repeats >= 2 * (fruitful - 1) &&
        4 * fruitful >= 3 * seen && 4 * explained >= 3 * later)
        trial->pile.type = PILE_AT_RESIZES;
}

static struct pile judge_at(const struct run_outline *run, struct life_list origin, bool is_part,
                            uint64_t end)
{
    struct trial trial = {run, origin, is_part, end};
    if (!find_kept(&trial))
        return trial.pile;
    weigh_use(&trial);
    judge_by_steps(&trial);
    if (!pile_accumulates(&trial.pile))
        judge_by_resizes(&trial);
    for (size_t i = 0; i < run->places.count && !pile_accumulates(&trial.pile); i++)
        judge_by_visits(&trial, &run->places.at[i]);
    return trial.pile;
}

/* A program may clean up and then go on for a few steps. This gives the first death in the last
 * tenth of the run that no birth follows. */
static uint64_t find_clean_up(const struct run_outline *run, struct life_list origin)
{
    const uint64_t steps = run->lives.axis.steps, last_birth = origin.at[origin.count - 1]->born;
    uint64_t first = steps;
    for (size_t i = 0; i < origin.count; i++) {
        const uint64_t died = origin.at[i]->died;
        if (died < first && died > last_birth && died >= closing_step(&run->lives.axis))
            first = died;
    }
    return first;
}

struct pile survivors_judge(const struct run_outline *run, struct life_list origin, bool is_part)
{
    const uint64_t steps = run->lives.axis.steps, clean_up = find_clean_up(run, origin);
    struct pile pile = judge_at(run, origin, is_part, steps);
    if (pile_accumulates(&pile) || clean_up == steps)
        return pile;

    struct pile before = judge_at(run, origin, is_part, clean_up);
    const bool is_better = pile_accumulates(&before);
    pile_free(is_better ? &pile : &before);
    return is_better ? before : pile;
}

void pile_free(struct pile *pile)
{
    free(pile->kept.at);
    free(pile->generations.at);
    *pile = (struct pile){0};
}
