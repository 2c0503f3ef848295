#include "analysis/gate/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/program/memory.h"

#define NOTE(...) (*APPEND(comparison->notes, comparison->note_count) = new_text(__VA_ARGS__))

static void note_difference(struct comparison *comparison, const char *what, const char *old,
                            const char *new, const char *consequence)
{
    if (strcmp(old, new) != 0)
        NOTE("The %s differ: %s, then %s.%s", what, *old ? old : "unknown", *new ? new : "unknown",
             consequence);
}

static void write_notes(struct comparison *comparison)
{
    const struct analysis *old = comparison->old, *new = comparison->new;
    const struct trace_info *before = &old->capture->info, *after = &new->capture->info;

    for (size_t i = 0; i < old->warning_count; i++)
        NOTE("Old: %s", old->notes[i]);
    for (size_t i = 0; i < new->warning_count; i++)
        NOTE("New: %s", new->notes[i]);
    note_difference(comparison, "programs", before->process.name, after->process.name, "");
    note_difference(comparison, "GPUs", before->gpu.name, after->gpu.name,
                    " Heaps and image sizes depend on the GPU.");
    note_difference(comparison, "drivers", before->gpu.driver, after->gpu.driver,
                    " Image sizes depend on the driver.");
    if (analysis_is_foreign(old) != analysis_is_foreign(new))
        NOTE("Another tool wrote the %s file, and counts the driver's memory among allocations.",
             analysis_is_foreign(old) ? "old" : "new");
    else if (analysis_has_stacks(old) != analysis_has_stacks(new))
        NOTE("The %s capture has no stacks, so unnamed objects are matched by kind and format.",
             analysis_has_stacks(old) ? "new" : "old");
}

/* ---- Totals --------------------------------------------------------------------------------- */

static struct total *add_amount(struct comparison *comparison, struct phrase title,
                                enum amount_form form, uint64_t old, uint64_t new)
{
    static const struct figure_type types[] = {
        [AMOUNT_SIZE] = {.form = AMOUNT_SIZE}, [AMOUNT_COUNT] = {.form = AMOUNT_COUNT}};
    struct total *total = APPEND(comparison->totals, comparison->total_count);
    *total =
        (struct total){title, .old = {&types[form], old, old}, .new = {&types[form], new, new}};
    return total;
}

static struct total *add_bytes(struct comparison *comparison, struct phrase title, uint64_t old,
                               uint64_t new)
{
    return add_amount(comparison, title, AMOUNT_SIZE, old, new);
}

static void add_heaps(struct comparison *comparison)
{
    const struct state *old = comparison->old->at, *new = comparison->new->at;
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT; heap++) {
        const uint64_t before = old->heaps[heap].allocations.bytes;
        const uint64_t after = new->heaps[heap].allocations.bytes;
        if (before != old->occupancy.size || after != new->occupancy.size)
            add_bytes(comparison, phrase("Allocated in %s", heap_word(heap)), before, after);
    }

    /* Vulkan's heaps have rows of their own where several count as one of those. */
    const struct trace_ledger *ledger = comparison->new->ledger;
    trace_foreach_heap (heap, ledger) {
        const size_t i = heap->is.index;
        if (!trace_heap_is_alone(ledger, heap) &&
            comparison->old->ledger->memory.heaps[i].is.size == heap->is.size)
            add_bytes(comparison, phrase("In %s", heap_title(heap).text),
                      old->vulkan_heaps[i].allocations.bytes,
                      new->vulkan_heaps[i].allocations.bytes);
    }
}

static void add_other_kinds(struct comparison *comparison)
{
    const struct state *old = comparison->old->at, *new = comparison->new->at;
    if (analysis_has_all_objects(comparison->old) != analysis_has_all_objects(comparison->new))
        return;
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++) {
        if (old->kinds[kind].count != new->kinds[kind].count && trace_kind_is_own(kind))
            add_amount(comparison, phrase("Live %s", plural(2, trace_kind_name(kind)).text),
                       AMOUNT_COUNT, old->kinds[kind].count, new->kinds[kind].count);
    }
}

static void add_totals_of_moment(struct comparison *comparison)
{
    const struct state *old = comparison->old->at, *new = comparison->new->at;
    add_bytes(comparison, phrase("Allocated"), old->occupancy.size, new->occupancy.size)->is_main =
        true;
    add_heaps(comparison);
    add_bytes(comparison, phrase("Used"), old->occupancy.used, new->occupancy.used)->key = "used";
    add_bytes(comparison, phrase("Opaque"), old->occupancy.opaque, new->occupancy.opaque)->key =
        "opaque";

    struct total *lazy =
        add_bytes(comparison, phrase("Lazily allocated"), old->lazy.bytes, new->lazy.bytes);
    lazy->key = "lazy";
    if (analysis_is_foreign(comparison->old))
        lazy->old.most = UNBOUNDED;
    if (analysis_is_foreign(comparison->new))
        lazy->new.most = UNBOUNDED;

    add_bytes(comparison, phrase("Buffers"), old->kinds[TRACE_KIND_BUFFER].bytes,
              new->kinds[TRACE_KIND_BUFFER].bytes);
    add_bytes(comparison, phrase("Images"), old->kinds[TRACE_KIND_IMAGE].bytes,
              new->kinds[TRACE_KIND_IMAGE].bytes);
    add_other_kinds(comparison);
}

static void add_totals_of_run(struct comparison *comparison, struct report *old, struct report *new)
{
    foreach_figure_type (type, index) {
        if (!(type->traits & FIGURE_COMPARED))
            continue;
        struct total *total = APPEND(comparison->totals, comparison->total_count);
        *total = (struct total){phrase("%s", type->title), type->key, *report_figure(old, index),
                                *report_figure(new, index), .of_the_run = true};
        const char *before = total->old.value ? total->old.per : NULL;
        const char *after = total->new.value ? total->new.per : NULL;
        if (before && after && before != after)
            total->title = phrase("%s per %s, then per %s", type->title, before, after);
        else if (before || after)
            total->title = phrase("%s per %s", type->title, before ? before : after);
    }
}

bool total_is_comparable(const struct total *total)
{
    return figure_is_exact(&total->old) && figure_is_exact(&total->new);
}

/* ---- The comparison ------------------------------------------------------------------------- */

static uint64_t excess_of(const struct judgement *judgement)
{
    const uint64_t growth = excess_over(judgement->new, judgement->old);
    return excess_over(growth, judgement->allowed);
}

/* A moment that a running process has passed is settled. Its peak and its end are not. */
static char *obstacle_of(const struct analysis *analysis)
{
    const enum moment_kind kind = analysis->moment.kind;
    if (analysis_is_complete(analysis) && kind != MOMENT_PEAK && kind != MOMENT_END)
        return NULL;
    char *why = verdict_obstacle(analysis);
    char *obstacle = why ? new_text("%s: %s", analysis->path, why) : NULL;
    free(why);
    return obstacle;
}

static char *find_obstacle(const struct analysis *old, const struct analysis *new)
{
    char *obstacle = obstacle_of(old);
    return obstacle ? obstacle : obstacle_of(new);
}

static bool both_have_stacks(const struct analysis *old, const struct analysis *new)
{
    return analysis_has_stacks(old) && analysis_has_stacks(new);
}

void comparison_make(struct comparison *comparison, struct report *old_report,
                     struct report *new_report, const struct amount *const tolerances[2])
{
    const struct analysis *old = &old_report->analysis, *new = &new_report->analysis;
    *comparison = (struct comparison){
        .old = old,
        .new = new,
        .changes = changes_find(old->at, new->at, both_have_stacks(old, new)),
        .judgements = {{"allocated", old->at->occupancy.size, new->at->occupancy.size},
                       {"used", old->at->occupancy.used, new->at->occupancy.used}},
    };
    comparison->merged = changes_merge_similar(&comparison->changes);
    add_totals_of_moment(comparison);
    add_totals_of_run(comparison, old_report, new_report);
    write_notes(comparison);
    if (tolerances[JUDGE_ALLOCATED] || tolerances[JUDGE_USED])
        comparison->obstacle = find_obstacle(old, new);

    for (size_t i = 0; i < LENGTH(comparison->judgements); i++) {
        struct judgement *judgement = &comparison->judgements[i];
        if (!tolerances[i])
            continue;
        comparison->judged = judgement->judged = true;
        judgement->allowed = amount_of(tolerances[i], judgement->old);
        if (comparison->obstacle)
            comparison->status = STATUS_NO_VERDICT;
        else if (excess_of(judgement))
            comparison->status = STATUS_EXCEEDED;
    }
}

bool judgement_exceeds(const struct judgement *judgement)
{
    return judgement->judged && excess_of(judgement);
}

struct comparison_row comparison_row(const struct comparison *comparison)
{
    return (struct comparison_row){
        comparison->new->name,
        {comparison->judgements[JUDGE_ALLOCATED], comparison->judgements[JUDGE_USED]},
        comparison->judged,
        comparison->status,
    };
}

void comparison_break_down(struct comparison *comparison, struct report *old, struct report *new)
{
    struct analysis *sides[] = {&old->analysis, &new->analysis};
    struct steady_sample steady[2];
    struct state *states[2] = {0};
    bool has_steady = true;
    for (size_t i = 0; i < LENGTH(sides); i++)
        has_steady &= !sides[i]->moment.is_asked && analysis_steady(sides[i], &steady[i]) &&
                      steady[i].allocated;
    for (size_t i = 0; has_steady && i < LENGTH(sides); i++) {
        analysis_want_state(sides[i], moment_at_position(steady[i].position), &states[i]);
        has_steady = analysis_replay(sides[i], "revisiting") == 0 && states[i];
    }

    const struct breakdown_keys keys = {.without_sites = !both_have_stacks(sides[0], sides[1])};
    comparison->is_of_steady_states = has_steady;
    comparison->breakdown = has_steady ? breakdown_make(states[0], states[1], keys, 0)
                                       : breakdown_make(sides[0]->at, sides[1]->at, keys, 0);
}

struct outline comparison_outline(const struct comparison *comparison, size_t top)
{
    if (!comparison->breakdown)
        return (struct outline){0};
    return outline_make(&comparison->breakdown->allocated, MOST_CHANGED_FIRST,
                        top < SIZE_MAX / 2 ? 2 * top : SIZE_MAX, 1);
}

static bool sides_differ(const struct total *total)
{
    return total->old.value != total->new.value ||
           figure_is_exact(&total->old) != figure_is_exact(&total->new);
}

bool comparison_is_notable(const struct comparison *comparison)
{
    bool notable = comparison->status != STATUS_OK || comparison->changes.count;
    for (size_t i = 0; i < comparison->total_count; i++)
        notable |= sides_differ(&comparison->totals[i]);
    return notable;
}

bool comparison_shows(const struct comparison *comparison, const struct total *total)
{
    const bool of_one_run = memcmp(&comparison->old->capture->info, &comparison->new->capture->info,
                                   sizeof(struct trace_info)) == 0;
    return (total->is_main || total->new.value || sides_differ(total)) &&
           !(total->of_the_run && of_one_run);
}

struct phrase total_change(const struct total *total)
{
    const uint64_t old = total->old.value, new = total->new.value;
    if (!total_is_comparable(total))
        return phrase("?");
    if (old == new)
        return phrase("same");
    return figure_is_count(&total->new) ? phrase("%c%s", new > old ? '+' : '-',
                                                 show_count(new > old ? new - old : old - new).text)
                                        : signed_bytes(old, new);
}

struct phrase comparison_verdict(const struct comparison *comparison)
{
    if (comparison->status == STATUS_NO_VERDICT)
        return phrase("No verdict: a capture is incomplete or unfinished.");

    struct phrase parts = {""};
    for (const struct judgement *at = comparison->judgements;
         at <= &comparison->judgements[JUDGE_USED]; at++) {
        if (at->judged)
            parts = phrase("%s%s%s bytes changed by %s, %s the tolerance of %s", parts.text,
                           parts.text[0] ? "; " : "", at->what, signed_bytes(at->old, at->new).text,
                           excess_of(at)
                               ? phrase("which is %s past", show_bytes(excess_of(at)).text).text
                               : "within",
                           show_bytes(at->allowed).text);
    }
    return phrase("%s: %s.", comparison->status == STATUS_OK ? "Passed" : "Failed", parts.text);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->note_count; i++)
        free(comparison->notes[i]);
    free(comparison->notes);
    free(comparison->totals);
    free(comparison->obstacle);
    changes_free(&comparison->changes);
    changes_free(&comparison->merged);
    breakdown_free(&comparison->breakdown);
    *comparison = (struct comparison){0};
}
