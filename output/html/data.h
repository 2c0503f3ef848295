/* What a page holds of its captures or comparisons, as JSON. Each has a part of its own: lists of
 * rows, with their columns named once. Texts, stacks and shapes are stored once, and rows refer to
 * them by index. The layout is private to the command and the scripts built into it. */
#pragma once

#include "analysis/model/history.h"
#include "base/program/json.h"
#include "output/html/html.h"

/* Adds a part to the page, and finishes the one before. It gets an equal share of the room that is
 * left. */
void data_begin_part(struct html *html);

/* A member of the page itself, for what all parts share. */
json_object *data_add_to_page(struct html *html, const char *key);

/* How many bytes the part may still grow by. Nothing stops a row from going past that. */
size_t data_room(const struct html *html);

struct cell {
    const char *column; /* Static. If it starts with '$', the number is the index of a text. */
    uint64_t number;
    json_object *json; /* If set, in place of the number. It is taken over. */
};

/* Each returns an index. NULL is the empty text, and control characters are spelt out. */
uint64_t data_text(struct html *html, const char *text);
uint64_t data_stack(struct html *html, const struct symbol_stack *stack);
uint64_t data_shape(struct html *html, const struct lifetime *row); /* What many have in common. */

/* Adds a row to a list, whose rows all have the same columns, and returns its index. With an
 * object, the row starts with the cells that describe it; `ledger` has the names of threads. */
uint64_t data_add(struct html *html, const char *list, const struct cell *cells, size_t count);
void data_add_object(struct html *html, const char *list, const struct lifetime *row,
                     const struct trace_ledger *ledger, const struct cell *cells, size_t count);

#define CELLS(...) (const struct cell[]){__VA_ARGS__}, LENGTH(((const struct cell[]){__VA_ARGS__}))
#define TEXT(html, column, text)          \
    {                                     \
        "$" column, data_text(html, text) \
    }
