#include "analysis/report/highlights.h"

#include <string.h>

#include "base/program/memory.h"

#define MOST_TEXT 170 /* Bytes: about two lines. */

void highlights_offer(struct highlights *highlights, const char *section, const char *title,
                      enum urgency urgency, struct document *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        struct element entry = entries->elements[i];
        if (entry.type != ELEMENT_ENTRY)
            continue;
        const bool is_cut = strlen(entry.text) > MOST_TEXT;
        entry.text = new_text("%s%s%s%s", title ? title : "", title ? ": " : "",
                              shortened(entry.text, MOST_TEXT).text, is_cut ? "..." : "");
        *APPEND(highlights->at, highlights->count) =
            (struct highlight){entry, urgency, section, title};
        entries->elements[i].ids = (struct id_list){0};
    }
    document_free(entries);
}

static void free_highlight(struct highlight *highlight)
{
    free(highlight->entry.text);
    free(highlight->entry.ids.at);
}

static uint64_t weight_of(const struct highlight *highlight)
{
    return highlight->entry.tally.bytes / (highlight->urgency == URGENCY_POSSIBLE ? 2 : 1);
}

static bool goes_before(const struct highlight *a, const struct highlight *b)
{
    if ((a->urgency == URGENCY_FAULT) != (b->urgency == URGENCY_FAULT))
        return a->urgency == URGENCY_FAULT;
    return weight_of(a) > weight_of(b);
}

/* An insertion sort, as equal ones are to keep their order. There are only a few. */
static void sort(struct highlight *at, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct highlight moved = at[i];
        size_t place = i;
        for (; place && goes_before(&moved, &at[place - 1]); place--)
            at[place] = at[place - 1];
        at[place] = moved;
    }
}

void highlights_rank(struct highlights *highlights, uint64_t least)
{
    size_t count = 0;
    for (size_t i = 0; i < highlights->count; i++) {
        struct highlight *one = &highlights->at[i];
        if (one->urgency == URGENCY_FAULT || one->entry.tally.bytes >= least)
            highlights->at[count++] = *one;
        else
            free_highlight(one);
    }
    highlights->count = count;
    sort(highlights->at, count);
}

static bool is_first_of_section(const struct highlights *highlights, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        if (strcmp(highlights->at[i].section, highlights->at[index].section) == 0)
            return false;
    }
    return true;
}

size_t highlights_choose(struct highlights *highlights, size_t most)
{
    size_t chosen = 0;
    for (size_t i = 0; i < highlights->count; i++) {
        highlights->at[i].is_chosen = chosen < most && is_first_of_section(highlights, i);
        chosen += highlights->at[i].is_chosen;
    }
    for (size_t i = 0; i < highlights->count && chosen < most; i++) {
        chosen += !highlights->at[i].is_chosen;
        highlights->at[i].is_chosen = true;
    }
    return chosen;
}

void document_highlights(struct document *document, const struct highlights *highlights)
{
    const size_t first = document->count;
    for (size_t i = 0; i < highlights->count; i++) {
        if (!highlights->at[i].is_chosen)
            continue;
        struct element *entry = APPEND(document->elements, document->count);
        *entry = highlights->at[i].entry;
        entry->text = new_text("%s", entry->text);
        entry->ids = (struct id_list){0};
        for (struct element *earlier = document->elements + first; earlier < entry; earlier++) {
            if (strcmp(earlier->text, entry->text) == 0)
                entries_tell_apart(earlier, entry);
        }
    }
}

void highlights_free(struct highlights *highlights)
{
    for (size_t i = 0; i < highlights->count; i++)
        free_highlight(&highlights->at[i]);
    free(highlights->at);
    *highlights = (struct highlights){0};
}
