/* The numbers of objects of one kind, for a budget to limit. */
#include <math.h>

#include "analysis/findings/report.h"
#include "analysis/model/repeats.h"

#define MANY 50 /* So many of any kind are worth a limit. */
#define STRAY_OBJECTS 8

enum {
    ALIVE,
    KEPT,
    MADE,
};

static enum trace_kind kind_of(const struct view *view)
{
    return view_part(view).value;
}

static void note_bounds(const struct view *view, struct figure *figure)
{
    if (trace_kind_is_plain(kind_of(view)))
        figure_note_missing_kinds(figure, view->analysis);
    if (analysis_is_folded(view->analysis))
        figure_bound(figure, view->totals->created[kind_of(view)].count, AS_HISTORY_IS_FOLDED);
}

static void measure_alive(const struct view *view, struct figure *figure)
{
    const struct peak most = view->analysis->trends->most_alive[kind_of(view)];
    figure->value = most.value;
    if (most.position >= view->analysis->start.position && most.value)
        figure->position = most.position;
    note_bounds(view, figure);
}

/* The first step after loading and warm-up. Returns false, and says why, if the run is too
 * short. */
static bool find_start(const struct view *view, struct figure *figure, uint64_t *step)
{
    const struct clock *clock = analysis_clock(view->analysis);
    if (clock->steps < LEAST_STEPS) {
        figure_at_least(figure, "it needs at least %d frames, or submits where nothing presents",
                        LEAST_STEPS);
        return false;
    }
    *step = steady_start(&view->analysis->trends->steady);
    return true;
}

static void measure_kept(const struct view *view, struct figure *figure)
{
    uint64_t step;
    if (!find_start(view, figure, &step))
        return;
    const struct head_count *median =
        census_median(&view->analysis->trends->census, step, kind_of(view));
    figure->value = median->alive[kind_of(view)];
    figure->position = median->position;
    if (trace_kind_is_plain(kind_of(view)))
        figure_note_missing_kinds(figure, view->analysis);
}

static void measure_made(const struct view *view, struct figure *figure)
{
    const struct clock *clock = analysis_clock(view->analysis);
    uint64_t step;
    if (!find_start(view, figure, &step))
        return;
    const struct head_count *start = census_from(&view->analysis->trends->census, step);
    figure->value = view->totals->created[kind_of(view)].count - start->made[kind_of(view)];
    figure->steps = view->totals->now.frame ? view->totals->now.frame : view->totals->submits;
    figure->step_unit = clock->unit;
    figure->since = start->step + 1 + figure->steps - clock->steps;
    note_bounds(view, figure);
}

static void explain_alive(const struct view *view, const struct figure *figure,
                          struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_any_object), view->depth / 2,
                  document);
}

static void add_made(struct tree *tree, const struct view *view, struct lifetime *example,
                     struct trace_tally tally)
{
    lifetime_find_stack(example, view->analysis->ledger, view->analysis->symbols);
    tree_add_tally(tree, example, tally);
}

/* By stack. A batch of the sums counts whole if most of its time is after warm-up. */
static void explain_made(const struct view *view, const struct figure *figure,
                         struct document *document)
{
    struct lifetimes *table = &view->analysis->lifetimes;
    const struct step_axis axis = {.by_submits = !view->totals->now.frame};
    struct tree tree = {{key_by_stack}};
    lifetimes_foreach (row, table) {
        if (lifetime_kind(row) == kind_of(view) && row->end != ROW_CHANGED &&
            row->end != ROW_UNBOUND && axis_step(&axis, lifetime_birth(row)) >= figure->since)
            add_made(&tree, view, row, (struct trace_tally){row->count, row->as.created.size});
    }
    life_sums_foreach (sum, &table->sums) {
        for (size_t i = 0; lifetime_kind(&sum->example) == kind_of(view) && i < sum->batch_count;
             i++) {
            const struct life_batch *batch = &sum->batches[i];
            if (axis_step(&axis, batch->first) + axis_step(&axis, batch->last) >= 2 * figure->since)
                add_made(&tree, view, &sum->example, batch->tally);
        }
    }
    document_groups(document, view->analysis, groups_of_tree(&tree, MOST_OBJECTS, view->top),
                    view->depth / 2);
    tree_clear(&tree);
}

static bool is_resource_kind(enum trace_kind kind)
{
    return kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_IMAGE;
}

/* Objects without memory of their own may double with one more frame in flight. The figure
 * `allocations` is the most alive of that kind. */
static void assess_alive(const struct view *view, struct figure *figure)
{
    const enum trace_kind kind = kind_of(view);
    const bool is_light = !is_resource_kind(kind) && !kind_is_costly(kind);
    figure->noise =
        STRAY_OBJECTS + (is_light ? figure->value : (uint64_t)sqrt((double)figure->value));
    figure->is_minor =
        kind == TRACE_KIND_ALLOCATION || view->analysis->trends->most_alive[kind].value < MANY;
}

/* Chance moves a number of independent events by a few times its square root. */
static void assess_made(const struct view *view, struct figure *figure)
{
    const enum trace_kind kind = kind_of(view);
    figure->noise = (uint64_t)(4 * sqrt((double)figure->value)) +
                    (is_resource_kind(kind) ? STRAY_OBJECTS : STRAY_OBJECTS / 2);
    figure->is_minor =
        !trace_kind_is_core(kind) && !(view->totals->created[kind].count && kind_is_costly(kind));
}

static const struct figure_type figures[] = {
    [ALIVE] = {"alive", "Most alive", NULL, AMOUNT_COUNT, FIGURE_BY_KIND, measure_alive,
               explain_alive, assess_alive},
    [KEPT] = {"kept", "Usually alive", NULL, AMOUNT_COUNT,
              FIGURE_BY_KIND | FIGURE_BELOW_COMPANION | FIGURE_AFTER_WARM_UP, measure_kept,
              explain_alive, assess_alive, .companion = "alive"},
    [MADE] = {"made", "Made after warm-up", NULL, AMOUNT_COUNT,
              FIGURE_BY_KIND | FIGURE_OVER_STEPS | FIGURE_AFTER_WARM_UP, measure_made, explain_made,
              assess_made},
    {0},
};

const struct finding kinds_finding = {
    .figures = figures,
};
