/* Many captures as text or Markdown. */
#include <string.h>

#include "base/program/maps.h"
#include "output/text/text.h"

#define SHORT_TABLE_ROWS 20
#define SERIES_BYTES 48000 /* For the rows of a series in Markdown, before escaping... */
#define ROW_BYTES 100      /* ...of which so many go to the figures of each. */

/* Then only their files tell some captures apart. */
static bool names_repeat(const struct summary *summary)
{
    struct interner names = {0};
    bool repeat = false;
    for (size_t i = 0; !repeat && i < summary->count; i++) {
        const char *name = summary->rows[i].name;
        bool *seen = intern_entry(&names, name, strlen(name), sizeof *seen);
        repeat = *seen;
        *seen = true;
    }
    intern_clear(&names);
    return repeat;
}

static struct phrase show_figure(const struct figure *figure)
{
    if (figure_is_unknown(figure))
        return phrase("?");
    return figure->most ? figure_text_per(figure) : phrase("0");
}

/* How the peak differs from that of the row before, in a series. */
static struct phrase show_change(const struct summary *summary, const struct summary_row *row)
{
    if (summary->worst_first || row == summary->rows || !row->complete || !row[-1].complete)
        return (struct phrase){""};
    const uint64_t before = summary_peak(row - 1)->value, after = summary_peak(row)->value;
    return before == after ? (struct phrase){""} : signed_bytes(before, after);
}

static const char *remark_of(const struct summary_row *row)
{
    return row->tone == TONE_BAD || !row->complete ? row->sentence : "";
}

void summary_title(struct document *document, const struct summary *summary)
{
    const size_t folder = summary_folder_length(summary);
    document_title(document, "GPU memory of %s%s%.*s", summary_captures(summary).text,
                   folder ? " in " : "", (int)folder, folder ? summary->rows[0].identity.path : "");
}

/* Of a series that is too long, the end matters most. */
static size_t first_shown(const struct summary *summary, size_t top, bool markdown)
{
    size_t first = summary->count;
    for (size_t bytes = 0; first && summary->count - first < top; first--) {
        const struct summary_row *row = &summary->rows[first - 1];
        bytes +=
            strlen(row->name) + strlen(row->identity.path) + strlen(remark_of(row)) + ROW_BYTES;
        if (markdown && bytes > SERIES_BYTES)
            break;
    }
    return first;
}

/* A table's columns are made with its first row. */
struct line {
    struct table *table;
    struct phrase figures[TABLE_COLUMNS];
    const char *cells[TABLE_COLUMNS];
    size_t count;
};

static void add_cell(struct line *line, const char *title, enum column_style style,
                     const char *text)
{
    if (line->count == TABLE_COLUMNS)
        abort();
    line->table->columns[line->count] = (struct column){title, style};
    line->cells[line->count++] = text;
}

static void add_figure(struct line *line, const char *title, struct phrase text)
{
    struct phrase *kept = &line->figures[line->count];
    add_cell(line, title, COLUMN_FIGURE, kept->text);
    *kept = text;
}

static void add_row(struct table *table, const struct summary *summary,
                    const struct summary_row *row, const char *file)
{
    struct line line = {table};
    add_cell(&line, "Capture", COLUMN_NAME, row->name);
    add_cell(&line, "File", COLUMN_NAME, file);
    foreach_figure_type (type, index) {
        const struct figure *figure = summary_figure(row, index);
        if (type->traits & FIGURE_SUMMARY)
            add_figure(&line, type->title, show_figure(figure));
        if (figure == summary_peak(row))
            add_figure(&line, "Change", show_change(summary, row));
    }
    add_cell(&line, "Findings", COLUMN_PROSE, remark_of(row));
    table_add(table, row->tone == TONE_BAD ? TONE_BAD : TONE_PLAIN, line.cells);
}

void summary_document(struct document *document, const struct summary *summary, size_t top,
                      bool markdown)
{
    const size_t folder = summary_folder_length(summary);
    const size_t first = summary->worst_first ? 0 : first_shown(summary, top, markdown);
    const bool with_files = names_repeat(summary);
    struct table table = {0};
    for (size_t i = first; i < summary->count && i - first < top; i++) {
        const struct summary_row *row = &summary->rows[i];
        add_row(&table, summary, row, with_files ? row->identity.path + folder : "");
    }

    enum tone tone;
    const struct phrase sentence = summary_sentence(summary, &tone);
    summary_title(document, summary);
    document_paragraph(document, tone, "%s", sentence.text);
    document_gap(document);
    document_paragraph(document, TONE_FAINT,
                       "%s%s:", summary->worst_first ? "Worst first" : "In order",
                       first ? phrase(", without the first %s", show_count(first).text).text : "");
    document_table(document, &table);
    document_more(document, first + table.count, summary->count);
}

void summary_short_table(struct document *document, const struct summary *summary, bool judged)
{
    const size_t folder = summary_folder_length(summary);
    struct table table = {{{"Result"},
                           {"Capture", COLUMN_NAME},
                           {"Peak", COLUMN_FIGURE},
                           {"Limits met", COLUMN_FIGURE},
                           {"File", COLUMN_NAME, !names_repeat(summary)},
                           {"Findings", COLUMN_PROSE}}};
    for (size_t i = 0; i < summary->count && i < SHORT_TABLE_ROWS; i++) {
        const struct summary_row *row = &summary->rows[i];
        TABLE_ADD(&table, judged ? status_tone(row->status) : row->tone,
                  judged ? status_word(row->status) : "", row->name,
                  show_figure(summary_peak(row)).text,
                  row->limits ? phrase("%zu of %zu", row->met, row->limits).text : "",
                  row->identity.path + folder, judged ? "" : remark_of(row));
    }
    document_gap(document);
    document_table(document, &table);
    if (summary->count > table.count)
        document_line(document, TONE_FAINT, "and %s more, which 'vkrmv report --summary' lists",
                      show_count(summary->count - table.count).text);
}

void summary_offenders(struct document *document, const struct summary *summary, size_t top)
{
    const size_t folder = summary_folder_length(summary);
    const bool with_files = names_repeat(summary);
    size_t count = 0;
    for (const struct summary_row *row = summary->rows; row < summary->rows + summary->count;
         row++) {
        if (!row->offence || count++ >= top)
            continue;
        if (count == 1)
            document_heading(document, "Captures that did not pass");
        document_entry(document, status_word(row->status), "%s%s%s: %s", row->name,
                       with_files ? " in " : "", with_files ? row->identity.path + folder : "",
                       row->offence);
    }
    document_more(document, top, count);
}
