#include "cli/input/likeness.h"

#include <stdlib.h>
#include <string.h>

#include "base/containers/ranking.h"
#include "base/program/memory.h"

/* SAME_ARGUMENTS sorts by this first, so that it can also be searched for without the rest. */
#define SAME_OMITTED_COUNT (HAS_ALL_ARGUMENTS << 1)

static int compare_programs(const struct trace_info *a, const struct trace_info *b)
{
    if (a->process.rank != b->process.rank)
        return GREATER_FIRST(a->process.rank, b->process.rank);
    if (a->gpu.index != b->gpu.index)
        return GREATER_FIRST(a->gpu.index, b->gpu.index);
    return strcmp(a->process.name, b->process.name);
}

/* Compares what is stored after the program's name. */
static int compare_arguments(const struct trace_info *a, const struct trace_info *b)
{
    const char *left = trace_next_argument(a, NULL), *right = trace_next_argument(b, NULL);
    int order = 0;
    while (left && right && !order) {
        left = trace_next_argument(a, left);
        right = trace_next_argument(b, right);
        order = left && right ? strcmp(left, right) : 0;
    }
    return order ? order : (left != NULL) - (right != NULL);
}

static int compare(const struct input *first, const struct input *second, unsigned fields)
{
    const struct trace_info *a = &first->capture->info, *b = &second->capture->info;
    int order = 0;
    if (fields & SAME_LABEL)
        order = strcmp(a->identity.label, b->identity.label);
    if (!order && (fields & SAME_PROGRAM))
        order = compare_programs(a, b);
    if (!order && (fields & SAME_FILE_NAME))
        order = strcmp(basename(first->path), basename(second->path));
    if (!order && (fields & (SAME_OMITTED_COUNT | SAME_ARGUMENTS)))
        order = GREATER_FIRST(trace_info_omitted_arguments(a), trace_info_omitted_arguments(b));
    if (!order && (fields & SAME_ARGUMENTS))
        order = compare_arguments(a, b);
    return order;
}

/* Those that are alike keep their order. */
static int compare_entries(const void *left, const void *right, void *fields)
{
    const struct input *a = *(const struct input *const *)left;
    const struct input *b = *(const struct input *const *)right;
    const int order = compare(a, b, *(unsigned *)fields);
    return order ? order : (a > b) - (a < b);
}

struct likeness_index likeness_index(const struct inputs *inputs, unsigned likeness)
{
    const struct input **sorted = new_array(inputs->count, sizeof(const struct input *));
    for (size_t i = 0; i < inputs->count; i++)
        sorted[i] = &inputs->at[i];
    qsort_r(sorted, inputs->count, sizeof(const struct input *), compare_entries, &likeness);
    return (struct likeness_index){sorted, inputs->count, likeness};
}

void likeness_free(struct likeness_index *index)
{
    free(index->sorted);
    *index = (struct likeness_index){0};
}

/* How many entries sort before `input`; with `or_equal`, also those that equal it. */
static size_t count_before(const struct likeness_index *index, const struct input *input,
                           unsigned fields, bool or_equal)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int order = compare(index->sorted[middle], input, fields);
        if (order < 0 || (order == 0 && or_equal))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct range {
    size_t first, end;
};

static struct range equal_range(const struct likeness_index *index, const struct input *input,
                                unsigned fields)
{
    return (struct range){count_before(index, input, fields, false),
                          count_before(index, input, fields, true)};
}

size_t likeness_find(const struct likeness_index *index, const struct input *input,
                     const struct input **found, size_t most)
{
    const struct trace_info *info = &input->capture->info;
    const unsigned likeness = index->likeness;
    if (((likeness & HAS_LABEL) && !*info->identity.label) ||
        ((likeness & HAS_ALL_ARGUMENTS) && trace_info_omitted_arguments(info)))
        return 0;

    size_t count = 0;
    const struct range equal = equal_range(index, input, likeness);
    for (size_t i = equal.first; i < equal.end && count < most; i++)
        found[count++] = index->sorted[i];
    if (!(likeness & SAME_ARGUMENTS) || (likeness & HAS_ALL_ARGUMENTS))
        return count;

    /* A capture that left out more or fewer arguments may be of the same command. No order brings
     * those together, so each is tried. */
    const unsigned others = likeness & ~SAME_ARGUMENTS;
    const struct range all = equal_range(index, input, others);
    const struct range done = equal_range(index, input, others | SAME_OMITTED_COUNT);
    const struct range rest[] = {{all.first, done.first}, {done.end, all.end}};
    for (size_t part = 0; part < LENGTH(rest); part++) {
        for (size_t i = rest[part].first; i < rest[part].end && count < most; i++) {
            if (trace_arguments_may_match(info, &index->sorted[i]->capture->info))
                found[count++] = index->sorted[i];
        }
    }
    return count;
}
