/* The table of lifetimes: who had which memory, and for how long. It follows a replay.
 *
 * Every live or leaked object has a row. When an object changes or ends, its old row stays only if
 *
 * - it held at the peak of allocated bytes or of used bytes, as far as those are known yet, or
 * - it is the last row of a long life, one of at least LONG_LIFE_INTERVALS. Where use is recorded,
 *   a life of memory is long as soon as it reaches from one interval into another.
 *
 * So both peaks and the end can be read from the table, and its size follows the live objects and
 * not the run. Short lives remain in `sums`, and short_lives.h can replay them one by one.
 *
 * A row that ended before its object was named takes that name, as `named_later`. */
#pragma once

#include "analysis/model/coverage.h"
#include "analysis/model/life_sums.h"

#define LONG_LIFE_INTERVALS (LIFE_INTERVALS / 8)

/* Advice from `use` needs every life of a resource or allocation. So many short ones keep their
 * rows, which spares most captures two more replays. */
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
    bool has_short_rows; /* Use is recorded, and SHORT_ROWS_KEPT has not been passed. */

    /* Private. */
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

/* The table described above. `coverage` follows the same replay, and tells where most is used.
 * `expected_end` is the last position if that is known, or 0. */
struct lifetimes lifetimes_make(const struct coverage *coverage, uint64_t expected_end);

/* A table that keeps the ended rows that `keeper` chooses, and has no sums. */
struct lifetimes lifetimes_make_with(row_keeper *keeper);

/* A table with a row for each live object of a ledger, which it may outlive. */
struct lifetimes lifetimes_of_ledger(const struct trace_ledger *ledger);

/* Gives the ended rows the names that their objects have got since. The end of a replay does this,
 * so only the follower of a journal has to. */
void lifetimes_pass_names_back(struct lifetimes *table);

/* For a table from a later replay: gives rows without a name the first that the table of the whole
 * run knows for their objects. That table lacks most short lives. */
void lifetimes_take_later_names(struct lifetimes *table, const struct lifetimes *run);

/* Lets the table outlive the ledger that it has followed. Call while that still exists. */
void lifetimes_own_names(struct lifetimes *table);

/* Whether the table keeps such an ended row because its life is long or reaches a peak. */
bool lifetimes_is_long(const struct lifetimes *table, const struct lifetime *row);

/* The last work before the peak of allocated bytes. What was in use then was last used by it. */
struct trace_work lifetimes_work_at_peak(const struct lifetimes *table);

/* Accepts a zeroed table. */
void lifetimes_free(struct lifetimes *table);
