#include "analysis/report/culprits.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/units.h"

#define LIST_LENGTH 100 /* Past so many letters, a list of kinds sums up the rest. */

struct phrase tallied(struct trace_tally tally, const char *noun)
{
    return phrase("%s (%s)", counted(tally.count, noun).text, show_bytes(tally.bytes).text);
}

struct phrase when(const struct analysis *analysis, uint64_t time, uint64_t frame)
{
    uint64_t frames = analysis_totals(analysis)->now.frame;
    if (frame < frames)
        return phrase("at %s, frame %" PRIu64, show_duration(time).text, frame);
    return phrase("at %s%s", show_duration(time).text, frames ? ", after the last frame" : "");
}

const char *why_no_stacks(const struct analysis *analysis)
{
    return analysis_is_foreign(analysis)
               ? "site patterns need stacks, and another tool's file has none"
               : "site patterns need stacks, and this capture has none; record it with vkrmv run "
                 "or VKRMV_STACKS=1";
}

struct phrase list_kinds(const struct trace_tally *by_kind)
{
    struct phrase list = {""};
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++) {
        if (by_kind[kind].count)
            phrase_append(&list, counted(by_kind[kind].count, trace_kind_name(kind)).text);
    }
    return list;
}

struct phrase heap_title(const struct trace_heap_totals *heap)
{
    return phrase("heap %u (%s)", (unsigned)heap->is.index, heap_word(heap->is.heap));
}

struct numeral bytes_or_blank(uint64_t bytes)
{
    return bytes ? show_bytes(bytes) : (struct numeral){""};
}

const char *label_title(const struct analysis *analysis)
{
    return analysis_has_stacks(analysis) ? "Name or site" : "Name";
}

struct phrase list_other_kinds(const struct trace_tally *by_kind)
{
    struct phrase list = {""};
    uint64_t rest = 0;
    for (enum trace_kind kind = TRACE_CORE_KINDS; kind < TRACE_KIND_COUNT; kind++) {
        if (!by_kind[kind].count || !trace_kind_is_own(kind))
            continue;
        if (strlen(list.text) < LIST_LENGTH)
            phrase_append(&list, counted(by_kind[kind].count, trace_kind_name(kind)).text);
        else
            rest += by_kind[kind].count;
    }
    if (rest)
        phrase_append(&list, counted(rest, "other object").text);
    return list;
}

char *describe_objects(uint64_t count, const struct lifetime *example)
{
    const struct phrase kind = plural(count, lifetime_kind_name(example));
    const char *name = lifetime_name(example);
    if (!name)
        return new_text("%s", kind.text);
    return new_text("%s %s\"%s\"", kind.text, count > 1 ? "like " : "", name);
}

char *describe_origin(struct trace_tally tally, const struct lifetime *example)
{
    struct phrase details = {""};
    const bool alike = tally.bytes == tally.count * example->bytes;
    if (tally.count > 1 && example->bytes)
        details = phrase("%s %s", alike ? "each" : "the largest", show_bytes(example->bytes).text);
    phrase_append(&details, lifetime_describe(example).text);
    if (example->role == ROLE_ALLOCATION)
        phrase_append(&details, heap_word(example->heap));
    else if (example->role == ROLE_RESOURCE && example->heap == TRACE_HEAP_NONE && !example->memory)
        phrase_append(&details, "no memory");

    char *objects = describe_objects(tally.count, example);
    if (!details.text[0])
        return objects;
    char *origin = new_text("%s (%s)", objects, details.text);
    free(objects);
    return origin;
}

void document_objects(struct document *document, const struct lifetime *example,
                      struct trace_tally tally, size_t depth)
{
    struct element *entry = &document->elements[document->count - 1];
    entry->example = example;
    entry->tally = tally;
    document_stack_of(document, example, depth);
    if (document->count > 1 && entry[-1].example &&
        entry[-1].example->stack->identity == example->stack->identity)
        entry[-1].stack = NULL;
}

void document_groups(struct document *document, const struct analysis *analysis,
                     struct groups groups, size_t depth)
{
    for (size_t i = 0; i < groups.count; i++) {
        const struct lifetime *row = groups.at[i].largest;
        struct trace_tally tally = group_tally(&groups.at[i]);
        const uint64_t shared = groups.at[i].shared;
        char *origin =
            describe_origin((struct trace_tally){tally.count, tally.bytes + shared}, row);
        struct phrase remark = {""};
        if (tally.count == 1 && groups.order == MOST_SLACK)
            remark = phrase(" of %s", show_bytes(row->bytes).text);
        else if (tally.count == 1)
            remark = phrase(", created %s%s", when(analysis, row->time, row->frame).text,
                            shared ? ", which shares memory with another" : "");
        else if (shared)
            remark = phrase(", which share memory");
        if (groups.order == MOST_OBJECTS)
            document_entry(document, show_count(tally.count).text, "%s%s%s", origin,
                           tally.bytes ? phrase(", %s%s", show_bytes(tally.bytes).text,
                                                tally.count > 1 ? " in all" : "")
                                             .text
                                       : "",
                           remark.text);
        else
            document_entry(document, show_bytes(tally.bytes).text, "%s%s %s%s",
                           groups.order == MOST_SLACK ? "of slack in " : "",
                           show_count(tally.count).text, origin, remark.text);
        document_objects(document, row, tally, depth);
        document_ids(document, &groups.at[i].ids);
        document->elements[document->count - 1].state = groups.state;
        free(origin);
    }

    struct phrase rest = {""};
    if (groups.rest.allocations.count)
        phrase_append(&rest, tallied(groups.rest.allocations, "more allocation").text);
    if (groups.rest.resources.count)
        phrase_append(&rest, tallied(groups.rest.resources, "more resource").text);
    if (groups.order == MOST_OBJECTS)
        rest = counted(groups.rest.allocations.count + groups.rest.resources.count, "more object");
    if (groups.omitted)
        document_line(document, TONE_FAINT, "and %s", rest.text)->omitted = groups.omitted;
    free(groups.at);
}

void document_rest(struct document *document, const struct row_list *list, const char *noun)
{
    struct trace_tally rest = {list->all.count - list->count, list->all.bytes};
    for (size_t i = 0; i < list->count; i++)
        rest.bytes -= list->at[i]->bytes;
    if (rest.count)
        document_line(document, TONE_FAINT, "and %s", tallied(rest, noun).text)->omitted =
            rest.count;
}
