/* The largest buffers and images at the moment. */
#include "analysis/findings/report.h"

static void write_section(const struct view *view, struct document *document)
{
    struct row_list list = state_largest(view->at, is_resource, NULL, view->top);
    struct table table = {{{"Size", COLUMN_FIGURE},
                           {"Kind"},
                           {"Heap", .optional = true},
                           {"Details"},
                           {"Last touched", .optional = true},
                           {label_title(view->analysis), COLUMN_CODE}}};
    for (size_t i = 0; i < list.count; i++) {
        const struct lifetime *row = list.at[i];
        TABLE_ADD(&table, TONE_PLAIN, show_bytes(row->bytes).text, lifetime_kind_name(row),
                  row->memory ? heap_word(row->heap) : "unbound", lifetime_describe(row).text,
                  lifetime_describe_use(row, !view->totals->now.frame).text, lifetime_label(row));
    }
    if (list.count)
        document_heading(document, "Largest resources at %s", view->moment);
    document_table(document, &table);
    document_rest(document, &list, "more resource");
    free(list.at);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    fact_kinds(at, "live", view->at->kinds);
    fact_largest(at, "resources", view->at, is_resource, view->top);
}

static const struct section sections[] = {
    {"resources", 40, SECTION_LISTING, write_section},
    {0},
};

const struct finding resources_finding = {
    .sections = sections,
    .facts = add_facts,
};
