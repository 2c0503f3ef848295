#include "cli/views/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/util/memory.h"
#include "cli/util/units.h"

struct phrase counted(uint64_t count, const char *noun)
{
    struct phrase result = phrase("%s %s%s", show_count(count).text, noun, count == 1 ? "" : "s");
    size_t length = strlen(result.text);
    if (count != 1 && (result.text[length - 2] == 's' || strstr(noun, "memory")))
        result.text[length - 1] = '\0';
    for (char *at = result.text; (at = strchr(at, '_'));)
        *at = ' ';
    return result;
}

struct phrase tallied(struct trace_tally tally, const char *noun)
{
    return phrase("%s (%s)", counted(tally.count, noun).text, show_bytes(tally.bytes).text);
}

struct phrase signed_bytes(uint64_t old, uint64_t new)
{
    if (new < old)
        return phrase("-%s", show_bytes(old - new).text);
    return phrase("%s%s", new > old ? "+" : "", show_bytes(new - old).text);
}

struct phrase percent(uint64_t part, uint64_t whole)
{
    if (!whole)
        return (struct phrase){""};
    double share = 100 * (double)part / (double)whole;
    if (part && share < 1)
        return phrase("<1%%");
    return phrase("%.0f%%", part < whole && share > 99 ? 99 : share);
}

struct phrase when(const struct analysis *analysis, uint64_t time, uint64_t frame)
{
    uint64_t frames = analysis_totals(analysis)->now.frame;
    if (frame < frames)
        return phrase("at %s, frame %" PRIu64, show_duration(time).text, frame);
    return phrase("at %s%s", show_duration(time).text, frames ? ", after the last frame" : "");
}

void phrase_append(struct phrase *list, const char *more)
{
    if (*more)
        *list = phrase("%s%s%s", list->text, list->text[0] ? ", " : "", more);
}

const char *item_label(const struct item *item)
{
    return item->name ? item->name : item->stack->site;
}

/* `remark` is about them all, and the details that follow it are about the example. */
static void page_origin(struct page *page, const char *lead, struct trace_tally tally,
                        const struct item *example, const char *remark, size_t depth)
{
    struct phrase details = {""};
    bool alike = tally.bytes == tally.count * example->bytes;
    if (tally.count > 1)
        details = phrase(alike ? "each %s" : "the largest %s", show_bytes(example->bytes).text);
    phrase_append(&details, item_describe(example).text);
    if (example->role == ROLE_ALLOCATION)
        phrase_append(&details, phrase("%s heap", trace_heap_name(example->heap)).text);
    else if (!example->memory)
        phrase_append(&details, "no memory");

    char *name =
        example->name ? new_text("%s \"%s\"", tally.count > 1 ? " like" : "", example->name) : NULL;
    char *text = new_text(
        "%s%s%s%s%s", counted(tally.count, item_kind_name(example)).text, name ? name : "",
        details.text[0] ? phrase(" (%s)", details.text).text : "", *remark ? ", " : "", remark);
    page_entry(page, lead, text);
    page_stack(page, example->stack, depth);
    free(text);
    free(name);
}

void page_groups(struct page *page, const struct analysis *analysis, const struct groups *groups,
                 size_t depth)
{
    for (const struct group *group = groups->at; group < groups->at + groups->count; group++) {
        const struct item *item = group->largest;
        struct trace_tally tally = group_tally(group);
        struct phrase remark = {""};
        if (groups->of_slack)
            remark = tally.count > 1 ? phrase("unused")
                                     : phrase("unused out of %s", show_bytes(item->bytes).text);
        else if (tally.count == 1)
            remark = phrase("created %s", when(analysis, item->time, item->frame).text);
        page_origin(page, show_bytes(tally.bytes).text, tally, item, remark.text, depth);
    }

    struct phrase rest = {""};
    if (groups->rest.allocations.count)
        phrase_append(&rest, tallied(groups->rest.allocations, "more allocation").text);
    if (groups->rest.resources.count)
        phrase_append(&rest, tallied(groups->rest.resources, "more resource").text);
    if (groups->omitted)
        page_line(page, TONE_FAINT, "and %s", rest.text);
}

void page_origins(struct page *page, const struct analysis *analysis,
                  const struct origin_list *list)
{
    struct groups groups =
        groups_find(list->state, GROUP_BY_ORIGIN, list->filter, list->data, list->limit);
    page_groups(page, analysis, &groups, list->depth);
    free(groups.at);
}

void page_growing(struct page *page, const struct analysis *analysis, size_t limit, size_t depth)
{
    const struct growth *growth = &analysis->growth;
    const struct changes *growing = &analysis->growing;
    for (size_t i = 0; i < growing->count && i < limit; i++) {
        const struct change *change = &growing->at[i];
        struct phrase remark =
            phrase("up from %s in %s: %s per %s", show_count(change->old.count).text,
                   counted(growth->to.step - growth->from.step, growth->unit).text,
                   show_bytes(growth_share(growth, change_bytes(change))).text, growth->unit);
        page_origin(page, signed_bytes(change->old.bytes, change->new.bytes).text, change->new,
                    change->new_item, remark.text, depth);
    }
    if (growing->count > limit)
        page_line(page, TONE_FAINT, "and %s more", show_count(growing->count - limit).text);
}
