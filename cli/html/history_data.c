/* A history as the lists that page/history.js reads, and what is left out when it does not fit. */
#include <stdlib.h>

#include "cli/analysis/ranking.h"
#include "cli/html/history.h"
#include "cli/util/maps.h"
#include "trace/util/hash.h"

#define MAIN_STOPS 4
#define PARTIAL_ROW_SIZE 24 /* Kept free for each memory that is written. */

/* A stop's sums, in the order they are written. */
enum {
    SUM_HEAPS = 0,
    SUM_FAMILIES = SUM_HEAPS + TRACE_HEAP_COUNT,
    SUM_COUNTS = SUM_FAMILIES + FAMILY_COUNT, /* By role. */
    SUM_APART_BYTES = SUM_COUNTS + ROLE_APART + 1,
    SUM_LEFT_OUT, /* Spells. */
    SUMS,
};

/* Three kinds of spells get equal shares of the room, and each gives its own to its largest. */
enum share {
    SHARE_LEAKED,
    SHARE_MAIN, /* Live at the peak, the end or the moment asked for. */
    SHARE_OTHER,
    SHARE_COUNT,
};

struct queue {
    const struct spell **at;
    size_t count, written;
};

/* Memory that is on the page, and the stops at which something in it may not be. */
struct partial {
    uint32_t from, to;
};

/* Spells of one shape and stack that cover a main stop and are left out. */
struct remainder {
    size_t stop;
    const struct sketch *example;
    struct trace_tally tally;
};

struct writing {
    const struct history *history;
    struct data *data;
    size_t main_stops[MAIN_STOPS]; /* May repeat. */
    struct queue queues[SHARE_COUNT];
    uint64_t (*steps)[SUMS]; /* By stop: how the sums differ from those of the stop before. */
    struct trace_map partials, remainders;
};

static bool covers(const struct spell *spell, size_t stop)
{
    return spell->from <= stop && stop < spell->to;
}

static void add_to_sum(struct writing *writing, const struct spell *spell, size_t sum,
                       uint64_t amount)
{
    writing->steps[spell->from][sum] += amount;
    writing->steps[spell->to][sum] -= amount;
}

static void count_spell(struct writing *writing, const struct spell *spell)
{
    const struct shape *shape = spell->sketch.shape;
    const size_t bytes_sum[] = {[ROLE_ALLOCATION] = SUM_HEAPS + shape->heap,
                                [ROLE_RESOURCE] = SUM_FAMILIES + shape->family,
                                [ROLE_APART] = SUM_APART_BYTES};
    add_to_sum(writing, spell, SUM_COUNTS + shape->role, 1);
    add_to_sum(writing, spell, bytes_sum[shape->role], spell->sketch.bytes);
}

static enum share share_of(const struct writing *writing, const struct spell *spell)
{
    if (covers(spell, writing->history->stop_count - 1))
        return SHARE_LEAKED;
    for (size_t i = 0; i < MAIN_STOPS; i++) {
        if (covers(spell, writing->main_stops[i]))
            return SHARE_MAIN;
    }
    return SHARE_OTHER;
}

static int compare_spells(const void *first, const void *second)
{
    const struct spell *a = *(const struct spell *const *)first;
    const struct spell *b = *(const struct spell *const *)second;
    if (a->sketch.bytes != b->sketch.bytes)
        return GREATER_FIRST(a->sketch.bytes, b->sketch.bytes);
    /* The longer a spell, the more moments it serves. */
    if (a->to - a->from != b->to - b->from)
        return GREATER_FIRST(a->to - a->from, b->to - b->from);
    return GREATER_FIRST(b->sketch.id, a->sketch.id);
}

static void queue_spells(struct writing *writing)
{
    for (size_t i = 0; i < writing->history->spell_count; i++) {
        const struct spell *spell = &writing->history->spells[i];
        struct queue *queue = &writing->queues[share_of(writing, spell)];
        *APPEND(queue->at, queue->count) = spell;
        if (spell->sketch.shape)
            count_spell(writing, spell);
    }
    for (struct queue *queue = writing->queues; queue < writing->queues + SHARE_COUNT; queue++) {
        if (queue->count)
            qsort(queue->at, queue->count, sizeof *queue->at, compare_spells);
    }
}

static void write_spell(struct writing *writing, const struct spell *spell)
{
    const struct sketch *sketch = &spell->sketch;
    if (!sketch->shape) {
        DATA_ROW(writing->data, "ranges", sketch->id, sketch->bytes, spell->from, spell->to,
                 spell->host, spell->offset);
        return;
    }
    DATA_OBJECT_ROW(writing->data, "spells", sketch, spell->from, spell->to, spell->gone,
                    spell->host, spell->placed ? 1 + spell->offset : 0);
    if (sketch->shape->is_memory)
        map_entry(&writing->partials, sketch->id, sizeof(struct partial));
}

static void write_spells(struct writing *writing, size_t kept_free)
{
    for (bool more = true; more;) {
        more = false;
        for (enum share share = 0; share < SHARE_COUNT; share++) {
            struct queue *queue = &writing->queues[share];
            if (queue->written < queue->count &&
                data_room(writing->data) > kept_free + writing->partials.count * PARTIAL_ROW_SIZE) {
                write_spell(writing, queue->at[queue->written++]);
                more = true;
            }
        }
    }
}

static void leave_out(struct writing *writing, const struct spell *spell)
{
    add_to_sum(writing, spell, SUM_LEFT_OUT, 1);
    struct partial *partial = spell->placed ? trace_map_get(&writing->partials, spell->host) : NULL;
    if (partial) {
        partial->from = partial->to && partial->from < spell->from ? partial->from : spell->from;
        partial->to = partial->to > spell->to ? partial->to : spell->to;
    }

    const struct sketch *sketch = &spell->sketch;
    for (size_t i = 0; sketch->shape && i < MAIN_STOPS; i++) {
        const size_t stop = writing->main_stops[i];
        bool is_repeat = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_repeat |= writing->main_stops[earlier] == stop;
        if (is_repeat || !covers(spell, stop))
            continue;
        const uintptr_t key[] = {stop, (uintptr_t)sketch->shape, (uintptr_t)sketch->stack};
        struct remainder *remainder = map_entry(
            &writing->remainders, trace_hash_bytes(0, key, sizeof key), sizeof *remainder);
        *remainder = (struct remainder){stop, sketch, remainder->tally};
        tally_add(&remainder->tally, sketch->bytes);
    }
}

static void write_partials(struct writing *writing)
{
    for (size_t i = 0; i < writing->partials.capacity; i++) {
        const struct trace_map_slot *slot = &writing->partials.slots[i];
        const struct partial *partial = slot->value;
        if (partial && partial->to)
            DATA_ROW(writing->data, "partials", slot->key, partial->from, partial->to);
    }
}

static int compare_remainders(const void *first, const void *second)
{
    const struct remainder *a = first, *b = second;
    if (a->tally.bytes != b->tally.bytes)
        return GREATER_FIRST(a->tally.bytes, b->tally.bytes);
    return a->stop != b->stop ? GREATER_FIRST(a->stop, b->stop)
                              : GREATER_FIRST(b->example->id, a->example->id);
}

static void write_remainders(struct writing *writing)
{
    struct data *data = writing->data;
    struct remainder *all = new_array(writing->remainders.count + 1, sizeof *all);
    size_t count = 0;
    for (size_t i = 0; i < writing->remainders.capacity; i++) {
        if (writing->remainders.slots[i].value)
            all[count++] = *(struct remainder *)writing->remainders.slots[i].value;
    }
    qsort(all, count, sizeof *all, compare_remainders);
    for (const struct remainder *at = all; at < all + count && data_room(data); at++)
        DATA_ROW(data, "remainders", at->stop, data_shape(data, at->example->shape),
                 data_stack(data, at->example->stack), at->tally.count, at->tally.bytes);
    free(all);
}

/* Sums `from` up to `to` of each stop. */
static void write_sums(struct writing *writing, const char *list, size_t from, size_t to)
{
    uint64_t sums[SUMS] = {0};
    for (size_t stop = 0; stop < writing->history->stop_count; stop++) {
        for (size_t i = from; i < to; i++)
            sums[i] += writing->steps[stop][i];
        data_add(writing->data, list, NULL, sums + from, to - from);
    }
}

void history_write(const struct history *history, struct data *data)
{
    const size_t count = history->stop_count;
    struct writing writing = {
        .history = history,
        .data = data,
        .main_stops = {history->peak, history->asked, count - 2, count - 1},
        .steps = new_array(count + 1, sizeof *writing.steps),
    };
    for (const struct history_stop *stop = history->stops; stop < history->stops + count; stop++)
        DATA_ROW(data, "stops", stop->place.time, stop->place.position, stop->place.frame,
                 stop->ends_frame, stop->last_id, stop->created);
    queue_spells(&writing);
    write_sums(&writing, "sums", 0, SUM_LEFT_OUT);

    write_spells(&writing, data_room(data) / 10);
    for (struct queue *queue = writing.queues; queue < writing.queues + SHARE_COUNT; queue++) {
        for (size_t i = queue->written; i < queue->count; i++)
            leave_out(&writing, queue->at[i]);
        free(queue->at);
    }
    write_sums(&writing, "leftOut", SUM_LEFT_OUT, SUMS);
    write_partials(&writing);
    write_remainders(&writing);

    trace_map_clear(&writing.partials, free);
    trace_map_clear(&writing.remainders, free);
    free(writing.steps);
}
