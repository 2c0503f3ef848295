#include "analysis/savings/proposals.h"

#include <vulkan/vulkan_core.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define MAX_TARGETS 256 /* The largest so many are compared with each other. */

/* One look at some stays. */
struct judging {
    struct proposals *proposals;
    bool counts; /* The stays have not been counted in their proposals before. */
    struct absences absences;
};

static struct instant first_use(const struct lifetime *row)
{
    const struct trace_object_use *use = &row->use->seen;
    return (struct instant){use->first.position, use->first.frame, use->first_submit};
}

static struct instant last_use(const struct lifetime *row)
{
    const struct trace_object_use *use = &row->use->seen;
    return (struct instant){use->last.position, use->last.frame, use->last_submit};
}

static struct instant birth(const struct lifetime *row)
{
    return (struct instant){row->born, row->frame, row->use->born_submit};
}

static uint64_t step_of(const struct proposals *proposals, struct instant instant)
{
    return proposals->by_frames ? instant.frame : instant.submit;
}

static bool is_long(const struct proposals *proposals, struct instant from, struct instant to)
{
    const uint64_t first = step_of(proposals, from), last = step_of(proposals, to);
    return last > first && last - first > long_steps(proposals->steps);
}

static void count_in_proposal(struct proposals *proposals, enum pattern pattern,
                              const struct lifetime *row, uint64_t number)
{
    const struct group *group = tree_add(&proposals->origins[pattern], row, row->bytes);
    size_t *index = map_entry(&proposals->indices, (uintptr_t)group, sizeof *index);
    if (!*index) {
        *APPEND(proposals->at, proposals->count) =
            (struct proposal){pattern, group, number, number, row->bound};
        *index = proposals->count;
    }
    struct proposal *proposal = &proposals->at[*index - 1];
    proposal->lowest = number < proposal->lowest ? number : proposal->lowest;
    proposal->highest = number > proposal->highest ? number : proposal->highest;
    if (row->bound < proposal->first_bound)
        proposal->first_bound = row->bound;
}

static const size_t *find_proposal(const struct proposals *proposals, enum pattern pattern,
                                   const struct lifetime *row)
{
    const struct tree *origins = &proposals->origins[pattern];
    const struct group *group = tree_find(origins, &origins->root, key_by_origin(row, NULL));
    return map_get(&proposals->indices, (uintptr_t)group);
}

/* `number` is for the evidence. Returns the proposal, or NULL if the stay has no such stretch. */
static struct proposal *propose(struct judging *judging, enum pattern pattern,
                                const struct stay *stay, uint64_t from, uint64_t to,
                                uint64_t number)
{
    struct proposals *proposals = judging->proposals;
    const struct lifetime *row = stay->row;
    from = from > row->bound ? from : row->bound;
    to = to < row->to ? to : row->to;
    if (from >= to)
        return NULL;

    if (judging->counts)
        count_in_proposal(proposals, pattern, row, number);
    const size_t *index = find_proposal(proposals, pattern, row);
    if (!index)
        return NULL;
    *APPEND(judging->absences.at, judging->absences.count) =
        (struct absence){stay, (uint32_t)(*index - 1), from, to};
    return &proposals->at[*index - 1];
}

/* Most resources are read soon after they are made, and go soon after that. No pattern can apply to
 * those, nor to one whose use is unknown. */
static bool is_candidate(const struct lifetime *row)
{
    if (lifetime_use_state(row) <= USE_UNKNOWN)
        return false;
    const struct lifetime_use *use = row->use;
    return trace_use_classify(&use->seen) != TRACE_USE_CLASS_NEEDED ||
           use->seen.how & TRACE_USE_ATTACHMENT || use->born_submit == UINT64_MAX ||
           use->ended.frame - row->frame >= LEAST_STEPS ||
           use->ended.submit - use->born_submit >= LEAST_STEPS;
}

static bool host_may_use(const struct stay *stay)
{
    return trace_host_can_read(&stay->row->as) &&
           lifetime_has(stay->allocation, TRACE_FLAG_EVER_MAPPED);
}

/* Whether its contents matter only between its own first and last use by the GPU. */
static bool stands_alone(const struct stay *stay)
{
    return stay->row->use->seen.how & TRACE_USE_READ && !host_may_use(stay) &&
           !stay->allocation->passes_contents;
}

static void judge_whole_life(struct judging *judging, const struct stay *stay)
{
    const struct proposals *proposals = judging->proposals;
    const struct lifetime *row = stay->row;
    const unsigned how = row->use->seen.how;
    const bool host = host_may_use(stay);
    const uint64_t born = step_of(proposals, birth(row)),
                   ended = step_of(proposals, row->use->ended);
    const uint64_t life = ended > born ? ended - born : 0;
    if (lifetime_use_state(row) == USE_NOT_YET) {
        propose(judging, host ? PATTERN_ONLY_MAPPED : PATTERN_NEVER_USED, stay, 0, row->to, life);
        return;
    }
    /* The CPU may read what the GPU wrote at any time. Otherwise it finds only its own data. */
    if ((host && how & TRACE_USE_WRITTEN) || stay->allocation->passes_contents)
        return;
    if (!(how & TRACE_USE_READ)) {
        propose(judging, PATTERN_NEVER_READ, stay, 0, row->to, life);
        return;
    }

    const struct instant first = first_use(row), last = last_use(row);
    if (is_long(proposals, last, row->use->ended))
        propose(judging, PATTERN_KEPT, stay, last.position + 1, row->to, step_of(proposals, last));
    if (!host && is_long(proposals, birth(row), first))
        propose(judging, PATTERN_EARLY, stay, 0, first.position, step_of(proposals, first));
    if (how & TRACE_USE_ATTACHMENT && !(how & TRACE_USE_BEYOND_PASS) && !row->lazy &&
        !(lifetime_usage(row) & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT))
        propose(judging, PATTERN_TRANSIENT, stay, 0, row->to, 0);
}

static void judge_pause(struct judging *judging, const struct stay *stay, uint64_t peak)
{
    const struct proposals *proposals = judging->proposals;
    const struct instant from = stay->row->use->idle_from, to = stay->row->use->idle_to;
    if (from.position < peak && peak < to.position && is_long(proposals, from, to))
        propose(judging, PATTERN_IDLE, stay, from.position + 1, to.position,
                step_of(proposals, to) - step_of(proposals, from) - 1);
}

struct target {
    const struct stay *stay;
    size_t leader; /* The target whose memory it could share; or its own index. */
};

static int compare_targets(const void *first, const void *second)
{
    const struct lifetime *a = ((const struct target *)first)->stay->row;
    const struct lifetime *b = ((const struct target *)second)->stay->row;
    return lifetime_goes_before(b, a) - lifetime_goes_before(a, b);
}

/* Whether one target is never in use together with any that is already in the leader's memory. */
static bool fits(const struct target *targets, size_t index, size_t leader)
{
    const struct lifetime *own = targets[index].stay->row;
    for (size_t i = leader; i < index; i++) {
        const struct lifetime *other = targets[i].stay->row;
        if (targets[i].leader == leader && first_use(own).position <= last_use(other).position &&
            first_use(other).position <= last_use(own).position)
            return false;
    }
    return targets[leader].leader == leader && targets[leader].stay->row->heap == own->heap;
}

static void judge_targets(struct judging *judging, struct target *targets, size_t count)
{
    count = rank_first(targets, count, sizeof *targets, MAX_TARGETS, compare_targets);
    for (size_t i = 0; i < count; i++) {
        while (targets[i].leader < i && !fits(targets, i, targets[i].leader))
            targets[i].leader++;
        if (targets[i].leader == i)
            continue;
        const struct lifetime *leader = targets[targets[i].leader].stay->row;
        struct proposal *proposal =
            propose(judging, PATTERN_SHAREABLE, targets[i].stay, leader->bound, leader->to, 0);
        if (proposal && (!proposal->partner || leader->bound < proposal->partner->bound))
            proposal->partner = leader;
    }
}

static struct absences judge(struct proposals *proposals, const struct stays *stays, bool counts)
{
    struct analysis *analysis = proposals->analysis;
    const uint64_t peak = coverage_peak(&analysis->trends->coverage).position;
    struct judging judging = {proposals, counts};
    struct target *targets = NULL; /* Attachments that are live at the peak. */
    size_t target_count = 0;
    for (const struct stay *stay = stays->at; stay < stays->at + stays->count; stay++) {
        struct lifetime *row = stay->row;
        if (!is_candidate(row))
            continue;
        lifetime_find_stack(row, analysis->ledger, analysis->symbols);
        if (!suppressions_match(proposals->suppressions, row))
            judge_whole_life(&judging, stay);
        if (!stands_alone(stay) || peak < row->bound || row->to <= peak)
            continue;
        judge_pause(&judging, stay, peak);
        if (row->use->seen.how & TRACE_USE_ATTACHMENT)
            APPEND(targets, target_count)->stay = stay;
    }
    if (targets)
        judge_targets(&judging, targets, target_count);
    free(targets);
    return judging.absences;
}

void proposals_open(struct proposals *proposals, struct analysis *analysis,
                    const struct suppressions *suppressions)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    const bool by_frames = totals->now.frame >= LEAST_STEPS;
    *proposals = (struct proposals){
        .analysis = analysis,
        .suppressions = suppressions,
        .by_frames = by_frames,
        .steps = by_frames ? totals->now.frame : totals->submits,
    };
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        proposals->origins[pattern] = (struct tree){{key_by_origin}, .copies_rows = true};
}

struct absences proposals_add(struct proposals *proposals, const struct stays *stays)
{
    return judge(proposals, stays, true);
}

struct absences proposals_recall(struct proposals *proposals, const struct stays *stays)
{
    return judge(proposals, stays, false);
}

struct phrase proposal_evidence(const struct proposals *proposals, const struct proposal *proposal)
{
    const char *unit = proposals->by_frames ? "frame" : "submit";
    const struct phrase run = counted(proposals->steps, unit);
    const struct numeral lowest = show_count(proposal->lowest);
    const struct phrase steps =
        proposal->lowest == proposal->highest
            ? phrase("%s %s of %s", unit, lowest.text, show_count(proposals->steps).text)
            : phrase("%ss %s to %s of %s", unit, lowest.text, show_count(proposal->highest).text,
                     show_count(proposals->steps).text);
    const struct phrase longest = counted(proposal->highest, unit);
    const struct phrase life = !proposal->highest ? phrase("a life of less than a %s", unit)
                               : proposal->lowest == proposal->highest
                                   ? phrase("a life of %s", longest.text)
                                   : phrase("lives of %s to %s", lowest.text, longest.text);

    switch (proposal->pattern) {
    case PATTERN_NEVER_USED:
        return phrase("never touched in %s", life.text);
    case PATTERN_ONLY_MAPPED:
        return phrase("never touched by the GPU in %s, but in mapped memory", life.text);
    case PATTERN_NEVER_READ:
        return phrase("written and never read in %s", life.text);
    case PATTERN_KEPT:
        return phrase("last touched in %s, and kept long after", steps.text);
    case PATTERN_EARLY:
        return phrase("first touched in %s, and created long before", steps.text);
    case PATTERN_IDLE:
        return phrase("idle around the peak, for at least %s of %s", lowest.text, run.text);
    case PATTERN_SHAREABLE:
        return phrase("never needed together with the target %s",
                      proposal->partner->name
                          ? phrase("\"%s\"", shortened(proposal->partner->name, 200).text).text
                          : phrase("of %s", lifetime_describe(proposal->partner).text).text);
    default:
        return phrase("only ever an attachment that is neither loaded nor stored");
    }
}

void proposals_free(struct proposals *proposals)
{
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        tree_clear(&proposals->origins[pattern]);
    map_clear(&proposals->indices, free);
    free(proposals->at);
}
