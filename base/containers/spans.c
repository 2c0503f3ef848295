#include "base/containers/spans.h"

#include <search.h>
#include <stdlib.h>

#include "base/containers/arithmetic.h"

/* Spans that overlap are equal, so a search finds one of those that a range touches. */
static int compare(const void *first, const void *second)
{
    const struct span *a = first, *b = second;
    return a->end <= b->start ? -1 : a->start >= b->end;
}

static struct span *find_any(const struct spans *spans, uint64_t start, uint64_t end)
{
    struct span **node =
        start < end ? tfind(&(struct span){start, end}, &spans->root, compare) : NULL;
    return node ? *node : NULL;
}

static bool insert(struct spans *spans, struct span span)
{
    struct span *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = span;
    if (!tsearch(copy, &spans->root, compare)) {
        free(copy);
        return false;
    }
    spans->count++; /* NOLINT(clang-analyzer-unix.Malloc): the tree has the copy. */
    return true;
}

bool spans_erase(struct spans *spans, uint64_t start, uint64_t end)
{
    for (struct span *span; (span = find_any(spans, start, end));) {
        const struct span upper = {end, span->end, span->tag, span->value};
        if (span->start < start) {
            span->end = start;
            if (upper.start < upper.end)
                return insert(spans, upper);
        } else if (upper.start < upper.end) {
            *span = upper;
        } else {
            tdelete(span, &spans->root, compare);
            spans->count--;
            free(span);
        }
    }
    return true;
}

bool spans_put(struct spans *spans, struct span span)
{
    return span.start >= span.end ||
           (spans_erase(spans, span.start, span.end) && insert(spans, span));
}

bool spans_first(const struct spans *spans, uint64_t start, uint64_t end, struct span *found)
{
    const struct span *first = find_any(spans, start, end);
    if (!first)
        return false;
    for (const struct span *lower; (lower = find_any(spans, start, first->start));)
        first = lower;
    *found = (struct span){larger(first->start, start), smaller(first->end, end), first->tag,
                           first->value};
    return true;
}

void spans_clear(struct spans *spans)
{
    tdestroy(spans->root, free);
    *spans = (struct spans){0};
}
