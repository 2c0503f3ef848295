#include "analysis/savings/proposals.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/program/memory.h"

/* A stretch is long from a tenth of the run, and always from this many frames or submits. */
#define LONG_MAX_STEPS 600

#define MAX_TARGETS 256 /* The largest so many are compared with each other. */

static uint64_t step_of(const struct proposals *proposals, struct instant instant)
{
    return proposals->by_frames ? instant.frame : instant.submit;
}

static bool is_long(const struct proposals *proposals, struct instant from, struct instant to)
{
    const uint64_t first = step_of(proposals, from), last = step_of(proposals, to);
    return last > first && last - first > proposals->long_steps;
}

/* `number` is for the evidence. */
static void propose(struct proposals *proposals, enum pattern pattern,
                    const struct lifetime *lifetime, uint64_t from, uint64_t to, uint64_t number)
{
    const struct item *item = &lifetime->known->item;
    from = from > lifetime->from ? from : lifetime->from;
    if (from >= to)
        return;

    const struct group *group = grouper_add(&proposals->groupers[pattern],
                                            group_key(item, GROUP_BY_ORIGIN), item, item->bytes);
    size_t *index = map_entry(&proposals->indices, (uintptr_t)group, sizeof *index);
    if (!*index) {
        *APPEND(proposals->at, proposals->count) = (struct proposal){pattern, group, number};
        *index = proposals->count;
    }
    struct proposal *proposal = &proposals->at[*index - 1];
    proposal->lowest = number < proposal->lowest ? number : proposal->lowest;
    proposal->highest = number > proposal->highest ? number : proposal->highest;
    *APPEND(proposals->absences, proposals->absence_count) =
        (struct absence){(size_t)(lifetime - proposals->lifetimes->at), *index - 1, from, to};
}

static bool host_may_use(const struct proposals *proposals, const struct lifetime *lifetime)
{
    return lifetime->known->host_can_read && proposals->lifetimes->blocks[lifetime->block].mapped;
}

/* Whether its contents matter only between its own first and last use by the GPU. */
static bool stands_alone(const struct proposals *proposals, const struct lifetime *lifetime)
{
    return lifetime->known && lifetime->known->item.use.how & TRACE_USE_READ &&
           !host_may_use(proposals, lifetime) &&
           !proposals->lifetimes->blocks[lifetime->block].passes_contents;
}

static void judge(struct proposals *proposals, const struct lifetime *lifetime)
{
    const struct known_use *known = lifetime->known;
    const unsigned how = known->item.use.how;
    const bool host = host_may_use(proposals, lifetime);
    if (!lifetime->touched) {
        propose(proposals, host ? PATTERN_ONLY_MAPPED : PATTERN_NEVER_USED, lifetime, 0,
                lifetime->to, 0);
        return;
    }
    /* The CPU may read what the GPU wrote at any time. Otherwise it finds only its own data. */
    if ((host && how & TRACE_USE_WRITTEN) ||
        proposals->lifetimes->blocks[lifetime->block].passes_contents)
        return;
    if (!(how & TRACE_USE_READ)) {
        propose(proposals, PATTERN_NEVER_READ, lifetime, 0, lifetime->to, 0);
        return;
    }
    if (is_long(proposals, known->last, known->ended))
        propose(proposals, PATTERN_KEPT, lifetime, known->last.position + 1, lifetime->to,
                step_of(proposals, known->last));
    if (!host && is_long(proposals, known->born, known->first))
        propose(proposals, PATTERN_EARLY, lifetime, 0, known->first.position,
                step_of(proposals, known->first));
    if (how & TRACE_USE_ATTACHMENT && !(how & TRACE_USE_BEYOND_PASS) && !known->item.lazy &&
        !(item_usage(&known->item) & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT))
        propose(proposals, PATTERN_TRANSIENT, lifetime, 0, lifetime->to, 0);
}

static void find_idle(struct proposals *proposals, uint64_t peak)
{
    const struct lifetimes *lifetimes = proposals->lifetimes;
    for (size_t i = 0; i < lifetimes->stretch_count; i++) {
        const struct idle_stretch *idle = &lifetimes->stretches[i];
        if (idle->from.position < peak && peak < idle->to.position &&
            is_long(proposals, idle->from, idle->to) &&
            stands_alone(proposals, &lifetimes->at[idle->lifetime]))
            propose(proposals, PATTERN_IDLE, &lifetimes->at[idle->lifetime],
                    idle->from.position + 1, idle->to.position,
                    step_of(proposals, idle->to) - step_of(proposals, idle->from) - 1);
    }
}

struct target {
    const struct lifetime *lifetime;
    size_t leader; /* The target whose memory it could share; or its own index. */
};

static int compare_targets(const void *first, const void *second)
{
    const struct item *a = &((const struct target *)first)->lifetime->known->item;
    const struct item *b = &((const struct target *)second)->lifetime->known->item;
    return item_goes_before(b, a) - item_goes_before(a, b);
}

/* Whether one target is never in use together with any that is already in the leader's memory. */
static bool fits(const struct target *targets, size_t index, size_t leader)
{
    const struct known_use *own = targets[index].lifetime->known;
    for (size_t i = leader; i < index; i++) {
        const struct known_use *other = targets[i].lifetime->known;
        if (targets[i].leader == leader && own->first.position <= other->last.position &&
            other->first.position <= own->last.position)
            return false;
    }
    return targets[leader].leader == leader &&
           targets[leader].lifetime->known->item.heap == own->item.heap;
}

static void find_shareable(struct proposals *proposals, uint64_t peak)
{
    struct target *targets = NULL;
    size_t count = 0;
    for (size_t i = 0; i < proposals->lifetimes->count; i++) {
        const struct lifetime *lifetime = &proposals->lifetimes->at[i];
        if (stands_alone(proposals, lifetime) && lifetime->from <= peak && peak < lifetime->to &&
            lifetime->known->item.use.how & TRACE_USE_ATTACHMENT)
            APPEND(targets, count)->lifetime = lifetime;
    }
    if (!targets)
        return;
    count = rank_first(targets, count, sizeof *targets, MAX_TARGETS, compare_targets);

    for (size_t i = 0; i < count; i++) {
        while (targets[i].leader < i && !fits(targets, i, targets[i].leader))
            targets[i].leader++;
        const struct lifetime *leader = targets[targets[i].leader].lifetime;
        if (targets[i].leader < i)
            propose(proposals, PATTERN_SHAREABLE, targets[i].lifetime, leader->from, leader->to,
                    (size_t)(leader - proposals->lifetimes->at));
    }
    free(targets);
}

static bool is_suppressed(const struct suppressions *suppressions, const struct item *item)
{
    bool matches = false; /* Every selector sees it, so that each knows whether it matched. */
    for (size_t i = 0; suppressions && i < suppressions->count; i++)
        matches |= selector_matches(&suppressions->at[i], item->name, item->stack);
    return matches;
}

void proposals_find(struct proposals *proposals, const struct lifetimes *lifetimes,
                    const struct trace_totals *totals, uint64_t peak,
                    const struct suppressions *suppressions)
{
    const bool by_frames = totals->now.frame >= LONG_MIN_STEPS;
    const uint64_t steps = by_frames ? totals->now.frame : totals->submits, tenth = steps / 10;
    *proposals = (struct proposals){
        .lifetimes = lifetimes,
        .by_frames = by_frames,
        .steps = steps,
        .long_steps = tenth < LONG_MIN_STEPS   ? LONG_MIN_STEPS
                      : tenth < LONG_MAX_STEPS ? tenth
                                               : LONG_MAX_STEPS,
    };
    for (size_t i = 0; i < lifetimes->count; i++) {
        if (lifetimes->at[i].known && !is_suppressed(suppressions, &lifetimes->at[i].known->item))
            judge(proposals, &lifetimes->at[i]);
    }
    find_idle(proposals, peak);
    find_shareable(proposals, peak);
}

struct phrase proposal_evidence(const struct proposals *proposals, const struct proposal *proposal)
{
    const char *unit = proposals->by_frames ? "frame" : "submit";
    const struct phrase run = counted(proposals->steps, unit);
    const struct figure lowest = show_count(proposal->lowest);
    const struct phrase steps =
        proposal->lowest == proposal->highest
            ? phrase("%s %s of %s", unit, lowest.text, show_count(proposals->steps).text)
            : phrase("%ss %s to %s of %s", unit, lowest.text, show_count(proposal->highest).text,
                     show_count(proposals->steps).text);

    switch (proposal->pattern) {
    case PATTERN_NEVER_USED:
        return phrase("never used in %s", run.text);
    case PATTERN_ONLY_MAPPED:
        return phrase("never used by the GPU in %s, but in mapped memory", run.text);
    case PATTERN_NEVER_READ:
        return phrase("written and never read in %s", run.text);
    case PATTERN_KEPT:
        return phrase("last used in %s, and kept long after", steps.text);
    case PATTERN_EARLY:
        return phrase("first used in %s, and created long before", steps.text);
    case PATTERN_IDLE:
        return phrase("idle around the peak, for at least %s of %s", lowest.text, run.text);
    case PATTERN_SHAREABLE: {
        const struct item *other = &proposals->lifetimes->at[proposal->lowest].known->item;
        return phrase("never in use together with the target %s",
                      other->name ? phrase("\"%.200s\"", other->name).text
                                  : phrase("of %s", item_describe(other).text).text);
    }
    default:
        return phrase("only ever an attachment that is neither loaded nor stored");
    }
}

void proposals_free(struct proposals *proposals)
{
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        grouper_clear(&proposals->groupers[pattern]);
    map_clear(&proposals->indices, free);
    free(proposals->at);
    free(proposals->absences);
}
