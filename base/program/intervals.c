/* A set is a sorted list of the places where its depth, the number of intervals, changes. The list
 * is cut into segments, and a change that spans a whole segment does not visit its boundaries. */
#include "base/program/intervals.h"

#include <stdbool.h>

#include "base/containers/arithmetic.h"
#include "base/containers/sorted.h"
#include "base/program/memory.h"

/* A segment reaches from its first boundary to that of the next. The first segment starts at 0. */
struct segment {
    struct sorted *boundaries; /* Each holds the depth from there to the next, minus `base`. */
    int64_t base;
    size_t changes;        /* Since it was last compacted. */
    bool least_is_known;   /* Whether the next two are up to date. */
    int64_t least;         /* The smallest number in `boundaries`. */
    uint64_t least_length; /* The total length that has that depth. */
};

static struct segment *segment_at(const struct sorted *segments, size_t index)
{
    return segments->at[index].item;
}

static void add_segment(struct sorted **segments, size_t index, struct sorted *boundaries,
                        int64_t base)
{
    struct segment *segment = must(malloc(sizeof *segment));
    *segment = (struct segment){must(boundaries), base};
    *segments = must(sorted_try_insert(
        *segments, index, (struct sorted_entry){boundaries->at[0].key, .item = segment}));
}

static void free_segments(struct sorted *segments)
{
    for (size_t i = 0; segments && i < segments->count; i++) {
        free(segment_at(segments, i)->boundaries);
        free(segment_at(segments, i));
    }
    free(segments);
}

static uint64_t end_of_segment(const struct sorted *segments, size_t index)
{
    return index + 1 < segments->count ? segments->at[index + 1].key : UINT64_MAX;
}

/* Adds a boundary at `at` unless there is one, and returns its index. `index` is that of the last
 * boundary at or before `at`. */
static inline size_t cut(struct segment *segment, size_t index, uint64_t at)
{
    const struct sorted_entry before = segment->boundaries->at[index];
    if (before.key != at)
        segment->boundaries = must(sorted_try_insert(
            segment->boundaries, ++index, (struct sorted_entry){at, .number = before.number}));
    return index;
}

/* Drops the boundaries at which the depth does not change. Then splits a segment that is still
 * long, or joins one with a single depth to the segment before it. */
static void compact(struct sorted **segments, size_t index)
{
    struct segment *segment = segment_at(*segments, index);
    struct sorted *list = segment->boundaries;
    struct sorted_entry *kept = list->at + 1;
    int64_t depth = list->at[0].number;
    for (const struct sorted_entry *at = kept, *end = list->at + list->count; at < end; at++) {
        *kept = *at;
        kept += at->number != depth;
        depth = at->number;
    }
    list->count = kept - list->at;
    segment->changes = 0;

    if (list->count > SORTED_SHORT / 2) {
        add_segment(segments, index + 1, sorted_try_copy_tail(list, list->count / 2),
                    segment->base);
        list->count /= 2;
    } else if (list->count == 1 && index) {
        struct segment *before = segment_at(*segments, index - 1);
        const size_t count = before->boundaries->count;
        if (count + 3 > SORTED_SHORT)
            return;
        list->at[0].number += segment->base - before->base;
        if (before->boundaries->at[count - 1].number != list->at[0].number)
            before->boundaries = must(sorted_try_insert(before->boundaries, count, list->at[0]));
        before->least_is_known = false;
        free(list);
        free(segment);
        sorted_remove(*segments, index);
    }
}

/* Compacting at every change would move the list twice as often. It must still come before the
 * segment lacks room for a change's two boundaries, and when the segment's last interval goes. */
static inline void note_change(struct sorted **segments, size_t index)
{
    struct segment *segment = segment_at(*segments, index);
    const size_t count = segment->boundaries->count;
    segment->least_is_known = false;
    if (++segment->changes * 2 + 1 >= count || count + 2 > SORTED_SHORT)
        compact(segments, index);
}

static void find_least(struct segment *segment, uint64_t end)
{
    segment->least = INT64_MAX;
    for (size_t i = segment->boundaries->count; i--; end = segment->boundaries->at[i].key) {
        const struct sorted_entry *at = &segment->boundaries->at[i];
        if (at->number < segment->least) {
            segment->least = at->number;
            segment->least_length = 0;
        }
        if (at->number == segment->least)
            segment->least_length += end - at->key;
    }
    segment->least_is_known = true;
}

/* Like change(), for a part of one segment, which ends at `limit`. */
static inline uint64_t change_part(struct segment *segment, uint64_t start, uint64_t end,
                                   uint64_t limit, int64_t step)
{
    const int64_t edge =
        (step < 0) - segment->base; /* Ranges at this depth become covered or uncovered. */
    uint64_t changed = 0;
    size_t i = cut(segment, sorted_count_up_to(segment->boundaries, start) - 1, start);
    struct sorted_entry *at = segment->boundaries->at;
    for (const size_t last = segment->boundaries->count - 1; i < last && at[i + 1].key < end; i++) {
        changed += (at[i + 1].key - at[i].key) * (at[i].number == edge);
        at[i].number += step;
    }
    if (end < (i + 1 < segment->boundaries->count ? at[i + 1].key : limit))
        cut(segment, i, end);
    at = segment->boundaries->at;
    changed += (end - at[i].key) * (at[i].number == edge);
    at[i].number += step;
    return changed;
}

/* Adds 1 or -1 to the depth. Returns how much that has covered or uncovered. It goes from the last
 * segment to the first, as compacting one leaves those before it where they are. */
static uint64_t change(struct sorted **segments, uint64_t start, uint64_t end, int64_t step)
{
    uint64_t changed = 0;
    for (size_t index = sorted_count_up_to(*segments, end - 1); start < end;) {
        struct segment *segment = segment_at(*segments, --index);
        const uint64_t floor = (*segments)->at[index].key, limit = end_of_segment(*segments, index);
        if (start <= floor && end == limit) {
            if (!segment->least_is_known)
                find_least(segment, limit);
            changed += segment->base + segment->least == (step < 0) ? segment->least_length : 0;
            segment->base += step;
        } else {
            changed += change_part(segment, larger(start, floor), end, limit, step);
            note_change(segments, index);
        }
        end = floor;
    }
    return changed;
}

/* Gives the set a slot, with no segments yet. */
static struct sorted **take_slot(struct interval_pool *pool, struct intervals *set)
{
    if (!pool->unused_count)
        *APPEND(pool->sets, pool->count) = NULL;
    set->slot = pool->unused_count ? pool->unused[--pool->unused_count] : pool->count;
    return &pool->sets[set->slot - 1];
}

static struct sorted **segments_of(struct interval_pool *pool, struct intervals *set)
{
    if (!set->slot) {
        struct sorted **segments = take_slot(pool, set);
        add_segment(segments, 0, sorted_try_insert(NULL, 0, (struct sorted_entry){0}), 0);
        change(segments, set->start, set->start + set->covered, 1);
    }
    return &pool->sets[set->slot - 1];
}

struct intervals intervals_copy(struct interval_pool *to, const struct interval_pool *from,
                                struct intervals set)
{
    if (!set.slot)
        return set;
    const struct sorted *original = from->sets[set.slot - 1];
    struct sorted **segments = take_slot(to, &set);
    for (size_t i = 0; i < original->count; i++) {
        const struct segment *segment = segment_at(original, i);
        add_segment(segments, i, sorted_try_copy_tail(segment->boundaries, 0), segment->base);
    }
    return set;
}

void intervals_add(struct interval_pool *pool, struct intervals *set, uint64_t start, uint64_t end)
{
    if (!set->covered) {
        *set = (struct intervals){end - start, start};
        return;
    }
    struct sorted **segments = segments_of(pool, set);
    set->covered += change(segments, start, end, 1);
}

void intervals_remove(struct interval_pool *pool, struct intervals *set, uint64_t start,
                      uint64_t end)
{
    set->covered -= set->slot ? change(segments_of(pool, set), start, end, -1) : end - start;
    if (set->covered || !set->slot)
        return;
    free_segments(pool->sets[set->slot - 1]);
    pool->sets[set->slot - 1] = NULL;
    *APPEND(pool->unused, pool->unused_count) = set->slot;
    set->slot = 0;
}

void interval_pool_free(struct interval_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free_segments(pool->sets[i]);
    free(pool->sets);
    free(pool->unused);
    *pool = (struct interval_pool){0};
}
