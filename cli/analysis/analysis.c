#include "cli/analysis/analysis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "cli/analysis/hoard.h"
#include "cli/analysis/notes.h"
#include "cli/analysis/progress.h"
#include "cli/analysis/ranking.h"
#include "cli/util/maps.h"
#include "cli/util/units.h"

/* ---- The first replay ------------------------------------------------------------------------ */

struct stack_churn {
    struct trace_tally kinds[TRACE_KIND_IMAGE + 1];
};

struct survey {
    struct analysis *analysis;
    bool started;            /* Until then, the observer hears of folded objects. */
    struct trace_map stacks; /* From a stack's id to its struct stack_churn. */
    struct growth_tracker growth;
};

/* An object's `user` is 1 more than the number of submits before it, or 0 if that is folded. */
static void watch_churn(void *data, enum trace_change change, struct trace_object *object)
{
    struct survey *survey = data;
    const struct trace_totals *totals = analysis_totals(survey->analysis);
    const struct trace_created *created = &object->as.created;

    if (change == TRACE_CHANGE_CREATED && survey->started)
        object->user = totals->submits + 1;
    if (change != TRACE_CHANGE_DESTROYED || created->kind > TRACE_KIND_IMAGE || !object->user ||
        trace_object_leaked(object))
        return;
    uint64_t age =
        totals->now.frame ? totals->now.frame - object->frame : totals->submits + 1 - object->user;
    if (age > CHURN_STEPS || (!totals->now.frame && totals->now.time - object->time > CHURN_TIME))
        return;
    tally_add(&survey->analysis->churn.kinds[created->kind], created->size);
    if (created->stack) {
        struct stack_churn *stack = map_entry(&survey->stacks, created->stack, sizeof *stack);
        tally_add(&stack->kinds[created->kind], created->size);
    }
}

static int compare_churn(const void *first, const void *second)
{
    const struct churn_site *a = first, *b = second;
    if (a->tally.count != b->tally.count)
        return GREATER_FIRST(a->tally.count, b->tally.count);
    if (a->tally.bytes != b->tally.bytes)
        return GREATER_FIRST(a->tally.bytes, b->tally.bytes);
    return GREATER_FIRST(b->kind, a->kind);
}

static void add_churn(struct churn *churn, struct trace_map *listed, struct churn_site more)
{
    uint64_t identity = stack_identity(more.stack) + more.kind;
    struct churn_site *site = trace_map_get(listed, identity);
    if (site) {
        site->tally.count += more.tally.count;
        site->tally.bytes += more.tally.bytes;
    } else {
        churn->sites[churn->site_count] = more;
        map_put(listed, identity, &churn->sites[churn->site_count++]);
    }
}

static void list_churn(struct analysis *analysis, const struct trace_map *stacks)
{
    struct churn *churn = &analysis->churn;
    struct trace_map listed = {0};
    churn->sites = new_array(stacks->count * LENGTH(churn->kinds), sizeof *churn->sites);
    for (size_t i = 0; i < analysis->ledger->stack_count; i++) {
        const struct trace_call_stack *raw = analysis->ledger->stacks[i];
        const struct stack_churn *found = trace_map_get(stacks, raw->id);
        for (enum trace_kind kind = 0; found && kind <= TRACE_KIND_IMAGE; kind++) {
            if (found->kinds[kind].count)
                add_churn(churn, &listed,
                          (struct churn_site){symbols_stack(analysis->symbols, raw), kind,
                                              found->kinds[kind]});
        }
    }
    trace_map_clear(&listed, NULL);
    rank_first(churn->sites, churn->site_count, sizeof *churn->sites, SIZE_MAX, compare_churn);
}

static void note_sample(struct heap_budget *budgets, const struct trace_sample *sample)
{
    const uint64_t limits[] = {sample->budget_local, sample->budget_invisible,
                               sample->budget_system};
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_NONE; heap++) {
        if (!(sample->present & TRACE_SAMPLE_BUDGET) || !limits[heap])
            continue;
        if (!budgets[heap].samples++ || limits[heap] < budgets[heap].lowest)
            budgets[heap].lowest = limits[heap];
        budgets[heap].samples_over += sample_usage(sample, heap) > limits[heap];
    }
}

static int survey_run(struct survey *survey, struct trace_replay *replay,
                      const struct analysis_options *options, struct trace_error *error)
{
    const struct trace_totals *totals = &replay->ledger->totals;
    struct progress progress = {"reading", totals->now.position,
                                survey->analysis->capture->extent.end_position};
    if (options->observer
            ? trace_ledger_observe(replay->ledger, options->observer, options->observer_data)
            : trace_ledger_observe(replay->ledger, watch_churn, survey))
        return trace_fail_memory(error);
    survey->started = true;
    note_sample(survey->analysis->budgets, &totals->sample);

    int result;
    while ((result = trace_replay_step(replay, error)) > 0) {
        growth_track(&survey->growth, &replay->event, totals);
        if (replay->event.type == TRACE_EVENT_SAMPLE)
            note_sample(survey->analysis->budgets, &replay->event.as.sample);
        progress_update(&progress, totals->now.position);
    }
    progress_clear(&progress);
    return result;
}

static bool fail(const struct analysis *analysis)
{
    input_error(analysis->input, &analysis->error);
    return false;
}

static struct state *keep_state(struct analysis *analysis, const struct trace_ledger *ledger)
{
    return *APPEND(analysis->states, analysis->state_count) = state_take(ledger, analysis->symbols);
}

bool analysis_open(struct analysis *analysis, const struct input *input,
                   const struct analysis_options *options)
{
    static const struct analysis_options defaults;
    options = options ? options : &defaults;
    *analysis = (struct analysis){.input = input, .capture = input->capture};

    struct trace_replay *replay;
    if (trace_replay_open(&replay, input->capture, &analysis->error))
        return fail(analysis);
    analysis->symbols = symbols_open(input->capture, options->symbols);
    analysis->ledger = replay->ledger;
    analysis->start = replay->ledger->totals.now;

    struct survey *survey = new_array(1, sizeof *survey);
    survey->analysis = analysis;
    int result = survey_run(survey, replay, options, &analysis->error);
    replay->ledger = NULL;
    trace_replay_close(&replay);
    if (result == 0) {
        analysis->growth = growth_estimate(&survey->growth);
        hoard_add_growth(&analysis->growth, analysis->ledger);
        analysis->end = keep_state(analysis, analysis->ledger);
        list_churn(analysis, &survey->stacks);
        analysis_write_notes(analysis);
    }
    trace_map_clear(&survey->stacks, free);
    free(survey);
    return result == 0 || fail(analysis);
}

/* ---- The second replay ----------------------------------------------------------------------- */

struct tour {
    struct analysis *analysis;
    struct stop *stops; /* Those still to come. */
    size_t count;
};

static struct moment nearest_stop(const struct tour *tour)
{
    struct moment nearest = moment_at_position(UINT64_MAX);
    for (const struct stop *stop = tour->stops; stop < tour->stops + tour->count; stop++) {
        if (stop->moment.position < nearest.position)
            nearest.position = stop->moment.position;
        if (stop->moment.time < nearest.time)
            nearest.time = stop->moment.time;
        if (stop->moment.frames < nearest.frames)
            nearest.frames = stop->moment.frames;
    }
    return nearest;
}

/* Returns as a step does. Peeking costs a copy, so it is done only for a time. */
static int advance(struct trace_replay *replay, struct moment until, struct progress *progress,
                   struct trace_error *error)
{
    const struct trace_place *now = &replay->ledger->totals.now;
    const struct trace_event *next;
    int result = 1;
    while (result > 0 && now->position < until.position && now->frame < until.frames) {
        if (until.time != UINT64_MAX &&
            ((result = trace_replay_peek(replay, &next, error)) <= 0 || next->time > until.time))
            break;
        result = trace_replay_step(replay, error);
        progress_update(progress, now->position);
    }
    progress_clear(progress);
    return result;
}

/* Serves the stops that have been reached: with no `next` event, those at exactly this position. */
static void serve(struct tour *tour, const struct trace_ledger *ledger,
                  const struct trace_event *next)
{
    struct analysis *analysis = tour->analysis;
    const struct trace_place *now = &ledger->totals.now;
    struct state *state = ledger == analysis->ledger ? analysis->end : NULL;
    for (size_t i = tour->count; i--;) {
        struct stop *stop = &tour->stops[i];
        if (next ? !moment_reached(&stop->moment, now, next)
                 : stop->moment.position != now->position)
            continue;
        if (stop->origins)
            origins_take(stop->origins, ledger, analysis->symbols);
        else
            *stop->state = state = state ? state : keep_state(analysis, ledger);
        *stop = tour->stops[--tour->count];
    }
}

static int tour_history(struct tour *tour, struct trace_error *error)
{
    struct analysis *analysis = tour->analysis;
    struct progress progress = {"revisiting", analysis->start.position,
                                analysis_totals(analysis)->now.position};
    struct trace_replay *replay;
    if (trace_replay_open(&replay, analysis->capture, error))
        return -1;

    const struct trace_event *next;
    int more = 1;
    while (tour->count && (more = advance(replay, nearest_stop(tour), &progress, error)) > 0 &&
           (more = trace_replay_peek(replay, &next, error)) > 0)
        serve(tour, replay->ledger, next);
    trace_replay_close(&replay);

    for (size_t i = 0; i < tour->count; i++) /* These lie at the very end. */
        tour->stops[i].moment.position = analysis_totals(analysis)->now.position;
    serve(tour, analysis->ledger, NULL);
    return more < 0 ? -1 : 0;
}

static int make_tour(struct tour *tour, struct trace_error *error)
{
    struct analysis *analysis = tour->analysis;
    serve(tour, analysis->ledger, NULL);

    uint64_t first = nearest_stop(tour).position;
    if (first < analysis->start.position) { /* Only the peak is kept from before the history. */
        struct trace_ledger *ledger;
        if (trace_ledger_at(&ledger, analysis->capture, first, error))
            return -1;
        serve(tour, ledger, NULL);
        trace_ledger_destroy(&ledger);
    }
    return tour->count ? tour_history(tour, error) : 0;
}

bool analysis_revisit(struct analysis *analysis, const struct stop *stops, size_t count,
                      bool find_growing)
{
    const struct growth *growth = &analysis->growth;
    struct origins *origins = analysis->origins;
    struct tour tour = {analysis, new_array(count + 2, sizeof *stops), count};
    memcpy(tour.stops, stops, count * sizeof *stops);
    if (find_growing && growth->of_hoard) {
        hoard_take_origins(&origins[0], analysis->ledger, growth->from.step, analysis->symbols);
        hoard_take_origins(&origins[1], analysis->ledger, growth->to.step, analysis->symbols);
    } else if (find_growing && growth->rate) {
        tour.stops[tour.count++] =
            (struct stop){moment_at_position(growth->from.position), .origins = &origins[0]};
        tour.stops[tour.count++] =
            (struct stop){moment_at_position(growth->to.position), .origins = &origins[1]};
    }
    int result = make_tour(&tour, &analysis->error);
    free(tour.stops);
    analysis->growing = changes_find_gains(&origins[0], &origins[1]);
    return result == 0 || fail(analysis);
}

static bool find_moment(struct analysis *analysis, const char *moment)
{
    return moment_find(&analysis->moment, moment, analysis->capture, &analysis->start,
                       analysis->ledger, &analysis->error) == 0 ||
           fail(analysis);
}

bool analysis_look_at(struct analysis *analysis, const char *moment)
{
    return find_moment(analysis, moment) &&
           analysis_revisit(analysis, &(struct stop){analysis->moment, &analysis->at}, 1, false);
}

bool analysis_explain(struct analysis *analysis, const char *moment)
{
    const struct trace_ledger *ledger = analysis->ledger;
    if (!find_moment(analysis, moment))
        return false;

    struct stop stops[2] = {{analysis->moment, &analysis->at}};
    size_t count = 1;
    for (size_t i = 0; i < ledger->failure_count && !analysis->failure; i++) {
        uint64_t position = ledger->failures[i]->place.position;
        if (position >= analysis->start.position) {
            analysis->failure = ledger->failures[i];
            stops[count++] = (struct stop){moment_at_position(position), &analysis->at_failure};
        }
    }
    return analysis_revisit(analysis, stops, count, true);
}

void analysis_close(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->state_count; i++)
        state_free(&analysis->states[i]);
    for (size_t i = 0; i < analysis->note_count; i++)
        free(analysis->notes[i]);
    free(analysis->states);
    free(analysis->notes);
    free(analysis->growing.at);
    origins_free(&analysis->origins[0]);
    origins_free(&analysis->origins[1]);
    free(analysis->churn.sites);
    symbols_close(&analysis->symbols);
    trace_ledger_destroy(&analysis->ledger);
    *analysis = (struct analysis){0};
}

/* ---- Questions ------------------------------------------------------------------------------- */

bool analysis_has_real_addresses(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    return analysis_is_foreign(analysis) ||
           (totals->devices && totals->devices_with_addresses == totals->devices);
}

struct trace_tally analysis_never_bound(const struct analysis *analysis, enum trace_kind kind)
{
    const struct state *end = analysis->end;
    struct trace_tally tally = end->totals.never_bound[kind];
    for (const struct item *item = end->items; item < end->items + end->count; item++) {
        if (item_kind(item) == kind && !item_has(item, TRACE_FLAG_EVER_BOUND))
            tally_add(&tally, item->as.created.size);
    }
    return tally;
}

uint64_t analysis_leaked_bytes(const struct analysis *analysis)
{
    return state_counted_bytes(analysis->end, item_is_leaked, NULL);
}

uint64_t analysis_live_bytes(const struct analysis *analysis)
{
    return state_counted_bytes(analysis->end, item_is_live, NULL);
}

char *analysis_moment_title(const struct analysis *analysis)
{
    const struct moment *moment = &analysis->moment;
    switch (moment->kind) {
    case MOMENT_TIME:
        return new_text("%s", show_duration(moment->time).text);
    case MOMENT_FRAME:
        return new_text("the end of frame %" PRIu64, moment->frames - 1);
    case MOMENT_SNAPSHOT:
        return new_text("snapshot \"%s\"", moment->snapshot);
    case MOMENT_FAILURE:
        return new_text("failed allocation %s", strchr(moment->text, ':') + 1);
    default:
        return new_text("the %s", moment_kind_name(moment->kind));
    }
}

const char *failure_result_name(int32_t result)
{
#define X(name) {name, #name},
    static const struct {
        int32_t value;
        const char *name;
    } results[] = {X(VK_ERROR_OUT_OF_HOST_MEMORY) X(VK_ERROR_OUT_OF_DEVICE_MEMORY)
                       X(VK_ERROR_INITIALIZATION_FAILED) X(VK_ERROR_DEVICE_LOST)
                           X(VK_ERROR_TOO_MANY_OBJECTS) X(VK_ERROR_INVALID_EXTERNAL_HANDLE)
                               X(VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS)
                                   X(VK_ERROR_VALIDATION_FAILED_EXT) X(VK_ERROR_UNKNOWN)};
#undef X
    for (size_t i = 0; i < LENGTH(results); i++) {
        if (results[i].value == result)
            return results[i].name;
    }
    return "an unknown error";
}
