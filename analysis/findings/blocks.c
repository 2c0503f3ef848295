/* Inside the blocks: the most bytes that resources cover, and the slack that lasts, with the
 * survivors that keep it from being freed. */
#include "analysis/findings/report.h"
#include "analysis/report/noise.h"
#include "base/containers/ranking.h"

/* Lasting slack is worth a section from this much, if it is also a quarter of the peak; and a
 * headline if it is half. Every allocator has some. */
#define WORTH_SHOWING (UINT64_C(16) << 20)

enum {
    USED,
    HELD_SLACK,
};

struct blocks {
    struct state *state; /* With the slack that lasts, if that is worth showing. */
};

static struct lasting lasting_slack(const struct view *view)
{
    return trends_lasting(view->analysis->trends, QUANTITY_SLACK);
}

static bool is_worth_showing(const struct view *view, uint64_t slack)
{
    return slack >= WORTH_SHOWING && slack >= view->totals->peak_bytes / 4;
}

static struct phrase how_long(const struct view *view)
{
    const struct lasting slack = lasting_slack(view);
    return phrase("for %s of %s", show_count(slack.plateau.steps).text,
                  counted(slack.clock->steps, slack.clock->unit).text);
}

/* ---- The blocks and their survivors --------------------------------------------------------- */

static uint64_t slack_of(const struct layout *block)
{
    return occupancy_slack(&block->occupancy);
}

/* What lies in a block that is at least half empty. Its data is the state. */
static bool is_survivor(const struct lifetime *row, const void *state)
{
    if (row->role != ROLE_RESOURCE || !row->in_allocation)
        return false;
    const struct layout *block = state_layout(state, row->memory);
    return slack_of(block) && slack_of(block) >= block->memory->bytes / 2;
}

static struct groups find_survivors(const struct state *state, size_t limit)
{
    return groups_find(state, is_survivor, state, key_by_origin, MOST_BYTES, limit);
}

static int compare_blocks(const void *first, const void *second)
{
    const struct layout *a = *(const struct layout *const *)first;
    const struct layout *b = *(const struct layout *const *)second;
    return slack_of(a) != slack_of(b) ? GREATER_FIRST(slack_of(a), slack_of(b))
                                      : GREATER_FIRST(b->memory->id, a->memory->id);
}

/* The allocations that have slack, the emptiest first. For the caller to free. */
static const struct layout **list_blocks(const struct state *state, size_t *count)
{
    const struct layout **blocks = new_array(state->layout_count + 1, sizeof *blocks);
    *count = 0;
    state_foreach_layout (layout, state) {
        if (layout->memory->role == ROLE_ALLOCATION && slack_of(layout))
            blocks[(*count)++] = layout;
    }
    qsort(blocks, *count, sizeof *blocks, compare_blocks);
    return blocks;
}

/* The names of the first few that lie in it, or else their kinds. */
static struct phrase describe_contents(const struct layout *block)
{
    struct phrase list = {""};
    for (size_t i = 0; i < block->count && i < 3; i++) {
        const struct lifetime *row = block->at[i].resource;
        phrase_append(
            &list,
            shortened(lifetime_name(row) ? lifetime_name(row) : lifetime_kind_name(row), 90).text);
    }
    if (block->count > 3)
        phrase_append(&list, phrase("%zu more", block->count - 3).text);
    if (!block->count)
        return phrase("nothing");
    return phrase("%s: %s", show_bytes(block->occupancy.used).text, list.text);
}

static void write_blocks(const struct view *view, const struct state *state, size_t limit,
                         struct document *document)
{
    size_t count;
    const struct layout **blocks = list_blocks(state, &count);
    for (size_t i = 0; i < count && i < limit; i++) {
        document_entry(document, show_bytes(slack_of(blocks[i])).text,
                       "of slack in a block of %s, which holds %s",
                       show_bytes(blocks[i]->memory->bytes).text,
                       describe_contents(blocks[i]).text);
        document_id(document, blocks[i]->memory->id);
        document->elements[document->count - 1].position = state->place.position;
    }
    document_more(document, limit, count);
    free(blocks);

    const struct groups survivors = find_survivors(state, limit);
    if (survivors.count)
        document_line(document, TONE_PLAIN,
                      "These keep blocks that are mostly empty from being freed:");
    document_groups(document, view->analysis, survivors, view->depth / 2);
}

/* ---- Figures -------------------------------------------------------------------------------- */

static void measure_used(const struct view *view, struct figure *figure)
{
    const struct selection *selection = view->selection;
    const struct peak peak =
        coverage_peak(selection ? &selection->surely : &view->analysis->trends->coverage);
    figure->value = peak.value;
    figure->position = peak.position;
    if (selection)
        figure_bound_by_stacks(figure, coverage_peak(&selection->possibly).value,
                               selection->selector);
    figure_bound_if_folded(figure, view->analysis);
}

static void explain_used(const struct view *view, const struct figure *figure,
                         struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_resource), view->depth / 2,
                  document);
}

static void measure_held(const struct view *view, struct figure *figure)
{
    const struct lasting slack = lasting_slack(view);
    const struct lasting most = trends_lasting(view->analysis->trends, QUANTITY_SLACK_OR_OPAQUE);
    figure->value = slack.plateau.lowest.value;
    figure->position = slack.plateau.lowest.position;
    if (!slack.clock)
        figure_at_least(figure,
                        "slack lasts if it is held for at least %d frames or submits, and the "
                        "capture has fewer",
                        LEAST_STEPS);
    figure_bound(figure, most.plateau.lowest.value, AS_BYTES_ARE_OPAQUE);
    figure_bound_if_folded(figure, view->analysis);

    const uint64_t peak = view->totals->peak_bytes;
    if (is_worth_showing(view, figure->value) && figure->value >= peak / 2)
        figure_announce(figure, TONE_WARNING, "was slack %s; the peak is %s", how_long(view).text,
                        show_bytes(peak).text);
}

static void explain_held(const struct view *view, const struct figure *figure,
                         struct document *document)
{
    document_line(document, TONE_PLAIN, "It was held %s.", how_long(view).text);
    write_blocks(view, figure->state, view->top, document);
}

/* ---- The section and the facts -------------------------------------------------------------- */

static void revisit(const struct view *view)
{
    const struct figure *held = view_figure(view, HELD_SLACK);
    if (is_worth_showing(view, held->value))
        analysis_want_state(view->analysis, moment_at_position(held->position),
                            &((struct blocks *)view->data)->state);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct state *state = ((const struct blocks *)view->data)->state;
    if (!state)
        return;
    document_heading(document, "Slack that lasts: %s of %s %s",
                     figure_text(view_figure(view, HELD_SLACK)).text,
                     show_bytes(state->occupancy.size).text, how_long(view).text);
    write_blocks(view, state, view->few, document);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    const struct state *state = ((const struct blocks *)view->data)->state;
    const struct lasting slack = lasting_slack(view);
    fact_number(capture, "peak_used_bytes", view_figure(view, USED)->value);
    if (!slack.clock) {
        fact_nothing(capture, "held_slack");
        return;
    }
    struct fact *record = fact_record(capture, "held_slack");
    fact_number(record, "bytes", view_figure(view, HELD_SLACK)->value);
    fact_text(record, "per", slack.clock->unit);
    fact_number(record, "steps", slack.plateau.steps);
    fact_number(record, "of_steps", slack.clock->steps);
    if (!state)
        return;

    fact_number(record, "allocated_bytes", state->occupancy.size);
    struct fact *list = fact_list(record, "blocks");
    size_t count;
    const struct layout **blocks = list_blocks(state, &count);
    for (size_t i = 0; i < count && i < view->top; i++)
        fact_object(list, NULL, blocks[i]->memory, state);
    free(blocks);
    fact_origins(record, "survivors", find_survivors(state, view->top));
}

static const struct figure_type figures[] = {
    [USED] = {"used", "Used", "Most bytes covered by resources at one time", AMOUNT_SIZE,
              FIGURE_BY_PATTERN | FIGURE_SUMMARY | FIGURE_TOTAL | FIGURE_AT_A_PEAK, measure_used,
              explain_used, assess_used_bytes},
    [HELD_SLACK] = {"held-slack", "Slack that lasts",
                    "Most slack that lasts, as after a level is unloaded", AMOUNT_SIZE_OR_PERCENT,
                    FIGURE_COMPARED | FIGURE_LASTING | FIGURE_AFTER_WARM_UP, measure_held,
                    explain_held, assess_allocated_bytes},
    {0},
};

static const struct section sections[] = {
    {"held-slack", 35, SECTION_DETAIL, write_section},
    {0},
};

const struct finding blocks_finding = {
    .figures = figures,
    .sections = sections,
    .facts = add_facts,
    .data_size = sizeof(struct blocks),
    .revisit = revisit,
};
