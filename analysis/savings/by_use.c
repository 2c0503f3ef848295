/* The order in which to weigh the proposals is chosen from the rows of the table of lifetimes. If
 * that has summed short lives, they are replayed: once to count them in their proposals, and once
 * to weigh the proposals again, exactly and in that order. */
#include "analysis/savings/by_use.h"

#include "analysis/model/short_lives.h"
#include "base/program/memory.h"

/* Weighing a proposal takes a sweep of the whole run. Past so many of the certain ones, the rest
 * are weighed together and not listed; past so many possible ones, the rest are dropped. */
#define MAX_CERTAIN 64
#define MAX_POSSIBLE 16

/* In place of a proposal's index. */
#define AS_IT_WAS SIZE_MAX
#define ALL_CERTAIN (SIZE_MAX - 1)

/* One sweep, which applies a proposal on top of the certain ones of the trials before it. */
struct trial {
    size_t proposal;
    struct sweep sweep;
};

struct weighing {
    struct proposals *proposals;
    bool *applied; /* By proposal. */
    struct trial trials[2 + MAX_POSSIBLE + MAX_CERTAIN];
    size_t trial_count;

    /* Of the table's rows. */
    struct stays stays;
    struct absences absences;
    struct sweep_changes changes;
    size_t changes_passed; /* By the replay of the short lives. */
};

static bool is_certain(const struct weighing *weighing, size_t proposal)
{
    return pattern_types[weighing->proposals->at[proposal].pattern].certain;
}

static void run_trial(struct weighing *weighing, struct trial *trial, struct sweep_changes changes)
{
    const size_t count = weighing->proposals->count, index = trial->proposal;
    const bool is_possible = index < count && !is_certain(weighing, index);
    for (size_t i = 0; i < count && index >= count; i++)
        weighing->applied[i] = index == ALL_CERTAIN && is_certain(weighing, i);
    if (index < count)
        weighing->applied[index] = true;
    sweep_run(&trial->sweep, changes, weighing->applied, !is_possible);
    if (is_possible)
        weighing->applied[index] = false;
}

static struct peak try_on_table(struct weighing *weighing, size_t proposal)
{
    struct trial *trial = &weighing->trials[weighing->trial_count++];
    trial->proposal = proposal;
    run_trial(weighing, trial, weighing->changes);
    sweep_end(&trial->sweep);
    return trial->sweep.peak;
}

static bool goes_before(const struct proposals *proposals, const uint64_t *at_peak, size_t a,
                        size_t b)
{
    const struct group *first = proposals->at[a].group, *second = proposals->at[b].group;
    if (at_peak[a] != at_peak[b])
        return at_peak[a] > at_peak[b];
    if (first->resources.bytes != second->resources.bytes)
        return first->resources.bytes > second->resources.bytes;
    return proposals->at[a].first_bound < proposals->at[b].first_bound;
}

/* The proposal that removes the most at the peak as it now stands, or else the largest. Returns
 * AS_IT_WAS if none is left. */
static size_t choose(const struct weighing *weighing, uint64_t peak, bool certain, const bool *done)
{
    const struct proposals *proposals = weighing->proposals;
    uint64_t *at_peak = new_array(proposals->count + 1, sizeof *at_peak);
    for (size_t i = 0; i < weighing->absences.count; i++) {
        const struct absence *absence = &weighing->absences.at[i];
        if (absence->from <= peak && peak < absence->to)
            at_peak[absence->edit] += absence->stay->row->bytes;
    }

    size_t best = AS_IT_WAS;
    for (size_t i = 0; i < proposals->count; i++) {
        if (!done[i] && is_certain(weighing, i) == certain &&
            (best == AS_IT_WAS || goes_before(proposals, at_peak, i, best)))
            best = i;
    }
    free(at_peak);
    return best;
}

static void weigh_on_table(struct weighing *weighing)
{
    bool *done = new_array(weighing->proposals->count + 1, sizeof *done);
    struct peak peak = try_on_table(weighing, AS_IT_WAS);
    size_t next;
    for (int i = 0;
         i < MAX_POSSIBLE && (next = choose(weighing, peak.position, false, done)) != AS_IT_WAS;
         i++) {
        try_on_table(weighing, next);
        done[next] = true;
    }
    for (int i = 0;
         i < MAX_CERTAIN && (next = choose(weighing, peak.position, true, done)) != AS_IT_WAS;
         i++) {
        peak = try_on_table(weighing, next);
        done[next] = true;
    }
    try_on_table(weighing, ALL_CERTAIN);
    free(done);
}

static void count_short_lives(void *data, struct lifetime *rows, size_t count, uint64_t until)
{
    struct weighing *weighing = data;
    struct stays stays = stays_find(rows, count, &weighing->stays);
    free(proposals_add(weighing->proposals, &stays).at);
    stays_free(&stays);
}

/* Runs every trial up to `until`, on the short lives together with the table's rows. */
static void weigh_short_lives(void *data, struct lifetime *rows, size_t count, uint64_t until)
{
    struct weighing *weighing = data;
    struct stays stays = stays_find(rows, count, &weighing->stays);
    const struct absences absences = proposals_recall(weighing->proposals, &stays);
    struct sweep_changes changes = {0};
    for (size_t *next = &weighing->changes_passed;
         *next < weighing->changes.count && weighing->changes.at[*next].position < until; ++*next)
        *APPEND(changes.at, changes.count) = weighing->changes.at[*next];
    sweep_list_changes(&changes, &stays, absences.at, absences.count);

    for (size_t i = 0; i < weighing->trial_count; i++)
        run_trial(weighing, &weighing->trials[i], changes);
    free(changes.at);
    free(absences.at);
    stays_free(&stays);
}

static int weigh_exactly(struct weighing *weighing, struct analysis *analysis)
{
    for (size_t i = 0; i < weighing->trial_count; i++)
        weighing->trials[i].sweep = (struct sweep){0};
    const int result = short_lives_replay(analysis, weigh_short_lives, weighing);
    weigh_short_lives(weighing, NULL, 0, POSITION_NEVER);
    for (size_t i = 0; i < weighing->trial_count; i++)
        sweep_end(&weighing->trials[i].sweep);
    return result;
}

static void list_savings(struct use_savings *found, const struct weighing *weighing)
{
    found->actual = weighing->trials[0].sweep.peak.value;
    found->lowest = weighing->trials[weighing->trial_count - 1].sweep.peak.value;
    uint64_t before = found->actual;
    for (size_t i = 1; i + 1 < weighing->trial_count; i++) {
        const struct trial *trial = &weighing->trials[i];
        const struct proposal *proposal = &found->proposals.at[trial->proposal];
        const bool certain = is_certain(weighing, trial->proposal);
        const uint64_t fall = before - trial->sweep.peak.value;
        if (certain ? trial->sweep.frees != 0 : saving_is_worthwhile(fall, before))
            *APPEND(found->savings.at, found->savings.count) = (struct saving){
                .pattern = proposal->pattern,
                .bytes = fall,
                .frees = trial->sweep.frees,
                .tally = proposal->group->resources,
                .example = proposal->group->largest,
                .evidence = proposal_evidence(&found->proposals, proposal),
            };
        if (certain)
            before = trial->sweep.peak.value;
    }
    savings_rank(&found->savings);
}

int use_savings_find(struct use_savings *found, struct analysis *analysis,
                     const struct suppressions *suppressions)
{
    struct lifetimes *table = &analysis->lifetimes;
    struct proposals *proposals = &found->proposals;
    *found = (struct use_savings){0};
    proposals_open(proposals, analysis, suppressions);

    struct weighing weighing = {proposals, .stays = stays_find(table->rows, table->count, NULL)};
    weighing.absences = proposals_add(proposals, &weighing.stays);
    sweep_list_changes(&weighing.changes, &weighing.stays, weighing.absences.at,
                       weighing.absences.count);
    int result = short_lives_replay(analysis, count_short_lives, &weighing);

    weighing.applied = new_array(proposals->count + 1, sizeof *weighing.applied);
    weigh_on_table(&weighing);
    /* Without a proposal only the peak matters, and the table has every row that holds there. */
    if (!result && !table->has_short_rows && proposals->count)
        result = weigh_exactly(&weighing, analysis);
    if (!result)
        list_savings(found, &weighing);

    free(weighing.applied);
    free(weighing.changes.at);
    free(weighing.absences.at);
    stays_free(&weighing.stays);
    return result;
}

void use_savings_free(struct use_savings *found)
{
    free(found->savings.at);
    proposals_free(&found->proposals);
}
