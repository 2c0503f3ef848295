#include "analysis/savings/blocks.h"

#include "analysis/model/contents.h"
#include "analysis/model/tree.h"
#include "base/containers/arithmetic.h"
#include "base/program/maps.h"

#define TINY_BYTES (256 << 10)
#define MANY_TINY 100 /* From one origin. */

/* ---- Whether a block stays as it is --------------------------------------------------------- */

/* A state shows one moment. This is what the table of lifetimes knows of the rest. */
struct block_lives {
    const struct analysis *analysis;
    const struct run *run;
    struct state *const *states;
    bool is_read;
    struct map last_rows; /* By id. It lacks most short lives. */
};

static bool is_in_a_state(const struct block_lives *lives, const struct lifetime *row)
{
    for (enum block_moment moment = 0; moment < BLOCK_MOMENTS; moment++) {
        const struct state *state = lives->states[moment];
        /* A peak that is folded lies before the birth of every row. */
        if (state && state->place.position < row->to &&
            (row->born <= state->place.position || row->born == lives->analysis->start.position))
            return true;
    }
    return false;
}

static bool may_end_life_in_block(const struct lifetime *row)
{
    return row->end != ROW_CHANGED && (row->role == ROLE_ALLOCATION || row->in_allocation);
}

/* Most rows of the peak and of the end are the last of their objects, and need no search. */
static bool is_last_row(const struct lifetimes *table, const struct lifetime *row)
{
    const bool is_of_table = (uintptr_t)row - (uintptr_t)table->rows < table->count * sizeof *row;
    return is_of_table && row->end != ROW_UNBOUND && may_end_life_in_block(row);
}

static const struct lifetime *last_row(struct block_lives *lives, const struct lifetime *object)
{
    if (is_last_row(&lives->analysis->lifetimes, object))
        return object;
    if (!lives->is_read) {
        lifetimes_foreach (row, &lives->analysis->lifetimes) {
            if (may_end_life_in_block(row) && is_in_a_state(lives, row))
                map_put(&lives->last_rows, row->id, row);
        }
    }
    lives->is_read = true;
    return map_get(&lives->last_rows, object->id);
}

/* The frames, or submits, up to a position; as far as the samples of the steady state tell. */
static uint64_t steps_before(const struct block_lives *lives, uint64_t position)
{
    const struct steady_samples *samples = &lives->analysis->trends->steady;
    size_t low = 0, high = samples->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (samples->at[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint64_t)low << samples->shift;
}

/* In a run that is too short for that, half of it will do. */
static bool is_long(uint64_t steps, uint64_t enough, uint64_t of_run)
{
    return steps >= enough || steps * 2 >= of_run;
}

static bool lives_long(struct block_lives *lives, const struct lifetime *resource)
{
    const struct lifetime *last = last_row(lives, resource);
    return last && is_long(steps_before(lives, last->to) - steps_before(lives, last->born),
                           LEAST_STEPS, steps_before(lives, POSITION_NEVER));
}

/* Not if it is freed moments later, or is a spare that its allocator soon fills again. */
static bool stays_empty(struct block_lives *lives, const struct layout *block, uint64_t position)
{
    const struct lifetime *last = last_row(lives, block->memory);
    if (!last)
        return false;
    const struct run *run = lives->run;
    const struct vacancy *vacancy = contents_vacancy(last->contents);
    const uint64_t steps =
        run_step(run, vacancy->latest_bind > position ? vacancy->longest : vacancy->last);
    if (!run->steps)
        return last->end != ROW_DESTROYED && vacancy->latest_bind <= position;
    return is_long(steps, long_steps(run->steps), run->steps);
}

static bool is_bound_into_later(struct block_lives *lives, const struct layout *block,
                                uint64_t position)
{
    const struct lifetime *last = last_row(lives, block->memory);
    return last && contents_vacancy(last->contents)->latest_bind > position;
}

/* The largest resource in it that lives long, or NULL if resources only pass through it. */
static const struct lifetime *keeper_of(struct block_lives *lives, const struct layout *block)
{
    const struct lifetime *keeper = NULL;
    for (size_t i = 0; i < block->count; i++) {
        const struct lifetime *row = block->at[i].resource;
        if ((!keeper || lifetime_goes_before(row, keeper)) && lives_long(lives, row))
            keeper = row;
    }
    return keeper;
}

/* ---- One moment ----------------------------------------------------------------------------- */

/* The value of a group of blocks. */
struct block_sums {
    uint64_t slack, smallest;
    const struct layout *largest;
    const struct lifetime *keeper; /* Of that one. */
    bool has_settled;              /* Nothing is bound into one of them later. */
};

/* The blocks of one state that have a pattern. */
struct survey {
    const struct state *state;
    struct tree groups[PATTERN_COUNT - PATTERN_PINNED];
    uint64_t room[TRACE_MAX_MEMORY_TYPES]; /* The largest gap in a block that has no pattern. */
};

/* Which resource happened to open a block says nothing of it. */
static struct group_key key_by_memory_type(const struct lifetime *row, const void *data)
{
    return (struct group_key){{row->heap, row->as.memory.memory_type}};
}

static struct tree *groups_of(struct survey *survey, enum pattern pattern)
{
    return &survey->groups[pattern - PATTERN_PINNED];
}

static void survey_add(struct survey *survey, enum pattern pattern, const struct layout *block,
                       const struct lifetime *keeper, bool has_settled)
{
    struct group *group = tree_add(groups_of(survey, pattern), block->memory, block->memory->bytes);
    struct block_sums *found = group_value(group, sizeof *found);
    found->slack += occupancy_slack(&block->occupancy);
    if (!found->smallest || block->memory->bytes < found->smallest)
        found->smallest = block->memory->bytes;
    found->has_settled |= has_settled;
    if (group->largest == block->memory) {
        found->largest = block;
        found->keeper = keeper;
    }
}

static void survey_block(struct survey *survey, struct block_lives *lives,
                         const struct layout *block)
{
    const struct lifetime *memory = block->memory, *keeper;
    const uint64_t position = survey->state->place.position;
    if (memory->role != ROLE_ALLOCATION || block->occupancy.opaque ||
        lifetime_has(memory, TRACE_FLAG_IMPORTED | TRACE_FLAG_EXTERNAL | TRACE_FLAG_EXPORTED))
        return;

    uint64_t *room = &survey->room[memory->as.memory.memory_type % TRACE_MAX_MEMORY_TYPES];
    if (!block->count) {
        if (stays_empty(lives, block, position))
            survey_add(survey, PATTERN_EMPTY, block, NULL, true);
    } else if (memory->bytes < TINY_BYTES) {
        survey_add(survey, PATTERN_TINY, block, NULL, true);
    } else if (block->occupancy.used <= memory->bytes / 4 && (keeper = keeper_of(lives, block))) {
        survey_add(survey, PATTERN_PINNED, block, keeper,
                   !is_bound_into_later(lives, block, position));
    } else if (block->occupancy.largest_gap > *room) {
        *room = block->occupancy.largest_gap;
    }
}

static void survey_take(struct survey *survey, struct block_lives *lives, const struct state *state)
{
    *survey = (struct survey){state};
    for (enum pattern pattern = PATTERN_PINNED; pattern < PATTERN_COUNT; pattern++)
        *groups_of(survey, pattern) =
            (struct tree){{pattern == PATTERN_TINY ? key_by_origin : key_by_memory_type},
                          .lists_ids = true,
                          .free_value = free};
    if (!state)
        return;
    state_foreach_layout (layout, state)
        survey_block(survey, lives, layout);
}

static void survey_free(struct survey *survey)
{
    for (enum pattern pattern = PATTERN_PINNED; pattern < PATTERN_COUNT; pattern++)
        tree_clear(groups_of(survey, pattern));
}

/* All slack can go if one block could shrink, or what keeps several fits elsewhere. Otherwise they
 * would be packed into blocks like the smallest. */
static uint64_t freed_by_moving(const struct survey *survey, const struct group *group,
                                const struct block_sums *found)
{
    const uint32_t type = group->largest->as.memory.memory_type % TRACE_MAX_MEMORY_TYPES;
    const uint64_t used = group->allocations.bytes - found->slack;
    if (group->allocations.count == 1 || used <= survey->room[type])
        return found->slack;
    return found->slack - (found->smallest - used % found->smallest) % found->smallest;
}

static struct phrase describe_keepers(const struct block_sums *found, uint64_t blocks)
{
    const char *name = lifetime_name(found->keeper);
    const struct phrase keeper = name ? phrase("\"%s\"", shortened(name, 200).text)
                                      : phrase("one %s", lifetime_kind_name(found->keeper));
    const size_t others = found->largest->count - 1;
    return phrase("nearly empty: %s of %s holds only %s, in %s%s",
                  blocks > 1 ? "one" : "this block", show_bytes(found->largest->memory->bytes).text,
                  show_bytes(found->largest->occupancy.used).text, keeper.text,
                  others ? phrase(" and %s more", show_count(others).text).text : "");
}

/* Only its `frees` is set of its figures. A group that the survey lacks gives a zeroed saving. */
static struct saving saving_of(struct survey *survey, enum pattern pattern,
                               const struct group *like, bool *has_settled)
{
    const struct tree *groups = groups_of(survey, pattern);
    const struct group *group = tree_match(groups, &groups->root, like);
    const struct block_sums *found = group->value;
    if (!found)
        return (struct saving){0};

    *has_settled = found->has_settled;
    struct saving saving = {
        .pattern = pattern,
        .caveat = CAVEAT_DESIGN,
        .frees = found->slack,
        .tally = group->allocations,
        .example = group->largest,
        .culprit = found->keeper ? found->keeper : group->largest,
        .state = survey->state,
        .ids = group->ids,
        .advice = pattern_types[pattern].advice,
    };
    if (pattern == PATTERN_PINNED) {
        saving.frees = freed_by_moving(survey, group, found);
        saving.evidence = describe_keepers(found, group->allocations.count);
    } else if (pattern == PATTERN_TINY) {
        saving.evidence = phrase("of only %s in all", show_bytes(saving.tally.bytes).text);
    } else {
        saving.evidence = phrase("with nothing bound, and kept");
    }
    return saving;
}

/* ---- All moments ---------------------------------------------------------------------------- */

/* A group is listed once, when the first survey that has it is gone through, and is described as it
 * is where it frees most. A block that is still being filled at the peak is no finding by
 * itself. */
static void add_group(struct savings *savings, const struct run *run, struct survey *surveys,
                      enum block_moment moment, enum pattern pattern, const struct group *group)
{
    struct saving at[BLOCK_MOMENTS], saving = {0};
    for (enum block_moment each = 0; each < BLOCK_MOMENTS; each++) {
        bool has_settled = false;
        at[each] = saving_of(&surveys[each], pattern, group, &has_settled);
        if (at[each].example && each < moment)
            return;
        if (at[each].example && (has_settled || each != BLOCKS_AT_PEAK) &&
            (!saving.example || at[each].frees > saving.frees))
            saving = at[each];
    }
    if (!saving.example)
        return;

    /* No want of slack brings the peak below that of the used bytes. */
    const uint64_t allocated = surveys[BLOCKS_AT_PEAK].state->occupancy.size;
    const uint64_t slack = excess_over(allocated, run->peak.value);
    saving.bytes = smaller(at[BLOCKS_AT_PEAK].frees, slack);
    saving.steady_bytes = at[BLOCKS_AT_STEADY].frees;
    saving.frees = larger(saving.bytes, saving.frees);
    if (pattern == PATTERN_TINY ? saving.tally.count >= MANY_TINY
                                : saving_is_worthwhile(saving.frees, allocated))
        *APPEND(savings->at, savings->count) = saving;
}

void savings_of_blocks(struct savings *savings, const struct run *run,
                       struct state *const states[BLOCK_MOMENTS], struct interner *id_lists)
{
    const size_t first = savings->count;
    struct block_lives lives = {run->analysis, run, states};
    struct survey surveys[BLOCK_MOMENTS];
    for (enum block_moment moment = 0; moment < BLOCK_MOMENTS; moment++)
        survey_take(&surveys[moment], &lives, states[moment]);

    for (enum block_moment moment = 0; moment < BLOCK_MOMENTS; moment++) {
        for (enum pattern pattern = PATTERN_PINNED; pattern < PATTERN_COUNT; pattern++) {
            const struct group *root = &groups_of(&surveys[moment], pattern)->root;
            for (size_t i = 0; i < root->count; i++)
                add_group(savings, run, surveys, moment, pattern, root->children[i]);
        }
    }
    for (size_t i = first; i < savings->count; i++) {
        struct id_list *ids = &savings->at[i].ids;
        const size_t size = ids->count * sizeof *ids->at;
        ids->at = memcpy(intern_entry(id_lists, ids->at, size, size), ids->at, size);
    }
    for (enum block_moment moment = 0; moment < BLOCK_MOMENTS; moment++)
        survey_free(&surveys[moment]);
    map_clear(&lives.last_rows, NULL);
}
