/* The first screen of a report: the verdict, where the memory goes, and the findings with the most
 * at stake. It has at most SCREEN_LINES lines of SCREEN_COLUMNS, whatever the capture. */
#include <string.h>

#include "output/text/text.h"

#define SCREEN_LINES 50
#define SCREEN_COLUMNS 100

#define MOST_TREE_LINES 32
#define GOOD_TREE_LINES 20 /* Findings give way before the tree gets less. */
#define FEWEST_TREE_LINES 2
#define MOST_HIGHLIGHTS 5
#define GOOD_HIGHLIGHTS 3
#define MANY_OFFSETS 3 /* They are worth a line that explains them. */

/* How much the screen says. */
struct plan {
    size_t tree_lines, highlights;
    bool is_terse; /* Each remark and warning is cut to one line. */
};

/* Whether the screen so far has several sites in binaries without symbols. */
static bool shows_offsets(const struct document *document, const struct report *report)
{
    size_t stripped, count = 0;
    symbols_stripped(report->analysis.symbols, &stripped);
    char *text = stripped ? page_text_of(document, SCREEN_COLUMNS) : NULL;
    for (const char *at = text; at && (at = strstr(at, "+0x")); at++)
        count++;
    free(text);
    return count >= MANY_OFFSETS;
}

static void write_footer(struct document *document, const struct report *report,
                         const struct highlights *highlights)
{
    struct phrase sections = {""};
    for (size_t i = 0; i < highlights->count; i++) {
        const struct phrase option = phrase("--section %s", highlights->at[i].section);
        if (!strstr(sections.text, option.text))
            phrase_append(&sections, option.text);
    }
    phrase_append(&sections,
                  analysis_has_stacks(&report->analysis) ? "--tree site" : "--tree heap");
    const bool explains_offsets = shows_offsets(document, report);
    document_gap(document);
    if (explains_offsets)
        document_paragraph(document, TONE_FAINT,
                           "Code without symbols shows as offsets. --section stripped says how to "
                           "get names.");
    document_paragraph(document, TONE_FAINT, "For more, add %s or --full to 'vkrmv report'.",
                       sections.text);
}

static void write_screen(struct document *document, struct report *report,
                         struct report_options options, struct plan plan)
{
    report_headlines(document, report, plan.is_terse);
    options.lines = plan.tree_lines;
    for (size_t place = 0; section_at(place); place++) {
        if (section_at(place)->role == SECTION_OVERVIEW)
            report_section(report, place, &options, document);
    }

    struct highlights highlights = report_highlights(report, plan.highlights);
    if (highlights.count)
        document_heading(document, "Most at stake");
    document_highlights(document, &highlights);
    write_footer(document, report, &highlights);
    highlights_free(&highlights);
}

static size_t count_lines(const struct document *document)
{
    size_t lines = 0;
    char *text = page_text_of(document, SCREEN_COLUMNS);
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        lines++;
    free(text);
    return lines;
}

/* Gives up what matters least. Returns false if nothing is left to give up. */
static bool shorten(struct plan *plan, size_t excess)
{
    const size_t fewest = plan->highlights > GOOD_HIGHLIGHTS ? GOOD_TREE_LINES
                          : plan->highlights > 1             ? GOOD_TREE_LINES / 2
                                                             : FEWEST_TREE_LINES;
    if (plan->tree_lines > fewest)
        plan->tree_lines = plan->tree_lines > fewest + excess ? plan->tree_lines - excess : fewest;
    else if (plan->highlights > 1 || (plan->highlights && plan->is_terse))
        plan->highlights--;
    else if (!plan->is_terse)
        *plan = (struct plan){GOOD_TREE_LINES, GOOD_HIGHLIGHTS, true};
    else
        return false;
    return true;
}

void report_screen(struct document *document, struct report *report,
                   const struct report_options *options)
{
    struct plan plan = {MOST_TREE_LINES, MOST_HIGHLIGHTS};
    for (;;) {
        write_screen(document, report, *options, plan);
        const size_t lines = count_lines(document);
        if (lines <= SCREEN_LINES || !shorten(&plan, lines - SCREEN_LINES))
            return;
        document_free(document);
    }
}
