/* The replays of an analysis: the first, which leaves bookmarks, and the later ones, which stop at
 * the moments that were asked for. */
#include "analysis/model/analysis.h"

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"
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

/* ---- The first replay ----------------------------------------------------------------------- */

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

/* What is live in the ledger of a later replay, with the names that the first one found. */
static struct state *keep_state_of(struct analysis *analysis, const struct trace_ledger *ledger)
{
    struct state *state = state_of_ledger(ledger, analysis->symbols);
    lifetimes_take_later_names(&state->own_rows, &analysis->lifetimes);
    return analysis_keep_state(analysis, state);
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

/* ---- Later replays -------------------------------------------------------------------------- */

void analysis_visit(struct analysis *analysis, struct moment moment, ledger_visitor *visit,
                    void *data)
{
    *APPEND(analysis->stops, analysis->stop_count) = (struct stop){moment, visit, data};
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
