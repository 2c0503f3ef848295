/* What a page holds of one capture or comparison: named lists of rows of numbers, as JSON. Texts,
 * stacks and shapes are stored once, and rows refer to them by index. The layout is private to the
 * command and the scripts built into it. */
#pragma once

#include <stdio.h>

#include "cli/analysis/state.h"
#include "cli/util/memory.h"

struct data;

/* A whole page of `count` parts. `kind` tells the script how to show them. `fill` adds the rows of
 * one, and may fail after saying why; nothing is written then. */
bool data_write_page(FILE *stream, const char *kind, size_t count,
                     bool (*fill)(struct data *data, const void *all, size_t index),
                     const void *all);

/* How many bytes the part may still grow by. Nothing stops a row from going past that. */
size_t data_room(const struct data *data);

/* Each returns an index. NULL is the empty text, and control characters are spelt out. */
uint64_t data_text(struct data *data, const char *text);
uint64_t data_stack(struct data *data, const struct symbol_stack *stack);

/* How resources are coloured. */
enum family {
    FAMILY_TARGET,
    FAMILY_IMAGE,
    FAMILY_BUFFER,
    FAMILY_OTHER,
    FAMILY_COUNT,
};

/* What many objects have in common. */
struct shape {
    const char *kind, *format;
    struct description description;
    enum role role;
    enum family family;
    enum trace_heap heap;
    bool is_memory;
    uint64_t index; /* Private. */
};

uint64_t data_shape(struct data *data, struct shape *shape);

/* What a page tells of an object. It lasts as long as the data and the item's symbols, and takes no
 * room until it is written. */
struct sketch {
    uint64_t id, bytes, time, frame, handle;
    struct shape *shape;
    const char *name, *thread;
    const struct symbol_stack *stack;
};

/* `ledger` has the names of threads. */
struct sketch data_sketch(struct data *data, const struct item *item,
                          const struct trace_ledger *ledger);

/* Adds a row to a list, whose name must be static. With a sketch, the row starts with its fields.
 */
void data_add(struct data *data, const char *list, const struct sketch *sketch,
              const uint64_t *numbers, size_t count);

#define DATA_OBJECT_ROW(data, list, sketch, ...) \
    data_add(data, list, sketch, (uint64_t[]){__VA_ARGS__}, LENGTH(((uint64_t[]){__VA_ARGS__})))
#define DATA_ROW(data, list, ...) DATA_OBJECT_ROW(data, list, NULL, __VA_ARGS__)
