#include "cli/watch/screen.h"

#include <string.h>

#include "analysis/model/describe.h"
#include "base/containers/arithmetic.h"
#include "base/text/phrase.h"
#include "cli/watch/canvas.h"

#define MARGIN 11       /* For the titles of rows. */
#define HEAP_MARGIN 20  /* For the titles of heaps. */
#define FIGURE 11       /* A column of sizes, with a space before it. */
#define ROOMY_ROWS 22   /* From this height on, sections have empty lines between them. */
#define WIDE_COLUMNS 76 /* From this width on, lesser figures are shown too. */
#define MOST_CHART_ROWS 10
#define TOTALS_ROWS 10 /* A tree with this many rows ends with its totals. */

struct drawing {
    struct canvas canvas;
    const struct screen *screen;
    struct target *target;
    const struct trace_totals *totals;
};

static bool is_wide(const struct canvas *canvas)
{
    return canvas->columns >= WIDE_COLUMNS;
}

/* Before the last, which is for the keys. */
static unsigned rows_left(const struct canvas *canvas)
{
    return canvas->row + 1 < canvas->rows ? canvas->rows - canvas->row - 1 : 0;
}

static void start_section(struct canvas *canvas)
{
    if (canvas->rows >= ROOMY_ROWS)
        canvas_end_line(canvas);
}

static void start_row(struct canvas *canvas, enum style style, const char *title)
{
    canvas_whole(canvas, style, " %-*s", MARGIN - 1, title);
}

static enum style change_style(uint64_t before, uint64_t after)
{
    return after > before ? STYLE_WARNING : after < before ? STYLE_GOOD : STYLE_FAINT;
}

static void draw_title(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct target *target = drawing->target;
    const struct trace_info *info = &target->follower->info;
    struct phrase status = phrase("%s", show_duration(target->chart.time).text);
    if (drawing->totals->now.frame)
        phrase_append(&status, counted(drawing->totals->now.frame, "frame").text);
    if (target->behind)
        phrase_append(&status, "catching up");
    else if (target_is_over(target))
        phrase_append(&status, target_why_incomplete(target) ? "incomplete" : "ended");

    const unsigned columns = canvas->columns, status_width = strlen(status.text) + 3;
    const bool has_status = columns >= status_width + 20;
    canvas->columns -= has_status ? status_width : 0;
    if (drawing->screen->count > 1)
        canvas_text(canvas, STYLE_BANNER, " [%zu/%zu]", drawing->screen->index + 1,
                    drawing->screen->count);
    canvas_text(canvas, STYLE_BANNER, " %s (pid %d) on %s", trace_info_name(info),
                target->journal.pid, info->gpu.name);
    canvas_pad(canvas, STYLE_BANNER, canvas->columns);
    canvas->columns = columns;
    canvas_whole(canvas, STYLE_BANNER, "  %s ", status.text);
    canvas_end_line(canvas);
}

static void draw_figure(struct canvas *canvas, const char *title, enum style style,
                        const char *figure)
{
    if (canvas->column + strlen(title) + strlen(figure) + 4 > canvas->columns)
        return;
    canvas_whole(canvas, STYLE_FAINT, "   %s ", title);
    canvas_whole(canvas, style, "%s", figure);
}

/* Those that have been seen, of the faults that are rates (FIGURE_RATE) or of the others (0). */
static struct phrase list_faults(const struct drawing *drawing, unsigned rate)
{
    struct phrase list = {""};
    foreach_figure_type (type, index) {
        if (!(type->traits & FIGURE_FAULT) || (type->traits & FIGURE_RATE) != rate)
            continue;
        const struct figure *figure = report_figure(&drawing->target->report, index);
        if (figure->tone != TONE_BAD)
            continue;
        if (rate && !figure_is_count(figure)) /* The row's title says the rest. */
            phrase_append(&list, phrase("%s per %s", figure_text(figure).text, figure->per).text);
        else
            phrase_append(&list, figure_statement(figure).text);
    }
    return list;
}

static bool rates_are_exact(const struct drawing *drawing)
{
    foreach_figure_type (type, index) {
        if (type->traits & FIGURE_RATE &&
            !figure_is_exact(report_figure(&drawing->target->report, index)))
            return false;
    }
    return true;
}

static void draw_totals(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct trace_totals *totals = drawing->totals;
    const struct trace_tally *live = totals->live;
    start_row(canvas, STYLE_FAINT, "Allocated");
    canvas_whole(canvas, STYLE_STRONG, "%s", show_bytes(live[TRACE_KIND_ALLOCATION].bytes).text);
    const struct phrase faults = list_faults(drawing, 0);
    if (faults.text[0])
        canvas_text(canvas, STYLE_BAD, "   %s", faults.text);
    draw_figure(canvas, "peak", STYLE_STRONG, show_bytes(totals->peak_bytes).text);
    draw_figure(canvas, "bound", STYLE_STRONG, show_bytes(totals->bound).text);
    draw_figure(canvas, "images", STYLE_PLAIN, show_count(live[TRACE_KIND_IMAGE].count).text);
    draw_figure(canvas, "buffers", STYLE_PLAIN, show_count(live[TRACE_KIND_BUFFER].count).text);
    canvas_end_line(canvas);
}

static void draw_growth(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct phrase faults = list_faults(drawing, FIGURE_RATE);
    start_row(canvas, STYLE_FAINT, "Growth");
    if (faults.text[0])
        canvas_text(canvas, STYLE_BAD, "%s", faults.text);
    else if (rates_are_exact(drawing))
        canvas_whole(canvas, STYLE_GOOD, "none");
    else
        canvas_whole(canvas, STYLE_PLAIN, "unknown");

    struct chart_level before, after;
    const unsigned seconds = chart_recent(&drawing->target->chart, &before, &after);
    if (seconds) {
        draw_figure(canvas, phrase("in %u s: allocated", seconds).text,
                    change_style(before.allocated, after.allocated),
                    signed_bytes(before.allocated, after.allocated).text);
        if (is_wide(canvas))
            draw_figure(canvas, "bound", change_style(before.bound, after.bound),
                        signed_bytes(before.bound, after.bound).text);
    }
    canvas_end_line(canvas);
}

/* A `size` of 0 is unknown. */
static void draw_heap(struct canvas *canvas, const char *title, enum trace_heap heap,
                      uint64_t bytes, uint64_t peak, uint64_t size)
{
    if ((!size && !peak) || !rows_left(canvas))
        return;

    struct phrase rest = {""};
    if (is_wide(canvas))
        rest = phrase(" %s %-10s peak %-10s", size ? "of" : "  ", size ? show_bytes(size).text : "",
                      show_bytes(peak).text);
    const unsigned margin = canvas->columns >= HEAP_MARGIN + FIGURE ? HEAP_MARGIN : MARGIN;
    const unsigned others = margin + FIGURE + strlen(rest.text);
    canvas_whole(canvas, STYLE_LOCAL + heap, " %-*.*s", (int)margin - 1, (int)margin - 1, title);
    if (canvas->columns > others)
        canvas_bar(canvas, STYLE_LOCAL + heap, canvas->columns - others, bytes, size ? size : peak);
    canvas_whole(canvas, STYLE_STRONG, "%*s", canvas->columns < others ? 0 : FIGURE,
                 show_bytes(bytes).text);
    canvas_whole(canvas, STYLE_FAINT, "%s", rest.text);
    canvas_end_line(canvas);
}

/* Vulkan's heaps, numbered where their names are alike; or else RMV's. */
static void draw_heaps(struct drawing *drawing)
{
    const struct trace_ledger *ledger = drawing->target->consumer.ledger;
    trace_foreach_heap (heap, ledger) {
        const char *name = heap_word(heap->is.heap);
        const struct phrase numbered = phrase("%u %s", (unsigned)heap->is.index, name);
        draw_heap(&drawing->canvas, trace_heap_is_alone(ledger, heap) ? name : numbered.text,
                  heap->is.heap, heap->live.bytes, heap->peak, heap->is.size);
    }
    for (enum trace_heap heap = 0; heap < TRACE_HEAP_COUNT && !ledger->memory.heap_count; heap++)
        draw_heap(&drawing->canvas, heap_word(heap), heap, ledger->totals.heap_live[heap].bytes,
                  ledger->totals.heap_peak[heap], 0);
}

static uint64_t chart_value(const struct drawing *drawing, unsigned column, unsigned width)
{
    const struct chart *chart = &drawing->target->chart;
    return chart_highest(drawing->screen->chart_bound ? &chart->bound : &chart->allocated, column,
                         width);
}

/* It spans the lowest column to the highest, so that a slow leak shows beside a large base. */
static void draw_chart(struct drawing *drawing, unsigned height)
{
    struct canvas *canvas = &drawing->canvas;
    const unsigned width = canvas->columns - MARGIN - 1;
    const char *what = drawing->screen->chart_bound ? "bound" : "allocated";
    uint64_t low = UINT64_MAX, high = 0;
    for (unsigned column = 0; column < width; column++) {
        const uint64_t value = chart_value(drawing, column, width);
        low = smaller(value, low);
        high = larger(value, high);
    }

    for (unsigned row = height; row--; canvas_end_line(canvas)) {
        canvas_whole(canvas, STYLE_FAINT, "%*s ", MARGIN - 1,
                     height == 1                       ? what
                     : row == height - 1 && high > low ? show_bytes(high).text
                     : row == 0                        ? show_bytes(low).text
                                                       : "");
        for (unsigned column = 0; column < width; column++) {
            const uint64_t above = chart_value(drawing, column, width) - low;
            const double share = above ? (double)above / (double)(high - low) : 0;
            canvas_column(canvas, STYLE_INVISIBLE,
                          1 + (int)(share * (8 * height - 1)) - 8 * (int)row);
        }
    }
    if (height == 1)
        return;
    const struct chart *chart = &drawing->target->chart;
    canvas_pad(canvas, STYLE_PLAIN, MARGIN);
    canvas_whole(canvas, STYLE_FAINT, "%s, last %s", what,
                 show_duration(chart->time - chart->start).text);
    canvas_end_line(canvas);
}

static void draw_line(struct drawing *drawing, enum style style, const struct live_line *line,
                      const char *label)
{
    struct canvas *canvas = &drawing->canvas;
    const uint64_t bytes = line->now.bytes, count = line->now.count;
    const bool has_changed = drawing->target->tree.baseline && bytes != line->baseline;
    canvas_whole(canvas, style, "%*s", FIGURE, show_bytes(bytes).text);
    canvas_whole(canvas, change_style(line->baseline, bytes), " %*s", FIGURE,
                 has_changed ? signed_bytes(line->baseline, bytes).text : "");
    if (is_wide(canvas))
        canvas_whole(canvas, STYLE_FAINT, "%*s", FIGURE - 1,
                     count > 1 ? show_count(count).text : "");
    canvas_text(canvas, style, "  %*s%s", 2 * (int)line->depth, "", label);
    canvas_end_line(canvas);
}

static void draw_tree_heading(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct target *target = drawing->target;
    canvas_whole(canvas, STYLE_STRONG, "%*s %*s", FIGURE, "Size", FIGURE, "Change");
    if (is_wide(canvas))
        canvas_whole(canvas, STYLE_STRONG, "%*s", FIGURE - 1, "Count");
    canvas_text(canvas, STYLE_STRONG, "  %s", drawing->screen->view->title);
    if (target->tree.baseline)
        canvas_whole(canvas, STYLE_FAINT, ", change since %s",
                     show_duration(target->baseline_time).text);
    else
        canvas_whole(canvas, STYLE_FAINT, ", change not known yet");
    canvas_end_line(canvas);
}

/* It takes the rows that are left. Without any it is still refreshed, so that it has a baseline. */
static void draw_tree(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct screen *screen = drawing->screen;
    const struct live_tree *tree = &drawing->target->tree;
    const unsigned heading = 1 + (canvas->rows >= ROOMY_ROWS);
    const unsigned rows = excess_over(rows_left(canvas), heading);
    const unsigned for_totals = rows >= TOTALS_ROWS ? 2 : 0;
    target_refresh_tree(drawing->target,
                        (struct tree_request){screen->view, screen->by_change, rows - for_totals});
    if (!rows)
        return;

    start_section(canvas);
    draw_tree_heading(drawing);
    for (size_t i = 0; i < tree->count; i++) {
        const struct live_line *line = &tree->lines[i];
        const enum style style = line->is_rest ? STYLE_FAINT
                                 : line->depth ? STYLE_PLAIN
                                               : STYLE_STRONG;
        draw_line(drawing, style, line, line->label);
    }
    if (rows_left(canvas))
        draw_line(drawing, STYLE_STRONG, &tree->allocated, "allocated in all");
    if (rows_left(canvas) && (tree->beside.now.bytes || tree->beside.baseline))
        draw_line(drawing, STYLE_PLAIN, &tree->beside, "beside that: swapchain and driver");
}

static void draw_key(struct canvas *canvas, const char *key, const char *action)
{
    if (canvas->column + strlen(key) + strlen(action) + 2 > canvas->columns)
        return;
    canvas_whole(canvas, STYLE_STRONG, " %s", key);
    canvas_whole(canvas, STYLE_FAINT, " %s", action);
    canvas_whole(canvas, STYLE_PLAIN, " ");
}

static void draw_footer(struct drawing *drawing)
{
    struct canvas *canvas = &drawing->canvas;
    const struct screen *screen = drawing->screen;
    while (rows_left(canvas))
        canvas_end_line(canvas);
    if (screen->message) {
        canvas_text(canvas, STYLE_WARNING, " %s", screen->message);
        return;
    }
    draw_key(canvas, "q", "quit");
    draw_key(canvas, "c", "capture");
    if (screen->count > 1)
        draw_key(canvas, "Tab", "next");
    draw_key(canvas, "a", tree_view_next(screen->view)->action);
    draw_key(canvas, "s", screen->by_change ? "by size" : "by change");
    draw_key(canvas, "r", "reset");
    draw_key(canvas, "b", screen->chart_bound ? "allocated" : "bound");
}

void screen_draw(const struct screen *screen, struct target *target)
{
    struct drawing drawing = {.screen = screen, target, target_totals(target)};
    struct canvas *canvas = &drawing.canvas;
    canvas_open(canvas);
    draw_title(&drawing);
    start_section(canvas);
    draw_totals(&drawing);
    if (rows_left(canvas))
        draw_growth(&drawing);
    start_section(canvas);
    draw_heaps(&drawing);

    if (rows_left(canvas) && canvas->columns > 2 * MARGIN) {
        const unsigned height = rows_left(canvas) < 10 ? 1 : rows_left(canvas) / 4;
        start_section(canvas);
        draw_chart(&drawing, smaller(height, MOST_CHART_ROWS));
    }
    draw_tree(&drawing);
    draw_footer(&drawing);
    canvas_show(canvas);
}
