/* What is to be said, as headings, paragraphs, lists and tables, for any view to render. Any text
 * may be passed: the views escape it. */
#pragma once

#include "analysis/model/id_list.h"
#include "analysis/model/state.h"
#include "base/program/status.h"
#include "base/text/phrase.h"

enum tone {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_FAINT,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
};

static inline enum tone status_tone(enum status status)
{
    return status == STATUS_OK ? TONE_GOOD : status == STATUS_EXCEEDED ? TONE_BAD : TONE_WARNING;
}

enum column_style {
    COLUMN_WORDS,
    COLUMN_FIGURE, /* Aligned right, and never cut. */
    COLUMN_CODE,   /* Names from the program. */
    COLUMN_PROSE,  /* Wrapped instead of cut. Only as the last column. */
    COLUMN_NAME,   /* As code, but what is cut is its start. */
    COLUMN_TREE,   /* As code, indented by the depth of its row. What is cut is its middle. */
    COLUMN_BAR,    /* Made by table_bar(). */
};

#define TABLE_COLUMNS 8

struct column {
    const char *title; /* NULL ends the list. If the first is "", text has no row of titles. */
    enum column_style style;
    bool optional; /* The first to go from a narrow terminal. */
};

struct table_row {
    char *cells[TABLE_COLUMNS];
    enum tone tone; /* Of the first two cells. */
    unsigned depth; /* In a tree. */
};

/* Fill in `columns` and leave the rest zero. A column with nothing in it is left out. */
struct table {
    struct column columns[TABLE_COLUMNS + 1];
    struct table_row *rows;
    size_t count;
};

/* Copies one text for each column. NULL is an empty cell. */
void table_add(struct table *table, enum tone tone, const char *const cells[TABLE_COLUMNS]);
#define TABLE_ADD(table, tone, ...) \
    table_add(table, tone, (const char *[TABLE_COLUMNS]){__VA_ARGS__})

/* "###.......". Empty if `whole` is 0. */
struct phrase table_bar(uint64_t part, uint64_t whole);

enum element_type {
    ELEMENT_TITLE,
    ELEMENT_HEADING,
    ELEMENT_PARAGRAPH,
    ELEMENT_LINE,  /* A paragraph that belongs to the heading above, and is indented. */
    ELEMENT_ENTRY, /* Of a list. */
    ELEMENT_TABLE,
    ELEMENT_GAP, /* An empty line, in a view that has none between elements. */
};

struct element {
    enum element_type type;
    enum tone tone;
    char *text;
    struct table *table;

    /* Of an entry. */
    struct numeral lead;
    const struct symbol_stack *stack; /* Or NULL. It is shown from its site on. */
    size_t depth;                     /* The most frames to show. */
    bool is_named;                    /* Its objects have names, so offsets would add nothing. */
    const struct lifetime *example;   /* If the entry stands for objects: the largest. */
    struct trace_tally tally;         /* Their number, and their bytes. */
    const struct state *state;        /* The one that has them, or NULL. */
    struct id_list ids;               /* As far as the objects are known one by one. */
    uint64_t position; /* Of the moment that it is about, if it has no state; or 0. */

    size_t omitted; /* Of a line that ends a list: the entries that are left out. */
};

/* A zeroed one is empty. It borrows stacks and rows. */
struct document {
    struct element *elements;
    size_t count;
};

/* Returns the new element, which is valid until the next is added. */
struct element *document_add(struct document *document, enum element_type type, enum tone tone,
                             const char *format, ...) PRINTF_LIKE(4);
void document_set_lead(struct element *entry, const char *lead);

#define document_title(document, ...) \
    document_add(document, ELEMENT_TITLE, TONE_STRONG, __VA_ARGS__)
#define document_heading(document, ...) \
    document_add(document, ELEMENT_HEADING, TONE_STRONG, __VA_ARGS__)
#define document_paragraph(document, ...) document_add(document, ELEMENT_PARAGRAPH, __VA_ARGS__)
#define document_line(document, ...) document_add(document, ELEMENT_LINE, __VA_ARGS__)
#define document_entry(document, lead, ...) \
    document_set_lead(document_add(document, ELEMENT_ENTRY, TONE_PLAIN, __VA_ARGS__), lead)
#define document_gap(document) document_add(document, ELEMENT_GAP, TONE_PLAIN, "%s", "")

/* Gives the last entry a stack. It shows more than `depth` frames, as do the entries before it,
 * where that is needed to tell them apart. */
void document_stack(struct document *document, const struct symbol_stack *stack, size_t depth);

/* The same for the stack of an object. */
void document_stack_of(struct document *document, const struct lifetime *row, size_t depth);

/* Has both entries show as many frames as it takes to tell their stacks apart. */
void entries_tell_apart(struct element *a, struct element *b);

/* Each adds to the ids of the last entry. */
void document_id(struct document *document, uint64_t id);
void document_ids(struct document *document, const struct id_list *ids);

/* "and 3 more", if `count` is more than `shown`. */
void document_more(struct document *document, size_t shown, size_t count);

/* Takes over the table's rows. One without any is left out. */
void document_table(struct document *document, const struct table *table);

void document_free(struct document *document);
