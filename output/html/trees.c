/* The branches of breakdowns, which page/tree.js hangs objects on. */
#include "analysis/report/site_labels.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "output/html/writers.h"

#define LARGEST_SITES 5 /* A site's label tells it from so many, and from the two most like it. */

/* As --tree spells them. */
static const char *const trees[] = {"category,name", "heap,category,name", "site", "source",
                                    "format"};

uint64_t origins_add(struct origins *origins, const struct history *history,
                     const struct history_life *life, const struct phase *phase)
{
    struct lifetime row = history_example(history, life, phase);
    const bool has_own_size = life->id && !lifetime_name(&row) && !lifetime_is_memory(&row);
    row.bytes = has_own_size ? row.bytes : 0;
    row.id = life->id ? origins->count + 1 : 0;
    const uint64_t key[] = {(uintptr_t)history_similar_name(lifetime_name(&row)),
                            (uintptr_t)row.stack, row.bytes,
                            (uint64_t)phase->shape << 16 | phase->category << 1 | !life->id};
    size_t *number = intern_entry(&origins->by_key, key, sizeof key, sizeof *number);
    if (!*number) {
        *APPEND(origins->examples, origins->count) =
            (struct breakdown_example){row, phase->category};
        *number = origins->count;
    }

    /* Its share of the run, roughly. */
    origins->examples[*number - 1].weight +=
        (uint64_t)((double)phase->owned * (phase->to - phase->from) / (double)history->tick_count);
    return *number - 1;
}

static uint64_t weight_of(const struct branch *branch)
{
    return branch->sides[0].bytes + branch->sides[1].bytes;
}

static int heavier_first(const void *first, const void *second)
{
    const struct branch *a = *(struct branch *const *)first, *b = *(struct branch *const *)second;
    return weight_of(a) != weight_of(b) ? GREATER_FIRST(weight_of(a), weight_of(b))
                                        : strcmp(a->label, b->label);
}

static int by_label(const void *first, const void *second)
{
    return strcmp((*(struct branch *const *)first)->label,
                  (*(struct branch *const *)second)->label);
}

/* The children of one branch that are sites. */
struct sites {
    const struct branch **at; /* By label. */
    size_t count;
    const char *largest[LARGEST_SITES];
};

static struct sites find_sites(const struct branch *parent)
{
    struct sites sites = {new_array(parent->count + 1, sizeof *sites.at)};
    for (size_t i = 0; i < parent->count; i++) {
        if (parent->children[i]->is_site)
            sites.at[sites.count++] = parent->children[i];
    }
    qsort(sites.at, sites.count, sizeof *sites.at, heavier_first);
    for (size_t i = 0; i < sites.count && i < LARGEST_SITES; i++)
        sites.largest[i] = sites.at[i]->label;
    qsort(sites.at, sites.count, sizeof *sites.at, by_label);
    return sites;
}

/* For the caller to free. */
static char *label_of_site(const struct sites *sites, const struct branch *site)
{
    const struct branch **place =
        bsearch(&site, sites->at, sites->count, sizeof *sites->at, by_label);
    const char *others[LARGEST_SITES + 2];
    size_t count = 0;
    bool is_large = false;
    for (size_t i = 0; i < LARGEST_SITES && sites->largest[i]; i++) {
        if (sites->largest[i] == site->label)
            is_large = true;
        else
            others[count++] = sites->largest[i];
    }
    if (!is_large && place > sites->at)
        others[count++] = place[-1]->label;
    if (!is_large && place + 1 < sites->at + sites->count)
        others[count++] = place[1]->label;
    return site_label_among(site->label, others, count);
}

static const char *type_of(const struct branch *branch)
{
    const size_t length = strlen(branch->label);
    if (branch->is_site || branch->is_description)
        return branch->is_site ? "site" : "description";
    if (branch->is_leaf_of_names)
        return "names";
    return length && path_folder_length(branch->label) == length ? "folder" : NULL;
}

struct branch_writing {
    struct part_of_page *part;
    const struct trace_ledger *ledger;
    struct map *indices;
    bool is_beside;
};

/* The branches of a history have no sums of their own, and their examples stand for many names. */
static void write_children(const struct branch_writing *writing, const struct branch *parent,
                           uint64_t parent_index)
{
    struct part_of_page *part = writing->part;
    const struct sites sites = find_sites(parent);
    for (size_t i = 0; i < parent->count; i++) {
        const struct branch *branch = parent->children[i];
        char *label = branch->is_site                                ? label_of_site(&sites, branch)
                      : branch->is_leaf_of_names && writing->indices ? mask_numbers(branch->label)
                                                                     : NULL;
        const uint64_t index = part_add(
            part, "branches",
            CELLS({"parent", parent_index}, TEXT(part, "label", label ? label : branch->label),
                  TEXT(part, "path", branch->is_site ? branch->label : NULL),
                  TEXT(part, "type", type_of(branch))));
        free(label);

        const struct lifetime *example = branch->example;
        if (writing->indices)
            map_put(writing->indices, (uintptr_t)branch, (void *)(uintptr_t)(index + 1));
        else
            part_add(
                part, "sums",
                CELLS({"oldCount", branch->sides[0].count}, {"oldBytes", branch->sides[0].bytes},
                      {"newCount", branch->sides[1].count}, {"newBytes", branch->sides[1].bytes},
                      {"isBeside", writing->is_beside},
                      {"shape", example ? part_shape(part, example, writing->ledger) : NO_INDEX},
                      {"stack", part_stack(part, example ? example->stack : NULL)}));
        write_children(writing, branch, index);
    }
    free(sites.at);
}

void breakdown_write(struct part_of_page *part, const struct breakdown *breakdown,
                     const struct trace_ledger *ledger)
{
    write_children(&(struct branch_writing){part, ledger}, &breakdown->allocated, NO_INDEX);
    write_children(&(struct branch_writing){part, ledger, .is_beside = true}, &breakdown->beside,
                   NO_INDEX);
}

/* The list of leaves has the branch of each origin, tree after tree. */
void origins_write(struct part_of_page *part, struct origins *origins,
                   const struct trace_ledger *ledger)
{
    const struct branch **leaves = new_array(origins->count + 1, sizeof *leaves);
    for (size_t tree = 0; tree < LENGTH(trees); tree++) {
        struct breakdown_keys keys;
        struct map indices = {0};
        breakdown_keys_parse(&keys, trees[tree]);
        struct breakdown *breakdown =
            breakdown_of_examples(origins->examples, origins->count, keys, leaves);
        write_children(&(struct branch_writing){part, ledger, &indices}, &breakdown->allocated,
                       NO_INDEX);
        part_add(part, "trees", CELLS(TEXT(part, "keys", trees[tree])));
        for (size_t i = 0; i < origins->count; i++) {
            const uint64_t leaf = (uintptr_t)map_get(&indices, (uintptr_t)leaves[i]) - 1;
            part_add(part, "leaves", CELLS({"branch", leaf}));
        }
        map_clear(&indices, NULL);
        breakdown_free(&breakdown);
    }
    free(leaves);
    free(origins->examples);
    intern_clear(&origins->by_key);
}
