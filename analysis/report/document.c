#include "analysis/report/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/arithmetic.h"
#include "base/program/columns.h"
#include "base/program/memory.h"

#define BAR_WIDTH 10
#define NEIGHBOURS 100 /* Earlier entries that a stack is told apart from. */

void table_add(struct table *table, enum tone tone, const char *const cells[TABLE_COLUMNS])
{
    struct table_row *row = APPEND(table->rows, table->count);
    row->tone = tone;
    for (size_t i = 0; table->columns[i].title; i++)
        row->cells[i] = printable_copy(cells[i] ? cells[i] : "");
}

struct phrase table_bar(uint64_t part, uint64_t whole)
{
    struct phrase bar = {""};
    for (int i = 0; whole && i < BAR_WIDTH; i++)
        bar.text[i] = (double)part / (double)whole * BAR_WIDTH >= i + 0.5 ? '#' : '.';
    return bar;
}

struct element *document_add(struct document *document, enum element_type type, enum tone tone,
                             const char *format, ...)
{
    struct element *element = APPEND(document->elements, document->count);
    va_list arguments;
    va_start(arguments, format);
    *element = (struct element){type, tone, new_text_from(format, arguments)};
    va_end(arguments);
    return element;
}

void document_set_lead(struct element *entry, const char *lead)
{
    snprintf(entry->lead.text, sizeof entry->lead.text, "%s", lead);
}

/* How many frames from the site on it takes to tell two stacks apart; 0 if nothing does. */
static size_t frames_to_differ(const struct symbol_stack *a, const struct symbol_stack *b)
{
    for (size_t i = a->site_frame, j = b->site_frame; i < a->count && j < b->count; i++, j++) {
        if (a->frames[i].label != b->frames[j].label || a->frames[i].line != b->frames[j].line)
            return i - a->site_frame + 1;
    }
    return 0;
}

void entries_tell_apart(struct element *a, struct element *b)
{
    const size_t needed = a->stack && b->stack ? frames_to_differ(a->stack, b->stack) : 0;
    a->depth = larger(needed, a->depth);
    b->depth = larger(needed, b->depth);
}

void document_stack(struct document *document, const struct symbol_stack *stack, size_t depth)
{
    struct element *entry = &document->elements[document->count - 1];
    entry->stack = stack;
    entry->depth = depth;
    for (struct element *other = entry; depth && other > document->elements &&
                                        entry - other < NEIGHBOURS &&
                                        other[-1].type == ELEMENT_ENTRY;)
        entries_tell_apart(entry, --other);
}

void document_stack_of(struct document *document, const struct lifetime *row, size_t depth)
{
    document_stack(document, row->stack, depth);
    document->elements[document->count - 1].is_named = lifetime_name(row) != NULL;
}

void document_id(struct document *document, uint64_t id)
{
    id_list_add(&document->elements[document->count - 1].ids, id);
}

void document_ids(struct document *document, const struct id_list *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        document_id(document, ids->at[i]);
    document->elements[document->count - 1].ids.is_cut |= ids->is_cut;
}

void document_more(struct document *document, size_t shown, size_t count)
{
    if (count > shown)
        document_line(document, TONE_FAINT, "and %s more", show_count(count - shown).text)
            ->omitted = count - shown;
}

void document_table(struct document *document, const struct table *table)
{
    if (table->count)
        *APPEND(document->elements, document->count) = (struct element){
            ELEMENT_TABLE, .table = memcpy(new_array(1, sizeof *table), table, sizeof *table)};
}

void document_free(struct document *document)
{
    for (struct element *element = document->elements; document->count;
         document->count--, element++) {
        for (size_t row = 0; element->table && row < element->table->count; row++) {
            for (size_t column = 0; column < TABLE_COLUMNS; column++)
                free(element->table->rows[row].cells[column]);
        }
        free(element->table ? element->table->rows : NULL);
        free(element->table);
        free(element->text);
        free(element->ids.at);
    }
    free(document->elements);
    document->elements = NULL;
}
