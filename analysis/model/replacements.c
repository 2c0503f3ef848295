#include "analysis/model/replacements.h"

#include "analysis/model/tree.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* What happens in more parts of the run than this is no loading or unloading. */
#define GRADUAL 2

#define LAG 3 /* Steps between a death and the birth that replaces it. */

/* The objects of one stack, kind and usage. */
struct family {
    const struct group *purpose; /* That of its kind and usage. */
    uint64_t last_birth;
    uint64_t survivors;
    uint64_t timely; /* Those of them that were born just as a slot was given up. */
    uint64_t dead, death_steps, last_death; /* The second: about how many steps they died in. */
    uint64_t lost;                          /* Those that died after its last birth. */
    unsigned born_parts, lost_parts;        /* A bit for each part of the run. */
    bool replaces;
};

static bool gives_up_slots(const struct family *family)
{
    return __builtin_popcount(family->lost_parts) > GRADUAL;
}

static struct group_key key_by_purpose(const struct lifetime *row, const void *data)
{
    return (struct group_key){{lifetime_kind(row), lifetime_usage(row)}};
}

static void count_life(struct family *family, const struct life *life, const struct step_axis *axis)
{
    const uint64_t steps = axis->steps;
    if (life->born >= closing_step(axis))
        return;
    if (life->died >= closing_step(axis)) {
        family->survivors += life->row->count;
        family->born_parts |= 1u << part_of_run(life->born, steps, RUN_PARTS);
        return;
    }
    family->dead += life->row->count;
    family->death_steps += life->died != family->last_death;
    family->last_death = life->died;
    if (life->died > family->last_birth) {
        family->lost += life->row->count;
        family->lost_parts |= 1u << part_of_run(life->died, steps, RUN_PARTS);
    }
}

struct slot_key {
    const struct group *purpose;
    uint64_t step;
};

/* `families` has that of each life. */
static void count_timely(const struct lives *lives, struct family *const *families)
{
    struct interner freed = {0};
    for (size_t i = 0; i < lives->count; i++) {
        if (families[i] && gives_up_slots(families[i]) && lives->at[i].died < lives->axis.steps)
            intern(&freed, &(struct slot_key){families[i]->purpose, lives->at[i].died},
                   sizeof(struct slot_key), 0);
    }
    for (size_t i = 0; freed.by_hash.count && i < lives->count; i++) {
        const struct life *life = &lives->at[i];
        if (!families[i] || life->born >= closing_step(&lives->axis) ||
            life->died < closing_step(&lives->axis))
            continue;
        bool is_timely = false;
        for (uint64_t lag = 0; lag <= 2 * LAG && !is_timely; lag++)
            is_timely = intern_find(
                &freed, &(struct slot_key){families[i]->purpose, life->born + lag - LAG},
                sizeof(struct slot_key));
        families[i]->timely += is_timely * life->row->count;
    }
    intern_clear(&freed);
}

/* Whether its own objects are replaced one by one, as in slots and unlike those of a level. */
static bool turns_over(const struct family *family)
{
    return 2 * family->death_steps > family->dead;
}

/* The likeliest to fill the slots comes first. */
static int compare_families(const void *first, const void *second)
{
    const struct family *a = *(struct family *const *)first, *b = *(struct family *const *)second;
    if (turns_over(a) != turns_over(b))
        return GREATER_FIRST(turns_over(a), turns_over(b));
    return GREATER_FIRST((double)a->timely * (double)a->timely / (double)a->survivors,
                         (double)b->timely * (double)b->timely / (double)b->survivors);
}

/* Shares out the slots that the stacks of one purpose have given up, among those that kept
 * making. */
static void share_slots(const struct group *purpose)
{
    struct family **makers = NULL;
    size_t count = 0;
    uint64_t slots = 0;
    for (size_t i = 0; i < purpose->count; i++) {
        struct family *family = purpose->children[i]->value;
        if (gives_up_slots(family))
            slots += family->lost;
        else if (__builtin_popcount(family->born_parts) > GRADUAL)
            *APPEND(makers, count) = family;
    }
    if (count)
        qsort(makers, count, sizeof *makers, compare_families);

    /* Those that died young have no rows, so half as many slots are enough. */
    for (size_t i = 0; i < count && slots; i++) {
        if (makers[i]->survivors > 2 * slots)
            continue;
        makers[i]->replaces = true;
        slots -= smaller(makers[i]->survivors, slots);
    }
    free(makers);
}

void replacements_mark(struct lives *lives)
{
    struct tree tree = {{key_by_purpose, key_by_stack}, .free_value = free};
    struct family **families = new_array(lives->count + 1, sizeof *families);
    for (size_t i = 0; i < lives->count; i++) {
        if (!lives->at[i].is_judged)
            continue;
        families[i] = group_value(tree_add(&tree, lives->at[i].row, 0), sizeof **families);
        families[i]->purpose = tree_last(&tree, 0);
        families[i]->last_birth = lives->at[i].born;
    }
    for (size_t i = 0; i < lives->count; i++) {
        if (families[i])
            count_life(families[i], &lives->at[i], &lives->axis);
    }
    count_timely(lives, families);
    for (size_t i = 0; i < tree.root.count; i++)
        share_slots(tree.root.children[i]);
    for (size_t i = 0; i < lives->count; i++)
        lives->at[i].replaces = families[i] && families[i]->replaces;
    free(families);
    tree_clear(&tree);
}
