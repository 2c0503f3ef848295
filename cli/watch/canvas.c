#include "cli/watch/canvas.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/columns.h"
#include "base/program/memory.h"
#include "cli/watch/terminal.h"

static const char *const paint_codes[] = {
    [PAINT_STRONG] = "1",  [PAINT_FAINT] = "2",    [PAINT_GOOD] = "32",  [PAINT_WARNING] = "33",
    [PAINT_BAD] = "1;31",  [PAINT_BANNER] = "7",   [PAINT_LOCAL] = "36", [PAINT_INVISIBLE] = "34",
    [PAINT_SYSTEM] = "35", [PAINT_NO_HEAP] = "39",
};

void canvas_open(struct canvas *canvas)
{
    const struct page page = page_open(stdout, false);
    const struct terminal_size size = terminal_size();
    *canvas = (struct canvas){size.columns, size.rows, .colour = page.colour, .utf8 = page.blocks};
    canvas->stream = must(open_memstream(&canvas->bytes, &canvas->size));
    fputs("\033[H", canvas->stream);
}

void canvas_show(struct canvas *canvas)
{
    while (canvas->row < canvas->rows)
        canvas_end_line(canvas);
    fclose(canvas->stream);
    fwrite(must(canvas->bytes), 1, canvas->size, stdout);
    fflush(stdout);
    free(canvas->bytes);
}

/* Each character beyond ASCII becomes one '?'. */
static void reduce_to_ascii(char *text)
{
    char *out = text;
    for (const unsigned char *at = (unsigned char *)text; *at; at++) {
        if ((*at & 0xc0) != 0x80)
            *out++ = *at < 0x80 ? (char)*at : '?';
    }
    *out = '\0';
}

__attribute__((format(printf, 4, 0))) static void
put(struct canvas *canvas, enum paint paint, bool whole, const char *format, va_list arguments)
{
    char *given;
    if (canvas->row >= canvas->rows || canvas->column >= canvas->columns ||
        vasprintf(&given, format, arguments) < 0)
        return;
    char *text = printable_copy(given);
    if (!canvas->utf8)
        reduce_to_ascii(text);

    const size_t room = canvas->columns - canvas->column;
    const bool fits = text_columns(text) <= room;
    if (!fits && (whole || room < 4))
        text[0] = '\0';
    else if (!fits)
        text_fit(text, room);
    if (canvas->colour && paint_codes[paint])
        fprintf(canvas->stream, "\033[%sm%s\033[m", paint_codes[paint], text);
    else
        fputs(text, canvas->stream);
    canvas->column += text_columns(text);
    for (; !fits && canvas->column < canvas->columns; canvas->column++)
        fputc(' ', canvas->stream);
    free(text);
    free(given);
}

void canvas_text(struct canvas *canvas, enum paint paint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(canvas, paint, false, format, arguments);
    va_end(arguments);
}

void canvas_whole(struct canvas *canvas, enum paint paint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(canvas, paint, true, format, arguments);
    va_end(arguments);
}

void canvas_pad(struct canvas *canvas, enum paint paint, unsigned column)
{
    if (column > canvas->column)
        canvas_whole(canvas, paint, "%*s", (int)(column - canvas->column), "");
}

void canvas_end_line(struct canvas *canvas)
{
    if (canvas->row >= canvas->rows)
        return;
    /* On a full line, erasing would take the last character. */
    if (canvas->column < canvas->columns)
        fputs("\033[K", canvas->stream);
    if (++canvas->row < canvas->rows)
        fputs("\r\n", canvas->stream);
    canvas->column = 0;
}

static void repeat(struct canvas *canvas, enum paint paint, const char *glyph, unsigned count)
{
    char *text = new_array(count + 1, strlen(glyph)), *end = text;
    while (count--)
        end = stpcpy(end, glyph);
    canvas_whole(canvas, paint, "%s", text);
    free(text);
}

/* Anything but nothing gets a cell. */
static unsigned cells_for(uint64_t part, uint64_t whole, unsigned width)
{
    if (!part || part >= whole)
        return part ? width : 0;
    const unsigned cells = (unsigned)((double)part / (double)whole * width + 0.5);
    return cells ? cells : 1;
}

void canvas_bar(struct canvas *canvas, enum paint paint, unsigned width, uint64_t part,
                uint64_t whole)
{
    const unsigned filled = cells_for(part, whole, width);
    repeat(canvas, paint, canvas->utf8 ? "\u2587" : "#", filled);
    repeat(canvas, PAINT_FAINT, canvas->utf8 ? "\u00b7" : ".", width - filled);
}

void canvas_column(struct canvas *canvas, enum paint paint, int eighths)
{
    static const char *const glyphs[2][9] = {
        {" ", "_", "_", "_", "=", "=", "=", "#", "#"},
        {" ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"}};
    canvas_whole(canvas, eighths > 0 ? paint : PAINT_PLAIN, "%s",
                 glyphs[canvas->utf8][eighths < 0   ? 0
                                      : eighths > 8 ? 8
                                                    : eighths]);
}
