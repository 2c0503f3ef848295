/* What a page holds of one capture, comparison or summary: lists of rows of numbers. Texts, stacks
 * and shapes are stored once, and rows refer to them by index. page/data.js reads it. The layout
 * is private to the command and the scripts built into it.
 *
 * In the page a part is a JSON object. `lists` has the rows of each list, and the name and length
 * of each of its columns. `packed` is base 64 of zlib's format: the columns in that order, and then
 * the texts with a newline after each. A column is a series of LEB128 numbers. An even one is twice
 * the difference from the value before, in zigzag form. A 1 is followed by a value that is too
 * large for that, and the next difference is from 0. */
#pragma once

#include "analysis/model/lifetime.h"
#include "base/program/json.h"
#include "base/program/memory.h"

struct part_of_page;

struct part_of_page *part_open(void);

/* Frees the part, and returns its JSON. */
json_object *part_close(struct part_of_page *part);

struct cell {
    const char *column; /* Static. If it starts with '$', the number is the index of a text. */
    uint64_t number;    /* A small negative one stays negative. */
};

/* Adds a row to a list, whose rows all have the same columns, and returns its index. */
uint64_t part_add(struct part_of_page *part, const char *list, const struct cell *cells,
                  size_t count);

/* Each returns an index. NULL is the empty text or stack, whose index is 0. Control characters are
 * spelt out. */
uint64_t part_text(struct part_of_page *part, const char *text);
uint64_t part_stack(struct part_of_page *part, const struct symbol_stack *stack);

/* What many objects have in common. `ledger` has the memory types. */
uint64_t part_shape(struct part_of_page *part, const struct lifetime *row,
                    const struct trace_ledger *ledger);

#define CELLS(...) (const struct cell[]){__VA_ARGS__}, LENGTH(((const struct cell[]){__VA_ARGS__}))
#define TEXT(part, column, text)          \
    {                                     \
        "$" column, part_text(part, text) \
    }

/* For a column of indices that may have none. */
#define NO_INDEX UINT64_MAX
