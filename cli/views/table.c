/* The tables of a page. */
#include <stdlib.h>
#include <string.h>

#include "cli/util/memory.h"
#include "cli/views/fit.h"
#include "cli/views/ink.h"

#define GUTTER 2
#define ROOMY 24  /* Optional columns go before another is cut to less than this. */
#define CRAMPED 6 /* No column is cut to less. */

/* A width of 0 leaves the column out. */
struct shape {
    size_t widths[TABLE_COLUMNS];
    size_t count;
};

void table_add(struct table *table, enum tone tone, const char *const cells[TABLE_COLUMNS])
{
    struct table_row *row = APPEND(table->rows, table->count);
    row->tone = tone;
    for (size_t i = 0; table->columns[i].title; i++)
        row->cells[i] = printable_copy(cells[i] ? cells[i] : "");
}

static struct shape natural_shape(const struct table *table)
{
    struct shape shape = {0};
    for (; table->columns[shape.count].title; shape.count++) {
        size_t width = 0, title = strlen(table->columns[shape.count].title);
        for (size_t row = 0; row < table->count; row++) {
            size_t cell = text_columns(table->rows[row].cells[shape.count]);
            width = cell > width ? cell : width;
        }
        shape.widths[shape.count] = width && title > width ? title : width;
    }
    return shape;
}

/* The width of the table if no column that can be cut is wider than `cap`. */
static size_t width_with_cap(const struct table *table, const struct shape *shape, size_t cap,
                             struct shape *capped)
{
    size_t total = PAGE_INDENT - GUTTER;
    *capped = *shape;
    for (size_t i = 0; i < shape->count; i++) {
        enum column_style style = table->columns[i].style;
        if (style != COLUMN_FIGURE && style != COLUMN_BAR && shape->widths[i] > cap)
            capped->widths[i] = cap;
        total += capped->widths[i] ? capped->widths[i] + GUTTER : 0;
    }
    return total;
}

static struct shape fit_shape(const struct table *table, struct shape shape, size_t width)
{
    struct shape fitted;
    for (size_t i = shape.count; i--;) {
        if (table->columns[i].optional && width_with_cap(table, &shape, ROOMY, &fitted) > width)
            shape.widths[i] = 0;
    }
    size_t cap = 0;
    for (size_t i = 0; i < shape.count; i++)
        cap = shape.widths[i] > cap ? shape.widths[i] : cap;
    while (width_with_cap(table, &shape, cap, &fitted) > width && cap > CRAMPED)
        cap--;
    return fitted;
}

static void write_text_row(struct page *page, const struct table *table, const struct shape *shape,
                           const struct table_row *row, bool is_header)
{
    size_t start = PAGE_INDENT, written = 0;
    for (size_t i = 0; i < shape->count; i++) {
        enum column_style style = table->columns[i].style;
        enum tone tone = is_header || i < 2 ? row->tone : TONE_PLAIN;
        size_t width = shape->widths[i];
        char *cell = row->cells[i];
        if (width && *cell && style == COLUMN_PROSE) {
            fprintf(page->stream, "%*s", (int)(start - written), "");
            ink_wrapped(page, tone, cell, start);
            return;
        }
        if (width && *cell) {
            text_fit(cell, width);
            size_t columns = text_columns(cell);
            size_t at = style == COLUMN_FIGURE ? start + width - columns : start;
            fprintf(page->stream, "%*s", (int)(at - written), "");
            ink_text(page, tone, cell, strlen(cell));
            written = at + columns;
        }
        start += width ? width + GUTTER : 0;
    }
    fputc('\n', page->stream);
}

static void write_markdown_row(struct page *page, const struct table *table,
                               const struct shape *shape, const struct table_row *row,
                               bool is_header)
{
    for (size_t i = 0; i < shape->count; i++) {
        const char *cell = row->cells[i];
        if (!shape->widths[i])
            continue;
        fputs("| ", page->stream);
        if (*cell && !is_header && table->columns[i].style == COLUMN_CODE)
            ink_code(page, cell);
        else
            ink_text(page, i < 2 ? row->tone : TONE_PLAIN, cell, strlen(cell));
        fputc(' ', page->stream);
    }
    fputs("|\n", page->stream);
    for (size_t i = 0; is_header && i < shape->count; i++) {
        if (shape->widths[i])
            fputs(table->columns[i].style == COLUMN_FIGURE ? "|--:" : "|:--", page->stream);
    }
    if (is_header)
        fputs("|\n", page->stream);
}

static void free_row(struct table_row *row)
{
    for (size_t i = 0; i < TABLE_COLUMNS; i++)
        free(row->cells[i]);
}

void page_table(struct page *page, struct table *table)
{
    if (!table->count)
        return;
    struct shape shape = natural_shape(table);
    if (!page->markdown)
        shape = fit_shape(table, shape, page->width);
    void (*write_row)(struct page *, const struct table *, const struct shape *,
                      const struct table_row *, bool) =
        page->markdown ? write_markdown_row : write_text_row;

    ink_block(page);
    struct table_row header = {.tone = TONE_FAINT};
    for (size_t i = 0; i < shape.count; i++)
        header.cells[i] = printable_copy(table->columns[i].title);
    if (page->markdown || *table->columns[0].title)
        write_row(page, table, &shape, &header, true);
    free_row(&header);

    for (size_t i = 0; i < table->count; i++) {
        write_row(page, table, &shape, &table->rows[i], false);
        free_row(&table->rows[i]);
    }
    free(table->rows);
    table->rows = NULL;
    table->count = 0;
}
