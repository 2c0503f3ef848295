/* With `touch`: how much of what is used in the steady state the GPU reads or writes at any time
 * after the frame that filled it. */
#include "analysis/findings/report.h"
#include "analysis/report/noise.h"
#include "analysis/savings/stays.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

/* The first three add up to the used bytes. */
struct division {
    uint64_t touched, untouched, unknown;
    uint64_t opaque, opaque_touched; /* The second is an upper bound. */
    bool is_coarse;
    struct tree origins; /* Of the untouched bytes. */
};

struct touches {
    bool is_divided;
    struct division division;
};

static const char *obstacle(const struct analysis *analysis)
{
    struct steady_sample steady;
    if (!analysis->capture->info.process.touch)
        return "touches were not recorded; record with vkrmv run --touch";
    if (!analysis_is_complete(analysis))
        return "the capture is incomplete";
    return analysis_steady(analysis, &steady) ? NULL : "the run has no frame or submit";
}

/* An opaque buffer comes before what it covers. */
static int by_place(const void *first, const void *second)
{
    const struct lifetime *a = ((const struct stay *)first)->row;
    const struct lifetime *b = ((const struct stay *)second)->row;
    if (a->memory != b->memory)
        return GREATER_FIRST(b->memory, a->memory);
    if (a->opaque != b->opaque)
        return a->opaque ? -1 : 1;
    return a->offset != b->offset ? GREATER_FIRST(b->offset, a->offset)
                                  : GREATER_FIRST(a->bytes, b->bytes);
}

/* What lives for less than two steps has had no chance to be touched again. */
static bool is_fleeting(const struct view *view, const struct lifetime *row)
{
    const struct step_axis axis = lifetimes_axis(&view->analysis->lifetimes);
    const struct step_counts ended = {row->use->ended.frame, row->use->ended.submit};
    return axis_step(&axis, ended) < axis_step(&axis, lifetime_birth(row)) + 2;
}

/* `fresh` is how many of its bytes no earlier resource covers. Which of an alias's bytes were
 * touched is not known. */
static void add_resource(const struct view *view, struct division *division, struct lifetime *row,
                         uint64_t fresh)
{
    const struct trace_object_touch *touch = lifetime_touch(row);
    if (!fresh || (row->use && is_fleeting(view, row)))
        return;
    if (!touch || (fresh < row->bytes && touch->pages.touched_bytes)) {
        division->unknown += touch && touch->pages.touched_bytes >= row->bytes ? 0 : fresh;
        return;
    }
    const uint64_t untouched = excess_over(fresh, touch->pages.touched_bytes);
    division->is_coarse |= touch->pages.precision == TRACE_TOUCH_COARSE;
    division->untouched += untouched;
    if (untouched) {
        lifetime_find_stack(row, view->analysis->ledger, view->analysis->symbols);
        tree_add(&division->origins, row, untouched);
    }
}

/* For the stays of one allocation, in order. */
static void add_block(const struct view *view, struct division *division, const struct stay *stays,
                      size_t count)
{
    uint64_t end = 0, used = 0, touched = 0;
    for (const struct stay *stay = stays; stay < stays + count; stay++) {
        struct lifetime *row = stay->row;
        if (row->opaque)
            continue;
        const uint64_t fresh = excess_over(row->offset + row->bytes, larger(end, row->offset));
        add_resource(view, division, row, fresh);
        end = fresh ? row->offset + row->bytes : end;
        used += fresh;
        touched += lifetime_touch(row) && fresh == row->bytes
                       ? lifetime_touch(row)->pages.own_touched_bytes
                       : 0;
    }

    const struct lifetime *buffer = stays->row;
    if (!buffer->opaque)
        return;
    const uint64_t opaque = excess_over(buffer->bytes, used);
    const uint64_t most = lifetime_touch(buffer)
                              ? excess_over(lifetime_touch(buffer)->pages.touched_bytes, touched)
                              : opaque;
    division->opaque += opaque;
    division->opaque_touched += smaller(most, opaque);
}

/* stays_find() leaves these out, as they are no resources. */
static void add_opaque_stays(struct stays *stays, struct lifetimes *table)
{
    for (struct lifetime *row = table->rows; row < table->rows + table->count; row++) {
        if (row->opaque && row->in_allocation && !row->in_import && row->end != ROW_CHANGED)
            *APPEND(stays->at, stays->count) = (struct stay){row};
    }
}

static const struct division *divide(const struct view *view)
{
    struct touches *touches = view->data;
    struct division *division = &touches->division;
    if (touches->is_divided)
        return division;
    touches->is_divided = true;
    division->origins = (struct tree){{key_by_origin}, .copies_rows = true, .lists_ids = true};

    struct steady_sample steady;
    analysis_steady(view->analysis, &steady);
    struct lifetimes *table = &view->analysis->lifetimes;
    struct stays stays = stays_find(table->rows, table->count, NULL);
    add_opaque_stays(&stays, table);
    size_t count = 0;
    for (size_t i = 0; i < stays.count; i++) {
        if (stay_holds_at(&stays.at[i], steady.position))
            stays.at[count++] = stays.at[i];
    }
    if (count)
        qsort(stays.at, count, sizeof *stays.at, by_place);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && stays.at[end].row->memory == stays.at[first].row->memory)
            end++;
        add_block(view, division, &stays.at[first], end - first);
    }
    stays_free(&stays);
    division->touched = excess_over(steady.used, division->untouched + division->unknown);
    return division;
}

static void measure(const struct view *view, struct figure *figure)
{
    if (obstacle(view->analysis)) {
        figure_at_least(figure, "%s", obstacle(view->analysis));
        return;
    }
    const struct division *division = divide(view);
    const uint64_t used = division->touched + division->untouched + division->unknown;
    figure->value = division->untouched;
    if (division->is_coarse)
        figure_bound(figure, used,
                     "this kernel cannot tell reads from writes, and blurs them over 64 KiB");
    figure_bound(figure, division->untouched + division->unknown,
                 "sparse, shared and some aliased memory is not tracked");
    figure_announce(figure, TONE_STRONG, "of the steady %s is never read or written once filled%s",
                    show_bytes(used).text, division->is_coarse ? "; pages are blurred" : "");
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    if (obstacle(view->analysis))
        return;
    const struct groups groups = groups_of_tree(&divide(view)->origins, MOST_BYTES, view->top);
    for (const struct group *group = groups.at; group < groups.at + groups.count; group++) {
        const struct trace_tally tally = group_tally(group);
        char *objects = describe_objects(tally.count, group->largest);
        document_entry(document, show_bytes(tally.bytes).text, "in %s %s",
                       show_count(tally.count).text, objects);
        document_objects(document, group->largest, tally, view->depth / 2);
        document_ids(document, &group->ids);
        free(objects);
    }
    document_more(document, groups.count, groups.count + groups.omitted);
    free(groups.at);
}

static void write_section(const struct view *view, struct document *document)
{
    if (obstacle(view->analysis))
        return;
    const struct division *division = divide(view);
    const struct figure *figure = view_figure(view, 0);
    document_heading(document, "Untouched in the steady state");
    document_line(document, TONE_PLAIN,
                  "After the frame that filled them, the GPU touched %s and left %s alone. That "
                  "holds for this run's camera, resolution and input.",
                  show_bytes(division->touched).text, show_bytes(division->untouched).text);
    if (!figure_is_exact(figure))
        document_line(document, TONE_WARNING, "Up to %s may be untouched, as %s.",
                      show_bytes(figure->most).text, figure->reason);
    if (division->opaque)
        document_line(document, TONE_PLAIN, "Of %s opaque, it touched at most %s.",
                      show_bytes(division->opaque).text, show_bytes(division->opaque_touched).text);
    explain(view, figure, document);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    if (obstacle(view->analysis)) {
        fact_nothing(capture, "touch");
        return;
    }
    const struct division *division = divide(view);
    struct fact *record = fact_record(capture, "touch");
    fact_number(record, "touched_bytes", division->touched);
    fact_number(record, "untouched_bytes", division->untouched);
    fact_number(record, "unknown_bytes", division->unknown);
    fact_number(record, "opaque_bytes", division->opaque);
    fact_number(record, "most_opaque_touched_bytes", division->opaque_touched);
    fact_flag(record, "exact", !division->is_coarse);
}

static void release(void *self)
{
    tree_clear(&((struct touches *)self)->division.origins);
}

static const struct figure_type figures[] = {
    {"untouched", "Untouched", "Steady bytes that the GPU never touches once they are filled",
     AMOUNT_SIZE, FIGURE_COMPARED | FIGURE_AFTER_WARM_UP, measure, explain, assess_used_bytes},
    {0},
};

static const struct section sections[] = {
    {"touch", 27, SECTION_DETAIL, write_section},
    {0},
};

const struct finding touch_finding = {
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
    .data_size = sizeof(struct touches),
    .release = release,
};
