#include "analysis/model/analysis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"
#include "base/text/units.h"
#include "trace/replay/bookmark.h"

#define PROGRESS_INTERVAL (1 << 19) /* Events between updates, and before the first. */

/* The first replay leaves at most so many bookmarks, and spends at most this share of its time on
 * them. */
#define MOST_BOOKMARKS 16
#define BOOKMARK_SHARE 24
#define LEAST_BOOKMARK_GAP 8192 /* Events. */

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
        .options = options ? *options : (struct analysis_options){0}};
}

void analysis_attach(struct analysis *analysis, struct trace_consumer *consumer)
{
    *APPEND(analysis->consumers, analysis->consumer_count) = consumer;
}

void analysis_follow_model(struct analysis *analysis)
{
    trends_open(analysis->trends = new_array(1, sizeof *analysis->trends));
    analysis->lifetimes =
        lifetimes_make(&analysis->trends->coverage, analysis->capture->extent.end_position);
    analysis_attach(analysis, &analysis->trends->coverage.consumer);
    analysis_attach(analysis, &analysis->lifetimes.consumer);
}

/* From the start of the history, unless there is a bookmark. Returns NULL on failure. */
static struct trace_replay *begin_replay(struct analysis *analysis,
                                         const struct trace_bookmark *bookmark)
{
    struct trace_replay *replay;
    if (bookmark ? trace_bookmark_open(&replay, analysis->capture, bookmark, &analysis->error)
                 : trace_replay_open(&replay, analysis->capture, &analysis->error))
        return NULL;
    if (!bookmark) {
        trace_replay_read_ahead(replay, TRACE_LEAD_SHORT);
        analysis->start = replay->ledger->totals.now;
    }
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
        result = trace_replay_steps(replay, smaller(steps, left), &analysis->error);
        if ((now->position - first) % PROGRESS_INTERVAL == 0 && result > 0 &&
            analysis->options.progress)
            analysis->options.progress(verb, now->position - first, excess_over(last, first));
    }
    return result;
}

static void end_progress(const struct analysis *analysis)
{
    if (analysis->options.progress)
        analysis->options.progress(NULL, 0, 0);
}

/* Replays to the end. With the model, it leaves bookmarks for the moments that will be asked for.
 * Returns 0 or -1. */
static int read_history(struct analysis *analysis, struct trace_replay *replay)
{
    const uint64_t length =
        excess_over(analysis->capture->extent.end_position, analysis->start.position);
    const uint64_t gap = larger(length / MOST_BOOKMARKS, LEAST_BOOKMARK_GAP);
    uint64_t marked = 0;
    int result = 1;
    for (uint64_t at = gap; analysis->trends && at + gap / 2 < length; at += gap) {
        const struct moment moment = moment_at_position(analysis->start.position + at);
        if ((result = advance(analysis, replay, moment, "reading")) <= 0)
            return result;
        if (trace_bookmark_cost(replay) > (at - marked) / BOOKMARK_SHARE)
            continue;
        marked = at;
        if (trace_bookmark_make(APPEND(analysis->bookmarks, analysis->bookmark_count), replay,
                                &analysis->error))
            return -1;
    }
    return advance(analysis, replay, moment_at_position(UINT64_MAX), "reading");
}

static struct state *keep_state(struct analysis *analysis, struct state *state)
{
    return *APPEND(analysis->states, analysis->state_count) = state;
}

/* What is live in the ledger of a later replay, with the names that the first one found. */
static struct state *keep_state_of(struct analysis *analysis, const struct trace_ledger *ledger)
{
    struct state *state = state_of_ledger(ledger, analysis->symbols);
    lifetimes_take_later_names(&state->own_rows, &analysis->lifetimes);
    return keep_state(analysis, state);
}

/* A peak that is folded has a checkpoint of its own. */
static int read_folded_peak(struct analysis *analysis)
{
    const uint64_t peak = analysis_totals(analysis)->peak.position;
    struct trace_ledger *ledger;
    if (!analysis->trends || peak >= analysis->start.position)
        return 0;
    if (trace_ledger_at(&ledger, analysis->capture, peak, &analysis->error))
        return -1;
    analysis->peak = keep_state_of(analysis, ledger);
    trace_ledger_destroy(&ledger);
    return 0;
}

int analysis_read(struct analysis *analysis)
{
    struct trace_replay *replay = analysis->error.code ? NULL : begin_replay(analysis, NULL);
    const bool failed = !replay || read_history(analysis, replay);
    end_progress(analysis);
    if (failed) {
        trace_replay_close(&replay);
        return -1;
    }
    analysis->ledger = trace_replay_take_ledger(&replay);
    analysis_write_notes(analysis);
    return read_folded_peak(analysis);
}

struct state *analysis_peak(struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    if (totals->peak.position == totals->now.position)
        return analysis_end(analysis);
    if (!analysis->peak)
        analysis->peak =
            keep_state(analysis, state_at_peak(&analysis->lifetimes, analysis->symbols));
    return analysis->peak;
}

struct state *analysis_end(struct analysis *analysis)
{
    if (!analysis->end)
        analysis->end = keep_state(analysis, state_at_end(&analysis->lifetimes, analysis->symbols));
    return analysis->end;
}

struct state *analysis_leaks(struct analysis *analysis)
{
    if (!analysis->leaks)
        analysis->leaks =
            keep_state(analysis, state_of_leaks(&analysis->lifetimes, analysis->symbols));
    return analysis->leaks;
}

const struct life_sums *analysis_ended(struct analysis *analysis)
{
    if (!analysis->ended) {
        analysis->ended = new_array(1, sizeof *analysis->ended);
        *analysis->ended = lifetimes_sum_ended(&analysis->lifetimes);
    }
    return analysis->ended;
}

const struct accumulation *analysis_accumulation(struct analysis *analysis)
{
    if (!analysis->accumulation)
        analysis->accumulation = accumulation_find(&analysis->lifetimes, analysis_ended(analysis),
                                                   analysis->trends, analysis->symbols);
    return analysis->accumulation;
}

void analysis_forget_states(struct analysis *analysis)
{
    accumulation_free(&analysis->accumulation);
    if (analysis->ended)
        life_sums_clear(analysis->ended);
    free(analysis->ended);
    analysis->ended = NULL;
    while (analysis->state_count)
        state_free(&analysis->states[--analysis->state_count]);
    analysis->peak = analysis->end = analysis->leaks = analysis->at = NULL;
}

void analysis_visit(struct analysis *analysis, struct moment moment, ledger_visitor *visit,
                    void *data)
{
    *APPEND(analysis->stops, analysis->stop_count) = (struct stop){moment, visit, data};
}

void analysis_want_state(struct analysis *analysis, struct moment moment, struct state **state)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    if (moment.position == totals->peak.position)
        *state = analysis_peak(analysis);
    else if (moment.position == totals->now.position)
        *state = analysis_end(analysis);
    else
        analysis_visit(analysis, moment, NULL, state);
}

bool analysis_steady(const struct analysis *analysis, struct steady_sample *steady)
{
    if (!analysis->trends || !steady_find(&analysis->trends->steady, steady))
        return false;
    const struct trace_totals *totals = analysis_totals(analysis);
    steady->step += (totals->now.frame ? totals->now.frame : totals->submits) -
                    analysis_clock(analysis)->steps; /* Those that are folded. */
    return true;
}

int analysis_find_moment(struct analysis *analysis, const char *text)
{
    struct steady_sample steady = {0};
    analysis_steady(analysis, &steady);
    return moment_find(&analysis->moment, text, analysis->capture, &analysis->start,
                       analysis->ledger, steady.position, &analysis->error);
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

/* Stops at one position share a state. */
static struct state *state_of_stop(struct analysis *analysis, const struct trace_ledger *ledger)
{
    if (ledger == analysis->ledger)
        return analysis_end(analysis);
    for (size_t i = 0; i < analysis->state_count; i++) {
        struct state *state = analysis->states[i];
        if (state != analysis->leaks && state->place.position == ledger->totals.now.position)
            return state;
    }
    return keep_state_of(analysis, ledger);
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
            *(struct state **)stop->data = state_of_stop(analysis, ledger);
        *stop = analysis->stops[--analysis->stop_count];
    }
}

/* The last that comes before all stops, or NULL. It will not do for a visitor, which may need more
 * than a checkpoint has. */
static const struct trace_bookmark *find_bookmark(const struct analysis *analysis)
{
    const struct moment until = nearest_stop(analysis);
    for (size_t i = 0; i < analysis->stop_count; i++) {
        if (analysis->stops[i].visit)
            return NULL;
    }
    for (size_t i = analysis->bookmark_count; i--;) {
        const struct trace_place *place = &analysis->bookmarks[i].place;
        if (place->position <= until.position && place->time <= until.time &&
            place->frame < until.frames)
            return &analysis->bookmarks[i];
    }
    return NULL;
}

/* Goes on to the nearest stop and serves it, by way of a bookmark if one lies ahead. Returns as a
 * step does. */
static int reach_stop(struct analysis *analysis, struct trace_replay **replay, bool may_jump,
                      const char *verb)
{
    const struct trace_bookmark *bookmark = may_jump ? find_bookmark(analysis) : NULL;
    if (!*replay ||
        (bookmark && bookmark->place.position > (*replay)->ledger->totals.now.position)) {
        trace_replay_close(replay);
        if (!(*replay = begin_replay(analysis, bookmark)))
            return -1;
    }

    const struct trace_event *next;
    int more = advance(analysis, *replay, nearest_stop(analysis), verb);
    if (more <= 0 || (more = trace_replay_peek(*replay, &next, &analysis->error)) <= 0)
        return more;
    if (trace_replay_settle(*replay, &analysis->error))
        return -1;
    serve(analysis, (*replay)->ledger, next);
    return 1;
}

static int replay_history(struct analysis *analysis, const char *verb)
{
    const bool whole = analysis->consumer_count;
    struct trace_replay *replay = whole ? begin_replay(analysis, NULL) : NULL;
    if (whole && !replay)
        return -1;

    int more = 1;
    while (analysis->stop_count && more > 0)
        more = reach_stop(analysis, &replay, !whole, verb);
    if (whole && more >= 0)
        more = advance(analysis, replay, moment_at_position(UINT64_MAX), verb);
    end_progress(analysis);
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
    analysis_forget_states(analysis);
    lifetimes_free(&analysis->lifetimes);
    for (size_t i = 0; i < analysis->note_count; i++)
        free(analysis->notes[i]);
    if (analysis->trends)
        trends_close(analysis->trends);
    free(analysis->trends);
    free(analysis->states);
    free(analysis->notes);
    free(analysis->consumers);
    free(analysis->stops);
    for (size_t i = 0; i < analysis->bookmark_count; i++)
        trace_bookmark_free(&analysis->bookmarks[i]);
    free(analysis->bookmarks);
    symbols_close(&analysis->symbols);
    trace_ledger_destroy(&analysis->ledger);
    if (analysis->options.release)
        analysis->options.release(analysis->options.owner);
    *analysis = (struct analysis){0};
}

struct identity analysis_identity(const struct analysis *analysis)
{
    struct identity identity = {analysis->path, analysis->name, analysis->capture};
    if (analysis->ledger) {
        identity.is_read = true;
        identity.has_real_addresses = analysis_has_real_addresses(analysis);
        memcpy(identity.application, analysis->ledger->application, sizeof identity.application);
    }
    return identity;
}

const char *translator_name(enum trace_translator translator)
{
    static const char *const names[TRACE_TRANSLATOR_COUNT] = {
        [TRACE_TRANSLATOR_DXVK] = "DXVK",
        [TRACE_TRANSLATOR_VKD3D] = "vkd3d",
        [TRACE_TRANSLATOR_WINED3D] = "wined3d",
    };
    return names[translator];
}

struct phrase analysis_translators(const struct analysis *analysis)
{
    struct phrase names = {""};
    for (enum trace_translator i = 0; i < TRACE_TRANSLATOR_COUNT; i++) {
        if (analysis->ledger->translators >> i & 1)
            phrase_append(&names, translator_name(i));
    }
    return names;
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
    case MOMENT_STEADY:
        return new_text("the steady state");
    case MOMENT_FAILURE:
        return new_text("failed allocation %s", strchr(moment->text, ':') + 1);
    default:
        return new_text("the %s", moment_kind_name(moment->kind));
    }
}

const char *failure_result_name(int32_t result)
{
#define RESULT(name)                       \
    {                                      \
        VK_ERROR_##name, "VK_ERROR_" #name \
    }
    static const struct {
        int32_t value;
        const char *name;
    } results[] = {
        RESULT(OUT_OF_HOST_MEMORY),
        RESULT(OUT_OF_DEVICE_MEMORY),
        RESULT(OUT_OF_POOL_MEMORY),
        RESULT(FRAGMENTED_POOL),
        RESULT(FRAGMENTATION),
        RESULT(MEMORY_MAP_FAILED),
        RESULT(INITIALIZATION_FAILED),
        RESULT(DEVICE_LOST),
        RESULT(TOO_MANY_OBJECTS),
        RESULT(INVALID_EXTERNAL_HANDLE),
        RESULT(INVALID_OPAQUE_CAPTURE_ADDRESS),
        RESULT(VALIDATION_FAILED_EXT),
        RESULT(UNKNOWN),
    };
#undef RESULT
    for (size_t i = 0; i < LENGTH(results); i++) {
        if (results[i].value == result)
            return results[i].name;
    }
    return "an unknown error";
}
