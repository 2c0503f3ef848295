#include "cli/watch/live_tree.h"

#include <stdlib.h>

#include "base/containers/array.h"
#include "base/program/memory.h"

static const struct tree_view views[] = {
    {"By category and name", "names", {{BREAK_BY_CATEGORY, BREAK_BY_NAME}, 2}},
    {"By site", "sites", {{BREAK_BY_SITE}, 1}},
    {"By heap and category", "heaps", {{BREAK_BY_HEAP, BREAK_BY_CATEGORY}, 2}},
};

const struct tree_view *tree_view_next(const struct tree_view *view)
{
    return view && view + 1 < views + LENGTH(views) ? view + 1 : views;
}

static void clear_lines(struct live_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        free(tree->lines[i].label);
    free(tree->lines);
    *tree = (struct live_tree){.baseline = tree->baseline};
}

void live_tree_clear(struct live_tree *tree)
{
    state_free(&tree->baseline);
    clear_lines(tree);
}

void live_tree_set_baseline(struct live_tree *tree, const struct analysis *analysis)
{
    live_tree_clear(tree);
    tree->baseline = state_of_ledger(analysis->ledger, analysis->symbols);
}

static bool is_up_to_date(const struct live_tree *tree, struct tree_request request,
                          uint64_t position)
{
    return tree->position == position && tree->request.view == request.view &&
           tree->request.by_change == request.by_change &&
           tree->request.most_lines == request.most_lines;
}

static struct live_line total_of(const struct branch *root, size_t now)
{
    return (struct live_line){.now.bytes = root->sides[now].bytes,
                              .baseline = root->sides[!now].bytes};
}

void live_tree_refresh(struct live_tree *tree, struct analysis *analysis,
                       struct tree_request request)
{
    const uint64_t position = analysis_totals(analysis)->now.position;
    if (is_up_to_date(tree, request, position))
        return;
    clear_lines(tree);
    tree->request = request;
    tree->position = position;

    /* An outline goes by the size of the first side, or by the change to the second. */
    const size_t now = request.by_change && tree->baseline;
    const struct state *sides[2];
    sides[now] = analysis_end(analysis);
    sides[!now] = tree->baseline;
    struct breakdown *breakdown = breakdown_make(sides[0], sides[1], request.view->keys, 0);
    struct outline outline =
        outline_make(&breakdown->allocated, now ? MOST_CHANGED_FIRST : LARGEST_FIRST,
                     request.most_lines, request.by_change ? 1 : 0);
    for (size_t i = 0; i < outline.count; i++) {
        const struct outline_line *line = &outline.lines[i];
        *APPEND(tree->lines, tree->count) =
            (struct live_line){new_text("%s", line->label), line->depth, !line->branch,
                               line->sides[now], line->sides[!now].bytes};
    }
    tree->allocated = total_of(&breakdown->allocated, now);
    tree->beside = total_of(&breakdown->beside, now);
    outline_free(&outline);
    breakdown_free(&breakdown);
}
