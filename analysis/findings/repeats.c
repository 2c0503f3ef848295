/* Costly objects that are made and destroyed again and again. */
#include "analysis/model/repeats.h"

#include "analysis/findings/report.h"
#include "analysis/report/hoards.h"
#include "analysis/report/rhythm.h"

/* What happens less often than this is probably the loading of levels. */
#define TIMES_FOR_FIRST_SCREEN 10
#define STEPS_AT_STAKE 100 /* The cost of so many competes with other findings' bytes. */

enum {
    REMADE,
    REMADE_OBJECTS,
};

/* They are found again with the figure, as `watch` changes the model between two looks. */
static const struct repeats *repeats_of(const struct view *view)
{
    view_figure(view, REMADE);
    return view->data;
}

static void note_bounds(const struct view *view, struct figure *figure)
{
    const struct repeats *repeats = view->data;
    if (repeats->axis.steps < LEAST_STEPS)
        figure_at_least(figure, "repeated work needs at least %d frames, or submits", LEAST_STEPS);
}

static void measure_bytes(const struct view *view, struct figure *figure)
{
    struct analysis *analysis = view->analysis;
    struct repeats *repeats = view->data;
    free(repeats->at);
    *repeats = repeats_find(&analysis->lifetimes, analysis_ended(analysis), analysis->symbols);

    double rate = 0;
    for (size_t i = 0; i < repeats->count; i++)
        rate += (double)repeats->at[i].tally.bytes / (double)repeats->at[i].steps;
    figure->value = whole_rate(rate);
    figure->per = axis_unit(&repeats->axis);
    note_bounds(view, figure);
}

static void measure_objects(const struct view *view, struct figure *figure)
{
    const struct repeats *repeats = repeats_of(view);
    for (size_t i = 0; i < repeats->count; i++)
        figure->value += repeats->at[i].tally.count;
    note_bounds(view, figure);
    if (analysis_is_folded(view->analysis))
        figure_at_least(figure, "what was made and destroyed in the folded part is not known");
}

static void add_entry(const struct view *view, struct document *document,
                      const struct repeat *repeat)
{
    const struct lifetime *example = repeat->example;
    const double period = (double)repeat->steps / (double)repeat->times;
    bool is_one;
    char *objects = describe_each_time(repeat->tally, repeat->times, example, &is_one);
    document_entry(
        document,
        (repeat->tally.bytes ? show_bytes(repeat->tally.bytes) : show_count(repeat->tally.count))
            .text,
        "%s %s %s and destroyed %s, %s after warm-up%s", objects, is_one ? "is" : "are",
        lifetime_has(example, TRACE_FLAG_IMPORTED) ? "imported" : "made",
        describe_period(period, axis_unit(&repeats_of(view)->axis)).text,
        counted(repeat->times, "time").text,
        repeat->has_own_memory ? ", each with an allocation" : "");
    document_objects(document, example, repeat->tally, view->depth);
    free(objects);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct repeats *repeats = repeats_of(view);
    if (!repeats->count)
        return;
    document_heading(document, "Repeated work: these might be kept and used again");
    for (size_t i = 0; i < repeats->count && i < view->few; i++)
        add_entry(view, document, &repeats->at[i]);
    document_more(document, view->few, repeats->count);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    const struct repeats *repeats = repeats_of(view);
    struct document entries = {0};
    for (size_t i = 0; i < repeats->count && entries.count < view->top; i++) {
        if (repeats->at[i].times < TIMES_FOR_FIRST_SCREEN)
            continue;
        add_entry(view, &entries, &repeats->at[i]);
        entries.elements[entries.count - 1].tally.bytes =
            whole_rate(repeat_cost(&repeats->at[i]) * STEPS_AT_STAKE);
    }
    highlights_offer(highlights, "repeated", "Repeated", URGENCY_SURE, &entries);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct repeats *repeats = repeats_of(view);
    if (repeats->axis.steps < LEAST_STEPS) {
        fact_nothing(capture, "repeated");
        return;
    }
    struct fact *list = fact_list(capture, "repeated");
    for (size_t i = 0; i < repeats->count && i < view->top; i++) {
        const struct repeat *repeat = &repeats->at[i];
        struct fact *record = fact_origin(list, repeat->example, NULL, repeat->tally);
        fact_text(record, "name", lifetime_name(repeat->example));
        fact_number(record, "generations", repeat->times);
        fact_text(record, "per", axis_unit(&repeats->axis));
        fact_ratio(record, "period", (double)repeat->steps / (double)repeat->times);
    }
}

static void release(void *self)
{
    free(((struct repeats *)self)->at);
}

static const struct figure_type figures[] = {
    [REMADE] = {"repeated", "Repeated work", NULL, AMOUNT_SIZE, FIGURE_RATE | FIGURE_COMPARED,
                measure_bytes},
    [REMADE_OBJECTS] = {"repeated-objects", "Objects made again", NULL, AMOUNT_COUNT,
                        FIGURE_COMPARED, measure_objects},
    {0},
};

static const struct section sections[] = {
    {"repeated", 33, SECTION_DETAIL, write_section},
    {0},
};

const struct finding repeats_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .facts = add_facts,
    .data_size = sizeof(struct repeats),
    .release = release,
};
