/* Where the memory goes, in the steady state and at the peak. */
#include "analysis/findings/report.h"
#include "analysis/report/noise.h"
#include "analysis/report/outline.h"
#include "base/containers/arithmetic.h"

#define LINES_FOR_EACH_ENTRY 4 /* Of --top. */
#define FEWEST_LINES 2

struct whereabouts {
    struct state *steady;
    struct breakdown *breakdown; /* Of the two moments that the section shows. */
};

/* ---- The steady state ----------------------------------------------------------------------- */

static void measure_steady(const struct view *view, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    struct steady_sample steady;
    if (!analysis_steady(analysis, &steady)) {
        figure_at_least(figure, "the program neither presents nor submits");
        return;
    }
    figure->value = steady.used;
    figure->position = steady.position;
    if (steady.allocated)
        figure_announce(figure, TONE_STRONG, "used of %s allocated, in a typical %s (%s)",
                        show_bytes(steady.allocated).text, analysis_clock(analysis)->unit,
                        show_count(steady.step).text);
}

static void explain_steady(const struct view *view, const struct figure *figure,
                           struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_resource), view->depth / 2,
                  document);
}

static void add_steady(const struct view *view, struct fact *capture)
{
    struct steady_sample steady;
    if (!analysis_steady(view->analysis, &steady)) {
        fact_nothing(capture, "steady");
        return;
    }
    struct fact *record = fact_record(capture, "steady");
    fact_number(record, "frame", view->totals->now.frame ? steady.step : 0);
    if (!view->totals->now.frame)
        fact_number(record, "submit", steady.step);
    fact_number(record, "position", steady.position);
    fact_number(record, "allocated_bytes", steady.allocated);
    fact_number(record, "used_bytes", view_figure(view, 0)->value);
}

/* ---- The section ---------------------------------------------------------------------------- */

static void revisit(const struct view *view)
{
    struct steady_sample steady;
    if (!view->analysis->moment.is_asked && analysis_steady(view->analysis, &steady) &&
        steady.allocated)
        analysis_want_state(view->analysis, moment_at_position(steady.position),
                            &((struct whereabouts *)view->data)->steady);
}

/* "64.0 MiB idle since frame 27", where that is a good part of a branch. */
static struct phrase describe_idle(const struct view *view, const struct branch *branch)
{
    const struct idle idle = branch->idle;
    const char *unit = analysis_clock(view->analysis)->unit;
    if (!idle.bytes || idle.bytes < branch->sides[0].bytes / 4)
        return (struct phrase){""};
    const struct numeral part =
        idle.bytes < branch->sides[0].bytes ? show_bytes(idle.bytes) : (struct numeral){"all"};
    if (!idle.since)
        return phrase("%s untouched so far", part.text);
    return phrase("%s idle since %s %s", part.text, unit, show_count(idle.since - 1).text);
}

/* Of a closed branch, what its label does not say. */
static struct phrase describe_line(const struct view *view, const struct outline_line *line)
{
    const struct branch *branch = line->branch;
    if (!branch || (line->is_open && line->depth))
        return (struct phrase){""};
    const struct phrase idle = describe_idle(view, branch);
    const struct lifetime *example = branch->example;
    if (idle.text[0] || branch->count || !example || !lifetime_is_image(example) ||
        !(branch->is_site || branch->is_leaf_of_names))
        return idle;
    const struct trace_tally tally = branch->sides[!branch->sides[0].count];
    return tally.bytes == tally.count * example->bytes ? lifetime_describe_shape(example) : idle;
}

static void add_line(struct table *table, const struct view *view, enum tone tone,
                     const struct outline_line *line, bool has_second)
{
    const uint64_t count = line->sides[0].count;
    TABLE_ADD(table, tone, show_bytes(line->sides[0].bytes).text,
              has_second ? show_bytes(line->sides[1].bytes).text : "",
              count > 1 ? show_count(count).text : "", line->label, describe_line(view, line).text);
    table->rows[table->count - 1].depth = line->depth;
}

static void add_outline(struct table *table, const struct view *view, struct outline outline,
                        bool has_second)
{
    for (struct outline_line *line = outline.lines; line < outline.lines + outline.count; line++) {
        const enum tone tone = !line->branch ? TONE_FAINT : line->depth ? TONE_PLAIN : TONE_STRONG;
        add_line(table, view, tone, line, has_second);
    }
    outline_free(&outline);
}

static const struct breakdown *find_breakdown(const struct view *view, const struct state *first,
                                              const struct state *second)
{
    struct whereabouts *data = view->data;
    const struct clock *clock = analysis_clock(view->analysis);
    if (!data->breakdown)
        data->breakdown = breakdown_make(first, second, view->tree, long_steps(clock->steps));
    return data->breakdown;
}

/* `other_rows` are those that the table has below it. */
static size_t room_for_outline(const struct view *view, size_t other_rows)
{
    if (view->lines)
        return larger(excess_over(view->lines, other_rows), FEWEST_LINES);
    return view->top < SIZE_MAX / LINES_FOR_EACH_ENTRY ? view->top * LINES_FOR_EACH_ENTRY
                                                       : SIZE_MAX;
}

static void write_section(const struct view *view, struct document *document)
{
    const struct state *steady = ((const struct whereabouts *)view->data)->steady;
    const struct state *first = steady ? steady : view->at, *peak = analysis_peak(view->analysis);
    const struct state *second = first == peak ? NULL : peak;
    const struct breakdown *breakdown = find_breakdown(view, first, second);
    const struct branch *all = &breakdown->allocated, *beside = &breakdown->beside;
    if (!all->count && !beside->count)
        return;

    const size_t lines = room_for_outline(view, 1 + beside->count);
    const uint64_t least = view->top > REPORT_TOP ? 0 : all->sides[second != NULL].bytes / 200 + 1;
    struct table table = {{{steady   ? "Steady"
                            : second ? "Then"
                                     : "Size",
                            COLUMN_FIGURE},
                           {"Peak", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"", COLUMN_TREE},
                           {"", COLUMN_WORDS, true}}};
    add_outline(&table, view, outline_make(all, LARGEST_FIRST, lines, least), second);
    const struct outline_line total = {
        0, "allocated in all", {{0, all->sides[0].bytes}, all->sides[1]}};
    add_line(&table, view, TONE_STRONG, &total, second);
    for (size_t i = 0; i < beside->count; i++) {
        const struct branch *branch = beside->children[i];
        struct phrase label = phrase("beside that: %s", branch->label);
        const struct outline_line line = {
            0, label.text, {{0, branch->sides[0].bytes}, branch->sides[1]}};
        add_line(&table, view, TONE_PLAIN, &line, second);
    }

    if (steady)
        document_heading(document, "Where it goes");
    else
        document_heading(document, "Where it goes at %s", view->moment);
    document_table(document, &table);
}

/* ---- Facts ---------------------------------------------------------------------------------- */

static void add_node(struct fact *node, const char *name, struct trace_tally tally)
{
    fact_text(node, "name", name);
    fact_tally(node, NULL, tally);
}

static void add_branch(struct fact *node, const struct branch *branch, size_t top)
{
    add_node(node, branch->label ? branch->label : "", branch->sides[0]);
    struct fact *children = fact_list(node, "children");
    struct trace_tally rest = {0};
    for (size_t i = 0; i < branch->count; i++) {
        if (i < top) {
            add_branch(fact_record(children, NULL), branch->children[i], top);
        } else {
            rest.count += branch->children[i]->sides[0].count;
            rest.bytes += branch->children[i]->sides[0].bytes;
        }
    }
    if (branch->count > top) {
        struct fact *more = fact_record(children, NULL);
        add_node(more, phrase("(%zu more)", branch->count - top).text, rest);
        fact_list(more, "children");
    }
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    uint64_t bytes[CATEGORY_COUNT];
    breakdown_categories(view->at, bytes);
    struct fact *categories = fact_record(at, "categories");
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        fact_number(categories, category_name(category), bytes[category]);

    struct breakdown *breakdown = breakdown_make(view->at, NULL, view->tree, 0);
    add_branch(fact_record(at, "tree"), &breakdown->allocated, view->top);
    breakdown_free(&breakdown);
    add_steady(view, capture);
}

static void release(void *data)
{
    breakdown_free(&((struct whereabouts *)data)->breakdown);
}

static const struct figure_type figures[] = {
    {"steady", "Steady", "Bytes covered by resources in a typical frame", AMOUNT_SIZE,
     FIGURE_COMPARED | FIGURE_TOTAL | FIGURE_AFTER_WARM_UP, measure_steady, explain_steady,
     assess_used_bytes},
    {0},
};

static const struct section sections[] = {
    {"tree", 1, SECTION_OVERVIEW, write_section, revisit},
    {0},
};

const struct finding whereabouts_finding = {
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
    .data_size = sizeof(struct whereabouts),
    .release = release,
};
