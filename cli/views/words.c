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

/* "3 buffers like \"mesh 1\" (each 4 KiB, vertex)". For the caller to free. */
static char *describe_origin(struct trace_tally tally, const struct item *example)
{
    struct phrase details = {""};
    bool alike = tally.bytes == tally.count * example->bytes;
    if (tally.count > 1)
        details = phrase("%s %s", alike ? "each" : "the largest", show_bytes(example->bytes).text);
    phrase_append(&details, item_describe(example).text);
    if (example->role == ROLE_ALLOCATION)
        phrase_append(&details, phrase("%s heap", trace_heap_name(example->heap)).text);
    else if (!example->memory && example->heap == TRACE_HEAP_NONE)
        phrase_append(&details, "no memory");

    const char *name = example->name;
    return new_text("%s%s%s%s%s", counted(tally.count, item_kind_name(example)).text,
                    !name             ? ""
                    : tally.count > 1 ? " like \""
                                      : " \"",
                    name ? name : "", name ? "\"" : "",
                    details.text[0] ? phrase(" (%s)", details.text).text : "");
}

/* A resource and its memory often come from one place, which is then given once, after both. */
static void write_stack(struct page *page, const struct item *item, const struct item *next,
                        size_t depth)
{
    if (!next || stack_identity(item->stack) != stack_identity(next->stack))
        page_stack(page, item->stack, depth);
}

void page_groups(struct page *page, const struct analysis *analysis, const struct groups *groups,
                 size_t depth)
{
    for (size_t i = 0; i < groups->count; i++) {
        const struct item *item = groups->at[i].largest;
        struct trace_tally tally = group_tally(&groups->at[i]);
        char *origin = describe_origin(tally, item);
        struct phrase remark = {""};
        if (tally.count == 1)
            remark = groups->of_slack
                         ? phrase(" of %s", show_bytes(item->bytes).text)
                         : phrase(", created %s", when(analysis, item->time, item->frame).text);
        page_entry(page, show_bytes(tally.bytes).text, "%s%s%s",
                   groups->of_slack ? "unused in " : "", origin, remark.text);
        write_stack(page, item, i + 1 < groups->count ? groups->at[i + 1].largest : NULL, depth);
        free(origin);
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
    size_t count = growing->count < limit ? growing->count : limit;
    for (size_t i = 0; i < count; i++) {
        const struct change *change = &growing->at[i];
        char *origin = describe_origin(change->new, change->new_item);
        page_entry(page, signed_bytes(0, growth_share(growth, change_bytes(change))).text,
                   "per %s: from %s to %s in %s", growth->unit, show_count(change->old.count).text,
                   origin, counted(growth->to.step - growth->from.step, growth->unit).text);
        write_stack(page, change->new_item, i + 1 < count ? change[1].new_item : NULL, depth);
        free(origin);
    }
    if (growing->count > limit)
        page_line(page, TONE_FAINT, "and %s more", show_count(growing->count - limit).text);
}
