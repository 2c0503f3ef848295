/* Inside the blocks: the most bytes that resources cover, and the slack that lasts, with the
 * survivors that keep it from being freed. */
#include "analysis/findings/report.h"
#include "base/containers/ranking.h"

/* Lasting slack is worth a section from this much, if it is also a quarter of the peak; and a
 * headline if it is half. Every allocator has some. */
#define WORTH_SHOWING (UINT64_C(16) << 20)

struct blocks {
    struct trace_consumer consumer;
    struct plateau slack;
    const struct clock *clock; /* NULL if the run is too short to tell. */
    bool worth_showing;
    struct state *state; /* With that much slack. */
};

static void conclude(void *self, const struct analysis *analysis)
{
    struct blocks *blocks = self;
    blocks->slack = trends_plateau(analysis->trends, QUANTITY_SLACK, &blocks->clock);
    blocks->worth_showing = blocks->slack.lowest.bytes >= WORTH_SHOWING &&
                            blocks->slack.lowest.bytes >= analysis_totals(analysis)->peak_bytes / 4;
}

static void revisit(void *self, struct analysis *analysis)
{
    struct blocks *blocks = self;
    if (blocks->worth_showing)
        analysis_want_state(analysis, moment_at_position(blocks->slack.lowest.position),
                            &blocks->state);
}

static struct phrase how_long(const struct blocks *blocks)
{
    return phrase("for %s of %s", show_count(blocks->slack.steps).text,
                  counted(blocks->clock->steps, blocks->clock->unit).text);
}

static struct headline make_headline(const struct view *view)
{
    const struct blocks *blocks = view->data;
    const uint64_t slack = blocks->slack.lowest.bytes, peak = view->totals->peak_bytes;
    if (!blocks->worth_showing || slack < peak / 2)
        return (struct headline){0};
    return (struct headline){
        TONE_WARNING, "Slack", phrase("%s", show_bytes(slack).text),
        phrase("of the peak's %s was held unused %s", show_bytes(peak).text, how_long(blocks).text),
        .limit = "held-slack"};
}

static uint64_t slack_of(const struct item *block)
{
    return occupancy_slack(&block->layout->occupancy);
}

/* What lies in a block that is at least half empty. */
static bool is_survivor(const struct item *item, const void *data)
{
    return item_is_live_resource(item, NULL) && item->memory &&
           item->memory->role == ROLE_ALLOCATION &&
           slack_of(item->memory) >= item->memory->bytes / 2;
}

static int compare_blocks(const void *first, const void *second)
{
    const struct item *a = *(const struct item *const *)first,
                      *b = *(const struct item *const *)second;
    return slack_of(a) != slack_of(b) ? GREATER_FIRST(slack_of(a), slack_of(b))
                                      : GREATER_FIRST(b->id, a->id);
}

/* The blocks with the most slack. `all` is every one that has any, and their slack. */
static struct item_list emptiest_blocks(const struct state *state, size_t limit)
{
    struct item_list list = {new_array(state->count + 1, sizeof *list.at)};
    state_foreach_memory (item, state) {
        if (item_is_live_allocation(item, NULL) && slack_of(item)) {
            list.at[list.all.count] = item;
            tally_add(&list.all, slack_of(item));
        }
    }
    list.count = rank_first(list.at, list.all.count, sizeof *list.at, limit, compare_blocks);
    return list;
}

/* The names of the first few that lie in it, or else their kinds. */
static struct phrase list_tenants(const struct layout *layout)
{
    struct phrase list = {""};
    for (size_t i = 0; i < layout->count && i < 3; i++) {
        const struct item *item = layout->at[i].resource;
        phrase_append(&list, phrase("%.90s", item->name ? item->name : item_kind_name(item)).text);
    }
    if (layout->count > 3)
        phrase_append(&list, phrase("%zu more", layout->count - 3).text);
    return layout->count ? list : phrase("nothing");
}

static void write_blocks(struct document *document, const struct analysis *analysis,
                         const struct state *state, size_t limit, size_t depth)
{
    struct item_list list = emptiest_blocks(state, limit);
    for (size_t i = 0; i < list.count; i++) {
        const struct item *block = list.at[i];
        document_entry(document, show_bytes(slack_of(block)).text,
                       "unused in a block of %s, which holds %s%s", show_bytes(block->bytes).text,
                       block->layout->count
                           ? phrase("%s: ", show_bytes(block->layout->occupancy.used).text).text
                           : "",
                       list_tenants(block->layout).text);
    }
    document_more(document, list.count, list.all.count);
    free(list.at);

    const struct groups survivors = origins_of(state, is_survivor, limit);
    if (survivors.count)
        document_line(document, TONE_PLAIN,
                      "These keep blocks that are mostly empty from being freed:");
    document_groups(document, analysis, survivors, depth);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct blocks *blocks = view->data;
    if (!blocks->state)
        return;
    document_heading(document, "Slack that lasts: %s of %s %s",
                     show_bytes(blocks->slack.lowest.bytes).text,
                     show_bytes(blocks->state->occupancy.size).text, how_long(blocks).text);
    write_blocks(document, view->analysis, blocks->state, view->few, view->depth / 2);
}

static uint64_t peak_used(const struct view *view)
{
    return coverage_peak(&view->analysis->trends->coverage).value;
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    const struct blocks *blocks = view->data;
    json_put_number(capture, "peak_used_bytes", peak_used(view));
    if (!blocks->clock) {
        json_put_null(capture, "held_slack");
        return;
    }
    json_object *object = json_add_object(capture, "held_slack");
    json_put_number(object, "bytes", blocks->slack.lowest.bytes);
    json_put_text(object, "per", blocks->clock->unit);
    json_put_number(object, "steps", blocks->slack.steps);
    json_put_number(object, "of_steps", blocks->clock->steps);
    if (!blocks->state)
        return;

    json_put_number(object, "allocated_bytes", blocks->state->occupancy.size);
    json_object *array = json_add_array(object, "blocks");
    struct item_list list = emptiest_blocks(blocks->state, view->top);
    for (size_t i = 0; i < list.count; i++)
        json_put_item(array, NULL, list.at[i]);
    free(list.at);
    json_put_origins(object, "survivors", blocks->state, is_survivor, view->top);
}

static void compare(const struct view *old, const struct view *new, struct totals *totals)
{
    const struct blocks *before = old->data, *after = new->data;
    TOTALS_ADD(totals, {"Opaque"}, old->at->occupancy.opaque, new->at->occupancy.opaque,
               .key = "opaque_bytes");
    TOTALS_ADD(totals, {"Slack that lasts"}, before->slack.lowest.bytes, after->slack.lowest.bytes,
               .of_the_run = true, .key = "held_slack_bytes",
               .unknown = {!before->clock, !after->clock});
}

/* Neither figure can have been above the peak. */
static void bound_if_folded(struct measurement *measurement)
{
    if (analysis_is_folded(measurement->analysis))
        measurement_bound(measurement, analysis_totals(measurement->analysis)->peak_bytes,
                          AS_HISTORY_IS_FOLDED);
}

static void prepare_used(struct measurement *measurement)
{
    for (enum certainty how = SURELY; measurement->selection && how < CERTAINTY_COUNT; how++) {
        measurement->coverages[how] = coverage_make(measurement->selection, how);
        if (how == SURELY || measurement->selection->selector->by_site)
            analysis_attach(measurement->analysis, &measurement->coverages[how].consumer);
    }
}

static void measure_used(struct measurement *measurement)
{
    const struct peak peak =
        coverage_peak(measurement->selection ? &measurement->coverages[SURELY]
                                             : &measurement->analysis->trends->coverage);
    measurement->value = peak.value;
    measurement->position = peak.position;
    measurement->scope.filter = item_is_live_resource;
    measurement_bound(measurement, coverage_peak(&measurement->coverages[POSSIBLY]).value,
                      AS_STACKS_ARE_CUT);
    bound_if_folded(measurement);
}

static void measure_held(struct measurement *measurement)
{
    const struct blocks *blocks = measurement->data;
    const struct clock *clock;
    measurement->value = blocks->slack.lowest.bytes;
    measurement->position = blocks->slack.lowest.position;
    if (!blocks->clock)
        measurement_unknown(measurement,
                            "slack lasts if it is held for at least %d frames or submits, and the "
                            "capture has fewer",
                            RISE_MIN_STEPS);
    measurement_bound(
        measurement,
        trends_plateau(measurement->analysis->trends, QUANTITY_SLACK_OR_OPAQUE, &clock)
            .lowest.bytes,
        AS_BYTES_ARE_OPAQUE);
    bound_if_folded(measurement);
}

static void explain_held(const struct measurement *measurement, struct document *document)
{
    document_line(document, TONE_PLAIN, "It was held %s.", how_long(measurement->data).text);
    write_blocks(document, measurement->analysis, measurement->state, LIMIT_CULPRITS,
                 STACK_DEPTH / 2);
}

static const struct limit_type limits[] = {
    {"used", "Most bytes covered by resources at one time", AMOUNT_SIZE, LIMIT_BY_PATTERN,
     measure_used, .prepare = prepare_used},
    {"held-slack", "Most slack that lasts, as after a level is unloaded", AMOUNT_SIZE_OR_PERCENT, 0,
     measure_held, .explain = explain_held},
    {0},
};

const struct finding blocks_finding = {
    .data_size = sizeof(struct blocks),
    .conclude = conclude,
    .revisit = revisit,
    .headline = make_headline,
    .section = write_section,
    .fields = write_fields,
    .compare = compare,
    .limits = limits,
};
