#include "analysis/model/history.h"

#include <stddef.h>

#include "base/containers/ranking.h"
#include "base/program/maps.h"

enum family lifetime_family(const struct lifetime *row)
{
    const uint64_t attachment =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (lifetime_is_image(row))
        return lifetime_usage(row) & attachment ? FAMILY_TARGET : FAMILY_IMAGE;
    return lifetime_kind(row) == TRACE_KIND_BUFFER ? FAMILY_BUFFER : FAMILY_OTHER;
}

/* ---- Following the replay ------------------------------------------------------------------- */

static void add_stop(struct history *history, const struct trace_totals *totals, bool ends_frame)
{
    struct history_stop *stop = APPEND(history->stops, history->stop_count);
    *stop = (struct history_stop){totals->now, totals->objects, 0, totals->submits, ends_frame};
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        stop->created += totals->created[kind].count;
}

/* The last row of an object is kept even if it holds at no stop, as it tells when the object went.
 */
static bool reaches_a_stop(struct lifetimes *table, const struct lifetime *row)
{
    const struct history *history = (struct history *)table;
    const uint64_t since = row->end == ROW_CHANGED ? row->from : row->born;
    if (row->end == ROW_LEAKED)
        return true;
    return !trace_kind_is_plain(lifetime_kind(row)) &&
           history->stop_count > history->first_replayed &&
           since <= history->stops[history->stop_count - 1].place.position;
}

static void stop_here(void *self, const struct trace_ledger *ledger)
{
    struct history *history = self;
    if (!history->stop_count ||
        history->stops[history->stop_count - 1].place.position != ledger->totals.now.position)
        add_stop(history, &ledger->totals, history->ends_frame);
}

static struct history *history_of_stopper(void *stopper)
{
    return (struct history *)((char *)stopper - offsetof(struct history, stopper));
}

static void stop_if_wanted(void *stopper)
{
    struct history *history = history_of_stopper(stopper);
    const struct trace_ledger *ledger = history->stopper.ledger;
    if (history->next_wanted < history->wanted.count &&
        history->wanted.at[history->next_wanted] == ledger->totals.now.position) {
        history->next_wanted++;
        stop_here(history, ledger);
    }
}

static void follow_event(void *stopper, const struct trace_event *event)
{
    history_of_stopper(stopper)->ends_frame = event->type == TRACE_EVENT_FRAME;
    stop_if_wanted(stopper);
}

static void end_replay(void *stopper)
{
    lifetimes_own_names(&history_of_stopper(stopper)->table);
}

static void add_folded_peak(void *self, const struct trace_ledger *ledger)
{
    struct history *history = self;
    history->folded_peak = lifetimes_of_ledger(ledger);
    history->first_replayed = 1;
    add_stop(history, &ledger->totals, false);
}

void history_follow(struct history *history, struct analysis *analysis, struct positions positions)
{
    *history = (struct history){
        .table = lifetimes_make_with(reaches_a_stop),
        .stopper = {.start = stop_if_wanted, .after = follow_event, .finish = end_replay},
        .analysis = analysis,
        .wanted = positions,
    };
    if (positions.at[0] < analysis->start.position)
        analysis_visit(analysis, moment_at_position(positions.at[history->next_wanted++]),
                       add_folded_peak, history);
    if (analysis->moment.position == UINT64_MAX) /* Only the replay can tell where it is. */
        analysis_visit(analysis, analysis->moment, stop_here, history);
    analysis_attach(analysis, &history->table.consumer);
    analysis_attach(analysis, &history->stopper);
}

/* ---- From rows to versions ------------------------------------------------------------------ */

/* The first stop at or after a position; or else the stop for leaks. */
static uint32_t first_stop_from(const struct history *history, uint64_t position)
{
    size_t low = 0, high = history->stop_count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (history->stops[middle].place.position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

size_t history_find(const struct history *history, uint64_t position)
{
    const size_t index = first_stop_from(history, position), last = history->stop_count - 2;
    return index < last ? index : last;
}

static bool differ_only_in_use(const struct lifetime *a, const struct lifetime *b)
{
    const unsigned ever = TRACE_FLAG_EVER_MAPPED | TRACE_FLAG_EVER_EXTERNAL;
    const bool same_name = a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name;
    return a->id == b->id && !lifetime_is_range(a) && !lifetime_is_range(b) && same_name &&
           a->bytes == b->bytes && a->count == b->count && a->memory == b->memory &&
           a->offset == b->offset && a->opaque == b->opaque &&
           (a->as.created.flags & ~ever) == (b->as.created.flags & ~ever);
}

static bool have_same_use(const struct lifetime *a, const struct lifetime *b)
{
    const struct trace_object_use *first = &a->use->seen, *second = &b->use->seen;
    return a->id == b->id && first->how == second->how && first->unknown == second->unknown &&
           first->active == second->active &&
           (first->active || first->last.position == second->last.position);
}

/* With `may_join`, it lengthens the last version and the last span where they are the same. */
static void add_version(struct history *history, struct lifetime *row, struct version version,
                        bool may_join)
{
    lifetime_find_stack(row, history->analysis->ledger, history->analysis->symbols);
    struct version *last = history->versions + history->version_count;
    if (may_join && history->version_count && differ_only_in_use((--last)->row, row))
        last->to = version.to;
    else
        *APPEND(history->versions, history->version_count) = version;

    struct use_span *span = history->uses + history->use_count;
    if (row->use && may_join && history->use_count && have_same_use((--span)->row, row))
        span->to = version.to;
    else if (row->use)
        *APPEND(history->uses, history->use_count) =
            (struct use_span){row, version.from, version.to};
}

/* An object's rows come together and in order, and after them those of its ranges. */
static int compare_rows(const void *first, const void *second)
{
    const struct lifetime *a = *(struct lifetime *const *)first;
    const struct lifetime *b = *(struct lifetime *const *)second;
    const uint64_t keys[][2] = {{a->id, b->id},
                                {lifetime_is_range(a), lifetime_is_range(b)},
                                {a->from, b->from},
                                {a->to, b->to},
                                {a->offset, b->offset}};
    for (size_t i = 0; i < LENGTH(keys); i++) {
        if (keys[i][0] != keys[i][1])
            return GREATER_FIRST(keys[i][1], keys[i][0]);
    }
    return 0;
}

/* `rows` are all those of one object, or one range. */
static void add_object(struct history *history, struct lifetime *const *rows, size_t count)
{
    const struct lifetime *last = rows[count - 1];
    const uint32_t gone = first_stop_from(history, last->to);
    bool may_join = false;
    for (size_t i = 0; i < count; i++) {
        const struct version version = {rows[i], first_stop_from(history, rows[i]->from),
                                        first_stop_from(history, rows[i]->to), gone,
                                        last->end == ROW_LEAKED};
        if (version.from < version.to) {
            add_version(history, rows[i], version, may_join);
            may_join = true;
        }
    }
}

static void add_replayed_stops(struct history *history)
{
    struct lifetime **rows = NULL;
    size_t count = 0;
    lifetimes_foreach (row, &history->table) {
        if (!trace_kind_is_plain(lifetime_kind(row)))
            *APPEND(rows, count) = row;
    }
    if (rows)
        qsort(rows, count, sizeof *rows, compare_rows);

    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && rows[end]->id == rows[first]->id && !lifetime_is_range(rows[end]))
            end++;
        add_object(history, rows + first, end - first);
    }
    free(rows);
}

/* For the folded peak and the leaks, which are not part of the replay. */
static void add_to_lone_stop(struct history *history, struct lifetime *row, uint32_t stop)
{
    add_version(history, row, (struct version){row, stop, stop + 1, stop + 1}, false);
}

static void add_to_sums(struct history_stop *stop, const struct lifetime *row, int sign)
{
    stop->roles[row->role].count += sign * (uint64_t)row->count;
    stop->roles[row->role].bytes += sign * row->bytes;
    if (row->role == ROLE_ALLOCATION)
        stop->heaps[row->heap] += sign * row->bytes;
    else if (row->role == ROLE_RESOURCE)
        stop->families[lifetime_family(row)] += sign * row->bytes;
}

/* Each stop first gets how it differs from the one before. */
static void sum_stops(struct history *history)
{
    for (size_t i = 0; i < history->version_count; i++) {
        const struct version *version = &history->versions[i];
        if (lifetime_is_range(version->row))
            continue;
        add_to_sums(&history->stops[version->from], version->row, 1);
        if (version->to < history->stop_count)
            add_to_sums(&history->stops[version->to], version->row, -1);
    }
    for (size_t i = 1; i < history->stop_count; i++) {
        struct history_stop *stop = &history->stops[i];
        const struct history_stop *before = stop - 1;
        for (enum role role = 0; role <= ROLE_OTHER; role++) {
            stop->roles[role].count += before->roles[role].count;
            stop->roles[role].bytes += before->roles[role].bytes;
        }
        for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++)
            stop->heaps[heap] += before->heaps[heap];
        for (enum family family = 0; family < FAMILY_COUNT; family++)
            stop->families[family] += before->families[family];
    }
}

void history_finish(struct history *history)
{
    add_stop(history, analysis_totals(history->analysis), false);
    lifetimes_take_later_names(&history->table, &history->analysis->lifetimes);
    lifetimes_take_later_names(&history->folded_peak, &history->analysis->lifetimes);
    add_replayed_stops(history);
    lifetimes_foreach (row, &history->folded_peak) {
        if (!trace_kind_is_plain(lifetime_kind(row)))
            add_to_lone_stop(history, row, 0);
    }
    lifetimes_foreach (row, &history->table) {
        if (row->end == ROW_LEAKED)
            add_to_lone_stop(history, row, (uint32_t)history->stop_count - 1);
    }
    sum_stops(history);
}

void history_free(struct history *history)
{
    lifetimes_free(&history->table);
    lifetimes_free(&history->folded_peak);
    free(history->stops);
    free(history->versions);
    free(history->uses);
    free(history->wanted.at);
}
