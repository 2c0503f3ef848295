#include "analysis/model/lifetimes.h"

#include <string.h>

#include "analysis/model/contents.h"
#include "base/containers/arithmetic.h"
#include "base/program/maps.h"

#define FIRST_SWEEP 1024

/* Kept for each object and range. */
struct tracking {
    uint32_t row;
    bool awaits_name; /* An ended row of it that has no name was kept. */
};

/* A name that an object got at a position. */
struct later_name {
    uint64_t position;
    char text[];
};

static struct tracking *tracking_of(const struct lifetimes *table,
                                    const struct trace_object *object)
{
    return trace_consumer_state(&table->consumer, object);
}

static struct lifetime *row_of(const struct lifetimes *table, const struct trace_object *object)
{
    return &table->rows[tracking_of(table, object)->row];
}

static const struct trace_totals *totals_of(const struct lifetimes *table)
{
    return &table->consumer.ledger->totals;
}

static struct instant now(const struct lifetimes *table)
{
    const struct trace_totals *totals = totals_of(table);
    return (struct instant){totals->now.position, totals->now.frame, totals->submits};
}

static struct step_counts steps_now(const struct lifetimes *table)
{
    return (struct step_counts){totals_of(table)->now.frame, totals_of(table)->submits};
}

struct step_axis lifetimes_frames(const struct lifetimes *table)
{
    return axis_of_frames(steps_now(table));
}

struct step_axis lifetimes_submits(const struct lifetimes *table)
{
    return axis_of_submits(steps_now(table), table->submits_at_frame);
}

struct step_axis lifetimes_axis(const struct lifetimes *table)
{
    const struct step_axis frames = lifetimes_frames(table), submits = lifetimes_submits(table);
    return !frames.steps || (frames.steps < LEAST_STEPS && submits.steps >= LEAST_STEPS) ? submits
                                                                                         : frames;
}

static void widen_intervals(struct lifetimes *table, uint64_t position)
{
    while (lifetimes_interval(table, position) >= EVENT_INTERVALS)
        table->interval_shift++;
}

/* Returns the index of a row that is yet to be filled in. Other rows may move. */
static uint32_t new_row(struct lifetimes *table)
{
    if (table->unused_count)
        return table->unused[--table->unused_count];
    APPEND(table->rows, table->count)->to = 0;
    return (uint32_t)(table->count - 1);
}

static void drop_row(struct lifetimes *table, uint32_t index)
{
    if (table->rows[index].end == ROW_DESTROYED && !table->keeper)
        life_sums_add(&table->sums, &table->rows[index]);
    lifetime_release(&table->rows[index]);
    table->rows[index].to = 0;
    *APPEND(table->unused, table->unused_count) = index;
}

/* ---- Names that come later ------------------------------------------------------------------ */

static bool lacks_name(const struct lifetime *row)
{
    return !row->name && !lifetime_is_range(row);
}

/* An object does not know its ended rows, so names wait until those are all visited anyway. */
void lifetimes_pass_names_back(struct lifetimes *table)
{
    for (size_t i = 0; table->later_names.count && i < table->ended_count; i++) {
        struct lifetime *row = &table->rows[table->ended[i]];
        const struct later_name *name =
            lacks_name(row) ? map_get(&table->later_names, row->id) : NULL;
        if (name && row->to <= name->position)
            lifetime_name_later(row, name->text);
    }
    map_clear(&table->later_names, free);
}

static void note_name(struct lifetimes *table, const struct trace_object *object)
{
    struct tracking *tracking = tracking_of(table, object);
    if (!tracking->awaits_name || !object->name || table->keeper)
        return;
    tracking->awaits_name = false;
    if (map_get(&table->later_names, object->id)) /* Its name was cleared in between. */
        lifetimes_pass_names_back(table);

    const size_t size = strlen(object->name) + 1;
    struct later_name *name = map_entry(&table->later_names, object->id, sizeof *name + size);
    name->position = now(table).position;
    memcpy(name->text, object->name, size);
}

void lifetimes_take_later_names(struct lifetimes *table, const struct lifetimes *run)
{
    struct map first_named = {0};
    lifetimes_foreach (row, run) {
        if (!row->name)
            continue;
        const struct lifetime *other = map_get(&first_named, row->id);
        if (!other || row->from < other->from)
            map_put(&first_named, row->id, row);
    }
    lifetimes_foreach (row, table) {
        const struct lifetime *named = lacks_name(row) ? map_get(&first_named, row->id) : NULL;
        if (named && (named->named_later || named->from > row->from))
            lifetime_name_later(row, named->name);
    }
    map_clear(&first_named, NULL);
}

/* ---- Which ended rows stay ------------------------------------------------------------------ */

static inline bool is_within(uint64_t position, uint64_t from, uint64_t to)
{
    return position - from < to - from;
}

/* While the peak of used bytes is still rising, it can fall back to the one before. */
static inline bool reaches_a_peak(const struct lifetimes *table, uint64_t from, uint64_t to)
{
    return is_within(totals_of(table)->peak.position, from, to) ||
           is_within(table->coverage->peak.position, from, to) ||
           is_within(coverage_peak(table->coverage).position, from, to);
}

bool lifetimes_is_long(const struct lifetimes *table, const struct lifetime *row)
{
    if (row->end == ROW_CHANGED)
        return reaches_a_peak(table, row->from, row->to);

    /* A resource counts from its bind, so that the allocation of a long life is long too. */
    const uint64_t since = row->placed ? row->bound : row->born;
    const uint64_t intervals =
        lifetimes_interval(table, row->to) - lifetimes_interval(table, since);
    const bool is_weighed = table->started_on->records_use && lifetime_ends_memory_life(row);
    return intervals >= (is_weighed ? 1 : LONG_LIFE_INTERVALS) || row->end == ROW_LEAKED ||
           reaches_a_peak(table, since, row->to);
}

static bool is_kept_though_short(const struct lifetimes *table, const struct lifetime *row)
{
    return table->has_short_rows && lifetime_ends_memory_life(row);
}

static bool is_old_or_recent(const struct lifetime *row, struct step_axis axis)
{
    const uint64_t died = axis_step(&axis, row->ended);
    const uint64_t age = died - axis_step(&axis, lifetime_birth(row));
    return age && (age >= axis.steps / OLD_SHARE || age >= axis.steps - died);
}

static bool may_be_survivor(const struct lifetimes *table, const struct lifetime *row)
{
    return row->end == ROW_DESTROYED && (is_old_or_recent(row, lifetimes_frames(table)) ||
                                         is_old_or_recent(row, lifetimes_submits(table)));
}

/* Drops the rows that have become short, or that held at a peak which has been passed since. */
static void sweep(struct lifetimes *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->ended_count; i++) {
        const struct lifetime *row = &table->rows[table->ended[i]];
        if (is_kept_though_short(table, row) || may_be_survivor(table, row) ||
            lifetimes_is_long(table, row))
            table->ended[kept++] = table->ended[i];
        else
            drop_row(table, table->ended[i]);
    }
    table->ended_count = kept;
    lifetimes_pass_names_back(table);
    table->next_sweep = FIRST_SWEEP + 2 * kept;
}

static bool keeps(struct lifetimes *table, const struct lifetime *row)
{
    if (table->keeper)
        return table->keeper(table, row);
    if (lifetimes_is_long(table, row))
        return true;
    if (is_kept_though_short(table, row) && ++table->short_count > SHORT_ROWS_KEPT) {
        table->has_short_rows = false;
        table->next_sweep = 0;
    }
    return is_kept_though_short(table, row) || may_be_survivor(table, row);
}

static void add_ended(struct lifetimes *table, uint32_t index)
{
    if (table->keeper)
        return;
    *APPEND(table->ended, table->ended_count) = index;
    if (table->ended_count >= table->next_sweep)
        sweep(table);
}

/* ---- Following the ledger ------------------------------------------------------------------- */

static struct lifetime *begin(struct lifetimes *table, const struct trace_object *object)
{
    const uint32_t index = new_row(table);
    struct lifetime *row = &table->rows[index];
    *tracking_of(table, object) = (struct tracking){index};
    lifetime_init(row, object, table->consumer.ledger);
    if (row->role == ROLE_ALLOCATION)
        row->contents = contents_new(now(table));
    return row;
}

/* Those of the allocation that a resource or range lies directly in, or NULL. */
static struct contents *contents_around(const struct lifetimes *table,
                                        const struct trace_object *tenant)
{
    return tenant->host ? row_of(table, tenant->host)->contents : NULL;
}

/* The allocation's latest mapping lasts up to this position. */
static void note_mapping(struct lifetimes *table, const struct trace_object *memory,
                         uint64_t position)
{
    struct contents *contents = row_of(table, memory)->contents;
    if (!contents || !table->consumer.ledger->records_use)
        return;
    const struct trace_mapping mapping = trace_memory_mapping(table->consumer.ledger, memory);
    contents_note_mapping(contents, (struct span){mapping.start, mapping.end}, position);
}

static bool is_all_mapped(const struct trace_ledger *ledger, const struct trace_object *memory)
{
    if (!(memory->as.created.flags & TRACE_FLAG_MAPPED))
        return false;
    const struct trace_mapping mapping = trace_memory_mapping(ledger, memory);
    return mapping.end - mapping.start == memory->as.created.size;
}

/* Completes what is known of the use of an object whose row ends at `position`, or that lives to
 * the end. */
static void note_last_use(struct lifetimes *table, const struct trace_object *object,
                          uint64_t position)
{
    struct lifetime *row = row_of(table, object);
    if (row->use) {
        row->use->seen = trace_object_use(table->consumer.ledger, object);
        row->use->ended = now(table);
    }
    if (row->role == ROLE_ALLOCATION && table->coverage)
        row->never_aliased = !coverage_had_aliases(table->coverage, object);
    if (row->contents)
        contents_note_end(row->contents, now(table));
    if (row->contents && object->as.created.flags & TRACE_FLAG_MAPPED)
        note_mapping(table, object, position);

    struct contents *around = contents_around(table, object);
    if (around && table->consumer.ledger->records_use && (row->placed || row->opaque))
        contents_note_use(around, row,
                          covered_span(row->offset, row->bytes, object->host->as.created.size),
                          !table->coverage || coverage_had_aliases(table->coverage, object->host),
                          is_all_mapped(table->consumer.ledger, object->host), position);
    if (around && position == now(table).position)
        contents_note_unbind(around, now(table));
}

/* For an object that lives on: ends its row, keeps a copy of that if it is wanted, and has the row
 * start again. The caller then brings it up to date. */
static void split(struct lifetimes *table, const struct trace_object *object, enum row_end why)
{
    struct lifetime *row = row_of(table, object);
    row->to = now(table).position;
    row->end = why;
    if ((row->from < row->to || why == ROW_UNBOUND) && keeps(table, row)) {
        const struct lifetime copy = lifetime_copy(row);
        const uint32_t index = new_row(table);
        table->rows[index] = copy;
        tracking_of(table, object)->awaits_name |= !copy.name;
        add_ended(table, index);
        row = row_of(table, object);
    }
    row->from = row->to;
    row->to = POSITION_NEVER;
    row->end = ROW_IS_CURRENT;
}

static void update(struct lifetimes *table, const struct trace_object *object)
{
    split(table, object, ROW_CHANGED);
    lifetime_refresh(row_of(table, object), object, table->consumer.ledger);
}

/* What lies in a buffer moves with it. */
static void update_place(struct lifetimes *table, const struct trace_object *resource)
{
    update(table, resource);
    trace_foreach_tenant (tenant, resource) {
        if (!trace_object_leaked(tenant))
            update(table, tenant);
    }
}

static void update_use(struct lifetimes *table, const struct trace_object *object)
{
    struct lifetime_use *use = row_of(table, object)->use;
    split(table, object, ROW_CHANGED);
    row_of(table, object)->as.created.flags = object->as.created.flags;
    if (!use)
        return;
    const bool was_active = use->seen.active;
    const struct instant last = {use->seen.last.position, use->seen.last.frame,
                                 use->seen.last_submit};
    use->seen = trace_object_use(table->consumer.ledger, object);
    if (table->coverage && !was_active && use->seen.active && last.position &&
        last.position < coverage_peak(table->coverage).position) {
        use->idle_from = last;
        use->idle_to = now(table);
    }
}

static void end_row(struct lifetimes *table, uint32_t index, enum row_end why)
{
    struct lifetime *row = &table->rows[index];
    row->to = now(table).position;
    row->end = why;
    row->ended = steps_now(table);
    row->churned = life_is_churn(row, totals_of(table));
    if (!keeps(table, row)) {
        drop_row(table, index);
    } else if (why != ROW_LEAKED) { /* A leaked object stays in the ledger, with its name. */
        lifetime_own_name(row);
        add_ended(table, index);
    }
}

static void end(struct lifetimes *table, const struct trace_object *object, enum row_end why)
{
    note_last_use(table, object, now(table).position);
    end_row(table, tracking_of(table, object)->row, why);
}

/* A descriptor set that leaves its group gets a row of its own, which holds at no moment. */
static void end_one_set(struct lifetimes *table, const struct trace_object *group)
{
    const uint32_t index = new_row(table);
    struct lifetime *row = &table->rows[index];
    *row = lifetime_copy(row_of(table, group));
    row->from = now(table).position;
    row->count = 1;
    end_row(table, index, ROW_DESTROYED);
}

static void bind(struct lifetimes *table, const struct trace_object *object)
{
    if (trace_object_is_range(object))
        begin(table, object);
    update_place(table, trace_tenant_resource(object));
    row_of(table, object)->bound = now(table).position;
    if (object->host->as.created.flags & TRACE_FLAG_SHARED)
        row_of(table, object->host)->is_block = true;
    if (contents_around(table, object))
        contents_note_bind(contents_around(table, object), now(table));
}

static void unbind(struct lifetimes *table, const struct trace_object *object)
{
    if (trace_object_is_range(object)) {
        end(table, object, ROW_UNBOUND);
        return;
    }
    note_last_use(table, object, now(table).position);
    split(table, object, ROW_UNBOUND);
}

static void destroy(struct lifetimes *table, const struct trace_object *object)
{
    const enum row_end why = trace_object_leaked(object) ? ROW_LEAKED : ROW_DESTROYED;
    trace_foreach_range (range, object) /* Only a leaked resource still has any. */
        end(table, range, why);
    end(table, object, why);
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    struct lifetimes *table = self;
    if (table->started_on != table->consumer.ledger) /* start() will read the ledger. */
        return;
    widen_intervals(table, now(table).position);

    switch (change) {
    case TRACE_CHANGE_CREATED:
        begin(table, object);
        break;
    case TRACE_CHANGE_BOUND:
        bind(table, object);
        break;
    case TRACE_CHANGE_UNBOUND:
        unbind(table, object);
        break;
    case TRACE_CHANGE_DETACHED:
        update_place(table, object);
        break;
    case TRACE_CHANGE_NAMED:
        update(table, object);
        note_name(table, object);
        break;
    case TRACE_CHANGE_MAPPED:
        if (!(object->as.created.flags & TRACE_FLAG_MAPPED))
            note_mapping(table, object, now(table).position);
        update(table, object);
        break;
    case TRACE_CHANGE_USE:
        update_use(table, object);
        break;
    case TRACE_CHANGE_DESTROYED:
        destroy(table, object);
        break;
    default:
        if (trace_object_count(object) < row_of(table, object)->count)
            end_one_set(table, object);
        update(table, object);
    }
}

struct trace_work lifetimes_work_at_peak(const struct lifetimes *table)
{
    const struct trace_totals *totals = totals_of(table);
    const bool none_since = totals->use.latest.place.position <= totals->peak.position;
    return none_since ? totals->use.latest : table->work_at_peak;
}

static void before_work(void *self, const struct trace_event *event)
{
    struct lifetimes *table = self;
    if (event->type == TRACE_EVENT_FRAME)
        table->submits_at_frame = totals_of(table)->submits;
    else
        table->work_at_peak = lifetimes_work_at_peak(table);
}

static void begin_folded(struct lifetimes *table, const struct trace_object *object, bool leaked)
{
    const struct trace_totals *totals = totals_of(table);
    struct lifetime *row = begin(table, object);
    row->born_folded = true;
    if (row->use)
        row->use->born_submit = UINT64_MAX;

    /* Where a checkpoint does not say, submits are taken to have come at an even rate. */
    if (row->submit > totals->submits && row->time < totals->now.time)
        row->submit =
            (uint64_t)((double)totals->submits * (double)row->time / (double)totals->now.time);
    row->submit = smaller(row->submit, totals->submits);
    row->frame = smaller(row->frame, totals->now.frame);
    if (leaked) {
        row->to = totals->now.position;
        row->end = ROW_LEAKED;
        row->ended = lifetime_birth(row);
    }
}

/* What the checkpoint has in an allocation, and which of its bytes may have been mapped. */
static void fill_folded(struct lifetimes *table, const struct trace_object *memory)
{
    const struct trace_ledger *ledger = table->consumer.ledger;
    struct contents *contents = row_of(table, memory)->contents;
    trace_foreach_tenant (tenant, memory)
        contents_note_bind(contents, now(table));
    if (!ledger->records_use || !(memory->as.created.flags & TRACE_FLAG_EVER_MAPPED))
        return;
    const struct trace_mapping mapping = trace_memory_mapping(ledger, memory);
    contents_note_mapping(contents, (struct span){mapping.ever_start, mapping.ever_end},
                          now(table).position);
}

/* A follower of a journal starts again, with a new ledger, when folding overtakes it. */
static void start(void *self)
{
    struct lifetimes *table = self;
    const struct trace_ledger *ledger = table->consumer.ledger;
    lifetimes_free(table);
    *table = (struct lifetimes){
        .consumer = table->consumer,
        .start_steps = steps_now(table),
        .start = ledger->totals.now.position,
        .submits_at_frame = ledger->totals.now.frame ? ledger->totals.submits : 0,
        .has_short_rows = ledger->records_use,
        .coverage = table->coverage,
        .keeper = table->keeper,
        .started_on = ledger,
        .next_sweep = FIRST_SWEEP,
        .expected_end = table->expected_end,
    };
    if (table->expected_end > table->start)
        widen_intervals(table, table->expected_end);

    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        begin_folded(table, object, trace_object_leaked(object));
        trace_foreach_range (range, object)
            begin_folded(table, range, trace_object_leaked(object));
        if (object->as.created.kind == TRACE_KIND_ALLOCATION)
            fill_folded(table, object);
    }
}

/* Only a whole replay needs this. A follower, which finishes again after every poll, does not. */
static void finish(void *self)
{
    struct lifetimes *table = self;
    const struct trace_ledger *ledger = table->consumer.ledger;
    const uint64_t after_the_end = now(table).position + 1;
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_leaked(object) ||
            (!ledger->records_use && object->as.created.kind != TRACE_KIND_ALLOCATION))
            continue;
        note_last_use(table, object, after_the_end);
        trace_foreach_range (range, object)
            note_last_use(table, range, after_the_end);
    }
    widen_intervals(table, now(table).position);
    if (!table->keeper)
        sweep(table);
    table->consumer.finish = NULL;
}

static struct trace_consumer make_consumer(void)
{
    return (struct trace_consumer){
        .change = follow,
        .start = start,
        .before = before_work,
        .finish = finish,
        .events = TRACE_EVENT_BIT(SUBMIT) | TRACE_EVENT_BIT(USE) | TRACE_EVENT_BIT(FRAME),
        .state_size = sizeof(struct tracking),
        .changes = TRACE_OBJECT_CHANGES,
    };
}

struct lifetimes lifetimes_make(const struct coverage *coverage, uint64_t expected_end)
{
    return (struct lifetimes){make_consumer(), .coverage = coverage, .expected_end = expected_end};
}

struct lifetimes lifetimes_make_with(row_keeper *keeper)
{
    return (struct lifetimes){make_consumer(), .keeper = keeper};
}

struct lifetimes lifetimes_of_ledger(const struct trace_ledger *ledger)
{
    struct lifetimes table = {0};
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_leaked(object))
            continue;
        lifetime_init(APPEND(table.rows, table.count), object, ledger);
        trace_foreach_range (range, object)
            lifetime_init(APPEND(table.rows, table.count), range, ledger);
    }
    lifetimes_foreach (row, &table)
        lifetime_own_name(row);
    return table;
}

struct life_sums lifetimes_sum_ended(const struct lifetimes *table)
{
    struct life_sums sums = life_sums_copy(&table->sums);
    const struct step_counts end = steps_now(table);
    lifetimes_foreach (row, table) {
        if (row->end != ROW_DESTROYED)
            continue;
        if (row->ended.frame < end.frame || row->ended.submit < end.submit)
            life_sums_add(&sums, row);
        else
            life_sums_add_churn(&sums, row);
    }
    return sums;
}

void lifetimes_free(struct lifetimes *table)
{
    lifetimes_foreach (row, table)
        lifetime_release(row);
    free(table->rows);
    free(table->unused);
    free(table->ended);
    life_sums_clear(&table->sums);
    map_clear(&table->later_names, free);
}
