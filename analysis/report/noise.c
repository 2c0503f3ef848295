#include "analysis/report/noise.h"

#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

#define STRAY_RESOURCES 3
#define MOST_BLOCK_PERCENT 17
#define LEAST_BYTES (UINT64_C(256) << 10) /* Of a category that is worth a line. */

static int smaller_first(const void *first, const void *second)
{
    return GREATER_FIRST(((const struct trace_tally *)second)->bytes,
                         ((const struct trace_tally *)first)->bytes);
}

/* The size that nine in ten do not exceed, of the chosen resources that are made after warm-up and
 * destroyed again. Each origin counts with its largest. Sets `bytes` to those of them all. */
static uint64_t passing_size(const struct view *view, uint64_t *bytes)
{
    struct analysis *analysis = view->analysis;
    const struct step_axis axis = lifetimes_axis(&analysis->lifetimes);
    const struct scope scope = view_scope(view, is_resource);
    struct trace_tally *sizes = NULL; /* How many there are of each. */
    size_t count = 0;
    uint64_t all = 0, size = 0;
    life_sums_foreach (sum, analysis_ended(analysis)) {
        uint64_t lives = 0;
        for (size_t i = 0; i < sum->batch_count; i++) {
            if (axis_step(&axis, sum->batches[i].first) > warm_up_steps(&axis))
                lives += sum->batches[i].tally.count;
        }
        lifetime_find_stack(&sum->example, analysis->ledger, analysis->symbols);
        if (lives && sum->example.holder && is_in_scope(&sum->example, &scope)) {
            *APPEND(sizes, count) = (struct trace_tally){lives, sum->example.as.created.size};
            all += lives;
            *bytes += lives * sum->example.as.created.size;
        }
    }
    if (count)
        qsort(sizes, count, sizeof *sizes, smaller_first);
    for (uint64_t i = 0, passed = 0; i < count && 10 * passed < 9 * all; i++) {
        passed += sizes[i].count;
        size = sizes[i].bytes;
    }
    free(sizes);
    return size;
}

/* Returns the bytes that come and go. */
static uint64_t assess_resources(const struct view *view, struct figure *figure)
{
    uint64_t turnover = 0;
    const struct part part = view_part(view);
    const uint64_t whole = coverage_peak(&view->analysis->trends->coverage).value;
    figure->noise = STRAY_RESOURCES * passing_size(view, &turnover);
    if (part.type == PART_NONE)
        return turnover;

    /* An empty sort of memory has a limit too, or a move into it would not show. */
    figure->noise += whole / 100;
    if (part.type == PART_MEMORY)
        figure->is_minor = !part_is_offered(part, &view->analysis->ledger->memory);
    else
        figure->is_minor =
            figure->value < whole / 100 || figure->value < LEAST_BYTES || part_is_beside(part);
    return turnover;
}

void assess_used_bytes(const struct view *view, struct figure *figure)
{
    assess_resources(view, figure);
}

void assess_allocated_bytes(const struct view *view, struct figure *figure)
{
    const uint64_t turnover = assess_resources(view, figure);
    if (view->selection || !figure->noise)
        return;
    const bool is_of_heap = figure->type->traits & FIGURE_PART;
    uint64_t block = 0;
    state_foreach (row, analysis_peak(view->analysis)) {
        if (row->is_block && row->bytes > block &&
            (!is_of_heap || row->heap == figure->type->variant))
            block = row->bytes;
    }

    /* A rise of a fifth is to fail, unless so much comes and goes that any packing may result. */
    const uint64_t most = figure->value / 100 * MOST_BLOCK_PERCENT;
    if (figure->type->traits & FIGURE_ESSENTIAL && block > most && turnover < 2 * figure->value)
        block = most;
    figure->noise = larger(block, figure->noise);
}
