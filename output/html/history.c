/* A history as the lists that page/history.js reads, and what is left out when it does not fit. */
#include "output/html/report.h"

#include "base/containers/ranking.h"
#include "base/program/maps.h"

#define MAIN_STOPS 4
#define PARTIAL_ROW_SIZE 24 /* Kept free for each memory that is written. */
#define USE_ROW_SIZE 40     /* The same for each span of use, up to a third of the room. */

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
    int64_t *left_out; /* By stop: how many more versions are left out than at the one before. */
    struct map partials;
    struct map listed; /* The ids of the objects that are written, if there is use. */
    struct tree remainders[MAIN_STOPS]; /* What is left out there, by stack and shape. */
};

static bool is_range(const struct version *version)
{
    return lifetime_is_range(version->row);
}

static bool covers(const struct version *version, size_t stop)
{
    return version->from <= stop && stop < version->to;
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
    if (a->row->bytes != b->row->bytes)
        return GREATER_FIRST(a->row->bytes, b->row->bytes);
    /* The longer a version, the more moments it serves. */
    if (a->to - a->from != b->to - b->from)
        return GREATER_FIRST(a->to - a->from, b->to - b->from);
    return GREATER_FIRST(b->row->id, a->row->id);
}

static void queue_versions(struct writing *writing)
{
    for (size_t i = 0; i < writing->history->version_count; i++) {
        const struct version *version = &writing->history->versions[i];
        struct share_queue *queue = &writing->queues[share_of(writing, version)];
        *APPEND(queue->at, queue->count) = version;
    }
    for (struct share_queue *queue = writing->queues; queue < writing->queues + SHARE_COUNT;
         queue++) {
        if (queue->count)
            qsort(queue->at, queue->count, sizeof *queue->at, compare_versions);
    }
}

static void write_version(struct writing *writing, const struct version *version)
{
    const struct lifetime *row = version->row;
    if (is_range(version)) {
        data_add(writing->html, "ranges",
                 CELLS({"owner", row->id}, {"size", row->bytes}, {"from", version->from},
                       {"to", version->to}, {"host", row->memory}, {"offset", row->offset}));
        return;
    }
    data_add_object(writing->html, "versions", row, writing->ledger,
                    CELLS({"from", version->from}, {"to", version->to}, {"gone", version->gone},
                          {"host", row->memory}, {"placed", row->placed}, {"offset", row->offset},
                          {"leaked", version->leaked}, {"count", row->count}));
    if (lifetime_is_memory(row))
        map_entry(&writing->partials, row->id, sizeof(struct partial));
    if (writing->history->use_count)
        map_put(&writing->listed, row->id, writing);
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
    const struct trace_object_use *seen = &span->row->use->seen;
    const enum use_state state = lifetime_use_state(span->row);
    const uint64_t last = by_submits ? seen->last_submit : seen->last.frame;
    const char *remark = NULL;
    if (state == USE_UNKNOWN)
        remark = trace_use_unknown_reason(seen->unknown);
    else if (state == USE_NOT_YET && seen->how & TRACE_USE_HOST)
        remark = "the CPU may have used it";
    data_add(html, "uses",
             CELLS({"id", span->row->id}, {"from", span->from}, {"to", span->to}, {"state", state},
                   {"last", state == USE_IDLE ? last : 0},
                   TEXT(html, "text", lifetime_describe_use(span->row, by_submits).text),
                   TEXT(html, "remark", remark)));
}

/* Those that cover a main stop, or else the others. */
static void write_uses(struct writing *writing, bool of_main_stops, size_t kept_free)
{
    const struct history *history = writing->history;
    for (size_t i = 0; i < history->use_count && data_room(writing->html) > kept_free; i++) {
        const struct use_span *span = &history->uses[i];
        if (span->from < span->to && map_get(&writing->listed, span->row->id) &&
            has_main_stop(writing, span->from, span->to) == of_main_stops)
            write_use(writing->html, span, !writing->ledger->totals.now.frame);
    }
}

static void leave_out(struct writing *writing, const struct version *version)
{
    const struct lifetime *row = version->row;
    writing->left_out[version->from]++;
    writing->left_out[version->to]--;
    struct partial *partial = row->placed ? map_get(&writing->partials, row->memory) : NULL;
    if (partial) {
        partial->from =
            partial->to && partial->from < version->from ? partial->from : version->from;
        partial->to = partial->to > version->to ? partial->to : version->to;
    }

    for (size_t i = 0; !is_range(version) && i < MAIN_STOPS; i++) {
        const size_t stop = writing->main_stops[i];
        bool is_repeat = false;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_repeat |= writing->main_stops[earlier] == stop;
        if (!is_repeat && covers(version, stop))
            tree_add(&writing->remainders[i], row, row->bytes);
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

static struct group_key key_by_stack_and_shape(const struct lifetime *row, const void *data)
{
    static struct phrase description; /* The tree copies it before it asks for another key. */
    description = lifetime_describe(row);
    return (struct group_key){{(uintptr_t)row->stack, (uintptr_t)lifetime_kind_name(row), row->role,
                               lifetime_family(row), row->heap},
                              description.text};
}

struct remainder {
    size_t stop;
    const struct group *group;
};

static int compare_remainders(const void *first, const void *second)
{
    const struct remainder *a = first, *b = second;
    if (group_tally(a->group).bytes != group_tally(b->group).bytes)
        return GREATER_FIRST(group_tally(a->group).bytes, group_tally(b->group).bytes);
    if (a->stop != b->stop)
        return GREATER_FIRST(a->stop, b->stop);
    return GREATER_FIRST(b->group->largest->id, a->group->largest->id);
}

static void write_remainders(struct writing *writing)
{
    struct html *html = writing->html;
    struct remainder *all = NULL;
    size_t count = 0;
    for (size_t i = 0; i < MAIN_STOPS; i++) {
        const struct group *root = &writing->remainders[i].root;
        for (size_t child = 0; child < root->count; child++)
            *APPEND(all, count) = (struct remainder){writing->main_stops[i], root->children[child]};
    }
    if (all)
        qsort(all, count, sizeof *all, compare_remainders);
    for (size_t i = 0; i < count && data_room(html); i++) {
        const struct group *group = all[i].group;
        data_add(html, "remainders",
                 CELLS({"index", all[i].stop}, {"shape", data_shape(html, group->largest)},
                       {"stack", data_stack(html, group->largest->stack)},
                       {"count", group_tally(group).count}, {"bytes", group_tally(group).bytes}));
    }
    free(all);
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
    for (size_t index = 0; index < writing->history->stop_count; index++) {
        const struct history_stop *stop = &writing->history->stops[index];
        data_add(writing->html, "stops",
                 CELLS({"time", stop->place.time}, {"position", stop->place.position},
                       {"frame", stop->place.frame}, {"endsFrame", stop->ends_frame},
                       {"lastId", stop->last_id}, {"created", stop->created},
                       {"submits", stop->submits},
                       {"heaps", .json = list_of(stop->heaps, TRACE_HEAP_COUNT)},
                       {"families", .json = list_of(stop->families, FAMILY_COUNT)},
                       {"allocations", stop->roles[ROLE_ALLOCATION].count},
                       {"resources", stop->roles[ROLE_RESOURCE].count},
                       {"apart", stop->roles[ROLE_OTHER].count},
                       {"apartBytes", stop->roles[ROLE_OTHER].bytes}));
    }
}

void history_write(struct html *html, const struct history *history,
                   const struct analysis *analysis)
{
    const size_t count = history->stop_count;
    const size_t peak = history_find(history, analysis_totals(analysis)->peak.position);
    const size_t asked = history_find(history, analysis->at->place.position);
    const char *step = analysis_totals(analysis)->now.frame ? "frame" : "submit";
    struct writing writing = {
        .history = history,
        .html = html,
        .ledger = analysis->ledger,
        .main_stops = {peak, asked, count - 2, count - 1},
        .left_out = new_array(count + 1, sizeof *writing.left_out),
    };
    for (size_t i = 0; i < MAIN_STOPS; i++)
        writing.remainders[i].keys[0] = key_by_stack_and_shape;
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
        data_add(html, "leftOut", CELLS({"count", left_out += writing.left_out[stop]}));
    write_partials(&writing);
    write_remainders(&writing);

    map_clear(&writing.partials, free);
    map_clear(&writing.listed, NULL);
    for (size_t i = 0; i < MAIN_STOPS; i++)
        tree_clear(&writing.remainders[i]);
    free(writing.left_out);
}
