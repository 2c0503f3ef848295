/* The part for a summary, which page/suite.js shows. */
#include "output/html/writers.h"

/* A figure is always shown. A category, which has no traits, only if it ever has bytes. */
static bool is_shown(const struct course *course, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (course->readings[i].value)
            return true;
    }
    return course->traits != 0;
}

/* The readings of each figure follow each other, in the order of the rows. */
static void write_course(struct part_of_page *part, const struct summary *summary,
                         const struct course *course)
{
    static const char *const movements[] = {
        [MOVEMENT_NOISE] = "noise", [MOVEMENT_FALL] = "fall", [MOVEMENT_RISE] = "rise"};
    part_add(part, "figures",
             CELLS(TEXT(part, "key", course->key), TEXT(part, "title", course->title),
                   {"isColumn", (course->traits & FIGURE_SUMMARY) != 0},
                   {"isRate", (course->traits & FIGURE_RATE) != 0}));
    for (size_t i = 0; i < summary->count; i++) {
        const struct reading *reading = &course->readings[summary->rows[i].index];
        part_add(part, "readings",
                 CELLS({"isKnown", reading->is_known}, {"isExact", reading->is_exact},
                       {"value", reading->value}, TEXT(part, "per", reading->per),
                       TEXT(part, "movement", movements[reading->movement]),
                       {"level", reading->level}, {"allowance", reading->allowance}));
    }
}

void html_add_summary(struct html *html, const struct summary *summary,
                      const struct courses *courses, const struct summary_links *links)
{
    struct part_of_page *part = part_open();
    const size_t folder = summary_folder_length(summary);
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->count;
         row++) {
        const struct summary_links *link = &links[row->index];
        part_add(
            part, "captures",
            CELLS(TEXT(part, "name", row->name), TEXT(part, "file", row->identity.path + folder),

                  TEXT(part, "tone", tone_name(row->tone)), TEXT(part, "verdict", row->sentence),
                  {"report", link->report == SIZE_MAX ? NO_INDEX : link->report},
                  {"comparison", link->comparison == SIZE_MAX ? NO_INDEX : link->comparison}));
    }
    for (size_t i = 0; i < courses->count; i++) {
        if (is_shown(&courses->at[i], courses->length))
            write_course(part, summary, &courses->at[i]);
    }
    part_add(part, "about", CELLS({"isSeries", !summary->worst_first}));

    char *shared = new_text("%.*s", (int)folder, summary->rows[0].identity.path);
    const struct phrase name = summary_captures(summary);
    struct part_heading heading = {"summary", name.text, shared};
    const struct phrase sentence = summary_sentence(summary, &heading.tone);
    heading.verdict = sentence.text;
    html_add_part(html, part, heading);
    free(shared);
}
