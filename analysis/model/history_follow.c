/* Makes a history from a replay. A change to the ledger marks objects as stale. After the event,
 * when the ledger is whole again, each is looked at anew, which may mark others. */
#include "analysis/model/history.h"

#include "analysis/model/breakdown.h"
#include "analysis/model/tenancy.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* An object or range that is alive. The `last` of its life is its present phase. */
struct living {
    struct tenant tenant; /* If it is placed in `host`. */
    const struct trace_object *object;
    struct history_life *life;
    struct living *host; /* The allocation that it is placed in, or is an opaque buffer over. */
    bool is_opaque, is_stale;
    int vagueness;

    /* What it has of the breakdown. A range gives its part to its resource. */
    struct trace_tally given, gathered;

    /* Of an allocation. */
    struct tenancy tenancy;
    uint32_t opaque_count;
    bool is_imported;
    struct living **source, *next_of_source; /* The list of those that may be the same memory. */
};

struct following {
    struct living **by_number;
    uint32_t *stale; /* Numbers. */
    uint64_t *pins;  /* Positions, in order. */
    size_t number_count, stale_count, pin_count, next_pin;
    struct interner sources;
    const struct trace_ledger *ledger; /* NULL until the start. */

    int64_t vagueness;
    uint64_t idle_steps, used;
    bool ticks_at_submits;
    bool has_changes; /* Since the last tick. */
};

static struct living *living_of(const struct following *following,
                                const struct trace_object *object)
{
    return object && object->number < following->number_count ? following->by_number[object->number]
                                                              : NULL;
}

static void mark_stale(struct following *following, struct living *living)
{
    if (!living || living->is_stale)
        return;
    living->is_stale = true;
    *APPEND(following->stale, following->stale_count) = living->object->number;
}

static void on_new_bytes(void *following, struct tenant *tenant)
{
    mark_stale(following, (struct living *)tenant);
}

/* The tick at which the present event shows. */
static uint32_t next_tick(const struct history *history)
{
    return (uint32_t)history->tick_count;
}

static uint64_t step_of(const struct history *history, uint64_t frame, uint64_t submit)
{
    return history->by_submits ? submit : frame;
}

/* `use` is where the row keeps that. */
static void read_row(const struct following *following, const struct trace_object *object,
                     struct lifetime *row, struct lifetime_use *use)
{
    *row = (struct lifetime){.id = object->id, .as = object->as, .frame = object->frame};
    if (following->ledger->records_use && trace_object_has_use(object)) {
        use->born_submit = object->submit;
        row->use = use;
    }
    lifetime_refresh(row, object, following->ledger);
}

/* ---- Who owns what -------------------------------------------------------------------------- */

static void leave_host(struct following *following, struct living *living)
{
    struct living *host = living->host;
    if (!host)
        return;
    if (living->is_opaque)
        host->opaque_count--;
    else
        tenancy_remove(&host->tenancy, &living->tenant);
    living->host = NULL;
    mark_stale(following, host);
}

static void find_host(struct following *following, struct living *living,
                      const struct lifetime *row)
{
    struct living *host = row->in_allocation && (row->placed || row->opaque)
                              ? living_of(following, living->object->host)
                              : NULL;
    if (host == living->host && row->opaque == living->is_opaque &&
        row->offset == living->tenant.offset && row->bytes == living->tenant.size)
        return;

    leave_host(following, living);
    living->host = host;
    living->is_opaque = row->opaque;
    living->tenant = (struct tenant){row->offset, row->bytes, row->id};
    if (host && row->opaque)
        host->opaque_count++;
    else if (host)
        tenancy_add(&host->tenancy, &living->tenant);
    mark_stale(following, host);
}

/* Passes on a change in what an object or range has of the breakdown. */
static void give(struct following *following, struct living *living, struct trace_tally tally)
{
    struct living *resource = living_of(following, trace_tenant_resource(living->object));
    if (resource && memcmp(&tally, &living->given, sizeof tally) != 0) {
        resource->gathered.count += tally.count - living->given.count;
        resource->gathered.bytes += tally.bytes - living->given.bytes;
        mark_stale(following, resource);
    }
    following->used += tally.bytes - living->given.bytes;
    living->given = tally;
}

/* Only the change between one allocation of a source and two matters to the others. */
static void join_source(struct following *following, struct living *living)
{
    const struct trace_memory_source source = trace_memory_source(&living->object->as.memory);
    living->source = intern_entry(&following->sources, &source, sizeof source, sizeof living);
    living->next_of_source = *living->source;
    *living->source = living;
    mark_stale(following, living->next_of_source);
}

static void leave_source(struct following *following, struct living *living)
{
    struct living **link = living->source;
    while (*link != living)
        link = &(*link)->next_of_source;
    *link = living->next_of_source;
    mark_stale(following, *living->source);
}

static void update_allocation(struct following *following, struct living *living,
                              const struct lifetime *row)
{
    if (!living->source && lifetime_has_source(row))
        join_source(following, living);
    const bool is_imported = lifetime_has(row, TRACE_FLAG_IMPORTED) ||
                             (living->source && (*living->source)->next_of_source);
    for (struct tenant *at = living->tenancy.first; at && is_imported != living->is_imported;
         at = at->next)
        mark_stale(following, (struct living *)at);
    living->is_imported = is_imported;
    tenancy_resize(&living->tenancy, is_imported ? 0 : row->bytes);
}

/* When most images become vague, or stop being so, those that are change their category. */
static void add_vagueness(struct following *following, int more)
{
    const bool was_vague = following->vagueness > 0;
    following->vagueness += more;
    for (size_t i = 0; was_vague != (following->vagueness > 0) && i < following->number_count;
         i++) {
        if (following->by_number[i] && following->by_number[i]->vagueness > 0)
            mark_stale(following, following->by_number[i]);
    }
}

/* ---- Phases --------------------------------------------------------------------------------- */

static void describe_use(const struct history *history, const struct lifetime *row,
                         struct phase *phase)
{
    static const enum history_use uses[] = {
        [USE_NOT_RECORDED] = HISTORY_USE_NONE, [USE_UNKNOWN] = HISTORY_USE_UNKNOWN,
        [USE_NOT_YET] = HISTORY_USE_NOT_YET,   [USE_IDLE] = HISTORY_USE_IDLE,
        [USE_ACTIVE] = HISTORY_USE_ACTIVE,
    };
    phase->use = uses[lifetime_use_state(row)];
    if (phase->use == HISTORY_USE_IDLE)
        phase->last_use = step_of(history, row->use->seen.last.frame, row->use->seen.last_submit);
    phase->idle_after =
        lifetime_idle_after(row, history->by_submits, history->following->idle_steps);
}

static void describe_share(const struct following *following, const struct living *living,
                           const struct lifetime *row, struct phase *phase)
{
    if (row->role == ROLE_ALLOCATION) {
        phase->category = category_of_rest(living->is_imported, living->opaque_count);
        phase->owned = row->bytes - living->tenancy.owned;
        phase->is_in_tree = phase->owned || living->is_imported;
        return;
    }
    phase->category = category_of_object(row, following->vagueness);
    phase->owned = lifetime_is_memory(row) ? row->bytes : living->gathered.bytes;
    phase->is_in_tree = lifetime_is_memory(row) || living->gathered.count;
}

static void update(struct history *history, struct living *living)
{
    struct following *following = history->following;
    struct history_life *life = living->life;
    struct lifetime row;
    struct lifetime_use use;
    read_row(following, living->object, &row, &use);
    if (row.role == ROLE_ALLOCATION) {
        update_allocation(following, living, &row);
    } else {
        find_host(following, living, &row);
        const bool counts = living->host && !living->is_opaque && !living->host->is_imported;
        give(following, living, (struct trace_tally){counts, living->tenant.owned});
    }
    living->is_stale = false;

    const bool keeps_name = row.name && life->last.name && strcmp(row.name, life->last.name) == 0;
    struct phase phase = {
        .from = next_tick(history),
        .count = 1,
        .bytes = row.bytes,
        .memory = row.memory,
        .offset = row.placed ? row.offset : 0,
        .name = keeps_name ? life->last.name : history_name(history, row.name),
        .shape = history_shape(history, &row),
        .placed = row.placed,
    };
    describe_share(following, living, &row, &phase);
    describe_use(history, &row, &phase);
    life->size = row.as.created.size;
    if (row.memory || row.holder)
        life->holder = row.memory ? row.memory : row.holder;
    if (phases_are_alike(&phase, &life->last))
        return;

    life->last.to = phase.from;
    history_add_phase(history, life, life->last);
    life->last = phase;
    following->has_changes = true;
}

static void update_stale(struct history *history)
{
    struct following *following = history->following;
    for (size_t i = 0; i < following->stale_count; i++) {
        struct living *living = following->by_number[following->stale[i]];
        if (living && living->is_stale)
            update(history, living);
    }
    following->stale_count = 0;
}

/* ---- Lives ---------------------------------------------------------------------------------- */

static struct living *begin(struct history *history, const struct trace_object *object)
{
    struct following *following = history->following;
    struct history_life *life = must(malloc(sizeof *life));
    *life = (struct history_life){
        .id = trace_tenant_resource(object)->id,
        .last.from = next_tick(history),
        .born = next_tick(history),
        .died = TICK_NEVER,
        .stack = object->as.created.stack,
        .thread = object->thread,
        .handle = object->as.created.handle,
        .birth_time = object->time,
        .birth_frame = object->frame,
        .touched = UINT64_MAX,
        .is_living = true,
    };
    *APPEND(history->lives, history->life_count) = life;

    struct living *living = must(malloc(sizeof *living));
    *living = (struct living){
        .object = object,
        .life = life,
        .vagueness = category_vagueness(&(struct lifetime){.as = object->as}),
        .tenancy = {on_new_bytes, following},
    };
    while (following->number_count <= object->number)
        APPEND(following->by_number, following->number_count);
    following->by_number[object->number] = living;
    add_vagueness(following, living->vagueness);
    mark_stale(following, living);
    return living;
}

static void note_whole_use(const struct history *history, const struct living *living)
{
    struct history_life *life = living->life;
    const struct trace_object_use use =
        trace_object_use(history->following->ledger, living->object);
    life->how = use.how;
    life->unknown = use.unknown;
    if (trace_use_is_submitted(&use)) {
        life->first_use = step_of(history, use.first.frame, use.first_submit);
        life->last_use = step_of(history, use.last.frame, use.last_submit);
    }
    if (use.touch.pages.precision)
        life->touched = use.touch.pages.touched_bytes;
}

/* Gives the phases what only the end of the life tells: a later name, and that use never came. */
static void look_back(struct history *history, struct history_life *life)
{
    const bool is_never_used = life->last.use == HISTORY_USE_NOT_YET && life->end != ROW_CHANGED;
    const char *name = life->last.name;
    for (size_t i = life->phase_count; i--;) {
        struct phase *phase = &life->phases[i];
        name = phase->name = phase->name ? phase->name : name;
        if (is_never_used && phase->use == HISTORY_USE_NOT_YET)
            phase->use = HISTORY_USE_NEVER;
    }
    if (is_never_used)
        life->last.use = HISTORY_USE_NEVER;

    /* Some of them are alike now. */
    struct phase *phases = life->phases;
    const size_t count = life->phase_count;
    history->phase_count -= count;
    life->phases = NULL;
    life->phase_count = 0;
    for (size_t i = 0; i < count; i++)
        history_add_phase(history, life, phases[i]);
    free(phases);
}

static void end(struct history *history, struct living *living, enum row_end why)
{
    struct following *following = history->following;
    struct history_life *life = living->life;
    if (!life->last.count) /* It has come and gone in one event. */
        update(history, living);
    life->end = why;
    life->is_living = false;
    life->last.to = next_tick(history);
    if (why != ROW_IS_CURRENT)
        life->died = life->last.to;
    life->death_time = following->ledger->totals.now.time;
    life->death_frame = following->ledger->totals.now.frame;
    if (life->last.use)
        note_whole_use(history, living);
    history_add_phase(history, life, life->last);
    look_back(history, life);

    leave_host(following, living);
    give(following, living, (struct trace_tally){0});
    while (living->tenancy.first)
        leave_host(following, (struct living *)living->tenancy.first);
    trace_foreach_tenant (tenant, living->object) {
        if (living_of(following, tenant))
            leave_host(following, living_of(following, tenant));
    }
    if (living->source)
        leave_source(following, living);
    following->by_number[living->object->number] = NULL;
    add_vagueness(following, -living->vagueness);
    following->has_changes = true;
    free(living);
}

static void end_with_ranges(struct history *history, const struct trace_object *object,
                            enum row_end why)
{
    trace_foreach_range (range, object) {
        if (living_of(history->following, range))
            end(history, living_of(history->following, range), why);
    }
    if (living_of(history->following, object))
        end(history, living_of(history->following, object), why);
}

static bool is_left_out(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_DESCRIPTOR_SET;
}

static void follow_change(void *self, enum trace_change change, const struct trace_object *object)
{
    struct history *history = self;
    struct following *following = history->following;
    if (is_left_out(object) || !following->ledger)
        return;
    const bool is_range = trace_object_is_range(object);
    if (change == (is_range ? TRACE_CHANGE_BOUND : TRACE_CHANGE_CREATED))
        begin(history, object);
    struct living *living = living_of(following, object);
    if (!living)
        return;

    mark_stale(following, living_of(following, trace_tenant_resource(object)));
    mark_stale(following, living);
    if (change == TRACE_CHANGE_BOUND || change == TRACE_CHANGE_DETACHED) {
        trace_foreach_tenant (tenant, object) /* What lies in a buffer moves with it. */
            mark_stale(following, living_of(following, tenant));
    }
    if (change == TRACE_CHANGE_DESTROYED)
        end_with_ranges(history, object, trace_object_leaked(object) ? ROW_LEAKED : ROW_DESTROYED);
    else if (change == TRACE_CHANGE_UNBOUND && is_range)
        end(history, living, ROW_DESTROYED);
    else if (change == TRACE_CHANGE_UNBOUND)
        leave_host(following, living);
}

/* ---- Ticks ---------------------------------------------------------------------------------- */

static void add_tick(struct history *history, bool ends_step, bool is_pinned)
{
    struct following *following = history->following;
    const struct trace_totals *totals = &following->ledger->totals;
    *APPEND(history->ticks, history->tick_count) = (struct history_tick){
        .place = totals->now,
        .submits = totals->submits,
        .work = step_of(history, totals->use.latest.place.frame, totals->use.latest.submit),
        .allocated = totals->live[TRACE_KIND_ALLOCATION].bytes,
        .used = following->used,
        .ends_step = ends_step,
        .has_changes = following->has_changes,
        .is_pinned = is_pinned,
    };
    following->has_changes = false;
}

static bool reaches_pin(struct following *following)
{
    const uint64_t position = following->ledger->totals.now.position;
    bool reaches = false;
    while (following->next_pin < following->pin_count &&
           following->pins[following->next_pin] <= position)
        reaches = following->pins[following->next_pin++] == position;
    return reaches;
}

static void follow_event(void *self, const struct trace_event *event)
{
    struct history *history = self;
    struct following *following = history->following;
    const bool is_submit = event->type == TRACE_EVENT_SUBMIT;
    const bool ends_step = history->by_submits ? is_submit : event->type == TRACE_EVENT_FRAME;
    const bool is_pinned = reaches_pin(following);
    update_stale(history);
    if (!following->has_changes && !ends_step && !is_pinned &&
        !(is_submit && following->ticks_at_submits))
        return;
    add_tick(history, ends_step, is_pinned);
    history_condense(history, false);
}

static void pin_here(void *self, const struct trace_ledger *ledger)
{
    struct history *history = self;
    struct history_tick *last = &history->ticks[history->tick_count - 1];
    if (last->place.position == ledger->totals.now.position)
        last->is_pinned = true;
    else if (history->following->ledger)
        add_tick(history, false, true);
}

/* Makes a tick of all that a ledger has. */
static void take_over(struct history *history, const struct trace_ledger *ledger, bool with_leaks)
{
    history->following->ledger = ledger;
    size_t count;
    struct trace_object **objects = must(trace_ledger_list(ledger, &count));
    for (size_t i = 0; i < count; i++) {
        if (is_left_out(objects[i]) || (trace_object_leaked(objects[i]) && !with_leaks))
            continue;
        begin(history, objects[i]);
        trace_foreach_range (range, objects[i])
            begin(history, range);
    }
    update_stale(history);
    for (size_t i = 0; i < count; i++) {
        if (trace_object_leaked(objects[i]))
            end_with_ranges(history, objects[i], ROW_LEAKED);
    }
    update_stale(history);
    add_tick(history, false, true);
    free(objects);
}

static void let_go(struct history *history, enum row_end why)
{
    struct following *following = history->following;
    for (size_t i = 0; i < following->number_count; i++) {
        if (following->by_number[i])
            end(history, following->by_number[i], why);
    }
    following->stale_count = following->used = 0;
    following->ledger = NULL;
}

static void add_folded_peak(void *self, const struct trace_ledger *ledger)
{
    struct history *history = self;
    take_over(history, ledger, false);
    let_go(history, ROW_CHANGED);
    history->ticks->has_gap = true;
    history->first_tick = 1;
}

static void start(void *self)
{
    struct history *history = self;
    take_over(history, history->consumer.ledger, true);
}

static void finish(void *self)
{
    struct history *history = self;
    pin_here(history, history->consumer.ledger);
    let_go(history, ROW_IS_CURRENT);
    history_condense(history, true);
    history->consumer.finish = NULL;
}

void history_follow(struct history *history, struct analysis *analysis, size_t room,
                    const uint64_t *pins, size_t pin_count)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    struct following *following = new_array(1, sizeof *following);
    *history = (struct history){
        .consumer = {follow_change, start, .after = follow_event, .finish = finish,
                     .changes = TRACE_OBJECT_CHANGES},
        .analysis = analysis,
        .by_submits = !totals->now.frame,
        .following = following,
        .room = room,
    };
    following->idle_steps = long_steps(analysis_clock(analysis)->steps);
    following->ticks_at_submits = lifetimes_axis(&analysis->lifetimes).by_submits;

    struct steady_sample steady = {0};
    analysis_steady(analysis, &steady);
    const uint64_t own[] = {totals->peak.position, steady.position, analysis->moment.position};
    following->pin_count = pin_count + LENGTH(own);
    following->pins = new_array(following->pin_count, sizeof *pins);
    for (size_t i = 0; i < following->pin_count; i++)
        following->pins[i] = i < pin_count ? pins[i] : own[i - pin_count];
    qsort(following->pins, following->pin_count, sizeof *pins, compare_uint64);

    if (totals->peak.position < analysis->start.position)
        analysis_visit(analysis, moment_at_position(totals->peak.position), add_folded_peak,
                       history);
    if (analysis->moment.position == UINT64_MAX) /* Only the replay can tell where it is. */
        analysis_visit(analysis, analysis->moment, pin_here, history);
    analysis_attach(analysis, &history->consumer);
}

void history_free(struct history *history)
{
    struct following *following = history->following;
    if (!following)
        return;
    for (size_t i = 0; i < following->number_count; i++) { /* The replay may have failed. */
        if (following->by_number[i])
            tenancy_free(&following->by_number[i]->tenancy);
        free(following->by_number[i]);
    }
    for (size_t i = 0; i < history->life_count; i++) {
        free(history->lives[i]->phases);
        free(history->lives[i]);
    }
    intern_clear(&following->sources);
    intern_clear(&history->names);
    intern_clear(&history->shapes_by_key);
    free(following->by_number);
    free(following->stale);
    free(following->pins);
    free(following);
    free(history->lives);
    free(history->shapes);
    free(history->ticks);
}
