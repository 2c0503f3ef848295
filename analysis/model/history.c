/* What a history holds. history_follow.c fills it, and condense.c keeps it within its room. */
#include "analysis/model/history.h"

#include "analysis/model/keys.h"
#include "base/program/maps.h"

/* Kept with each name, and with each name's mask. */
struct name_entry {
    const char *similar; /* Of a name. */
    const char *first;   /* Of a mask. */
};

const char *history_name(struct history *history, const char *name)
{
    if (!name)
        return NULL;
    const char *kept = intern(&history->names, name, strlen(name), sizeof(struct name_entry));
    struct name_entry *entry = intern_value(kept);
    if (entry->similar)
        return kept;

    char *mask = mask_file_name(name);
    struct name_entry *masked = intern_entry(&history->names, mask, strlen(mask), sizeof *masked);
    free(mask);
    if (!masked->first)
        masked->first = kept;
    entry->similar = masked->first;
    return kept;
}

const char *history_similar_name(const char *name)
{
    return name ? ((const struct name_entry *)intern_value(name))->similar : NULL;
}

/* All that describe.h and the keys of a breakdown read of a row, but for its size. */
struct shape_key {
    uint64_t usage;
    const char *kind, *format;
    uint32_t extent[6];
    uint32_t flags, memory_type;
    uint8_t role, heap, opaque, lazy;
};

static void find_shape_key(struct shape_key *key, const struct lifetime *row)
{
    const struct trace_create_image *image = &row->as.image;
    const struct trace_create_object *object = &row->as.object;
    memset(key, 0, sizeof *key);
    key->usage = lifetime_usage(row);
    key->kind = lifetime_kind_name(row);
    key->format = lifetime_format(row);
    key->memory_type = lifetime_is_memory(row) ? row->as.memory.memory_type : 0;
    key->role = row->role;
    key->heap = row->heap;
    key->opaque = row->opaque;
    key->lazy = row->lazy;
    for (const struct flag_name *flag = shown_flags; flag->name; flag++)
        key->flags |= row->as.created.flags & flag->flag;

    if (lifetime_is_image(row))
        memcpy(key->extent,
               (uint32_t[]){image->width, image->height, image->depth, image->layers, image->mips,
                            image->samples},
               sizeof key->extent);
    else if (lifetime_kind(row) == TRACE_KIND_SWAPCHAIN)
        memcpy(key->extent, (uint32_t[6]){object->width, object->height, object->count},
               sizeof key->extent);
}

uint32_t history_shape(struct history *history, const struct lifetime *row)
{
    struct shape_key key;
    find_shape_key(&key, row);
    struct shape {
        struct lifetime example;
        size_t number; /* 1 + its index. */
    } *shape = intern_entry(&history->shapes_by_key, &key, sizeof key, sizeof *shape);
    if (!shape->number) {
        shape->example = (struct lifetime){.count = 1,
                                           .role = row->role,
                                           .heap = row->heap,
                                           .opaque = row->opaque,
                                           .lazy = row->lazy,
                                           .as = row->as};
        *APPEND(history->shapes, history->shape_count) = &shape->example;
        shape->number = history->shape_count;
    }
    return (uint32_t)shape->number - 1;
}

struct lifetime history_example(const struct history *history, const struct history_life *life,
                                const struct phase *phase)
{
    struct lifetime row = *history->shapes[phase->shape];
    row.id = life->id;
    row.name = phase->name;
    row.bytes = phase->bytes / phase->count;
    row.as.created.stack = life->stack;
    lifetime_find_stack(&row, history->analysis->ledger, history->analysis->symbols);
    return row;
}

bool phases_are_alike(const struct phase *a, const struct phase *b)
{
    return memcmp(&a->count, &b->count, sizeof *a - offsetof(struct phase, count)) == 0;
}

void history_add_phase(struct history *history, struct history_life *life, struct phase phase)
{
    if (phase.from >= phase.to)
        return;
    struct phase *before = life->phase_count ? &life->phases[life->phase_count - 1] : NULL;
    if (before && before->to == phase.from && phases_are_alike(before, &phase)) {
        before->to = phase.to;
        return;
    }
    *APPEND(life->phases, life->phase_count) = phase;
    history->phase_count++;
}

uint32_t history_tick_at(const struct history *history, uint64_t position)
{
    size_t low = 0, high = history->tick_count - 1;
    while (low < high) {
        const size_t middle = high - (high - low) / 2;
        if (history->ticks[middle].place.position <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return (uint32_t)low;
}

uint32_t history_tick_of_step(const struct history *history, const struct step_axis *axis,
                              uint64_t step)
{
    size_t low = history->first_tick, high = history->tick_count - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct history_tick *tick = &history->ticks[middle];
        if (axis_step(axis, (struct step_counts){tick->place.frame, tick->submits}) < step)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}
