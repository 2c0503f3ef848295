#include "analysis/model/analysis.h"

#include <stdlib.h>

#include "base/program/memory.h"
#include "trace/replay/bookmark.h"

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

struct state *analysis_keep_state(struct analysis *analysis, struct state *state)
{
    return *APPEND(analysis->states, analysis->state_count) = state;
}

struct state *analysis_peak(struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    if (totals->peak.position == totals->now.position)
        return analysis_end(analysis);
    if (!analysis->peak)
        analysis->peak =
            analysis_keep_state(analysis, state_at_peak(&analysis->lifetimes, analysis->symbols));
    return analysis->peak;
}

struct state *analysis_end(struct analysis *analysis)
{
    if (!analysis->end)
        analysis->end =
            analysis_keep_state(analysis, state_at_end(&analysis->lifetimes, analysis->symbols));
    return analysis->end;
}

struct state *analysis_leaks(struct analysis *analysis)
{
    if (!analysis->leaks)
        analysis->leaks =
            analysis_keep_state(analysis, state_of_leaks(&analysis->lifetimes, analysis->symbols));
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
