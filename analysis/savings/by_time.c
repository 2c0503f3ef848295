/* The patterns in which a whole resource is not needed for some of its life, or for all of it. */
#include "analysis/savings/rules.h"
#include "base/containers/arithmetic.h"

static struct spare judge_whole_life(const struct run *run, const struct stay *stay,
                                     const struct need *need)
{
    const uint64_t born = run_step(run, need->born), ended = run_step(run, need->ended);
    struct spare spare = {.number = excess_over(ended, born)};
    spare.caveat = need_gap_throughout(run, stay, need, &spare.gap);
    return spare;
}

struct spare judge_never_used(const struct run *run, const struct stay *stay,
                              const struct need *need)
{
    return need->level == NEED_UNTOUCHED ? judge_whole_life(run, stay, need) : NO_SPARE;
}

struct spare judge_never_read(const struct run *run, const struct stay *stay,
                              const struct need *need)
{
    return need->level == NEED_WRITTEN ? judge_whole_life(run, stay, need) : NO_SPARE;
}

/* Older captures count the making of a texture's own mips as a read. */
static bool is_never_sampled(const struct lifetime *row)
{
    return lifetime_is_image(row) && lifetime_is_content(row) &&
           !(row->use->seen.how & (TRACE_USE_SAMPLED | TRACE_USE_ATTACHMENT));
}

static struct spare judge_after_use(const struct run *run, const struct stay *stay,
                                    const struct need *need)
{
    struct spare spare = {.number = run_step(run, need->last)};
    spare.caveat = need_gap_after(run, stay, need, &spare.gap);
    return spare;
}

struct spare judge_kept(const struct run *run, const struct stay *stay, const struct need *need)
{
    const bool applies = need->level == NEED_READ && !is_never_sampled(stay->row);
    return applies ? judge_after_use(run, stay, need) : NO_SPARE;
}

struct spare judge_never_sampled(const struct run *run, const struct stay *stay,
                                 const struct need *need)
{
    const bool applies = need->level == NEED_READ && is_never_sampled(stay->row);
    return applies ? judge_after_use(run, stay, need) : NO_SPARE;
}

struct spare judge_early(const struct run *run, const struct stay *stay, const struct need *need)
{
    struct spare spare = {.number = run_step(run, need->first)};
    if (need->level == NEED_READ)
        spare.caveat = need_gap_before(run, stay, need, &spare.gap);
    return spare;
}

struct spare judge_idle(const struct run *run, const struct stay *stay, const struct need *need)
{
    const struct instant from = stay->row->use->idle_from, to = stay->row->use->idle_to;
    if (need->level != NEED_READ || run->peak.position <= from.position ||
        to.position <= run->peak.position)
        return NO_SPARE;
    /* Within a frame there is no time to free it and make it again. */
    const uint64_t steps = run_step(run, to) - run_step(run, from);
    if (steps <= LONG_FRAMES || !need_is_its_own(stay))
        return NO_SPARE;
    return (struct spare){CAVEAT_DESIGN, {from.position + 1, to.position}, .number = steps - 1};
}
