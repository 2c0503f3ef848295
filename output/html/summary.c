/* The data of a summary's page, which page/suite.js shows. */
#include "output/html/data.h"

/* -1 stands for unknown. */
static struct cell figure_cell(const struct summary_row *row, const char *key)
{
    const struct summary_figure *figure = summary_figure(row, key);
    return (struct cell){key, figure ? figure->most : 0,
                         figure ? NULL : must(json_object_new_int(-1))};
}

void html_add_summary(struct html *html, const struct summary *summary)
{
    enum tone tone;
    const struct phrase sentence = summary_sentence(summary, &tone);
    data_begin_part(html);
    data_add(html, "verdict", CELLS({"tone", tone}, TEXT(html, "text", sentence.text)));

    /* Of too many, the worst are kept, or the last of a series. */
    size_t kept = 0;
    for (; kept < summary->count && data_room(html); kept++) {
        const size_t place = summary->worst_first ? kept : summary->count - 1 - kept;
        const struct summary_row *row = &summary->rows[place];
        const struct summary_figure *growth = summary_figure(row, "growth");
        const struct cell cells[] = {
            {"place", place},
            {"tone", row->tone},
            TEXT(html, "name", row->name),
            TEXT(html, "file", row->path),
            TEXT(html, "findings", row->sentence),
            TEXT(html, "per", growth ? growth->per : NULL),
            figure_cell(row, "peak"),
            figure_cell(row, "used"),
            figure_cell(row, "leaked"),
            figure_cell(row, "growth"),
        };
        data_add(html, "captures", cells, LENGTH(cells));
    }
    data_add(html, "about",
             CELLS({"isSeries", !summary->worst_first}, {"count", summary->count},
                   {"leftOut", summary->count - kept}));
}
