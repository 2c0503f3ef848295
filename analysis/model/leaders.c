#include "analysis/model/leaders.h"

#include "base/containers/array.h"
#include "base/program/memory.h"

/* The capture does not say what a view is of, so these follow a pile with the same generations. */
static const struct {
    enum trace_kind kind, leader;
} attendants[] = {
    {TRACE_KIND_IMAGE_VIEW, TRACE_KIND_IMAGE},
    {TRACE_KIND_IMAGE_VIEW, TRACE_KIND_SWAPCHAIN},
    {TRACE_KIND_FRAMEBUFFER, TRACE_KIND_IMAGE},
    {TRACE_KIND_FRAMEBUFFER, TRACE_KIND_IMAGE_VIEW},
    {TRACE_KIND_SAMPLER, TRACE_KIND_IMAGE},
    {TRACE_KIND_BUFFER_VIEW, TRACE_KIND_BUFFER},
    {TRACE_KIND_ACCELERATION_STRUCTURE, TRACE_KIND_BUFFER},
    {TRACE_KIND_TENSOR_VIEW, TRACE_KIND_TENSOR},
};

static uint32_t kind_of(const struct pile *pile)
{
    return lifetime_kind(&pile->example);
}

static bool attends(const struct pile *pile, const struct pile *leader)
{
    for (size_t i = 0; i < LENGTH(attendants); i++) {
        if (attendants[i].kind == kind_of(pile) && attendants[i].leader == kind_of(leader))
            return true;
    }
    return false;
}

/* How many objects of a pile were made in a generation of another. */
static size_t count_contemporaries(const struct pile *pile, const struct pile *other)
{
    size_t count = 0, cursor = 0;
    for (size_t i = 0; i < pile->kept.count; i++)
        count += generations_cover(&other->generations, &cursor, pile->kept.at[i]->born);
    return count;
}

static bool comes_with(const struct pile *pile, const struct pile *other)
{
    return 4 * count_contemporaries(pile, other) >= 3 * pile->kept.count &&
           2 * count_contemporaries(other, pile) >= other->kept.count;
}

static bool is_enlarged_with(const struct pile *memory, const struct pile *resource)
{
    const double ratio = rate_bytes(&memory->rate) / rate_bytes(&resource->rate);
    return memory->type == PILE_ENLARGED && resource->type == PILE_ENLARGED &&
           memory->example.role == ROLE_ALLOCATION && resource->example.role == ROLE_RESOURCE &&
           ratio > 0.5 && ratio < 2;
}

static const struct pile *root_of(const struct pile *pile)
{
    while (pile->leader)
        pile = pile->leader;
    return pile;
}

/* Of several leaders, the one with the most bytes wins. */
static void follow(struct pile *pile, const struct pile *leader)
{
    if (root_of(leader) != pile &&
        (!pile->leader || leader->tally.bytes > pile->leader->tally.bytes))
        pile->leader = leader;
}

/* Memory follows what fills it, and so does a pool, unless the program makes one pool for each
 * generation and so has forgotten the pool. */
static void follow_contents(struct piles *piles, struct pile *contents, size_t *held)
{
    const struct life *last = NULL;
    for (size_t i = 0; i < contents->kept.count; i++) {
        const struct life *holder = contents->kept.at[i]->holder;
        if (holder && holder->pile && holder != last)
            held[holder->pile - 1]++;
        last = holder;
    }
    for (size_t i = 0; i < contents->kept.count; i++) {
        const struct life *holder = contents->kept.at[i]->holder;
        if (!holder || !holder->pile || !held[holder->pile - 1])
            continue;
        struct pile *holders = &piles->at[holder->pile - 1];
        const bool is_most = 2 * held[holder->pile - 1] >= holders->kept.count;
        held[holder->pile - 1] = 0;
        if (!is_most || holders->type == PILE_NONE || holders == contents)
            continue;
        if (!lifetime_is_memory(&holders->example) && comes_with(contents, holders))
            follow(contents, holders);
        else
            follow(holders, contents);
    }
}

void piles_find_leaders(struct piles *piles)
{
    size_t *held = new_array(piles->count + 1, sizeof *held);
    for (struct pile *pile = piles->at; pile < piles->at + piles->count; pile++) {
        if (pile->type == PILE_NONE)
            continue;
        follow_contents(piles, pile, held);
        for (const struct pile *other = piles->at; other < piles->at + piles->count; other++) {
            if (other->type != PILE_NONE && (is_enlarged_with(pile, other) ||
                                             (attends(pile, other) && comes_with(pile, other))))
                follow(pile, other);
        }
    }
    for (struct pile *pile = piles->at; pile < piles->at + piles->count; pile++) {
        if (pile->leader)
            pile->leader = root_of(pile);
    }
    free(held);
}
