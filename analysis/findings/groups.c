/* What is live at the moment, summed by name, site, kind, format or heap. */
#include "analysis/findings/report.h"

static struct figure count_or_blank(uint64_t count)
{
    return count ? show_count(count) : (struct figure){""};
}

static void write_grouping(const struct view *view, struct document *document, enum grouping by)
{
    static const char *const titles[GROUPING_COUNT] = {"Name", "Site", "Kind", "Format", "Heap"};
    struct groups groups = groups_find(view->at, by, item_is_live, NULL, view->top);
    struct table table = {{{"Resources", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {"Allocations", COLUMN_FIGURE},
                           {"Count", COLUMN_FIGURE, true},
                           {titles[by], COLUMN_CODE}}};
    struct phrase none = phrase("(no %s)", grouping_name(by));
    struct phrase more = phrase("(%s more)", show_count(groups.omitted).text);
    for (size_t i = 0; i < groups.count + (groups.omitted != 0); i++) {
        const struct group *group = i < groups.count ? &groups.at[i] : &groups.rest;
        const char *key = i < groups.count ? item_property(group->largest, by) : more.text;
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

/* Of most of the resources. */
static bool stacks_say_something(const struct state *state)
{
    size_t count = 0;
    state_foreach (item, state)
        count +=
            item_is_live_resource(item, NULL) && item->stack->site && !item->stack->says_nothing;
    return count > state->resources.count / 2;
}

static void write_section(const struct view *view, struct document *document)
{
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        if (view->groupings & 1u << by)
            write_grouping(view, document, by);
    }
    if (view->groupings || view->at->resources.count <= view->top)
        return;
    /* Otherwise names, sizes and usage are the best sign of a purpose. */
    if (stacks_say_something(view->at)) {
        write_grouping(view, document, GROUP_BY_SITE);
    } else {
        document_heading(document, "Similar resources together, at %s", view->moment);
        document_groups(document, view->analysis,
                        origins_of(view->at, item_is_live_resource, view->top), 0);
    }
}

static void write_fields(const struct view *view, json_object *capture, json_object *at)
{
    json_object *all = json_add_object(at, "groups");
    for (enum grouping by = 0; by < GROUPING_COUNT; by++) {
        struct groups groups = groups_find(view->at, by, item_is_live, NULL, view->top);
        json_object *object = json_add_object(all, grouping_name(by));
        json_put_number(object, "count", groups.count + groups.omitted);
        json_object *largest = json_add_array(object, "largest");
        for (size_t i = 0; i < groups.count; i++) {
            json_object *group = json_add_object(largest, NULL);
            json_put_text(group, "key", item_property(groups.at[i].largest, by));
            json_put_tally(group, "allocations", groups.at[i].allocations);
            json_put_tally(group, "resources", groups.at[i].resources);
        }
        free(groups.at);
    }
}

const struct finding groups_finding = {
    .section = write_section,
    .fields = write_fields,
};
