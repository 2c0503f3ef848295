/* It is not known beforehand what the leaked objects have in common. So they are grouped in several
 * ways, from narrow to wide, and each grouping judges what the earlier ones have left. */
#include "analysis/model/piles.h"

#include "analysis/model/describe.h"
#include "analysis/model/replacements.h"
#include "analysis/model/tree.h"
#include "base/program/memory.h"

/* The levels of the tree. The value of each group is the struct life_list of its members. */
enum level {
    LEVEL_SITE,
    LEVEL_STACK,
    LEVEL_ORIGIN,
    LEVEL_SIZE,
    LEVEL_COUNT,
};

struct search {
    struct run_outline *run;
    struct piles found;
};

/* A block has the stack of whichever resource happened to open it. */
static struct group_key key_of_site(const struct lifetime *row, const void *data)
{
    const uintptr_t place =
        row->is_block ? row->as.memory.memory_type : (uintptr_t)row->stack->site;
    return (struct group_key){{(uintptr_t)lifetime_kind_name(row), row->is_block, place}};
}

static struct group_key key_of_stack(const struct lifetime *row, const void *data)
{
    return row->is_block ? (struct group_key){0} : key_by_stack(row, data);
}

static struct group_key key_of_origin(const struct lifetime *row, const void *data)
{
    return row->is_block ? (struct group_key){0} : key_by_origin(row, data);
}

static void add_life(struct tree *tree, struct life *life)
{
    tree_add(tree, life->row, 0);
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        struct life_list *members = group_value(tree_last(tree, level), sizeof *members);
        *APPEND(members->at, members->count) = life;
    }
}

/* How many objects of a stack are old at a step. */
static uint64_t count_old(const struct life_list *stack, uint64_t step, uint64_t age)
{
    uint64_t count = 0;
    for (size_t i = 0; i < stack->count && stack->at[i]->born + age <= step; i++)
        count += stack->at[i]->died >= step ? stack->at[i]->row->count : 0;
    return count;
}

/* Among slots that are filled with several sizes or names, one of those may gain by chance. Their
 * stack as a whole then has not. */
static bool stack_has_gained(const struct run_outline *run, const struct life_list *stack,
                             const struct pile *pile)
{
    const uint64_t steps = run->lives.axis.steps, age = steps / OLD_SHARE;
    const uint64_t first = pile->kept.at[0]->born, end = pile->kept.at[0]->died;
    uint64_t later = 0;
    for (size_t i = 0; i < pile->kept.count; i++) {
        const struct life *life = pile->kept.at[i];
        later += life->born > first && life->born + age <= end ? life->row->count : 0;
    }
    return !later || count_old(stack, end, age) >= count_old(stack, first + age, age) + later / 2;
}

/* Judges the members that are in no pile yet. */
static struct pile judge(struct search *search, const struct group *group, bool is_part)
{
    const struct life_list *members = group->value;
    struct life_list left = {new_array(members->count, sizeof *left.at)};
    for (size_t i = 0; i < members->count; i++) {
        if (!members->at[i]->pile)
            left.at[left.count++] = members->at[i];
    }
    const struct pile pile =
        left.count ? survivors_judge(search->run, left, is_part) : (struct pile){0};
    free(left.at);
    return pile;
}

static void keep(struct search *search, struct pile pile)
{
    *APPEND(search->found.at, search->found.count) = pile;
    for (size_t i = 0; i < pile.kept.count; i++)
        pile.kept.at[i]->pile = search->found.count;
}

static void try_whole(struct search *search, const struct group *group, enum pile_type least)
{
    struct pile pile = judge(search, group, false);
    if (pile.type >= least)
        keep(search, pile);
    else
        pile_free(&pile);
}

static void try_within(struct search *search, const struct group *group, const struct group *stack,
                       bool is_part)
{
    struct pile pile = judge(search, group, is_part);
    if (pile_accumulates(&pile) && stack_has_gained(search->run, stack->value, &pile))
        keep(search, pile);
    else
        pile_free(&pile);
}

static bool is_slowing(struct search *search, const struct group *group)
{
    struct pile pile = judge(search, group, false);
    const bool slows = pile.type == PILE_SLOWING;
    pile_free(&pile);
    return slows;
}

/* A group with one child is that child. */
static void search_stack(struct search *search, const struct group *stack)
{
    const bool fills_up = stack->count > 1 && is_slowing(search, stack);
    for (size_t i = 0; i < stack->count; i++) {
        const struct group *origin = stack->children[i];
        for (size_t j = 0; origin->count > 1 && j < origin->count; j++)
            try_within(search, origin->children[j], stack, true);
        if (stack->count > 1)
            try_within(search, origin, stack, fills_up);
    }
    try_whole(search, stack, PILE_STEADY);
}

/* What is undecided goes by stacks alone, or one cache would be listed many times. */
static void search_site(struct search *search, const struct group *site)
{
    for (size_t i = 0; i < site->count; i++)
        search_stack(search, site->children[i]);
    if (site->count > 1)
        try_whole(search, site, PILE_STEADY);
    for (size_t i = 0; i < site->count; i++)
        try_whole(search, site->children[i], PILE_ONE_RETURN);
}

static void free_list(void *list)
{
    free(((struct life_list *)list)->at);
    free(list);
}

struct piles piles_find(struct run_outline *run)
{
    struct search search = {run};
    struct tree tree = {{key_of_site, key_of_stack, key_of_origin, key_by_size},
                        .free_value = free_list};
    replacements_mark(&run->lives);
    for (size_t i = 0; i < run->lives.count; i++) {
        if (run->lives.at[i].is_judged)
            add_life(&tree, &run->lives.at[i]);
    }
    for (size_t i = 0; i < tree.root.count; i++)
        search_site(&search, tree.root.children[i]);
    tree_clear(&tree);
    return search.found;
}

void piles_free(struct piles *piles)
{
    for (size_t i = 0; i < piles->count; i++)
        pile_free(&piles->at[i]);
    free(piles->at);
    *piles = (struct piles){0};
}
