#include "analysis/report/gains.h"

#include "base/containers/ranking.h"
#include "base/program/maps.h"

/* One origin that gained. */
struct gain {
    const struct gains *of;
    struct trace_tally before, after;
    struct trace_tally added;   /* The difference, with aliases counted twice. */
    const struct item *example; /* Of the size that gained most. */
    uint64_t example_gain;
    double slope; /* In bytes or objects. */
};

static bool is_of_objects(const struct gains *gains)
{
    return gains->quantity >= QUANTITY_OBJECTS;
}

static bool sort_by_origin(const struct item *item, const void *data, struct group_key *key)
{
    const struct gains_side *side = data;
    const struct gains *gains = side->gains;
    if (gains->never_freed.kept ? item->frame > side->step ||
                                      !never_freed_includes(&gains->never_freed, &item->as.created)
                                : item_has(item, TRACE_FLAG_LEAKED))
        return false;
    *key = group_key(item, GROUP_BY_ORIGIN);
    if (is_of_objects(gains))
        return item_kind(item) == gains->quantity - QUANTITY_OBJECTS;
    if (gains->quantity == QUANTITY_ALLOCATED)
        return item->role == ROLE_ALLOCATION;
    return item->role == ROLE_RESOURCE && item->memory && item->memory->role == ROLE_ALLOCATION;
}

static bool sort_by_size(const struct item *item, const void *side, struct group_key *key)
{
    const bool chosen = sort_by_origin(item, side, key);
    key->size = item->bytes;
    return chosen;
}

static void take_state(struct gains_side *side, const struct state *state)
{
    grouper_add_state(&side->origins, state, sort_by_origin, side);
    grouper_add_state(&side->sizes, state, sort_by_size, side);
}

static void take_ledger(void *data, const struct trace_ledger *ledger)
{
    struct gains_side *side = data;
    const struct gains *gains = side->gains;
    if (gains->quantity == QUANTITY_USED) { /* Only a state knows which resources share bytes. */
        struct state *state = state_take(ledger, gains->symbols);
        take_state(side, state);
        state_free(&state);
        return;
    }

    const uint32_t kind =
        is_of_objects(gains) ? gains->quantity - QUANTITY_OBJECTS : TRACE_KIND_ALLOCATION;
    const struct trace_object *object;
    struct item item;
    const struct state alone = {.items = &item, .count = 1};
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        if (object->as.created.kind != kind)
            continue;
        item = item_of(object, ledger, gains->symbols);
        item.bytes = trace_kind_is_core(kind) ? item.bytes : trace_object_bytes(object);
        take_state(side, &alone);
    }
}

void gains_request(struct gains *gains, struct analysis *analysis, const struct growth *growth,
                   enum quantity quantity)
{
    const struct rise *rise = &growth->rises[quantity == QUANTITY_USED];
    if (!rise->rate || gains->rise.rate)
        return;
    const struct grouper counts = {.only_counts = true};
    *gains = (struct gains){quantity,
                            *rise,
                            growth->clock->unit,
                            analysis->symbols,
                            .from = {gains, rise->from.step, counts, counts},
                            .to = {gains, rise->to.step, counts, {.copies_items = true}}};
    if (growth->of_never_freed) {
        gains->never_freed = never_freed_find(analysis->ledger);
        take_state(&gains->from, analysis->end);
        take_state(&gains->to, analysis->end);
    } else {
        analysis_visit(analysis, moment_at_position(rise->from.position), take_ledger,
                       &gains->from);
        analysis_visit(analysis, moment_at_position(rise->to.position), take_ledger, &gains->to);
    }
}

void gains_free(struct gains *gains)
{
    grouper_clear(&gains->from.origins);
    grouper_clear(&gains->from.sizes);
    grouper_clear(&gains->to.origins);
    grouper_clear(&gains->to.sizes);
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

struct gain_list {
    struct gain *at;
    size_t count;
};

static void list_gains(struct gain_list *list, const struct gains *gains)
{
    struct map indices = {0}; /* From an origin's group to its place in the list. */
    for (size_t i = 0; i < gains->to.sizes.count; i++) {
        const struct group *size = gains->to.sizes.at[i];
        const struct group *after =
            grouper_find(&gains->to.origins, group_key(size->largest, GROUP_BY_ORIGIN));
        const struct group *before = grouper_match(&gains->from.origins, after);
        if (!gained(gains, before, after))
            continue;

        size_t *index = map_entry(&indices, (uintptr_t)after, sizeof *index);
        if (!list->at || !*index) {
            const struct trace_tally old = group_tally(before), new = group_tally(after);
            *APPEND(list->at, list->count) = (struct gain){
                gains,
                old,
                new,
                {new.count - old.count, new.bytes + after->shared - old.bytes - before->shared},
                size->largest,
                .slope = (double)gained(gains, before, after) /
                         (double)(gains->rise.to.step - gains->rise.from.step)};
            *index = list->count;
        }
        struct gain *gain = &list->at[*index - 1];
        const uint64_t of_size = gained(gains, grouper_match(&gains->from.sizes, size), size);
        if (of_size > gain->example_gain) {
            gain->example = size->largest;
            gain->example_gain = of_size;
        }
    }
    map_clear(&indices, free);
}

static int compare_gains(const void *first, const void *second)
{
    const struct gain *a = first, *b = second;
    return a->slope != b->slope ? GREATER_FIRST(a->slope, b->slope)
                                : GREATER_FIRST(b->example->id, a->example->id);
}

/* The caller frees it. */
static struct gain_list list_all(const struct gains *gains, size_t count)
{
    struct gain_list list = {0};
    for (size_t i = 0; i < count; i++)
        list_gains(&list, &gains[i]);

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
    struct item example = *gain->example;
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

void document_gains(struct document *document, const struct gains *gains, size_t count,
                    size_t limit, size_t depth)
{
    const struct gain_list list = list_all(gains, count);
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

void json_put_gains(json_object *parent, const struct gains *gains, size_t count, size_t limit)
{
    const struct gain_list list = list_all(gains, count);
    json_object *origins = json_add_array(parent, "origins");
    for (size_t i = 0; i < list.count && i < limit; i++) {
        const struct gain *gain = &list.at[i];
        json_object *origin = json_add_origin(origins, gain->example, gain->after);
        json_put_number(origin, "growth_bytes", bytes_per_step(gain));
        if (is_of_objects(gain->of))
            json_put_ratio(origin, "growth_count", gain->slope);
    }
    free(list.at);
}
