#include "analysis/model/occasions.h"

#include <string.h>
#include <vulkan/vulkan_core.h>

#include "analysis/model/category.h"
#include "analysis/model/keys.h"
#include "base/program/maps.h"
#include "base/text/phrase.h"

#define DRAWN_TO                                                                         \
    (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | \
     VK_IMAGE_USAGE_STORAGE_BIT)

/* An OpenGL driver lets every texture be drawn to, those with mips included. */
static bool is_render_target(struct resizes *resizes, const struct trace_object *image)
{
    const int vagueness = category_vagueness(&(struct lifetime){.as = image->as});
    resizes->vagueness += vagueness;
    resizes->has_vague_mips |= vagueness > 0 && image->as.image.mips > 1;
    if (vagueness > 0 && resizes->vagueness > 0 && resizes->has_vague_mips)
        return false;
    return image->as.image.usage & DRAWN_TO;
}

void resizes_follow(struct resizes *resizes, const struct trace_object *object)
{
    const uint32_t kind = object->as.created.kind;
    if (kind != TRACE_KIND_SWAPCHAIN &&
        (kind != TRACE_KIND_IMAGE || !is_render_target(resizes, object)))
        return;
    const struct step_counts tick = {object->frame, object->submit};
    if (resizes->count && memcmp(&resizes->at[resizes->count - 1], &tick, sizeof tick) == 0)
        return;
    if (resizes->count == MOST_RESIZES) {
        resizes->count /= 2;
        memcpy(resizes->at, resizes->at + resizes->count, resizes->count * sizeof tick);
    }
    *APPEND(resizes->at, resizes->count) = tick;
}

struct places places_find(const struct trace_ledger *ledger)
{
    struct places places = {0};
    struct interner numbers = {0}; /* By mask, the index of a place plus 1. */
    for (size_t i = 0; i < ledger->snapshot_count; i++) {
        const struct trace_named_moment *snapshot = ledger->snapshots[i];
        if (snapshot->trigger == TRACE_TRIGGER_EXIT ||
            snapshot->trigger == TRACE_TRIGGER_FAILED_ALLOCATION)
            continue;
        char *mask = mask_numbers(snapshot->name);
        size_t *number = intern_entry(&numbers, mask, strlen(mask), sizeof *number);
        if (*number) {
            free(mask);
        } else {
            APPEND(places.at, places.count)->mask = mask;
            *number = places.count;
        }
        struct place *place = &places.at[*number - 1];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a number comes from an append.
        *APPEND(place->visits, place->count) = snapshot;
    }
    intern_clear(&numbers);
    return places;
}

void places_free(struct places *places)
{
    for (size_t i = 0; i < places->count; i++) {
        free(places->at[i].mask);
        free(places->at[i].visits);
    }
    free(places->at);
    *places = (struct places){0};
}

bool place_is_named(const struct place *place)
{
    const struct phrase made_up = phrase("%s #", trace_trigger_name(place->visits[0]->trigger));
    return strcmp(place->mask, made_up.text) != 0;
}

/* Staging buffers are no content: they go when loading ends. */
static bool is_content(const struct lifetime *row)
{
    const uint64_t transfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    return row->role == ROLE_RESOURCE && lifetime_usage(row) & ~transfers;
}

uint64_t find_last_load(const struct lives *lives, const struct life_sums *ended)
{
    enum {
        PARTS = 32
    };
    const struct step_axis *axis = &lives->axis;
    uint64_t unloaded[PARTS] = {0}, when[PARTS] = {0}, loaded[PARTS] = {0}, left = 0;
    for (const struct life *life = lives->at; life < lives->at + lives->count; life++) {
        if (is_content(life->row) && life->died >= closing_step(axis)) {
            loaded[part_of_run(life->born, axis->steps, PARTS)] += life->row->bytes;
            left += life->row->bytes;
        }
    }
    life_sums_foreach (sum, ended) {
        for (size_t i = 0; is_content(&sum->example) && i < sum->batch_count; i++) {
            const struct life_batch *batch = &sum->batches[i];
            const uint64_t died = axis_step(axis, batch->last_death);
            const unsigned part = part_of_run(died, axis->steps, PARTS);
            if (died >= closing_step(axis) ||
                died - axis_step(axis, batch->last) < axis->steps / PARTS)
                continue;
            if (!unloaded[part] || died < when[part])
                when[part] = died;
            unloaded[part] += batch->tally.bytes;
        }
    }

    /* Beside a level, what streaming frees is little. */
    uint64_t least = left / 4 + 1, since = 0;
    for (size_t part = 0; part < PARTS; part++)
        least = unloaded[part] / 8 > least ? unloaded[part] / 8 : least;
    for (size_t part = PARTS - 1; part >= PARTS / 2; part--) {
        since += loaded[part];
        if (unloaded[part] >= least)
            return since <= unloaded[part] / 2 ? when[part] : axis->steps;
    }
    return axis->steps;
}
