#include "analysis/savings/proposals.h"

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

static bool is_withheld(enum caveat caveat)
{
    return caveat_types[caveat].sureness == SURENESS_WITHHELD;
}

/* What is withheld is only counted, by its reason. */
static struct group_key key_of_proposal(const struct lifetime *row, const void *data)
{
    const struct proposal *sought = data;
    if (is_withheld(sought->caveat))
        return (struct group_key){{sought->caveat, row->use ? row->use->seen.unknown : 0}};

    const char *name = lifetime_name(row);
    struct group_key key = {.text = name, .length = path_folder_length(name)};
    if (!key.length && symbol_stack_has_site(row->stack))
        key = (struct group_key){.parts[4] = (uintptr_t)row->stack->site};
    else if (!key.length)
        key = key_by_similar_name(row, NULL);
    key.parts[0] = sought->caveat;
    key.parts[1] = sought->pattern;
    key.parts[2] = lifetime_kind(row);
    key.parts[3] = lifetime_is_content(row);
    return key;
}

void proposals_open(struct proposals *proposals, struct run run,
                    const struct suppressions *suppressions)
{
    *proposals = (struct proposals){
        .run = run,
        .suppressions = suppressions,
        .groups = {{key_of_proposal},
                   &proposals->sought,
                   .copies_rows = true,
                   .lists_ids = true,
                   .free_value = free},
    };
}

static struct proposal *find(struct proposals *proposals, const struct lifetime *row)
{
    const struct tree *groups = &proposals->groups;
    const struct group *group =
        tree_find(groups, &groups->root, key_of_proposal(row, &proposals->sought));
    const size_t *index = group->value;
    return index ? &proposals->at[*index - 1] : NULL;
}

static struct proposal *count_in(struct proposals *proposals, const struct lifetime *row)
{
    struct group *group = tree_add(&proposals->groups, row, row->bytes);
    size_t *index = group_value(group, sizeof *index);
    if (!*index) {
        *APPEND(proposals->at, proposals->count) = (struct proposal){
            proposals->sought.pattern, proposals->sought.caveat, group, {.lowest = UINT64_MAX}};
        *index = proposals->count;
    }
    return &proposals->at[*index - 1];
}

static void add_evidence(struct evidence *evidence, const struct spare *spare)
{
    evidence->lowest = smaller(spare->number, evidence->lowest);
    evidence->highest = larger(spare->number, evidence->highest);
    evidence->sum += spare->number;
    if (!spare->partner || evidence->partner.text[0])
        return;
    evidence->partner = spare->partner->name
                            ? phrase("\"%s\"", shortened(spare->partner->name, 200).text)
                            : phrase("of %s", lifetime_describe(spare->partner).text);
}

static void add_absence(struct proposals *proposals, struct absence absence)
{
    if (absence.from < absence.to && absence.kept < absence.stay->row->bytes)
        *APPEND(proposals->found.at, proposals->found.count) = absence;
}

static void add_absences(struct proposals *proposals, struct absence whole, uint64_t kept_at_steady)
{
    const uint64_t steady = proposals->run.steady;
    if (kept_at_steady) {
        add_absence(proposals,
                    (struct absence){whole.stay, whole.edit, whole.from, steady, whole.kept});
        add_absence(proposals,
                    (struct absence){whole.stay, whole.edit, steady, steady + 1, kept_at_steady});
        whole.from = steady + 1;
    }
    add_absence(proposals, whole);
}

static bool takes_brief_gaps(const struct proposals *proposals, const struct proposal *proposal)
{
    return proposal && proposal->brief_at_peak &&
           proposal->brief_at_peak >= proposals->run.peak.value / 10;
}

bool proposal_counts(const struct proposals *proposals, const struct proposal *proposal)
{
    return proposal->lasts || takes_brief_gaps(proposals, proposal);
}

static void propose(void *data, enum pattern pattern, const struct stay *stay,
                    const struct spare *spare)
{
    struct proposals *proposals = data;
    const struct analysis *analysis = proposals->run.analysis;
    struct lifetime *row = stay->row;
    const uint64_t from = larger(spare->gap.from, row->bound);
    const uint64_t to = smaller(spare->gap.to, row->to);
    const uint64_t peak = proposals->run.peak.position;
    const bool is_aside = spare->gap.is_brief && (peak < from || to <= peak);
    if (from >= to || is_aside != (proposals->pass == TAKE_OTHER_BRIEF))
        return;
    if (is_aside && from > analysis_totals(analysis)->use.latest.place.position)
        return; /* The program is shutting down. */
    lifetime_find_stack(row, analysis->ledger, analysis->symbols);
    if (suppressions_match(proposals->suppressions, row))
        return;

    proposals->sought.pattern = pattern;
    proposals->sought.caveat = spare->caveat;
    if (is_aside && !takes_brief_gaps(proposals, find(proposals, row)))
        return;
    struct proposal *proposal = count_in(proposals, row);
    proposal->lasts |= !spare->gap.is_brief;
    if (spare->gap.is_brief && !is_aside)
        proposal->brief_at_peak += row->bytes;
    proposals->has_brief_ones |= takes_brief_gaps(proposals, proposal);
    add_evidence(&proposal->evidence, spare);
    proposal->evidence.bytes += row->bytes;
    if (row->bytes >= stay->allocation->bytes - stay->allocation->bytes / 8)
        proposal->own_bytes += row->bytes;
    if (pattern_types[pattern].traits & PATTERN_MOVES && from <= proposals->run.steady &&
        proposals->run.steady < to)
        proposal->misplaced += spare->number;
    add_absences(
        proposals,
        (struct absence){stay, (uint32_t)(proposal - proposals->at), from, to, spare->kept},
        spare->kept_at_steady);
}

/* If brief gaps make the peak, the next highest level may be due to others like them. */
struct absences proposals_add(struct proposals *proposals, const struct stays *stays)
{
    const struct search search = {&proposals->run, stays, propose, proposals};
    proposals->found = (struct absences){0};
    proposals->pass = TAKE_LASTING;
    patterns_find(&search);
    proposals->pass = TAKE_OTHER_BRIEF;
    if (proposals->has_brief_ones)
        patterns_find(&search);

    struct absences found = {proposals->found.at};
    for (size_t i = 0; i < proposals->found.count; i++) {
        if (proposal_counts(proposals, &proposals->at[found.at[i].edit]))
            found.at[found.count++] = found.at[i];
    }
    return found;
}

void proposals_free(struct proposals *proposals)
{
    tree_clear(&proposals->groups);
    free(proposals->at);
}
