/* What is live at the moment, summed by name, site, kind, format or heap. */
#include "analysis/findings/report.h"

static struct numeral count_or_blank(uint64_t count)
{
    return count ? show_count(count) : (struct numeral){""};
}

static struct groups find_groups(const struct view *view, enum grouping by)
{
    return groups_find(view->at, is_allocation_or_resource, NULL, grouping_key(by), MOST_BYTES,
                       view->top);
}

static const char *label_of(const struct group *group, enum grouping by)
{
    return by == GROUP_BY_HEAP ? heap_word(group->largest->heap)
                               : grouping_label(group->largest, by);
}

static void write_grouping(const struct view *view, struct document *document, enum grouping by)
{
    static const char *const titles[GROUPING_COUNT] = {"Name", "Site", "Kind", "Format", "Heap"};
    struct groups groups = find_groups(view, by);
    struct table table = {{{"Resources", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Allocations", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {titles[by], COLUMN_CODE}}};
    struct phrase none = phrase("(no %s)", grouping_name(by));
    struct phrase more = phrase("(%s more)", show_count(groups.omitted).text);
    for (size_t i = 0; i < groups.count + (groups.omitted != 0); i++) {
        const struct group *group = i < groups.count ? &groups.at[i] : &groups.rest;
        const char *key = i < groups.count ? label_of(group, by) : more.text;
        TABLE_ADD(&table, TONE_PLAIN, bytes_or_blank(group->resources.bytes).text,
                  count_or_blank(group->resources.count).text,
                  bytes_or_blank(group->allocations.bytes).text,
                  count_or_blank(group->allocations.count).text, key ? key : none.text);
    }
    if (table.count)
        document_heading(document, "By %s at %s", grouping_name(by), view->moment);
    document_table(document, &table);
    free(groups.at);
}

static void write_section(const struct view *view, struct document *document)
{
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        if (view->groupings & 1u << by)
            write_grouping(view, document, by);
    }
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    struct fact *all = fact_record(at, "groups");
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        struct groups groups = find_groups(view, by);
        struct fact *record = fact_record(all, grouping_name(by));
        fact_number(record, "count", groups.count + groups.omitted);
        struct fact *largest = fact_list(record, "largest");
        for (size_t i = 0; i < groups.count; i++) {
            struct fact *group = fact_record(largest, NULL);
            fact_text(group, "key", grouping_label(groups.at[i].largest, by));
            fact_tally(group, "allocations", groups.at[i].allocations);
            fact_tally(group, "resources", groups.at[i].resources);
            if (groups.at[i].shared)
                fact_number(group, "shared_bytes", groups.at[i].shared);
        }
        free(groups.at);
    }
}

static const struct section sections[] = {
    {"groups", 60, SECTION_LISTING, write_section},
    {0},
};

const struct finding groups_finding = {
    .sections = sections,
    .facts = add_facts,
};
