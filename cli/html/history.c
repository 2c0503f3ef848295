#include "cli/html/history.h"

#include <stdlib.h>

#include "cli/analysis/progress.h"

/* An object's `user` holds two numbers, each 1 + an index or 0: in its high half the object's last
 * spell, and in its low half its place in `changed`. */
#define LOW_HALF UINT64_C(0xffffffff)

struct taking {
    struct history *history;
    struct data *data;
    const struct analysis *analysis;
    uint32_t next_stop;
    struct trace_object **changed; /* Since the last stop. Each gets a new spell at the next. */
    size_t changed_count, changed_room;
};

static bool is_range(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_RANGE;
}

static struct spell *spell_numbered(const struct taking *taking, uint32_t number)
{
    return number ? &taking->history->spells[number - 1] : NULL;
}

static struct spell *last_spell(const struct taking *taking, const struct trace_object *object)
{
    return spell_numbered(taking, object->user >> 32);
}

/* From the next stop up to stop `to`. */
static struct spell *add_spell(struct taking *taking, const struct trace_ledger *ledger,
                               const struct trace_object *object, uint32_t to)
{
    const struct trace_object *memory = trace_object_memory(object->host ? object->host : object);
    struct spell *spell = APPEND(taking->history->spells, taking->history->spell_count);
    *spell = (struct spell){
        .host = memory && memory != object ? memory->id : 0,
        .offset = object->offset,
        .from = taking->next_stop,
        .to = to,
        .gone = to,
        .placed =
            memory && object->host == memory && object->as.created.kind != TRACE_KIND_RMT_HEAP,
    };
    if (is_range(object)) {
        spell->sketch = (struct sketch){.id = object->owner->id, .bytes = object->as.created.size};
    } else {
        const struct item item = item_of(object, ledger, taking->analysis->symbols);
        spell->sketch = data_sketch(taking->data, &item, taking->analysis->ledger);
    }
    return spell;
}

/* Gives the live or the leaked objects of a ledger a spell of one stop. */
static void add_ledger(struct taking *taking, const struct trace_ledger *ledger, bool leaked)
{
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (trace_object_leaked(object) != leaked)
            continue;
        add_spell(taking, ledger, object, taking->next_stop + 1);
        for (uint32_t i = 0; object->parts && i < object->parts->count; i++) {
            if (is_range(object->parts->at[i]))
                add_spell(taking, ledger, object->parts->at[i], taking->next_stop + 1);
        }
    }
}

static void add_stop(struct taking *taking, const struct trace_totals *totals, bool ends_frame)
{
    struct history_stop *stop = &taking->history->stops[taking->next_stop++];
    *stop = (struct history_stop){totals->now, totals->objects, 0, ends_frame};
    for (enum trace_kind kind = 0; kind <= TRACE_KIND_IMAGE; kind++)
        stop->created += totals->created[kind].count;
}

static void note_change(struct taking *taking, struct trace_object *object)
{
    if (!object || object->user & LOW_HALF || trace_object_leaked(trace_tenant_resource(object)))
        return;
    if (last_spell(taking, object))
        last_spell(taking, object)->to = taking->next_stop;
    if (taking->changed_count == taking->changed_room)
        taking->changed =
            grow_array(taking->changed, taking->changed_room++, sizeof *taking->changed);
    taking->changed[taking->changed_count++] = object;
    object->user |= taking->changed_count;

    /* What lies in a buffer moves with it. */
    if (!trace_kind_is_memory(object->as.created.kind)) {
        trace_foreach_tenant (tenant, object)
            note_change(taking, tenant);
    }
}

static void note_end(struct taking *taking, struct trace_object *object)
{
    const uint64_t place = object->user & LOW_HALF;
    if (place) {
        struct trace_object *moved = taking->changed[--taking->changed_count];
        taking->changed[place - 1] = moved;
        moved->user = (moved->user & ~LOW_HALF) | place;
    } else if (last_spell(taking, object)) {
        last_spell(taking, object)->to = taking->next_stop;
    }
    for (struct spell *spell = last_spell(taking, object); spell;
         spell = spell_numbered(taking, spell->previous))
        spell->gone = taking->next_stop;
    object->user = 0;
}

static void observe(void *data, enum trace_change change, struct trace_object *object)
{
    if (is_range(object)) {
        note_change(data, object->owner);
        (change == TRACE_CHANGE_UNBOUND ? note_end : note_change)(data, object);
    } else if (change != TRACE_CHANGE_DESTROYED) {
        note_change(data, object);
    } else {
        note_end(data, object);
        /* A leaked object keeps its ranges. */
        for (uint32_t i = 0; object->parts && i < object->parts->count; i++) {
            if (is_range(object->parts->at[i]))
                note_end(data, object->parts->at[i]);
        }
    }
}

/* Two changes of which the ledger tells no observer: an export, and a new size with no new host. */
static void note_silent_change(struct taking *taking, const struct trace_replay *replay)
{
    const struct trace_event *event = &replay->event;
    if (event->type == TRACE_EVENT_EXPORT)
        note_change(taking, trace_ledger_find(replay->ledger, event->device, TRACE_KIND_ALLOCATION,
                                              event->as.export_memory.handle));
    else if (event->type == TRACE_EVENT_BIND && event->as.bind.size)
        note_change(taking, trace_ledger_find(replay->ledger, event->device, event->as.bind.kind,
                                              event->as.bind.handle));
}

static void reach_stop(struct taking *taking, const struct trace_ledger *ledger, bool ends_frame)
{
    for (size_t i = 0; i < taking->changed_count; i++) {
        struct trace_object *object = taking->changed[i];
        add_spell(taking, ledger, object, taking->history->stop_count - 1)->previous =
            object->user >> 32;
        object->user = (uint64_t)taking->history->spell_count << 32;
    }
    taking->changed_count = 0;
    add_stop(taking, &ledger->totals, ends_frame);
}

static int take_folded_peak(struct taking *taking, uint64_t position, struct trace_error *error)
{
    struct trace_ledger *ledger;
    if (trace_ledger_at(&ledger, taking->analysis->capture, position, error))
        return -1;
    add_ledger(taking, ledger, false);
    add_stop(taking, &ledger->totals, false);
    trace_ledger_destroy(&ledger);
    return 0;
}

static int take_replay(struct taking *taking, struct trace_replay *replay,
                       const struct stops *stops, struct trace_error *error)
{
    const struct trace_place *now = &replay->ledger->totals.now;
    struct progress progress = {"Listing", now->position, stops->at[stops->count - 1]};
    if (trace_ledger_observe(replay->ledger, observe, taking))
        return trace_fail_memory(error);

    bool ends_frame = false;
    int result;
    do {
        if (taking->next_stop < stops->count && now->position == stops->at[taking->next_stop])
            reach_stop(taking, replay->ledger, ends_frame);
        if ((result = trace_replay_step(replay, error)) > 0) {
            ends_frame = replay->event.type == TRACE_EVENT_FRAME;
            note_silent_change(taking, replay);
            progress_update(&progress, now->position);
        }
    } while (result > 0);
    progress_clear(&progress);

    add_ledger(taking, replay->ledger, true);
    add_stop(taking, &replay->ledger->totals, false);
    return result;
}

int history_take(struct history *history, struct data *data, const struct analysis *analysis,
                 const struct stops *stops, struct trace_error *error)
{
    *history = (struct history){
        .stops = new_array(stops->count + 1, sizeof *history->stops),
        .stop_count = stops->count + 1,
        .peak = stops_find(stops, analysis_totals(analysis)->peak.position),
        .asked = stops_find(stops, analysis->at->totals.now.position),
    };
    struct taking taking = {history, data, analysis};
    struct trace_replay *replay;
    if ((stops->at[0] < analysis->start.position &&
         take_folded_peak(&taking, stops->at[0], error)) ||
        trace_replay_open(&replay, analysis->capture, error))
        return -1;
    const int result = take_replay(&taking, replay, stops, error);
    trace_replay_close(&replay);
    free(taking.changed);
    return result;
}

void history_free(struct history *history)
{
    free(history->stops);
    free(history->spells);
}
