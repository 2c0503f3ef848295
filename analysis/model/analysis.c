#include "analysis/model/analysis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/never_freed.h"
#include "base/program/memory.h"
#include "base/text/units.h"

#define PROGRESS_INTERVAL (1 << 19) /* Events between updates, and before the first. */

/* A moment at which a replay is to stop. Without a visitor, `data` is where to put its state. */
struct stop {
    struct moment moment;
    ledger_visitor *visit;
    void *data;
};

void analysis_open(struct analysis *analysis, const char *path, struct trace_capture *capture,
                   const struct analysis_options *options)
{
    *analysis = (struct analysis){
        path, capture, symbols_open(capture, options ? options->symbols : NULL),
        options && options->name ? options->name : trace_info_name(&capture->info),
        .progress = options ? options->progress : NULL};
}

void analysis_attach(struct analysis *analysis, struct trace_consumer *consumer)
{
    *APPEND(analysis->consumers, analysis->consumer_count) = consumer;
}

void analysis_follow_trends(struct analysis *analysis)
{
    trends_open(analysis->trends = new_array(1, sizeof *analysis->trends));
    analysis_attach(analysis, &analysis->trends->coverage.consumer);
}

/* Returns NULL on failure. */
static struct trace_replay *begin_replay(struct analysis *analysis)
{
    struct trace_replay *replay;
    if (trace_replay_open(&replay, analysis->capture, &analysis->error))
        return NULL;
    analysis->start = replay->ledger->totals.now;
    for (size_t i = 0; replay && i < analysis->consumer_count; i++) {
        if (trace_replay_attach(replay, analysis->consumers[i], &analysis->error))
            trace_replay_close(&replay);
    }
    analysis->consumer_count = 0;
    return replay;
}

/* Returns as a step does. */
static int advance(struct analysis *analysis, struct trace_replay *replay, struct moment until,
                   const char *verb)
{
    const struct trace_place *now = &replay->ledger->totals.now;
    const uint64_t first = analysis->start.position;
    const uint64_t last = analysis->ledger ? analysis_totals(analysis)->now.position
                                           : analysis->capture->extent.end_position;
    const bool by_position = until.time == UINT64_MAX && until.frames == UINT64_MAX;
    const struct trace_event *next;
    int result = 1;
    while (result > 0 && now->position < until.position && now->frame < until.frames) {
        if (until.time != UINT64_MAX &&
            ((result = trace_replay_peek(replay, &next, &analysis->error)) <= 0 ||
             next->time > until.time))
            break;
        const uint64_t steps =
            by_position ? PROGRESS_INTERVAL - (now->position - first) % PROGRESS_INTERVAL : 1;
        const uint64_t left = until.position - now->position;
        result = trace_replay_steps(replay, steps < left ? steps : left, &analysis->error);
        if ((now->position - first) % PROGRESS_INTERVAL == 0 && result > 0 && analysis->progress)
            analysis->progress(verb, now->position - first, last > first ? last - first : 0);
    }
    if (analysis->progress)
        analysis->progress(NULL, 0, 0);
    return result;
}

static struct state *keep_state(struct analysis *analysis, const struct trace_ledger *ledger)
{
    struct state *state = NULL;
    for (size_t i = 0; !state && i < analysis->state_count; i++)
        state = state_borrow(ledger, analysis->states[i]);
    return *APPEND(analysis->states, analysis->state_count) =
               state ? state : state_take(ledger, analysis->symbols);
}

void analysis_expect(struct analysis *analysis, const char *text)
{
    analysis->expected = moment_is_peak(text) ? analysis->capture->peak_hint : 0;
}

/* Returns as a step does. */
static int read_all(struct analysis *analysis, struct trace_replay *replay)
{
    if (analysis->expected > analysis->start.position) {
        const int result =
            advance(analysis, replay, moment_at_position(analysis->expected), "reading");
        if (result <= 0)
            return result;
        keep_state(analysis, replay->ledger);
    }
    return advance(analysis, replay, moment_at_position(UINT64_MAX), "reading");
}

int analysis_read(struct analysis *analysis)
{
    struct trace_replay *replay = begin_replay(analysis);
    if (!replay || read_all(analysis, replay) < 0) {
        trace_replay_close(&replay);
        return -1;
    }
    analysis->ledger = trace_replay_take_ledger(&replay);
    analysis_write_notes(analysis);
    return 0;
}

void analysis_take_end(struct analysis *analysis)
{
    analysis->end = keep_state(analysis, analysis->ledger);
    if (analysis->trends)
        analysis->growth = growth_with_never_freed(analysis->trends, analysis->ledger);
}

void analysis_visit(struct analysis *analysis, struct moment moment, ledger_visitor *visit,
                    void *data)
{
    *APPEND(analysis->stops, analysis->stop_count) = (struct stop){moment, visit, data};
}

void analysis_want_state(struct analysis *analysis, struct moment moment, struct state **state)
{
    for (size_t i = 0; i < analysis->state_count; i++) {
        if (analysis->states[i]->totals.now.position == moment.position) {
            *state = analysis->states[i];
            return;
        }
    }
    analysis_visit(analysis, moment, NULL, state);
}

int analysis_find_moment(struct analysis *analysis, const char *text)
{
    return moment_find(&analysis->moment, text, analysis->capture, &analysis->start,
                       analysis->ledger, &analysis->error);
}

int analysis_look_at(struct analysis *analysis, const char *text)
{
    if (analysis_find_moment(analysis, text))
        return -1;
    analysis_want_state(analysis, analysis->moment, &analysis->at);
    return 0;
}

static struct moment nearest_stop(const struct analysis *analysis)
{
    struct moment nearest = moment_at_position(UINT64_MAX);
    for (size_t i = 0; i < analysis->stop_count; i++) {
        const struct moment *moment = &analysis->stops[i].moment;
        if (moment->position < nearest.position)
            nearest.position = moment->position;
        if (moment->time < nearest.time)
            nearest.time = moment->time;
        if (moment->frames < nearest.frames)
            nearest.frames = moment->frames;
    }
    return nearest;
}

/* Serves the stops that have been reached: with no `next` event, those at exactly this position. */
static void serve(struct analysis *analysis, const struct trace_ledger *ledger,
                  const struct trace_event *next)
{
    const struct trace_place *now = &ledger->totals.now;
    for (size_t i = analysis->stop_count; i--;) {
        struct stop *stop = &analysis->stops[i];
        if (next ? !moment_reached(&stop->moment, now, next)
                 : stop->moment.position != now->position)
            continue;
        if (stop->visit)
            stop->visit(stop->data, ledger);
        else
            *(struct state **)stop->data = keep_state(analysis, ledger);
        *stop = analysis->stops[--analysis->stop_count];
    }
}

static int replay_history(struct analysis *analysis, const char *verb)
{
    const bool whole = analysis->consumer_count;
    struct trace_replay *replay = begin_replay(analysis);
    if (!replay)
        return -1;

    const struct trace_event *next;
    int more = 1;
    while (analysis->stop_count &&
           (more = advance(analysis, replay, nearest_stop(analysis), verb)) > 0 &&
           (more = trace_replay_peek(replay, &next, &analysis->error)) > 0)
        serve(analysis, replay->ledger, next);
    if (whole && more >= 0)
        more = advance(analysis, replay, moment_at_position(UINT64_MAX), verb);
    trace_replay_close(&replay);

    for (size_t i = 0; i < analysis->stop_count; i++) /* These lie at the very end. */
        analysis->stops[i].moment.position = analysis_totals(analysis)->now.position;
    serve(analysis, analysis->ledger, NULL);
    return more < 0 ? -1 : 0;
}

int analysis_replay(struct analysis *analysis, const char *verb)
{
    serve(analysis, analysis->ledger, NULL);

    const uint64_t first = nearest_stop(analysis).position;
    if (first < analysis->start.position) { /* Only the peak is kept from before the history. */
        struct trace_ledger *ledger;
        if (trace_ledger_at(&ledger, analysis->capture, first, &analysis->error))
            return -1;
        serve(analysis, ledger, NULL);
        trace_ledger_destroy(&ledger);
    }
    return analysis->stop_count || analysis->consumer_count ? replay_history(analysis, verb) : 0;
}

void analysis_close(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->state_count; i++)
        state_free(&analysis->states[i]);
    for (size_t i = 0; i < analysis->note_count; i++)
        free(analysis->notes[i]);
    if (analysis->trends)
        trends_close(analysis->trends);
    free(analysis->trends);
    free(analysis->states);
    free(analysis->notes);
    free(analysis->consumers);
    free(analysis->stops);
    symbols_close(&analysis->symbols);
    trace_ledger_destroy(&analysis->ledger);
    *analysis = (struct analysis){0};
}

bool analysis_heaps_match_rmvs(const struct analysis *analysis)
{
    const struct trace_memory *memory = &analysis->ledger->memory;
    bool match = memory->heap_count;
    for (uint32_t i = 0; i < memory->type_count; i++) {
        const struct trace_heap_totals *heap = trace_ledger_heap(analysis->ledger, i);
        match &= trace_heap_is_alone(analysis->ledger, heap) &&
                 memory->types[i].is.heap == heap->is.heap;
    }
    return match;
}

bool analysis_has_real_addresses(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    const struct trace_memory *memory = &analysis->ledger->memory;
    const bool any = memory->with_address || totals->created[TRACE_KIND_DRIVER_MEMORY].count;
    return analysis_is_foreign(analysis) || (any && !memory->without_address);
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
