#include "analysis/report/outline.h"

#include "analysis/model/keys.h"
#include "analysis/report/site_labels.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "base/text/phrase.h"

/* A branch that has a line, with its children in order of weight. The first `shown` have lines. */
struct opening {
    const struct branch *branch;
    struct child {
        const struct branch *branch;
        uint64_t weight;
        struct opening *opening;
    } * children;
    size_t shown;
};

struct choosing {
    enum outline_order order;
    struct opening **openings;
    size_t count;
};

/* What a branch at the second moment alone has counts for less, as that is only for comparison. A
 * change is as large as its largest part, since gains and losses inside it may cancel out. */
static uint64_t weight_of(const struct branch *branch, enum outline_order order)
{
    const uint64_t first = branch->sides[0].bytes, second = branch->sides[1].bytes;
    if (order == LARGEST_FIRST)
        return first > second / 2 ? first : second / 2;
    uint64_t weight = first > second ? first - second : second - first;
    for (size_t i = 0; i < branch->count; i++) {
        const uint64_t part = weight_of(branch->children[i], order);
        weight = larger(part, weight);
    }
    return weight;
}

static bool is_folder(const struct branch *branch)
{
    const size_t length = strlen(branch->label);
    return branch->count && length && strchr(PATH_SEPARATORS, branch->label[length - 1]);
}

/* A folder that holds only one thing shares its line with that. */
static const struct branch *end_of_chain(const struct branch *branch)
{
    while (branch->count == 1 && is_folder(branch))
        branch = branch->children[0];
    return branch;
}

static int compare_children(const void *first, const void *second)
{
    const struct child *a = first, *b = second;
    return a->weight != b->weight ? GREATER_FIRST(a->weight, b->weight)
                                  : strcmp(a->branch->label, b->branch->label);
}

static struct opening *add_opening(struct choosing *choosing, const struct branch *branch)
{
    struct opening *opening = new_array(1, sizeof *opening);
    *opening = (struct opening){branch, new_array(branch->count + 1, sizeof *opening->children)};
    for (size_t i = 0; i < branch->count; i++)
        opening->children[i] =
            (struct child){branch->children[i], weight_of(branch->children[i], choosing->order)};
    qsort(opening->children, branch->count, sizeof *opening->children, compare_children);
    return *APPEND(choosing->openings, choosing->count) = opening;
}

static void show_next(struct choosing *choosing, struct opening *opening)
{
    struct child *child = &opening->children[opening->shown++];
    child->opening = add_opening(choosing, end_of_chain(child->branch));
}

/* The first child to be shown brings the line for the rest with it, and the last replaces that. */
static size_t cost_of_next(const struct opening *opening)
{
    const size_t hidden = opening->branch->count - opening->shown;
    return (opening->shown == 0) + (hidden > 1);
}

/* The opening whose next child weighs most, of those that have room. NULL if there is none. */
static struct opening *choose_next(const struct choosing *choosing, size_t room, uint64_t least)
{
    struct opening *best = NULL;
    for (size_t i = 0; i < choosing->count; i++) {
        struct opening *opening = choosing->openings[i];
        if (opening->shown == opening->branch->count || cost_of_next(opening) > room)
            continue;
        const uint64_t weight = opening->children[opening->shown].weight;
        if (weight >= least && (!best || weight > best->children[best->shown].weight))
            best = opening;
    }
    return best;
}

/* ---- Lines ---------------------------------------------------------------------------------- */

static char *label_of_chain(const struct branch *branch)
{
    char *label = new_text("%s", branch->label);
    for (const struct branch *end = end_of_chain(branch); branch != end;) {
        branch = branch->children[0];
        char *longer = new_text("%s%s", label, branch->label);
        free(label);
        label = longer;
    }
    return label;
}

/* A site is shortened to what tells it from those that are shown beside it. */
static char *label_of(const struct opening *parent, size_t index)
{
    const struct branch *branch = parent->children[index].branch;
    if (!branch->is_site)
        return label_of_chain(branch);
    const char **others = new_array(parent->shown, sizeof *others);
    size_t count = 0;
    for (size_t i = 0; i < parent->shown; i++) {
        if (i != index && parent->children[i].branch->is_site)
            others[count++] = parent->children[i].branch->label;
    }
    char *label = site_label_among(branch->label, others, count);
    free(others);
    return label;
}

static void add_rest(struct outline *outline, const struct opening *opening, unsigned depth)
{
    struct outline_line line = {depth};
    for (size_t i = opening->shown; i < opening->branch->count; i++) {
        for (size_t side = 0; side < 2; side++) {
            line.sides[side].count += opening->children[i].branch->sides[side].count;
            line.sides[side].bytes += opening->children[i].branch->sides[side].bytes;
        }
    }
    line.label = new_text("%s more", show_count(opening->branch->count - opening->shown).text);
    *APPEND(outline->lines, outline->count) = line;
}

static int compare_sizes(const void *first, const void *second)
{
    const struct child *a = first, *b = second;
    const uint64_t a_bytes = a->branch->sides[0].bytes, b_bytes = b->branch->sides[0].bytes;
    return a_bytes != b_bytes ? GREATER_FIRST(a_bytes, b_bytes) : compare_children(a, b);
}

static bool is_gain(const struct child *child)
{
    return child->branch->sides[1].bytes > child->branch->sides[0].bytes;
}

static int compare_gains(const void *first, const void *second)
{
    return is_gain(first) != is_gain(second) ? GREATER_FIRST(is_gain(first), is_gain(second))
                                             : compare_children(first, second);
}

static void add_lines(struct outline *outline, struct choosing *choosing, struct opening *opening,
                      unsigned depth)
{
    if (opening->shown && opening->shown + 1 == opening->branch->count)
        show_next(choosing, opening); /* It takes no more room than "1 more" would. */
    qsort(opening->children, opening->shown, sizeof *opening->children,
          choosing->order == LARGEST_FIRST ? compare_sizes : compare_gains);
    for (size_t i = 0; i < opening->shown; i++) {
        struct opening *child = opening->children[i].opening;
        const struct branch *branch = child->branch;
        *APPEND(outline->lines, outline->count) =
            (struct outline_line){depth,
                                  label_of(opening, i),
                                  {branch->sides[0], branch->sides[1]},
                                  branch,
                                  child->shown != 0};
        add_lines(outline, choosing, child, depth + 1);
    }
    if (opening->shown && opening->shown < opening->branch->count)
        add_rest(outline, opening, depth);
}

struct outline outline_make(const struct branch *root, enum outline_order order, size_t most,
                            uint64_t least)
{
    struct choosing choosing = {order};
    struct opening *top = add_opening(&choosing, root), *next;

    /* The first level is the summary of the rest, so it comes before any detail. */
    while (top->shown < root->count && cost_of_next(top) <= most &&
           top->children[top->shown].weight >= least && top->shown < CATEGORY_COUNT) {
        most -= cost_of_next(top);
        show_next(&choosing, top);
    }
    while ((next = choose_next(&choosing, most, least))) {
        most -= cost_of_next(next);
        show_next(&choosing, next);
    }

    struct outline outline = {0};
    add_lines(&outline, &choosing, top, 0);
    for (size_t i = 0; i < choosing.count; i++) {
        free(choosing.openings[i]->children);
        free(choosing.openings[i]);
    }
    free(choosing.openings);
    return outline;
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; i < outline->count; i++)
        free(outline->lines[i].label);
    free(outline->lines);
    *outline = (struct outline){0};
}
