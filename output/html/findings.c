/* The findings, as page/findings.js shows them. */
#include "analysis/report/hoards.h"
#include "base/containers/ranking.h"
#include "base/program/maps.h"
#include "output/html/writers.h"
#include "output/text/text.h"

#define MOST_ENTRIES 1500  /* Of a section. That is more than the failures that a capture lists. */
#define FIRST_HIGHLIGHTS 5 /* They come first, and every finding has its turn among them. */
#define MOST_LINES 3       /* On the timeline, for what accumulates. */

struct writing {
    struct part_of_page *part;
    struct report *report;
    const struct history *history;
    struct interner subjects; /* Each has 1 + its index. */
};

static uint64_t tick_of(const struct writing *writing, const struct element *entry)
{
    if (entry->state && entry->state == analysis_leaks(&writing->report->analysis))
        return NO_INDEX;
    const uint64_t position = entry->state ? entry->state->place.position : entry->position;
    return position ? history_tick_at(writing->history, position) : NO_INDEX;
}

/* What an entry leads to: its objects, else those of its example's kind and site, else a moment.
 * Entries that are about the same share a subject. The ids follow each other in the members. */
static uint64_t write_subject(struct writing *writing, const struct element *entry)
{
    struct part_of_page *part = writing->part;
    const struct lifetime *example = entry->example;
    const uint64_t tick = tick_of(writing, entry);
    if (!entry->ids.count && !example && tick == NO_INDEX)
        return NO_INDEX;

    const uint64_t head[] = {
        tick,
        example ? part_shape(part, example, writing->report->analysis.ledger) : NO_INDEX,
        part_stack(part, example ? example->stack : NULL),
        entry->ids.is_cut,
    };
    uint64_t *key =
        memcpy(new_array(LENGTH(head) + entry->ids.count, sizeof *key), head, sizeof head);
    uint64_t *ids = key + LENGTH(head);
    size_t count = 0;
    for (size_t i = 0; i < entry->ids.count; i++)
        ids[i] = entry->ids.at[i];
    qsort(ids, entry->ids.count, sizeof *ids, compare_uint64);
    for (size_t i = 0; i < entry->ids.count; i++) {
        if (!count || ids[i] != ids[count - 1])
            ids[count++] = ids[i];
    }

    uint64_t *number =
        intern_entry(&writing->subjects, key, sizeof head + count * sizeof *ids, sizeof *number);
    if (!*number) {
        for (size_t i = 0; i < count; i++)
            part_add(part, "members", CELLS({"id", ids[i]}));
        *number = 1 + part_add(part, "subjects",
                               CELLS({"tick", head[0]}, {"shape", head[1]}, {"stack", head[2]},
                                     {"isCut", head[3]}, {"members", count}));
    }
    free(key);
    return *number - 1;
}

static void write_table(struct part_of_page *part, const struct table *table, uint64_t element)
{
    for (size_t row = 0; row <= table->count; row++) {
        for (size_t i = 0; table->columns[i].title; i++) {
            const char *text = row ? table->rows[row - 1].cells[i] : table->columns[i].title;
            if (table->columns[i].style != COLUMN_BAR)
                part_add(part, "cells",
                         CELLS({"element", element}, {"row", row}, TEXT(part, "text", text),
                               {"isFigure", table->columns[i].style == COLUMN_FIGURE}));
        }
    }
}

/* `text` is the element's, or the end of it. */
static uint64_t write_element(struct writing *writing, const char *list, const char *section,
                              const struct element *element, const char *text)
{
    static const char *const types[] = {
        [ELEMENT_TITLE] = "heading", [ELEMENT_HEADING] = "heading", [ELEMENT_PARAGRAPH] = "line",
        [ELEMENT_LINE] = "line",     [ELEMENT_ENTRY] = "entry",     [ELEMENT_TABLE] = "table",
    };
    struct part_of_page *part = writing->part;
    const struct symbol_stack *stack = element->stack     ? element->stack
                                       : element->example ? element->example->stack
                                                          : NULL;
    const uint64_t subject = write_subject(writing, element);
    return part_add(part, list,
                    CELLS(TEXT(part, "section", section),
                          TEXT(part, "type", element->omitted ? "more" : types[element->type]),
                          TEXT(part, "tone", tone_name(element->tone)), TEXT(part, "text", text),
                          TEXT(part, "lead", element->lead.text),
                          {"stack", part_stack(part, stack)}, {"subject", subject}));
}

/* Listings are left out, and so is the tree, as the page lets its reader browse the same. */
static void write_sections(struct writing *writing)
{
    struct part_of_page *part = writing->part;
    const struct section *section;
    for (size_t place = 0; (section = section_at(place)); place++) {
        struct document document = {0};
        if (section->role != SECTION_LISTING && !section->revisit)
            report_section(writing->report, place, &(struct report_options){MOST_ENTRIES},
                           &document);
        for (size_t i = 0; i < document.count; i++) {
            const struct element *element = &document.elements[i];
            if (element->type == ELEMENT_GAP)
                continue;
            const uint64_t index =
                write_element(writing, "elements", section->name, element, element->text);
            if (element->table)
                write_table(part, element->table, index);
        }
        document_free(&document);
    }
}

static void write_highlight(struct writing *writing, struct highlight highlight)
{
    static const enum tone tones[] = {
        [URGENCY_POSSIBLE] = TONE_PLAIN, [URGENCY_SURE] = TONE_WARNING, [URGENCY_FAULT] = TONE_BAD};
    const char *text = highlight.entry.text + (highlight.title ? strlen(highlight.title) + 2 : 0);
    highlight.entry.tone = tones[highlight.urgency];
    write_element(writing, "highlights", highlight.section, &highlight.entry, text);
    part_add(writing->part, "highlightTitles",
             CELLS(TEXT(writing->part, "title", highlight.title)));
}

/* Those of the first screen of the text, and then the others. */
static void write_highlights(struct writing *writing, json_object *lead)
{
    struct highlights all = report_highlights(writing->report);
    highlights_choose(&all, FIRST_HIGHLIGHTS);
    for (size_t i = 0; i < all.count; i++) {
        if (all.at[i].is_chosen)
            write_highlight(writing, all.at[i]);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (!all.at[i].is_chosen)
            write_highlight(writing, all.at[i]);
    }

    if (all.count && all.at->urgency == URGENCY_FAULT) {
        const struct symbol_stack *stack = all.at->entry.stack;
        const struct symbol_frame *frame = stack ? symbol_stack_site_frame(stack) : NULL;
        put_printable(lead, "text", all.at->entry.text);
        put_printable(lead, "site", frame ? stack->site : NULL);
        put_printable(lead, "file", frame ? frame->file : NULL);
        json_put_number(lead, "line", frame ? frame->line : 0);
    }
    highlights_free(&all);
}

/* Each generation is a step up. A line without bytes counts objects. */
static void write_rises(struct writing *writing, const struct accumulation *all,
                        const struct hoard *hoard, uint64_t line)
{
    for (const struct pile *pile = all->piles.at; pile < all->piles.at + all->piles.count; pile++) {
        if (hoard->bytes ? !hoard_has_bytes_of(hoard, pile) : pile != hoard->pile)
            continue;
        for (size_t i = 0; i < pile->generations.count; i++) {
            const struct generation *generation = &pile->generations.at[i];
            const uint32_t tick = history_tick_of_step(writing->history, &all->run.lives.axis,
                                                       generation->last_step + 1);
            part_add(writing->part, "rises",
                     CELLS({"line", line}, {"tick", tick},
                           {"amount", hoard->bytes ? generation->bytes : generation->count}));
        }
    }
}

static void write_accumulation(struct writing *writing)
{
    const struct accumulation *all = analysis_accumulation(&writing->report->analysis);
    for (size_t i = 0; i < all->sure_count && i < MOST_LINES; i++) {
        const struct hoard *hoard = &all->hoards[i];
        char *objects = describe_objects(hoard->pile->tally.count, &hoard->pile->example);
        const uint64_t line = part_add(
            writing->part, "lines",
            CELLS({"isBytes", hoard->bytes != 0}, TEXT(writing->part, "objects", objects)));
        write_rises(writing, all, hoard, line);
        free(objects);
    }
}

void findings_write(struct part_of_page *part, struct report *report, const struct history *history,
                    json_object *lead)
{
    struct writing writing = {part, report, history};
    foreach_figure_type (type, index) {
        const struct figure *figure = report_figure(report, index);
        if (figure_is_headline(figure))
            part_add(part, "headlines",
                     CELLS(TEXT(part, "title", type->title),
                           TEXT(part, "tone", tone_name(figure->tone)),
                           TEXT(part, "figure", headline_text(figure).text),
                           TEXT(part, "remark", figure->remark)));
    }
    write_highlights(&writing, lead);
    write_sections(&writing);
    write_accumulation(&writing);
    intern_clear(&writing.subjects);
}
