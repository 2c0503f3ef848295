#include "analysis/model/accumulation.h"

#include <string.h>

#include "analysis/model/contents.h"
#include "analysis/model/enlargements.h"
#include "analysis/model/leaders.h"
#include "analysis/model/tree.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define MANY_BLOCKS 10

static void dismiss(struct pile *pile)
{
    for (size_t i = 0; i < pile->kept.count; i++)
        pile->kept.at[i]->pile = 0;
    pile_free(pile);
}

/* ---- Piles that are one --------------------------------------------------------------------- */

static struct group_key key_of_pile(const struct lifetime *row, const void *data)
{
    if (lifetime_kind(row) == TRACE_KIND_COMMAND_BUFFER) /* Their pool is never reset. */
        return (struct group_key){{lifetime_kind(row), row->holder}};

    struct group_key key = {0};
    if (!symbol_stack_has_site(row->stack))
        key = key_by_similar_name(row, NULL);
    key.parts[0] = lifetime_kind(row);
    key.parts[1] = (uintptr_t)row->stack->site;
    return key;
}

static bool have_one_rhythm(const struct pile *a, const struct pile *b)
{
    const struct rate first = generations_rate(&a->generations),
                      second = generations_rate(&b->generations);
    const double ratio = rate_period(&first) / rate_period(&second);
    return a->type == b->type && a->place == b->place && ratio > 0.8 && ratio < 1.25;
}

static int oldest_first(const void *first, const void *second)
{
    return GREATER_FIRST(*(struct life *const *)second, *(struct life *const *)first);
}

/* Piles of one kind, site and rhythm differ only in a caller further out, a name or a size. */
static void join_alike(struct piles *piles)
{
    struct tree tree = {{key_of_pile}}; /* A group's value is its first pile. */
    for (struct pile *pile = piles->at; pile < piles->at + piles->count; pile++) {
        struct group *group = tree_add(&tree, pile->kept.at[0]->row, 0);
        struct pile *first = group->value;
        if (!first)
            group->value = pile;
        if (!first || !have_one_rhythm(first, pile))
            continue;
        for (size_t i = 0; i < pile->kept.count; i++) {
            pile->kept.at[i]->pile = (size_t)(first - piles->at) + 1;
            *APPEND(first->kept.at, first->kept.count) = pile->kept.at[i];
        }
        pile_free(pile);
    }
    for (struct pile *pile = piles->at; pile < piles->at + piles->count; pile++) {
        if (pile->kept.count)
            qsort(pile->kept.at, pile->kept.count, sizeof *pile->kept.at, oldest_first);
    }
    tree_clear(&tree);
}

/* Leaves each resource the bytes that no older one in a pile covers. */
static void count_aliases_once(struct lives *lives)
{
    struct interval_pool pool = {0};
    struct map by_memory = {0};
    for (struct life *life = lives->at; life < lives->at + lives->count; life++) {
        const struct lifetime *row = life->row;
        if (!life->pile || row->role != ROLE_RESOURCE || !life->holder ||
            lifetime_has(row, TRACE_FLAG_SPARSE | TRACE_FLAG_DISJOINT))
            continue;
        struct intervals *covered = map_entry(&by_memory, row->holder, sizeof *covered);
        const uint64_t before = covered->covered;
        const struct span span = covered_span(row->offset, life->bytes, UINT64_MAX);
        intervals_add(&pool, covered, span.start, span.end);
        life->bytes = covered->covered - before;
    }
    map_clear(&by_memory, free);
    interval_pool_free(&pool);
}

/* ---- Piles that something else explains ----------------------------------------------------- */

static uint64_t highest_until(const struct series *series, uint64_t step)
{
    uint64_t highest = 0;
    for (size_t i = 0; i < series->count && series->at[i].high.step <= step; i++)
        highest = larger(series->at[i].high.value, highest);
    return highest;
}

/* An allocator that keeps its blocks adds one whenever a level is the largest so far. */
static bool follows_demand(const struct pile *pile, const struct run_outline *run,
                           const struct trends *trends)
{
    const struct clock *clock = run->lives.axis.by_submits ? &trends->submits : &trends->frames;
    const struct series *used = &clock->of[QUANTITY_USED];
    const uint64_t last = pile->generations.at[pile->generations.count - 1].step;
    const uint64_t since = last - smaller(pile->rate.steps, last);
    const uint64_t folded = run->lives.axis.steps - clock->steps;
    if (since < folded)
        return false;

    /* The blocks may be used as badly as the earlier ones were, but not twice as badly. */
    const double most = (double)highest_until(used, UINT64_MAX);
    const double rise = most - (double)highest_until(used, since - folded);
    const double allocated = (double)highest_until(&clock->of[QUANTITY_ALLOCATED], UINT64_MAX);
    return rise > 0 && rise / most >= (double)pile->rate.bytes / allocated / 2;
}

/* The driver's memory counts under what holds it, if that is in a pile. */
static bool is_counted_elsewhere(const struct pile *pile)
{
    size_t counted = 0;
    for (size_t i = 0; i < pile->kept.count; i++)
        counted += pile->kept.at[i]->holder && pile->kept.at[i]->holder->pile;
    return lifetime_is_memory(&pile->example) && 2 * counted > pile->kept.count;
}

/* Whether it is of blocks or pools that are there for contents which do not pile up themselves. */
static bool is_needed(const struct pile *pile, const struct accumulation *all,
                      const struct trends *trends)
{
    const bool is_memory = lifetime_is_memory(&pile->example);
    size_t filled = 0;
    for (size_t i = 0; i < pile->kept.count; i++)
        filled += pile->kept.at[i]->filled > (is_memory ? pile->kept.at[i]->bytes / 2 : 0);
    if (pile->leader)
        return false;

    /* Many blocks that stay full show a leak that is spread over too many origins to be seen. */
    const bool is_filled = 2 * filled > pile->kept.count;
    if (is_memory)
        return pile->example.is_block && !(is_filled && pile->generations.count >= MANY_BLOCKS) &&
               follows_demand(pile, &all->run, trends);

    for (size_t i = 0; filled && i < all->piles.count; i++) {
        if (all->piles.at[i].leader == pile)
            return false;
    }
    return is_filled;
}

/* ---- Sums ----------------------------------------------------------------------------------- */

static const struct life *find_example(const struct pile *pile)
{
    struct map by_size = {0};
    const struct life *example = NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < pile->kept.count; i++) {
        const struct life *life = pile->kept.at[i];
        uint64_t *weight = map_entry(&by_size, life->bytes, sizeof *weight);
        if ((*weight += life->bytes + 1) > most) {
            most = *weight;
            example = life;
        }
    }
    map_clear(&by_size, free);
    return example;
}

static void sum_up(struct pile *pile, const struct run_outline *run, const struct lifetimes *table,
                   struct symbols *symbols)
{
    if (pile->kept.count) {
        const struct life *example = find_example(pile);
        pile_count_generations(pile);
        pile->example = *example->row;
        if (!trace_kind_is_own(lifetime_kind(example->row)) && example->holder) {
            lifetime_find_stack(example->holder->row, table->consumer.ledger, symbols);
            pile->example.stack = example->holder->row->stack;
        }
    }
    lifetime_find_stack(&pile->example, table->consumer.ledger, symbols);
    for (size_t i = 0; i < pile->generations.count; i++) {
        pile->tally.count += pile->generations.at[i].count;
        pile->tally.bytes += pile->generations.at[i].bytes;
    }
    pile->rate = generations_rate(&pile->generations);

    /* A burst has no rate of its own that would say what the run loses. */
    if (pile->type == PILE_AT_RESIZES && 2 * pile->rate.steps < run->lives.axis.steps)
        pile->rate = (struct rate){pile->tally.count, pile->tally.bytes, run->lives.axis.steps,
                                   pile->generations.count};
}

static void add_rates(struct accumulation *all, const struct pile *pile)
{
    const enum role role = pile->example.role;
    *(role == ROLE_ALLOCATION ? &all->allocated
      : role == ROLE_RESOURCE ? &all->bound
                              : &all->driver) += rate_bytes(&pile->rate);
    if (trace_kind_is_own(lifetime_kind(&pile->example)))
        all->objects[lifetime_kind(&pile->example)] += rate_count(&pile->rate);
}

/* Blocks have room for others too, so what fills them is the measure. */
bool hoard_has_bytes_of(const struct hoard *hoard, const struct pile *pile)
{
    const enum role measure =
        hoard->pile->example.role == ROLE_ALLOCATION ? ROLE_ALLOCATION : ROLE_RESOURCE;
    return (pile == hoard->pile || pile->leader == hoard->pile) &&
           (pile->example.role == measure || pile->example.role == ROLE_OTHER);
}

static struct hoard make_hoard(const struct piles *piles, const struct pile *leader)
{
    struct hoard hoard = {leader};
    for (const struct pile *pile = piles->at; pile < piles->at + piles->count; pile++) {
        if (hoard_has_bytes_of(&hoard, pile))
            hoard.bytes += pile->tally.bytes;
        if (pile->leader == leader)
            hoard.followers[lifetime_kind(&pile->example)] += pile->tally.count;
    }

    /* The newest of their own allocations may be too young for a pile. */
    uint64_t own = 0;
    for (size_t i = 0; i < leader->kept.count; i++) {
        const struct life *holder = leader->kept.at[i]->holder;
        own += holder && holder->row->role == ROLE_ALLOCATION && !holder->row->is_block;
    }
    if (hoard.followers[TRACE_KIND_ALLOCATION] && own > hoard.followers[TRACE_KIND_ALLOCATION])
        hoard.followers[TRACE_KIND_ALLOCATION] = own;
    return hoard;
}

static int compare_hoards(const void *first, const void *second)
{
    const struct hoard *a = first, *b = second;
    if (pile_accumulates(a->pile) != pile_accumulates(b->pile))
        return GREATER_FIRST(pile_accumulates(a->pile), pile_accumulates(b->pile));
    if (a->bytes != b->bytes)
        return GREATER_FIRST(a->bytes, b->bytes);
    if (a->pile->tally.count != b->pile->tally.count)
        return GREATER_FIRST(a->pile->tally.count, b->pile->tally.count);
    return GREATER_FIRST(b->pile->example.id, a->pile->example.id);
}

static void list_hoards(struct accumulation *all)
{
    for (const struct pile *pile = all->piles.at; pile < all->piles.at + all->piles.count; pile++) {
        if (pile_counts(pile))
            add_rates(all, pile);
        if (pile->type == PILE_NONE || pile->leader)
            continue;
        *APPEND(all->hoards, all->count) = make_hoard(&all->piles, pile);
        all->sure_count += pile_accumulates(pile);
    }
    if (all->count)
        qsort(all->hoards, all->count, sizeof *all->hoards, compare_hoards);
}

/* ---- The whole ------------------------------------------------------------------------------ */

static void describe_run(struct run_outline *run, struct lifetimes *table,
                         const struct trends *trends, struct symbols *symbols,
                         struct step_axis axis)
{
    run->history_start = axis_step(&axis, table->start_steps);
    run->places = places_find(table->consumer.ledger);
    for (size_t i = 0; i < trends->resizes.count; i++) {
        const uint64_t step = axis_step(&axis, trends->resizes.at[i]);
        if (step > warm_up_steps(&axis) && step < axis.steps)
            generations_add(&run->resizes, (struct generation){step, step});
    }

    /* Otherwise it takes survivors from three parts of the run to be a suspect. */
    bool has_occasions = run->resizes.count >= LEAST_RESIZES;
    for (size_t i = 0; i < run->places.count; i++)
        has_occasions |= run->places.at[i].count > 1;
    run->lives = lives_find(table, symbols, axis, has_occasions ? 1 : 3);
}

static struct accumulation *find_on(struct lifetimes *table, const struct life_sums *ended,
                                    const struct trends *trends, struct symbols *symbols,
                                    struct step_axis axis)
{
    struct accumulation *all = new_array(1, sizeof *all);
    all->run.lives.axis = axis;
    if (!(all->known = axis.steps >= LEAST_STEPS))
        return all;

    describe_run(&all->run, table, trends, symbols, axis);
    all->run.last_load = find_last_load(&all->run.lives, ended);
    struct piles *piles = &all->piles;
    *piles = piles_find(&all->run);
    join_alike(piles);
    count_aliases_once(&all->run.lives);
    enlargements_find(piles, ended, &axis);
    for (size_t i = 0; i < piles->count; i++) {
        if (piles->at[i].type != PILE_NONE)
            sum_up(&piles->at[i], &all->run, table, symbols);
    }
    for (size_t i = 0; i < piles->count; i++) {
        if (piles->at[i].type != PILE_NONE && is_counted_elsewhere(&piles->at[i]))
            dismiss(&piles->at[i]);
    }
    piles_find_leaders(piles);
    for (size_t i = 0; i < piles->count; i++) {
        if (piles->at[i].type != PILE_NONE && is_needed(&piles->at[i], all, trends))
            dismiss(&piles->at[i]);
    }
    list_hoards(all);
    return all;
}

enum trace_kind accumulation_steepest(const struct accumulation *all)
{
    enum trace_kind steepest = 0;
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        steepest = all->objects[kind] > all->objects[steepest] ? kind : steepest;
    return steepest;
}

static bool is_steeper(const struct accumulation *a, const struct accumulation *b)
{
    if (accumulation_bytes(a) != accumulation_bytes(b))
        return accumulation_bytes(a) > accumulation_bytes(b);
    return a->objects[accumulation_steepest(a)] > b->objects[accumulation_steepest(b)];
}

struct accumulation *accumulation_find(struct lifetimes *table, const struct life_sums *ended,
                                       const struct trends *trends, struct symbols *symbols)
{
    struct accumulation *frames = find_on(table, ended, trends, symbols, lifetimes_frames(table));
    struct accumulation *submits = find_on(table, ended, trends, symbols, lifetimes_submits(table));
    const bool by_submits = lifetimes_axis(table).by_submits || is_steeper(submits, frames);
    accumulation_free(by_submits ? &frames : &submits);
    return by_submits ? submits : frames;
}

void accumulation_free(struct accumulation **accumulation)
{
    struct accumulation *all = *accumulation;
    if (!all)
        return;
    piles_free(&all->piles);
    places_free(&all->run.places);
    free(all->run.resizes.at);
    free(all->run.lives.at);
    free(all->hoards);
    free(all);
    *accumulation = NULL;
}
