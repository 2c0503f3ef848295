/* A document of headings, paragraphs, lists and tables, written as text for a terminal or as
 * Markdown. A view says what is on the page, once for both. Any text may be passed: it is escaped
 * here, and fitted to the terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "cli/symbols/symbols.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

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

struct page {
    FILE *stream;
    size_t width; /* In columns. */
    bool markdown, colour;
    bool blocks;  /* Bars may be drawn with block characters. */
    bool started; /* Something has been written. */
    bool in_list;
};

/* Text is as wide as COLUMNS, else as the terminal. It has colour only on a terminal, and not with
 * NO_COLOR or TERM=dumb. */
struct page page_open(FILE *stream, bool markdown);

void page_title(struct page *page, const char *format, ...) PRINTF_LIKE(2);
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2);

/* Wrapped. A paragraph starts at the margin, and a line is indented like a table. */
void page_paragraph(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3);
void page_line(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3);

/* An entry of a list, and under it at most `depth` frames of a stack from its site on. */
void page_entry(struct page *page, const char *lead, const char *format, ...) PRINTF_LIKE(3);
void page_stack(struct page *page, const struct symbol_stack *stack, size_t depth);

/* An empty line, which Markdown has between blocks anyway. */
void page_gap(struct page *page);

enum column_style {
    COLUMN_WORDS,
    COLUMN_FIGURE, /* Aligned right, and never cut. */
    COLUMN_CODE,   /* Names from the program. */
    COLUMN_PROSE,  /* Wrapped instead of cut. Only as the last column. */
    COLUMN_BAR,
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

/* Writes the table, if it has rows, and frees them. */
void page_table(struct page *page, struct table *table);

/* A short text as a value. What does not fit is cut. */
struct phrase {
    char text[320];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);

/* For a COLUMN_BAR. Empty if `whole` is 0. */
struct phrase page_bar(const struct page *page, uint64_t part, uint64_t whole);
