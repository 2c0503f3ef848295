#include "analysis/savings/sweep.h"

#include <stdlib.h>

#include "base/containers/ranking.h"
#include "base/program/intervals.h"
#include "base/program/memory.h"

#define NO_EDIT UINT32_MAX

/* A resource is present while it has no reason to be absent. It starts with one: not being bound.
 */
struct sweep_change {
    uint64_t position;
    uint64_t level; /* Used bytes after it, with the edits that have been kept. */
    uint32_t lifetime, edit;
    int reasons; /* 1 or -1. */
};

static int compare_changes(const void *first, const void *second)
{
    const struct sweep_change *a = first, *b = second;
    return a->position != b->position ? GREATER_FIRST(b->position, a->position)
                                      : b->reasons - a->reasons;
}

static void add_change(struct sweep *sweep, uint64_t position, size_t lifetime, size_t edit,
                       int reasons)
{
    if (position != UINT64_MAX)
        *APPEND(sweep->changes, sweep->count) =
            (struct sweep_change){position, 0, (uint32_t)lifetime, (uint32_t)edit, reasons};
}

/* If `blocks` is not NULL, marks those in which present resources overlap. */
static struct sweep_result run(struct sweep *sweep, bool keep, struct block_use *blocks)
{
    const struct lifetimes *lifetimes = sweep->lifetimes;
    struct intervals *covers = new_array(lifetimes->block_count + 1, sizeof *covers);
    int *reasons = new_array(lifetimes->count + 1, sizeof *reasons); /* Less the first. */
    struct interval_pool pool = {0};
    struct sweep_result result = {0};
    uint64_t level = 0;

    for (size_t i = 0; i < sweep->count; i++) {
        struct sweep_change *change = &sweep->changes[i];
        if (change->edit == NO_EDIT || sweep->applied[change->edit]) {
            const struct lifetime *resource = &lifetimes->at[change->lifetime];
            struct intervals *cover = &covers[resource->block];
            const uint64_t before = cover->covered;
            const bool was_present = reasons[change->lifetime] < 0;
            const bool is_present = (reasons[change->lifetime] += change->reasons) < 0;
            if (was_present != is_present)
                (is_present ? intervals_add : intervals_remove)(&pool, cover, resource->start,
                                                                resource->end);
            const uint64_t gain = cover->covered - before;
            if (blocks && is_present && gain != resource->end - resource->start)
                blocks[resource->block].passes_contents = true;
            level += gain;
        }
        if (i + 1 < sweep->count && change[1].position == change->position)
            continue;
        if (level > result.peak.value)
            result.peak = (struct peak){level, change->position};
        if (change->level > level && change->level - level > result.frees)
            result.frees = change->level - level;
        if (keep)
            change->level = level;
    }
    if (keep)
        sweep->peak = result.peak;
    interval_pool_free(&pool);
    free(covers);
    free(reasons);
    return result;
}

static void list_changes(struct sweep *sweep, bool only_touched)
{
    for (size_t i = 0; i < sweep->lifetimes->count; i++) {
        const struct lifetime *lifetime = &sweep->lifetimes->at[i];
        if (lifetime->start == lifetime->end || (only_touched && !lifetime->touched))
            continue;
        add_change(sweep, lifetime->from, i, NO_EDIT, -1);
        add_change(sweep, lifetime->to, i, NO_EDIT, 1);
    }
    if (sweep->count)
        qsort(sweep->changes, sweep->count, sizeof *sweep->changes, compare_changes);
}

void sweep_open(struct sweep *sweep, const struct lifetimes *lifetimes,
                const struct absence *absences, size_t count, size_t edits)
{
    *sweep = (struct sweep){.lifetimes = lifetimes, .applied = new_array(edits + 1, sizeof(bool))};
    for (size_t i = 0; i < count; i++) {
        add_change(sweep, absences[i].from, absences[i].lifetime, absences[i].edit, 1);
        add_change(sweep, absences[i].to, absences[i].lifetime, absences[i].edit, -1);
    }
    list_changes(sweep, false);
    run(sweep, true, NULL);
}

void sweep_include(struct sweep *sweep, size_t edit)
{
    sweep->applied[edit] = true;
}

struct sweep_result sweep_try(struct sweep *sweep, size_t edit, bool keep)
{
    sweep->applied[edit] = true;
    const struct sweep_result result = run(sweep, keep, NULL);
    sweep->applied[edit] = keep;
    return result;
}

void sweep_close(struct sweep *sweep)
{
    free(sweep->changes);
    free(sweep->applied);
}

void sweep_mark_aliases(struct lifetimes *lifetimes)
{
    struct sweep sweep = {.lifetimes = lifetimes, .applied = new_array(1, sizeof(bool))};
    list_changes(&sweep, true);
    run(&sweep, false, lifetimes->blocks);
    sweep_close(&sweep);
}
