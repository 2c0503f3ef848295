/* The patterns that compare resources with each other. */
#include <string.h>

#include "analysis/savings/rules.h"
#include "analysis/symbols/placeholder.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

#define MAX_TARGETS 256 /* The largest so many are compared with each other. */
#define STAGING_BATCH (UINT64_C(16) << 20)

struct candidate {
    const struct stay *stay;
    size_t leader; /* Of a target: the one whose memory it could share; or its own index. */
};

struct candidates {
    struct candidate *at; /* For the caller to free. */
    size_t count;
};

static const struct lifetime *row_of(const void *candidate)
{
    return ((const struct candidate *)candidate)->stay->row;
}

/* The first `limit` of the chosen stays, in order. */
static struct candidates choose(const struct search *search,
                                bool (*is_chosen)(const struct run *, const struct stay *),
                                int (*compare)(const void *, const void *), size_t limit)
{
    struct candidates chosen = {0};
    for (size_t i = 0; i < search->stays->count; i++) {
        if (is_chosen(search->run, &search->stays->at[i]))
            APPEND(chosen.at, chosen.count)->stay = &search->stays->at[i];
    }
    if (chosen.count)
        chosen.count = rank_first(chosen.at, chosen.count, sizeof *chosen.at, limit, compare);
    return chosen;
}

static int compare_binds(const void *first, const void *second)
{
    const struct lifetime *a = row_of(first), *b = row_of(second);
    return a->bound != b->bound ? GREATER_FIRST(b->bound, a->bound) : GREATER_FIRST(b->id, a->id);
}

/* ---- Targets that could share memory -------------------------------------------------------- */

static bool is_target_at_peak(const struct run *run, const struct stay *stay)
{
    const unsigned wanted = TRACE_USE_ATTACHMENT | TRACE_USE_READ;
    return stay_holds_at(stay, run->peak.position) && lifetime_use_state(stay->row) > USE_NOT_YET &&
           (stay->row->use->seen.how & (wanted | TRACE_USE_HOST)) == wanted &&
           need_is_its_own(stay);
}

static int compare_sizes(const void *first, const void *second)
{
    const struct lifetime *a = row_of(first), *b = row_of(second);
    return lifetime_goes_before(b, a) - lifetime_goes_before(a, b);
}

/* Whether one target is never in use together with any that is already in the leader's memory. */
static bool fits(const struct candidate *targets, size_t index, size_t leader)
{
    const struct trace_object_use *own = &row_of(&targets[index])->use->seen;
    for (size_t i = leader; i < index; i++) {
        const struct trace_object_use *other = &row_of(&targets[i])->use->seen;
        if (targets[i].leader == leader && own->first.position <= other->last.position &&
            other->first.position <= own->last.position)
            return false;
    }
    return targets[leader].leader == leader &&
           row_of(&targets[leader])->heap == row_of(&targets[index])->heap;
}

void search_shareable(const struct search *search)
{
    const struct candidates targets = choose(search, is_target_at_peak, compare_sizes, MAX_TARGETS);
    for (size_t i = 0; i < targets.count; i++) {
        struct candidate *target = &targets.at[i];
        while (target->leader < i && !fits(targets.at, i, target->leader))
            target->leader++;
        const struct lifetime *leader = row_of(&targets.at[target->leader]);
        if (target->leader != i)
            search->visit(
                search->data, PATTERN_SHAREABLE, target->stay,
                &(struct spare){CAVEAT_DESIGN, {leader->bound, leader->to}, .partner = leader});
    }
    free(targets.at);
}

/* ---- Copies of one asset -------------------------------------------------------------------- */

/* Targets and uniforms often have one name for each frame in flight, and are no copies. */
static bool is_named_asset(const struct run *run, const struct stay *stay)
{
    const struct lifetime *row = stay->row;
    const bool is_unmapped_buffer =
        lifetime_kind(row) == TRACE_KIND_BUFFER && !lifetime_has(row, TRACE_FLAG_EVER_MAPPED);
    return row->name && row->bytes >= SMALLEST_DUPLICATE &&
           (is_unmapped_buffer || lifetime_is_content(row)) && !name_is_placeholder(row->name);
}

static int compare_assets(const struct lifetime *a, const struct lifetime *b)
{
    if (a->bytes != b->bytes)
        return GREATER_FIRST(a->bytes, b->bytes);
    if (lifetime_kind(a) != lifetime_kind(b))
        return GREATER_FIRST(lifetime_kind(a), lifetime_kind(b));
    if (lifetime_is_image(a) && a->as.image.format != b->as.image.format)
        return GREATER_FIRST(a->as.image.format, b->as.image.format);
    if (lifetime_is_image(a) && a->as.image.width != b->as.image.width)
        return GREATER_FIRST(a->as.image.width, b->as.image.width);
    if (a->device != b->device)
        return GREATER_FIRST(a->device, b->device);
    return strcmp(a->name, b->name);
}

static int compare_copies(const void *first, const void *second)
{
    const int order = compare_assets(row_of(first), row_of(second));
    return order ? order : compare_binds(first, second);
}

/* A copy that soon takes the place of the original is a reload, and counts as brief. */
static void visit_copies(const struct search *search, const struct candidate *alike, size_t count)
{
    const uint64_t end = analysis_totals(search->run->analysis)->now.position;
    const struct lifetime *original = row_of(alike); /* Of the earlier ones, the last to go. */
    for (size_t i = 1; i < count; i++) {
        const struct lifetime *row = row_of(&alike[i]);
        if (original->to > row->bound) {
            const uint64_t life = smaller(row->to, end) - row->bound;
            const struct gap gap = {row->bound, original->to, original->to - row->bound < life / 2};
            search->visit(search->data, PATTERN_DUPLICATES, alike[i].stay,
                          &(struct spare){CAVEAT_DESIGN, gap});
        }
        if (row->to > original->to)
            original = row;
    }
}

/* Buffers that may hold working data count only if they are more than the frames in flight. */
void search_duplicates(const struct search *search)
{
    const struct candidates assets = choose(search, is_named_asset, compare_copies, SIZE_MAX);
    for (size_t first = 0, end = 0; first < assets.count; first = end) {
        const struct lifetime *row = row_of(&assets.at[first]);
        while (end < assets.count && compare_assets(row, row_of(&assets.at[end])) == 0)
            end++;
        if (lifetime_is_content(row) || end - first > MOST_FRAMES_IN_FLIGHT)
            visit_copies(search, &assets.at[first], end - first);
    }
    free(assets.at);
}

/* ---- Staging that piles up ------------------------------------------------------------------ */

/* One that is there at the steady state is a ring, or has been forgotten. */
static bool is_passing_staging(const struct run *run, const struct stay *stay)
{
    const struct lifetime *row = stay->row;
    return is_transfer_buffer(row) && lifetime_usage(row) & VK_BUFFER_USAGE_TRANSFER_SRC_BIT &&
           lifetime_has(stay->allocation, TRACE_FLAG_EVER_MAPPED) && row->end == ROW_DESTROYED &&
           !stay_holds_at(stay, run->steady) &&
           !(row->use && row->use->seen.how & TRACE_USE_WRITTEN);
}

/* With uploads in batches, a buffer would be gone when a batch of others has been made after it.
 * One whose work has finished by then is simply kept too long. */
void search_staging(const struct search *search)
{
    const struct candidates staging = choose(search, is_passing_staging, compare_binds, SIZE_MAX);
    const uint64_t eighth = search->run->peak.value / 8;
    const uint64_t batch = smaller(eighth, STAGING_BATCH);
    uint64_t waiting = 0;
    for (size_t oldest = 0, newest = 0; newest < staging.count; newest++) {
        const uint64_t now = row_of(&staging.at[newest])->bound;
        waiting += row_of(&staging.at[newest])->bytes;
        for (; waiting > batch && oldest < newest; oldest++) {
            const struct lifetime *row = row_of(&staging.at[oldest]);
            const uint64_t finished = row->use ? row->use->seen.finished.place.position : 0;
            waiting -= row->bytes;
            if (!finished || finished > now)
                search->visit(search->data, PATTERN_STAGING, staging.at[oldest].stay,
                              &(struct spare){CAVEAT_DESIGN, {now, row->to}, .number = batch});
        }
    }
    free(staging.at);
}
