#include "cli/gate/summary_page.h"

#include "cli/input/report.h"
#include "output/html/html.h"

#define FEW_CAPTURES 12 /* Of so few, all have their reports. */
#define MOST_COMPARISONS 8

struct summary_page {
    const struct inputs *inputs;
    const struct symbol_options *symbols;
    struct summary *summary;
    struct html *html;
    struct courses courses;
    struct summary_links *links;
};

static void add_capture(struct summary_page *page, size_t index, bool is_series)
{
    struct input *input = &page->inputs->at[index];
    struct report report;
    input_open_report(&report, input, page->symbols);
    bool fine = !report_read_at(&report, NULL);
    const struct summary_row *row = summary_add(page->summary, &report, SUMMARY_COLUMNS);

    page->links[index] = (struct summary_links){SIZE_MAX, SIZE_MAX};
    if (fine && (row->tone == TONE_BAD || page->inputs->count <= FEW_CAPTURES) &&
        (fine = !html_add_report(page->html, &report)))
        page->links[index].report = html_part_count(page->html) - 1;
    courses_add(&page->courses, fine && row->complete ? &report : NULL, is_series);
    if (!fine)
        input_error(input, &report.analysis.error);
    report_close(&report);
}

static void add_comparison(struct summary_page *page, size_t before, size_t index)
{
    struct report old, new;
    input_open_report(&old, &page->inputs->at[before], page->symbols);
    input_open_report(&new, &page->inputs->at[index], page->symbols);
    if (!report_read_at(&old, NULL) && !report_read_at(&new, NULL)) {
        struct comparison comparison;
        comparison_make(&comparison, &old, &new, (const struct amount *[2]){NULL});
        comparison_break_down(&comparison, &old, &new);
        page->links[index].comparison = html_part_count(page->html);
        html_add_comparison(page->html, &comparison, &old, &new);
        comparison_free(&comparison);
    }
    report_close(&old);
    report_close(&new);
}

static bool has_risen(const struct courses *courses, size_t index)
{
    for (size_t i = 0; i < courses->count; i++) {
        if (courses->at[i].readings[index].movement == MOVEMENT_RISE)
            return true;
    }
    return false;
}

/* Of many rises, the latest are explained. */
static void explain_rises(struct summary_page *page)
{
    for (size_t i = 0; i < page->courses.count; i++)
        rises_find(page->courses.at[i].readings, page->courses.length);
    for (size_t index = page->courses.length, count = 0; --index && count < MOST_COMPARISONS;) {
        size_t before = index - 1;
        while (before && !page->summary->rows[before].complete)
            before--;
        if (has_risen(&page->courses, index)) {
            add_comparison(page, before, index);
            count++;
        }
    }
}

void summary_write_page(FILE *stream, struct summary *summary, const struct inputs *inputs,
                        const struct symbol_options *symbols, bool is_series)
{
    struct summary_page page = {inputs, symbols, summary, html_open("summary", inputs->count)};
    page.links = new_array(inputs->count, sizeof *page.links);
    for (size_t i = 0; i < inputs->count; i++)
        add_capture(&page, i, is_series);
    if (is_series)
        explain_rises(&page);
    else
        summary_sort(summary, false);

    add_unreadable_inputs(page.html, inputs);
    html_add_summary(page.html, summary, &page.courses, page.links);
    html_write(page.html, stream);
    html_close(page.html);
    courses_free(&page.courses);
    free(page.links);
}
