/* The table of lifetimes: who had which memory, and for how long. It follows a replay.
 *
 * Every live or leaked object has a row. When an object changes or ends, its old row stays only if
 *
 * - it held at the peak of allocated bytes or of used bytes, as far as those are known yet,
 * - it is the last row of a long life, one of at least LONG_LIFE_INTERVALS. Where use is recorded,
 *   a life of memory is long as soon as it reaches from one interval into another; or
 * - it is the last row of an object that the test of survivors needs: one that lived for
 *   1 / OLD_SHARE of the run's steps, or for more steps than have passed since it died.
 *
 * So both peaks and the end can be read from the table, and its size follows the live objects and
 * not the run. The other lives remain in `sums`, and short_lives.h can replay them one by one.
 *
 * A row that ended before its object was named takes that name, as `named_later`. */
#pragma once

#include "analysis/model/coverage.h"
#include "analysis/model/life_sums.h"

/* The history is cut into at most so many intervals, with equal numbers of events. */
#define EVENT_INTERVALS 128
#define LONG_LIFE_INTERVALS (EVENT_INTERVALS / 8)

#define OLD_SHARE 8

/* Advice from `use` needs every life of a resource or allocation. So many short ones keep their
 * rows, which spares most captures another replay. */
#define SHORT_ROWS_KEPT 16384

struct lifetimes;

/* Decides whether a row that has just ended stays in the table. */
typedef bool row_keeper(struct lifetimes *table, const struct lifetime *row);

/* It must not move once its consumer is attached. */
struct lifetimes {
    struct trace_consumer consumer;
    struct lifetime *rows; /* In no order. Pointers to them last until the next event. */
    size_t count;          /* With the unused rows, whose `to` is 0. */
    struct life_sums sums;
    uint64_t start; /* The first position of the history, and of its first interval. */
    struct step_counts start_steps; /* The same moment. Deaths before it are folded. */
    bool has_short_rows;            /* Use is recorded, and SHORT_ROWS_KEPT has not been passed. */

    /* Private. */
    unsigned interval_shift;   /* Each has 2^shift events. */
    uint64_t submits_at_frame; /* The number before the last frame. */
    const struct coverage *coverage;
    row_keeper *keeper;
    uint64_t expected_end;
    const struct trace_ledger *started_on;
    uint32_t *unused, *ended; /* Indices of rows. */
    size_t unused_count, ended_count, short_count;
    size_t next_sweep; /* The `ended_count` at which ended rows are looked at again. */
    struct trace_work work_at_peak;
    struct map later_names; /* By id, names that ended rows have yet to take. */
};

#define lifetimes_foreach(row, table)                                                       \
    for (struct lifetime *row = (table)->rows; row < (table)->rows + (table)->count; row++) \
        if (row->to)

static inline uint64_t lifetimes_interval(const struct lifetimes *table, uint64_t position)
{
    return (position - table->start) >> table->interval_shift;
}

/* The first position of an interval. */
static inline uint64_t lifetimes_interval_start(const struct lifetimes *table, uint64_t interval)
{
    return table->start + (interval << table->interval_shift);
}

/* The table described above. `coverage` follows the same replay, and tells where most is used.
 * `expected_end` is the last position if that is known, or 0. */
struct lifetimes lifetimes_make(const struct coverage *coverage, uint64_t expected_end);

/* A table that keeps the ended rows that `keeper` chooses, and has no sums. */
struct lifetimes lifetimes_make_with(row_keeper *keeper);

/* A table with a row for each live object of a ledger, which it may outlive. */
struct lifetimes lifetimes_of_ledger(const struct trace_ledger *ledger);

/* Gives the ended rows the names that their objects have got since. Call it to read those rows
 * before the replay has ended. */
void lifetimes_pass_names_back(struct lifetimes *table);

/* For a table from a later replay: gives rows without a name the first that the table of the whole
 * run knows for their objects. That table lacks most short lives. */
void lifetimes_take_later_names(struct lifetimes *table, const struct lifetimes *run);

/* Whether the table keeps such an ended row because its life is long or reaches a peak. */
bool lifetimes_is_long(const struct lifetimes *table, const struct lifetime *row);

/* The run's frames, and the submits after the last of them. */
struct step_axis lifetimes_frames(const struct lifetimes *table);
struct step_axis lifetimes_submits(const struct lifetimes *table);

/* The frames, unless there are too few of them and enough later submits. */
struct step_axis lifetimes_axis(const struct lifetimes *table);

/* The sums of all lives that ended while the program ran, those that still have rows included. Of
 * what it destroyed after its last step, they have only the churn. For the caller to clear. */
struct life_sums lifetimes_sum_ended(const struct lifetimes *table);

/* The last work before the peak of allocated bytes. What was in use then was last used by it. */
struct trace_work lifetimes_work_at_peak(const struct lifetimes *table);

/* Accepts a zeroed table. */
void lifetimes_free(struct lifetimes *table);
