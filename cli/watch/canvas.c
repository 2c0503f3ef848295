#include "cli/watch/canvas.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/program/columns.h"
#include "base/program/memory.h"
#include "output/text/page.h"

static const char *const style_codes[] = {
    [STYLE_STRONG] = "1",  [STYLE_FAINT] = "2",    [STYLE_GOOD] = "32",  [STYLE_WARNING] = "33",
    [STYLE_BAD] = "1;31",  [STYLE_BANNER] = "7",   [STYLE_LOCAL] = "36", [STYLE_INVISIBLE] = "34",
    [STYLE_SYSTEM] = "35", [STYLE_NO_HEAP] = "39",
};

void canvas_open(struct canvas *canvas)
{
    const struct page page = page_open(stdout, false);
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    *canvas = (struct canvas){size.ws_col ? size.ws_col : 80, size.ws_row ? size.ws_row : 24,
                              .colour = page.colour, .utf8 = page.blocks};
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
put(struct canvas *canvas, enum style style, bool whole, const char *format, va_list arguments)
{
    if (canvas->row >= canvas->rows || canvas->column >= canvas->columns)
        return;
    char *given = new_text_from(format, arguments);
    char *text = printable_copy(given);
    if (!canvas->utf8)
        reduce_to_ascii(text);

    const size_t room = canvas->columns - canvas->column;
    const bool fits = text_columns(text) <= room;
    if (!fits && (whole || room < 4))
        text[0] = '\0';
    else if (!fits)
        text_fit(text, room);
    if (canvas->colour && style_codes[style])
        fprintf(canvas->stream, "\033[%sm%s\033[m", style_codes[style], text);
    else
        fputs(text, canvas->stream);
    canvas->column += text_columns(text);
    for (; !fits && canvas->column < canvas->columns; canvas->column++)
        fputc(' ', canvas->stream);
    free(text);
    free(given);
}

void canvas_text(struct canvas *canvas, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(canvas, style, false, format, arguments);
    va_end(arguments);
}

void canvas_whole(struct canvas *canvas, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put(canvas, style, true, format, arguments);
    va_end(arguments);
}

void canvas_pad(struct canvas *canvas, enum style style, unsigned column)
{
    if (column > canvas->column)
        canvas_whole(canvas, style, "%*s", (int)(column - canvas->column), "");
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

static void repeat(struct canvas *canvas, enum style style, const char *glyph, unsigned count)
{
    char *text = new_array(count + 1, strlen(glyph)), *end = text;
    while (count--)
        end = stpcpy(end, glyph);
    canvas_whole(canvas, style, "%s", text);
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

void canvas_bar(struct canvas *canvas, enum style style, unsigned width, uint64_t part,
                uint64_t whole)
{
    const unsigned filled = cells_for(part, whole, width);
    repeat(canvas, style, canvas->utf8 ? "\u2587" : "#", filled);
    repeat(canvas, STYLE_FAINT, canvas->utf8 ? "\u00b7" : ".", width - filled);
}

void canvas_column(struct canvas *canvas, enum style style, int eighths)
{
    static const char *const glyphs[2][9] = {
        {" ", "_", "_", "_", "=", "=", "=", "#", "#"},
        {" ", "\u2581", "\u2582", "\u2583", "\u2584", "\u2585", "\u2586", "\u2587", "\u2588"}};
    if (eighths > 0)
        canvas_whole(canvas, style, "%s", glyphs[canvas->utf8][eighths < 8 ? eighths : 8]);
    else
        canvas_whole(canvas, STYLE_PLAIN, " ");
}
