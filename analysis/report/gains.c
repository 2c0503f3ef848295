#include "analysis/report/gains.h"

#include "base/containers/ranking.h"
#include "base/program/memory.h"

/* One origin that gained. */
struct gain {
    const struct gains *of;
    struct trace_tally before, after;
    struct trace_tally added;       /* The difference, with aliases counted twice. */
    const struct lifetime *example; /* Of the size that gained most. */
    double slope;                   /* In bytes or objects. */
};

static bool is_of_objects(const struct gains *gains)
{
    return gains->quantity >= QUANTITY_OBJECTS;
}

/* Its data is one side of the gains. */
static bool counts_in_rise(const struct lifetime *row, const void *data)
{
    const struct gains_side *side = data;
    const struct gains *gains = side->gains;
    if (gains->never_freed.kept &&
        (row->frame > side->step || !never_freed_includes(&gains->never_freed, row)))
        return false;
    if (gains->quantity == QUANTITY_ALLOCATED)
        return row->role == ROLE_ALLOCATION;
    return row->role == ROLE_RESOURCE && row->in_allocation;
}

/* Only a state knows which resources share bytes. */
static void take_resources(void *data, const struct trace_ledger *ledger)
{
    struct gains_side *side = data;
    struct state *state = state_of_ledger(ledger, side->gains->symbols);
    tree_add_state(&side->origins, state, counts_in_rise, side);
    state_free(&state);
}

/* An object such as a command buffer counts with the driver's memory that it holds. */
static void take_one_kind(void *data, const struct trace_ledger *ledger)
{
    struct gains_side *side = data;
    const struct gains *gains = side->gains;
    const uint32_t kind =
        is_of_objects(gains) ? gains->quantity - QUANTITY_OBJECTS : TRACE_KIND_ALLOCATION;
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (object->as.created.kind != kind || trace_object_leaked(object))
            continue;
        struct lifetime row;
        lifetime_init(&row, object, ledger);
        lifetime_find_stack(&row, ledger, gains->symbols);
        if (!trace_kind_is_core(kind))
            row.bytes = trace_object_bytes(object);
        tree_add(&side->origins, &row, row.bytes);
        lifetime_release(&row);
    }
}

static void request_side(struct gains *gains, struct gains_side *side, struct analysis *analysis,
                         const struct point *point)
{
    *side = (struct gains_side){
        gains, point->step, {{key_by_origin, key_by_size}, .copies_rows = true}};
    if (gains->never_freed.kept) {
        tree_add_state(&side->origins, analysis_end(analysis), counts_in_rise, side);
        tree_add_state(&side->origins, analysis_leaks(analysis), counts_in_rise, side);
    } else {
        analysis_visit(analysis, moment_at_position(point->position),
                       gains->quantity == QUANTITY_USED ? take_resources : take_one_kind, side);
    }
}

void gains_request(struct gains *gains, struct analysis *analysis, const struct growth *growth,
                   enum quantity quantity)
{
    const struct rise *rise = &growth->rises[quantity == QUANTITY_USED];
    if (!rise->rate || gains->rise.rate)
        return;
    *gains = (struct gains){quantity, *rise, growth->clock->unit, analysis->symbols};
    if (growth->of_never_freed)
        gains->never_freed = never_freed_find(&analysis->lifetimes);
    request_side(gains, &gains->from, analysis, &rise->from);
    request_side(gains, &gains->to, analysis, &rise->to);
}

void gains_free(struct gains *gains)
{
    tree_clear(&gains->from.origins);
    tree_clear(&gains->to.origins);
    free(gains->never_freed.kept);
}

/* In bytes or objects; 0 for a loss. */
static uint64_t gained(const struct gains *gains, const struct group *before,
                       const struct group *after)
{
    const struct trace_tally old = group_tally(before), new = group_tally(after);
    if (is_of_objects(gains))
        return new.count > old.count ? new.count - old.count : 0;
    return new.bytes > old.bytes ? new.bytes - old.bytes : 0;
}

struct ranked_gains {
    struct gain *at;
    size_t count;
};

/* An example of the size that the origin has gained most of. */
static const struct lifetime *choose_example(const struct gains *gains, const struct group *before,
                                             const struct group *after)
{
    const struct lifetime *example = after->largest;
    uint64_t most = 0;
    for (size_t i = 0; i < after->count; i++) {
        const struct group *size = after->children[i];
        const uint64_t gain = gained(gains, tree_match(&gains->from.origins, before, size), size);
        if (gain > most || (gain == most && lifetime_goes_before(size->largest, example))) {
            example = size->largest;
            most = gain;
        }
    }
    return example;
}

static void list_gains(struct ranked_gains *list, const struct gains *gains)
{
    const struct tree *from = &gains->from.origins, *to = &gains->to.origins;
    for (size_t i = 0; i < to->root.count; i++) {
        const struct group *after = to->root.children[i];
        const struct group *before = tree_match(from, &from->root, after);
        const struct trace_tally old = group_tally(before), new = group_tally(after);
        if (!gained(gains, before, after))
            continue;
        *APPEND(list->at, list->count) = (struct gain){
            .of = gains,
            .before = old,
            .after = new,
            .added = {new.count - old.count,
                      new.bytes + after->shared - old.bytes - before->shared},
            .example = choose_example(gains, before, after),
            .slope = (double)gained(gains, before, after) /
                     (double)(gains->rise.to.step - gains->rise.from.step),
        };
    }
}

static int compare_gains(const void *first, const void *second)
{
    const struct gain *a = first, *b = second;
    return a->slope != b->slope ? GREATER_FIRST(a->slope, b->slope)
                                : GREATER_FIRST(b->example->id, a->example->id);
}

/* The caller frees it. */
static struct ranked_gains list_all(struct gains_list all)
{
    struct ranked_gains list = {0};
    for (size_t i = 0; i < all.count; i++)
        list_gains(&list, &all.at[i]);

    /* Beside what piles up, one object that was made on the way is no growth. */
    size_t kept = 0;
    bool piles_up = false;
    for (size_t i = 0; i < list.count; i++)
        piles_up |= list.at[i].after.count > list.at[i].before.count + 1;
    for (size_t i = 0; i < list.count; i++) {
        if (!piles_up || list.at[i].before.count || list.at[i].after.count > 1)
            list.at[kept++] = list.at[i];
    }
    list.count = kept;
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, compare_gains);
    return list;
}

static uint64_t bytes_per_step(const struct gain *gain)
{
    return rise_share(&gain->of->rise, gain->after.bytes > gain->before.bytes
                                           ? gain->after.bytes - gain->before.bytes
                                           : 0);
}

struct phrase show_rate(double rate)
{
    return rate < 10 ? phrase("%.2g", rate) : phrase("%s", show_count((uint64_t)(rate + 0.5)).text);
}

/* Those that were added, and not the largest of their origin. */
static char *describe_added(const struct gain *gain)
{
    struct lifetime example = *gain->example;
    const bool alike = gain->added.bytes == gain->added.count * example.bytes;
    const uint64_t count = gain->after.count;
    if (!alike)
        example.bytes = 0;
    char *origin = describe_origin((struct trace_tally){count, count * example.bytes}, &example);
    char *text = new_text(
        "%s%s%s", origin, alike ? "" : " of several sizes",
        gain->added.bytes > gain->after.bytes - gain->before.bytes ? ", which share memory," : "");
    free(origin);
    return text;
}

void document_gains(struct document *document, struct gains_list all, size_t limit, size_t depth)
{
    const struct ranked_gains list = list_all(all);
    for (const struct gain *gain = list.at;
         gain && (size_t)(gain - list.at) < list.count && (size_t)(gain - list.at) < limit;
         gain++) {
        const struct rise *rise = &gain->of->rise;
        const bool of_objects = is_of_objects(gain->of);
        const struct phrase bytes = signed_bytes(0, bytes_per_step(gain));
        char *added = describe_added(gain);
        document_entry(
            document, of_objects ? phrase("+%s", show_rate(gain->slope).text).text : bytes.text,
            "per %s%s: from %s to %s %s in %s", gain->of->unit,
            of_objects && bytes_per_step(gain) ? phrase(", with %s", bytes.text).text : "",
            show_count(gain->before.count).text, show_count(gain->after.count).text, added,
            counted(rise->to.step - rise->from.step, gain->of->unit).text);
        document_objects(document, gain->example,
                         (struct trace_tally){gain->after.count, bytes_per_step(gain)}, depth);
        free(added);
    }
    document_more(document, limit, list.count);
    free(list.at);
}

void fact_gains(struct fact *parent, struct gains_list all, size_t limit)
{
    const struct ranked_gains list = list_all(all);
    struct fact *origins = fact_list(parent, "origins");
    for (size_t i = 0; i < list.count && i < limit; i++) {
        const struct gain *gain = &list.at[i];
        struct fact *origin = fact_origin(origins, gain->example, NULL, gain->after);
        fact_number(origin, "growth_bytes", bytes_per_step(gain));
        if (is_of_objects(gain->of))
            fact_ratio(origin, "growth_count", gain->slope);
    }
    free(list.at);
}
