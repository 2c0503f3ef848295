#include "analysis/model/short_lives.h"

#include "base/program/memory.h"

struct collector {
    struct lifetimes table; /* It keeps no ended row. */
    const struct lifetimes *first;
    short_lives_visitor *visit;
    void *data;

    struct lifetime *rows; /* Those of one interval. */
    size_t count;
    uint64_t interval;
};

static void hand_over(struct collector *collector)
{
    if (collector->count)
        collector->visit(collector->data, collector->rows, collector->count,
                         lifetimes_interval_start(collector->first, collector->interval + 1));
    while (collector->count)
        lifetime_release(&collector->rows[--collector->count]);
}

static bool collect(struct lifetimes *table, const struct lifetime *row)
{
    struct collector *collector = (struct collector *)table;
    if (!lifetime_ends_memory_life(row) || lifetimes_is_long(collector->first, row))
        return false;

    const uint64_t interval = lifetimes_interval(collector->first, row->to);
    if (interval != collector->interval)
        hand_over(collector);
    collector->interval = interval;
    *APPEND(collector->rows, collector->count) = lifetime_copy(row);
    return false;
}

int short_lives_replay(struct analysis *analysis, short_lives_visitor *visit, void *data)
{
    if (analysis->lifetimes.has_short_rows)
        return 0;

    struct collector collector = {lifetimes_make_with(collect), &analysis->lifetimes, visit, data};
    analysis_attach(analysis, &collector.table.consumer);
    const int result = analysis_replay(analysis, "weighing");
    hand_over(&collector);
    free(collector.rows);
    lifetimes_free(&collector.table);
    return result;
}
