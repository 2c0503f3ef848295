#include "cli/html/data.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "cli/html/template.h"
#include "cli/util/maps.h"
#include "cli/views/fit.h"
#include "trace/util/hash.h"

/* For all parts together. The rest of 10 MB is for the template, and for rows that go past. */
#define PAGE_ROOM 8500000

struct list {
    const char *name;
    FILE *stream;
    char *json;
    size_t size, count;
};

struct known_text {
    uint64_t index; /* 0 until it is written. */
    char text[];
};

struct data {
    struct list **lists;
    size_t list_count;
    size_t room, spent;
    struct trace_map texts, shapes;  /* By hash. */
    struct trace_map stacks, frames; /* To 1 + their index. */
};

static struct list *find_list(struct data *data, const char *name)
{
    for (size_t i = 0; i < data->list_count; i++) {
        if (strcmp(data->lists[i]->name, name) == 0)
            return data->lists[i];
    }
    struct list *list = *APPEND(data->lists, data->list_count) = new_array(1, sizeof *list);
    list->name = name;
    list->stream = must(open_memstream(&list->json, &list->size));
    return list;
}

/* Returns the row's index. */
static uint64_t add_row(struct data *data, const char *name, const uint64_t *numbers, size_t count)
{
    struct list *list = find_list(data, name);
    data->spent += fprintf(list->stream, list->count ? ",\n[" : "[") + 1;
    for (size_t i = 0; i < count; i++)
        data->spent += fprintf(list->stream, i ? ",%" PRIu64 : "%" PRIu64, numbers[i]);
    fputc(']', list->stream);
    return list->count++;
}

/* Without '<', no text can end the script element that holds it. */
static uint64_t add_text(struct data *data, const char *text)
{
    struct list *list = find_list(data, "texts");
    char *printable = printable_copy(text);
    data->spent += fprintf(list->stream, list->count ? ",\n\"" : "\"") + 1;
    for (const char *at = printable; *at; at++) {
        if (strchr("<\"\\", *at)) {
            data->spent += fprintf(list->stream, "\\u%04x", *at);
        } else {
            fputc(*at, list->stream);
            data->spent++;
        }
    }
    fputc('"', list->stream);
    free(printable);
    return list->count++;
}

static uint64_t hash_text(uint64_t seed, const char *text)
{
    return trace_hash_bytes(seed, text, text ? strlen(text) : 0);
}

static struct known_text *keep_text(struct data *data, const char *text)
{
    const size_t size = strlen(text) + 1;
    struct known_text *known = map_entry(&data->texts, hash_text(0, text), sizeof *known + size);
    if (!known->text[0])
        memcpy(known->text, text, size);
    return known;
}

uint64_t data_text(struct data *data, const char *text)
{
    if (!text || !*text)
        return 0;
    struct known_text *known = keep_text(data, text);
    if (!known->index)
        known->index = add_text(data, text);
    return known->index;
}

static uint64_t add_frame(struct data *data, const struct symbol_frame *frame)
{
    const uint64_t row[] = {data_text(data, frame->label), data_text(data, frame->file),
                            frame->line, data_text(data, frame->module), frame->inlined};
    uint64_t *known = map_entry(&data->frames, trace_hash_bytes(0, row, sizeof row), sizeof *known);
    if (!*known)
        *known = 1 + add_row(data, "frames", row, LENGTH(row));
    return *known - 1;
}

uint64_t data_stack(struct data *data, const struct symbol_stack *stack)
{
    uint64_t *known = map_entry(&data->stacks, (uintptr_t)stack, sizeof *known);
    if (!*known) {
        uint64_t *row = new_array(2 + stack->count, sizeof *row);
        row[0] = data_text(data, stack->site);
        row[1] = stack->site_frame;
        for (size_t i = 0; i < stack->count; i++)
            row[2 + i] = add_frame(data, &stack->frames[i]);
        *known = 1 + add_row(data, "stacks", row, 2 + stack->count);
        free(row);
    }
    return *known - 1;
}

uint64_t data_shape(struct data *data, struct shape *shape)
{
    if (!shape->index) {
        const uint64_t row[] = {data_text(data, shape->kind),
                                data_text(data, shape->format),
                                data_text(data, shape->description.text),
                                shape->role,
                                shape->family,
                                shape->heap,
                                shape->is_memory};
        shape->index = 1 + add_row(data, "shapes", row, LENGTH(row));
    }
    return shape->index - 1;
}

static enum family family_of(const struct item *item)
{
    const uint64_t attachment =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (item_is_image(item))
        return item->as.create_image.usage & attachment ? FAMILY_TARGET : FAMILY_IMAGE;
    return item_kind(item) == TRACE_KIND_BUFFER ? FAMILY_BUFFER : FAMILY_OTHER;
}

static struct shape *keep_shape(struct data *data, const struct item *item)
{
    const struct shape shape = {
        .kind = item_kind_name(item),
        .format = item_format(item),
        .description = item_describe(item),
        .role = item->role,
        .family = family_of(item),
        .heap = item->heap,
        .is_memory = trace_kind_is_memory(item_kind(item)),
    };
    const uint64_t seed = shape.role << 16 | shape.family << 8 | shape.heap;
    struct shape *known =
        map_entry(&data->shapes, hash_text(hash_text(seed, shape.kind), shape.description.text),
                  sizeof shape);
    if (!known->kind)
        *known = shape;
    return known;
}

struct sketch data_sketch(struct data *data, const struct item *item,
                          const struct trace_ledger *ledger)
{
    char thread[96] = "";
    const char *thread_name = trace_ledger_thread_name(ledger, item->thread);
    if (thread_name)
        snprintf(thread, sizeof thread, "%s (%u)", thread_name, item->thread);
    else if (item->thread)
        snprintf(thread, sizeof thread, "%u", item->thread);
    return (struct sketch){
        .id = item->id,
        .bytes = item->bytes,
        .time = item->time,
        .frame = item->frame,
        .handle = item->as.created.handle,
        .shape = keep_shape(data, item),
        .name = item->name ? keep_text(data, item->name)->text : NULL,
        .thread = keep_text(data, thread)->text,
        .stack = item->stack,
    };
}

void data_add(struct data *data, const char *list, const struct sketch *sketch,
              const uint64_t *numbers, size_t count)
{
    if (!sketch) {
        add_row(data, list, numbers, count);
        return;
    }
    char handle[20]; /* As text, since a script's numbers have 53 bits. */
    snprintf(handle, sizeof handle, "%" PRIx64, sketch->handle);
    const uint64_t fields[] = {sketch->id,
                               sketch->bytes,
                               data_shape(data, sketch->shape),
                               data_text(data, sketch->name),
                               data_stack(data, sketch->stack),
                               sketch->time,
                               sketch->frame,
                               data_text(data, sketch->thread),
                               data_text(data, handle)};
    uint64_t *row = new_array(LENGTH(fields) + count, sizeof *row);
    memcpy(row, fields, sizeof fields);
    memcpy(row + LENGTH(fields), numbers, count * sizeof *row);
    add_row(data, list, row, LENGTH(fields) + count);
    free(row);
}

size_t data_room(const struct data *data)
{
    return data->room > data->spent ? data->room - data->spent : 0;
}

static void close_memory_stream(FILE *stream)
{
    const bool failed = ferror(stream);
    must(fclose(stream) || failed ? NULL : "");
}

/* Writes the data as an object, and releases it. */
static void finish_part(FILE *stream, struct data *data)
{
    for (size_t i = 0; i < data->list_count; i++) {
        struct list *list = data->lists[i];
        close_memory_stream(list->stream);
        fprintf(stream, "%s\n\"%s\":[%s]", i ? "," : "{", list->name, list->json);
        free(list->json);
        free(list);
    }
    fputc('}', stream);
    free(data->lists);
    trace_map_clear(&data->texts, free);
    trace_map_clear(&data->shapes, free);
    trace_map_clear(&data->stacks, free);
    trace_map_clear(&data->frames, free);
}

bool data_write_page(FILE *stream, const char *kind, size_t count,
                     bool (*fill)(struct data *data, const void *all, size_t index),
                     const void *all)
{
    char *json;
    size_t size, room = PAGE_ROOM;
    FILE *parts = must(open_memstream(&json, &size));
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++) {
        struct data data = {.room = room / (count - i)};
        add_text(&data, "");
        fine = fill(&data, all, i);
        room -= data.spent < room ? data.spent : room;
        fputs(i ? "," : "", parts);
        finish_part(parts, &data);
    }
    close_memory_stream(parts);
    if (fine)
        fprintf(stream, "%s{\"kind\":\"%s\",\"version\":\"" VKRMV_VERSION "\",\"parts\":[%s]}%s",
                (const char *)html_before_data, kind, json, (const char *)html_after_data);
    free(json);
    return fine;
}
