#include "analysis/model/repeats.h"

#include "analysis/model/tree.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define LEAST_TIMES 4
#define CALL_COST (UINT64_C(1) << 20)

bool kind_is_costly(uint32_t kind)
{
    return kind == TRACE_KIND_ALLOCATION || kind == TRACE_KIND_SWAPCHAIN ||
           kind == TRACE_KIND_PIPELINE || kind == TRACE_KIND_SHADER ||
           kind == TRACE_KIND_VIDEO_SESSION || kind == TRACE_KIND_DESCRIPTOR_POOL ||
           kind == TRACE_KIND_COMMAND_POOL || kind == TRACE_KIND_QUERY_POOL;
}

/* Of other kinds only large objects count, and those only if they get memory. */
static struct trace_tally costly_part(const struct life_sum *sum, const struct life_batch *batch)
{
    if (kind_is_costly(lifetime_kind(&sum->example)))
        return batch->tally;
    const bool counts = trace_kind_is_own(lifetime_kind(&sum->example)) && sum->example.holder;
    return counts ? batch->large : (struct trace_tally){0};
}

/* The batches of one site after warm-up, in no order. */
struct site_batches {
    struct generation *at;
    size_t count;
    uint64_t longest;
};

static struct group_key key_of_work(const struct lifetime *row, const void *data)
{
    return (struct group_key){
        {lifetime_kind(row), (uintptr_t)row->stack->site, lifetime_has(row, TRACE_FLAG_IMPORTED)}};
}

static int compare_steps(const void *first, const void *second)
{
    const struct generation *a = first, *b = second;
    return GREATER_FIRST(b->step, a->step);
}

/* The most steps in which they can have been made. */
static uint64_t count_busy_steps(const struct generations *list)
{
    uint64_t steps = 0;
    for (const struct generation *one = list->at; one < list->at + list->count; one++) {
        const uint64_t span = one->last_step - one->step + 1;
        steps += smaller(one->count, span);
    }
    return steps;
}

static void judge(struct repeats *repeats, const struct group *site, struct site_batches *batches)
{
    const uint64_t steps = repeats->axis.steps;
    struct generations list = {0};
    qsort(batches->at, batches->count, sizeof *batches->at, compare_steps);
    for (size_t i = 0; i < batches->count; i++)
        generations_add(&list, batches->at[i]);
    const size_t before = list.count;
    uint64_t times = count_busy_steps(&list);
    generations_join_bursts(&list);
    times = list.count < before ? list.count : times;

    /* The last ones may still have been alive when the run ended. */
    const uint64_t end = steps - smaller(batches->longest, steps);
    if (list.count >= LEAST_TIMES && generations_spread(&list, steps) >= 3 &&
        generations_pace(&list, end) != PACE_STOPPED) {
        const uint64_t span = list.at[list.count - 1].last_step - list.at[0].step;
        *APPEND(repeats->at, repeats->count) =
            (struct repeat){site->largest, group_tally(site), times, span + span / (times - 1)};
    }
    free(list.at);
}

/* A resource and its own allocation are one piece of work. */
static bool is_memory_of(const struct repeat *memory, const struct repeat *resource)
{
    return memory->example->role == ROLE_ALLOCATION && resource->example->role == ROLE_RESOURCE &&
           !resource->has_own_memory && !lifetime_has(memory->example, TRACE_FLAG_IMPORTED) &&
           !memory->example->is_block && resource->tally.bytes <= memory->tally.bytes &&
           resource->tally.bytes >= memory->tally.bytes - memory->tally.bytes / 8;
}

/* What lies in imported memory is made again because that is. */
static bool is_in_import(const struct repeat *resource, const struct repeat *memory)
{
    return resource->example->role == ROLE_RESOURCE &&
           lifetime_has(resource->example, TRACE_FLAG_EXTERNAL) &&
           lifetime_has(memory->example, TRACE_FLAG_IMPORTED);
}

static void merge_with_memory(struct repeats *repeats)
{
    size_t count = 0;
    for (struct repeat *one = repeats->at; one < repeats->at + repeats->count; one++) {
        for (struct repeat *other = repeats->at; other < repeats->at + repeats->count; other++) {
            const bool is_memory = one->times && is_memory_of(one, other);
            other->has_own_memory |= is_memory;
            if (is_memory || is_in_import(one, other))
                one->times = 0;
        }
    }
    for (size_t i = 0; i < repeats->count; i++) {
        if (repeats->at[i].times)
            repeats->at[count++] = repeats->at[i];
    }
    repeats->count = count;
}

double repeat_cost(const struct repeat *repeat)
{
    return ((double)repeat->tally.bytes + (double)repeat->tally.count * CALL_COST) /
           (double)repeat->steps;
}

static int compare_costs(const void *first, const void *second)
{
    const struct repeat *a = first, *b = second;
    return repeat_cost(a) != repeat_cost(b) ? GREATER_FIRST(repeat_cost(a), repeat_cost(b))
                                            : GREATER_FIRST(b->example->id, a->example->id);
}

static void free_batches(void *batches)
{
    free(((struct site_batches *)batches)->at);
    free(batches);
}

struct repeats repeats_find(const struct lifetimes *table, const struct life_sums *ended,
                            struct symbols *symbols)
{
    struct repeats repeats = {lifetimes_axis(table)};
    const struct step_axis *axis = &repeats.axis;
    struct tree tree = {{key_of_work}, .free_value = free_batches};
    life_sums_foreach (sum, ended) {
        for (const struct life_batch *batch = sum->batches;
             batch && batch < sum->batches + sum->batch_count; batch++) {
            const struct trace_tally tally = costly_part(sum, batch);
            const uint64_t step = axis_step(axis, batch->first);
            if (!tally.count || step <= warm_up_steps(axis) || step >= axis->steps)
                continue;
            lifetime_find_stack(&sum->example, table->consumer.ledger, symbols);
            struct group *site = tree_add_tally(&tree, &sum->example, tally);
            struct site_batches *batches = group_value(site, sizeof *batches);
            *APPEND(batches->at, batches->count) =
                (struct generation){step, axis_step(axis, batch->last), tally.count, tally.bytes};
            const uint64_t age = axis->by_submits ? sum->longest.submit : sum->longest.frame;
            batches->longest = larger(age, batches->longest);
        }
    }
    for (size_t i = 0; i < tree.root.count; i++)
        judge(&repeats, tree.root.children[i], tree.root.children[i]->value);
    tree_clear(&tree);

    merge_with_memory(&repeats);
    if (repeats.count)
        qsort(repeats.at, repeats.count, sizeof *repeats.at, compare_costs);
    return repeats;
}
