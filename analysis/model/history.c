#include "analysis/model/history.h"

#include "base/program/maps.h"

#define OPEN UINT32_MAX /* For `to` and `gone`, until they are known. */

/* Kept for each object. Each is 1 + an index, or 0. */
struct tracking {
    uint32_t version; /* Its last. */
    uint32_t changed; /* Its place in that list. */
    uint32_t use;     /* Its last span. */
};

static struct tracking *tracking_of(struct history *history, const struct trace_object *object)
{
    return trace_consumer_state(&history->consumer, object);
}

/* From the next stop up to stop `to`. */
static struct version *add_version(struct history *history, const struct trace_ledger *ledger,
                                   const struct trace_object *object, uint32_t to)
{
    const struct trace_object *memory = trace_object_memory(object->host ? object->host : object);
    struct version *version = APPEND(history->versions, history->version_count);
    *version = (struct version){
        .host = memory && memory != object ? memory->id : 0,
        .offset = object->offset,
        .from = history->stop_count,
        .to = to,
        .gone = to,
        .placed = memory && object->host == memory &&
                  object->as.created.kind != TRACE_KIND_RMT_HEAP && !trace_object_is_opaque(object),
    };
    if (trace_object_is_range(object))
        version->item = (struct item){.as.created.kind = TRACE_KIND_RANGE,
                                      .id = object->owner->id,
                                      .bytes = object->as.created.size};
    else
        version->item = item_of(object, ledger, history->symbols);
    version->item.name = intern_text(&history->names, object->name);
    return version;
}

/* From the next stop up to stop `to`. Returns 1 + its index, or 0 for what has no use. */
static uint32_t add_use(struct history *history, const struct trace_ledger *ledger,
                        const struct trace_object *object, uint32_t to)
{
    const struct item_use use = item_use_of(object, ledger);
    if (use.state == USE_NOT_RECORDED)
        return 0;
    *APPEND(history->uses, history->use_count) =
        (struct use_span){object->id, history->stop_count, to, use};
    return history->use_count;
}

/* An object gets its first span at its first stop. */
static void note_use(struct history *history, const struct trace_object *object)
{
    struct tracking *tracking = tracking_of(history, object);
    struct use_span *last = tracking->use ? &history->uses[tracking->use - 1] : NULL;
    if (last && last->from == history->stop_count) {
        last->use = item_use_of(object, history->consumer.ledger);
    } else if (last) {
        last->to = history->stop_count;
        tracking->use = add_use(history, history->consumer.ledger, object, OPEN);
    }
}

static void add_stop(struct history *history, const struct trace_totals *totals, bool ends_frame)
{
    struct history_stop *stop = APPEND(history->stops, history->stop_count);
    *stop = (struct history_stop){totals->now, totals->objects, 0, totals->submits, ends_frame};
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        stop->created += totals->created[kind].count;
}

/* A stop outside the replay, with the live or else the leaked objects of a ledger. */
static void add_lone_stop(struct history *history, const struct trace_ledger *ledger, bool leaked)
{
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_leaked(object) != leaked ||
            (!leaked && trace_kind_is_plain(object->as.created.kind)))
            continue;
        add_version(history, ledger, object, history->stop_count + 1);
        add_use(history, ledger, object, history->stop_count + 1);
        trace_foreach_range (range, object)
            add_version(history, ledger, range, history->stop_count + 1);
    }
    add_stop(history, &ledger->totals, false);
}

static void note_change(struct history *history, const struct trace_object *object)
{
    struct tracking *tracking = tracking_of(history, object);
    if (tracking->changed || trace_object_leaked(trace_tenant_resource(object)))
        return;
    if (tracking->version)
        history->versions[tracking->version - 1].to = history->stop_count;
    *APPEND(history->changed, history->changed_count) = object;
    tracking->changed = history->changed_count;

    /* What lies in a buffer moves with it. */
    if (!trace_kind_is_memory(object->as.created.kind)) {
        trace_foreach_tenant (tenant, object)
            note_change(history, tenant);
    }
}

static void note_end(struct history *history, const struct trace_object *object)
{
    struct tracking *tracking = tracking_of(history, object);
    if (tracking->changed) {
        const struct trace_object *moved = history->changed[--history->changed_count];
        history->changed[tracking->changed - 1] = moved;
        tracking_of(history, moved)->changed = tracking->changed;
    } else if (tracking->version) {
        history->versions[tracking->version - 1].to = history->stop_count;
    }
    if (tracking->use)
        history->uses[tracking->use - 1].to = history->stop_count;
    for (uint32_t number = tracking->version; number;
         number = history->versions[number - 1].previous) {
        history->versions[number - 1].gone = history->stop_count;
        history->versions[number - 1].leaked = trace_object_leaked(object);
    }
    *tracking = (struct tracking){0};
}

static void follow_change(void *history, enum trace_change change,
                          const struct trace_object *object)
{
    if (trace_object_is_range(object)) {
        note_change(history, object->owner);
        (change == TRACE_CHANGE_UNBOUND ? note_end : note_change)(history, object);
    } else if (trace_kind_is_plain(object->as.created.kind)) {
        return;
    } else if (change == TRACE_CHANGE_USE) {
        note_use(history, object);
    } else if (change != TRACE_CHANGE_DESTROYED) {
        note_change(history, object);
    } else {
        note_end(history, object);
        trace_foreach_range (range, object) /* A leak keeps its ranges. */
            note_end(history, range);
    }
}

static void stop_here(void *self, const struct trace_ledger *ledger)
{
    struct history *history = self;
    if (history->stop_count &&
        history->stops[history->stop_count - 1].place.position == ledger->totals.now.position)
        return;
    for (size_t i = 0; i < history->changed_count; i++) {
        struct tracking *tracking = tracking_of(history, history->changed[i]);
        add_version(history, ledger, history->changed[i], OPEN)->previous = tracking->version;
        tracking->version = history->version_count;
        tracking->changed = 0;
        if (!tracking->use)
            tracking->use = add_use(history, ledger, history->changed[i], OPEN);
    }
    history->changed_count = 0;
    add_stop(history, &ledger->totals, history->ends_frame);
}

static void stop_if_wanted(void *self)
{
    struct history *history = self;
    if (history->next_wanted < history->wanted.count &&
        history->wanted.at[history->next_wanted] == history->consumer.ledger->totals.now.position) {
        history->next_wanted++;
        stop_here(history, history->consumer.ledger);
    }
}

static void follow_event(void *self, const struct trace_event *event)
{
    ((struct history *)self)->ends_frame = event->type == TRACE_EVENT_FRAME;
    stop_if_wanted(self);
}

static void finish(void *self)
{
    struct history *history = self;
    for (size_t i = 0; i < history->version_count; i++) {
        struct version *version = &history->versions[i];
        version->to = version->to == OPEN ? history->stop_count : version->to;
        version->gone = version->gone == OPEN ? history->stop_count : version->gone;
    }
    for (size_t i = 0; i < history->use_count; i++) {
        if (history->uses[i].to == OPEN)
            history->uses[i].to = history->stop_count;
    }
    add_lone_stop(history, history->consumer.ledger, true);
}

static void add_folded_peak(void *history, const struct trace_ledger *ledger)
{
    add_lone_stop(history, ledger, false);
}

void history_follow(struct history *history, struct analysis *analysis, struct positions positions)
{
    *history = (struct history){
        {follow_change, stop_if_wanted, NULL, follow_event, finish,
         .state_size = sizeof(struct tracking), .changes = TRACE_ALL_CHANGES},
        .symbols = analysis->symbols,
        .wanted = positions,
    };
    if (positions.at[0] < analysis->start.position)
        analysis_visit(analysis, moment_at_position(positions.at[history->next_wanted++]),
                       add_folded_peak, history);
    if (analysis->moment.position == UINT64_MAX) /* Only the replay can tell where it is. */
        analysis_visit(analysis, analysis->moment, stop_here, history);
    analysis_attach(analysis, &history->consumer);
}

size_t history_find(const struct history *history, uint64_t position)
{
    size_t index = 0;
    while (index + 2 < history->stop_count && history->stops[index].place.position < position)
        index++;
    return index;
}

void history_free(struct history *history)
{
    free(history->stops);
    free(history->versions);
    free(history->uses);
    free(history->wanted.at);
    free(history->changed);
    intern_clear(&history->names);
}
