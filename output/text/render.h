/* How page.c and table.c put printable text on a page. */
#pragma once

#include "output/text/page.h"

#define PAGE_INDENT 2

/* In its colour, or escaped for Markdown. */
void render_text(struct page *page, enum tone tone, const char *text, size_t length);

/* Markdown only: as code, which also keeps a forge from reading mentions and links into it. */
void render_code(struct page *page, const char *text);

/* Text only: continues a line that is at column `indent`, wrapping to there, and ends it. */
void render_wrapped(struct page *page, enum tone tone, const char *text, size_t indent);

/* Starts a paragraph or a table. */
void render_block(struct page *page);

void render_table(struct page *page, const struct table *table);

/* Shortens a path of function names in place. Other text stays as it is. */
void render_fit_site(char *cell, size_t width);
