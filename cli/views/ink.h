/* How page.c and table.c put printable text on a page. */
#pragma once

#include "cli/views/page.h"

#define PAGE_INDENT 2

/* In its colour, or escaped for Markdown. */
void ink_text(struct page *page, enum tone tone, const char *text, size_t length);

/* Markdown only: as code, which also keeps a forge from reading mentions and links into it. */
void ink_code(struct page *page, const char *text);

/* Text only: continues a line that is at column `indent`, wrapping to there, and ends it. */
void ink_wrapped(struct page *page, enum tone tone, const char *text, size_t indent);

/* Starts a paragraph or a table. */
void ink_block(struct page *page);
