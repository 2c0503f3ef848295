/* A set is a treap of the places where its depth, the number of intervals, changes. Each node sums
 * up its subtree, so the root knows how much lies at depth 0. */
#include "base/program/intervals.h"

#include "base/containers/hash.h"
#include "base/program/memory.h"

/* Node 0 stands for none. */
struct boundary {
    uint64_t at;
    int32_t step; /* In depth. Never 0. */
    uint32_t children[2];

    /* Of the subtree, with depths counted from just before it. */
    int32_t total_step;
    int32_t least_depth;   /* Between its first and last boundary... */
    uint64_t least_length; /* ...and how much lies at that depth. */
    uint64_t first, last;
};

static void note_stretch(struct boundary *node, int32_t depth, uint64_t length)
{
    if (length && (!node->least_length || depth < node->least_depth)) {
        node->least_depth = depth;
        node->least_length = length;
    } else if (depth == node->least_depth) {
        node->least_length += length;
    }
}

static uint32_t sum_up(struct boundary *nodes, uint32_t index)
{
    struct boundary *node = &nodes[index];
    const struct boundary *left = &nodes[node->children[0]], *right = &nodes[node->children[1]];
    const int32_t depth = left->total_step + node->step;
    node->first = node->children[0] ? left->first : node->at;
    node->last = node->children[1] ? right->last : node->at;
    node->total_step = depth + right->total_step;
    node->least_length = 0;
    note_stretch(node, left->least_depth, left->least_length);
    note_stretch(node, left->total_step, node->children[0] ? node->at - left->last : 0);
    note_stretch(node, depth, node->children[1] ? right->first - node->at : 0);
    note_stretch(node, depth + right->least_depth, right->least_length);
    return index;
}

static int goes_above(uint32_t a, uint32_t b)
{
    return hash_word(hash_word(a)) > hash_word(hash_word(b));
}

static uint32_t join(struct boundary *nodes, uint32_t left, uint32_t right)
{
    if (!left || !right)
        return left | right;
    if (goes_above(left, right)) {
        nodes[left].children[1] = join(nodes, nodes[left].children[1], right);
        return sum_up(nodes, left);
    }
    nodes[right].children[0] = join(nodes, left, nodes[right].children[0]);
    return sum_up(nodes, right);
}

/* Returns the subtree's new root. The pool has an unused node. */
static uint32_t add_step(struct interval_pool *pool, uint32_t index, uint64_t at, int32_t step)
{
    struct boundary *nodes = pool->nodes, *node = &nodes[index];
    if (!index) {
        index = pool->unused;
        pool->unused = nodes[index].children[0];
        nodes[index] = (struct boundary){at, step};
    } else if (at != node->at) {
        const int side = at > node->at;
        const uint32_t child = node->children[side] =
            add_step(pool, node->children[side], at, step);
        if (child && goes_above(child, index)) {
            node->children[side] = nodes[child].children[!side];
            nodes[child].children[!side] = sum_up(nodes, index);
            index = child;
        }
    } else if (!(node->step += step)) {
        const uint32_t rest = join(nodes, node->children[0], node->children[1]);
        node->children[0] = pool->unused;
        pool->unused = index;
        return rest;
    }
    return sum_up(nodes, index);
}

static void add_boundary(struct interval_pool *pool, struct intervals *set, uint64_t at,
                         int32_t step)
{
    while (!pool->unused) {
        pool->nodes = grow_array(pool->nodes, pool->count, sizeof *pool->nodes);
        pool->unused = pool->count++;
    }
    set->root = add_step(pool, set->root, at, step);
}

static void change_tree(struct interval_pool *pool, struct intervals *set, uint64_t start,
                        uint64_t end, int32_t step)
{
    if (start == end)
        return;
    add_boundary(pool, set, start, step);
    add_boundary(pool, set, end, -step);
}

void intervals_add(struct interval_pool *pool, struct intervals *set, uint64_t start, uint64_t end)
{
    if (!set->root && set->start == set->end) {
        *set = (struct intervals){start, end};
        return;
    }
    change_tree(pool, set, set->start, set->end, 1);
    change_tree(pool, set, start, end, 1);
    set->start = set->end = 0;
}

void intervals_remove(struct interval_pool *pool, struct intervals *set, uint64_t start,
                      uint64_t end)
{
    if (start == set->start && end == set->end)
        set->start = set->end = 0;
    else
        change_tree(pool, set, start, end, -1);
}

uint64_t intervals_covered(const struct interval_pool *pool, const struct intervals *set)
{
    if (!set->root)
        return set->end - set->start;
    const struct boundary *root = &pool->nodes[set->root];
    return root->last - root->first - (root->least_depth ? 0 : root->least_length);
}

void interval_pool_free(struct interval_pool *pool)
{
    free(pool->nodes);
    *pool = (struct interval_pool){0};
}
