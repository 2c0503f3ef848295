/* The tables of a page. */
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/program/columns.h"
#include "base/program/memory.h"
#include "base/text/slice.h"
#include "output/text/render.h"

#define GUTTER 2
#define ROOMY 24 /* Optional columns go before another is cut to less than this. */
#define DEEPEST_INDENT 8
#define NEARBY 50 /* Rows. */
#define CRAMPED 6 /* No column is cut to less. */

#define TITLES SIZE_MAX /* In place of the index of a row. */

/* A width of 0 leaves the column out. */
struct widths {
    size_t of[TABLE_COLUMNS];
    size_t count;
};

static size_t indent_of(const struct column *column, const struct table_row *row)
{
    const size_t depth = smaller(row->depth, DEEPEST_INDENT);
    return column->style == COLUMN_TREE ? depth * PAGE_INDENT : 0;
}

static struct widths natural_widths(const struct table *table)
{
    struct widths widths = {0};
    for (; table->columns[widths.count].title; widths.count++) {
        size_t width = 0, title = strlen(table->columns[widths.count].title);
        for (size_t row = 0; row < table->count; row++) {
            size_t cell = text_columns(table->rows[row].cells[widths.count]) +
                          indent_of(&table->columns[widths.count], &table->rows[row]);
            width = larger(cell, width);
        }
        widths.of[widths.count] = width && title > width ? title : width;
    }
    return widths;
}

/* The width of the table if no column that can be cut is wider than `cap`. */
static size_t width_with_cap(const struct table *table, const struct widths *widths, size_t cap,
                             struct widths *capped)
{
    size_t total = PAGE_INDENT - GUTTER;
    *capped = *widths;
    for (size_t i = 0; i < widths->count; i++) {
        enum column_style style = table->columns[i].style;
        if (style != COLUMN_FIGURE && style != COLUMN_BAR && widths->of[i] > cap)
            capped->of[i] = cap;
        total += capped->of[i] ? capped->of[i] + GUTTER : 0;
    }
    return total;
}

static struct widths fit_widths(const struct table *table, struct widths widths, size_t width)
{
    struct widths fitted;
    for (size_t i = widths.count; i--;) {
        if (table->columns[i].optional && width_with_cap(table, &widths, ROOMY, &fitted) > width)
            widths.of[i] = 0;
    }
    size_t cap = 0;
    for (size_t i = 0; i < widths.count; i++)
        cap = larger(widths.of[i], cap);
    while (width_with_cap(table, &widths, cap, &fitted) > width && cap > CRAMPED)
        cap--;
    return fitted;
}

/* A site ends with the names that tell it from others, so it loses its middle, then its start. */
void render_fit_site(char *cell, size_t width)
{
    const char *first_end = strstr(cell, " < ");
    if (!first_end || text_columns(cell) <= width || cell[strlen(cell) - 1] == ')')
        return;
    for (const char *tail = first_end, *next;; tail = next) {
        next = strstr(tail + 3, " < ");
        char *shorter = new_text("%.*s < ...%s", (int)(first_end - cell), cell, tail);
        if (!next && text_columns(shorter) > width)
            sprintf(shorter, "...%s", tail);
        const bool done = !next || (text_columns(shorter) <= width && !starts_with(tail, " < ..."));
        if (done && strlen(shorter) < strlen(cell))
            memcpy(cell, shorter, strlen(shorter) + 1);
        free(shorter);
        if (done)
            return;
    }
}

static void fit_end(char *cell, size_t width)
{
    if (text_columns(cell) <= width)
        return;
    const char *tail = cell + 3;
    while (*tail && ((*tail & 0xc0) == 0x80 || text_columns(tail) + 3 > width))
        tail++;
    memmove(mempcpy(cell, "...", 3), tail, strlen(tail) + 1);
}

/* Leaves out whole names at the start of a site. */
static void fit_last_names(char *cell, size_t width)
{
    const char *tail = strstr(cell + 3, " < ");
    while (tail && (starts_with(tail, " < ...") || text_columns(tail) + 3 > width))
        tail = strstr(tail + 3, " < ");
    if (tail)
        memmove(mempcpy(cell, "...", 3), tail, strlen(tail) + 1);
    fit_end(cell, width);
}

/* Names tend to differ at their ends. */
static void fit_middle(char *cell, size_t width)
{
    render_fit_site(cell, width);
    if (text_columns(cell) > width && starts_with(cell, "... < "))
        memmove(cell, cell + strlen("... < "), strlen(cell) - strlen("... < ") + 1);
    if (text_columns(cell) <= width)
        return;
    const size_t kept = text_prefix(cell, width / 4);
    fit_end(cell + kept, width - width / 4);
}

/* Whether a row nearby has another site with the same first and last name. Only the middle tells
 * the two apart. */
static bool differs_only_in_middle(const struct table *table, size_t row, size_t column)
{
    const char *own = table->rows[row].cells[column];
    const char *first_end = strstr(own, " < "), *last = strrchr(own, '<');
    for (size_t i = excess_over(row, NEARBY); first_end && i < smaller(row + NEARBY, table->count);
         i++) {
        const char *other = table->rows[i].cells[column];
        if (strcmp(own, other) != 0 && strncmp(own, other, (size_t)(first_end - own) + 2) == 0 &&
            ends_with(other, last))
            return true;
    }
    return false;
}

/* A label of a tree may take what its row leaves free of the column after it, if that is the
 * last. */
static size_t spare_after(const struct table *table, const struct widths *widths,
                          const struct table_row *row, size_t column)
{
    if (table->columns[column].style != COLUMN_TREE || column + 2 != widths->count)
        return 0;
    const size_t next = widths->of[column + 1], taken = text_columns(row->cells[column + 1]);
    if (next && !taken)
        return next + GUTTER;
    return excess_over(next, taken);
}

static void write_text_row(struct page *page, const struct table *table,
                           const struct widths *widths, const struct table_row *row, size_t index)
{
    const bool is_header = index == TITLES;
    size_t start = PAGE_INDENT, written = 0;
    for (size_t i = 0; i < widths->count; i++) {
        enum column_style style = table->columns[i].style;
        enum tone tone = is_header || i < 2 ? row->tone : TONE_PLAIN;
        size_t width = widths->of[i];
        char *cell = row->cells[i];
        if (width && *cell && style == COLUMN_PROSE) {
            fprintf(page->stream, "%*s", (int)(start - written), "");
            render_wrapped(page, tone, cell, start);
            return;
        }
        if (width && *cell) {
            const size_t wanted = indent_of(&table->columns[i], row);
            const size_t indent = wanted + CRAMPED <= width ? wanted : 0;
            const size_t room = width - indent + spare_after(table, widths, row, i);
            const bool may_be_site = !is_header && (style == COLUMN_CODE || style == COLUMN_TREE);
            if (may_be_site && text_columns(cell) > room && differs_only_in_middle(table, index, i))
                fit_last_names(cell, room);
            else if (style == COLUMN_CODE || style == COLUMN_TREE)
                fit_middle(cell, room);
            else if (style == COLUMN_NAME)
                fit_end(cell, width);
            text_fit(cell, room);
            size_t columns = text_columns(cell);
            size_t at = style == COLUMN_FIGURE ? start + width - columns : start + indent;
            if (written && at < written + GUTTER)
                at = written + GUTTER;
            fprintf(page->stream, "%*s", (int)(at - written), "");
            render_text(page, tone, cell, strlen(cell));
            written = at + columns;
        }
        start += width ? width + GUTTER : 0;
    }
    fputc('\n', page->stream);
}

static void write_markdown_row(struct page *page, const struct table *table,
                               const struct widths *widths, const struct table_row *row,
                               size_t index)
{
    const bool is_header = index == TITLES;
    for (size_t i = 0; i < widths->count; i++) {
        const char *cell = row->cells[i];
        const enum column_style style = table->columns[i].style;
        if (!widths->of[i])
            continue;
        fputs("| ", page->stream);
        for (size_t indent = indent_of(&table->columns[i], row); indent; indent -= PAGE_INDENT)
            fputs("&emsp;", page->stream);
        if (*cell && !is_header &&
            (style == COLUMN_CODE || style == COLUMN_NAME || style == COLUMN_TREE))
            render_code(page, cell);
        else
            render_text(page, i < 2 ? row->tone : TONE_PLAIN, cell, strlen(cell));
        fputc(' ', page->stream);
    }
    fputs("|\n", page->stream);
    for (size_t i = 0; is_header && i < widths->count; i++) {
        if (widths->of[i])
            fputs(table->columns[i].style == COLUMN_FIGURE ? "|--:" : "|:--", page->stream);
    }
    if (is_header)
        fputs("|\n", page->stream);
}

/* A copy that may be cut to fit, with a bar in block characters where the page has them. */
static char *cell_text(const struct page *page, const struct column *column, const char *cell)
{
    char *text = new_array(3 * strlen(cell) + 1, 1), *end = text;
    if (column->style != COLUMN_BAR || !page->blocks)
        return memcpy(text, cell, strlen(cell) + 1);
    for (; *cell; cell++)
        end = stpcpy(end, *cell == '#' ? "\u2588" : "\u2591");
    return text;
}

static void write_row(struct page *page, const struct table *table, const struct widths *widths,
                      size_t index)
{
    const struct table_row *row = index == TITLES ? NULL : &table->rows[index];
    struct table_row copy = {.tone = row ? row->tone : TONE_FAINT, .depth = row ? row->depth : 0};
    for (size_t i = 0; i < widths->count; i++)
        copy.cells[i] =
            cell_text(page, &table->columns[i], row ? row->cells[i] : table->columns[i].title);
    (page->markdown ? write_markdown_row : write_text_row)(page, table, widths, &copy, index);
    for (size_t i = 0; i < widths->count; i++)
        free(copy.cells[i]);
}

void render_table(struct page *page, const struct table *table)
{
    struct widths widths = natural_widths(table);
    if (!page->markdown)
        widths = fit_widths(table, widths, page->width);

    render_block(page);
    if (page->markdown || *table->columns[0].title)
        write_row(page, table, &widths, TITLES);
    for (size_t i = 0; i < table->count; i++)
        write_row(page, table, &widths, i);
}
