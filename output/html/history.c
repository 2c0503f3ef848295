/* A history as the lists that page/history.js reads, and what is left out when it does not fit. */
#include "output/html/report.h"

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define MAIN_STOPS 4
#define PARTIAL_ROW_SIZE 24 /* Kept free for each memory that is written. */
#define USE_ROW_SIZE 40     /* The same for each span of use, up to a third of the room. */

/* A stop's sums. */
enum {
    SUM_HEAPS = 0,
    SUM_FAMILIES = SUM_HEAPS + TRACE_HEAP_COUNT,
    SUM_COUNTS = SUM_FAMILIES + FAMILY_COUNT, /* By role. */
    SUM_APART_BYTES = SUM_COUNTS + ROLE_APART + 1,
    SUM_LEFT_OUT, /* Versions. */
    SUMS,
};

/* Three kinds of versions get equal shares of the room, and each gives its own to its largest. */
enum share {
    SHARE_LEAKED,
    SHARE_MAIN, /* Live at the peak, the end or the moment asked for. */
    SHARE_OTHER,
    SHARE_COUNT,
};

struct share_queue {
    const struct version **at;
    size_t count, written;
};

/* Memory that is on the page, and the stops at which something in it may not be. */
struct partial {
    uint32_t from, to;
};

struct writing {
    const struct history *history;
    struct html *html;
    const struct trace_ledger *ledger;
    size_t main_stops[MAIN_STOPS]; /* May repeat. */
    struct share_queue queues[SHARE_COUNT];
    uint64_t (*steps)[SUMS]; /* By stop: how the sums differ from those of the stop before. */
    struct map partials;
    struct map listed;         /* The ids of the objects that are written, if there is use. */
    struct grouper remainders; /* Left out at a main stop, by stop, stack and shape. */
};

static bool is_range(const struct version *version)
{
    return item_kind(&version->item) == TRACE_KIND_RANGE;
}

static bool covers(const struct version *version, size_t stop)
{
    return version->from <= stop && stop < version->to;
}

static void add_to_sum(struct writing *writing, const struct version *version, size_t sum,
                       uint64_t amount)
{
    writing->steps[version->from][sum] += amount;
    writing->steps[version->to][sum] -= amount;
}

static void count_version(struct writing *writing, const struct version *version)
{
    const struct item *item = &version->item;
    const size_t bytes_sum[] = {[ROLE_ALLOCATION] = SUM_HEAPS + item->heap,
                                [ROLE_RESOURCE] = SUM_FAMILIES + item_family(item),
                                [ROLE_APART] = SUM_APART_BYTES};
    add_to_sum(writing, version, SUM_COUNTS + item->role, item->count);
    add_to_sum(writing, version, bytes_sum[item->role], version->item.bytes);
}

static bool has_main_stop(const struct writing *writing, size_t from, size_t to)
{
    for (size_t i = 0; i < MAIN_STOPS; i++) {
        if (from <= writing->main_stops[i] && writing->main_stops[i] < to)
            return true;
    }
    return false;
}

static enum share share_of(const struct writing *writing, const struct version *version)
{
    if (covers(version, writing->history->stop_count - 1))
        return SHARE_LEAKED;
    return has_main_stop(writing, version->from, version->to) ? SHARE_MAIN : SHARE_OTHER;
}

static int compare_versions(const void *first, const void *second)
{
    const struct version *a = *(const struct version *const *)first;
    const struct version *b = *(const struct version *const *)second;
    if (a->item.bytes != b->item.bytes)
        return GREATER_FIRST(a->item.bytes, b->item.bytes);
    /* The longer a version, the more moments it serves. */
    if (a->to - a->from != b->to - b->from)
        return GREATER_FIRST(a->to - a->from, b->to - b->from);
    return GREATER_FIRST(b->item.id, a->item.id);
}

static void queue_versions(struct writing *writing)
{
    for (size_t i = 0; i < writing->history->version_count; i++) {
        const struct version *version = &writing->history->versions[i];
        struct share_queue *queue = &writing->queues[share_of(writing, version)];
        *APPEND(queue->at, queue->count) = version;
        if (!is_range(version))
            count_version(writing, version);
    }
    for (struct share_queue *queue = writing->queues; queue < writing->queues + SHARE_COUNT;
         queue++) {
        if (queue->count)
            qsort(queue->at, queue->count, sizeof *queue->at, compare_versions);
    }
}

static void write_version(struct writing *writing, const struct version *version)
{
    const struct item *item = &version->item;
    if (is_range(version)) {
        data_add(writing->html, "ranges",
                 CELLS({"owner", item->id}, {"size", item->bytes}, {"from", version->from},
                       {"to", version->to}, {"host", version->host}, {"offset", version->offset}));
        return;
    }
    data_add_object(writing->html, "versions", item, writing->ledger,
                    CELLS({"from", version->from}, {"to", version->to}, {"gone", version->gone},
                          {"host", version->host}, {"placed", version->placed},
                          {"offset", version->offset}, {"leaked", version->leaked},
                          {"count", item->count}));
    if (trace_kind_is_memory(item_kind(item)))
        map_entry(&writing->partials, item->id, sizeof(struct partial));
    if (writing->history->use_count)
        map_put(&writing->listed, item->id, writing);
}

static void write_versions(struct writing *writing, size_t kept_free)
{
    for (bool more = true; more;) {
        more = false;
        for (enum share share = 0; share < SHARE_COUNT; share++) {
            struct share_queue *queue = &writing->queues[share];
            if (queue->written < queue->count &&
                data_room(writing->html) > kept_free + writing->partials.count * PARTIAL_ROW_SIZE) {
                write_version(writing, queue->at[queue->written++]);
                more = true;
            }
        }
    }
}

static void write_use(struct html *html, const struct use_span *span, bool by_submits)
{
    const struct item_use *use = &span->use;
    const uint64_t last = by_submits ? use->last_submit : use->last_frame;
    const char *remark = use->unknown ? trace_use_unknown_reason(use->unknown)
                         : use->state == USE_NOT_YET && use->how & TRACE_USE_HOST
                             ? "the CPU may have used it"
                             : NULL;
    data_add(
        html, "uses",
        CELLS({"id", span->id}, {"from", span->from}, {"to", span->to}, {"state", use->state},
              {"last", use->state == USE_IDLE ? last : 0},
              TEXT(html, "text", item_describe_use(&(struct item){.use = *use}, by_submits).text),
              TEXT(html, "remark", remark)));
}

/* Those that cover a main stop, or else the others. */
static void write_uses(struct writing *writing, bool of_main_stops, size_t kept_free)
{
    const struct history *history = writing->history;
    for (size_t i = 0; i < history->use_count && data_room(writing->html) > kept_free; i++) {
        const struct use_span *span = &history->uses[i];
        if (span->from < span->to && map_get(&writing->listed, span->id) &&
            has_main_stop(writing, span->from, span->to) == of_main_stops)
            write_use(writing->html, span, !writing->ledger->totals.now.frame);
    }
}

static void leave_out(struct writing *writing, const struct version *version)
{
    add_to_sum(writing, version, SUM_LEFT_OUT, 1);
    struct partial *partial = version->placed ? map_get(&writing->partials, version->host) : NULL;
    if (partial) {
        partial->from =
            partial->to && partial->from < version->from ? partial->from : version->from;
        partial->to = partial->to > version->to ? partial->to : version->to;
    }

    const struct item *item = &version->item;
    for (size_t i = 0; !is_range(version) && i < MAIN_STOPS; i++) {
        const size_t stop = writing->main_stops[i];
        bool is_repeat = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_repeat |= writing->main_stops[earlier] == stop;
        if (is_repeat || !covers(version, stop))
            continue;
        const struct phrase shape = phrase("%d %d %d %s", item->role, item_family(item), item->heap,
                                           item_describe(item).text);
        const struct group_key key = {
            {stop, (uintptr_t)item->stack, (uintptr_t)item_kind_name(item)}, shape.text};
        grouper_add(&writing->remainders, key, item, item->bytes);
    }
}

static void write_partials(struct writing *writing)
{
    for (size_t i = 0; i < writing->partials.capacity; i++) {
        const struct map_slot *slot = &writing->partials.slots[i];
        const struct partial *partial = slot->value;
        if (partial && partial->to)
            data_add(writing->html, "partials",
                     CELLS({"host", slot->key}, {"from", partial->from}, {"to", partial->to}));
    }
}

static int compare_remainders(const void *first, const void *second)
{
    const struct group *a = *(struct group *const *)first, *b = *(struct group *const *)second;
    if (group_tally(a).bytes != group_tally(b).bytes)
        return GREATER_FIRST(group_tally(a).bytes, group_tally(b).bytes);
    if (group_key_part(a, 0) != group_key_part(b, 0))
        return GREATER_FIRST(group_key_part(a, 0), group_key_part(b, 0));
    return GREATER_FIRST(b->largest->id, a->largest->id);
}

static void write_remainders(struct html *html, struct grouper *remainders)
{
    if (remainders->count)
        qsort(remainders->at, remainders->count, sizeof *remainders->at, compare_remainders);
    for (size_t i = 0; i < remainders->count && data_room(html); i++) {
        const struct group *group = remainders->at[i];
        data_add(html, "remainders",
                 CELLS({"index", group_key_part(group, 0)},
                       {"shape", data_shape(html, group->largest)},
                       {"stack", data_stack(html, group->largest->stack)},
                       {"count", group_tally(group).count}, {"bytes", group_tally(group).bytes}));
    }
}

static json_object *list_of(const uint64_t *numbers, size_t count)
{
    json_object *list = must(json_object_new_array());
    for (size_t i = 0; i < count; i++)
        json_put_number(list, NULL, numbers[i]);
    return list;
}

static void write_stops(struct writing *writing)
{
    uint64_t sums[SUMS] = {0};
    for (size_t index = 0; index < writing->history->stop_count; index++) {
        const struct history_stop *stop = &writing->history->stops[index];
        for (size_t i = 0; i < SUMS; i++)
            sums[i] += writing->steps[index][i];
        data_add(
            writing->html, "stops",
            CELLS({"time", stop->place.time}, {"position", stop->place.position},
                  {"frame", stop->place.frame}, {"endsFrame", stop->ends_frame},
                  {"lastId", stop->last_id}, {"created", stop->created}, {"submits", stop->submits},
                  {"heaps", .json = list_of(sums + SUM_HEAPS, TRACE_HEAP_COUNT)},
                  {"families", .json = list_of(sums + SUM_FAMILIES, FAMILY_COUNT)},
                  {"allocations", sums[SUM_COUNTS + ROLE_ALLOCATION]},
                  {"resources", sums[SUM_COUNTS + ROLE_RESOURCE]},
                  {"apart", sums[SUM_COUNTS + ROLE_APART]}, {"apartBytes", sums[SUM_APART_BYTES]}));
    }
}

void history_write(struct html *html, const struct history *history,
                   const struct analysis *analysis)
{
    const size_t count = history->stop_count;
    const size_t peak = history_find(history, analysis_totals(analysis)->peak.position);
    const size_t asked = history_find(history, analysis->at->totals.now.position);
    const char *step = analysis_totals(analysis)->now.frame ? "frame" : "submit";
    struct writing writing = {
        .history = history,
        .html = html,
        .ledger = analysis->ledger,
        .main_stops = {peak, asked, count - 2, count - 1},
        .steps = new_array(count + 1, sizeof *writing.steps),
    };
    data_add(html, "history",
             CELLS({"peak", peak}, {"asked", asked},
                   {"first", history_find(history, analysis->start.position)},
                   TEXT(html, "useStep", analysis->ledger->records_use ? step : NULL)));
    queue_versions(&writing);
    write_stops(&writing);

    const size_t room = data_room(html), for_uses = history->use_count * USE_ROW_SIZE;
    write_versions(&writing, room / 10 + (for_uses < room / 3 ? for_uses : room / 3));
    write_uses(&writing, true, room / 10 + writing.partials.count * PARTIAL_ROW_SIZE);
    write_uses(&writing, false, room / 10 + writing.partials.count * PARTIAL_ROW_SIZE);
    for (struct share_queue *queue = writing.queues; queue < writing.queues + SHARE_COUNT;
         queue++) {
        for (size_t i = queue->written; i < queue->count; i++)
            leave_out(&writing, queue->at[i]);
        free(queue->at);
    }
    for (uint64_t stop = 0, left_out = 0; stop < count; stop++)
        data_add(html, "leftOut", CELLS({"count", left_out += writing.steps[stop][SUM_LEFT_OUT]}));
    write_partials(&writing);
    write_remainders(html, &writing.remainders);

    map_clear(&writing.partials, free);
    map_clear(&writing.listed, NULL);
    grouper_clear(&writing.remainders);
    free(writing.steps);
}
