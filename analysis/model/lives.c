#include "analysis/model/lives.h"

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

static bool is_whole_life(const struct lifetime *row)
{
    const uint32_t kind = lifetime_kind(row);
    const bool is_held = trace_kind_is_memory(kind) && row->holder;
    return row->end != ROW_CHANGED && row->end != ROW_UNBOUND &&
           (trace_kind_is_own(kind) || is_held);
}

static struct life life_of(struct lifetime *row, const struct step_axis *axis)
{
    return (struct life){
        .row = row,
        .born = axis_step(axis, lifetime_birth(row)),
        .died = row->end == ROW_IS_CURRENT ? axis->steps : axis_step(axis, row->ended),
    };
}

/* Most runs have no kind to judge, and then no symbol is looked up. What may be cleaned up in the
 * last tenth counts as surviving here. */
static void choose_kinds(bool *chosen, const struct lifetimes *table, const struct step_axis *axis,
                         unsigned least_parts)
{
    unsigned parts[TRACE_KIND_COUNT] = {0};
    lifetimes_foreach (row, table) {
        const struct life life = life_of(row, axis);
        if (is_whole_life(row) && life.born < axis->steps && life.died >= closing_step(axis))
            parts[lifetime_kind(row)] |= 1u << part_of_run(life.born, axis->steps, RUN_PARTS);
    }
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        chosen[kind] = (unsigned)__builtin_popcount(parts[kind]) >= least_parts;
}

static uint64_t id_of(const void *life)
{
    return ((const struct life *)life)->row->id;
}

static int compare_id(const void *id, const void *life)
{
    return GREATER_FIRST(id_of(life), *(const uint64_t *)id);
}

/* Whether the two were together to the end. A program may free a block before what lies in it, and
 * may take some frames to shut down. */
static bool ends_with(const struct life *life, const struct life *other,
                      const struct step_axis *axis)
{
    return other->died >= life->died || other->died >= closing_step(axis);
}

static uint64_t own_bytes(const struct life *life)
{
    const struct lifetime *row = life->row;
    if (row->role == ROLE_RESOURCE) /* It has bytes only while it has memory. */
        return life->holder ? row->bytes : 0;

    /* A leaked pool or swapchain takes the size of the memory that it held, which is added anyway.
     * Whatever else lies in an allocation does so through a buffer. */
    const bool only_holds =
        lifetime_kind(row) == TRACE_KIND_COMMAND_POOL || lifetime_kind(row) == TRACE_KIND_SWAPCHAIN;
    return only_holds || row->in_allocation ? 0 : row->bytes;
}

static void link_to_holder(struct lives *lives, struct life *life)
{
    struct lifetime *row = life->row;
    struct life *holder =
        row->holder ? bsearch(&row->holder, lives->at, lives->count, sizeof *life, compare_id)
                    : NULL;
    if (holder && ends_with(life, holder, &lives->axis))
        life->holder = holder;

    life->bytes += own_bytes(life);
    if (!holder || life->holder != holder || !ends_with(holder, life, &lives->axis))
        return;
    if (lifetime_is_memory(row))
        holder->bytes += row->bytes;
    else if (!lifetime_is_memory(holder->row))
        holder->filled += row->count;
    else if (life->born <= holder->born + lives->axis.steps / OLD_SHARE)
        holder->filled += life->bytes;
}

static uint64_t sum_key(const struct lifetime *row)
{
    return (uint64_t)row->as.created.stack << 32 | lifetime_kind(row);
}

static void add_short_lives(struct lives *lives, const struct life_sums *sums)
{
    /* Ages in submits may come from before the last frame, which says nothing of what follows. */
    if (lives->axis.after_presents)
        return;
    struct map longest = {0};
    life_sums_foreach (sum, sums) {
        uint64_t *age = map_entry(&longest, sum_key(&sum->example), sizeof *age);
        const uint64_t own = axis_step(&lives->axis, sum->longest);
        *age = larger(own, *age);
    }
    for (struct life *life = lives->at; life < lives->at + lives->count; life++) {
        const uint64_t *age = map_get(&longest, sum_key(life->row));
        life->longest_short = age ? *age : 0;
    }
    map_clear(&longest, free);
}

struct lives lives_find(struct lifetimes *table, struct symbols *symbols, struct step_axis axis,
                        unsigned least_parts)
{
    struct lives lives = {axis};
    bool chosen[TRACE_KIND_COUNT], any = false;
    choose_kinds(chosen, table, &axis, least_parts);
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++)
        any |= chosen[kind];
    if (!any)
        return lives;

    lifetimes_foreach (row, table) {
        struct life life = life_of(row, &axis);
        if (!is_whole_life(row) || !life_age(&life))
            continue;
        life.is_judged = chosen[lifetime_kind(row)];
        *APPEND(lives.at, lives.count) = life;
        if (life.is_judged)
            lifetime_find_stack(row, table->consumer.ledger, symbols);
    }
    sort_by_key(lives.at, lives.count, sizeof *lives.at, id_of);
    for (size_t i = 0; i < lives.count; i++)
        link_to_holder(&lives, &lives.at[i]);
    add_short_lives(&lives, &table->sums);
    return lives;
}
