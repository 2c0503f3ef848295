#include "cli/analysis/changes.h"

#include <stdlib.h>

#include "cli/analysis/groups.h"
#include "cli/analysis/ranking.h"
#include "cli/util/maps.h"
#include "trace/util/hash.h"

enum side {
    OLD,
    NEW,
    SIDES,
};

/* What each side has with one name, or at one site. */
struct census {
    uint64_t named[SIDES]; /* At a site: only those whose name the other side lacks. */
    uint64_t unnamed[SIDES];
};

struct matcher {
    const struct state *states[SIDES];
    bool use_sites;
    struct trace_map names, sites; /* Of struct census. */
    struct trace_map changes;
};

const char *match_name(enum match match)
{
#define X(constant, name) name,
    static const char *const names[] = {MATCHES(X)};
#undef X
    return names[match];
}

static uint64_t identity(const struct item *item, enum match match, const char *key)
{
    uint64_t seed = trace_hash_word((uintptr_t)item_kind_name(item)) + match;
    return trace_hash_bytes(seed, key ? key : "", key ? strlen(key) : 0);
}

static struct census *name_census(struct matcher *matcher, const struct item *item)
{
    return map_entry(&matcher->names, identity(item, MATCH_NAME, item->name),
                     sizeof(struct census));
}

/* NULL if the item cannot be matched by site. */
static struct census *site_census(struct matcher *matcher, const struct item *item)
{
    if (!matcher->use_sites || !item->stack->site)
        return NULL;
    return map_entry(&matcher->sites, identity(item, MATCH_SITE, item->stack->site),
                     sizeof(struct census));
}

static void count_name(struct matcher *matcher, enum side side, const struct item *item)
{
    if (item->name)
        name_census(matcher, item)->named[side]++;
}

static void count_site(struct matcher *matcher, enum side side, const struct item *item)
{
    struct census *site = site_census(matcher, item);
    if (site && !item->name)
        site->unnamed[side]++;
    else if (site && !name_census(matcher, item)->named[!side])
        site->named[side]++;
}

/* A name that one side lacks is a renaming if that side has objects to spare at the same site.
 * Otherwise it is something added or removed, and its name says the most about it. */
static enum match choose_match(struct matcher *matcher, enum side side, const struct item *item)
{
    if (item->name && name_census(matcher, item)->named[!side])
        return MATCH_NAME;
    const struct census *site = site_census(matcher, item);
    if (site && (!item->name || site->named[!side] || site->unnamed[!side] > site->unnamed[side]))
        return MATCH_SITE;
    return item->name ? MATCH_NAME : MATCH_KIND;
}

static void record(struct change *change, enum side side, const struct item *item)
{
    const struct item **largest = side == OLD ? &change->old_item : &change->new_item;
    tally_add(side == OLD ? &change->old : &change->new, item->bytes);
    if (!*largest || item_goes_before(item, *largest))
        *largest = item;
}

static void record_match(struct matcher *matcher, enum side side, const struct item *item)
{
    enum match match = choose_match(matcher, side, item);
    const char *key = match == MATCH_NAME             ? item->name
                      : match == MATCH_SITE           ? item->stack->site
                      : item->role == ROLE_ALLOCATION ? trace_heap_name(item->heap)
                                                      : item_format(item);
    struct change *change =
        map_entry(&matcher->changes, identity(item, match, key), sizeof *change);
    change->match = match;
    change->key = key;
    record(change, side, item);
}

static void visit(struct matcher *matcher,
                  void (*visitor)(struct matcher *, enum side, const struct item *))
{
    for (enum side side = OLD; side < SIDES; side++) {
        const struct state *state = matcher->states[side];
        for (size_t i = 0; i < state->count; i++) {
            if (item_is_live(&state->items[i], NULL))
                visitor(matcher, side, &state->items[i]);
        }
    }
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    if (change_bytes(a) != change_bytes(b))
        return GREATER_FIRST(change_bytes(a), change_bytes(b));
    if (!a->new_item != !b->new_item)
        return a->new_item ? -1 : 1;
    return GREATER_FIRST(change_item(b)->id, change_item(a)->id);
}

static struct changes finish(struct matcher *matcher)
{
    struct changes changes = {new_array(matcher->changes.count + 1, sizeof *changes.at)};
    for (size_t i = 0; i < matcher->changes.capacity; i++) {
        const struct change *change = matcher->changes.slots[i].value;
        if (!change)
            continue;
        if (!change_bytes(change) && change->old.count == change->new.count) {
            changes.unchanged.count += change->new.count;
            changes.unchanged.bytes += change->new.bytes;
        } else {
            changes.at[changes.count++] = *change;
        }
    }
    qsort(changes.at, changes.count, sizeof *changes.at, compare_changes);
    trace_map_clear(&matcher->names, free);
    trace_map_clear(&matcher->sites, free);
    trace_map_clear(&matcher->changes, free);
    return changes;
}

struct changes changes_find(const struct state *old, const struct state *new, bool use_sites)
{
    struct matcher matcher = {{old, new}, use_sites};
    visit(&matcher, count_name);
    visit(&matcher, count_site);
    visit(&matcher, record_match);
    return finish(&matcher);
}

struct origin {
    struct trace_tally tally;
    struct item largest;
    char *name; /* The largest's. */
};

void origins_add(struct origins *origins, struct item item)
{
    struct origin *origin =
        map_entry(&origins->map, group_identity(&item, GROUP_BY_ORIGIN), sizeof *origin);
    if (!origin->tally.count || item_goes_before(&item, &origin->largest)) {
        free(origin->name);
        item.name = origin->name = item.name ? must(strdup(item.name)) : NULL;
        origin->largest = item;
    }
    tally_add(&origin->tally, item.bytes);
}

void origins_take(struct origins *origins, const struct trace_ledger *ledger,
                  struct symbols *symbols)
{
    const struct trace_object *object;
    for (size_t cursor = 0; (object = trace_ledger_next(ledger, &cursor));) {
        struct item item = item_of(object, ledger, symbols);
        if (item_is_live(&item, NULL))
            origins_add(origins, item);
    }
}

static void free_origin(void *origin)
{
    free(((struct origin *)origin)->name);
    free(origin);
}

void origins_free(struct origins *origins)
{
    trace_map_clear(&origins->map, free_origin);
}

struct changes changes_find_gains(const struct origins *old, const struct origins *new)
{
    static const struct origin nothing;
    struct changes changes = {new_array(new->map.count, sizeof *changes.at)};
    for (size_t i = 0; i < new->map.capacity; i++) {
        const struct origin *after = new->map.slots[i].value;
        const struct origin *found = after ? trace_map_get(&old->map, new->map.slots[i].key) : NULL;
        const struct origin *before = found ? found : &nothing;
        if (after && after->tally.bytes > before->tally.bytes)
            changes.at[changes.count++] = (struct change){
                MATCH_ORIGIN,   NULL, before->tally, after->tally, found ? &found->largest : NULL,
                &after->largest};
    }
    qsort(changes.at, changes.count, sizeof *changes.at, compare_changes);
    return changes;
}
