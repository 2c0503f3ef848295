/* Writes documents as text that fits a terminal, or as Markdown. */
#pragma once

#include <stdio.h>

#include "analysis/report/document.h"

struct page {
    FILE *stream;
    size_t width; /* In columns. */
    bool markdown, colour;
    bool blocks;  /* Bars may be drawn with block characters. */
    bool started; /* Something has been written. */
    bool in_list;

    /* While it is held: where it goes afterwards, and what has been written. */
    FILE *target;
    char *text;
    size_t size;
};

/* Text is as wide as COLUMNS, else as the terminal. It has colour only on a terminal, and not with
 * NO_COLOR or TERM=dumb. */
struct page page_open(FILE *stream, bool markdown);

void page_write(struct page *page, const struct document *document);

/* As plain text of that width, for the caller to free. */
char *page_text_of(const struct document *document, size_t width);

/* As page_write(), and frees the document. */
void page_flush(struct page *page, struct document *document);

/* Keeps what is written in memory until the page is released. It must not move meanwhile. */
void page_hold(struct page *page);

/* Ends the holding, and returns the text in place of writing it. For the caller to free. */
char *page_take(struct page *page);

/* Writes it out. With `fit`, Markdown that is too long for a pull request's comment loses its last
 * lines, and says so. */
void page_release(struct page *page, bool fit);
