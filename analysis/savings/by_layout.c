#include "analysis/savings/by_layout.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/tree.h"
#include "base/containers/array.h"
#include "base/program/maps.h"
#include "base/program/memory.h"

#define TINY_BYTES (256 << 10)
#define MANY_TINY 100 /* From one origin. */
#define LARGE_TEXTURE (1 << 20)

/* How many times smaller each is as BC4, BC5, BC7 or BC6H. */
static const struct {
    VkFormat format;
    unsigned ratio;
} compressible[] = {
    {VK_FORMAT_R8_UNORM, 2},
    {VK_FORMAT_R8G8_UNORM, 2},
    {VK_FORMAT_R8G8B8A8_UNORM, 4},
    {VK_FORMAT_R8G8B8A8_SRGB, 4},
    {VK_FORMAT_B8G8R8A8_UNORM, 4},
    {VK_FORMAT_B8G8R8A8_SRGB, 4},
    {VK_FORMAT_A8B8G8R8_UNORM_PACK32, 4},
    {VK_FORMAT_A8B8G8R8_SRGB_PACK32, 4},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
};

/* The bytes that compression would save; 0 if it is not a large texture that is only sampled. */
static uint64_t compression_gain(const struct lifetime *row)
{
    const struct trace_create_image *image = &row->as.image;
    const uint64_t transfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (lifetime_kind(row) != TRACE_KIND_IMAGE || !row->memory || row->bytes < LARGE_TEXTURE ||
        (image->usage & ~transfers) != VK_IMAGE_USAGE_SAMPLED_BIT ||
        image->tiling != VK_IMAGE_TILING_OPTIMAL || image->depth > 1 ||
        (lifetime_use_state(row) > USE_UNKNOWN && !(row->use->seen.how & TRACE_USE_SAMPLED)))
        return 0;
    for (size_t i = 0; i < LENGTH(compressible); i++) {
        if (image->format == (uint32_t)compressible[i].format)
            return row->bytes - row->bytes / compressible[i].ratio;
    }
    return 0;
}

/* PATTERN_COUNT if the memory has none. */
static enum pattern pattern_of(const struct layout *layout)
{
    const struct lifetime *memory = layout->memory;
    if (memory->role != ROLE_ALLOCATION || layout->occupancy.opaque ||
        lifetime_has(memory, TRACE_FLAG_IMPORTED | TRACE_FLAG_EXTERNAL | TRACE_FLAG_EXPORTED))
        return PATTERN_COUNT;
    if (!layout->count)
        return PATTERN_EMPTY;
    if (memory->bytes < TINY_BYTES)
        return PATTERN_TINY;
    return layout->occupancy.used <= memory->bytes / 4 ? PATTERN_PINNED : PATTERN_COUNT;
}

/* The objects of one state that have a pattern, by origin. */
struct survey {
    const struct state *state;
    struct tree origins[PATTERN_COUNT];
    struct map spare; /* From a group to its slack, or to what compression would save. */
};

static void survey_add(struct survey *survey, enum pattern pattern, const struct lifetime *row,
                       uint64_t spare)
{
    const struct group *group = tree_add(&survey->origins[pattern], row, row->bytes);
    *(uint64_t *)map_entry(&survey->spare, (uintptr_t)group, sizeof spare) += spare;
}

static void survey_take(struct survey *survey, const struct state *state)
{
    *survey = (struct survey){state};
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        survey->origins[pattern].keys[0] = key_by_origin;
    if (!state)
        return;

    state_foreach_layout (layout, state) {
        if (pattern_of(layout) != PATTERN_COUNT)
            survey_add(survey, pattern_of(layout), layout->memory,
                       occupancy_slack(&layout->occupancy));
    }
    if (!state->kinds[TRACE_KIND_IMAGE].count)
        return;
    state_foreach (row, state) {
        if (compression_gain(row))
            survey_add(survey, PATTERN_UNCOMPRESSED, row, compression_gain(row));
    }
}

static void survey_free(struct survey *survey)
{
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        tree_clear(&survey->origins[pattern]);
    map_clear(&survey->spare, free);
}

/* Its `bytes` are yet to be set. An empty group gives a zeroed saving. */
static struct saving saving_of(const struct survey *survey, enum pattern pattern,
                               const struct group *group)
{
    const uint64_t *spare = map_get(&survey->spare, (uintptr_t)group);
    if (!spare)
        return (struct saving){0};

    struct saving saving = {pattern, 0, *spare, group_tally(group), group->largest, survey->state};
    if (pattern == PATTERN_PINNED) {
        saving.frees -= saving.frees % group->largest->bytes; /* Only whole blocks can go. */
        saving.evidence =
            phrase("kept by only %s of resources", show_bytes(saving.tally.bytes - *spare).text);
    } else if (pattern == PATTERN_UNCOMPRESSED) {
        saving.evidence = phrase("only sampled, and about %s if compressed",
                                 show_bytes(saving.tally.bytes - *spare).text);
    } else if (pattern == PATTERN_TINY) {
        saving.evidence = phrase("of only %s in all", show_bytes(saving.tally.bytes).text);
    } else {
        saving.evidence = phrase("with nothing bound");
    }
    return saving;
}

/* The same for the origin that a group of another survey has. */
static struct saving saving_of_match(const struct survey *survey, enum pattern pattern,
                                     const struct group *group)
{
    const struct tree *origins = &survey->origins[pattern];
    return saving_of(survey, pattern, tree_match(origins, &origins->root, group));
}

/* An origin is listed once: for the state in which it frees more, and for the peak if both are
 * equal. Either may be zeroed. `slack` is the most by which the peak can fall for want of slack. */
static void add_origin(struct savings *savings, const struct saving *at_peak,
                       const struct saving *held, uint64_t allocated, uint64_t slack)
{
    struct saving saving = !at_peak->example || held->frees > at_peak->frees ? *held : *at_peak;
    saving.bytes = at_peak->frees;
    if (saving.pattern != PATTERN_UNCOMPRESSED && saving.bytes > slack)
        saving.bytes = slack;
    if (saving.pattern == PATTERN_TINY ? saving.tally.count >= MANY_TINY
                                       : saving_is_worthwhile(saving.frees, allocated))
        *APPEND(savings->at, savings->count) = saving;
}

void savings_by_layout(struct savings *savings, const struct state *peak, const struct state *held,
                       uint64_t most_used)
{
    const uint64_t allocated = peak->occupancy.size;
    const uint64_t slack = allocated > most_used ? allocated - most_used : 0;
    struct survey of_peak, of_held;
    survey_take(&of_peak, peak);
    survey_take(&of_held, held);

    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        const struct group *origins = &of_peak.origins[pattern].root;
        for (size_t i = 0; i < origins->count; i++) {
            const struct saving at_peak = saving_of(&of_peak, pattern, origins->children[i]);
            const struct saving later = saving_of_match(&of_held, pattern, origins->children[i]);
            add_origin(savings, &at_peak, &later, allocated, slack);
        }
        origins = &of_held.origins[pattern].root;
        for (size_t i = 0; i < origins->count; i++) {
            const struct saving at_peak = saving_of_match(&of_peak, pattern, origins->children[i]);
            const struct saving later = saving_of(&of_held, pattern, origins->children[i]);
            if (!at_peak.example)
                add_origin(savings, &at_peak, &later, allocated, slack);
        }
    }
    survey_free(&of_peak);
    survey_free(&of_held);
}
