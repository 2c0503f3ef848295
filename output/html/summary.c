/* The data of a summary's page, which page/suite.js shows. */
#include "output/html/data.h"

/* For each column: its value, or -1 if that is unknown, and whether it may be more. */
static json_object *list_figures(const struct summary_row *row)
{
    json_object *list = must(json_object_new_array());
    foreach_figure_type (type, index) {
        const struct figure *figure = summary_figure(row, index);
        if (!(type->traits & FIGURE_SUMMARY))
            continue;
        json_object *pair = json_add_array(list, NULL);
        json_put_signed(pair, NULL, figure_is_unknown(figure) ? -1 : (int64_t)figure->value);
        json_put_number(pair, NULL, !figure_is_exact(figure));
    }
    return list;
}

void html_add_summary(struct html *html, const struct summary *summary)
{
    enum tone tone;
    const struct phrase sentence = summary_sentence(summary, &tone);
    data_begin_part(html);
    data_add(html, "verdict", CELLS({"tone", tone}, TEXT(html, "text", sentence.text)));
    foreach_figure_type (type, index) {
        if (type->traits & FIGURE_SUMMARY)
            data_add(html, "figures",
                     CELLS(TEXT(html, "key", type->key), TEXT(html, "title", type->title),
                           {"isRate", (type->traits & FIGURE_RATE) != 0}));
    }

    /* Of too many, the worst are kept, or the last of a series. */
    size_t kept = 0;
    for (; kept < summary->count && data_room(html); kept++) {
        const size_t place = summary->worst_first ? kept : summary->count - 1 - kept;
        const struct summary_row *row = &summary->rows[place];
        const struct cell cells[] = {
            {"place", place},
            {"tone", row->tone},
            TEXT(html, "name", row->name),
            TEXT(html, "file", row->identity.path),
            TEXT(html, "findings", row->sentence),
            TEXT(html, "per", summary_step(row)),
            {"figures", .json = list_figures(row)},
        };
        data_add(html, "captures", cells, LENGTH(cells));
    }
    data_add(html, "about",
             CELLS({"isSeries", !summary->worst_first}, {"count", summary->count},
                   {"leftOut", summary->count - kept}));
}
