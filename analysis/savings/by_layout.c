#include "analysis/savings/by_layout.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/groups.h"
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
static uint64_t compression_gain(const struct item *item)
{
    const struct trace_create_image *image = &item->as.create_image;
    const uint64_t transfers = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (item_kind(item) != TRACE_KIND_IMAGE || !item->memory || item->bytes < LARGE_TEXTURE ||
        (image->usage & ~transfers) != VK_IMAGE_USAGE_SAMPLED_BIT ||
        image->tiling != VK_IMAGE_TILING_OPTIMAL || image->depth > 1 ||
        (item->use.state > USE_UNKNOWN && !(item->use.how & TRACE_USE_SAMPLED)))
        return 0;
    for (size_t i = 0; i < LENGTH(compressible); i++) {
        if (image->format == (uint32_t)compressible[i].format)
            return item->bytes - item->bytes / compressible[i].ratio;
    }
    return 0;
}

/* PATTERN_COUNT if it has none. */
static enum pattern pattern_of(const struct item *item)
{
    if (item_is_live_resource(item, NULL) && compression_gain(item))
        return PATTERN_UNCOMPRESSED;
    if (!item_is_live_allocation(item, NULL) || item->layout->occupancy.opaque ||
        item_has(item, TRACE_FLAG_IMPORTED | TRACE_FLAG_EXTERNAL | TRACE_FLAG_EXPORTED))
        return PATTERN_COUNT;
    if (!item->layout->count)
        return PATTERN_EMPTY;
    if (item->bytes < TINY_BYTES)
        return PATTERN_TINY;
    return item->layout->occupancy.used <= item->bytes / 4 ? PATTERN_PINNED : PATTERN_COUNT;
}

/* The objects of one state that have a pattern, by origin. */
struct survey {
    struct grouper groupers[PATTERN_COUNT];
    struct map spare; /* From a group to its slack, or to what compression would save. */
};

static void survey_take(struct survey *survey, const struct state *state)
{
    if (!state)
        return;
    state_foreach (item, state) {
        const enum pattern pattern = pattern_of(item);
        if (pattern == PATTERN_COUNT)
            continue;
        const struct group *group = grouper_add(
            &survey->groupers[pattern], group_key(item, GROUP_BY_ORIGIN), item, item->bytes);
        *(uint64_t *)map_entry(&survey->spare, (uintptr_t)group, sizeof(uint64_t)) +=
            item->layout ? occupancy_slack(&item->layout->occupancy) : compression_gain(item);
    }
}

static void survey_free(struct survey *survey)
{
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        grouper_clear(&survey->groupers[pattern]);
    map_clear(&survey->spare, free);
}

/* Its `bytes` are yet to be set. The group may be empty. */
static struct saving saving_of(const struct survey *survey, enum pattern pattern,
                               const struct group *group)
{
    const uint64_t *spare = map_get(&survey->spare, (uintptr_t)group);
    if (!spare)
        return (struct saving){0};

    struct saving saving = {pattern, 0, *spare, group_tally(group), group->largest};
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

void savings_by_layout(struct savings *savings, const struct state *peak, const struct state *held,
                       uint64_t most_used)
{
    const uint64_t allocated = peak->occupancy.size;
    const uint64_t slack = allocated > most_used ? allocated - most_used : 0;
    struct survey surveys[2] = {0};
    survey_take(&surveys[0], peak);
    survey_take(&surveys[1], held);

    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        for (size_t side = 0; side < 2; side++) {
            const struct grouper *own = &surveys[side].groupers[pattern];
            for (size_t i = 0; i < own->count; i++) {
                const struct group *same =
                    grouper_match(&surveys[!side].groupers[pattern], own->at[i]);
                const struct saving other = saving_of(&surveys[!side], pattern, same);
                struct saving saving = saving_of(&surveys[side], pattern, own->at[i]);
                /* An origin is listed once: for the state in which it frees more. */
                if (other.example && other.frees + side > saving.frees)
                    continue;
                saving.bytes = side ? other.frees : saving.frees;
                if (pattern != PATTERN_UNCOMPRESSED && saving.bytes > slack)
                    saving.bytes = slack;
                if (pattern == PATTERN_TINY ? saving.tally.count >= MANY_TINY
                                            : saving_is_worthwhile(saving.frees, allocated))
                    *APPEND(savings->at, savings->count) = saving;
            }
        }
    }
    survey_free(&surveys[0]);
    survey_free(&surveys[1]);
}
