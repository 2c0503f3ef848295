/* The first screen of a report: the verdict, where the memory goes, and the findings with the most
 * at stake. It has at most SCREEN_LINES lines of SCREEN_COLUMNS, whatever the capture. */
#include <string.h>

#include "base/containers/arithmetic.h"
#include "output/text/text.h"

#define SCREEN_LINES 50
#define SCREEN_COLUMNS 100

/* The rows of the tree, with its totals. Findings give way before it drops below each size. */
#define MOST_TREE_ROWS 35
#define GOOD_TREE_ROWS 23
#define FAIR_TREE_ROWS 13
#define FEWEST_TREE_ROWS 3

#define MOST_HIGHLIGHTS 5
#define GOOD_HIGHLIGHTS 3
#define MANY_OFFSETS 3 /* They are worth a line that explains them. */

/* How much the screen says. */
struct plan {
    size_t tree_rows, highlights;
    bool is_terse; /* Each remark and warning is cut to one line. */
};

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

/* Returns the number of its rows. */
static size_t write_overview(struct document *document, struct report *report,
                             struct report_options options, size_t most_rows)
{
    const size_t first = document->count;
    options.lines = most_rows;
    for (size_t place = 0; section_at(place); place++) {
        if (section_at(place)->role == SECTION_OVERVIEW)
            report_section(report, place, &options, document);
    }

    size_t rows = 0;
    for (size_t i = first; i < document->count; i++)
        rows += document->elements[i].table ? document->elements[i].table->count : 0;
    return rows;
}

/* `above` is the text of the screen so far. */
static void write_footer(struct document *document, const struct report *report,
                         const struct highlights *highlights, const char *above)
{
    struct phrase sections = {""};
    for (size_t i = 0; i < highlights->count; i++) {
        const struct phrase option = phrase("--section %s", highlights->at[i].section);
        if (highlights->at[i].is_chosen && !strstr(sections.text, option.text))
            phrase_append(&sections, option.text);
    }
    phrase_append(&sections,
                  analysis_has_stacks(&report->analysis) ? "--tree site" : "--tree heap");

    size_t stripped;
    symbols_stripped(report->analysis.symbols, &stripped);
    if (stripped && count_in(above, "+0x") >= MANY_OFFSETS)
        document_paragraph(document, TONE_FAINT,
                           "Code without symbols shows as offsets. --section stripped says how to "
                           "get names.");
    document_paragraph(document, TONE_FAINT, "For more, add %s or --full to 'vkrmv report'.",
                       sections.text);
}

/* Returns the number of lines. Cuts the plan down to what there was to show. */
static size_t write_screen(struct document *document, struct report *report,
                           const struct report_options *options, struct highlights *highlights,
                           struct plan *plan)
{
    report_headlines(document, report, plan->is_terse);
    plan->tree_rows =
        smaller(plan->tree_rows, write_overview(document, report, *options, plan->tree_rows));
    if (highlights_choose(highlights, plan->highlights))
        document_heading(document, "Most at stake");
    document_highlights(document, highlights);
    document_gap(document);

    const size_t body_count = document->count;
    char *body = page_text_of(document, SCREEN_COLUMNS);
    write_footer(document, report, highlights, body);
    const struct document footer = {document->elements + body_count, document->count - body_count};
    char *rest = page_text_of(&footer, SCREEN_COLUMNS);
    const size_t lines = count_in(body, "\n") + count_in(rest, "\n");
    free(body);
    free(rest);
    return lines;
}

static size_t fewest_tree_rows(const struct plan *plan)
{
    if (plan->highlights > GOOD_HIGHLIGHTS)
        return GOOD_TREE_ROWS;
    return plan->highlights > 1 ? FAIR_TREE_ROWS : FEWEST_TREE_ROWS;
}

/* Gives up what matters least. Returns false if nothing is left to give up. */
static bool shorten(struct plan *plan, size_t excess)
{
    if (plan->tree_rows > fewest_tree_rows(plan))
        plan->tree_rows = larger(excess_over(plan->tree_rows, excess), fewest_tree_rows(plan));
    else if (plan->highlights > 1 || (plan->highlights && plan->is_terse))
        plan->highlights--;
    else if (!plan->is_terse)
        *plan = (struct plan){GOOD_TREE_ROWS, GOOD_HIGHLIGHTS, true};
    else
        return false;
    return true;
}

void report_screen(struct document *document, struct report *report,
                   const struct report_options *options)
{
    struct highlights highlights = report_highlights(report);
    struct plan plan = {MOST_TREE_ROWS, MOST_HIGHLIGHTS};
    for (;;) {
        const size_t lines = write_screen(document, report, options, &highlights, &plan);
        if (lines <= SCREEN_LINES || !shorten(&plan, lines - SCREEN_LINES))
            break;
        document_free(document);
    }
    highlights_free(&highlights);
}
