/* What to list, and in which order, is chosen from the rows of the table of lifetimes. If that has
 * summed short lives, they are replayed, and the chosen proposals are weighed again with them. */
#include "analysis/savings/weighing.h"

#include "analysis/model/short_lives.h"
#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

/* Weighing a proposal takes a sweep of the whole run, so only the most promising are weighed. */
#define MAX_CERTAIN 24
#define MAX_POSSIBLE 12 /* Of those that need use, and as many of those that do not. */
#define MAX_ASIDE 3     /* In each list, of those that gain little at the peak and when steady. */
#define MAX_SMALL 6
#define MAX_RIVALS 4 /* For each place among the certain ones. */

/* In place of a proposal's index. */
#define AS_IT_WAS SIZE_MAX
#define ALL_CERTAIN (SIZE_MAX - 1)
#define ALL_CONCEIVABLE (SIZE_MAX - 2)

/* One sweep, which applies a proposal on top of the certain ones of the trials before it. */
struct trial {
    size_t proposal;
    struct sweep sweep;
};

struct weighing {
    struct proposals *proposals;
    struct trial trials[3 + 2 * MAX_POSSIBLE + MAX_CERTAIN];
    size_t trial_count;

    /* Of the table's rows. */
    struct stays stays;
    struct absences absences;
    struct sweep_changes changes;

    /* How far the replay of the short lives has come. */
    size_t changes_passed;
    struct sweep_covers actual;
};

static bool has_sureness(const struct proposal *proposal, enum sureness sureness)
{
    return caveat_types[proposal->caveat].sureness == sureness;
}

static bool is_certain(const struct weighing *weighing, size_t index)
{
    return index < weighing->proposals->count &&
           has_sureness(&weighing->proposals->at[index], SURENESS_CERTAIN);
}

/* ---- Trials --------------------------------------------------------------------------------- */

/* The edits of a trial that has `earlier` ones before it. For the caller to free. */
static bool *edits_of(const struct weighing *weighing, size_t index, size_t earlier)
{
    const struct proposals *proposals = weighing->proposals;
    bool *applied = new_array(proposals->count + 1, sizeof *applied);
    for (size_t i = 0; i < proposals->count && (index == ALL_CERTAIN || index == ALL_CONCEIVABLE);
         i++)
        applied[i] =
            is_certain(weighing, i) ||
            (index == ALL_CONCEIVABLE && caveat_types[proposals->at[i].caveat].may_be_waste);
    for (size_t i = 0; i < earlier; i++) {
        if (is_certain(weighing, weighing->trials[i].proposal))
            applied[weighing->trials[i].proposal] = true;
    }
    if (index < proposals->count)
        applied[index] = true;
    return applied;
}

static bool is_built_on(const struct weighing *weighing, size_t proposal)
{
    return proposal == AS_IT_WAS || is_certain(weighing, proposal);
}

/* With `keep`, later trials say what they free beyond it. */
static struct trial try_on_table(const struct weighing *weighing, size_t proposal, bool keep)
{
    struct trial trial = {proposal, {weighing->proposals->run.steady}};
    bool *applied = edits_of(weighing, proposal, weighing->trial_count);
    sweep_prepare(&trial.sweep, &(struct sweep_covers){0}, weighing->changes, applied);
    sweep_run(&trial.sweep, weighing->changes, applied, keep);
    sweep_end(&trial.sweep);
    free(applied);
    return trial;
}

static struct sweep add_trial(struct weighing *weighing, size_t proposal)
{
    const struct trial trial = try_on_table(weighing, proposal, is_built_on(weighing, proposal));
    weighing->trials[weighing->trial_count++] = trial;
    return trial.sweep;
}

/* ---- Choosing ------------------------------------------------------------------------------- */

/* For each proposal, the bytes of its absences at a position: the most that it can free there. For
 * the caller to free. */
static uint64_t *absent_at(const struct weighing *weighing, uint64_t position)
{
    uint64_t *bytes = new_array(weighing->proposals->count + 1, sizeof *bytes);
    for (size_t i = 0; i < weighing->absences.count; i++) {
        const struct absence *absence = &weighing->absences.at[i];
        if (absence->from <= position && position < absence->to)
            bytes[absence->edit] += absence->stay->row->bytes - absence->kept;
    }
    return bytes;
}

/* The same at that peak or at the steady state, whichever is more. */
static uint64_t *promises(const struct weighing *weighing, uint64_t peak)
{
    uint64_t *bytes = absent_at(weighing, peak);
    uint64_t *at_steady = absent_at(weighing, weighing->proposals->run.steady);
    for (size_t i = 0; i < weighing->proposals->count; i++)
        bytes[i] = larger(bytes[i], at_steady[i]);
    free(at_steady);
    return bytes;
}

enum queue {
    QUEUE_NONE, /* It is not to be weighed, or has been. */
    QUEUE_CERTAIN,
    QUEUE_POSSIBLE,
    QUEUE_POSSIBLE_BY_USE,
};

static enum queue queue_of(const struct proposals *proposals, const struct proposal *proposal)
{
    const unsigned traits = pattern_types[proposal->pattern].traits;
    if (!proposal_counts(proposals, proposal) || has_sureness(proposal, SURENESS_WITHHELD) ||
        traits & PATTERN_MOVES ||
        !saving_is_worthwhile(proposal->group->resources.bytes, proposals->run.peak.value))
        return QUEUE_NONE;
    if (has_sureness(proposal, SURENESS_CERTAIN))
        return QUEUE_CERTAIN;
    return traits & PATTERN_NEEDS_USE ? QUEUE_POSSIBLE_BY_USE : QUEUE_POSSIBLE;
}

/* Takes out the proposal that promises most, and of those that with the largest resource. Returns
 * AS_IT_WAS if none is left. */
static size_t take(const struct proposals *proposals, enum queue *queues, enum queue queue,
                   const uint64_t *promised)
{
    size_t best = AS_IT_WAS;
    for (size_t i = 0; i < proposals->count; i++) {
        if (queues[i] != queue)
            continue;
        if (best == AS_IT_WAS || promised[i] > promised[best] ||
            (promised[i] == promised[best] &&
             lifetime_goes_before(proposals->at[i].group->largest,
                                  proposals->at[best].group->largest)))
            best = i;
    }
    if (best != AS_IT_WAS)
        queues[best] = QUEUE_NONE;
    return best;
}

static void add_possible(struct weighing *weighing, enum queue *queues, enum queue queue)
{
    uint64_t *promised = promises(weighing, weighing->proposals->run.peak.position);
    for (int count = 0, aside = 0; count < MAX_POSSIBLE && aside < MAX_ASIDE; count++) {
        const size_t next = take(weighing->proposals, queues, queue, promised);
        if (next == AS_IT_WAS)
            break;
        add_trial(weighing, next);
        aside += !saving_is_worthwhile(promised[next], weighing->proposals->run.peak.value);
    }
    free(promised);
}

static uint64_t gain(const struct sweep *before, const struct sweep *after)
{
    return larger(before->peak.value - after->peak.value, before->at_steady - after->at_steady);
}

/* The certain proposal that gains most on top of those so far. One may keep less than it promises,
 * as the peak moves, so a few are tried. Those that free too little at any time leave the queue. */
static size_t choose_certain(const struct weighing *weighing, enum queue *queues,
                             const struct sweep *before)
{
    const struct proposals *proposals = weighing->proposals;
    uint64_t *promised = promises(weighing, before->peak.position);
    struct trial rivals[MAX_RIVALS];
    size_t count = 0, best = 0, next;
    while (count < MAX_RIVALS &&
           (next = take(proposals, queues, QUEUE_CERTAIN, promised)) != AS_IT_WAS) {
        if (count && promised[next] <= gain(before, &rivals[best].sweep)) {
            queues[next] = QUEUE_CERTAIN;
            break;
        }
        rivals[count] = try_on_table(weighing, next, false);
        const struct sweep *after = &rivals[count].sweep;
        if (!saving_is_worthwhile(proposals->at[next].lasts ? after->frees : gain(before, after),
                                  proposals->run.peak.value))
            continue;
        if (gain(before, after) > gain(before, &rivals[best].sweep))
            best = count;
        count++;
    }
    for (size_t i = 0; i < count; i++)
        queues[rivals[i].proposal] = i == best ? QUEUE_NONE : QUEUE_CERTAIN;
    free(promised);
    return count ? rivals[best].proposal : AS_IT_WAS;
}

/* Short lives that are still to be replayed may bring further proposals. */
static bool may_hide_waste(const struct proposals *proposals)
{
    bool may = !proposals->run.analysis->lifetimes.has_short_rows;
    for (const struct proposal *at = proposals->at; at < proposals->at + proposals->count; at++)
        may |= caveat_types[at->caveat].may_be_waste && proposal_counts(proposals, at);
    return may;
}

static void weigh_on_table(struct weighing *weighing, enum queue *queues)
{
    sweep_list_changes(&weighing->changes, &weighing->stays, weighing->absences.at,
                       weighing->absences.count);
    struct sweep_covers actual = {0};
    sweep_measure(&actual, weighing->changes);
    sweep_covers_clear(&actual);

    struct sweep so_far = add_trial(weighing, AS_IT_WAS);
    add_possible(weighing, queues, QUEUE_POSSIBLE);
    add_possible(weighing, queues, QUEUE_POSSIBLE_BY_USE);
    if (!weighing->proposals->run.has_use)
        return;

    for (int count = 0, aside = 0; count < MAX_CERTAIN && aside < MAX_ASIDE; count++) {
        const size_t next = choose_certain(weighing, queues, &so_far);
        if (next == AS_IT_WAS)
            break;
        const struct sweep after = add_trial(weighing, next);
        aside += !saving_is_worthwhile(gain(&so_far, &after), weighing->proposals->run.peak.value);
        so_far = after;
    }
    add_trial(weighing, ALL_CERTAIN);
    if (may_hide_waste(weighing->proposals))
        add_trial(weighing, ALL_CONCEIVABLE);
}

/* ---- Short lives ---------------------------------------------------------------------------- */

/* Runs every trial up to `until`, on the short lives together with the table's rows. */
static void weigh_short_lives(void *data, struct lifetime *rows, size_t count, uint64_t until)
{
    struct weighing *weighing = data;
    struct stays stays = stays_find(rows, count, &weighing->stays);
    const struct absences absences = proposals_add(weighing->proposals, &stays);
    struct sweep_changes changes = {0};
    for (size_t *next = &weighing->changes_passed;
         *next < weighing->changes.count && weighing->changes.at[*next].position < until; ++*next)
        *APPEND(changes.at, changes.count) = weighing->changes.at[*next];
    sweep_list_changes(&changes, &stays, absences.at, absences.count);

    bool *applied[LENGTH(weighing->trials)];
    const size_t trial_count = weighing->trial_count;
    for (size_t i = 0; i < trial_count; i++) {
        applied[i] = edits_of(weighing, weighing->trials[i].proposal, i);
        sweep_prepare(&weighing->trials[i].sweep, &weighing->actual, changes, applied[i]);
    }
    sweep_measure(&weighing->actual, changes);
    for (size_t i = 0; i < trial_count; i++) {
        struct trial *trial = &weighing->trials[i];
        sweep_run(&trial->sweep, changes, applied[i], is_built_on(weighing, trial->proposal));
        free(applied[i]);
    }
    free(changes.at);
    free(absences.at);
    stays_free(&stays);
}

static int weigh_exactly(struct weighing *weighing, struct analysis *analysis)
{
    for (size_t i = 0; i < weighing->trial_count; i++)
        weighing->trials[i].sweep = (struct sweep){weighing->proposals->run.steady};
    const int result = short_lives_replay(analysis, weigh_short_lives, weighing);
    weigh_short_lives(weighing, NULL, 0, POSITION_NEVER);
    for (size_t i = 0; i < weighing->trial_count; i++)
        sweep_end(&weighing->trials[i].sweep);
    sweep_covers_clear(&weighing->actual);
    return result;
}

/* ---- Listing -------------------------------------------------------------------------------- */

static void list_trials(struct weighed *found, const struct weighing *weighing)
{
    const struct sweep *before = &weighing->trials[0].sweep;
    const bool has_steady = found->proposals.run.steady != POSITION_NEVER;
    for (size_t i = 0; i < weighing->trial_count; i++) {
        const struct trial *trial = &weighing->trials[i];
        const struct sweep *after = &trial->sweep;
        if (trial->proposal == AS_IT_WAS) {
            found->actual = found->after_listed = after->peak.value;
        } else if (trial->proposal == ALL_CERTAIN) {
            found->lowest = found->lowest_conceivable = after->peak.value;
        } else if (trial->proposal == ALL_CONCEIVABLE) {
            found->lowest_conceivable = after->peak.value;
        } else {
            const struct proposal *proposal = &found->proposals.at[trial->proposal];
            struct saving saving = saving_of_proposal(&found->proposals, proposal);
            saving.bytes = before->peak.value - after->peak.value;
            saving.steady_bytes = has_steady ? before->at_steady - after->at_steady : 0;
            saving.frees = after->frees;
            if (saving_is_certain(&saving)) {
                before = after;
                found->after_listed = after->peak.value;
            }
            if (saving_is_certain(&saving) ||
                saving_is_worthwhile(proposal->lasts ? saving.frees : saving.bytes, found->actual))
                *APPEND(found->savings.at, found->savings.count) = saving;
        }
    }
}

static void list_misplaced(struct weighed *found)
{
    const struct proposals *proposals = &found->proposals;
    for (const struct proposal *at = proposals->at; at < proposals->at + proposals->count; at++) {
        if (!(pattern_types[at->pattern].traits & PATTERN_MOVES))
            continue;
        struct saving saving = saving_of_proposal(proposals, at);
        saving.misplaced = larger(at->misplaced, at->evidence.highest);
        if (saving_is_worthwhile(saving.misplaced, proposals->run.peak.value))
            *APPEND(found->savings.at, found->savings.count) = saving;
    }
}

static void list_small(struct weighed *found, const struct weighing *weighing)
{
    const struct proposals *proposals = &found->proposals;
    enum queue *queues = new_array(proposals->count + 1, sizeof *queues);
    uint64_t *promised = promises(weighing, proposals->run.peak.position);
    for (size_t i = 0; i < proposals->count; i++) {
        if (is_certain(weighing, i) && proposal_counts(proposals, &proposals->at[i]))
            queues[i] = QUEUE_CERTAIN;
    }
    for (size_t i = 0; i < weighing->trial_count; i++) {
        if (is_certain(weighing, weighing->trials[i].proposal))
            queues[weighing->trials[i].proposal] = QUEUE_NONE;
    }
    for (size_t next; found->small.count < MAX_SMALL &&
                      (next = take(proposals, queues, QUEUE_CERTAIN, promised)) != AS_IT_WAS;)
        *APPEND(found->small.at, found->small.count) =
            saving_of_proposal(proposals, &proposals->at[next]);
    free(promised);
    free(queues);
}

static bool has_candidates(const struct lifetimes *table)
{
    lifetimes_foreach (row, table) {
        if (patterns_may_apply_without_use(row))
            return true;
    }
    return false;
}

int weigh_savings(struct weighed *found, struct analysis *analysis, bool has_use,
                  const struct suppressions *suppressions)
{
    struct lifetimes *table = &analysis->lifetimes;
    struct proposals *proposals = &found->proposals;
    *found = (struct weighed){0};
    proposals_open(proposals, run_of(analysis, has_use), suppressions);
    if (!has_use && !has_candidates(table))
        return 0;

    struct weighing weighing = {proposals, .stays = stays_find(table->rows, table->count, NULL)};
    weighing.absences = proposals_add(proposals, &weighing.stays);

    enum queue *queues = new_array(proposals->count + 1, sizeof *queues);
    bool has_work = has_use;
    for (size_t i = 0; i < proposals->count; i++)
        has_work |= (queues[i] = queue_of(proposals, &proposals->at[i])) != QUEUE_NONE;
    if (has_work)
        weigh_on_table(&weighing, queues);
    const int result = has_use && !table->has_short_rows ? weigh_exactly(&weighing, analysis) : 0;
    if (!result) {
        list_trials(found, &weighing);
        list_misplaced(found);
        list_small(found, &weighing);
    }

    free(queues);
    free(weighing.changes.at);
    free(weighing.absences.at);
    stays_free(&weighing.stays);
    return result;
}

void weighed_free(struct weighed *found)
{
    free(found->savings.at);
    free(found->small.at);
    proposals_free(&found->proposals);
}
