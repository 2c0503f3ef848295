#include "analysis/savings/by_use.h"

#include <stdlib.h>

#include "base/program/memory.h"

/* Weighing a proposal takes a sweep of the whole run. Past so many of the certain ones, the rest
 * are weighed together and not listed; past so many possible ones, the rest are dropped. */
#define MAX_CERTAIN 64
#define MAX_POSSIBLE 16

struct weighing {
    struct proposals proposals;
    struct sweep sweep;
    bool *done;
};

/* The proposal that removes the most at the peak as it now stands, or else the largest. Returns
 * SIZE_MAX if none is left. */
static size_t choose(const struct weighing *weighing, bool certain)
{
    const struct proposals *proposals = &weighing->proposals;
    const uint64_t peak = weighing->sweep.peak.position;
    uint64_t *at_peak = new_array(proposals->count + 1, sizeof *at_peak);
    for (size_t i = 0; i < proposals->absence_count; i++) {
        const struct absence *absence = &proposals->absences[i];
        if (absence->from <= peak && peak < absence->to)
            at_peak[absence->edit] += proposals->lifetimes->at[absence->lifetime].known->item.bytes;
    }

    size_t best = SIZE_MAX;
    for (size_t i = 0; i < proposals->count; i++) {
        if (weighing->done[i] || pattern_types[proposals->at[i].pattern].certain != certain)
            continue;
        if (best == SIZE_MAX || at_peak[i] > at_peak[best] ||
            (at_peak[i] == at_peak[best] &&
             proposals->at[i].group->resources.bytes > proposals->at[best].group->resources.bytes))
            best = i;
    }
    free(at_peak);
    return best;
}

static void weigh(struct weighing *weighing, bool certain, struct savings *savings)
{
    size_t index;
    for (int left = certain ? MAX_CERTAIN : MAX_POSSIBLE;
         left && (index = choose(weighing, certain)) != SIZE_MAX; left--) {
        const struct proposal *proposal = &weighing->proposals.at[index];
        const uint64_t before = weighing->sweep.peak.value;
        const struct sweep_result result = sweep_try(&weighing->sweep, index, certain);
        weighing->done[index] = true;
        if (certain ? result.frees != 0 : saving_is_worthwhile(before - result.peak.value, before))
            *APPEND(savings->at, savings->count) =
                (struct saving){proposal->pattern,
                                before - result.peak.value,
                                result.frees,
                                proposal->group->resources,
                                proposal->group->largest,
                                proposal_evidence(&weighing->proposals, proposal)};
    }
}

struct use_peaks savings_by_use(struct savings *savings, const struct lifetimes *lifetimes,
                                const struct trace_totals *totals, uint64_t peak,
                                const struct suppressions *suppressions)
{
    struct weighing weighing;
    struct proposals *proposals = &weighing.proposals;
    proposals_find(proposals, lifetimes, totals, peak, suppressions);
    sweep_open(&weighing.sweep, lifetimes, proposals->absences, proposals->absence_count,
               proposals->count);
    weighing.done = new_array(proposals->count + 1, sizeof *weighing.done);
    struct use_peaks peaks = {weighing.sweep.peak.value};

    weigh(&weighing, false, savings);
    weigh(&weighing, true, savings);
    for (size_t i = 0; i < proposals->count; i++) {
        if (pattern_types[proposals->at[i].pattern].certain)
            sweep_include(&weighing.sweep, i);
    }
    peaks.lowest = sweep_try(&weighing.sweep, proposals->count, true).peak.value;

    free(weighing.done);
    sweep_close(&weighing.sweep);
    proposals_free(proposals);
    return peaks;
}
