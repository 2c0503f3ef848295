#include "analysis/savings/sweep.h"

#include "analysis/model/contents.h"
#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

#define NO_EDIT UINT32_MAX

struct block_cover {
    bool is_followed;
    struct intervals spans;
};

/* At one position, bytes are covered before any are uncovered, as only what is there can go. */
static uint64_t order_of(const void *element)
{
    const struct sweep_change *change = element;
    return change->position * 2 + !change->covers;
}

static void add_change(struct sweep_changes *changes, const struct stay *stay, uint64_t bytes,
                       uint64_t position, uint32_t edit, bool covers)
{
    const struct span span = covered_span(stay->row->offset, bytes, stay->allocation->bytes);
    if (position != POSITION_NEVER && span.start != span.end)
        *APPEND(changes->at, changes->count) = (struct sweep_change){
            .position = position,
            .start = span.start,
            .end = span.end,
            .bytes = span.end - span.start,
            .block = stay->block,
            .edit = edit,
            .covers = covers,
            .is_alone = stay->allocation->never_aliased,
        };
}

void sweep_list_changes(struct sweep_changes *changes, const struct stays *stays,
                        const struct absence *absences, size_t absence_count)
{
    for (const struct stay *stay = stays->at; stay < stays->at + stays->count; stay++) {
        add_change(changes, stay, stay->row->bytes, stay->row->bound, NO_EDIT, true);
        add_change(changes, stay, stay->row->bytes, stay->row->to, NO_EDIT, false);
    }
    for (const struct absence *at = absences; at < absences + absence_count; at++) {
        add_change(changes, at->stay, at->stay->row->bytes, at->from, at->edit, false);
        add_change(changes, at->stay, at->stay->row->bytes, at->to, at->edit, true);
        if (!at->kept)
            continue;
        add_change(changes, at->stay, at->kept, at->from, at->edit, true);
        add_change(changes, at->stay, at->kept, at->to, at->edit, false);
    }
    sort_by_key(changes->at, changes->count, sizeof *changes->at, order_of);
}

static bool is_followed(const struct sweep_covers *covers, uint32_t block)
{
    return block < covers->count && covers->at[block].is_followed;
}

static struct intervals *follow(struct sweep_covers *covers, uint32_t block)
{
    while (covers->count <= block)
        APPEND(covers->at, covers->count);
    covers->at[block].is_followed = true;
    return &covers->at[block].spans;
}

/* Returns how many bytes that covers or uncovers. */
static uint64_t change_cover(struct sweep_covers *covers, const struct sweep_change *change)
{
    struct intervals *spans = follow(covers, change->block);
    const uint64_t before = spans->covered;
    if (change->covers)
        intervals_add(&covers->pool, spans, change->start, change->end);
    else
        intervals_remove(&covers->pool, spans, change->start, change->end);
    return change->covers ? spans->covered - before : before - spans->covered;
}

void sweep_measure(struct sweep_covers *actual, struct sweep_changes changes)
{
    for (size_t i = 0; i < changes.count; i++) {
        if (!changes.at[i].is_alone && changes.at[i].edit == NO_EDIT)
            changes.at[i].bytes = change_cover(actual, &changes.at[i]);
    }
}

void sweep_covers_clear(struct sweep_covers *covers)
{
    interval_pool_free(&covers->pool);
    free(covers->at);
    *covers = (struct sweep_covers){0};
}

void sweep_prepare(struct sweep *sweep, const struct sweep_covers *actual,
                   struct sweep_changes changes, const bool *applied)
{
    struct sweep_covers *edited = &sweep->edited;
    for (size_t i = 0; i < changes.count; i++) {
        const struct sweep_change *change = &changes.at[i];
        if (change->is_alone || change->edit == NO_EDIT || !applied[change->edit] ||
            is_followed(edited, change->block))
            continue;
        struct intervals *spans = follow(edited, change->block);
        if (is_followed(actual, change->block))
            *spans = intervals_copy(&edited->pool, &actual->pool, actual->at[change->block].spans);
    }
}

static void apply(struct sweep *sweep, const struct sweep_change *change)
{
    const bool is_edited = !change->is_alone && is_followed(&sweep->edited, change->block);
    const uint64_t bytes = is_edited ? change_cover(&sweep->edited, change) : change->bytes;
    sweep->level += change->covers ? bytes : -bytes;
}

void sweep_run(struct sweep *sweep, struct sweep_changes changes, const bool *applied, bool keep)
{
    for (size_t i = 0; i < changes.count; i++) {
        struct sweep_change *change = &changes.at[i];
        if (change->edit == NO_EDIT || applied[change->edit])
            apply(sweep, change);
        if (i + 1 < changes.count && change[1].position == change->position)
            continue;

        const uint64_t level = sweep->level;
        if (change->position <= sweep->steady)
            sweep->at_steady = level;
        if (level > sweep->peak.value)
            sweep->peak = (struct peak){level, change->position};
        if (change->level > level && change->level - level > sweep->frees)
            sweep->frees = change->level - level;
        if (keep)
            change->level = level;
    }
}

void sweep_end(struct sweep *sweep)
{
    sweep_covers_clear(&sweep->edited);
    *sweep = (struct sweep){sweep->steady, sweep->at_steady, sweep->peak, sweep->frees};
}
